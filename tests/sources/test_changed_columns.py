"""A clean table with an added, renamed or reordered column gives the clean result or stops.

Naming its columns always gives the clean result. The tables are simulated.
"""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from support import mostly_slow

import mbtilib
from mbtilib import InputError
from mbtilib.sources.predictions import read_predictions
from mbtilib.sources.ratings import read_ratings

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
SEEDS = mostly_slow(range(8))
CHANGES_PER_SEED = 25
ADDED = ["", "Unnamed: 0", "index", "batch", "age", "confidence", "gold", "label", "score", "maria", "user_id", "text"]
RENAMED = {
    "item": ["id", "essay_id", "ITEM", "stimulus"],
    "rater": ["annotator", "user_id", "Coder", "who"],
    "rating": ["label", "Score", "rudeness"],
    "r3": ["maria", "R 3"],
    "id": ["user_id", "blogger", "ID", "author"],
    "text": ["essay", "body", "Posts"],
    "prediction": ["pred", "score", "gpt"],
    "trait": ["Trait", "dimension", "aspect"],
}


def changed(clean, answers, rng):
    """The table after one of the three changes, and each clean column's heading in it."""
    headings = {name: name for name in clean}
    change = rng.choice(["add", "rename", "reorder"])
    if change == "reorder":
        return clean[rng.permutation(clean.columns)], headings
    if change == "rename":
        old = str(rng.choice([name for name in clean if name in RENAMED]))
        headings[old] = str(rng.choice(RENAMED[old]))
        return clean.rename(columns=headings), headings
    n = len(clean)
    decoys = [np.arange(n), 1 + 3 * np.arange(n) // n, rng.random(n).round(2), answers, rng.permutation(answers)]
    table = clean.copy()
    heading = str(rng.choice([name for name in ADDED if name not in clean]))
    table.insert(rng.integers(len(clean.columns) + 1), heading, np.asarray(decoys[rng.integers(len(decoys))]))
    return table, headings


def check(read, clean, answers, options, seed, folder):
    """`options` gives the clean table's columns for each option."""
    rng = np.random.default_rng(seed)
    path = folder / "t.csv"
    clean.to_csv(path, index=False)
    expected = read(path)
    for _ in range(CHANGES_PER_SEED):
        table, headings = changed(clean, answers, rng)
        table.to_csv(path, index=False)
        with suppress(InputError):
            assert read(path) == expected, list(table)
        named = {option: [headings[name] for name in names] for option, names in options.items()}
        assert read(path, **named) == expected, list(table)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", ["wide", "long", "long with traits"])
def test_ratings(layout, seed, tmp_path):
    def read(path, **options):
        """The raters' names are left out, since one of them may have been changed."""
        panels = read_ratings(path, **options).values()
        return [sorted(panel.to_frame().astype(str).groupby("rater").agg(tuple).itertuples(False)) for panel in panels]

    rng = np.random.default_rng(seed)
    n = rng.integers(8, 30)
    grid = (rng.integers(1, 6, (n, 1)) + rng.integers(-1, 2, (n, 3))).clip(1, 5)
    clean = pd.DataFrame(grid, columns=["r1", "r2", "r3"])
    clean.insert(0, "item", [f"e{at}" for at in range(n)] if seed % 2 else 100 + 3 * rng.permutation(n))
    options = {"item": ["item"], "rating": ["r1", "r2", "r3"]}
    if layout != "wide":
        clean = clean.melt("item", var_name="rater", value_name="rating")
        options = {"item": ["item"], "rater": ["rater"], "rating": ["rating"]}
    if layout == "long with traits":
        clean = pd.concat([clean.assign(trait="wit"), clean.assign(trait="tact", rating=6 - clean["rating"])])
        options["trait_column"] = ["trait"]
    check(read, clean, clean[options["rating"][0]].to_numpy(), options, seed, tmp_path)


def users(rng, n=20):
    texts = [f"A few made-up words for the user who has the number {at}." for at in range(n)]
    labels = {trait: rng.uniform(1, 5, n).round(2) for trait in ("openness", "neuroticism")}
    return pd.DataFrame({"id": rng.permutation(n) + 1, "text": texts, **labels})


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("posts", [1, 3])
def test_corpora(posts, seed, tmp_path):
    def read(path, **options):
        corpus = mbtilib.read_corpus(path, **options)
        return corpus.soft.assign(text=corpus.texts).to_dict()

    clean = pd.concat([users(np.random.default_rng(seed))] * posts)
    options = {"id": ["id"], "text": ["text"], "traits": ["openness", "neuroticism"]}
    check(read, clean, clean["openness"].to_numpy(), options, seed, tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", ["wide", "long"])
def test_predictions(layout, seed, tmp_path):
    def read(path, **options):
        return sorted(read_predictions(path, corpus, **options).itertuples(index=False))

    rng = np.random.default_rng(seed)
    truth = users(rng)
    corpus = mbtilib.read_corpus(truth)
    clean = users(rng).drop(columns="text")
    answers = truth["openness"].to_numpy()
    options = {"item": ["id"], "prediction": ["openness", "neuroticism"]}
    if layout == "long":
        clean = clean.rename(columns={"id": "item"}).melt("item", var_name="trait", value_name="prediction")
        answers = np.concatenate([truth["openness"], truth["neuroticism"]])
        options = {"item": ["item"], "trait_column": ["trait"], "prediction": ["prediction"]}
    check(read, clean, answers, options, seed, tmp_path)
