"""The paper's claims about what the models answer. Without the logs, only Table 10 tells of that."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from mbtilib import metrics, stats
from mbtilib.display import display_name
from mbtilib.sources.predictions import OK
from mbtilib.study import answer_distribution
from mbtilib.study.claims.row import DIFFERS, INCONCLUSIVE, NEEDS_LOGS, Checks, Evidence, Statement, above
from mbtilib.traits import DIMENSIONS, HIGHEST_SCORE, LOWEST_SCORE, MIDPOINT, soft_to_score

FROM_TABLE_10 = "We worked back from Table 10's cells as reported, which leave more than one possibility."
MULTI_STEP = ["step-by-step", "psycot"]


class Found(NamedTuple):
    """Whether a claim holds, the numbers that say so, and those numbers in words."""

    holds: str | bool
    table: pd.DataFrame
    words: str


NO_ANSWERS = Found(INCONCLUSIVE, pd.DataFrame(), "")
Check = tuple[Statement, str, Callable[[pd.DataFrame], Found]]  # a claim, the kind of labels it is about, and its check


def check(logged: pd.DataFrame | None, decoded: pd.DataFrame | None = None) -> Checks:
    """`logged` has the answers in the authors' logs. Without them, the `decoded` cells of Table 10 serve for some."""
    checks = _on_all_answers()
    for subject, figure in answer_distribution.FIGURES.items():
        name = figure.lower().replace(" ", "-")
        if subject in DIMENSIONS:
            fives = Statement(name, figure, f"On {subject}, Qwen2 answers 5 more often than the other backbones.")
            checks.append((fives, "soft", partial(_fives, trait=subject)))
            continue
        favour_p = Statement(name, figure, f"With {display_name(subject, 'method')} prompts, the backbones favour P.")
        if logged is None and decoded is not None:
            found = _favour_p_as_reported(decoded.query("trait == 'J/P' and method == @subject"))
            yield Evidence(f"{name}-as-reported", found.table, "table-10-leans")
            yield replace(favour_p, from_paper=True).verdict(found.holds, found.words, f"{FROM_TABLE_10} {NEEDS_LOGS}")
        else:
            checks.append((favour_p, "hard", partial(_favour_p, method=subject)))
    if logged is None:
        yield from (statement.not_run(NEEDS_LOGS) for statement, _, _ in checks)
        return

    read = logged[logged["status"] == OK]
    read = read.assign(score=np.floor(soft_to_score(read["prediction"]) + 0.5))
    for statement, labels, find in checks:
        found = find(read[read["labels"] == labels])
        yield Evidence(statement.id, found.table)
        if found.table.empty:
            yield statement.verdict(INCONCLUSIVE, "", "The logs have no such answers that can be read.")
        else:
            yield statement.verdict(found.holds, found.words)


def _on_all_answers() -> list[Check]:
    polarised = Statement("polarised", "Abstract", "The models' predictions are polarised.")
    multi_step = Statement("multi-step", "Section 6.2.2", "Multi-step prompts give more extreme answers.")
    psycot_zero = Statement("psycot-zero", "Section 6.1, RQ2", "PsyCoT tends to predict 0 on some dimensions.")
    less_biased = Statement("less-biased", "Section 6.1, RQ3", "GPT-4o is less biased than Llama 3.1.")
    return [
        (polarised, "soft", _polarised),
        (multi_step, "hard", _multi_step),
        (psycot_zero, "soft", _psycot_zero),
        (less_biased, "soft", _less_biased),
    ]


def _gap(rows: pd.DataFrame, values: pd.Series, group: pd.Series, words: str) -> Found:
    """Whether a group's answers have the higher mean value, paired by user. `words` has a place for each mean."""
    means = values.groupby([rows["item"], group]).mean().unstack().reindex(columns=[True, False]).dropna()
    if means.empty:
        return NO_ANSWERS
    test = stats.paired_t(100 * means[True], 100 * means[False])
    own, others = means.mean()
    table = pd.DataFrame([{"group_mean": own, "others_mean": others, **test}])
    interval = f"The gap has a 95% interval from {test['low']:.1f} to {test['high']:.1f} points."
    return Found(above(test["low"], test["high"]), table, f"{words.format(own, others)} {interval}")


def _polarised(soft: pd.DataFrame) -> Found:
    """Evenly spread labels, as these are by rank, would have 3/8 of their scores at 1, 2, 8 or 9."""
    outer = ~soft["score"].between(LOWEST_SCORE + 2, HIGHEST_SCORE - 2)
    shares = outer.groupby([soft["system"], soft["item"]]).mean().groupby("system")
    table = pd.DataFrame({"system": system, **stats.paired_t(each, 3 / 8)} for system, each in shares)
    if table.empty:
        return NO_ANSWERS
    table["polarised"] = table["low"] > 0
    words = (
        f"{table['polarised'].sum()} of {len(table)} systems give more than 3/8 of their scores as 1, 2, 8 or 9. "
        "Labels that were spread evenly over the scale would have that share."
    )
    return Found(any(table["polarised"]), table, words)


def _multi_step(hard: pd.DataFrame) -> Found:
    """The paper shows this on hard labels, in Figures 13 to 16: the answers pile up on one pole."""
    commoner = hard.groupby(["system", "trait"])["prediction"].transform(metrics.majority)
    words = "A system gives its commoner letter in {:.0%} of answers with multi-step prompts, and {:.0%} with others."
    return _gap(hard, hard["prediction"] == commoner, hard["method"].isin(MULTI_STEP), words)


def _psycot_zero(soft: pd.DataFrame) -> Found:
    words = "The prediction is 0 or less in {:.0%} of answers with PsyCoT, and in {:.0%} with the other methods."
    return _gap(soft, soft["prediction"] <= 0, soft["method"] == "psycot", words)


def _less_biased(soft: pd.DataFrame) -> Found:
    """The paper does not define bias. We take it as leaning to one pole, where the labels are about even."""
    soft = soft[(soft["model"] == "gpt-4o") | soft["model"].str.startswith("llama")]
    side = np.sign(soft["prediction"] - MIDPOINT)
    lean = side * np.sign(side.groupby([soft["system"], soft["trait"]]).transform("mean"))
    words = "A system's commoner side leads the other by {:.0%} of all answers for Llama, and {:.0%} for GPT-4o."
    return _gap(soft, lean, soft["model"].str.startswith("llama"), words)


def _fives(soft: pd.DataFrame, trait: str) -> Found:
    soft = soft.query("trait == @trait")
    words = "The score is 5 in {:.0%} of Qwen2's answers, and in {:.0%} of the other models'."
    return _gap(soft, soft["score"] == 5, soft["model"].str.startswith("qwen"), words)


def _favour_p_as_reported(cells: pd.DataFrame) -> Found:
    """To favour P is to answer it in a share whose interval would lie above a half, which is from 56% of 286."""
    surely = cells["share_min"] > 0.56
    simply = cells["two_class_min"] > 0.56
    possibly = cells["share_max"] > 0.56
    kinds = pd.DataFrame(
        {"must_favour_p": surely, "does_if_all_read": simply & ~surely, "open": possibly & ~simply & ~surely}
    )
    table = cells.join(kinds)
    counts = kinds.sum()
    words = (
        f"Of the {len(table)} models, {counts['must_favour_p']} must favour P, and {counts['does_if_all_read']} more "
        f"if all their answers could be read. For {counts['open']} the scores do not show whether they do."
    )
    if surely.mean() >= 0.5:
        return Found(True, table, words)
    return Found(INCONCLUSIVE if possibly.mean() >= 0.5 else DIFFERS, table, words)


def _favour_p(hard: pd.DataFrame, method: str) -> Found:
    table = answer_distribution.pole_bias(hard.query("trait == 'J/P' and method == @method"))
    table["favours_p"] = table["low"] > 0.5
    words = f"{table['favours_p'].sum()} of {len(table)} models favour P, by their 95% intervals."
    return Found(table["favours_p"].mean() >= 0.5, table, words)
