"""The docs' `sh` and `python` examples are run, in order, in a folder from `init`. Models are mocks."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
import typer
from command import cli
from support import chat_server

import mbtilib
from mbtilib.cli.commands import app
from mbtilib.runner.plan import find_notebooks
from mbtilib.sources.bundled import NOTEBOOKS, ROOT
from mbtilib.study.exhibits.parameters import declared

PAGES = {
    path: path.read_text(encoding="utf-8") for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
}
BLOCK = re.compile(r"(?ms)^```(sh|python|csv) ?(\S*)\n(.*?)^```")
COMMANDS = typer.main.get_command(app).commands
PARAMETERS = {name for path in find_notebooks(NOTEBOOKS).values() for name in declared(path)}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [path for path, text in PAGES.items() if BLOCK.search(text)], ids=lambda path: path.stem
)
def test_examples_run(page, tmp_path, request):
    if "--base-url" in PAGES[page]:
        request.getfixturevalue("with_release")
    mbtilib.init(tmp_path)
    with chat_server(lambda _: "[[6]] CHOICE: A [[yes]]") as (url, _):
        for kind, name, code in BLOCK.findall(PAGES[page].replace("http://localhost:8000/v1", url)):
            if kind == "csv":
                (tmp_path / name).write_text(code, encoding="utf-8")
            elif kind == "python":
                subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
            for program, *words in map(shlex.split, code.splitlines() if kind == "sh" else ()):
                done = cli(*words, cwd=tmp_path)
                assert program == "mbtilib" and done.returncode == 0, done.stderr


def anchors(path):
    """As GitHub makes them of a page's headings."""
    headings = re.findall(r"(?m)^#+ (?:<a .*</a>)?(.*)", path.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_links_lead_somewhere_and_commands_exist(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        assert (path := (page.parent / target).resolve() if target else page).exists(), target
        assert not anchor or anchor in anchors(path), anchor
    for command, rest in re.findall(r"`mbtilib ([a-z]+)([^`]*)`", PAGES[page]):
        flags = {flag for parameter in COMMANDS[command].params for flag in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= flags
        assert set(re.findall(r"-p (\w+)", rest)) <= PARAMETERS


def quoted_numbers(text):
    """As written, with any minus sign. References to the paper, names and link targets hold no results."""
    text = re.sub(r"\]\([^)]*\)|<!--.*?-->|(Table|Figure|Algorithm) \d+|\(2024\)|95%\s+(interval|ones)", "", text)
    return set(re.findall(r"(?<![\w.-])-?\d+(?:,\d{3})*(?:\.\d+)?(?!\w)", text))


def unsupported(text, *, every_number):
    """The numbers of a page that are not in the rows of the run that their paragraph names."""
    claims = pd.read_csv(ROOT / "docs/claims.csv", index_col="id", na_filter=False)
    observations = pd.read_csv(ROOT / "docs/observations.csv", index_col="id")
    rows = pd.concat([claims["recomputed"] + " " + claims["note"], observations["found"]])
    found = []
    for paragraph in re.split(r"\n\n(?!<!--)|\n(?=- )", text):
        named = re.search(r"<!-- from: (.*?) -->", paragraph)
        if (named or every_number) and not paragraph.startswith("| Status"):
            found += quoted_numbers(paragraph) - quoted_numbers(" ".join(rows[named[1].split()] if named else ()))
    return found


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_quoted_results_are_those_of_the_run(page):
    """`test_notebooks.py` holds the two files to a fresh run."""
    text = PAGES[page]
    if page.stem == "README":
        text = text[text.index("- **") : text.index("## Use it")]
    assert not unsupported(text, every_number=page.stem in ("README", "findings"))


def test_a_wrong_or_unsourced_number_in_the_findings_is_caught():
    text = PAGES[ROOT / "docs/findings.md"].replace("| 2.27 |", "| 2.28 |").replace("-3.1 to", "3.1 to")
    assert set(unsupported(f"{text}\n\nIt is 12.5.", every_number=True)) == {"2.28", "3.1", "12.5"}


def test_the_findings_count_the_ledger():
    ledger = pd.read_csv(ROOT / "docs/claims.csv")
    for status, row in pd.crosstab(ledger["status"], ledger["kind"]).iterrows():
        assert f"| {status} | {row['sentence']} | {row['cell']} |" in PAGES[ROOT / "docs/findings.md"]
    assert ledger["weight"].value_counts()[["major", "moderate"]].tolist() == [1, 4]
