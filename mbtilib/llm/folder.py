"""A run's folder. Its tables hold one run, which a later command may complete or extend, but not replace unasked."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import openai
import pandas as pd

from mbtilib.caller import option, tell
from mbtilib.errors import InputError
from mbtilib.llm.client import Settings, endpoint
from mbtilib.llm.results import as_asked, without_constrained_mark
from mbtilib.llm.store import Store, open_store
from mbtilib.sources.output import to_csv, write_text
from mbtilib.sources.ownership import check_outputs, has_header
from mbtilib.sources.predictions import CONSTRAINED, OK, REPLIED, STORE

# The recorded settings that change what a model is asked, or what its answer stands for.
_DECISIVE = ("model", "base_url", "method", "labels", "temperature", "max_tokens", "constrain", "extra_body", "scale")


class Layout(NamedTuple):
    """One of a run's tables."""

    file: str
    columns: list[str]
    keys: list[str]  # the columns that say which question a row is about
    answers: list[str]  # the columns that a later command must leave as they are, in a row whose answer was read


class RunFolder:
    """Call `check` for each table that `holds_answers`, then `start`, and then `save` each table."""

    def __init__(self, path: Path, store: Store, settings: dict[str, Any], earlier: dict[str, pd.DataFrame]) -> None:
        self.store = store
        self._path = path
        self._settings = json.loads(json.dumps(settings, default=str))  # as they will be recorded
        self._earlier = earlier

    def holds_answers(self, layout: Layout) -> bool:
        return layout.file in self._earlier

    def check(self, layout: Layout, replayed: pd.DataFrame, may_change: pd.Series | None = None) -> None:
        """Stop unless this command is the run that wrote the table, or a larger or a smaller part of that run.

        `replayed` has a row for each of the command's questions, with the answers that the store holds for it.
        `may_change` marks any rows whose question depends on the size of the run.
        """
        earlier = self._earlier[layout.file].set_index(layout.keys)
        planned = _as_written(replayed).set_index(layout.keys)
        comparable = planned if may_change is None else planned[~may_change.to_numpy()]
        shared = earlier[(earlier["status"] == OK) & earlier.index.isin(comparable.index)]
        is_larger = earlier.index.isin(planned.index).all()
        is_smaller = planned.index.isin(earlier.index).all() and not shared.empty and not self._changed_settings()
        answers_stay = _are_equal(shared[layout.answers], planned.loc[shared.index, layout.answers])
        if not (answers_stay and (is_larger or is_smaller)):
            raise self._refusal(layout, answers_stay)

    def start(self) -> None:
        """Record how the run is made. A command that was refused leaves no record, since `score` reads the last."""
        self.store.put_settings(self._settings)

    def save(self, layout: Layout, table: pd.DataFrame, *, ignored_schema: bool = False) -> None:
        """Write a table. A smaller part of the earlier run only fills in the rows that had got no reply."""
        path = self._path / layout.file
        if path.exists() and not table["status"].isin(REPLIED).any():
            return
        rows = _as_written(table)
        earlier = self._earlier.get(layout.file)
        if earlier is not None and len(earlier) > len(rows):
            tell(f"{path} keeps all its {len(earlier):,} rows, of which this command covers {len(rows):,}.")
            rows = _filled_in(earlier, rows, layout)
        if ignored_schema:
            rows = without_constrained_mark(rows)
        write_text(path, rows.to_csv(index=False, lineterminator="\n"))

    def _changed_settings(self) -> list[str]:
        recorded = self.store.last_settings()
        changed = [name for name in _DECISIVE if recorded.get(name) != self._settings.get(name)]
        if "base_url" in recorded and endpoint(recorded["base_url"]) == endpoint(self._settings["base_url"]):
            changed = [name for name in changed if name != "base_url"]
        was_cut = recorded.get("cut_posts", True)  # a run that does not say is from when posts were always cut
        if self._settings.get("cut_posts", was_cut) != was_cut:
            changed.append("cut_posts")
        return changed

    def _refusal(self, layout: Layout, answers_stay: bool) -> InputError:
        changed = self._changed_settings()
        if changed == ["cut_posts"] and not self._settings["cut_posts"]:
            cause = f"That run cut the posts as the paper does. To resume it, give {option('cut_posts', True)}."
        elif changed:
            cause = f"The two differ in {', '.join(map(option, changed))}."
        elif answers_stay:
            cause = "This one leaves out some of that run's rows. To extend a run, ask for the old rows and the new."
        else:
            cause = "The two differ in their texts, their prompts, their labels or the model's name."
        return InputError(
            f"{self._path / layout.file} holds the answers of another run, which this one would replace. {cause} "
            f"For a new run, choose another folder for {option('out')}, or replace the table with "
            f"{option('overwrite', True)}. Nothing was sent."
        )


@contextmanager
def open_run(
    out: str | Path | None,
    layouts: list[Layout],
    inputs: list,
    settings: Settings,
    chosen: Mapping[str, Any],
    *,
    overwrite: bool,
) -> Iterator[RunFolder]:
    """A run's folder, for this process alone. Even with `overwrite`, only a run's own tables may be replaced."""
    if out is None:
        raise InputError(f"Give {option('out')}, a folder for the replies and the results.")
    folder = Path(out)
    headers = {folder / layout.file: layout.columns for layout in layouts}

    def is_ours(path: Path) -> bool:
        columns = headers[path]
        return (folder / STORE).is_file() and (has_header(path, columns) or has_header(path, [*columns, CONSTRAINED]))

    check_outputs(headers, inputs, is_ours)
    versions = {"mbtilib": version("mbtilib"), "openai": openai.__version__}
    with open_store(folder) as store:
        tables = {path.name: _read(path) for path in headers if path.exists() and not overwrite}
        with_answers = {name: table for name, table in tables.items() if (table["status"] == OK).any()}
        yield RunFolder(folder, store, {**asdict(settings), **chosen, "versions": versions}, with_answers)


def _read(source: Path | io.StringIO) -> pd.DataFrame:
    try:
        return pd.read_csv(source, dtype=str, na_filter=False)
    except ValueError:
        cure = f"Write it again from the stored replies with {option('overwrite', True)}."
        raise InputError(f"{source} is damaged. {cure}") from None


def _as_written(table: pd.DataFrame) -> pd.DataFrame:
    """Each cell as the text that the file would hold."""
    return _read(io.StringIO(to_csv(table)))


def _are_equal(earlier: pd.DataFrame, later: pd.DataFrame) -> bool:
    for name in earlier:
        before, after = earlier[name], later[name]
        if name == "prediction":  # the last digits may differ between machines
            same = np.isclose(pd.to_numeric(before, errors="coerce"), pd.to_numeric(after, errors="coerce"))
        elif name == "system":
            same = before.map(as_asked).to_numpy() == after.map(as_asked).to_numpy()
        else:
            same = before.to_numpy() == after.to_numpy()
        if not same.all():
            return False
    return True


def _filled_in(earlier: pd.DataFrame, later: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The earlier table, with the later one's answers in the rows that had got no reply."""
    matched = earlier[layout.keys].merge(later, how="left")
    is_new = ~earlier["status"].isin(REPLIED) & matched["status"].isin(REPLIED)
    columns = [name for name in layout.columns if name != "system"]
    filled = earlier.copy()
    filled.loc[is_new, columns] = matched.loc[is_new, columns]
    return filled
