"""Dreaddit's posts (Turcan and McKeown 2019), and the answers of a stress run."""

from pathlib import Path

import pandas as pd

from mbtilib.caller import option, tell
from mbtilib.errors import InputError
from mbtilib.sources import release
from mbtilib.sources.cells import as_text
from mbtilib.sources.columns import read_table
from mbtilib.sources.levels import level_key
from mbtilib.sources.predictions import OK, REPLIED
from mbtilib.sources.tables import Source, name_of, refuse_rows, row_ids

ANSWERS = "answers.csv"
ANSWER_COLUMNS = ["item", "condition", "round", "truth", "first", "final", "status"]
_TRUTHS = {"yes": "yes", 1: "yes", "true": "yes", "no": "no", 0: "no", "false": "no"}


def read_posts(source: Source | None = None) -> pd.DataFrame:
    """`text` and `truth` by id, from Dreaddit's own files or the release's. By default, the release's 300 posts."""
    source = release.fetch() / release.DREADDIT_POSTS if source is None else source
    table = read_table(source, {"id": ("item",), "text": ("posts", "post"), "label": ("stress", "truth")}, ["id"])
    ids = row_ids(table)
    text = table["text"].map(as_text).str.removeprefix("Post: ")
    truth = table["label"].map(level_key).map(_TRUTHS)
    problems = {
        "the label must be yes, no, 1 or 0": truth.isna(),
        "the text is blank": text == "",
        "the id is blank or repeats": (ids == "") | ids.duplicated(),
    }
    refuse_rows(source, problems)
    if not isinstance(source, pd.DataFrame):
        tell(f"Read {name_of(source)}: {len(table):,} posts, {(truth == 'yes').sum():,} of them labelled as stressed.")
    return pd.DataFrame({"text": text, "truth": truth}).set_axis(pd.Index(ids, name="item"))


def read_answers(folder: str | Path) -> pd.DataFrame:
    """Every question of a finished stress run. Where the request failed, both readings are `none`."""
    path = Path(folder) / ANSWERS if Path(folder).is_dir() else Path(folder)
    table = read_table(path, dict.fromkeys(ANSWER_COLUMNS, ()))
    if unasked := (table["status"] == "not-run").sum():
        raise InputError(f"The run in {path} stopped with {unasked:,} questions unasked. Run it again to finish it.")
    replied = table["status"].isin(REPLIED)
    if not {"none", "soft"} <= set(table["condition"][replied]):
        raise InputError(f"{path} lacks replies without a profile or with a soft one. Finish the run first.")
    if not (table["status"] == OK).any():
        raise InputError(
            f"No answer in {path} could be read. Run it again with {option('constrain', True)} or a larger "
            f"{option('max_tokens')}."
        )
    readings = {name: table[name].where(replied, "none") for name in ("first", "final")}
    return table.assign(**readings).astype({"round": int})
