"""The claims of Sections 5, 6.1 and 6.2.2, and of Appendix F."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from mbtilib import metrics
from mbtilib.sources.bundled import reported
from mbtilib.study import models
from mbtilib.study.claims.row import DIFFERS, NEEDS_LOGS, NOT_RECOMPUTABLE, Claim, number, sentence
from mbtilib.study.inputs import Inputs
from mbtilib.study.models import SYSTEM
from mbtilib.traits import DIMENSIONS

TABLES = {5: ("s_rmse", "s_mae"), 9: ("rmse", "mae"), 10: metrics.HARD_METRICS}
FROM_CELLS = "Checked against the table's cells as reported."


def check(inputs: Inputs) -> Iterator[Claim]:
    yield from _baseline(inputs)
    yield from _cells(inputs)
    yield from _margins()
    yield from _prose(inputs)
    yield from _distributions(inputs.benchmark_predictions)


def _baseline(inputs: Inputs) -> Iterator[Claim]:
    found = inputs.constant.set_index(["bins", "trait", "metric"])["value"]
    printed = reported("table-5-baseline", as_printed=True).to_numpy()
    for trait, metric, value in printed:
        claim = f"{metric} of the constant baseline on {trait}"
        yield number(f"table-5/baseline/{trait}/{metric}", "Table 5", claim, value, found["release", trait, metric])
    ones = ", ".join(
        map(str, (inputs.labels["soft_label"] == 1).groupby(inputs.labels["trait"]).sum()[list(inputs.panels)])
    )
    for bins, source in ("ten", "Section 5.2"), ("nine", "Appendix F.1"):
        matched = sum(f"{found[bins, trait, metric]:.2f}" == value for trait, metric, value in printed)
        yield sentence(
            f"bins/{bins}",
            source,
            f"Segmented errors use {bins} equal intervals.",
            matched == len(printed),
            f"{bins.capitalize()} closed bins give {matched} of the baseline's {len(printed)} cells.",
            f"The release has nine half-open bins, and a tenth for labels of exactly 1 ({ones} users).",
        )


def _cells(inputs: Inputs) -> Iterator[Claim]:
    logged = inputs.benchmark_predictions
    scores = (
        {}
        if logged is None
        else models.paper_scores(logged, inputs.corpus).set_index([*SYSTEM, "trait", "metric"]).to_dict("index")
    )
    for table, names in TABLES.items():
        for *key, value, sd in models.cells(reported(f"table-{table}", as_printed=True), names).to_numpy():
            found = scores.get(tuple(key), {})
            note = "" if scores else NEEDS_LOGS
            id = "/".join([f"table-{table}", *key])
            claim = "{3} of {0} {1} on {2}".format(*key)
            printed = value[:-1] if table == 9 else value  # Table 9 pads two decimals with a zero
            yield number(id, f"Table {table}", claim, printed, found.get("value"), note)
            if pd.notna(sd):
                yield number(f"{id}/sd", f"Table {table}", f"SD over rounds of the {claim}", sd, found.get("sd"), note)


def _margins() -> Iterator[Claim]:
    """The last columns of the three tables, which follow from their other cells."""
    for table, names in TABLES.items():
        scores = reported(f"table-{table}")
        best, worst = (models.mean_rank(scores, names, ties) for ties in ("min", "max"))
        for model, method, _, metric, printed, _ in (
            reported(f"table-{table}", as_printed=True).query("trait == 'overall'").to_numpy()
        ):
            value = (best if metric == "rank" else models.overall(scores, metric))[model, method]
            row = number(
                f"table-{table}/{model}/{method}/{metric}",
                f"Table {table}",
                f"Mean {metric} of {model} {method}",
                printed,
                value,
                FROM_CELLS,
            )
            hidden = (
                value <= float(printed) <= worst[model, method]
                if metric == "rank"
                else abs(value - float(printed)) <= 0.01
            )
            if row.status == DIFFERS and hidden:
                row = replace(row, status=NOT_RECOMPUTABLE, note="It depends on digits that the table does not print.")
            yield row


def _prose(inputs: Inputs) -> Iterator[Claim]:
    five, nine, ten = (models.as_reported(table) for table in TABLES)
    constant = inputs.constant.query("bins == 'release'")
    beaten = models.beat_constant(five, constant).set_index("trait")
    mean = beaten.loc["mean"]
    yield sentence(
        "finding-8",
        "Section 6.1, RQ1",
        "LLMs do not consistently beat the constant baseline.",
        mean["better"] < mean["systems"] / 2,
        f"{mean['better']} of {mean['systems']} systems, as reported, beats it on mean S-RMSE: {mean['best_system']}, "
        f"{mean['best']:.2f} against {mean['constant']:.2f}. On J/P, {beaten.loc['J/P', 'better']} do.",
        headline=True,
    )
    ours = constant.query("trait == 'S/N'").set_index("metric")["value"]
    few_shot = five.query("model == 'llama3.1-70b' and method == 'few-shot' and trait == 'S/N'").set_index("metric")[
        "value"
    ]
    for metric, quoted, quoted_llama in ("s_rmse", "3.722", "3.754"), ("s_mae", "3.017", "3.073"):
        yield number(
            f"rq1/baseline/{metric}", "Section 6.1, RQ1", f"{metric} of the baseline on S/N", quoted, ours[metric]
        )
        yield number(
            f"rq1/llama/{metric}",
            "Section 6.1, RQ1",
            f"{metric} of llama3.1-70b few-shot on S/N",
            quoted_llama,
            few_shot[metric],
            FROM_CELLS,
        )
    yield sentence(
        "finding-9/rq1",
        "Section 6.1, RQ1",
        "The baseline scores 3.722 and 3.017 on S/N.",
        abs(ours["s_rmse"] - 3.722) < 5e-4,
        f"It scores {ours['s_rmse']:.3f} and {ours['s_mae']:.3f}, as in Table 5.",
        headline=True,
    )

    def led_by_zero_shot(errors: pd.Series) -> int:
        wide = errors.round(9).unstack()
        return int((wide["zero-shot"] == wide.min(axis=1)).sum())

    first = led_by_zero_shot(nine.query("metric == 'rank'").set_index(SYSTEM)["value"])
    yield sentence(
        "finding-9/zero-shot",
        "Appendix F.1",
        "Zero-shot is the best method on five of six backbones.",
        first == 5,
        f"It ranks first on {first} in Table 9, as reported.",
        headline=True,
    )
    first = led_by_zero_shot(models.overall(five, "s_mae"))
    yield sentence(
        "rq2/s-mae",
        "Section 6.1, RQ2",
        "Zero-shot has the lowest mean S-MAE on all six backbones.",
        first == 6,
        f"On {first} of 6.",
        FROM_CELLS,
    )
    first = led_by_zero_shot(models.overall(five, "s_rmse"))
    yield sentence(
        "rq2/s-rmse",
        "Section 6.1, RQ2",
        "Zero-shot has the lowest mean S-RMSE on most backbones.",
        first > 3,
        f"On {first} of 6.",
        FROM_CELLS,
    )
    accuracy = models.overall(ten, "accuracy").groupby("method").mean()
    yield sentence(
        "hard/zero-shot",
        "Section 6.2.2",
        "On hard labels, zero-shot does worse than the other three methods.",
        accuracy.idxmin() == "zero-shot",
        "Mean accuracy: " + ", ".join(f"{method} {value:.1f}" for method, value in accuracy.items()) + ".",
        FROM_CELLS,
    )
    cells = models.cells(ten, metrics.HARD_METRICS).pivot_table("value", ["trait", "model"], "metric")
    wide = (cells["accuracy"] - cells["macro_f1"] > 5).groupby("trait").sum()
    yield sentence(
        "hard/gap",
        "Appendix F.2",
        "On J/P, accuracy and F1 are far apart for several backbones.",
        wide["J/P"] > 2,
        "Backbones with a mean gap above 5 points: " + ", ".join(f"{trait} {n}" for trait, n in wide.items()) + ".",
        FROM_CELLS,
    )
    r = models.rmse_and_mae(nine)[["rmse", "mae"]].corr().iloc[0, 1]
    yield sentence(
        "figure-17", "Figure 17", "RMSE and MAE are consistent.", r > 0.9, f"Pearson's r is {r:.3f}.", FROM_CELLS
    )


def _distributions(logged: pd.DataFrame | None) -> Iterator[Claim]:
    for subject, figure in models.FIGURES.items():
        id = figure.lower().replace(" ", "-")
        claim = f"With {subject} prompts, the backbones favour P."
        if subject in DIMENSIONS:
            claim = f"On {subject}, Qwen2 answers 5 more often than the other backbones."
        if logged is None:
            yield sentence(id, figure, claim, None, note=NEEDS_LOGS)
        elif subject in DIMENSIONS:
            fives = models.score_distribution(logged).query("trait == @subject and score == 5")
            qwen = fives["system"].str.startswith("qwen")
            own, others = fives["share"][qwen].mean(), fives["share"][~qwen].mean()
            yield sentence(id, figure, claim, own > others, f"{own:.0%} of its answers against {others:.0%}.")
        else:
            hard = logged.query("labels == 'hard' and trait == 'J/P' and method == @subject")
            favour = models.pole_bias(hard)["share"] > 0.5
            yield sentence(id, figure, claim, favour.mean() > 0.5, f"{favour.sum()} of {len(favour)} models do.")
