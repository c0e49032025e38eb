"""The claims of Sections 5, 6.1 and 6.2.2, and of Appendix F, that rest on scores."""

import pandas as pd

from mbtilib.core.metrics import HARD_METRICS
from mbtilib.sources.bundled import reported
from mbtilib.study import decoded, models
from mbtilib.study.claims import answers
from mbtilib.study.claims.row import DIFFERS, INCONCLUSIVE, NOT_RECOMPUTABLE, NOTES, Checks, Evidence, number, sentence
from mbtilib.study.inputs import Inputs
from mbtilib.study.models import SYSTEM, TABLES


def check(inputs: Inputs) -> Checks:
    yield from _baseline(inputs)
    yield from _cells(inputs)
    yield from _margins()
    yield from _against_the_baseline(inputs)
    table_10 = decoded.table_10(inputs.labels)
    yield from _methods(table_10, users=inputs.labels["trait"].value_counts().max())
    yield from _gaps(table_10)
    yield from _setup()
    yield from answers.check(inputs.benchmark_predictions, table_10)


def _baseline(inputs: Inputs) -> Checks:
    found = inputs.constant.set_index(["bins", "trait", "metric"])["value"]
    printed = reported("table-5-baseline", as_printed=True).to_numpy()
    yield Evidence("baseline", found.to_frame(), "baseline")
    for trait, metric, value in printed:
        yield number("baseline-cell", value, found["release", trait, metric], trait=trait, metric=metric)
    ones = {trait: (fit.table["soft_label"] == 1).sum() for trait, fit in inputs.fits.items()}
    matched = {}
    for bins in ("release", "nine", "ten"):
        matched[bins] = sum(f"{found[bins, trait, metric]:.2f}" == value for trait, metric, value in printed)
    tally = pd.Series(matched).rename_axis("bins").to_frame("numbers_matched").assign(of=len(printed))
    yield Evidence("baseline-by-bins", found.to_frame().join(tally), "baseline")
    for count in "ten", "nine":
        holds = True if matched[count] == len(printed) else INCONCLUSIVE
        yield sentence("bins", holds, count=count, matched=matched, printed=len(printed), ones=ones)


def _cells(inputs: Inputs) -> Checks:
    logged = inputs.benchmark_predictions
    scores: dict[tuple, dict] = {}
    off_the_scale = set()
    if logged is not None:
        rescored = models.paper_scores(logged, inputs.corpus, unanswered="release").drop(columns="trained")
        rescored = rescored.set_index([*SYSTEM, "trait", "metric"])
        yield Evidence("rescored", rescored)
        scores = rescored.to_dict("index")
        outside = logged.query("prediction < 0 or prediction > 1")
        off_the_scale = set(outside[[*SYSTEM, "trait"]].itertuples(index=False, name=None))
    for table, names in TABLES.items():
        for cell in models.cells(reported(f"table-{table}", as_printed=True), names).itertuples():
            found = scores.get((cell.model, cell.method, cell.trait, cell.metric), {})
            printed = {"value": cell.value[:-1] if table == 9 else cell.value}  # Table 9 pads two decimals with a zero
            if pd.notna(cell.sd):
                printed["sd"] = cell.sd
            is_open = table == 5 and (cell.model, cell.method, cell.trait) in off_the_scale
            for what, text in printed.items():
                row = number("score-cell", text, found.get(what), table=table, cell=cell, is_sd=what == "sd")
                if is_open and row.status == DIFFERS:
                    row = row.unsettled(INCONCLUSIVE, NOTES["off_the_scale"])
                yield row


def _margins() -> Checks:
    """The last columns of the three tables, which follow from their other cells."""
    for table, names in TABLES.items():
        scores = reported(f"table-{table}")
        best = models.mean_rank(scores, names, ties="min")
        worst = models.mean_rank(scores, names, ties="max")
        means = pd.DataFrame({name: models.overall(scores, name) for name in names}).assign(rank=best)
        yield Evidence(f"table-{table}-means-as-reported", means.assign(rank_if_ties_lose=worst))
        for cell in reported(f"table-{table}", as_printed=True).query("trait == 'overall'").itertuples():
            system = cell.model, cell.method
            value = means[cell.metric][system]
            row = number("mean-cell", cell.value, value, table=table, cell=cell)
            # Cells that print alike may not tie, and rounded cells may have another mean.
            if cell.metric == "rank":
                low, high = value, worst[system]
            else:
                low, high = value - 0.005, value + 0.005
            rounding = 0.005 + 1e-9
            if row.status == DIFFERS and low - rounding <= float(cell.value) <= high + rounding:
                row = row.unsettled(NOT_RECOMPUTABLE, NOTES["unprinted_digits"])
            yield row


def _against_the_baseline(inputs: Inputs) -> Checks:
    five = models.as_reported(5)
    constant = inputs.constant.query("bins == 'release'")
    beaten = {metric: models.beat_constant(five, constant, metric).set_index("trait") for metric in TABLES[5]}
    mean = beaten["s_rmse"].loc["mean"]
    on_s_mae = beaten["s_mae"].loc["mean", "better"]
    yield Evidence("beat-constant-as-reported", pd.concat(beaten, names=["metric"]), "table-05")
    yield sentence("finding-8", mean["better"] < mean["systems"] / 2, mean=mean, on_s_mae=on_s_mae)

    ours = constant.query("trait == 'S/N'").set_index("metric")["value"]
    rows = five.query("model == 'llama3.1-70b' and method == 'few-shot' and trait == 'S/N'")
    llama = rows.set_index("metric")["value"]
    yield Evidence("llama-on-sn", pd.DataFrame({"constant": ours, "llama_as_reported": llama}).dropna(), "table-05")
    in_table = [ours["s_rmse"], ours["s_mae"], llama["s_rmse"], llama["s_mae"]]
    quoted = [3.722, 3.017, 3.754, 3.073]
    as_quoted = all(abs(a - b) <= 0.005 for a, b in zip(quoted, in_table, strict=True))
    yield sentence("finding-9/rq1", as_quoted, quoted=quoted, ours=ours, llama=llama)


def _methods(table_10: pd.DataFrame, users: int) -> Checks:
    five, nine, ten = (models.as_reported(table) for table in TABLES)

    def by_backbone(errors: dict[str, pd.Series]) -> pd.DataFrame:
        """A row for each measure and backbone, a column for each method, and whether zero-shot is the best."""
        table = pd.concat(errors, names=["measure"]).round(9).unstack()
        return table.assign(zero_shot_is_best=table["zero-shot"] == table.min(axis=1))

    def by_method(scores: pd.DataFrame, metric: str) -> pd.Series:
        return models.overall(scores, metric).groupby("method").mean().sort_values()

    errors = {"rank": nine.query("metric == 'rank'").set_index(SYSTEM)["value"]}
    errors |= {metric: models.overall(nine, metric) for metric in TABLES[9]}
    errors |= {metric: models.overall(five, metric) for metric in TABLES[5]}
    backbones = by_backbone(errors)
    led = backbones.groupby("measure")["zero_shot_is_best"].sum()
    backbones = backbones.join(led.rename("backbones_led_by_zero_shot")).assign(of=nine["model"].nunique())
    yield Evidence("table-9-by-method-as-reported", backbones.loc[["rank", *TABLES[9]]], "table-09")
    ranks = five.query("metric == 'rank'").set_index(SYSTEM)["value"].unstack()
    lead = ranks.drop(columns="zero-shot").min(axis=1) - ranks["zero-shot"]
    yield sentence("finding-9/zero-shot", led[["rank", *TABLES[9]]].max() >= 5, led=led, lead=lead)

    pooled = by_method(five, "s_mae")
    with_means = pd.concat([backbones.loc[list(TABLES[5])], pd.DataFrame({("s_mae", "all"): pooled}).T])
    yield Evidence("table-5-by-method-as-reported", with_means.rename_axis(["measure", "model"]), "table-05")
    yield sentence("rq2/s-mae", pooled.idxmin() == "zero-shot", pooled=pooled, led=led)
    yield sentence("rq2/s-rmse", led["s_rmse"] > 3, led=led)

    accuracy, f1 = (by_method(ten, metric) for metric in HARD_METRICS)
    readable = 1 - table_10["fewest_unreadable"] / users
    of_readable = (table_10["accuracy"] / readable).groupby(table_10["method"]).mean()
    means = pd.DataFrame({"accuracy": accuracy, "macro_f1": f1, "accuracy_of_readable": of_readable})
    yield Evidence("table-10-by-method-as-reported", means, "table-10")
    is_worst = "zero-shot" in (accuracy.idxmin(), f1.idxmin())
    yield sentence("hard/zero-shot", is_worst, accuracy=accuracy, f1=f1, of_readable=of_readable)

    cells = models.cells(ten, HARD_METRICS).pivot_table("value", ["trait", "model"], "metric")
    apart = (cells["accuracy"] - cells["macro_f1"] > 5).groupby("trait").sum()
    yield Evidence("accuracy-and-f1-as-reported", cells.join(apart.rename("backbones_over_5_apart")), "table-10")
    yield sentence("hard/gap", apart["J/P"] > 2, apart=apart)

    both = models.rmse_and_mae(nine)
    r = both["rmse"].corr(both["mae"])
    yield Evidence("rmse-and-mae-as-reported", both.assign(r=r), "figure-17")
    yield sentence("figure-17", r > 0.9, r=r)


def _gaps(table_10: pd.DataFrame) -> Checks:
    """A gap that remains once macro-F1 is corrected for unreadable answers comes from a lean to one letter."""
    wide = table_10.query("trait == 'J/P' and accuracy - macro_f1 > 5")
    surely = wide["accuracy"] - wide["corrected_f1_max"] > 5
    simply = wide["accuracy"] - wide["corrected_f1_min"] > 5
    yield Evidence(
        "gaps-on-jp-as-reported", wide.assign(gap_stays_simply=simply, gap_stays_surely=surely), "corrected-f1"
    )
    yield sentence("hard/bias", simply.sum() > len(wide) / 2, simply=simply, surely=surely)


def _setup() -> Checks:
    repeated = reported("table-5").query("metric == 's_rmse'").dropna(subset="sd").sort_values("sd", ascending=False)
    yield Evidence("variation-between-runs-as-reported", repeated, "table-05")
    yield sentence("temperature", NOT_RECOMPUTABLE, largest=repeated["sd"].max())
    scales = reported("scales").set_index("source")
    yield Evidence("scales-as-reported", scales)
    ranges = scales["lowest"].astype(str) + " to " + scales["highest"].astype(str)
    text, prompts = ranges
    yield sentence("scale", text == prompts, text=text, prompts=prompts)
