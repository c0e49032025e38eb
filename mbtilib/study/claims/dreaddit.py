"""The claims of Section 6.2.1."""

import pandas as pd

from mbtilib import stats
from mbtilib.scoring import conditions
from mbtilib.sources.bundled import reported
from mbtilib.study import dreaddit
from mbtilib.study.claims.row import Checks, Evidence, above, number, sentence
from mbtilib.study.inputs import Inputs


def check(inputs: Inputs) -> Checks:
    counts = inputs.stress
    scores = conditions.summary(counts, "first").set_index(["metric", "condition"])
    means = scores["value"]
    yield Evidence("scores", scores, "figure-09")
    for condition, metric, printed in reported("figure-9", as_printed=True).to_numpy():
        yield number("figure-9-cell", printed, means[metric, condition], condition=condition, metric=metric)
    yield number("rounds", "10", scores["rounds"].min())
    in_order = all(means[m, "soft"] > means[m, "hard"] > means[m, "none"] for m in ("accuracy", "macro_f1"))
    yield sentence("figure-9", in_order, accuracy=means["accuracy"])

    lines = dreaddit.profile_directions(inputs.profile_lines).set_index("condition")
    soft, hard = lines.loc["soft"], lines.loc["hard"]
    yield Evidence("profile-lines", lines.assign(all=lines.sum(axis=1)), "profiles")
    yield sentence("finding-1", not soft["reversed"], lines=soft)
    yield sentence("hard-profiles", hard["as rated"] == hard.sum(), lines=hard)

    tests = dreaddit.gaps(counts, "first").set_index(["test", "comparison"]).drop(columns="p_holm")
    f1 = conditions.round_scores(counts, "first").groupby("condition")["macro_f1"].agg(list)
    for rival in "hard", "none":
        gap = f"soft - {rival}"
        paired = tests.loc[("paired by post", gap)]
        on_accuracy = tests.loc[("welch", gap), "p_value"]
        on_f1 = dict(stats.welch(f1["soft"], f1[rival])) | {"metric": "macro_f1", "comparison": gap, "reading": "first"}
        compared = tests.xs(gap, level="comparison", drop_level=False).assign(metric="accuracy").reset_index()
        yield Evidence(f"soft-against-{rival}", pd.concat([compared, pd.DataFrame([on_f1])]), "stress-tests")
        holds = above(paired["low"], paired["high"])
        yield sentence(
            "soft-profiles-gain", holds, rival=rival, paired=paired, on_accuracy=on_accuracy, on_f1=on_f1["p_value"]
        )
