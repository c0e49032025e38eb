"""The notebook for a user's own ratings, on panels of several kinds."""

import json

import krippendorff
import nbformat
import numpy as np
import pandas as pd
import pytest
from command import cli
from editing import run_edited, said
from reading import check_pages

import mbtilib

pytestmark = pytest.mark.slow
NOTEBOOK = "your-ratings.ipynb"


def run_on(folder, table, *words):
    """The terminal's output, and what the notebook says, for this table."""
    table.to_csv(folder / "mine.csv", index=False)
    done = cli("run", "your-ratings", "-p", "ratings", "mine.csv", "-p", "formats", "png", *words, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done, said(*nbformat.read(folder / "results/notebooks" / NOTEBOOK, 4).cells)


def methods_saved(folder):
    return {path.stem.removeprefix("softlabels-") for path in folder.glob("results/own/softlabels-*.csv")}


def skipped(folder):
    return [
        part["needs"] for part in json.loads((folder / "results/records/your-ratings.json").read_bytes())["skipped"]
    ]


def test_two_raters_on_a_slider_with_two_traits_and_missing_ratings(tmp_path, page):
    rng = np.random.default_rng(0)
    grids = {
        trait: (rng.uniform(20, 80, (30, 1)) + rng.normal([0, 10], 4, (30, 2))).round() for trait in ("wit", "$^$")
    }
    grids["wit"][:3, 1] = np.nan
    table = pd.concat(
        pd.DataFrame(grid, columns=["ann", "bo"]).assign(essay=[f"{n:03}" for n in range(30)], aspect=trait, age=30)
        for trait, grid in grids.items()
    )
    words = ["-p", "item", "essay", "-p", "rating", "ann,bo", "-p", "trait_column", "aspect", "-p", "scale", "0,100"]
    done, _ = run_on(tmp_path, table, *words)
    out = tmp_path / "results"
    assert "the column age" in done.stderr and "30 items" in done.stdout and "117 ratings" in done.stdout
    assert "release" not in done.stderr and "claim" not in done.stdout and "SIMULATED" not in done.stdout

    labels = pd.read_csv(out / "own/softlabels-vote.csv", dtype={"item": str})
    alpha = pd.read_csv(out / "tables/your-agreement.csv").query("on == 'interval'").set_index("trait")["estimate"]
    severity = pd.read_csv(out / "tables/your-raters.csv").query("rater == 'bo'").set_index("trait")["severity"]
    for trait, grid in grids.items():
        assert labels.query("trait == @trait")["soft_label"].tolist() == pytest.approx(np.nanmean(grid, axis=1) / 100)
        assert alpha[trait] == pytest.approx(krippendorff.alpha(grid.T, level_of_measurement="interval"))
        assert severity[trait] == pytest.approx(np.nanmean(grid[:, 1] - grid[:, 0]))
    assert labels["item"][7] == "007" and methods_saved(tmp_path) == {"vote", "graded", "dawid-skene", "paper"}

    check_pages(page, out)
    page.goto((out / "index.html").as_uri())
    assert not any(
        word in page.inner_text("main") for word in ("claim", "erdict", "release", "paper's", "sections did")
    )
    assert not [name for name in ("claims.csv", "claims.html", "gallery.csv") if (out / name).exists()]


def test_a_few_items_in_categories_by_unnamed_raters(tmp_path):
    given = {"a": "cat cat dog", "b": "dog dog", "c": "cat dog eel", "d": "eel eel eel"}
    table = pd.DataFrame([(item, x) for item, each in given.items() for x in each.split()], columns=["item", "rating"])
    _, text = run_on(tmp_path, table, "-p", "rater", "none")
    labels = pd.read_csv(tmp_path / "results/own/softlabels-vote.csv")
    assert labels["hard_label"].tolist() == ["cat", "dog", "tie", "eel"]
    assert labels["prob_cat"].tolist() == pytest.approx([2 / 3, 0, 1 / 3, 0])
    assert methods_saved(tmp_path) == {"vote"} and text.count("There are no labels by") == 3
    assert skipped(tmp_path)[:3] == ["levels with an order", "raters with names", "levels with an order"]
    assert "2 in all" in text and "fewer than 10 items" in text

    agreeing = pd.DataFrame({"item": list("abc"), "r1": [1, 2, 3], "r2": [1, 2, 3]})
    _, text = run_on(tmp_path, agreeing, "-p", "unordered", "true", "-p", "method", "dawid-skene")
    assert methods_saved(tmp_path) == {"vote", "dawid-skene"} and "raters with names" not in skipped(tmp_path)
    assert "0 in all" in text and "never disagree" in text


def test_with_no_file_all_is_marked_as_simulated_and_a_dropped_rater_is_gone(tmp_path):
    edit = "datasets.ratings(simulated=True)", "datasets.ratings(simulated=True).query('rater != \"R3\"')"
    executed = run_edited(tmp_path, NOTEBOOK, edit)
    assert "SIMULATED" in said(*executed.cells) and "R3" not in said(*executed.cells)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    for path in tmp_path.glob("results/*/*.csv"):
        assert set(pd.read_csv(path)["data"]) == {"simulated"}, path.name
    assert set(pd.read_csv(tmp_path / "results/own/softlabels-graded.csv")["ratings"]) == {2}


@pytest.mark.slow
def test_a_big_five_project_with_missing_ratings_a_careless_rater_and_two_systems(tmp_path):
    rng = np.random.default_rng(0)
    traits = ["openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism"]
    truth = pd.DataFrame(rng.normal(3, 0.9, (120, 5)), pd.RangeIndex(120, name="item"), traits)
    noise = {"r1": 0.7, "r2": 0.7, "r3": 0.7, "r4": 0.7, "careless": 5}
    rated = pd.concat({name: truth + rng.normal(0, sd, truth.shape) for name, sd in noise.items()}, names=["rater"])
    rated.round().clip(1, 5).mask(rng.random(rated.shape) < 0.25).to_csv(tmp_path / "ratings.csv")
    guesses = {
        name: (truth + rng.normal(0, sd, truth.shape)).clip(1, 5) for name, sd in {"good": 0.2, "poor": 3}.items()
    }
    pd.concat(guesses, names=["system"]).to_csv(tmp_path / "guesses.csv")
    given = {"ratings": str(tmp_path / "ratings.csv"), "predictions": str(tmp_path / "guesses.csv"), "formats": "png"}
    out = tmp_path / "results"
    with pytest.raises(mbtilib.InputError, match="prediction_scale"):
        mbtilib.run(["your-ratings"], given, out=out)
    mbtilib.run(["your-ratings"], given | {"prediction_scale": "1,5"}, out=out)

    cells = nbformat.read(out / "notebooks/your-ratings.ipynb", 4).cells
    (doubtful,) = (said(cell) for cell in cells if "by_rater.head" in cell.source)
    assert doubtful.index("careless") < min(doubtful.index(f"r{at}") for at in range(1, 5))
    assert list(pd.read_csv(out / "tables/your-reliability.csv")["trait"]) == traits
    labels = pd.read_csv(out / "own/labels-with-intervals.csv", index_col=["item", "trait"])
    true = ((truth.stack().clip(1, 5) - 1) / 4).reindex(labels.index)
    assert 0.9 < true.between(labels["low"], labels["high"]).mean() < 0.995
    versus = pd.read_csv(out / "tables/your-one-more-rater.csv", index_col="system")
    assert versus.loc["good", "low"] > 0 > versus.loc["poor", "gap"]
    ranking = pd.read_csv(out / "tables/your-ranking.csv")
    assert len(ranking) == 4 + 5 and (ranking["good"] > ranking["poor"]).all()
