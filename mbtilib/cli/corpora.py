"""The commands that take a corpus alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import mbtilib
from mbtilib.cli import options
from mbtilib.cli.terminal import check_tables, format_table, note, save, save_or_print, show, show_and_save
from mbtilib.errors import InputError
from mbtilib.sources.ownership import check_csv_outputs


@options.shared(options.of_corpus)
def audit(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="Users and their posts.")],
    clean: Annotated[Path | None, Option(metavar="OUT.jsonl", help="Write a cleaned copy here.")] = None,
    anonymize: Annotated[bool, Option("--anonymize", help="In that copy, replace names with markers.")] = False,
    min_words: Annotated[int, Option(help="In that copy, drop users left with fewer words.")] = 100,
    out: Annotated[Path | None, Option(help="A folder to write every user and span to, as CSV.")] = None,
    **columns: Any,
) -> None:
    """Report label leakage and noise, in total and for each user, with the matched spans."""
    from mbtilib.text.clean import dropped_path, summary

    if anonymize and not clean:
        raise InputError("--anonymize changes the cleaned copy, so it needs --clean OUT.jsonl.")
    users = mbtilib.read_corpus(corpus, **columns)
    found = vars(mbtilib.audit(users))
    check_tables(found, out, corpus)
    cleaned = mbtilib.clean(users, clean, anonymize=anonymize, min_words=min_words) if clean else None
    show_and_save(found, out, most=20)
    if clean and cleaned:
        show("Dropped", summary(cleaned.dropped))
        kept = len(cleaned.corpus.users)
        note(f"Wrote {kept:,} users to {clean}, and listed what was dropped in {dropped_path(clean)}")


@options.shared(options.of_corpus)
def split(
    corpus: options.CorpusFile = None,
    seed: Annotated[int, Option(help="0 gives MbtiBench's standard partitions.")] = 0,
    out: options.OutCsv = None,
    report: Annotated[Path | None, Option(metavar="CSV", help="Write each variable's balance to this file.")] = None,
    **columns: Any,
) -> None:
    """Make ten ordered, balanced 75/25 partitions, and report their balance beside plain random splits."""
    from mbtilib.scoring.splits import balance_by_kind

    check_csv_outputs([out, report], corpus)
    users = mbtilib.read_corpus(corpus, **columns)
    table = mbtilib.split(users, seed=seed)
    gaps = mbtilib.balance(table, users, seed=seed)
    note(format_table("Gap between test and training means, in SDs", balance_by_kind(gaps)))
    save_or_print(table, out)
    save(gaps, report)


@options.shared(options.of_corpus)
def features(
    corpus: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Repeat it to combine corpora. The default is MbtiBench.")
    ] = None,
    dictionary: Annotated[Path | None, Option(metavar="FILE", help="Your own categories, as a LIWC .dic file.")] = None,
    most: Annotated[int, Option(help="How many words to test, and how many n-grams.")] = 1000,
    out: options.OutCsv = None,
    **columns: Any,
) -> None:
    """Correlate words, n-grams and style categories with each trait, in each corpus and combined."""
    from mbtilib.sources.corpus import read_like
    from mbtilib.text.features import groups, strongest

    check_csv_outputs([out], [corpus, dictionary])
    first = mbtilib.read_corpus(corpus[0] if corpus else None, **columns)
    others = [read_like(path, first, columns["traits"]) for path in (corpus or [])[1:]]
    table = mbtilib.features([first, *others], dictionary=dictionary, most=most)
    save(table, out)
    show("The strongest features; frequencies are per 100 words", strongest(table).drop(columns=["low", "high", "n"]))
    show("Collinear groups", groups(table), most=12)


def with_corpus(given: Mapping[str, Any]) -> dict[str, Any]:
    """A command's arguments for its function: the corpus is read as the options for its columns say.

    A function that needs text stops by itself if the corpus has none.
    """
    from mbtilib.sources.corpus import read_for_scoring

    arguments = dict(given)
    columns = {name: arguments.pop(name) for name in ("id", "text", "traits", "no_header")}
    return arguments | {"corpus": read_for_scoring(arguments["corpus"], **columns)}
