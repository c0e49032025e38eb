"""What a run returns, what a dry run returns, and what a prompted model is called in the results."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import pandas as pd

from mbtilib.caller import option
from mbtilib.llm import cut_prompts
from mbtilib.llm.prompts import METHODS, Dialogue, count_tokens
from mbtilib.sources.predictions import NO_ANSWER, OK, REPLIED, TRUNCATED, UNREADABLE

_HARD = " (hard)"


@dataclass(frozen=True)
class Run:
    """The result of `evaluate` or `stress`.

    Attributes
    ----------
    table : DataFrame
        A row for each answer that was sought, as in the CSV file of the run. Its `status` is `ok`, or names what went
        wrong.
    scores : DataFrame
        The scores of the answers. The column `read` is the share of replies in which an answer was found, from 0 to 1.
        The table is empty if no reply held one.
    usage : dict of str to int
        The requests that were `new`, that were `stored` already, and that were `probes` for a cut prompt, and the
        `prompt_tokens` and `completion_tokens` of them all. A count of zero may be missing.
    complete : bool
        Whether the model replied to every request, readably or not.
    report : str
        A few lines that count the answers, requests and tokens, with advice if answers are missing.
    """

    table: pd.DataFrame = field(repr=False)
    scores: pd.DataFrame
    usage: dict[str, int]

    @property
    def complete(self) -> bool:
        """Whether the model replied to every request, readably or not."""
        return bool(self.table["status"].isin(REPLIED).all())

    @property
    def report(self) -> str:
        counts = self.table["status"].value_counts()
        used = Counter(self.usage)
        parts = [
            f"{counts.get(OK, 0):,} read",
            _with_causes(counts[counts.index.isin(NO_ANSWER)], "unreadable"),
            _with_causes(counts[~counts.index.isin(REPLIED)], "failed"),
        ]
        probes = f" {used['probes']:,} more checked for a cut prompt." if used["probes"] else ""
        lines = [
            f"{len(self.table):,} answers: {', '.join(parts)}.",
            f"{used['new']:,} new requests, and {used['stored']:,} from the store.{probes} Together they used "
            f"{used['prompt_tokens']:,} prompt tokens and {used['completion_tokens']:,} completion tokens.",
        ]
        advice = {
            TRUNCATED: f"Some replies were cut off before their answer. {more_tokens_advice()}",
            UNREADABLE: f"Some replies held no clear answer. With {option('constrain', True)}, most servers force one.",
            cut_prompts.PROMPT_CUT: cut_prompts.ADVICE,
        }
        return "\n".join(lines + [text for status, text in advice.items() if status in counts])


@dataclass(frozen=True)
class Estimate:
    """The result of a dry run: what `evaluate` or `stress` would send if no reply were stored yet.

    Attributes
    ----------
    prompt : str
        The first dialogue, as the model would see it.
    requests : int
        The number of requests.
    prompt_tokens : int
        The approximate number of tokens in all the prompts, without the model's own turns in a dialogue.
    most_completion_tokens : int
        The number of tokens in all the replies, if each were as long as `max_tokens` allows.
    report : str
        The first dialogue and these counts, as one text.
    """

    prompt: str = field(repr=False)
    requests: int
    prompt_tokens: int
    most_completion_tokens: int

    @property
    def report(self) -> str:
        return (
            f"{self.prompt}\n\n{self.requests:,} requests, about {self.prompt_tokens:,} prompt tokens, and at most "
            f"{self.most_completion_tokens:,} completion tokens. Nothing was sent."
        )


def _with_causes(counts: pd.Series, name: str) -> str:
    """The total of some statuses under one name, and their own counts if those say more: `3 failed (3 timeout)`."""
    total = f"{counts.sum():,} {name}"
    causes = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    return total if causes in ("", total) else f"{total} ({causes})"


def estimate(dialogues: Iterable[Dialogue], max_tokens: int) -> Estimate:
    prompt = ""
    requests = tokens = 0
    for dialogue in dialogues:
        if not prompt:
            chat = dialogue.messages(["…"] * len(dialogue.turns))
            prompt = "\n\n".join(f"[{each['role']}]\n{each['content']}" for each in chat)
        history = count_tokens(dialogue.system)
        for turn in dialogue.turns:
            history += count_tokens(turn) + 12  # a chat template spends about this much on each exchange
            requests += 1
            tokens += history
    return Estimate(prompt, requests, tokens, requests * max_tokens)


def more_tokens_advice() -> str:
    return (
        f"Raise {option('max_tokens')}, to several thousand for a reasoning model; "
        f"or use {option('constrain', True)} if it rambles."
    )


def system_name(model: str, method: str, labels: str, constrain: bool = False) -> str:
    """Constrained answers depart from the paper. The mark goes with the model, so that every table shows it."""
    name = f"{model} (constrained) {method}" if constrain else f"{model} {method}"
    return name + _HARD if labels == "hard" else name


def model_and_method(systems: pd.Series) -> pd.DataFrame:
    """For systems that come from a file. A name that ends in no prompting method is a model with the method `other`."""

    def parts(name: str) -> tuple[str, str]:
        model, _, method = name.removesuffix(_HARD).rpartition(" ")
        if model and method.removesuffix("+calibrated") in METHODS:
            return model, method
        return name, "other"

    return pd.DataFrame(map(cache(parts), systems), systems.index, ["model", "method"])
