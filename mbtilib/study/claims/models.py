"""The claims of Sections 5, 6.1 and 6.2.2, and of Appendix F, that rest on scores."""

import pandas as pd

from mbtilib.core.metrics import BINNINGS, HARD_METRICS
from mbtilib.display import display_name
from mbtilib.sources.bundled import reported
from mbtilib.study import decoded, models
from mbtilib.study.claims import answers
from mbtilib.study.claims.row import DIFFERS, INCONCLUSIVE, NEEDS_LOGS, NOT_RECOMPUTABLE, Checks, Evidence, Statement
from mbtilib.study.inputs import Inputs
from mbtilib.study.models import SYSTEM, TABLES

FROM_CELLS = "We worked this out from the table's cells as reported, and did not recompute them."
OFF_THE_SCALE = "Some answers lie outside 1 to 9. We put them in the outermost bins, and the authors may not have."


def check(inputs: Inputs) -> Checks:
    yield from _baseline(inputs)
    yield from _cells(inputs)
    yield from _margins()
    yield from _against_the_baseline(inputs)
    yield from _zero_shot_in_table_9()
    yield from _zero_shot_in_table_5()
    table_10 = decoded.table_10(inputs.labels)
    yield from _zero_shot_in_table_10(table_10, users=inputs.labels["trait"].value_counts().max())
    yield from _pairs_of_measures()
    yield from _gaps(table_10)
    yield from _setup()
    yield from answers.check(inputs.benchmark_predictions, table_10)


def _measure(metric: str) -> str:
    """A measure by the name that the tables print."""
    return {"accuracy": "Accuracy (Acc.)", "rank": "Rank"}.get(metric, display_name(metric, "metric"))


def _system(model: str, method: str) -> str:
    return f"{display_name(model, 'model')}, {display_name(method, 'method')}"


def _each(values: pd.Series, form: str) -> str:
    return ", ".join(f"{display_name(name)} {value:{form}}" for name, value in values.items())


def _baseline(inputs: Inputs) -> Checks:
    found = inputs.constant.set_index(["bins", "trait", "metric"])["value"]
    printed = reported("table-5-baseline", as_printed=True).to_numpy()
    yield Evidence("baseline", found.to_frame(), "table-05")
    for trait, metric, value in printed:
        says = f"{_measure(metric)} of the Baseline (the constant) on {trait}"
        cell = Statement(f"table-5/baseline/{trait}/{metric}", "Table 5", says)
        yield cell.number(value, found["release", trait, metric])

    matched: dict[str, int] = {}
    for bins in BINNINGS:
        matched[bins] = sum(f"{found[bins, trait, metric]:.2f}" == value for trait, metric, value in printed)
    tally = pd.Series(matched).rename_axis("bins").to_frame("numbers_matched").assign(of=len(printed))
    ones = ", ".join(f"{(fit.table['soft_label'] == 1).sum()} on {trait}" for trait, fit in inputs.fits.items())
    yield Evidence("baseline-by-bins", found.to_frame().join(tally), "baseline")
    for count, source in {"ten": "Section 5.2", "nine": "Appendix F.1"}.items():
        yield Statement(f"bins/{count}", source, f"Segmented errors use {count} intervals.").verdict(
            True if matched[count] == len(printed) else INCONCLUSIVE,
            f"The release's bins give {matched['release']} of the baseline's {len(printed)} numbers in Table 5, and "
            f"{count} equal bins give {matched[count]}.",
            f"The release has nine equal bins for labels below 1, and a tenth for those of exactly 1 ({ones}). That "
            "rule can be called nine intervals or ten, but neither description is enough to reproduce it.",
        )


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
            key = cell.model, cell.method, cell.trait, cell.metric
            name, source = "/".join([f"table-{table}", *key]), f"Table {table}"
            says = f"{_measure(cell.metric)} of {_system(cell.model, cell.method)} on {cell.trait}"
            value = cell.value[:-1] if table == 9 else cell.value  # Table 9 pads two decimals with a zero
            numbers = [(Statement(name, source, says), value, "value")]
            if pd.notna(cell.sd):
                numbers.append((Statement(f"{name}/sd", source, f"SD over rounds of the {says}"), cell.sd, "sd"))
            is_open = table == 5 and (cell.model, cell.method, cell.trait) in off_the_scale
            for statement, printed, column in numbers:
                if key not in scores:
                    yield statement.not_run(NEEDS_LOGS).printed_as(printed)
                    continue
                note = "Rescored by the authors' rule for reading an answer."
                row = statement.number(printed, scores[key][column], note)
                yield row.unsettled(INCONCLUSIVE, OFF_THE_SCALE) if is_open and row.status == DIFFERS else row


def _margins() -> Checks:
    """The last columns of the three tables, which follow from their other cells."""
    for table, names in TABLES.items():
        scores = reported(f"table-{table}")
        best = models.mean_rank(scores, names, ties="min")
        worst = models.mean_rank(scores, names, ties="max")
        means = pd.DataFrame({name: models.overall(scores, name) for name in names}).assign(rank=best)
        yield Evidence(f"table-{table}-means-as-reported", means.assign(rank_if_ties_lose=worst), f"table-{table:02}")
        for cell in reported(f"table-{table}", as_printed=True).query("trait == 'overall'").itertuples():
            system = cell.model, cell.method
            value = means[cell.metric][system]
            name = f"table-{table}/{cell.model}/{cell.method}/{cell.metric}"
            says = f"Overall {_measure(cell.metric)} of {_system(*system)}"
            row = Statement(name, f"Table {table}", says, from_paper=True).number(cell.value, value, FROM_CELLS)
            # Cells that print alike may not tie, and rounded cells may have another mean.
            if cell.metric == "rank":
                low, high = value, worst[system]
            else:
                low, high = value - 0.005, value + 0.005
            rounding = 0.005 + 1e-9
            if row.status == DIFFERS and low - rounding <= float(cell.value) <= high + rounding:
                row = row.unsettled(NOT_RECOMPUTABLE, "This value depends on digits that the table does not print.")
            yield row


def _against_the_baseline(inputs: Inputs) -> Checks:
    five = models.as_reported(5)
    constant = inputs.constant.query("bins == 'release'")
    beaten = {metric: models.beat_constant(five, constant, metric).set_index("trait") for metric in TABLES[5]}
    mean = beaten["s_rmse"].loc["mean"]
    yield Evidence("beat-constant-as-reported", pd.concat(beaten, names=["metric"]), "beat-constant-all")
    says = "LLMs do not consistently beat the constant baseline."
    yield Statement("finding-8", "Section 6.1, RQ1", says, headline=True, from_paper=True).verdict(
        mean["better"] < mean["systems"] / 2,
        f"On mean S-RMSE, the constant is beaten by {mean['better']} of the {mean['systems']} systems as reported. The "
        f"best, {display_name(mean['best_system'], 'system')}, scores {mean['best']:.2f} against the constant's "
        f"{mean['constant']:.2f}. On mean S-MAE, it is beaten by {beaten['s_mae'].loc['mean', 'better']}.",
        "We recomputed the constant. The systems' scores are copied from the paper, so their leads have no interval.",
    )

    ours = constant.query("trait == 'S/N'").set_index("metric")["value"]
    rows = five.query("model == 'llama3.1-70b' and method == 'few-shot' and trait == 'S/N'")
    llama = rows.set_index("metric")["value"]
    yield Evidence("llama-on-sn", pd.DataFrame({"constant": ours, "llama_as_reported": llama}).dropna(), "table-05")
    in_table = [ours["s_rmse"], ours["s_mae"], llama["s_rmse"], llama["s_mae"]]
    quoted = [3.722, 3.017, 3.754, 3.073]
    says = "On S/N the baseline scores {} and {}, and Llama 3.1 70B few-shot {} and {}.".format(*quoted)
    yield Statement("finding-9/rq1", "Section 6.1, RQ1", says, weight="minor").verdict(
        all(abs(a - b) <= 0.005 for a, b in zip(quoted, in_table, strict=True)),
        f"In Table 5 the baseline has an S-RMSE of {ours['s_rmse']:.2f} and an S-MAE of {ours['s_mae']:.2f}, which we "
        f"reproduce. That system has {llama['s_rmse']:.2f} and {llama['s_mae']:.2f}.",
        "The passage's point, that this system does worse than the baseline, holds in the table.",
    )


def _led_by_zero_shot(errors: pd.DataFrame) -> pd.DataFrame:
    """A table of errors by model and method, with the number of models on which zero-shot has the lowest."""
    errors = errors.round(9)
    is_best = errors["zero-shot"] == errors.min(axis=1)
    return errors.assign(zero_shot_is_best=is_best, led=is_best.sum(), of=len(errors))


def _printed_ranks(table: int) -> pd.DataFrame:
    return reported(f"table-{table}").query("metric == 'rank'").set_index(SYSTEM)["value"].unstack()


def _zero_shot_in_table_9() -> Checks:
    errors = {"rank": _printed_ranks(9)} | {name: models.by_method(models.as_reported(9), name) for name in TABLES[9]}
    table = pd.concat({name: _led_by_zero_shot(each) for name, each in errors.items()}, names=["measure"])
    led = table.groupby("measure")["led"].first()
    ranks = _printed_ranks(5)
    lead = ranks.drop(columns="zero-shot").min(axis=1) - ranks["zero-shot"]
    yield Evidence("table-9-by-method-as-reported", table, "table-09")
    says = "Zero-shot is the best method on five of six backbones."
    yield Statement("finding-9/zero-shot", "Appendix F.1", says, weight="minor", from_paper=True).verdict(
        led.max() >= 5,
        f"Table 9 puts zero-shot first on {led['rank']} backbones by rank, {led['rmse']} by mean RMSE and "
        f"{led['mae']} by mean MAE.",
        f"The count fits Table 5, whose ranks put zero-shot first on {(lead >= 0).sum()} backbones, with a tie on "
        f"{(lead == 0).sum()} of them. {FROM_CELLS}",
    )


def _zero_shot_in_table_5() -> Checks:
    source = "Section 6.1, RQ2"
    s_mae = models.by_method(models.as_reported(5), "s_mae")
    pooled = s_mae.mean().sort_values()
    table = _led_by_zero_shot(s_mae)
    with_means = pd.concat([table, pooled.to_frame("all").T]).rename_axis("model")
    yield Evidence("s-mae-by-method-as-reported", with_means, "by-method")
    says = "Across the six backbones, zero-shot has the lowest mean S-MAE."
    yield Statement("rq2/s-mae", source, says, weight="minor", from_paper=True).verdict(
        pooled.idxmin() == "zero-shot",
        f"Over all backbones, the mean S-MAE is: {_each(pooled, '.3f')}. Zero-shot is lowest on "
        f"{table['zero_shot_is_best'].sum()} of them.",
        FROM_CELLS,
    )

    table = _led_by_zero_shot(models.by_method(models.as_reported(5), "s_rmse"))
    led = table["zero_shot_is_best"].sum()
    yield Evidence("s-rmse-by-method-as-reported", table, "by-method")
    says = "Zero-shot has the lowest mean S-RMSE on most backbones."
    yield Statement("rq2/s-rmse", source, says, weight="minor", from_paper=True).verdict(
        led > len(table) / 2,
        f"Zero-shot has the lowest mean S-RMSE on {led} of the {len(table)} backbones.",
        FROM_CELLS,
    )


def _zero_shot_in_table_10(table_10: pd.DataFrame, users: int) -> Checks:
    accuracy, f1 = (models.by_method(models.as_reported(10), name).mean().sort_values() for name in HARD_METRICS)
    readable = 1 - table_10["fewest_unreadable"] / users
    of_readable = (table_10["accuracy"] / readable).groupby(table_10["method"]).mean()
    means = pd.DataFrame({"accuracy": accuracy, "macro_f1": f1, "accuracy_of_readable": of_readable})
    behind = means.loc["zero-shot"] - means.loc["psycot"]
    yield Evidence("table-10-by-method-as-reported", means)
    says = "On hard labels, zero-shot does worse than the other three methods."
    yield Statement("hard/zero-shot", "Section 6.2.2", says, from_paper=True).verdict(
        "zero-shot" in (accuracy.idxmin(), f1.idxmin()),
        f"From worst to best, mean accuracy (%) is: {_each(accuracy, '.1f')}. Mean macro-F1 is: {_each(f1, '.1f')}.",
        f"PsyCoT is {behind['accuracy']:.1f} points less accurate than zero-shot, but only "
        f"{behind['accuracy_of_readable']:.1f} if we leave out the fewest unreadable answers that the scores imply. "
        f"So the order may reflect the form of the replies. {FROM_CELLS}",
    )


def _pairs_of_measures() -> Checks:
    """How far accuracy agrees with macro-F1, and RMSE with MAE."""
    cells = models.cells(models.as_reported(10), HARD_METRICS).pivot_table("value", ["trait", "model"], "metric")
    apart = (cells["accuracy"] - cells["macro_f1"] > 5).groupby("trait").sum()
    yield Evidence("accuracy-and-f1-as-reported", cells.join(apart.rename("backbones_over_5_apart")), "table-10")
    says = "On J/P, accuracy and F1 are far apart for several backbones."
    yield Statement("hard/gap", "Appendix F.2", says, weight="minor", from_paper=True).verdict(
        apart["J/P"] > 2,
        f"The number of backbones whose mean accuracy is over 5 points above their macro-F1 is: {_each(apart, 'd')}.",
        f"Unreadable answers widen this gap on every dimension, so it does not by itself show a bias. {FROM_CELLS}",
    )

    both = models.rmse_and_mae(models.as_reported(9))
    r = both["rmse"].corr(both["mae"])
    yield Evidence("rmse-and-mae-as-reported", both.assign(r=r), "figure-17")
    yield Statement("figure-17", "Figure 17", "RMSE and MAE are consistent.", weight="minor", from_paper=True).verdict(
        r > 0.9,
        f"Over all systems and dimensions, the correlation (Pearson's r) of RMSE with MAE is {r:.3f}.",
        FROM_CELLS,
    )


def _gaps(table_10: pd.DataFrame) -> Checks:
    """A gap that remains once macro-F1 is corrected for unreadable answers comes from a lean to one letter."""
    wide = table_10.query("trait == 'J/P' and accuracy - macro_f1 > 5")
    surely = wide["accuracy"] - wide["corrected_f1_max"] > 5
    simply = wide["accuracy"] - wide["corrected_f1_min"] > 5
    yield Evidence("gaps-on-jp-as-reported", wide.assign(gap_stays_simply=simply, gap_stays_surely=surely))
    says = "The gap between accuracy and F1 on J/P comes from a bias in the predictions."
    yield Statement("hard/bias", "Appendix F.2", says, from_paper=True).verdict(
        simply.sum() > len(wide) / 2,
        f"On J/P, {len(wide)} systems have a gap of over 5 points. With macro-F1 corrected for unreadable answers, "
        f"{simply.sum()} keep such a gap on the simplest reading of their scores, and {surely.sum()} on every reading.",
        f"{answers.FROM_TABLE_10} The simplest is that all the answers could be read, wherever that fits.",
    )


def _setup() -> Checks:
    repeated = reported("table-5").query("metric == 's_rmse'").dropna(subset="sd").sort_values("sd", ascending=False)
    yield Evidence("variation-between-runs-as-reported", repeated, "table-05")
    says = "The temperature is set to 0, with the aim of eliminating randomness."
    yield Statement("temperature", "Section 5.1.2", says).verdict(
        NOT_RECOMPUTABLE,
        "In Table 5, S-RMSE varies between repeated runs, with a standard deviation of up to "
        f"{repeated['sd'].max():.2f}.",
        "The sentence states a setting and its aim, and the logs do not record the setting. The authors themselves "
        "print the variation that remains, and most of it is small.",
    )

    scales = reported("scales").set_index("source")
    text, prompts = scales["lowest"].astype(str) + " to " + scales["highest"].astype(str)
    yield Evidence("scales-as-reported", scales)
    says = f"Models are asked for a score from {text}."
    yield Statement("scale", "Section 5.2", says, weight="minor", from_paper=True).verdict(
        text == prompts,
        f"The prompts in Table 7 ask for {prompts}.",
        "The released logs of the stress experiment ask for 1 to 9, so the slip appears to be in Table 7.",
    )
