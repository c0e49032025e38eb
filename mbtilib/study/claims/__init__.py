"""The claims ledger: each printed number and checkable sentence of the paper, beside its recomputed value.

Each section's module has a generator, `check`. It yields a table of evidence, and then the claims that rest on it.
A claim's words stand beside its check.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mbtilib.study.claims.row import Claim, Evidence

if TYPE_CHECKING:
    from mbtilib.study.inputs import Inputs

SECTIONS = ("quality", "soft-labels", "models", "dreaddit")  # each has a module here


def check(section: str, inputs: "Inputs") -> list[Claim]:
    return with_evidence(section, inputs)[0]


def with_evidence(section: str, inputs: "Inputs") -> tuple[list[Claim], list[Evidence]]:
    """A section's claims, and the tables that hold their recomputed numbers."""
    if section not in SECTIONS:
        return [], []
    claims, evidence = [], []
    for each in import_module(f"{__name__}.{section.replace('-', '_')}").check(inputs):
        if isinstance(each, Evidence):
            evidence.append(each)
        else:
            claims.append(each)
            if each.recomputed:
                evidence[-1].claims.append(each.id)
    return claims, [each for each in evidence if each.claims]
