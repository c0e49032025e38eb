"""Dictionaries in LIWC's .dic format: numbered categories between two `%` lines, then an entry to a line."""

import re
from pathlib import Path

from mbtilib.errors import InputError, some, warn
from mbtilib.sources.tables import read_text

MAX_BYTES = 16 << 20
# A comma or semicolon separates only before a number, since it may be part of an emoticon.
_SEPARATOR = r"\s*\t[\s,;]*|(?<=[\w*])\s*[,;][\s,;]*(?=\d)|[,;](?=\d)"
_CATEGORY = re.compile(r"(\d{1,9})[\s,;]+(\S.*)")


def read_dictionary(path: str | Path) -> dict[str, list[str]]:
    """Each category's entries: words, stems that end in `*`, and phrases."""
    path = Path(path)
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise InputError(f"The dictionary {path} must be a file of at most {MAX_BYTES >> 20} MiB. Check the path.")
    lines = [(at, line.strip().rstrip(",;")) for at, line in enumerate(read_text(path).splitlines(), start=1)]
    lines = [(at, line) for at, line in lines if line and not line.startswith("```")]
    fences = [n for n, (_, line) in enumerate(lines) if line == "%"]
    if len(fences) != 2:
        raise InputError(f"{path.name} is not in LIWC's .dic format, which lists its categories between two % lines.")
    names: dict[int, str] = {}
    for at, line in lines[fences[0] + 1 : fences[1]]:
        if not (match := _CATEGORY.fullmatch(line)) or int(match[1]) in names:
            raise InputError(f"{path.name}, line {at}: expected a new category's number and name, as in `1 pronoun`.")
        names[int(match[1])] = match[2]
    entries: dict[str, list[str]] = {name: [] for name in names.values()}
    conditional = []
    for at, line in lines[fences[1] + 1 :]:
        if re.search(r"<\w+>|\([\w ]+\)", line):  # LIWC's rules about the word before or after
            conditional.append(line.split()[0])
            continue
        first, *rest = re.split(_SEPARATOR, line)
        entry, *numbers = [first, *" ".join(rest).split()] if rest else re.split(r" +(?=\d+\b)", first)
        if not numbers or not all(re.fullmatch(r"\d{1,9}", number) and int(number) in names for number in numbers):
            raise InputError(f"{path.name}, line {at}: expected an entry and the numbers of listed categories.")
        for number in numbers:
            entries[names[int(number)]].append(entry)
    if conditional:
        warn(f"{path.name}: {len(conditional)} entries with conditions are left out ({some(conditional)}).")
    if not any(entries.values()):
        raise InputError(f"{path.name} has no entries after its second % line.")
    return entries
