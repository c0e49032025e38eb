"""What the readers of ratings, corpora and predictions share in giving a table's columns their roles.

They follow one rule. A role comes from an option or from a heading, and never from the cells. If neither fills a role,
the reader stops with a `refusal`. Otherwise an `account` tells the user every column's role.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeAlias

import pandas as pd

from mbtilib.caller import for_caller, option
from mbtilib.errors import InputError, some
from mbtilib.sources.cells import as_text, column_key, fold
from mbtilib.sources.headings import Headings, candidates, every_heading
from mbtilib.sources.tables import Source, Sources, heading_key, load, name_of

Names: TypeAlias = str | Sequence[str] | None  # columns or patterns, as a list or with commas between them
Examples: TypeAlias = Mapping[str, Mapping[str, Any]]  # for each shape of table, in words, the options that read it

ROW = "row"  # in place of a column of ids, it stands for the rows' numbers
NONE = "none"  # in place of a column, it says that the table has none for that role
MOST_SHOWN = 40  # columns
_WIDEST_HEADING = 40  # characters
_WIDEST_VALUE = 24


class ColumnError(InputError):
    """The options and headings do not settle a role. The reader catches this, and raises its `refusal`."""


def listed(names: Names) -> list[Any]:
    if isinstance(names, list | tuple):
        return list(names)
    return [] if names is None or names == "" else [names]


def spellings(*options: Names) -> list[str]:
    """Whatever these options may name. A comma may part two names, or belong to one heading."""
    found = []
    for names in options:
        for name in map(str, listed(names)):
            found += [name, *name.split(",")]
    return [name for name in dict.fromkeys(found) if name.strip()]


def says(word: str, names: Names, table: pd.DataFrame) -> bool:
    """Whether an option holds just this word, such as `row`, and no column has that heading."""
    return list(map(fold, listed(names))) == [word] and not among(table, word)


def pick(table: pd.DataFrame, names: Names, setting: str, skip: Collection[Any] = ()) -> list[Any]:
    """The columns that the option `setting` names, in any letter case. A pattern passes over those in `skip`."""
    chosen = []
    for name in listed(names):
        parts = [name] if _matching(table, name, skip) else [part for part in str(name).split(",") if part.strip()]
        for part in parts:
            found = _matching(table, part, skip)
            if not found:
                raise ColumnError(f"it has no column {part.strip()!r}, which {option(setting)} names")
            if len(found) > 1 and not _is_pattern(part):
                raise ColumnError(f"{option(setting, part)} could mean {either(found)}, so give one of those")
            chosen += found
    return list(dict.fromkeys(chosen))


def among(table: pd.DataFrame, names: Names) -> list[Any]:
    """Those of the named columns that this table has, where one option serves several tables."""
    found = []
    for name in spellings(names):
        found += _matching(table, name)
    return list(dict.fromkeys(found))


def _matching(table: pd.DataFrame, name: object, skip: Collection[Any] = ()) -> list[Any]:
    """The columns with exactly this heading, or else with this heading in another spelling, or else that fit it."""
    if name in table.columns:
        return [name]
    wanted = fold(name)
    if same := [column for column in table if fold(column) == wanted]:
        return same
    # Forms put brackets in their headings, so those are first taken as they stand.
    for pattern in wanted.replace("[", "[[]"), wanted:
        if fitting := [column for column in table if column not in skip and fnmatchcase(fold(column), pattern)]:
            return fitting
    if "*" in wanted or "," in wanted:
        return []
    return [column for column in table if heading_key(column) == column_key(name)]


def _is_pattern(name: object) -> bool:
    return any(sign in str(name) for sign in "*?[")


def by_heading(columns: Iterable[Any], role: str, headings: Headings, setting: str = "") -> list[Any]:
    """The one column whose heading gives it this role, or no column. `setting` is the option that would choose one."""
    found = candidates(columns, role, headings)
    if len(found) > 1:
        remedy = f"choose with {option(setting)}" if setting else "rename one"
        raise ColumnError(f"{either(found)} could hold the {role}, so {remedy}")
    return found


def either(columns: Sequence[Any]) -> str:
    return " or ".join(repr(column) for column in columns[:6])


def without(columns: Iterable[Any], *taken: Iterable[Any]) -> list[Any]:
    """The columns that are in none of these lists."""
    used = set().union(*taken)
    return [column for column in columns if column not in used]


def read_table(source: Source, headings: Headings, optional: Collection[str] = ()) -> pd.DataFrame:
    """A small table that takes no options, such as one of poles, with each role's column under its main name."""
    table = load(source, every_heading(headings))
    names: dict[Any, str] = {}
    for role in headings:
        try:
            found = by_heading(without(table, names), role, headings)
        except ColumnError as error:
            raise InputError(f"{name_of(source)}: {error}.") from None
        if found:
            names[found[0]] = role
        elif role not in optional:
            raise InputError(f"{name_of(source)} needs a column named {role!r}. It has: {some(table, 12)}.")
    return table.rename(columns=names)


def refusal(table: pd.DataFrame, source: Sources, cause: object, examples: Examples, where: str = "") -> InputError:
    """Why the reader stops, each column with a few of its values, and the reader's fixed examples of its options."""
    lines = [f"{name_of(source)}: {cause}. These are its columns, with a few values of each:"]
    shown = table.iloc[:200, :MOST_SHOWN]
    width = max(len(str(name)[:_WIDEST_HEADING]) for name in shown)
    for name, cells in shown.items():
        lines.append(f"  {str(name)[:_WIDEST_HEADING]:<{width}}  {_a_few_values(cells)}")
    if len(table.columns) > MOST_SHOWN:
        lines.append(f"  and {some(table.columns[MOST_SHOWN:], 200)}")
    lines.append(f"Name the columns{where} as in these examples, with your own headings in place of the capitals.")
    between = for_caller(shell=" ", python=", ")
    for shape, options in examples.items():
        lines.append(f"  {shape}:")
        lines.append("    " + between.join(option(name, value) for name, value in options.items()))
    return InputError("\n".join(lines))


def _a_few_values(cells: pd.Series) -> str:
    values = []
    for cell in cells:
        text = " ".join(as_text(cell)[:99].split())
        if text:
            values.append(text if len(text) <= _WIDEST_VALUE else text[:_WIDEST_VALUE] + "…")
    return some(dict.fromkeys(values), 4) or "(blank)"


def account(table: pd.DataFrame, roles: Mapping[str, list[Any]], rows: Sequence[str] = ()) -> str:
    """Each role with its columns, and then whatever was left out: these `rows`, and the columns with no role."""
    used = []
    for role, columns in roles.items():
        if columns == [ROW] and ROW not in table:
            used.append(f"{role} from the rows' numbers")
        elif columns:
            used.append(f"{role} from {some(columns, MOST_SHOWN)}")
    left_out = list(rows)
    if unused := without(table, *roles.values()):
        noun = "columns" if len(unused) > 1 else "column"
        left_out.append(f"the {noun} {some(unused, MOST_SHOWN)}")
    return f"{'; '.join(used)}. Left out: {'; '.join(left_out) or 'nothing'}."
