"""The paper's claims about what the models answer. Without the logs, only Table 10 tells of that."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from mbtilib import metrics, stats
from mbtilib.sources.predictions import OK
from mbtilib.study import answer_distribution
from mbtilib.study.claims.row import DIFFERS, INCONCLUSIVE, NOTES, Checks, Evidence, above, sentence
from mbtilib.traits import DIMENSIONS, HIGHEST_SCORE, LOWEST_SCORE, MIDPOINT, soft_to_score

Found = tuple[str | bool, pd.DataFrame]  # whether a claim holds, and the numbers that say so
MULTI_STEP = ["step-by-step", "psycot"]


def check(logged: pd.DataFrame | None, decoded: pd.DataFrame | None = None) -> Checks:
    checks: list[tuple[str, dict, str, Callable[[pd.DataFrame], Found]]] = [  # each reads one kind of labels
        ("polarised", {}, "soft", _polarised),
        ("multi-step", {}, "hard", _multi_step),
        ("psycot-zero", {}, "soft", _psycot_zero),
        ("less-biased", {}, "soft", _less_biased),
    ]
    for subject, figure in answer_distribution.FIGURES.items():
        about = {"subject": subject, "figure": figure}
        if subject in DIMENSIONS:
            checks.append(("fives", about, "soft", partial(_fives, trait=subject)))
        elif logged is None and decoded is not None:
            holds, table = _favour_p_as_reported(decoded.query("trait == 'J/P' and method == @subject"))
            claim = sentence("favour-p-as-reported", holds, table=table, **about)
            yield Evidence(f"{claim.id}-as-reported", table, "table-10-decoded")
            yield claim
        else:
            checks.append(("favour-p", about, "hard", partial(_favour_p, method=subject)))
    if logged is None:
        yield from (sentence(name, None, **about) for name, about, *_ in checks)
        return
    read = logged[logged["status"] == OK]
    read = read.assign(score=np.floor(soft_to_score(read["prediction"]) + 0.5))
    for name, about, labels, find in checks:
        holds, table = find(read[read["labels"] == labels])
        if table.empty:
            claim = sentence(name, None, **about).unsettled(INCONCLUSIVE, NOTES["unanswered"])
        else:
            claim = sentence(name, holds, table=table, gap=table.iloc[0], **about)
        yield Evidence(claim.id, table)
        yield claim


def _gap(rows: pd.DataFrame, values: pd.Series, group: pd.Series) -> Found:
    """Whether a group's answers have the higher mean value, paired by user."""
    means = values.groupby([rows["item"], group]).mean().unstack().reindex(columns=[True, False]).dropna()
    if means.empty:
        return False, means
    test = stats.paired_t(100 * means[True], 100 * means[False])
    own, others = means.mean()
    return above(test["low"], test["high"]), pd.DataFrame([{"group_mean": own, "others_mean": others, **test}])


def _polarised(soft: pd.DataFrame) -> Found:
    """Evenly spread labels, as these are by rank, would have 3/8 of their scores at 1, 2, 8 or 9."""
    outer = ~soft["score"].between(LOWEST_SCORE + 2, HIGHEST_SCORE - 2)
    shares = outer.groupby([soft["system"], soft["item"]]).mean().groupby("system")
    table = pd.DataFrame({"system": system, **stats.paired_t(each, 3 / 8)} for system, each in shares)
    table["polarised"] = table["low"] > 0
    return any(table["polarised"]), table


def _multi_step(hard: pd.DataFrame) -> Found:
    """The paper shows this on hard labels, in Figures 13 to 16: the answers pile up on one pole."""
    commoner = hard.groupby(["system", "trait"])["prediction"].transform(metrics.majority)
    return _gap(hard, hard["prediction"] == commoner, hard["method"].isin(MULTI_STEP))


def _psycot_zero(soft: pd.DataFrame) -> Found:
    return _gap(soft, soft["prediction"] <= 0, soft["method"] == "psycot")


def _less_biased(soft: pd.DataFrame) -> Found:
    """The paper does not define bias. We take it as leaning to one pole, where the labels are about even."""
    soft = soft[(soft["model"] == "gpt-4o") | soft["model"].str.startswith("llama")]
    side = np.sign(soft["prediction"] - MIDPOINT)
    lean = side * np.sign(side.groupby([soft["system"], soft["trait"]]).transform("mean"))
    return _gap(soft, lean, soft["model"].str.startswith("llama"))


def _fives(soft: pd.DataFrame, trait: str) -> Found:
    soft = soft.query("trait == @trait")
    return _gap(soft, soft["score"] == 5, soft["model"].str.startswith("qwen"))


def _favour_p_as_reported(cells: pd.DataFrame) -> Found:
    """To favour P is to answer it in a share whose interval would lie above a half, which is from 56% of 286."""
    surely = cells["share_min"] > 0.56
    simply = cells["two_class_min"] > 0.56
    possibly = cells["share_max"] > 0.56
    kinds = pd.DataFrame(
        {"must_favour_p": surely, "does_if_all_read": simply & ~surely, "open": possibly & ~simply & ~surely}
    )
    table = cells.join(kinds)
    if surely.mean() >= 0.5:
        return True, table
    if possibly.mean() >= 0.5:
        return INCONCLUSIVE, table
    return DIFFERS, table


def _favour_p(hard: pd.DataFrame, method: str) -> Found:
    table = answer_distribution.pole_bias(hard.query("trait == 'J/P' and method == @method"))
    table["favours_p"] = table["low"] > 0.5
    return table["favours_p"].mean() >= 0.5, table
