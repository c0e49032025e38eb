"""Turning posts into dialogues. A template is filled in one pass, so nothing in a post can act as a placeholder."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from mbtilib.caller import for_caller, option
from mbtilib.errors import InputError, check_known, some, unknown, warn
from mbtilib.llm.rated_traits import RatedTrait
from mbtilib.sources.cells import column_key
from mbtilib.sources.files import read_text
from mbtilib.traits import DIMENSIONS, HIGHEST_SCORE, LOWEST_SCORE, soft_to_score

TEMPLATES = Path(__file__).parent / "templates"
METHODS = ("zero-shot", "step-by-step", "few-shot", "psycot", "logprob")
LONGEST_REASONING = 1500  # characters in a constrained answer; llama.cpp refuses a bound of 2,000
# A server does not lend its tokeniser, so tokens are approximated: short runs of letters or digits, and single marks.
TOKEN = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|\S")


class AnswerForm(NamedTuple):
    """The JSON object that a constrained model must answer with: one of `options` in `field`, after any reasoning.

    Some servers sort an object's fields. `score` and `verdict` come after `reasoning` either way.
    """

    field: str
    options: tuple[int | str, ...]
    reasons: bool = False

    @property
    def shown(self) -> str:
        """For the prompt, since some servers never show the schema to the model, and others ignore it."""
        if isinstance(self.options[0], int):
            answer = f"<{self.options[0]} to {self.options[-1]}>"
        else:
            listed = "/".join(map(str, self.options))
            answer = f'"<{listed}>"'
        reasoning = '"reasoning": "<a few sentences>", ' if self.reasons else ""
        return f'{{{reasoning}"{self.field}": {answer}}}'

    def response_format(self, max_tokens: int) -> dict[str, Any]:
        """The reasoning is bounded, so that a model which rambles still reaches its answer."""
        fields: dict[str, Any] = {}
        if self.reasons:
            fields["reasoning"] = {"type": "string", "maxLength": min(max_tokens * 3 // 2, LONGEST_REASONING)}
        kind = "integer" if isinstance(self.options[0], int) else "string"
        fields[self.field] = {"type": kind, "enum": list(self.options)}
        schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        return {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}

    def allows(self, text: str) -> bool:
        """Whether a server that enforces the schema could have sent this text."""
        try:
            fields = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            return False
        names = {"reasoning", self.field} if self.reasons else {self.field}
        return isinstance(fields, dict) and fields.keys() == names and fields[self.field] in self.options


SCORE = AnswerForm("score", tuple(range(LOWEST_SCORE, HIGHEST_SCORE + 1)))
POLE = AnswerForm("verdict", ("A", "B"))
ITEM = AnswerForm("choice", ("A", "B", "C"))
STRESS = AnswerForm("verdict", ("yes", "no"), reasons=True)


class Dialogue(NamedTuple):
    """A system message, and the user's turns. The reply to the last turn is the answer."""

    system: str
    turns: Sequence[str]
    forms: Sequence[AnswerForm | None]  # that a constrained run asks for in each turn

    def messages(self, said: Sequence[str]) -> list[dict[str, str]]:
        """The chat up to the user's next turn, after the model has `said` these."""
        chat = [("system", self.system), ("user", self.turns[0])]
        for reply, turn in zip(said, self.turns[1:], strict=False):
            chat += [("assistant", reply or "(no answer)"), ("user", turn)]
        return [{"role": role, "content": content} for role, content in chat]


def count_tokens(text: str) -> int:
    return len(TOKEN.findall(text))


def profile_text(degrees: Mapping[str, float]) -> str:
    """A line for each dimension, from the degree of its *second* letter: 0.75 on E/I is 75% Introversion."""
    return "\n".join(
        f"{100 * (1 - degrees[name]):.1f}% {each.first_word}, {100 * degrees[name]:.1f}% {each.second_word}"
        for name, each in DIMENSIONS.items()
    )


class Prompts:
    """The project's templates, with any entries replaced by those in `folder`."""

    def __init__(self, folder: str | Path | None = None, *, constrain: bool = False) -> None:
        self.texts = _entries(TEMPLATES / "prompts.toml")
        self.items = _entries(TEMPLATES / "questionnaire.toml")
        self._constrain = constrain
        if folder is None:
            return
        texts = Path(folder, "prompts.toml")
        items = Path(folder, "questionnaire.toml")
        if not (texts.is_file() or items.is_file()):
            init = for_caller(shell="mbtilib init DIR", python='mbtilib.init("DIR")')
            raise InputError(f"{folder} holds neither {texts.name} nor {items.name}. `{init}` writes DIR/templates.")
        self._replace_texts(_entries(texts))
        for name, rows in _entries(items).items():
            if name not in DIMENSIONS and get_close_matches(name, DIMENSIONS):
                raise unknown(f"entry of {items.name}", name, DIMENSIONS)
            if not _is_a_questionnaire(rows):
                raise InputError(f"{items.name}: {name} must be a list of [question, option A, option B].")
            self.items[name] = rows

    def _replace_texts(self, own: Mapping[str, Any]) -> None:
        for name, text in own.items():
            check_known("entry of prompts.toml", name, self.texts)
            _check_template(name, text, self.texts[name])
        changed = {name for name in own if own[name] != self.texts[name]}
        unchanged = self.texts.keys() - changed
        unused = sorted(name for name in changed if f"{name}_json" in unchanged)
        if self._constrain and unused:
            warn(
                f"prompts.toml: {option('constrain', True)} does not use {some(unused)}. Change the entries that "
                "end in _json too."
            )
        self.texts |= own

    def check(self, method: str, traits: Sequence[RatedTrait]) -> None:
        """Refuse traits that this method or these templates cannot ask about."""
        others = [trait.name for trait in traits if trait.name not in DIMENSIONS]
        if not others:
            return
        lacking = [name for name in others if not self._questionnaire(name)]
        if method == "psycot" and lacking:
            raise InputError(
                f"PsyCoT has no questionnaire for {some(lacking)}. Choose another {option('method')}, or add the "
                f"items to a questionnaire.toml and pass its folder as {option('templates')}."
            )
        mbti = [name for name, text in self.texts.items() if "one MBTI preference" in text]
        if mbti:
            raise InputError(f'prompts.toml: {some(mbti)} calls {others[0]} "one MBTI preference". Use $subject there.')

    def rating(
        self, method: str, labels: str, trait: RatedTrait, posts: str, examples: Sequence[tuple[str, float]] = ()
    ) -> Dialogue:
        """The dialogue that rates one writer. `examples` are other writers' posts and labels, for few-shot."""
        form = SCORE if labels == "soft" else POLE
        form = form._replace(reasons=method == "step-by-step")
        named = "one MBTI preference" if trait.name in DIMENSIONS else f"one trait, {trait.name}"
        words = {"first": trait.first, "second": trait.second, "subject": named}
        kind = "digit" if method == "logprob" and not self._constrain else labels
        answer = self._fill(f"answer_{kind}", form=form.shown, **words)

        def fill(name: str, **values: str) -> str:
            usual = {"posts": posts, "answer": answer} | words
            return self._fill(name, **(usual | values))

        if method == "step-by-step":
            return Dialogue(fill("step_by_step_system"), [fill("zero_shot_user"), fill("final_question")], [None, form])
        if method == "psycot":
            rows = self._questionnaire(trait.name)
            items = [fill("psycot_item", question=question, a=a, b=b, form=ITEM.shown) for question, a, b in rows]
            forms = [ITEM] * len(items) + [form]
            return Dialogue(fill("psycot_system"), [*items, fill("final_question")], forms)
        shown = (fill("few_shot_example", posts=text, verdict=self._verdict(label, form)) for text, label in examples)
        turn = fill(f"{method.replace('-', '_')}_user", examples="\n\n".join(shown))
        return Dialogue(fill("zero_shot_system"), [turn], [form])

    def stress(self, post: str, degrees: Mapping[str, float] | None) -> Dialogue:
        if degrees is None:
            turn = self._fill("stress_plain", post=post, form=STRESS.shown)
        else:
            turn = self._fill("stress_profile", post=post, form=STRESS.shown, profile=profile_text(degrees))
        return Dialogue(self._fill("stress_system"), [turn], [STRESS])

    def _questionnaire(self, trait: str) -> list[list[str]]:
        for name, rows in self.items.items():
            if column_key(name) == column_key(trait):
                return rows
        return []

    def _fill(self, name: str, **values: str) -> str:
        if self._constrain and f"{name}_json" in self.texts:
            name = f"{name}_json"
        return Template(self.texts[name]).substitute(values)

    def _verdict(self, label: float, form: AnswerForm) -> str:
        if self._constrain:
            nearest = round(label * (len(form.options) - 1))
            return json.dumps({form.field: form.options[nearest]})
        if form == POLE:
            return f"CHOICE: {form.options[int(label)]}"
        return f"[[{round(soft_to_score(label), 2):g}]]"


def _entries(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path)) if path.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from None


def _is_a_questionnaire(rows: object) -> bool:
    if not isinstance(rows, list) or not rows:
        return False
    return all(isinstance(row, list) and len(row) == 3 for row in rows)


def _check_template(name: str, text: object, original: str) -> None:
    if not (isinstance(text, str) and Template(text).is_valid()):
        raise InputError(f"prompts.toml: {name} must be a text, with $$ for a dollar sign.")
    used = set(Template(text).get_identifiers())
    usual = set(Template(original).get_identifiers())
    optional = usual & {"form"}
    if not name.startswith("stress"):
        optional |= {"first", "second"}
    if not name.startswith(("stress", "answer")):
        optional |= {"answer", "subject"}
    if strange := sorted(used - usual - optional):
        raise unknown(f"placeholder in {name}", strange[0], sorted(usual | optional))
    if missing := sorted(usual - optional - used):
        raise InputError(f"prompts.toml: {name} must hold ${missing[0]}, or the model would never see it.")
