"""The commands that make or judge predictions."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Option

import mbtilib
from mbtilib.cli import options
from mbtilib.cli.corpora import with_corpus
from mbtilib.cli.terminal import note, save, save_or_print, show, show_scores, show_text
from mbtilib.errors import InputError
from mbtilib.sources.ownership import check_csv_outputs

if TYPE_CHECKING:
    from mbtilib.core.metrics import Bins
    from mbtilib.scoring.measure import Unanswered

UnansweredRule = Annotated[
    str, Option(help="The error of a prediction that was not given: worst, or release for the paper's midpoint.")
]


@options.shared(options.of_corpus)
def baseline(
    context: typer.Context,
    out: Annotated[Path, Option(metavar="DIR", help="Folder for predictions.csv and the partitions.")],
    corpus: options.CorpusFile = None,
    seed: options.Seed = 0,
    splits: options.Splits = None,
    embeddings: Annotated[bool, Option("--embeddings", help="Add sentence embeddings. Needs the ml extra.")] = False,
    embedding_model: Annotated[str | None, Option(metavar="NAME", help="A model or folder in place of MiniLM.")] = None,
    weak: Annotated[Path | None, Option(metavar="FILE", help="A raw, self-labelled corpus to learn from too.")] = None,
    predict: Annotated[Path | None, Option(metavar="FILE", help="Train on all of --corpus, and predict this.")] = None,
    **_: Any,
) -> None:
    """Train the constant, TF-IDF, style and stacked baselines, and predict each partition's test part."""
    arguments = with_corpus(context.params)
    mbtilib.baseline(**arguments)
    note(f"Wrote {out / 'predictions.csv'}")
    if predict:
        note(f"If {predict.name} has labels, score them with: mbtilib score {out} --corpus {predict}")
        return
    show_scores(mbtilib.score(out, arguments["corpus"], seed=seed), arguments["corpus"])


@options.shared(options.of_predictions, options.of_corpus)
def score(
    predictions: options.Predictions,
    by: options.By = None,
    scale: options.Scale = None,
    bins: Annotated[str, Option(help="release, nine or ten, for the segmented metrics.")] = "release",
    unanswered: UnansweredRule = "worst",
    out: Annotated[Path | None, Option(metavar="CSV", help="Write every metric of every partition here.")] = None,
    entries: Annotated[Path | None, Option(metavar="CSV", help="Write each entry's error and correctness.")] = None,
    full: Annotated[bool, Option("--full", help="Print every view's metrics for each system.")] = False,
    **given: Any,
) -> None:
    """Score predictions in three views and by the paper's metrics, with intervals, beside the constant."""
    given = _for_scoring(given, predictions, [out, entries])
    rule = cast("Unanswered", unanswered)
    scores = mbtilib.score(predictions, by=by, scale=scale, bins=cast("Bins", bins), unanswered=rule, **given)
    save(scores.table, out)
    save(scores.entries, entries)
    show_scores(scores, given["corpus"].with_traits(scores.entries["trait"].unique()), full=full)


@options.shared(options.of_predictions, options.of_corpus)
def compare(
    predictions: options.Predictions,
    systems: Annotated[str | None, Option(metavar="A,B,...", help="Compare only these systems.")] = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="One system to test each against; `constant` needs no file.")
    ] = None,
    untrained: Annotated[
        str | None, Option(metavar="A,B,...", help="Systems that never learnt from labels, for sharper tests.")
    ] = None,
    view: Annotated[str, Option(help="The classes for accuracy: poles, two-class or three-class.")] = "poles",
    per_partition: Annotated[bool, Option("--per-partition", help="Give each partition's own tests.")] = False,
    by: options.By = None,
    scale: options.Scale = None,
    unanswered: UnansweredRule = "worst",
    out: Annotated[Path | None, Option(metavar="CSV", help="Write every test on every trait to this file.")] = None,
    full: Annotated[bool, Option("--full", help="Print every test on every trait too.")] = False,
    **given: Any,
) -> None:
    """Test whether systems differ, and say so in one line for each pair, in the leaderboard's metric."""
    given = _for_scoring(given, predictions, [out])
    given |= {"systems": systems, "against": against, "view": view, "per_partition": per_partition}
    given |= {"untrained": untrained, "unanswered": unanswered}
    table = mbtilib.compare(predictions, by=by, scale=scale, **given)
    save(table, out)
    show_text(table.attrs["report"])
    table.attrs = {}  # which pandas would copy for every part of the table
    # These two options change only the tests of single traits, so whoever gives one wants to see those.
    if not (full or per_partition or view != "poles"):
        note("`mbtilib compare --full` prints every test on every trait.")
        return
    show_text("")
    for (a, b), part in table.groupby(["a", "b"], sort=False):
        show(f"{a} minus {b}, with 95% intervals", part.drop(columns=["a", "b"]), most=len(part), digits=4)


@options.shared(options.of_predictions, options.of_corpus)
def calibrate(
    predictions: options.Predictions,
    method: Annotated[str, Option(help="linear or isotonic.")] = "linear",
    out: options.OutCsv = None,
    **given: Any,
) -> None:
    """Map raw scores on any scale to the labels' scale, cross-validated, as a new predictions table."""
    given = _for_scoring(given, predictions, [out])
    table = mbtilib.calibrate(predictions, method=method, **given)
    save_or_print(table, out)


def _for_scoring(given: Mapping[str, Any], predictions: list[Path], outputs: list[Path | None]) -> dict[str, Any]:
    """These commands read two kinds of table. `--no-header` is about each kind whose columns are named by number."""
    check_csv_outputs(outputs, [predictions, given["corpus"], given["splits"]])
    corpus_has_none = given["no_header"] and (_are_numbers(given["text"]) or _are_numbers([given["id"] or ""]))
    predictions_have_none = given["no_header"] and _are_numbers(given["prediction"])
    if given["no_header"] and not (corpus_has_none or predictions_have_none):
        raise InputError(
            "With --no-header, name the columns by number: --item 1 --prediction 2 for the predictions, or "
            "--id 1 --text 2 for the corpus."
        )
    return with_corpus({**given, "no_header": corpus_has_none}) | {"no_header": predictions_have_none}


def _are_numbers(names: list[str] | None) -> bool:
    return bool(names) and all(part.strip().isdigit() for part in ",".join(names or []).split(","))
