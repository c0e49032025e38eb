"""Figures at the sizes of a paper: nothing is clipped, nothing overlaps, and no text is too small."""

import re
import zlib
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from figure_tables import FIGURES, table_of
from matplotlib.figure import Figure
from matplotlib.text import Text

import mbtilib
from mbtilib import DataWarning, InputError, datasets, plots
from mbtilib.study import diagrams
from mbtilib.study.section import Section

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::mbtilib.DataWarning")
every_plot = pytest.mark.parametrize(("plot", "name"), [each[:2] for each in FIGURES], ids=[f[1] for f in FIGURES])
NAMES = ["LSA+SVR", "RoBERTa-large, fine-tuned on all of the posts (ours)", "costs $5 or $6_000", "my_model"]
BOARD = pd.DataFrame({"system": NAMES, "trained": True, "users": 286, "value": [2.5, 2.6, 2.7, 2.9], "constant": 2.8})


@pytest.fixture(autouse=True)
def close():
    with plt.rc_context():
        yield
    plt.close("all")


def printed(figure):
    """Each text that a drawing of the figure really puts on the page, with its box."""
    found, draw = {}, Text.draw

    def watched(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found[text] = text.get_window_extent(renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", watched)
        figure.draw_without_rendering()
    return found


def faults(figure):
    boxes = {text: box.padded(-0.6) for text, box in printed(figure).items()}
    found = [f"small: {text}" for text in boxes if text.get_fontsize() < 7]
    found += [f"clipped: {text}" for text, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4]
    found += [f"overlap: {a}, {b}" for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
    found += [f"collapsed: {ax}" for ax in figure.axes if min(ax.bbox.size) < 0.3 * figure.dpi and ax.get_navigate()]
    legends = filter(None, [*figure.legends, *(ax.get_legend() for ax in figure.axes)])
    return found + ["hidden" for each in legends for ax in figure.axes if each.get_window_extent().overlaps(ax.bbox)]


@pytest.fixture
def saved(monkeypatch):
    """The faults of each figure at the moment when it is saved."""
    found, savefig = [], Figure.savefig

    def watched(figure, *arguments, **options):
        found.append(faults(figure))
        savefig(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", watched)
    return found


def measured(path):
    """A PDF's width in inches and its smallest type in points, once its fonts are seen to be TrueType."""
    content = path.read_bytes()
    assert b"/FontFile2" in content and b"/Type3" not in content, path.name
    page = zlib.decompress(re.search(rb"stream\n(.*?)\nendstream", content, re.DOTALL)[1])
    width = float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content)[1]) / 72
    return round(width, 3), min(map(float, re.findall(rb"/F\d+ ([\d.]+) Tf", page)))


def words(texts):
    return ["".join(text.get_text().split()) for text in texts]


def test_the_check_sees_each_kind_of_fault():
    figure, ax = plt.subplots(figsize=(2, 0.35))
    ax.text(0, 0, "a label that is far too long for this figure to hold", size=6, label="a")
    ax.legend(ax.plot([0, 1]), ["line"])
    assert {fault.split(":")[0] for fault in faults(figure)} == {"small", "clipped", "overlap", "collapsed", "hidden"}


def test_a_leaderboard_fits_one_column_with_its_names_as_given():
    figure, ax = plt.subplots(figsize=(3.03, 2.2))
    plots.leaderboard(BOARD, ax)
    assert not faults(figure) and tuple(figure.get_size_inches()) == (3.03, 2.2) and ax.bbox.width > figure.dpi
    assert words(ax.get_yticklabels()) == ["".join(name.split()) for name in NAMES]
    assert not any(text.get_parse_math() for text in ax.get_yticklabels())


@pytest.mark.slow
@every_plot
def test_every_plot_fits_given_axes_in_one_column(plot, name):
    count = np.size(plot(table_of(name)))
    tall = {"table-05-s-rmse": 3.6, "figure-06": 2.4}.get(name, 1.7)
    figure, axes = plt.subplots(count, figsize=(3.03, max(2.2, tall * count)))
    plot(table_of(name), axes)
    assert not faults(figure)


@pytest.mark.slow
@every_plot
def test_every_plot_is_saved_legibly_in_the_narrowest_column_and_page(plot, name, saved, tmp_path):
    axes = plot(table_of(name))
    for venue, width, inches in ("acl", "column", 3.03), ("neurips", "page", 5.5):
        assert measured(plots.save(axes, tmp_path / "a.pdf", venue=venue, width=width)) == (inches, 7)
    assert saved == [[], []]


@pytest.mark.slow
def test_the_tables_by_source_fit_one_column(with_release, saved, tmp_path):
    labels = datasets.tidy()
    guesses = {"LSA+SVR": 0.4 + labels["soft_label"] / 5, "mine": 0.3 + labels["disagreement"].rank(pct=True) / 2}
    predictions = pd.concat(labels[["item", "trait"]].assign(system=s, prediction=p) for s, p in guesses.items())
    agreed = mbtilib.agreement(datasets.ratings().merge(datasets.users()), by="source")
    for axes in [
        plots.leaderboard(mbtilib.score(predictions, by="source").leaderboard()),
        plots.differences(mbtilib.compare(predictions, by="source")),
        plots.kappa(agreed.coefficients),
        plots.rater_accuracy(agreed.raters),
    ]:
        plots.save(axes, tmp_path / "a.png")
        assert any("PANDORA" in text.get_text() for text in printed(np.ravel(axes)[0].figure))
    assert not any(saved)


@pytest.mark.slow
def test_every_figure_of_the_study_has_the_venues_width_and_no_small_text(study_results):
    sizes = {path.stem: measured(path) for path in study_results.glob("figures/*.pdf")}
    assert len(sizes) > 30 and {width for width, _ in sizes.values()} == {3.03, 6.3}
    assert not {name for name, (_, smallest) in sizes.items() if smallest < 7}


@pytest.mark.slow
@pytest.mark.parametrize(("venue", "widths"), [("ieee", [3.5, 7.16]), ("neurips", [5.5, 5.5]), ("2.5,5", [2.5, 5])])
def test_a_notebook_draws_its_figures_at_its_venues_widths(venue, widths, saved, tmp_path):
    study = Section("start", {"out": str(tmp_path), "offline": True, "formats": ["pdf"], "venue": venue})
    _, own = plt.subplots()
    own.set_xlabel("A label of the notebook's own, which is too long for a narrow column", size=4)
    study.figure("narrow", own, BOARD, "Title", simulated=True, warning="This caution also takes a good deal of room.")
    study.figure("wide", plots.stress(table_of("figure-09")), BOARD, "Title")
    assert [measured(tmp_path / f"figures/{name}.pdf") for name in ("narrow", "wide")] == [(each, 7) for each in widths]
    assert not any(saved)


def test_a_leaderboard_names_its_own_metric_and_refuses_several():
    corpus = pd.DataFrame({"item": list("abcd"), "text": "x", "E/I": [0, 0.2, 0.8, 1]})
    scores = mbtilib.score(pd.DataFrame({"item": list("abcd"), "E/I": [0.1, 0.1, 0.6, 0.9]}), corpus)
    assert "accuracy" in plots.leaderboard(scores.leaderboard("pole_accuracy")).get_xlabel().lower()
    assert ".leaderboard()" in repr(scores)
    with pytest.raises(InputError, match="several metrics"):
        plots.leaderboard(scores.summary)


def test_differences_of_one_test_get_a_row_each():
    gaps = pd.DataFrame({"source": ["north", "south"], "trait": "mean", "test": "binomial", "estimate": [0.1, 0.2]})
    (ax,) = plots.differences(gaps)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["north", "south"]


def test_a_plot_follows_the_size_in_the_users_style():
    with plt.rc_context({"figure.figsize": (4, 3)}):
        assert tuple(plots.leaderboard(BOARD).figure.get_size_inches()) == (4, 3)


def test_a_plot_leaves_the_users_other_axes_and_later_changes_alone():
    figure, (theirs, ours) = plt.subplots(1, 2, figsize=(6.3, 2.2))
    theirs.set_xlabel("Theirs", size=14)
    plots.leaderboard(BOARD, ours).set_title("Added later")
    assert theirs.xaxis.label.get_fontsize() == 14 and not faults(figure)
    figure.tight_layout()


def test_panels_fit_a_subfigure():
    figure = plt.figure(figsize=(3.03, 4), layout="constrained")
    plots.baseline(table_of("baseline"), figure.subfigures(2)[0].subplots(1, 2))
    assert not faults(figure)


def test_a_plot_warns_if_its_rows_cannot_fit():
    many = BOARD.iloc[[0] * 12].assign(system=range(12))
    with pytest.warns(DataWarning, match="more room"):
        plots.leaderboard(many, plt.figure(figsize=(3, 1.2)).add_axes((0.2, 0.4, 0.7, 0.5)))


def test_any_figure_is_saved_at_the_asked_size_and_stays_as_it_was(saved, tmp_path):
    figure, ax = plt.subplots(figsize=(8, 4))
    ax.set_xlabel("Tiny", size=3)
    assert measured(plots.save(ax, tmp_path / "new/a.pdf", venue=(3.25, 6.75), height=2)) == (3.25, 7)
    assert saved == [[]] and plt.get_fignums() == [figure.number] and plt.rcParams["pdf.fonttype"] == 3
    assert tuple(figure.get_size_inches()) == (8, 4) and ax.xaxis.label.get_fontsize() == 3


@pytest.mark.slow
def test_the_legend_of_a_seaborn_grid_stays_beside_its_panels(saved, tmp_path):
    plots.save(sns.relplot(BOARD, x="value", y="users", col="trained", hue="constant"), tmp_path / "a.png")
    assert saved == [[]]


def test_a_save_that_is_refused_or_fails_keeps_the_old_file(tmp_path, monkeypatch):
    (file := tmp_path / "a.pdf").write_text("old")
    ax = Figure((3, 2)).add_axes((0.2, 0.2, 0.7, 0.7))
    for wrong, message in [
        ({"plot": BOARD}, "nothing to save"),
        ({"path": tmp_path / "a.doc"}, "file ending"),
        ({"venue": "nature"}, "acl, ieee, neurips"),
        ({"width": 3}, "column"),
        ({"height": 200}, "inches"),
    ]:
        with pytest.raises(InputError, match=message):
            plots.save(**{"plot": ax, "path": file} | wrong)
    monkeypatch.setattr(Figure, "savefig", lambda _, path, **__: path.write_text("half") / 0)
    with pytest.raises(ZeroDivisionError):
        plots.save(ax, file)
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == "old"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dimensions", "workflow", "leakage"])
def test_a_diagram_is_legible_on_any_page(name, saved, tmp_path):
    axes, _ = diagrams.draw(name)
    for page in 4.8, 5.5, 6.3, 7.16:
        assert measured(plots.save(axes, tmp_path / "a.pdf", venue=(3, page), width="page")) == (page, 7)
    assert not any(saved)


@pytest.mark.slow
def test_the_leakage_diagram_marks_what_the_audit_finds_and_calls_each_post_invented():
    cards, table = diagrams.draw("leakage")
    posts = pd.DataFrame({"id": table["kind"], "text": table["before"] + table["marked"] + table["after"]})
    spans = mbtilib.audit(posts).spans.query("id == kind and kind != 'short'")
    assert dict(zip(spans["kind"], spans["text"], strict=True)) | {"short": "Same here."} == dict(
        zip(table["kind"], table["marked"], strict=True)
    )
    assert all("Inventedpost:" in words(card.texts) for card in cards)


def size_on_the_slide(path):
    """The width in inches and the smallest type in points of a PDF whose page is enlarged."""
    width, smallest = measured(path)
    page = zlib.decompress(re.search(rb"stream\n(.*?)\nendstream", path.read_bytes(), re.DOTALL)[1])
    factor = float(re.search(rb"([\d.]+) 0 0 \1 0 0 cm", page)[1])
    return width, round(smallest * factor)


def test_a_figure_for_slides_fills_one_in_large_type_in_every_format(saved, tmp_path):
    ax = plots.leaderboard(BOARD)
    before = tuple(ax.figure.get_size_inches())
    assert size_on_the_slide(plots.save(ax, tmp_path / "a.pdf", venue="slides")) == (12, 20)
    assert plt.imread(plots.save(ax, tmp_path / "a.png", venue="slides")).shape[:2] == (1200, 2400)
    assert 'width="864pt" height="288pt"' in plots.save(ax, tmp_path / "a.svg", venue="slides", height=4).read_text()
    assert saved == [[], []] and tuple(ax.figure.get_size_inches()) == before
    with pytest.raises(InputError, match="png, pdf or svg"):
        plots.save(ax, tmp_path / "a.eps", venue="slides")
    with pytest.raises(InputError, match="for figures"):
        mbtilib.to_latex(BOARD, venue="slides")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["random-ratings", "confusion", "figure-06"])
def test_a_full_figure_gets_smaller_type_on_a_slide_so_that_nothing_overlaps(name, saved, tmp_path):
    (plot,) = [each[0] for each in FIGURES if each[1] == name]
    plots.save(plot(table_of(name)), tmp_path / "a.png", venue="slides")
    assert saved == [[]]


@pytest.mark.slow
def test_a_figure_that_is_too_full_for_a_lecture_hall_says_so(tmp_path):
    many = pd.concat(BOARD.assign(system=[f"{name}{n}" for name in "abcd"]) for n in range(8))
    with pytest.warns(DataWarning, match="fewer rows"):
        plots.save(plots.leaderboard(many), tmp_path / "a.png", venue="slides")


def test_a_notebook_draws_its_own_figures_for_slides_too(tmp_path):
    study = Section("start", {"out": str(tmp_path), "offline": True, "formats": ["pdf"], "venue": "slides"})
    _, own = plt.subplots(figsize=(5, 2))
    own.set_xlabel("A label")
    study.figure("own", own, BOARD, "Title", simulated=True)
    width, smallest = size_on_the_slide(tmp_path / "figures/own.pdf")
    assert width == 12 and smallest >= 18
    assert r"[width=\linewidth]" in (tmp_path / "figures/own.tex").read_text()
