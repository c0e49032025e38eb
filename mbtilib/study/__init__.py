"""What the notebooks stand on: a module for each, their inputs, their explorers and the claims ledger.

Examples in these modules take `Inputs` as imported from `mbtilib.study.inputs`.
"""

from importlib import import_module
from types import ModuleType

__all__ = [
    "dreaddit",
    "exercises",
    "explore",
    "inputs",
    "models",
    "protocol",
    "quality",
    "section",
    "self_report",
    "signal",
    "soft_labels",
]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(f"module 'mbtilib.study' has no attribute {name!r}")
    return import_module(f"mbtilib.study.{name}")
