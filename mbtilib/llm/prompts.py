"""Turning posts into dialogues. A template is filled in one pass, so nothing in a post can act as a placeholder."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from mbtilib.errors import InputError, unknown
from mbtilib.sources.tables import read_text
from mbtilib.traits import DIMENSIONS, soft_to_score

TEMPLATES = Path(__file__).parent / "templates"
METHODS = ("zero-shot", "step-by-step", "few-shot", "psycot", "logprob")
POST_TOKENS = 80  # kept of a post
SHORTEST_POST = 11  # characters that a post needs to be kept at all
# A server does not lend its tokeniser, so tokens are approximated: short runs of letters or digits, and single marks.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|\S")


class Dialogue(NamedTuple):
    """A system message, and the user's turns. The reply to the last turn is the answer."""

    system: str
    turns: Sequence[str]


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def numbered(posts: Sequence[str]) -> str:
    """As in the release: very short posts are dropped, and the rest are cut and numbered."""
    lines: list[str] = []
    for post in posts:
        if len(post) >= SHORTEST_POST and (tokens := list(islice(_TOKEN.finditer(post), POST_TOKENS))):
            lines.append(f"Post {len(lines) + 1}: {' '.join(post[: tokens[-1].end()].split())}")
    return "\n".join(lines)


def profile_text(degrees: Mapping[str, float]) -> str:
    """A line for each dimension, from the degree of its *second* letter: 0.75 on E/I is 75% Introversion."""
    return "\n".join(
        f"{100 * (1 - degrees[name]):.1f}% {each.first_word}, {100 * degrees[name]:.1f}% {each.second_word}"
        for name, each in DIMENSIONS.items()
    )


class Prompts:
    """The project's templates, with any entries replaced by those in `folder`."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.texts = _entries(TEMPLATES / "prompts.toml")
        self.items = _entries(TEMPLATES / "questionnaire.toml")
        if folder is None:
            return
        texts, items = (Path(folder, f"{name}.toml") for name in ("prompts", "questionnaire"))
        if not (texts.is_file() or items.is_file()):
            raise InputError(
                f"{folder} holds neither {texts.name} nor {items.name}. `mbtilib init DIR` writes both to "
                "DIR/templates."
            )
        for name, text in _entries(texts, self.texts).items():
            _check_template(name, text, self.texts[name])
            self.texts[name] = text
        for name, rows in _entries(items, self.items).items():
            if not (isinstance(rows, list) and rows and all(isinstance(row, list) and len(row) == 3 for row in rows)):
                raise InputError(f"{items.name}: {name} must be a list of [question, option A, option B].")
            self.items[name] = rows

    def rating(
        self, method: str, labels: str, trait: str, posts: str, examples: Sequence[tuple[str, float]] = ()
    ) -> Dialogue:
        """The dialogue that rates one writer. `examples` are other writers' posts and labels, for few-shot."""
        poles = {"first": DIMENSIONS[trait].first_word, "second": DIMENSIONS[trait].second_word}
        answer = self._fill(f"answer_{'digit' if method == 'logprob' else labels}", **poles)

        def fill(name: str, **values: str) -> str:
            return self._fill(name, **{"posts": posts, "answer": answer} | poles | values)

        if method == "step-by-step":
            return Dialogue(fill("step_by_step_system"), [fill("zero_shot_user"), fill("final_question")])
        if method == "psycot":
            items = [fill("psycot_item", question=question, a=a, b=b) for question, a, b in self.items[trait]]
            return Dialogue(fill("psycot_system"), [*items, fill("final_question")])
        if method == "few-shot":
            shown = [fill("few_shot_example", posts=text, verdict=_verdict(label, labels)) for text, label in examples]
            return Dialogue(fill("zero_shot_system"), [fill("few_shot_user", examples="\n\n".join(shown))])
        return Dialogue(fill("zero_shot_system"), [fill("logprob_user" if method == "logprob" else "zero_shot_user")])

    def stress(self, post: str, degrees: Mapping[str, float] | None) -> Dialogue:
        profile = {} if degrees is None else {"profile": profile_text(degrees)}
        return Dialogue(
            self._fill("stress_system"),
            [self._fill("stress_profile" if profile else "stress_plain", post=post, **profile)],
        )

    def _fill(self, name: str, **values: str) -> str:
        return Template(self.texts[name]).substitute(values)


def _verdict(label: float, labels: str) -> str:
    return f"CHOICE: {'AB'[int(label)]}" if labels == "hard" else f"[[{round(soft_to_score(label), 2):g}]]"


def _entries(path: Path, known: Mapping[str, Any] | None = None) -> dict[str, Any]:
    try:
        entries = tomllib.loads(read_text(path)) if path.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from None
    for name in entries:
        if known and name not in known:
            raise unknown(f"entry of {path.name}", name, known)
    return entries


def _check_template(name: str, text: object, original: str) -> None:
    if not (isinstance(text, str) and Template(text).is_valid()):
        raise InputError(f"prompts.toml: {name} must be a text, with $$ for a dollar sign.")
    used = set(Template(text).get_identifiers())
    usual = set(Template(original).get_identifiers())
    optional = set() if name.startswith("stress") else {"first", "second"}
    optional |= set() if name.startswith(("stress", "answer")) else {"answer"}
    if strange := sorted(used - usual - optional):
        raise unknown(f"placeholder in {name}", strange[0], sorted(usual | optional))
    if missing := sorted(usual - optional - used):
        raise InputError(f"prompts.toml: {name} must hold ${missing[0]}, or the model would never see it.")
