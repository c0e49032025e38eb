"""Writing a figure to files, at the width of a paper's column or page, or for a slide."""

from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mbtilib import venues
from mbtilib.errors import InputError, check_known
from mbtilib.plots import slides
from mbtilib.plots.fitting import Sheet, copy_of, fit, label_once
from mbtilib.plots.style import COLUMN, HOUSE, PAGE, WIDE, house_settings
from mbtilib.sources.output import replacing

# For each format, the arguments of `savefig`. They leave out the date, so that equal figures give equal files.
_FORMATS: dict[str, dict[str, Any]] = {
    # Lighter compression saves a PNG sooner, and a plot's file is hardly any larger for it.
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "eps": {"metadata": {}},
}
_STAMP_HEIGHT = 0.25  # inches
# The settings that hold while a figure is saved, whatever the user's style says.
_EXACT: dict[Any, Any] = {
    # `savefig` would give the figure a layout engine if the settings asked for one, and would then draw it twice.
    "figure.constrained_layout.use": False,
    "figure.autolayout": False,
    "savefig.bbox": None,
    "pdf.fonttype": HOUSE["pdf.fonttype"],
    "ps.fonttype": HOUSE["ps.fonttype"],
    "text.hinting": HOUSE["text.hinting"],
}


def save(
    plot: Axes | np.ndarray | Figure,
    path: str | Path,
    *,
    venue: str | Sequence[float] = venues.DEFAULT,
    width: str = "column",
    height: float | None = None,
) -> Path:
    r"""Save a figure at the exact width of a paper's column or page, with TrueType fonts and no type under 7 pt.

    The figure is laid out again at that width, so `\includegraphics[width=\linewidth]` does not scale its text. It can
    also be a matplotlib figure of your own. A copy is saved, and the figure itself stays as it is. The
    result is the path of the file. A `DataWarning` says if the text cannot fit at that size.

    With `venue="slides"`, the figure is 12 by 6 inches, which fills a wide slide under its title. Its smallest type is
    20 pt. A figure that holds too much for that gets the largest type that fits, and a `DataWarning` says if that is
    under 14 pt. The file can be a PNG, a PDF or an SVG.

    Parameters
    ----------
    plot : Axes, array-like of Axes, or Figure
        What a plot returned. The whole figure that holds the axes is saved.
    path : str or Path
        The file to write. Its ending chooses the format: `.pdf`, `.png`, `.svg` or `.eps`.
    venue : {"acl", "ieee", "neurips", "slides"} or pair of float, default "acl"
        The kind of paper, or the widths of its column and its page in inches.
    width : {"column", "page"}, default "column"
        Whether the figure fills one column, or the whole width of the text. A slide has only one column.
    height : float, optional
        The height in inches. By default a figure that a plot made is as tall as its panels need. Any other figure keeps
        its shape if it gets narrower, and its height if it gets wider. Either grows taller if its labels need that.

    Examples
    --------
    >>> table = pd.DataFrame({"system": ["mine"], "trained": True, "users": 286, "value": 2.6, "constant": 2.8})
    >>> mbtilib.plots.save(mbtilib.plots.leaderboard(table), "leaderboard.pdf", venue="ieee").name
    'leaderboard.pdf'
    """
    figure = figure_of(plot)
    file = Path(path).expanduser()
    kind = file.suffix.removeprefix(".").lower()
    place = venues.widths(venue)
    widths = place._asdict()
    check_known("file ending", kind, _FORMATS)
    check_known("width", str(width), widths)
    if height is not None and not (isinstance(height, Real) and 0.5 <= height <= venues.WIDEST):
        raise InputError(f"The height cannot be {height!r}. Give a number of inches, from 0.5 to {venues.WIDEST}.")
    if place.is_slides:
        _write_for_slides(figure, {kind: file}, height)
    else:
        _write(copy_of(figure), {kind: file}, widths[width], height)
    return file


def write_files(figure: Figure, files: dict[str, Path], venue: venues.Venue, stamp: str = "") -> None:
    """Save a notebook's figure in each format, with a `stamp` of caution under it.

    A width that the reader chose is kept. One of our own stands for the venue's column or page, whichever is nearer.
    """
    width, height = figure.get_size_inches()
    our_widths = [figure.arranged_width] if isinstance(figure, Sheet) else [COLUMN, PAGE]
    if stamp:
        figure.supxlabel(stamp, color="#B00020", wrap=True)
    if venue.is_slides:
        _write_for_slides(figure, files, None)
        return
    if width in our_widths:
        _write(figure, files, venue.page if width > WIDE else venue.column, None)
        return
    if stamp and not figure.get_constrained_layout():
        figure.subplots_adjust(bottom=figure.subplotpars.bottom + _STAMP_HEIGHT / height)
    with plt.rc_context(house_settings() | _EXACT):
        _save_each(figure, files)


def figure_of(plot: object) -> Figure:
    """The whole figure that is given, or that holds these axes or this seaborn grid."""
    parts = np.ravel(np.array(plot, dtype=object))
    figure: Any = getattr(parts[0], "figure", None) if len(parts) else None
    if not getattr(figure, "axes", None):
        raise InputError("There is nothing to save. Give a figure or the axes that a plot returned, and then a path.")
    return figure.get_figure(root=True)


def _write(figure: Figure, files: dict[str, Path], width: float, height: float | None) -> None:
    keeps_its_size = width == figure.get_figwidth() and height is None
    is_fitted = keeps_its_size and isinstance(figure, Sheet) and figure.is_fitted
    _resize(figure, width, height)
    with plt.rc_context(house_settings() | _EXACT):
        if not is_fitted:
            visible = [ax for ax in figure.axes if ax.get_visible()]
            fit(visible, may_grow=height is None)
        figure.set_layout_engine(None)
        _save_each(figure, files)


def _write_for_slides(figure: Figure, files: dict[str, Path], height: float | None) -> None:
    with plt.rc_context(house_settings() | _EXACT):
        small = slides.laid_out(figure, height or slides.HEIGHT)
        for kind, path in files.items():
            with replacing(path) as scratch:
                slides.save_enlarged(small, scratch, kind, _FORMATS[kind])


def _save_each(figure: Figure, files: dict[str, Path]) -> None:
    for kind, path in files.items():
        with replacing(path) as scratch:
            figure.savefig(scratch, **_FORMATS[kind])


def _resize(figure: Figure, width: float, height: float | None) -> None:
    old_width, old_height = figure.get_size_inches()
    if isinstance(figure, Sheet) and width != old_width:
        figure.arrange(width, height)
        label_once(figure.panels)
        return
    if height is None:  # a narrower figure keeps its shape, and a wider one its height
        height = old_height * min(width / old_width, 1)
    figure.set_size_inches(width, height)
