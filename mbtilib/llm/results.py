"""What a run returns, what a dry run returns, and what a prompted model is called in the results."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import pandas as pd

from mbtilib.caller import option
from mbtilib.llm import cut_prompts
from mbtilib.llm.prompts import METHODS, Dialogue, count_tokens
from mbtilib.llm.replies import LIMIT_REFUSED, NO_ROOM, TOO_LONG
from mbtilib.sources.predictions import CONSTRAINED, NO_ANSWER, OK, REPLIED, TRUNCATED, UNREADABLE

_HARD = " (hard)"
_CONSTRAINED = " (constrained) "
_JSON_PROMPT = " (JSON prompt) "  # the prompt asked for JSON, but the server did not enforce the schema


@dataclass(frozen=True)
class Run:
    """The result of `evaluate` or `stress`.

    Attributes
    ----------
    table : DataFrame
        A row for each answer that was sought, as in the CSV file of the run. Its `status` is `ok`, or names what went
        wrong.
    scores : DataFrame
        The scores of the answers. The column `read` is the share of questions that got a readable answer, from 0 to 1.
        The table is empty if none did.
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
        return "\n".join(lines + [text for status, text in advice().items() if status in counts])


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
    most_completion_tokens : int or None
        The number of tokens in all the replies, if each were as long as `max_tokens` allows. It is None if `extra_body`
        leaves the limit out.
    longest_prompt_tokens : int
        The approximate number of tokens in the longest prompt. The model's context must hold it and the reply.
    report : str
        The first dialogue and these counts, as one text.
    """

    prompt: str = field(repr=False)
    requests: int
    prompt_tokens: int
    most_completion_tokens: int | None
    longest_prompt_tokens: int

    @property
    def report(self) -> str:
        most = self.most_completion_tokens
        completion = "no limit on the" if most is None else f"at most {most:,}"
        return (
            f"{self.prompt}\n\n{self.requests:,} requests, about {self.prompt_tokens:,} prompt tokens, and "
            f"{completion} completion tokens. The longest prompt has about {self.longest_prompt_tokens:,} tokens, and "
            "the model's context must hold it and the reply. Nothing was sent."
        )


def _with_causes(counts: pd.Series, name: str) -> str:
    """The total of some statuses under one name, and their own counts if those say more: `3 failed (3 timeout)`."""
    total = f"{counts.sum():,} {name}"
    causes = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    return total if causes in ("", total) else f"{total} ({causes})"


def estimate(dialogues: Iterable[Dialogue], token_limit: int | None) -> Estimate:
    prompt = ""
    requests = tokens = longest = 0
    for dialogue in dialogues:
        if not prompt:
            chat = dialogue.messages(["…"] * len(dialogue.turns))
            prompt = "\n\n".join(f"[{each['role']}]\n{each['content']}" for each in chat)
        history = count_tokens(dialogue.system)
        for turn in dialogue.turns:
            history += count_tokens(turn) + 12  # a chat template spends about this much on each exchange
            requests += 1
            tokens += history
        longest = max(longest, history)
    return Estimate(prompt, requests, tokens, None if token_limit is None else requests * token_limit, longest)


def advice() -> dict[str, str]:
    """The cause and the cure, for each status that has one."""
    limit = option("max_tokens")
    no_limit = option("extra_body", '{"max_tokens": null}')
    return {
        TRUNCATED: f"Some replies were cut off before their answer. {more_tokens_advice()}",
        UNREADABLE: f"Some replies held no clear answer. With {option('constrain', True)}, most servers force one.",
        cut_prompts.PROMPT_CUT: cut_prompts.ADVICE,
        TOO_LONG: "Some prompts are too long for the model's context. Give it a larger one, or send less text.",
        NO_ROOM: f"The context has no room for so long a reply. Lower {limit}, or give the model a larger context.",
        LIMIT_REFUSED: f"The server refuses the token limit. Change {limit}, or ask with no limit by {no_limit}.",
    }


def more_tokens_advice() -> str:
    return (
        f"Raise {option('max_tokens')}, to several thousand for a reasoning model; "
        f"or use {option('constrain', True)} if it rambles. "
        "If the prompts nearly fill the model's context, give it a larger one."
    )


def system_name(model: str, method: str, labels: str, constrain: bool = False) -> str:
    """Constrained answers depart from the paper. The mark goes with the model, so that every table shows it."""
    name = f"{model}{_CONSTRAINED}{method}" if constrain else f"{model} {method}"
    return name + _HARD if labels == "hard" else name


def marked(table: pd.DataFrame, constrain: bool) -> pd.DataFrame:
    """Say that the answers were constrained, in a table that has no system's name to say so."""
    return table.assign(**{CONSTRAINED: "yes"}) if constrain else table


def without_constrained_mark(table: pd.DataFrame) -> pd.DataFrame:
    """A run's table, once a reply has shown that the server ignores the schema."""
    if "system" in table:
        return table.assign(system=table["system"].str.replace(_CONSTRAINED, _JSON_PROMPT))
    return table.drop(columns=CONSTRAINED, errors="ignore")


def as_asked(system: str) -> str:
    """A system's name by the settings of its run alone, whether or not the server kept to the schema."""
    return system.replace(_JSON_PROMPT, _CONSTRAINED)


def model_and_method(systems: pd.Series) -> pd.DataFrame:
    """For systems that come from a file. A name that ends in no prompting method is a model with the method `other`."""

    def parts(name: str) -> tuple[str, str]:
        model, _, method = name.removesuffix(_HARD).rpartition(" ")
        if model and method.removesuffix("+calibrated") in METHODS:
            return model, method
        return name, "other"

    return pd.DataFrame(map(cache(parts), systems), systems.index, ["model", "method"])
