"""The commands that ask a language model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import mbtilib
from mbtilib.cli import options
from mbtilib.cli.corpora import with_corpus
from mbtilib.cli.terminal import show_run
from mbtilib.errors import InputError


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
    cut_posts: Annotated[
        bool | None,
        Option(
            "--cut-posts/--whole-posts",
            help="Drop very short posts and cut the rest to 80 tokens, as the paper does.",
            show_default="cut for MbtiBench only",
        ),
    ] = None,
    name: Annotated[str | None, Option(help="What to call the model in tables.")] = None,
    **_: Any,
) -> None:
    """Rate a corpus with a model on an OpenAI-compatible server. The key, if any, comes from OPENAI_API_KEY."""
    show_run(mbtilib.evaluate(**with_corpus(_with_temperature(context.params))))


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


def _with_temperature(given: Mapping[str, Any]) -> dict[str, Any]:
    typed = given["temperature"].strip().lower()
    try:
        return {**given, "temperature": None if typed in ("none", "null") else float(typed)}
    except ValueError:
        raise InputError("--temperature takes a number from 0 to 2, or none.") from None
