"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def expanded(paths: list[Path]) -> list[Path]:
    """The files that a `*` stands for, where the shell has left it as typed, as on Windows."""
    files = []
    for path in paths:
        matches = [] if path.exists() else sorted(path.parent.glob(path.name))
        files += matches or [path]
    return files


_column = partial(Option, metavar="COLUMN")
_columns = partial(Option, metavar="A,B,...")
Ratings = Annotated[list[Path], Argument(metavar="RATINGS...", help="A table, or one per rater.", callback=expanded)]
By = Annotated[str | None, Option(metavar="COLUMN", help="Give results for each value of this column, such as source.")]
OutCsv = Annotated[Path | None, Option(metavar="CSV", help="Write the table to this file.")]
CorpusFile = Annotated[Path | None, Option(metavar="FILE", help="Users, posts and labels. The default is MbtiBench.")]
Model = Annotated[str, Option(metavar="NAME", help="The model's name on the server.")]
BaseUrl = Annotated[str, Option(metavar="URL", help="The server, such as http://localhost:8000/v1.")]
Offline = Annotated[bool, Option("--offline", help="Download nothing; use the cached release if there is one.")]
Notebooks = Annotated[Path | None, Option(metavar="DIR", help="Use the notebooks in this folder from `init`.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Run at most N notebooks at once.", show_default="one per core")]
Predictions = Annotated[list[Path], Argument(metavar="PREDICTIONS...", help="Files or run folders.", callback=expanded)]
Splits = Annotated[Path | None, Option(metavar="CSV", help="Partitions to use in place of the standard ones.")]
NoHeader = Annotated[bool, Option("--no-header", help="The first row holds data. Columns are then named 1, 2, ….")]
Seed = Annotated[int, Option(help="The seed for the partitions, and for whatever else is random.")]
Scale = Annotated[str | None, Option(metavar="LOW,HIGH", help="The ends of the labels' scale, such as 1,5.")]


def shared(*groups: Callable) -> Callable[[Callable], Callable]:
    """Give a command the parameters of these groups as further options. It gets them in its last parameter, `**`."""

    def add(command: Callable) -> Callable:
        *own, _ = inspect.signature(command).parameters.values()
        more = [each for group in groups for each in inspect.signature(group).parameters.values()]
        command.__signature__ = inspect.Signature(own + more)  # type: ignore[attr-defined]
        return command

    return add


def of_ratings(
    levels: Annotated[str | None, _columns(help="The scale, lowest first. MBTI levels need none.")] = None,
    scale: Annotated[
        list[str] | None, Option(metavar="LOW,HIGH", help="A numeric scale's ends: 1,5. For one trait: wit=1,7.")
    ] = None,
    unordered: Annotated[bool, Option("--unordered", help="The levels are categories with no order.")] = False,
    item: Annotated[list[str] | None, _column(help="The column that names the item, or `row` for row numbers.")] = None,
    rater: Annotated[list[str] | None, _column(help="The column that names the rater, or `none`.")] = None,
    rating: Annotated[list[str] | None, _columns(help="The columns of ratings, or a pattern: 'Q*'.")] = None,
    layout: Annotated[
        str | None, Option(metavar="NAME", help="long, raters-in-columns, raters-in-rows or levels-in-columns.")
    ] = None,
    trait_column: Annotated[str | None, _column(help="The column that names the trait.")] = None,
    no_header: NoHeader = False,
    repeats: Annotated[
        str | None, Option(metavar="WHICH", help="If a rater rates an item twice, which count: all, first or last.")
    ] = None,
) -> None:
    """How to read a table of ratings."""


def of_corpus(
    id: Annotated[str | None, _column(help="The corpus's column of users, or `row` for row numbers.")] = None,
    text: Annotated[list[str] | None, _column(help="The corpus's column of text, or `none`.")] = None,
    traits: Annotated[list[str] | None, _columns(help="The corpus's columns of labels, a pattern, or `none`.")] = None,
    no_header: NoHeader = False,
) -> None:
    """How to read a corpus."""


def of_predictions(
    corpus: CorpusFile = None,
    item: Annotated[str | None, _column(help="The column of the predictions that names the user.")] = None,
    prediction: Annotated[list[str] | None, _columns(help="The columns of predictions, or a pattern.")] = None,
    trait_column: Annotated[str | None, _column(help="The column of the predictions that names the trait.")] = None,
    splits: Splits = None,
    seed: Seed = 0,
) -> None:
    """How to read predictions, and what to set them against."""


def of_requests(
    out: Annotated[Path | None, Option(metavar="DIR", help="Folder for the results. A run resumes from it.")] = None,
    limit: Annotated[int | None, Option(help="Take a fixed random sample of this size.")] = None,
    rounds: Annotated[int, Option(help="How often to ask everything.")] = 1,
    templates: Annotated[Path | None, Option(metavar="DIR", help="Your prompts.toml or questionnaire.toml.")] = None,
    concurrency: Annotated[int, Option(help="Requests in flight at once.")] = 8,
    temperature: Annotated[str, Option(metavar="NUMBER", help="For sampling, or `none` to send none.")] = "0",
    constrain: Annotated[bool, Option("--constrain", help="Keep answers to a JSON schema, unlike the paper.")] = False,
    extra_body: Annotated[str | None, Option(metavar="JSON", help="More request fields; null leaves one out.")] = None,
    max_tokens: Annotated[int, Option(help="The longest reply. Reasoning models need more.")] = 1024,
    timeout: Annotated[float, Option(help="Seconds to wait for one reply.")] = 300,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace another run's tables in that folder.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show a prompt, and count requests and tokens.")] = False,
) -> None:
    """How to ask a model."""
