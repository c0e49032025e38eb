"""Telling an answer that a reply gives from one that it only mentions, as when a refusal quotes the scale."""

import re

# An answer in any form. It is one group, so that splitting a text keeps the answers.
_ANSWER = re.compile(
    r"""(
        \[\[ [^][]{1,30} \]\]
      | \{ [^{}]{1,30} \}
      | CHOICE:\W*\w+ | Choice:\W*\w+ | choice:\W*\w+
    )""",
    re.VERBOSE,
)
# The words after an answer that explain it, as in `[[1]] means` or `[[9]] indicates`.
_EXPLAINS = r"[ *]*(?:=|(?:is(?! my| the)|would|means?|for|if|being|\w+(?:ates|ents|otes|ies)|stands)\b)"
_CONTRAST = r"\b(?i:but|yet|however|(?:al)?though)\b"
_CORRECTS = rf"{_CONTRAST}|\b(?:so|rather|instead|actually|wait|reflection|final|answer is|no[,:]|not \[)"


def _as_an_answer(value: str) -> str:
    """A pattern for this value in any form of answer."""
    in_brackets = rf"\[\[[\s*]*{value}[\s*]*\]\]"
    in_json = rf"""\{{"\w+":\W*{value}\W*\}}"""
    as_a_choice = rf"choice:\W*{value}\b>?"
    return f"(?:{in_brackets}|{in_json}|{as_a_choice})"


def _both_ends(first: str, second: str) -> str:
    """A pattern for two ends of a scale: in one sentence that does not correct itself, or each with its explanation."""
    one = _as_an_answer(first)
    other = _as_an_answer(second)
    explanation = rf"{_EXPLAINS}| ?[:(–-]"
    in_one_sentence = rf"{one}(?:(?!{one}|{_CORRECTS})[^.!?\n]){{0,200}}?{other}"
    each_explained = rf"{one}(?:{explanation})(?:(?!{one}).){{0,300}}?{other}(?={explanation})"
    return f"{in_one_sentence}|{each_explained}"


_ENDS = (("1", "9"), ("9", "1"), ("yes", "no"), ("no", "yes"), ("a", "b"), ("b", "a"))
_SCALE = "|".join(_both_ends(first, second) for first, second in _ENDS)
_DENIED = r"(?:not|rather than|instead of)(?: an?)? \**\[\[[\d.]+"  # as in `not [[3]]`
_ONE_END = r"(?:where|from|between) \**\[\[[19]"  # as in `where [[9]] is I`
_RULED_OUT = rf"\b(?:{_DENIED}|{_ONE_END})\]\]"
_ALTERNATIVE = r"[\s*]*(?:,? ?or|and|to|[/–-])[\s*]*"  # what stands between the two in `[[4]] or [[5]]`
# The model's own refusal.
_REFUSES = (
    r"(?:\b(?:I|we|it|sorry)\b.{0,12}|\A\W*)"  # who speaks: `They can't say no` is no refusal
    r"(?:can.?not|can.t|won.t|unable|not able|impossible|not possible|decline)"
    r"(?![^.]{0,30}(?:sure|certain|precise|exact|definit))"  # nor is `I cannot tell for sure`
    r"(?: \w+){0,3} "
    r"(?:rate|score|assess|judge|determine|evaluate|place|give|provide|assign|answer|choose|say|tell|help)\b"
)
_INTRODUCES = r"\b(?:such as|e\.g|example|instance|even|(?<!something )like)\W*\Z"  # the words before an example
_NEW_CLAUSE = rf"[.,;:!?\n–—-]|{_CONTRAST}|\b(?:and|so|thus|therefore)\b"
_BARE_AT_THE_END = (
    r"(?:[\n>]|[a-z\]]\.)"  # the end of a line, a tag or a sentence
    r"[ *]*([1-9AB]|yes|no)[\s*.]*\Z"
)


def without_scales(text: str) -> str:
    """The text without a quoted scale, as in `[[1]] is E and [[9]] is I`, and without a score that it rules out."""
    text = re.sub(_SCALE, "…", text, flags=re.I | re.S)
    return re.sub(_RULED_OUT, "…", text, flags=re.I)


def without_mentions(text: str) -> str:
    """The text, such that its last answer is one that it gives. Nothing is left if that answer is in doubt.

    It is in doubt if it is one of two, as in `[[4]] or [[5]]`; or if the reply ends in another, bare answer, as it does
    after a draft in markers that we do not know. A refusal casts doubt on an answer in its own clause, and on one that
    looks like an example: it is introduced or explained like one, or is an end of the scale.
    """
    parts = _ANSWER.split(text)  # prose and answers in turn, with prose at both ends
    if len(parts) == 1:
        return text
    has_several_answers = len(parts) > 3
    if has_several_answers or re.search(_RULED_OUT, parts[0][-20:] + parts[1], re.I):  # else skip a slow search
        text = without_scales(text)
        parts = _ANSWER.split(text)
        if len(parts) == 1:
            return text
    *earlier, before, answer, after = parts
    is_one_of_two = earlier and earlier[-1] != answer and re.fullmatch(_ALTERNATIVE, before)
    if is_one_of_two or _is_refused(text, before, answer, after) or _is_overruled(answer, after):
        return ""
    return text


def _is_refused(text: str, before: str, answer: str, after: str) -> bool:
    """Whether a refusal stands in the answer's own clause, or anywhere in the text if the answer may be an example."""
    is_introduced = re.search(_INTRODUCES, before[-20:], re.I)
    is_explained = re.match(_EXPLAINS, after) or answer in ("[[1]]", "[[9]]")
    if is_introduced or (is_explained and not re.search(_CONTRAST, text)):
        return bool(re.search(_REFUSES, text, re.I))
    own_clause = re.split(_NEW_CLAUSE, before[-100:])[-1]
    return bool(re.search(_REFUSES, own_clause, re.I))


def _is_overruled(answer: str, after: str) -> bool:
    """Whether the reply ends in another, bare answer."""
    bare = re.search(_BARE_AT_THE_END, answer[-1] + after, re.I)
    return bare is not None and bare[1].lower() not in answer.lower()
