"""Checks of a run's output as its readers meet it: the pages in a browser, and the exhibits in LaTeX."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pandas as pd


def screenshot(page, name):
    """MBTILIB_TEST_SCREENSHOTS names a folder for pictures."""
    if folder := os.environ.get("MBTILIB_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def broken_words(page):
    """The words in the page's tables that begin on one line and end on another."""
    return page.evaluate(
        r"""() => [...document.querySelectorAll("th, td")].flatMap(cell => {
            const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = new Range(), broken = [];
            while (texts.nextNode()) {
                for (const word of texts.currentNode.data.matchAll(/\w+/g)) {
                    range.setStart(texts.currentNode, word.index);
                    range.setEnd(texts.currentNode, word.index + word[0].length);
                    if (range.getClientRects().length > 1) broken.push(word[0]);
                }
            }
            return broken;
        })"""
    )


def check_pages(page, out):
    """Every page fits a phone and loads nothing from afar, and its pictures, links and anchors all exist."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    anchors = cache(lambda path: set(re.findall(r' id="([^"]+)"', path.read_text(encoding="utf-8"))))
    page.set_viewport_size({"width": 390, "height": 900})
    paths = sorted(out.rglob("*.html"))
    for path in paths:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt.length > 20)"), path
        assert broken_words(page) == [], path
        assert "Shift+Enter" not in page.inner_text("main"), path
        for link in set(page.evaluate("[...document.links].map(link => link.getAttribute('href'))")):
            file, _, anchor = unquote(link).partition("#")
            target = path.parent / file if file else path
            assert link.startswith("https:") or target.is_file(), (path, link)
            assert link.startswith("https:") or not anchor or anchor in anchors(target), (path, link)
    assert paths and all(url.startswith(("file:", "data:")) for url in requests)
    page.set_viewport_size({"width": 1200, "height": 1400})


def check_counts(page, out):
    """The page's table of statuses is the ledger's."""
    ledger = pd.read_csv(out / "claims.csv")
    page.goto((out / "index.html").as_uri())
    for row in page.locator("#counts tr").all()[1:]:
        status, sentences, cells, meaning = row.locator("td").all_inner_texts()
        kinds = ledger["kind"][ledger["status"] == status]
        assert [int(sentences), int(cells)] == [sum(kinds == "sentence"), sum(kinds == "cell")] and meaning
    return ledger


def overfull(pdflatex, folder):
    """Compile `paper.tex`, and give the boxes that do not fit."""
    done = subprocess.run([pdflatex, "-interaction=batchmode", "-halt-on-error", "paper.tex"], cwd=folder, check=False)
    log = (folder / "paper.log").read_text(encoding="latin-1")
    assert done.returncode == 0, log[-2000:]
    return re.findall(r"(?m)^Overfull.*|Float too large.*", log)
