"""Dictionaries in LIWC's .dic format: numbered categories between two `%` lines, then an entry to a line."""

import re
from pathlib import Path

from mbtilib.errors import InputError, some, warn
from mbtilib.sources.files import read_text

MAX_BYTES = 16 << 20
# What parts an entry from its numbers. A comma or semicolon does so only before a number: it may be in an emoticon.
_SEPARATOR = re.compile(
    r"""
    \s* \t [\s,;]*
    | (?<=[\w*]) \s* [,;] [\s,;]* (?=\d)    # after a word or a stem, with any spaces
    | [,;] (?=\d)                           # after a sign, with none
    """,
    re.VERBOSE,
)
_CATEGORY = re.compile(r"(?P<number>\d{1,9})[\s,;]+(?P<name>\S.*)")
_CONDITION = re.compile(r"<\w+>|\([\w ]+\)")  # LIWC's rules about the word before or after
Lines = list[tuple[int, str]]  # each with its number in the file


def read_dictionary(path: str | Path) -> dict[str, list[str]]:
    """Each category's entries: words, stems that end in `*`, and phrases."""
    path = Path(path)
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise InputError(f"The dictionary {path} must be a file of at most {MAX_BYTES >> 20} MiB. Check the path.")
    lines = _lines(path)
    fences = [position for position, (_, line) in enumerate(lines) if line == "%"]
    if len(fences) != 2:
        raise InputError(f"{path.name} is not in LIWC's .dic format, which lists its categories between two % lines.")
    opening, closing = fences
    names = _categories(lines[opening + 1 : closing], path)
    entries: dict[str, list[str]] = {name: [] for name in names.values()}
    conditional = []
    for at, line in lines[closing + 1 :]:
        if _CONDITION.search(line):
            conditional.append(line.split()[0])
            continue
        entry, numbers = _entry_and_numbers(line)
        if not numbers or not all(re.fullmatch(r"\d{1,9}", number) and int(number) in names for number in numbers):
            raise InputError(f"{path.name}, line {at}: expected an entry and the numbers of listed categories.")
        for number in numbers:
            entries[names[int(number)]].append(entry)
    if conditional:
        warn(f"{path.name}: {len(conditional)} entries with conditions are left out ({some(conditional)}).")
    if not any(entries.values()):
        raise InputError(f"{path.name} has no entries after its second % line.")
    return entries


def _lines(path: Path) -> Lines:
    """The lines that hold something, without a spreadsheet's empty cells at their ends. A code fence holds nothing."""
    lines = []
    for at, typed in enumerate(read_text(path).splitlines(), start=1):
        line = typed.strip().rstrip(",;")
        if line and not line.startswith("```"):
            lines.append((at, line))
    return lines


def _categories(lines: Lines, path: Path) -> dict[int, str]:
    """Each category's name, by its number."""
    names: dict[int, str] = {}
    for at, line in lines:
        match = _CATEGORY.fullmatch(line)
        if not match or int(match["number"]) in names:
            raise InputError(f"{path.name}, line {at}: expected a new category's number and name, as in `1 pronoun`.")
        names[int(match["number"])] = match["name"]
    return names


def _entry_and_numbers(line: str) -> tuple[str, list[str]]:
    entry, *rest = _SEPARATOR.split(line)
    if rest:
        return entry, " ".join(rest).split()
    entry, *numbers = re.split(r" +(?=\d+\b)", line)  # there are only spaces, which a phrase has too
    return entry, numbers
