"""For the notebook on stress: whose replies it has, and what the logs show of the profiles."""

import numpy as np
import pandas as pd

from mbtilib.sources.dreaddit import read_answers
from mbtilib.sources.predictions import CONSTRAINED, OK


def origin(stress_run: str) -> str:
    """Whose replies are analysed, for a title: the authors', or those in the folder of a user's stress run."""
    if not stress_run:
        return "the authors' recorded replies"
    answers = read_answers(stress_run)
    read = 100 * (answers["status"] == OK).sum() // len(answers)
    run = "constrained run" if CONSTRAINED in answers else "run"
    return f"your {run}, {read}% read"


def profile_directions(lines: pd.DataFrame) -> pd.DataFrame:
    """Count the profile lines that the stress prompt showed `as rated`, `reversed`, `even` (50/50) or `unrelated`."""
    same = np.isclose(lines["shown"], lines["rated"])
    mirrored = np.isclose(lines["shown"], 1 - lines["rated"])
    direction = np.select([same & mirrored, same, mirrored], ["even", "as rated", "reversed"], "unrelated")
    table = lines.assign(direction=direction).pivot_table("count", "condition", "direction", aggfunc="sum")
    table = table.reindex(columns=["even", "as rated", "reversed", "unrelated"])
    return table.fillna(0).astype(int).rename_axis(columns=None).reset_index()
