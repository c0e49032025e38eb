"""From ratings in whatever form a caller has them, a file, a table or an array, to a panel for each trait."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mbtilib.caller import option
from mbtilib.core.panel import Panel
from mbtilib.errors import InputError, some, unknown, warn
from mbtilib.traits import trait_name

_Table: TypeAlias = str | PathLike | pd.DataFrame
Ratings: TypeAlias = _Table | np.ndarray | Sequence[Any] | Panel | dict[str, Panel]
Levels: TypeAlias = str | Sequence[object] | None
Scale: TypeAlias = str | Sequence[Any] | Mapping[str, Any] | None
Names: TypeAlias = str | Sequence[str] | None


def panels_of(ratings: Ratings, levels: Levels = None, **columns: Any) -> dict[str, Panel]:
    """`columns` has the options that name columns and the layout. The study's own panels are passed through."""
    if isinstance(ratings, Panel):
        return {ratings.trait: ratings}
    if isinstance(ratings, dict) and all(isinstance(each, Panel) for each in ratings.values()):
        return ratings
    if isinstance(ratings, list | tuple) and ratings and all(isinstance(each, _Table) for each in ratings):
        return _read(list(ratings) if len(ratings) > 1 else ratings[0], levels, **columns)
    if isinstance(ratings, np.ndarray | list | tuple):
        of_scale = {name: columns.pop(name) for name in ("scale", "unordered") if name in columns}
        if named := [name for name, value in columns.items() if value not in (None, False)]:
            raise InputError(
                f"An array has a row for each item and a column for each rater. Leave out {option(named[0])}."
            )
        return _from_array(ratings, levels, **of_scale)
    return _read(ratings.to_frame("rating") if isinstance(ratings, pd.Series) else ratings, levels, **columns)


def one_panel(ratings: Ratings, levels: Levels = None, trait: str | None = None, **columns: Any) -> Panel:
    panels = panels_of(ratings, levels, **columns)
    if trait is None and len(panels) > 1:
        raise InputError(f"The ratings cover several traits ({some(panels)}). Choose one with trait=.")
    if trait is not None and trait_name(trait) not in panels:
        raise unknown("trait", trait, panels)
    return next(iter(panels.values())) if trait is None else panels[trait_name(trait)]


def _from_array(ratings: np.ndarray | Sequence, levels: Levels, **of_scale: Any) -> dict[str, Panel]:
    """Items and raters are named by their positions, from 0."""
    grid = ratings if isinstance(ratings, np.ndarray) else np.array(ratings, dtype=object)
    if grid.ndim != 2:
        raise InputError(
            f"An array of ratings needs a row for each item and a column for each rater, with NaN for a missing "
            f"rating. This one has the shape {grid.shape}."
        )
    cells = pd.DataFrame(grid).rename_axis(index="item", columns="rater")
    unrated = cells.index[cells.isna().all(axis=1)]
    if len(unrated) == len(cells):
        raise InputError("The array holds no ratings.")
    if len(unrated):
        warn(f"Items with no rating are left out: {some(unrated)}. The others keep their row numbers.")
    long = cells.stack().dropna().infer_objects().reset_index(name="rating")
    (panel,) = _read(long, levels, layout="long", **of_scale).values()
    raters = panel.raters.sort_values()  # in the order of the columns, whoever rated the first item
    return {panel.trait: replace(panel, raters=raters, rater=raters.get_indexer(panel.raters)[panel.rater])}


def _read(source: Any, levels: Levels, **columns: Any) -> dict[str, Panel]:
    # The readers are loaded only now, so that importing a label function brings in nothing but the arithmetic.
    from mbtilib.sources.ratings import read_ratings

    return read_ratings(source, levels, **columns)
