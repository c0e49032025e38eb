"""Reading an answer out of a reply. Each reader returns None where there is none, and never guesses."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from mbtilib.llm.mentions import without_mentions, without_scales
from mbtilib.llm.reasoning import reasoning_end, visible
from mbtilib.llm.replies import Reply
from mbtilib.scoring.conditions import NO_ANSWER, READINGS, Reading
from mbtilib.sources.predictions import OK, UNREADABLE
from mbtilib.traits import DIMENSIONS, HIGHEST_SCORE, LOWEST_SCORE, score_to_soft

_NUMBER = r"[-+−]?\d+(?:[.,]\d+)?"
_AUTHORS_SCORE = r"(10(?:\.0{1,3})?|[0-9](?:\.[0-9]{1,3})?)"
_OUT_OF_NINE = r"(?:\s*/\s*9)?"
# As in `[[7]]` or `[[**Score: 7/9**]]`.
_SCORE = rf"\[\[[\s*]*(?:score\s*[:=]\s*)?({_NUMBER}){_OUT_OF_NINE}[\s*]*\]\]"
_BARE_SCORE = (
    r"""[\s*"'`\[]*"""  # opening marks
    r"(?:(?:the |final )*score(?: is)?[\s*:=\[]*)?"  # as in `The final score is`
    rf"({_NUMBER}){_OUT_OF_NINE}"
    r"""[\s*"'`\].]*"""  # closing marks
)
_MARKS = r"""[\s*!."'`<>()\[\]]*"""  # that may stand around a bare answer
_CHOICE = (
    r"""choice[\s*]*[:：][\s*<\[("'`]*"""
    r"([a-z]+)\b"  # the option's letter, or a pole's letter or word
    r"""(?![>"']?\s*(?:/|\||or\b)\s*[<"']?[a-c]\b)"""  # unless it opens a list of options, as in `CHOICE: <A/B>`
    r"(.{0,2})"  # what follows, which shows whether a sentence begins
)
_BARE_CHOICE = rf"{_MARKS}([a-z]+){_MARKS}()"  # no words follow it
_YES_NO = r"\[\[[\s*]*(yes|no)[\s*.]*\]\]"
_BARE_YES_NO = rf"{_MARKS}(yes|no){_MARKS}"
_BARE_LIMIT = 100  # characters; a reply of this length or more is no bare answer
_YES_NO_WORD = re.compile(" (yes|no) ")
_TO_WORDS = str.maketrans("\n", " ", '.,"*![]')  # drops the marks, as the release does
_FIELD_VALUE = re.compile(r""":\s*["']?([\w.+/-]{1,20})["']?\s*[,}]""")  # what follows a field's name in JSON
_CHOICE_FIELDS = ("verdict", "choice", "answer")
# An answer at the very start of a reply.
_OPENING = re.compile(
    r"""
    [\s*`]*
    (?: \[\[ [^\]]* \]\]                # in double brackets
      | (?:json)? \s* \{ (?s:.*) \}     # as a JSON object
      | (?:choice|score) \W* : .*       # after a label
      | \S+ [ \t]* (?:\n|$)             # as one word on a line of its own
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)


def finished(reply: Reply) -> str | None:
    """The text that an answer may be read from.

    A chat template may open the think block itself, so a reply that was cut off may be all thought, with drafts of an
    answer. Unless its reasoning is known to be over, only an answer at its very start counts.
    """
    if not reply.truncated or reply.thought_apart or reasoning_end(reply.text):
        return reply.text
    opening = _OPENING.match(without_scales(reply.text))
    return opening[0] if opening else None


def as_object(*texts: str) -> dict[str, object] | None:
    """The fields of the first text that is one JSON object, in a code fence or not."""
    for text in texts:
        with suppress(ValueError, RecursionError):
            whole = json.loads(text.strip().strip("`").removeprefix("json"), strict=False)
            if isinstance(whole, dict):
                return {name.lower(): value for name, value in whole.items()}
    return None


def _answering(reply: str | None, names: tuple[str, ...], usual: str) -> str:
    """The part of a reply that holds its answer.

    That is one of the named fields, if the reply is JSON, or if its prose quotes such a field and no answer in the
    `usual` form follows. Otherwise it is all the visible text.
    """
    said = visible(reply)
    if reply and "{" in reply:
        fields = as_object(reply, said) or {}
        for name in names:
            if name in fields:
                return str(fields[name])
    text = without_mentions(said)
    quoted = _last_quoted_field(text, names)
    if quoted and not re.search(usual, text[quoted.end() :], re.I):
        return quoted[1]
    return text


def _last_quoted_field(text: str, names: tuple[str, ...]) -> re.Match[str] | None:
    """The last of the named fields that the text quotes, as in `"score": 7}`. The match's group is its value."""
    if not _FIELD_VALUE.search(text):  # this test is quicker
        return None
    any_name = "|".join(names)
    matches = list(re.finditer(rf"""["'](?:{any_name})["']\s*{_FIELD_VALUE.pattern}""", text, re.I))
    return matches[-1] if matches else None


def _last_answer(reply: str | None, names: tuple[str, ...], usual: str, bare: str) -> Any:
    """The groups of the last answer in the `usual` form, or of a short reply that is only a `bare` one, or None."""
    text = _answering(reply, names, usual)
    found = re.findall(usual, text, re.I)
    if not found and len(text) < _BARE_LIMIT:
        found = re.findall(rf"\A{bare}\Z", text, re.I)
    return found[-1] if found else None


def read_score(reply: str | None) -> float | None:
    """The last `[[7]]` or `{"score": 7}`, or a reply that is only a number, if it lies from 1 to 9."""
    number = _last_answer(reply, ("score", "answer"), _SCORE, _BARE_SCORE)
    if number is None:
        return None
    score = float(number.replace(",", ".").replace("−", "-"))
    return score if LOWEST_SCORE <= score <= HIGHEST_SCORE else None


def read_choice(reply: str | None, trait: str) -> float | None:
    """0 for the first pole (choice A), 1 for the second: named by its option, or by its MBTI letter or word."""
    found = _last_answer(reply, _CHOICE_FIELDS, _CHOICE, _BARE_CHOICE)
    if found is None:
        return None
    word, after = found
    if word in ("I", "i", "a") and re.match(r" [a-z]|['’]", after):  # a sentence begins: "I cannot", "a tough one"
        return None
    word = word.lower().replace("extro", "extra")
    if word in ("a", "b") or trait not in DIMENSIONS:
        return {"a": 0.0, "b": 1.0}.get(word)
    each = DIMENSIONS[trait]
    if _names_the_pole(word, each.first, each.first_word):
        return 0.0
    if _names_the_pole(word, each.second, each.second_word):
        return 1.0
    return None


def _names_the_pole(word: str, letter: str, name: str) -> bool:
    """Whether a word in lower case is a pole's letter, or has the stem of its name, as `introverted` has."""
    stem = name.lower()[:-3][:8]  # `think` of Thinking, and `introver` of Introversion
    return word == letter.lower() or word.startswith(stem)


def read_stress(reply: str | None, reading: Reading = "final") -> str | None:
    """Read `yes` or `no` out of a reply, or None if it holds no answer.

    The reading `final` takes the last bracketed answer, or the `verdict` of a reply in JSON. `first`, which is the
    release's rule, takes the first word that is yes or no, wherever it stands.

    >>> [read_stress("No doubt about it. [[yes]]", reading) for reading in ("first", "final")]
    ['no', 'yes']
    """
    if reading == "first":
        words = (reply or "").translate(_TO_WORDS).lower()
        found = _YES_NO_WORD.search(f" {words} ")
        return found[1] if found else None
    answer = _last_answer(reply, _CHOICE_FIELDS, _YES_NO, _BARE_YES_NO)
    return answer.lower() if answer else None


def read_stress_replies(replies: pd.DataFrame) -> pd.DataFrame:
    """Adds `first` and `final` to a table with a `reply`: yes, no or none."""
    read = cache(read_stress)  # rounds often repeat a reply
    texts = replies["reply"].tolist()
    columns = {}
    for reading in READINGS:
        columns[reading] = [read(text, reading) or NO_ANSWER for text in texts]
    return replies.assign(**columns)


def read_rating(reply: str | None, trait: str, labels: str) -> float | None:
    """A prediction in [0, 1], from a score (`soft`) or a choice (`hard`)."""
    if labels == "hard":
        return read_choice(reply, trait)
    score = read_score(reply)
    return None if score is None else score_to_soft(score)


def read_as_the_authors(reply: str, trait: str, labels: str) -> float | None:
    """A prediction by the release's rule, which gave the paper's tables. A score of 0 or 10 falls outside 0 to 1."""
    if labels == "hard":
        for pole, (option, letter) in enumerate(zip("ab", DIMENSIONS[trait].poles, strict=True)):
            if reply.lower() in (f"choice: {option}", f"choice: <{option}>", f"choice: {letter.lower()}"):
                return float(pole)
        return None
    found = re.search(rf"\[\[{_AUTHORS_SCORE}\]\]", reply) or re.search(rf"\[{_AUTHORS_SCORE}\]", reply)
    return score_to_soft(float(found[1])) if found else None


def read_rating_replies(
    replies: pd.DataFrame, read: Callable[[str, str, str], float | None] = read_rating
) -> pd.DataFrame:
    """Adds `prediction` and `status` to a table with `reply, trait, labels`, and drops the replies."""
    columns = replies["reply"].fillna("").tolist(), replies["trait"].tolist(), replies["labels"].tolist()
    values = pd.Series(map(cache(read), *columns), dtype=float)  # most replies are one of a few short texts
    status = np.where(values.isna(), UNREADABLE, OK)
    return replies.drop(columns="reply").assign(prediction=values.to_numpy(), status=status)


def expected_score(reply: str | None, tokens: list[dict]) -> float | None:
    """The mean of the scores 1 to 9, weighted by their probabilities at the token where the model gave its answer."""
    token = _answer_token(reply, tokens)
    if token is None:
        return None
    options = [each for each in token.get("top_logprobs") or () if _digit(each)]
    if not options:
        return None
    scores = np.array([_digit(each) for each in options])
    weights = softmax([-9999.0 if each["logprob"] is None else each["logprob"] for each in options])
    return float(np.clip(weights @ scores, LOWEST_SCORE, HIGHEST_SCORE))


def _answer_token(reply: str | None, tokens: list[dict]) -> dict | None:
    """The token that holds the reply's score, among those that follow its reasoning."""
    said = visible(reply)
    # The prompt asks for a digit, so one that stands alone on the first line is the answer, whatever follows it.
    first_line = said.strip().partition("\n")[0]
    opening_score = None if "[[" in said else read_score(first_line)
    score = opening_score or read_score(reply)
    if score is None:
        return None
    thought_end = reasoning_end("".join(token["token"] for token in tokens))
    candidates = []
    end = 0
    for token in tokens:
        end += len(token["token"])
        if end > thought_end and _digit(token) == score:
            candidates.append(token)
    if not candidates:
        return None
    return candidates[0] if opening_score else candidates[-1]


def _digit(token: dict) -> int | None:
    """The score that a token spells. Some tokenisers write a space before it as `Ġ` or `▁`."""
    found = re.fullmatch(r"\W*([1-9])\W*", token["token"].lstrip("Ġ▁"))
    return int(found[1]) if found else None
