"""Making a figure's text fit its size: matplotlib lays the panels out, and what is still too large gives way."""

import textwrap
import warnings
from copy import deepcopy
from itertools import pairwise
from math import ceil, inf
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from matplotlib.category import StrCategoryLocator
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, MaxNLocator
from matplotlib.transforms import offset_copy

from mbtilib.errors import warn
from mbtilib.plots.style import HOUSE, WIDE

SMALLEST = 7  # points
LEAST_PANEL = 0.33  # inches, each way
PROSE = "prose"  # the id of a text that is to be wrapped to its panel
_OUR_LEGEND = "plot-legend"  # the id of a legend that `add_legend` made
_LARGEST_WRAPPED = 8  # points. Larger type is made smaller before it is wrapped.
_SHORTEST_LINE = 12  # letters
_TALLEST_SHEET = 7  # inches, before it grows to fit its text
_LEGEND_SPACING = {
    name: HOUSE[f"legend.{name}"]
    for name in ("borderpad", "borderaxespad", "columnspacing", "handlelength", "handletextpad", "labelspacing")
}
_unwrapped: dict[str, str] = {}  # each wrapped text as it was given, so that it can be wrapped afresh for another size


class _Step(NamedTuple):
    """One attempt to make the text fit."""

    largest: float  # type size
    names_share: float  # of the width, which the names of rows may take
    growth: float = 1  # a factor on the figure's height


_STEPS = [_Step(inf, 0.45), _Step(_LARGEST_WRAPPED, 0.45), _Step(SMALLEST, 0.45), _Step(SMALLEST, 0.62)]
_GROWING_STEPS = [_Step(SMALLEST, 0.5, growth=1.15)] * 10


class Sheet(Figure):
    """A figure that a plot made for itself. Its panels move into fewer columns when it is narrow."""

    panels: Any
    columns: int  # the number of panels across a page
    panel_height: float  # in inches
    arranged_width: float  # in inches; the figure has another only if its reader has resized it
    is_fitted = False  # whether nothing has changed since `fit` laid it out

    @Figure.stale.setter  # type: ignore[attr-defined]
    def stale(self, stale: bool) -> None:
        """Matplotlib sets this whenever any part of the figure changes."""
        if stale:
            self.is_fitted = False
        Figure.stale.fset(self, stale)  # type: ignore[attr-defined]

    def arrange(self, width: float, height: float | None = None, columns: int | None = None) -> None:
        """Put the panels into a grid that suits this width. By default the figure is as tall as they need."""
        if columns is None:
            columns = self.columns if width > WIDE else max(self.columns // 2, 1)
        rows = ceil(len(self.panels) / columns)
        grid = self.add_gridspec(rows, columns)
        for at, ax in enumerate(self.panels):
            ax.set_subplotspec(grid[at])
        if height is None:
            height = min(0.3 + rows * self.panel_height, _TALLEST_SHEET)
        self.arranged_width = width
        self.set_size_inches(width, height)


def copy_of(figure: Figure) -> Figure:
    """A copy that no window or notebook shows."""
    with plt.ioff():
        copy = deepcopy(figure)
        plt.close(copy)
    return copy


def label_once(axes: Any) -> None:
    """Leave an axis unlabelled where a panel to its left or below it has the same labels."""
    scales = {ax: _vertical_scale(ax) for ax in axes}
    for ax in axes:
        left = [other for other in axes if other.bbox.y0 == ax.bbox.y0 and other.bbox.x0 < ax.bbox.x0]
        below = [other for other in axes if other.bbox.x0 == ax.bbox.x0 and other.bbox.y0 < ax.bbox.y0]
        ax.tick_params(labelleft=not left or scales[ax] != scales[left[-1]])
        ax.yaxis.label.set_visible(all(other.get_ylabel() != ax.get_ylabel() for other in left))
        ax.xaxis.label.set_visible(all(other.get_xlabel() != ax.get_xlabel() for other in below))


def add_legend(axes: Any) -> None:
    """One legend for all the axes: above a figure that they fill, or else under the last of them. `fit` places it."""
    marks: dict[str, Any] = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        marks.update(zip(labels, handles, strict=True))
    if not marks:
        return
    figure = axes[0].figure
    panels_fill_figure = len(axes) > 1 and len(axes) == len(figure.axes)
    owner = figure if isinstance(figure, Sheet) or panels_fill_figure else axes[-1]
    legend = owner.legend(list(marks.values()), list(marks))
    legend.set_gid(_OUR_LEGEND)


def fit(axes: Any, *, may_grow: bool) -> None:
    """Resize and wrap the text of these axes until it fits. Subplots are given a layout engine, to keep them so."""
    if not try_to_fit(axes, may_grow=may_grow):
        warn(f"The plot's text does not fit at {SMALLEST} pt. Give it more room, or fewer rows or panels.")


def try_to_fit(axes: Any, *, may_grow: bool) -> bool:
    """The same as `fit`, but the result says whether the text fits."""
    figure = axes[0].get_figure(root=True)
    _give_layout_engine(figure)
    with_row_names = [ax for ax in axes if _has_row_names(ax)]
    steps = _STEPS + _GROWING_STEPS if may_grow else _STEPS
    for step in steps:
        figure.set_figheight(step.growth * figure.get_figheight())
        _limit_type_size(axes, step.largest)
        room_for_names = step.names_share * sum(_cell_width(ax) for ax in axes)
        for ax in with_row_names:
            _wrap_row_names(ax, room_for_names / len(with_row_names))
        if _lay_out(axes, may_turn=step.largest == SMALLEST):
            figure.is_fitted = True
            return True
    return False


def _vertical_scale(ax: Any) -> tuple[tuple[float, float], list[str]]:
    """The limits and the tick labels of the vertical axis."""
    return ax.get_ylim(), ax.yaxis.get_major_formatter().format_ticks(ax.get_yticks())


def _give_layout_engine(figure: Any) -> None:
    """A figure keeps a constrained layout that it has, and gets none if some of its axes were placed by hand."""
    if figure.get_constrained_layout() or not all(ax.get_subplotspec() for ax in figure.axes):
        return
    # Only the constrained layout makes room for a figure's legend. The tight one gets in its owner's way less.
    if figure.legends:
        figure.set_layout_engine(ConstrainedLayoutEngine())
        plt.setp(figure.legends, loc="outside right upper", bbox_to_anchor=None)
    else:
        figure.set_layout_engine(TightLayoutEngine(pad=0.7))


def _has_row_names(ax: Any) -> bool:
    has_fixed_ticks = isinstance(ax.yaxis.get_major_locator(), FixedLocator | StrCategoryLocator)
    return has_fixed_ticks and bool(ax.get_yticklabels())


def _limit_type_size(axes: Any, largest: float) -> None:
    """Bring the axes' text between the smallest size and this one. A figure that they fill is theirs as a whole."""
    figures = {axes[0].get_figure(root=True), axes[0].figure}  # the second may be a subfigure
    filled = [figure for figure in figures if len(figure.axes) == len(axes)]
    for part in filled or axes:
        for text in part.findobj(Text):
            text.set_fontsize(max(min(text.get_fontsize(), largest), SMALLEST))
    for ax in axes:
        for axis in (ax.xaxis, ax.yaxis):  # for the ticks that are yet to be made
            axis.set_tick_params(labelsize=axis.majorTicks[0].label1.get_fontsize())


def _wrap_row_names(ax: Any, room: float) -> None:
    ticks = ax.get_yticks()
    labels = ax.get_yticklabels()[: len(ticks)]
    ax.set_yticks(ticks, [_wrap(label, room) for label in labels])


def _lay_out(axes: Any, *, may_turn: bool) -> bool:
    """Place the panels, suit their titles and ticks to their sizes, and say whether everything can then be read."""
    figure = axes[0].get_figure(root=True)
    for _ in range(4):  # wrapping a text or thinning the ticks changes the panels' sizes again
        for legend in _our_legends(axes):
            _place(legend)
        has_room = _run_layout_engine(figure)
        was_rewrapped = _wrap_prose(axes)
        crowded = [ax for ax in axes if _is_crowded(ax.xaxis)]
        for ax in crowded:
            _thin_or_turn_ticks(ax, may_turn=may_turn)
        if not has_room or _has_large_wrapped_prose(axes):
            return False
        if not crowded and not was_rewrapped:
            break
    if crowded or any(_is_too_small(ax) for ax in axes):
        return False
    return not any(_is_crowded(ax.yaxis) for ax in axes)


def _run_layout_engine(figure: Any) -> bool:
    """Place the panels, and say whether there was room for them. An engine warns if there was not."""
    with warnings.catch_warnings(record=True, action="always") as complaints:
        if figure.get_tight_layout():
            for _ in range(2):  # the constrained layout repeats itself, but this one does not
                figure.get_layout_engine().execute(figure)
        elif figure.get_constrained_layout():
            figure.get_layout_engine().execute(figure)
    return not complaints


def _prose(ax: Any) -> list[Any]:
    """The texts that are wrapped to the size of their panel."""
    marked = [text for text in ax.texts if text.get_gid() == PROSE]
    return [ax.title, ax.xaxis.label, ax.yaxis.label, *marked]


def _wrap_prose(axes: Any) -> bool:
    """Wrap each title, axis label and marked text to its panel, and say whether that changed any."""
    has_changed = False
    for ax in axes:
        for text in _prose(ax):
            before = text.get_text()
            room = _length_along(text, ax.bbox) + 4  # it may stick out by a few pixels
            if _wrap(text, room) != before:
                has_changed = True
    return has_changed


def _has_large_wrapped_prose(axes: Any) -> bool:
    for ax in axes:
        for text in _prose(ax):
            if text.get_fontsize() > _LARGEST_WRAPPED and text.get_text() in _unwrapped:
                return True
    return False


def _thin_or_turn_ticks(ax: Any, *, may_turn: bool) -> None:
    """Halve the ticks of a horizontal axis of numbers. Names cannot be left out, so they are turned upright."""
    ticks = len(ax.get_xticks())
    if isinstance(ax.xaxis.get_major_locator(), MaxNLocator) and ticks > 4:
        ax.locator_params("x", nbins=ticks // 2, min_n_ticks=2, steps=[1, 2, 3, 4, 5, 10])
    elif may_turn:
        ax.tick_params("x", labelrotation=90)


def _is_too_small(ax: Any) -> bool:
    """A colour bar may be thin. It is told from a panel by taking no part in navigation."""
    return ax.get_navigate() and min(ax.bbox.size) < LEAST_PANEL * ax.figure.dpi


def _is_crowded(axis: Any) -> bool:
    """Whether two tick labels touch. Slanted ones are the user's own cure, and their boxes overlap anyway."""
    low, high = sorted(axis.get_view_interval())
    gap = axis.figure.dpi / 48  # the least on each side of a label
    boxes = []
    for label in axis.get_ticklabels():
        x, y = label.get_position()
        place = x if axis.axis_name == "x" else y
        is_slanted = label.get_rotation() % 90 != 0
        if label.get_text() and low <= place <= high and not is_slanted:
            boxes.append(label.get_window_extent().padded(gap, 0))
    return any(first.overlaps(second) for first, second in pairwise(boxes))


def _wrap(text: Any, room: float) -> str:
    """Break the text into lines that are at most `room` pixels long. A formula stays whole."""
    whole = _unwrapped.get(text.get_text(), text.get_text())
    text.set_text(whole)
    if "$" in whole and text.get_parse_math():
        return whole

    letters = len(whole)  # on a line
    while letters > _SHORTEST_LINE:
        length = _length_along(text, text.get_window_extent())
        if length <= room:
            break
        estimate = int(1.1 * letters * room / length)  # a little too many, so that the first fit is a close one
        letters = max(min(letters - 1, estimate), _SHORTEST_LINE)
        lines = [textwrap.fill(line, letters) for line in whole.splitlines()]
        text.set_text("\n".join(lines))
        _unwrapped[text.get_text()] = whole
    return text.get_text()


def _length_along(text: Text, box: Any) -> float:
    """The size of a box in the direction in which this text runs."""
    return box.height if text.get_rotation() == 90 else box.width


def _our_legends(axes: Any) -> list[Any]:
    legends = axes[0].figure.legends + [ax.get_legend() for ax in axes]
    return [legend for legend in legends if legend is not None and legend.get_gid() == _OUR_LEGEND]


def _place(legend: Any) -> None:
    """Make the legend again, in as many columns as there is room for: above its figure, or under its axes."""
    owner = legend.parent
    belongs_to_axes = owner.axes is owner  # a figure's `axes` is a list
    if belongs_to_axes:
        room = _cell_width(owner)
        place = _under_the_axis_label(owner)
    else:
        room = owner.bbox.width
        place = {"loc": "outside upper center"}

    font = legend.texts[0].get_fontproperties()
    labels = [_wrap(text, 0.8 * room) for text in legend.texts]
    for columns in range(len(labels), 0, -1):
        if not belongs_to_axes:  # `legend.remove` would take it from the original of a copied figure
            owner.legends.remove(legend)
        legend = owner.legend(legend.legend_handles, labels, ncols=columns, prop=font, **place, **_LEGEND_SPACING)
        plt.setp(legend.texts, parse_math=False)
        if legend.get_window_extent().width < 0.96 * room:
            break
    legend.set_gid(_OUR_LEGEND)


def _under_the_axis_label(ax: Any) -> dict[str, Any]:
    """The arguments that put a legend at the right, below all the text of the horizontal axis."""
    inches = (ax.bbox.y0 - ax.xaxis.get_tightbbox().y0) / ax.figure.dpi
    lowered = offset_copy(ax.transAxes, ax.get_figure(root=True), y=-inches)
    return {"loc": "upper right", "bbox_to_anchor": (1, 0), "bbox_transform": lowered}


def _cell_width(ax: Any) -> float:
    """The width in pixels that the axes and their labels have in their figure's grid."""
    cell = ax.get_subplotspec()
    if cell is None:
        return ax.figure.bbox.width
    return ax.figure.bbox.width * len(cell.colspan) / cell.get_gridspec().ncols
