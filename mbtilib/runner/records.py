"""Questions that the report asks of a section's record and of the exhibits in it."""

from collections.abc import Mapping
from pathlib import Path

from mbtilib.display import SIMULATED
from mbtilib.sources.output import slug

_ONLY_THE_LOOK = ("style", "venue")


def stem(exhibit: Mapping) -> str:
    return Path(exhibit["files"][0]).stem


def named(name: str, record: Mapping) -> list[dict]:
    """The figure and the table that have exactly this name, in that order, as far as the section made them."""
    found = [each for each in record["exhibits"] if name and each["kind"] != "evidence" and stem(each) == slug(name)]
    return sorted(found, key=lambda each: each["kind"] != "figure")


def is_simulated(exhibit: Mapping) -> bool:
    return exhibit["title"].startswith(SIMULATED)


def other_settings(record: Mapping) -> dict:
    """The parameters that were changed, apart from those that can change no number."""
    return {name: value for name, value in record["changed"].items() if name not in _ONLY_THE_LOOK}
