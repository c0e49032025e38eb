"""The MBTI dimensions, the direction of a label and the scale that models answer on.

A soft label is the degree of a dimension's *second* letter: on E/I, 0 is E and 1 is I. That is the direction of
the released labels. Section 2.2 of the paper describes the opposite one.
"""

import re
from typing import NamedTuple

MIDPOINT = 0.5
LOWEST_SCORE, HIGHEST_SCORE = 1, 9
USERS_PER_POLE = 48  # Section 3.2 samples six users for each of the 16 self-reported types from each source


class Dimension(NamedTuple):
    first: str
    second: str
    first_word: str
    second_word: str

    @property
    def name(self) -> str:
        return f"{self.first}/{self.second}"

    @property
    def poles(self) -> tuple[str, str]:
        return self.first, self.second

    @property
    def levels(self) -> tuple[str, ...]:
        """The four ratings in order. `+` is a strong signal and `-` a weak one."""
        return f"{self.first}+", f"{self.first}-", f"{self.second}-", f"{self.second}+"


DIMENSIONS = {
    each.name: each
    for each in (
        Dimension("E", "I", "Extraversion", "Introversion"),
        Dimension("S", "N", "Sensing", "Intuition"),
        Dimension("T", "F", "Thinking", "Feeling"),
        Dimension("J", "P", "Judging", "Perceiving"),
    )
}


def trait_name(text: str) -> str:
    """`E/I` for `ei`, `E-I` and the like. Any other trait keeps its name."""
    slashed = "/".join(re.sub(r"[\s/_-]", "", text).upper())
    return slashed if slashed in DIMENSIONS else text.strip()


def poles(trait: str) -> tuple[str, str]:
    """The names of the ends that 0 and 1 stand for."""
    return DIMENSIONS[trait].poles if trait in DIMENSIONS else ("low", "high")


def score_to_soft(score: float) -> float:
    return (score - LOWEST_SCORE) / (HIGHEST_SCORE - LOWEST_SCORE)


def soft_to_score(soft: float) -> float:
    return LOWEST_SCORE + soft * (HIGHEST_SCORE - LOWEST_SCORE)
