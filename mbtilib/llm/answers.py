"""Reading an answer out of a reply. Each reader returns None where there is none, and never guesses."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import softmax

from mbtilib.scoring.conditions import NO_ANSWER, READINGS, Reading
from mbtilib.sources.predictions import OK, UNREADABLE
from mbtilib.traits import DIMENSIONS, HIGHEST_SCORE, LOWEST_SCORE, score_to_soft

_NUMBER = r"[-+−]?\d+(?:[.,]\d+)?"
_AUTHORS_SCORE = r"(10(?:\.0{1,3})?|\d(?:\.\d{1,3})?)"
_BRACKETED = re.compile(rf"\[\[[\s*]*(?:score\s*[:=]\s*)?({_NUMBER})(?:\s*/\s*9)?[\s*]*\]\]", re.I)
_BARE = re.compile(
    rf"[\s*\"'`\[]*(?:(?:the |final )*score(?: is)?[\s*:=\[]*)?({_NUMBER})(?:\s*/\s*9)?[\s*\"'`\].]*", re.I
)
# A choice counts unless it is one of a list of options, as in an echoed `CHOICE: <A/B>`.
_CHOICE = re.compile(
    r"choice[\s*]*[:：][\s*<\[(\"'`]*([a-z]+)\b(?![>\"']?\s*(?:/|\||or\b)\s*[<\"']?[a-c]\b)(.{0,2})", re.I
)
_BARE_CHOICE = re.compile(r"[\s*<\[(\"'`]*([a-z]+)[\s*>\])\"'`.]*", re.I)
_YES_NO = re.compile(r"\[\[[\s*]*(yes|no)[\s*.]*\]\](\s*(?:or|/)\s*\[\[[\s*]*(?:yes|no)[\s*]*\]\])?", re.I)


def visible(reply: str | None) -> str:
    """The reply without its reasoning. An unclosed think block hides everything after it."""
    return (reply or "").rpartition("</think>")[2].partition("<think>")[0]


def read_score(reply: str | None) -> float | None:
    """The last `[[score]]`, or a reply that is only a number, if it lies from 1 to 9."""
    text = visible(reply)
    bare = _BARE.fullmatch(text) if len(text) < 100 else None
    found = _BRACKETED.findall(text) or (bare.groups() if bare else ())
    if not found:
        return None
    score = float(found[-1].replace(",", ".").replace("−", "-"))
    return score if LOWEST_SCORE <= score <= HIGHEST_SCORE else None


def read_choice(reply: str | None, trait: str) -> float | None:
    """0 for the first pole (choice A), 1 for the second: named by its option, its letter or its word."""
    text = visible(reply)
    each = DIMENSIONS[trait]
    bare = _BARE_CHOICE.fullmatch(text) if len(text) < 100 else None
    found = _CHOICE.findall(text) or ([(bare[1], "")] if bare else [])
    if not found:
        return None
    word, after = found[-1]
    if word in ("I", "i", "a") and re.match(r" [a-z]|['’]", after):  # a sentence begins: "I cannot", "a tough one"
        return None
    word = word.lower().replace("extro", "extra")
    for pole, (option, letter, name) in enumerate(
        [("a", each.first, each.first_word), ("b", each.second, each.second_word)]
    ):
        if word in (option, letter.lower()) or word.startswith(name.lower()[:-3][:8]):
            return float(pole)
    return None


def read_stress(reply: str | None, reading: Reading = "final") -> str | None:
    """Read yes or no out of a reply.

    Args:
        reply: The model's text.
        reading: `final` takes the last bracketed answer, and `first` the first word that is yes or no.

    Returns: `yes`, `no`, or None if there is no answer.
    Source: `first` is the release's rule.

    >>> [mbtilib.study.dreaddit.read_stress("No doubt about it. [[yes]]", reading) for reading in ("first", "final")]
    ['no', 'yes']
    """
    text = visible(reply)
    if reading == "first":
        words = re.split("[ \n]", re.sub(r'[.,"*!\[\]]', "", text).lower())
        return next((word for word in words if word in ("yes", "no")), None)
    answers = [answer.lower() for answer, alternative in _YES_NO.findall(text) if not alternative]
    bare = text.strip(" \n*.![]\"'").lower()
    return answers[-1] if answers else bare if bare in ("yes", "no") else None


def read_stress_replies(replies: pd.DataFrame) -> pd.DataFrame:
    """Adds `first` and `final` to a table with a `reply`: yes, no or none."""
    found = {how: [read_stress(reply, how) or NO_ANSWER for reply in replies["reply"]] for how in READINGS}
    return replies.assign(**found)


def read_rating(reply: str | None, trait: str, labels: str) -> float | None:
    """A prediction in [0, 1], from a score (`soft`) or a choice (`hard`)."""
    if labels == "hard":
        return read_choice(reply, trait)
    score = read_score(reply)
    return None if score is None else score_to_soft(score)


def read_as_the_authors(reply: str, trait: str, labels: str) -> float | None:
    """The same by the release's rule, which gave the paper's tables. A score of 0 or 10 falls outside 0 to 1."""
    if labels == "hard":
        for pole, (option, letter) in enumerate(zip("ab", DIMENSIONS[trait].poles, strict=True)):
            if re.fullmatch(rf"choice: *({option}|<{option}>|{letter})", reply, re.I):
                return float(pole)
        return None
    found = re.search(rf"\[\[{_AUTHORS_SCORE}\]\]", reply) or re.search(rf"\[{_AUTHORS_SCORE}\]", reply)
    return score_to_soft(float(found[1])) if found else None


def read_ratings(replies: pd.DataFrame, read: Callable[[str, str, str], float | None] = read_rating) -> pd.DataFrame:
    """Adds `prediction` and `status` to a table with `reply, trait, labels`, and drops the replies."""
    values = pd.Series(map(read, replies["reply"].fillna(""), replies["trait"], replies["labels"]), dtype=float)
    status = np.where(values.isna(), UNREADABLE, OK)
    return replies.drop(columns="reply").assign(prediction=values.to_numpy(), status=status)


def expected_score(reply: str | None, tokens: list[dict]) -> float | None:
    """The mean of the scores 1 to 9, weighted by their probabilities at the token where the model gave its answer."""

    def digit(token: dict) -> int | None:
        found = re.fullmatch(r"\W*([1-9])\W*", token["token"].lstrip("Ġ▁"))
        return int(found[1]) if found else None

    # The prompt asks for a digit, so one that stands alone on the first line is the answer, whatever follows it.
    opening = read_score(visible(reply).strip().partition("\n")[0]) if "[[" not in visible(reply) else None
    score = opening or read_score(reply)
    thought = max((at for at, token in enumerate(tokens) if "</think>" in token["token"]), default=0)
    answers = [token for token in tokens[thought:] if score is not None and digit(token) == score]
    answer = answers[0 if opening else -1] if answers else {}
    options = [each for each in answer.get("top_logprobs") or () if digit(each)]
    if not options:
        return None
    weights = softmax([-9999.0 if each["logprob"] is None else each["logprob"] for each in options])
    return float(np.clip(weights @ np.array([digit(each) for each in options]), LOWEST_SCORE, HIGHEST_SCORE))
