"""The claims ledger: each printed number and checkable sentence of the paper, beside its recomputed value."""

from collections import Counter
from collections.abc import Sequence

from mbtilib.study.claims import dreaddit, models, quality, soft_labels
from mbtilib.study.claims.row import STATUSES, Claim
from mbtilib.study.inputs import Inputs

_CHECKS = {
    "quality": quality.check,
    "soft-labels": soft_labels.check,
    "models": models.check,
    "dreaddit": dreaddit.check,
}


def check(section: str, inputs: Inputs) -> list[Claim]:
    return list(_CHECKS[section](inputs)) if section in _CHECKS else []


def summary(claims: Sequence[Claim]) -> str:
    """Sentences and cells are counted apart, since a table has hundreds of cells and may carry one conclusion."""
    parts = []
    for kind in "sentence", "cell":
        counts = Counter(claim.status for claim in claims if claim.kind == kind)
        listed = ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])
        parts += [f"{counts.total()} {kind}s ({listed})"] if counts else []
    return " and ".join(parts) or "no claims"
