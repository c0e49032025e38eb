"""The command line. Data goes to standard output and progress to standard error."""

import io
import signal
import sys
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Argument, Option

import mbtilib
from mbtilib.caller import in_the_shell, listening, show_warnings_as_notes, spell_options
from mbtilib.cli import options
from mbtilib.cli.terminal import (
    check_tables,
    format_table,
    note,
    save,
    save_or_print,
    show,
    show_and_save,
    show_run,
    show_scores,
)
from mbtilib.errors import DataWarning, InputError
from mbtilib.sources.ownership import check_csv_outputs

if TYPE_CHECKING:
    from mbtilib.core.metrics import Bins

app = typer.Typer(
    help="A reproducible study of personality detection from text, after the MbtiBench paper.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which may hold an API key
    rich_markup_mode=None,
)


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    words: Annotated[list[str] | None, Argument(metavar="[SECTION]... [-p NAME VALUE]...", show_default=False)] = None,
    out: Annotated[Path, Option(help="Folder for the results.")] = Path("results"),
    offline: options.Offline = False,
    notebooks: options.Notebooks = None,
    jobs: options.Jobs = None,
) -> None:
    """Run the study: figures, tables, the claims ledger and index.html.

    Sections are start, quality, soft-labels, models, dreaddit and protocol; the default is all.
    -p sets a notebook parameter.
    """
    start = time.perf_counter()
    # JupyterLab brings this optional checker of jsonschema's. Notebooks never need it, and it takes seconds to load.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    _clean_up_on_sigterm()
    sections, parameters = _sections_and_parameters(words or [])
    ledger = mbtilib.run(sections, parameters, out=out, offline=offline, notebooks=notebooks, jobs=jobs)
    from mbtilib.runner.report import summary

    print(summary(ledger))
    print(f"Finished in {time.perf_counter() - start:.0f} s. Open {out / 'index.html'}")


@app.command(context_settings={"ignore_unknown_options": True})
def sweep(
    words: Annotated[list[str], Argument(metavar="SECTION NAME VALUE VALUE... [-p NAME VALUE]...")],
    out: Annotated[Path, Option(help="Folder for the runs and their comparison.")] = Path("results/sweep"),
    offline: options.Offline = False,
    notebooks: options.Notebooks = None,
    jobs: options.Jobs = None,
) -> None:
    """Run one section for several values of a parameter, and set what changes side by side."""
    plain, parameters = _sections_and_parameters(words)
    if len(plain) < 3:
        raise InputError("Give a section, a parameter and its values, as in: sweep soft-labels tolerance 0.1 0.01.")
    section, name, *values = plain
    _clean_up_on_sigterm()
    changed = mbtilib.sweep(section, name, values, parameters, out=out, offline=offline, notebooks=notebooks, jobs=jobs)
    print(*(out / file for file in changed), f"{len(changed)} tables differ. Open {out / 'index.html'}", sep="\n")


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    student: Annotated[bool, Option("--student", help="Leave out the solutions to the exercises.")] = False,
) -> None:
    """Lay out editable notebooks, prompt templates and example data. `mbtilib run` in that folder uses them."""
    print(*mbtilib.init(folder, student=student), sep="\n")
    note(f"In {folder}, `jupyter lab notebooks` opens them and `mbtilib run` runs them.")


def _clean_up_on_sigterm() -> None:
    """Exit as Python does, which stops the kernels and removes the scratch folder."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def _sections_and_parameters(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Typer has no repeatable option with two values."""
    sections = []
    parameters = {}
    rest = iter(words)
    for word in rest:
        if word in ("-p", "--parameter"):
            name = next(rest, None)
            value = next(rest, None)
            if name is None or value in (None, "-p"):
                raise InputError("-p takes a name and a value, as in -p tolerance 0.01.")
            parameters[name] = str(value)
        elif word.startswith("-") and not word[1:2].isdigit():
            raise InputError(f"Unknown option {word}. See --help.")
        else:
            sections.append(word)
    return sections, parameters


@app.command()
def fetch(
    source: Annotated[Path | None, Option("--from", help="A local copy of the MbtiBench repository.")] = None,
    logs: Annotated[bool, Option("--logs", help="Also get the 112 logs behind Tables 5, 9 and 10.")] = False,
) -> None:
    """Put the authors' release into the cache, checksummed."""
    print(mbtilib.fetch(source, logs=logs))


@app.command()
@options.shared(options.of_ratings)
def agreement(
    ratings: options.Ratings,
    by: options.By = None,
    min_accuracy: Annotated[float, Option(help="The gate's mark for each rater's accuracy.")] = 0.8,
    min_kappa: Annotated[float, Option(help="The gate's mark for kappa.")] = 0.45,
    recheck: Annotated[int, Option(help="How many disputed items to list for each trait.")] = 10,
    out: Annotated[Path | None, Option(help="A folder to write the four tables to, as CSV.")] = None,
    **columns: Any,
) -> None:
    """Kappa, alpha, each rater's accuracy, the trial-round gate, and the items most worth a recheck."""
    result = mbtilib.agreement(
        ratings, min_accuracy=min_accuracy, min_kappa=min_kappa, recheck=recheck, by=by, **columns
    )
    check_tables(vars(result), out, ratings)
    show_and_save(vars(result), out)


@app.command()
@options.shared(options.of_ratings)
def softlabels(
    ratings: options.Ratings,
    method: Annotated[str, Option(help="paper, vote, dawid-skene or graded.")] = "paper",
    tol: Annotated[float | None, Option(help="The stopping tolerance, if not the method's own.")] = None,
    max_iter: Annotated[int | None, Option(help="The most iterations, if not the method's own.")] = None,
    out: options.OutCsv = None,
    **columns: Any,
) -> None:
    """Turn ratings into a soft label for each item: 0 for the lowest level or first letter, 1 for the highest."""
    check_csv_outputs([out], ratings)
    table = mbtilib.softlabels(ratings, method=method, tol=tol, max_iter=max_iter, **columns)
    note(table.attrs["report"])
    save_or_print(table, out)


@app.command()
@options.shared(options.of_corpus)
def audit(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="Users and their posts.")],
    clean: Annotated[Path | None, Option(metavar="OUT.jsonl", help="Write a cleaned copy here.")] = None,
    anonymize: Annotated[bool, Option("--anonymize", help="In that copy, replace names with markers.")] = False,
    min_words: Annotated[int, Option(help="In that copy, drop users left with fewer words.")] = 100,
    out: Annotated[Path | None, Option(help="A folder to write every user and span to, as CSV.")] = None,
    **columns: Any,
) -> None:
    """Report label leakage and noise, in total and for each user, with the matched spans."""
    from mbtilib.text.clean import dropped_path, summary

    if anonymize and not clean:
        raise InputError("--anonymize changes the cleaned copy, so it needs --clean OUT.jsonl.")
    users = mbtilib.read_corpus(corpus, **columns)
    found = vars(mbtilib.audit(users))
    check_tables(found, out, corpus)
    cleaned = mbtilib.clean(users, clean, anonymize=anonymize, min_words=min_words) if clean else None
    show_and_save(found, out, most=20)
    if clean and cleaned:
        show("Dropped", summary(cleaned.dropped))
        kept = len(cleaned.corpus.users)
        note(f"Wrote {kept:,} users to {clean}, and listed what was dropped in {dropped_path(clean)}")


@app.command()
@options.shared(options.of_corpus, options.of_requests)
def evaluate(
    context: typer.Context,
    model: options.Model,
    base_url: options.BaseUrl,
    method: Annotated[str, Option(help="zero-shot, step-by-step, few-shot, psycot or logprob.")] = "zero-shot",
    labels: Annotated[str, Option(help="soft (a score from 1 to 9) or hard (a pole).")] = "soft",
    corpus: options.CorpusFile = None,
    dimensions: Annotated[str | None, Option(metavar="E/I,...", help="Rate only these traits.")] = None,
    poles: Annotated[Path | None, Option(metavar="FILE", help="For other traits: a table of trait, low, high.")] = None,
    scale: options.Scale = None,
    name: Annotated[str | None, Option(help="What to call the model in tables.")] = None,
    **_: Any,
) -> None:
    """Rate a corpus with a model on an OpenAI-compatible server. The key, if any, comes from OPENAI_API_KEY."""
    show_run(mbtilib.evaluate(**_with_corpus(_with_temperature(context.params))))


@app.command()
@options.shared(options.of_requests)
def stress(
    context: typer.Context,
    model: options.Model,
    base_url: options.BaseUrl,
    posts: Annotated[Path | None, Option(help="A Dreaddit file, in place of the release's 300 posts.")] = None,
    recorded_profiles: Annotated[bool, Option("--recorded-profiles", help="Use gpt-4o's, from the release.")] = False,
    profile_model: Annotated[str | None, Option(help="Another model on the same server, to infer profiles.")] = None,
    **_: Any,
) -> None:
    """Rerun the Dreaddit experiment: no profile, a hard one, a soft one, a reversed one and another poster's."""
    show_run(mbtilib.stress(**_with_temperature(context.params)))


@app.command()
@options.shared(options.of_corpus)
def split(
    corpus: options.CorpusFile = None,
    seed: Annotated[int, Option(help="0 gives MbtiBench's standard partitions.")] = 0,
    out: options.OutCsv = None,
    report: Annotated[Path | None, Option(metavar="CSV", help="Write each variable's balance to this file.")] = None,
    **columns: Any,
) -> None:
    """Make ten ordered, balanced 75/25 partitions, and report their balance beside plain random splits."""
    from mbtilib.scoring.splits import balance_by_kind

    check_csv_outputs([out, report], corpus)
    users = mbtilib.read_corpus(corpus, **columns)
    table = mbtilib.split(users, seed=seed)
    gaps = mbtilib.balance(table, users, seed=seed)
    note(format_table("Gap between test and training means, in SDs", balance_by_kind(gaps)))
    save_or_print(table, out)
    save(gaps, report)


@app.command()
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
    arguments = _with_corpus(context.params)
    mbtilib.baseline(**arguments)
    note(f"Wrote {out / 'predictions.csv'}")
    if predict:
        note(f"If {predict.name} has labels, score them with: mbtilib score {out} --corpus {predict}")
        return
    show_scores(mbtilib.score(out, arguments["corpus"], seed=seed), arguments["corpus"])


@app.command()
@options.shared(options.of_predictions, options.of_corpus)
def score(
    predictions: options.Predictions,
    by: options.By = None,
    scale: options.Scale = None,
    bins: Annotated[str, Option(help="release, nine or ten, for the segmented metrics.")] = "release",
    out: Annotated[Path | None, Option(metavar="CSV", help="Write every metric of every partition here.")] = None,
    entries: Annotated[Path | None, Option(metavar="CSV", help="Write each entry's error and correctness.")] = None,
    full: Annotated[bool, Option("--full", help="Print every view's metrics for each system.")] = False,
    **given: Any,
) -> None:
    """Score predictions in three views and by the paper's metrics, with intervals, beside the constant."""
    given = _for_scoring(given, predictions, [out, entries])
    scores = mbtilib.score(predictions, by=by, scale=scale, bins=cast("Bins", bins), **given)
    save(scores.table, out)
    save(scores.entries, entries)
    show_scores(scores, given["corpus"].with_traits(scores.entries["trait"].unique()), full=full)


@app.command()
@options.shared(options.of_predictions, options.of_corpus)
def compare(
    predictions: options.Predictions,
    systems: Annotated[str | None, Option(metavar="A,B,...", help="Compare only these systems.")] = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="One system to test each against; `constant` needs no file.")
    ] = None,
    view: Annotated[str, Option(help="The classes for accuracy: poles, two-class or three-class.")] = "poles",
    per_partition: Annotated[bool, Option("--per-partition", help="Give each partition's own tests.")] = False,
    by: options.By = None,
    scale: options.Scale = None,
    out: options.OutCsv = None,
    **given: Any,
) -> None:
    """Test whether systems differ: exact binomial, averaged t and paired squared error, with Holm's correction."""
    given = _for_scoring(given, predictions, [out])
    given |= {"systems": systems, "against": against, "view": view, "per_partition": per_partition}
    table = mbtilib.compare(predictions, by=by, scale=scale, **given)
    save(table, out)
    for (a, b), part in table.groupby(["a", "b"], sort=False):
        show(f"{a} minus {b}, with 95% intervals", part.drop(columns=["a", "b"]), most=len(part), digits=4)


@app.command()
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


@app.command()
@options.shared(options.of_corpus)
def features(
    corpus: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Repeat it to combine corpora. The default is MbtiBench.")
    ] = None,
    dictionary: Annotated[Path | None, Option(metavar="FILE", help="Your own categories, as a LIWC .dic file.")] = None,
    most: Annotated[int, Option(help="How many words to test, and how many n-grams.")] = 1000,
    out: options.OutCsv = None,
    **columns: Any,
) -> None:
    """Correlate words, n-grams and style categories with each trait, in each corpus and combined."""
    from mbtilib.sources.corpus import read_like
    from mbtilib.text.features import groups, strongest

    check_csv_outputs([out], [corpus, dictionary])
    first = mbtilib.read_corpus(corpus[0] if corpus else None, **columns)
    others = [read_like(path, first, columns["traits"]) for path in (corpus or [])[1:]]
    table = mbtilib.features([first, *others], dictionary=dictionary, most=most)
    save(table, out)
    show("The strongest features; frequencies are per 100 words", strongest(table).drop(columns=["low", "high", "n"]))
    show("Collinear groups", groups(table), most=12)


def _with_temperature(given: Mapping[str, Any]) -> dict[str, Any]:
    typed = given["temperature"].strip().lower()
    try:
        return {**given, "temperature": None if typed in ("none", "null") else float(typed)}
    except ValueError:
        raise InputError("--temperature takes a number from 0 to 2, or none.") from None


def _with_corpus(given: Mapping[str, Any]) -> dict[str, Any]:
    """A command's arguments for its function: the corpus is read as the options for its columns say."""
    arguments = dict(given)
    columns = {name: arguments.pop(name) for name in ("id", "text", "traits", "no_header")}
    return arguments | {"corpus": mbtilib.read_corpus(arguments["corpus"], **columns)}


def _for_scoring(given: Mapping[str, Any], predictions: list[Path], outputs: list[Path | None]) -> dict[str, Any]:
    """These commands read two kinds of table. `--no-header` is about each kind whose columns are named by number."""
    check_csv_outputs(outputs, [predictions, given["corpus"], given["splits"]])
    corpus_has_none = given["no_header"] and _are_numbers(given["text"])
    predictions_have_none = given["no_header"] and _are_numbers(given["prediction"])
    if given["no_header"] and not (corpus_has_none or predictions_have_none):
        raise InputError(
            "With --no-header, name the columns by number: --item 1 --prediction 2 for the predictions, or "
            "--id 1 --text 2 for the corpus."
        )
    return _with_corpus({**given, "no_header": corpus_has_none}) | {"no_header": predictions_have_none}


def _are_numbers(names: list[str] | None) -> bool:
    return bool(names) and all(part.strip().isdigit() for part in ",".join(names or []).split(","))


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.simplefilter("default", DataWarning)
    show_warnings_as_notes()
    spell_options(in_the_shell)
    try:
        with listening(note):
            app(windows_expand_args=False)  # or a pattern for columns would turn into the names of files
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{where}.")
