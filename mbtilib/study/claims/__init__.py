"""The claims ledger: each printed number and checkable sentence of the paper, beside its recomputed value."""

from importlib import import_module
from typing import TYPE_CHECKING

from mbtilib.study.claims.row import Claim

if TYPE_CHECKING:
    from mbtilib.study.inputs import Inputs

SECTIONS = ("quality", "soft-labels", "models", "dreaddit")  # each has a module here


def check(section: str, inputs: "Inputs") -> list[Claim]:
    if section not in SECTIONS:
        return []
    return list(import_module(f"{__name__}.{section.replace('-', '_')}").check(inputs))
