"""How the command line shows and saves results."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mbtilib.sources.ownership import check_outputs, has_header

if TYPE_CHECKING:
    import pandas as pd

    from mbtilib.scoring.score import Scores
    from mbtilib.sources.corpus import Corpus

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # in a user's text they would steer the terminal


def note(message: object) -> None:
    print(_CONTROLS.sub("?", str(message)), file=sys.stderr)


def show_text(text: str) -> None:
    print(_CONTROLS.sub("?", text))


def format_table(title: str, table: "pd.DataFrame", most: int = 60, digits: int = 3) -> str:
    from mbtilib.display import rounded

    lines = [title]
    if len(table):
        lines.append(rounded(table.head(most), digits, "-").to_string(index=False, max_colwidth=110))
    else:
        lines.append("(none)")
    if len(table) > most:
        lines.append(f"… and {len(table) - most:,} more rows; --out saves them all")
    return _CONTROLS.sub("?", "\n".join(lines) + "\n")


def show(title: str, table: "pd.DataFrame", most: int = 60, digits: int = 3) -> None:
    print(format_table(title, table, most, digits))


def show_run(result: Any) -> None:
    """Report a model's run, or a dry run's estimate."""
    from mbtilib.llm.results import Estimate
    from mbtilib.sources.predictions import OK

    if isinstance(result, Estimate):
        show_text(result.report)
        return
    if len(result.scores):
        show("Scores, with the share of questions whose answer was read", result.scores)
    show_text(result.report)
    if not result.complete:
        sys.exit(
            "Error: the run is incomplete. The same command asks again for what failed; the store's `failures` table "
            "has the causes."
        )
    if not (result.table["status"] == OK).any():
        sys.exit("Error: no answer could be read, so there is no score. The store's `replies` table has what was said.")


def show_scores(scores: "Scores", corpus: "Corpus", *, full: bool = False) -> None:
    from mbtilib.cli import score_tables
    from mbtilib.core.bootstrap import TOO_FEW
    from mbtilib.scoring.score import split_by_group

    tables_of = score_tables.in_full if full else score_tables.brief
    for group, own in split_by_group(scores).items():
        heading = "" if scores.by is None else f"[{scores.by}: {group}] "
        for title, table in tables_of(own, corpus):
            show(heading + title, table, most=60 if full else 2 * score_tables.MOST_ROWS)
        if own.summary["users"].min() < TOO_FEW:
            note(f"{heading}A score on fewer than {TOO_FEW} users has no interval.")
    if not full:
        note("`mbtilib score --full` prints every metric.")


def check_tables(tables: "Mapping[str, pd.DataFrame]", folder: Path | None, source: Path | list[Path]) -> None:
    """Check that saving each table as NAME.csv would replace only an earlier table of its kind."""
    from mbtilib.sources.output import check_folder

    if folder:
        check_folder(folder)
        columns = {folder / f"{name}.csv": table.columns for name, table in tables.items()}
        check_outputs(columns, source, is_ours=lambda path: has_header(path, columns[path]))


def show_and_save(tables: "Mapping[str, pd.DataFrame]", folder: Path | None, most: int = 60) -> None:
    for name, table in tables.items():
        show(name.capitalize(), table, most)
        if folder:
            save(table, folder / f"{name}.csv")


def save(table: "pd.DataFrame", out: Path | None) -> None:
    """Write CSV to the file, if one was asked for. The command has checked that it may be replaced."""
    from mbtilib.sources.output import write_csv

    if out:
        write_csv(out, table)


def save_or_print(table: "pd.DataFrame", out: Path | None) -> None:
    """Write CSV to the file, or else to standard output."""
    from mbtilib.sources.output import to_csv

    if out:
        save(table, out)
    else:
        print(to_csv(table), end="")
