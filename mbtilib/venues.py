"""The widths that a conference or journal gives to a figure or a table."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from mbtilib.caller import option
from mbtilib.errors import InputError


class Venue(NamedTuple):
    """The widths of one column and of the whole text, in inches. They are equal if the page has one column."""

    column: float
    page: float

    @property
    def is_slides(self) -> bool:
        return self is SLIDES


# Figures for slides have a size of their own. These widths, of the text on a wide Beamer slide, are for a run's LaTeX.
SLIDES = Venue(5.5, 5.5)
VENUES = {"acl": Venue(3.03, 6.3), "ieee": Venue(3.5, 7.16), "neurips": Venue(5.5, 5.5), "slides": SLIDES}
DEFAULT = "acl"
# In inches. The limits also catch widths that were given in points or millimetres.
NARROWEST = 2
WIDEST = 20


def widths(venue: str | Sequence[float]) -> Venue:
    """The widths of a venue that is given by name, or as two numbers such as `(3.25, 6.75)` or "3.25,6.75"."""
    if isinstance(venue, str) and venue.strip().lower() in VENUES:
        return VENUES[venue.strip().lower()]
    with suppress(TypeError, ValueError):
        numbers = venue.split(",") if isinstance(venue, str) else venue
        column, page = map(float, numbers)
        if NARROWEST <= column <= page <= WIDEST:
            return Venue(column, page)
    raise InputError(
        f"{option('venue')} cannot be {venue!r}. Choose from {', '.join(VENUES)}, or give the width of a column and "
        f"then that of the page, such as 3.25,6.75. Both are in inches, from {NARROWEST} to {WIDEST}."
    )
