"""What the readers of ratings, corpora and predictions share in choosing a table's columns.

They follow one rule. A column that the user names is always used. A guess is used only if the table gives no sign of
another reading; otherwise the reader stops with a `refusal`. Either way, an `account` gives every column's role.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain, islice, product
from os.path import commonprefix
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from mbtilib.caller import for_caller, option
from mbtilib.errors import InputError, some
from mbtilib.sources.cells import ROW
from mbtilib.sources.tables import Sources, as_text, column_key, fold, name_of

Names: TypeAlias = str | Sequence[str] | None  # columns or patterns, as a list or with commas between them
Choices: TypeAlias = list[list[Any]]  # the sets of columns that could fill one role, likeliest first
Advice: TypeAlias = Iterable[tuple[str, Mapping[str, Any]]]  # for each reading, its condition and its options

MOST_SHOWN = 40  # columns
HEADINGS = tomllib.loads(Path(__file__).with_name("headings.toml").read_text(encoding="utf-8"))
_KINDS: dict[str, str] = {}
for _kind, _pattern in HEADINGS["kinds"].items():
    _KINDS[_kind] = re.sub(r"<(\w+)>", lambda name: f"({_KINDS[name[1]]})", _pattern)


def words_of(name: object) -> list[str]:
    """A heading's words in lower case: `WorkTimeInSeconds` has four, and `rater1` has two."""
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)", " ", str(name))))


@lru_cache(maxsize=10_000, typed=True)
def headed(name: object, *kinds: str) -> bool:
    """Whether a heading is of one of these kinds in `headings.toml`."""
    return any(re.fullmatch(_KINDS[kind], " ".join(words_of(name))) for kind in kinds)


def listed(names: Names) -> list[Any]:
    return list(names) if isinstance(names, list | tuple) else [] if names is None or names == "" else [names]


def spellings(*options: Names) -> list[str]:
    """Whatever these options may name. It helps to tell the header from a title above it."""
    given = [str(name) for names in options for name in listed(names)]
    return [part for name in given for part in (name, *name.split(",")) if part.strip()]


def pick(table: pd.DataFrame, names: Names, role: str, source: Sources, word: str = "", skip: Sequence = ()) -> list:
    """The columns that the option `role` names, in any letter case. A pattern passes over those in `skip`.

    A `word` such as `row` may be given in place of a column.
    """
    if word and list(map(fold, listed(names))) == [word] and not among(table, word):
        return [word]
    chosen = []
    for name in listed(names):
        for part in [name] if _matching(table, name, skip) else filter(str.strip, str(name).split(",")):
            if not (found := _matching(table, part, skip)):
                raise refusal(table, source, f"it has no column {part.strip()!r}, which {option(role)} names")
            chosen += found
    return list(dict.fromkeys(chosen))


def among(table: pd.DataFrame, names: Names) -> list[Any]:
    """Those of the named columns that this table has, where one option serves several tables."""
    return list(dict.fromkeys(column for name in spellings(names) for column in _matching(table, name)))


def _matching(table: pd.DataFrame, name: object, skip: Sequence[Any] = ()) -> list[Any]:
    wanted = fold(name)
    if same := [column for column in table if fold(column) == wanted]:
        return same
    # Forms put brackets in their headings, so those are first taken as they stand.
    for pattern in wanted.replace("[", "[[]"), wanted:
        if found := [column for column in table if column not in skip and fnmatchcase(fold(column), pattern)]:
            return found
    return [] if re.search("[*,]", wanted) else [column for column in table if column_key(column) == column_key(name)]


def doubt(choices: Choices, role: str) -> str:
    """The reason to stop, unless there is just one choice."""
    if not any(choices) and "trait" not in role:  # a table may do without traits
        return f"no column is known to hold the {role}, so give {option(role.removesuffix('s'))}"
    unsure = [name for name, count in Counter(chain(*choices)).items() if count < len(choices)]
    return f"it is unclear whether to read {' or '.join(map(repr, unsure[:6]))} as the {role}" if unsure else ""


def only_reading(table: pd.DataFrame, source: Sources, choices: Mapping[str, Choices], how: str) -> dict[str, list]:
    """The one choice for each option, or else a refusal. `how` leads into its advice."""
    if doubts := {name: reason for name in choices if (reason := doubt(choices[name], name))}:
        readings = islice(product(*(choices[name] for name in doubts)), 8)
        advice = [(how, dict(zip(doubts, each, strict=True))) for each in readings if all(each)]
        raise refusal(table, source, "; and ".join(doubts.values()), advice)
    return {name: choices[name][0] for name in choices}


def refusal(table: pd.DataFrame, source: Sources, sign: str, advice: Advice = ()) -> InputError:
    """Why the reader stops, each column with a few of its values, and the options for each reading on a line."""
    lines = [f"{name_of(source)}: {sign}. These are its columns, with a few values of each:"]
    for name, cells in table.iloc[:200, :MOST_SHOWN].items():
        values = dict.fromkeys(re.sub("(?<=.{24}).+", "…", " ".join(as_text(cell)[:99].split())) for cell in cells)
        lines.append(f"  {str(name)[:30]:<16}  {some(filter(None, values), 4) or '(blank)'}")
    lines += [f"  and {some(table.columns[MOST_SHOWN:], 200)}"] if len(table.columns) > MOST_SHOWN else []
    readings: dict[str, dict[str, None]] = {}
    for condition, options in advice:
        settings = (option(name, _naming(value, table)) for name, value in options.items() if value)
        readings.setdefault(condition, {})["    " + for_caller(shell=" ", python=", ").join(settings)] = None
    for condition, each in readings.items():
        lines += [f"{condition}, give{' one of' if len(each) > 1 else ''}:", *islice(each, 8)]
    return InputError("\n".join(lines))


def _naming(value: str | list[Any], table: pd.DataFrame) -> str:
    """The text that `pick` turns back into these columns. A `?` matches a comma or a line break in a heading."""
    names = [re.sub(r"[,\r\n]", "?", str(name)) for name in listed(value)]
    pattern = re.sub(r"[\W\d_]+$", "", commonprefix(names)) + "*"  # noqa: RUF071 (no paths)
    return pattern if len(names) > 3 and _matching(table, pattern) == value else ",".join(names)


def account(table: pd.DataFrame, roles: Mapping[str, list[Any]], rows: Sequence[str] = ()) -> str:
    """Each role with its columns, and then whatever was left out: these `rows`, and the columns with no role."""
    unused = table.columns.drop([name for names in roles.values() for name in names], errors="ignore")
    left_out = [*rows, f"the column{'s' * (len(unused) > 1)} {some(unused, MOST_SHOWN)}"] if len(unused) else rows
    origins = {role: "the rows' numbers" if own == [ROW] else some(own, MOST_SHOWN) for role, own in roles.items()}
    used = "; ".join(f"{role} from {origin}" for role, origin in origins.items() if origin)
    return f"{used}. Left out: {'; '.join(left_out) or 'nothing'}."
