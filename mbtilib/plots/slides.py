"""Figures for a slide. One is laid out small, as for a paper, and then enlarged with all its lines and marks."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from math import ceil
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_pdf import Op, PdfFile, RendererPdf
from matplotlib.figure import Figure
from matplotlib.text import Text

from mbtilib.errors import InputError, warn
from mbtilib.plots.fitting import SMALLEST, Sheet, copy_of, label_once, try_to_fit
from mbtilib.plots.style import PAGE

WIDTH, HEIGHT = 12, 6  # inches: what a title leaves of a wide slide, which is 13.33 by 7.5
TYPE_SIZES = (20, 18, 16, 14, 12, 10, 8)  # points. The smallest type on the slide gets the first that fits.
READABLE = 14  # points
_DPI = 200
_LEAST_WIDTH, _LEAST_HEIGHT = 0.8, 0.65  # the shares of its size on paper to which a drawing may be squeezed
_MOST_IN_A_ROW = 5  # panels


def laid_out(figure: Figure, height: float) -> Figure:
    """The smallest copy in the slide's shape whose text fits. Enlarged to the slide, it has the largest type."""
    as_given = _collisions(copy_of(figure))  # such as the labels of close points, which no size would part
    for points in TYPE_SIZES:
        shrinking = SMALLEST / points
        for copy in _arrangements(figure, WIDTH * shrinking, height * shrinking, is_last=points == TYPE_SIZES[-1]):
            fits = try_to_fit([ax for ax in copy.axes if ax.get_visible()], may_grow=False)
            copy.set_layout_engine(None)
            if fits and _collisions(copy) <= as_given:
                if points < READABLE:
                    warn(f"This figure's text fits a slide only at {points} pt. Show fewer rows or panels.")
                return copy
    warn("This figure's text does not fit on a slide. Show fewer rows or panels.")
    return copy


def _arrangements(figure: Figure, width: float, height: float, *, is_last: bool) -> Iterator[Figure]:
    """Copies of this size that are worth trying. At the last size there is always one."""
    sizes = [text.get_fontproperties().get_size_in_points() for text in figure.findobj(Text) if text.get_text()]
    paper_width, paper_height = figure.get_size_inches() * SMALLEST / max(min(sizes, default=SMALLEST), SMALLEST)
    has_placed_text = any(ax.texts for ax in figure.axes)  # as in a diagram. No layout makes room for such text.
    if has_placed_text and not is_last and width < _LEAST_WIDTH * min(paper_width, PAGE):
        return
    if not isinstance(figure, Sheet):
        if is_last or height >= _LEAST_HEIGHT * paper_height:
            copy = copy_of(figure)
            copy.set_size_inches(width, height)
            yield copy
        return
    count = len(figure.panels)
    for columns in dict.fromkeys([min(count, _MOST_IN_A_ROW), figure.columns]):
        if is_last or height >= _LEAST_HEIGHT * ceil(count / columns) * figure.panel_height:
            sheet: Any = copy_of(figure)
            sheet.arrange(width, height, columns)
            label_once(sheet.panels)
            yield sheet


def _collisions(figure: Figure) -> set[tuple[int, int]]:
    """The pairs that touch, among the panels' titles, their axis labels and the texts within them, by their numbers."""
    figure.draw_without_rendering()
    texts = [text for ax in figure.axes for text in (ax.title, ax.xaxis.label, ax.yaxis.label, *ax.texts)]
    boxes = {}
    for number, text in enumerate(texts):
        if text.get_visible() and text.get_text():
            boxes[number] = Text.get_window_extent(text).padded(figure.dpi / 144, 0)
    return {(first, second) for first, second in combinations(boxes, 2) if boxes[first].overlaps(boxes[second])}


def save_enlarged(figure: Figure, path: Path, kind: str, options: Mapping[str, Any]) -> None:
    """Write the figure so that a program opens it at the slide's width. `options` are those for `savefig`."""
    factor = WIDTH / figure.get_figwidth()
    if kind == "png":
        stated = options["pil_kwargs"] | {"dpi": (_DPI, _DPI)}
        figure.savefig(path, dpi=_DPI * factor + 1e-6, metadata=options["metadata"], pil_kwargs=stated)
    elif kind == "svg":
        figure.savefig(path, **options)
        size = f'width="{72 * WIDTH}pt" height="{72 * factor * figure.get_figheight():g}pt"'
        drawing = re.sub(r'width="[\d.]+pt" height="[\d.]+pt"', size, path.read_text(encoding="utf-8"), count=1)
        path.write_text(drawing, encoding="utf-8")
    elif kind == "pdf":
        _save_pdf(copy_of(figure), path, factor, options["metadata"])
    else:
        raise InputError(f"A figure for slides cannot be saved as {kind}. Choose png, pdf or svg.")


def _save_pdf(figure: Figure, path: Path, factor: float, metadata: Mapping[str, Any]) -> None:
    """What `savefig` does for a PDF, but on a larger page whose unit is larger too."""
    width, height = figure.get_size_inches()
    figure.set_dpi(72)
    file = PdfFile(path, metadata=metadata)
    try:
        file.newPage(factor * width, factor * height)
        file.output(factor, 0, 0, factor, 0, 0, Op.concat_matrix)
        dpi = _DPI * factor  # for any picture within the figure
        renderer: Any = MixedModeRenderer(figure, width, height, dpi, RendererPdf(file, dpi, height, width))
        figure.draw(renderer)
        renderer.finalize()
        file.finalize()
    finally:
        file.close()
