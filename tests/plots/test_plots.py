import re
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from figure_tables import FIGURES, table_of
from matplotlib.collections import FillBetweenPolyCollection
from matplotlib.text import Text

from mbtilib import InputError, datasets, plots
from mbtilib.labels import tables as label_tables
from mbtilib.plots import drawing, panels

TABLE = pd.DataFrame({"name": list("abb"), "hue": list("xxy"), "value": [1, 2, 3], "low": [0, 1, 2], "high": [2, 4, 5]})


@pytest.fixture(autouse=True)
def close():
    yield
    plt.close("all")


def drawn(axes):
    """Every number that a mark on these axes stands for."""
    parts = []
    for ax in np.ravel(axes):
        parts += [line.get_xydata() for line in ax.lines] + [[bar.get_height()] for bar in ax.patches]
        parts += [each.get_offsets() if each.get_array() is None else each.get_array() for each in ax.collections]
        parts += [band.get_paths()[0].vertices for band in ax.findobj(FillBetweenPolyCollection)]
    return np.concatenate([np.ravel(part) for part in parts]).astype(float)


@pytest.fixture(scope="module", params=FIGURES, ids=[each[1] for each in FIGURES])
def figure(request):
    """One drawing of a figure's table on new axes, with the table and the settings as they were before and after."""
    plot, name, column = request.param
    table = table_of(name)
    before, settings = table.copy(), dict(plt.rcParams)
    axes = np.ravel(plot(table))
    opened = len(plt.get_fignums())
    plt.close("all")
    settings = settings, dict(plt.rcParams)
    return SimpleNamespace(
        plot=plot, table=table, column=column, before=before, axes=axes, opened=opened, settings=settings
    )


def test_every_public_plot_has_a_table_to_draw():
    assert {plot.__name__ for plot, _, _ in FIGURES} == set(plots.__all__) - {"save"}


def test_a_figures_table_redraws_it_on_new_axes_or_the_given_ones(figure, monkeypatch):
    monkeypatch.setattr(panels, "fit", lambda *_, **__: None)  # which is slow, and has tests of its own
    _, given = plt.subplots(1, len(figure.axes))
    assert list(np.ravel(figure.plot(figure.table, ax=given))) == list(np.ravel(given))
    assert figure.opened == 1 and len(plt.get_fignums()) == 1
    assert np.isclose(figure.table[figure.column].dropna().to_numpy()[:, None], drawn(given)).any(axis=1).all()
    assert figure.table.equals(figure.before)


def test_the_wrong_table_is_refused_with_the_columns_that_it_lacks(figure):
    with pytest.raises(InputError, match=f"needs: {figure.column}\\. It has"):
        figure.plot(figure.table.drop(columns=figure.column))
    with pytest.raises(InputError, match=f"has text in: {figure.column}"):
        figure.plot(figure.table.assign(**{figure.column: "high"}))
    with pytest.raises(InputError, match="no rows"):
        figure.plot(figure.table[:0])
    assert not plt.get_fignums()


def test_a_figure_is_drawn_for_print_in_words_and_changes_no_setting(figure):
    before, after = figure.settings
    assert after == before
    axes = figure.axes
    sheet = axes[0].figure
    sheet.draw_without_rendering()
    assert sheet.get_figwidth() in (3.03, 6.3) and not sheet.get_suptitle()
    texts = [text for text in sheet.findobj(Text) if text.get_visible() and text.get_text()]
    assert min(text.get_fontsize() for text in texts) >= 7
    assert not [text for text in texts if re.search(r"[a-z]_[a-z]|psycot|dawid|tfidf|llama3|gpt-", text.get_text())]
    for box in (legend.get_window_extent() for legend in sheet.legends):
        assert box.x0 >= 0 and box.x1 <= sheet.bbox.x1 and not any(box.overlaps(ax.bbox) for ax in axes)
    assert not any(ax.get_legend() for ax in axes)


def test_a_column_may_be_in_the_index_and_an_interval_needs_both_ends():
    table = pd.DataFrame({"kind": ["link"], "source": "forum", "share": 0.3})
    assert list(plots.audit(table.set_index("kind")).lines[-1].get_xdata()) == [0.3]
    for wrong, message in (table.assign(low=0.2), "needs: high"), (table["share"], "takes a DataFrame"):
        with pytest.raises(InputError, match=message):
            plots.audit(wrong)


def test_too_few_axes_are_refused():
    with pytest.raises(InputError, match="4 panels"):
        plots.rater_accuracy(datasets.reported("table-2"), plt.gca())


def test_bars_and_dots_draw_the_table_on_the_given_axes():
    _, (left, right) = plt.subplots(1, 2)
    assert [bar.get_height() for bar in drawing.bars(TABLE, "name", "value", "hue", left).patches] == [1, 2, 3]
    assert [list(line.get_xdata()) for line in drawing.dots(TABLE, "name", "value", "hue", right).lines] == [
        [1, 2],
        [3],
    ]
    assert list(right.collections[1].get_segments()[0][:, 0]) == [2, 5] and round(right.lines[1].get_ydata()[0]) == 1


def test_figure_6_shows_every_pattern_and_user(counted):
    table = label_tables.mapping(counted.fits["E/I"])
    left, right = plots.mapping(table)
    labels = np.concatenate([points.get_offsets()[:, 1] for points in left.collections if len(points.get_offsets())])
    assert (
        sorted(labels) == list(table["soft_label"].dropna()) and sum(bar.get_height() for bar in right.patches) == 286
    )


def names(axes):
    return [text.get_text() for text in np.ravel(axes)[0].get_yticklabels()]


def key(axes):
    return [text.get_text() for text in np.ravel(axes)[0].figure.legends[0].texts]


def test_kappa_leaves_out_alpha_and_gives_each_group_a_row():
    table = pd.DataFrame({"site": list("ppqq"), "trait": "E/I", "on": "poles", "estimate": [0.1, 0.2, 0.3, 0.4]})
    table["statistic"] = ["fleiss kappa", "krippendorff alpha"] * 2
    ax = plots.kappa(table.astype({"site": "category", "on": "category"}))
    assert list(ax.lines[-1].get_xdata()) == [0.1, 0.3] and names(ax) == ["E/I, p", "E/I, q"]
    with pytest.raises(InputError, match="no rows for kappa"):
        plots.kappa(table[1::2])


def test_a_leaderboard_by_group_has_a_row_and_a_constant_for_each_group():
    table = pd.DataFrame({"age": [20.0, 20.0, 30.0, 30.0], "system": ["LSA+SVR", "mine", "mine", "LSA+SVR"]})
    ax = plots.leaderboard(table.assign(trained=True, users=[9, 9, 5, 5], value=[1, 2, 3, 4], constant=[5, 5, 6, 6]))
    assert names(ax) == ["20.0", "30.0"] and key(ax) == ["The constant", "LSA+SVR", "mine"]
    assert [list(line.get_xdata()) for line in ax.lines] == [[6, 6], [5, 5], [1, 4], [2, 3]]
    assert [list(line.get_ydata()) for line in ax.lines[:2]] == [[0, 0.5], [0.5, 1]]  # the first group is at the top


def test_differences_by_group_get_a_marker_each():
    table = pd.DataFrame({"site": ["p", "q"], "trait": "E/I", "test": "binomial", "estimate": [0.1, 0.2]})
    (ax,) = plots.differences(pd.concat([table, table.assign(test="averaged t")]))
    assert key(ax) == ["p", "q"] and (ax.lines[1].get_ydata() != ax.lines[2].get_ydata()).all()


def test_a_runs_name_is_printed_as_given_and_its_origin_is_a_note():
    row = {"model": "LSA+SVR", "method": "other", "trait": "E/I", "metric": "s_rmse", "value": 2.6, "constant": 2.8}
    axes = plots.against_constant(pd.DataFrame([row]).assign(origin="your run, n = 71"))
    assert names(axes) == ["LSA+SVR [1]"] and key(axes)[-1] == "[1] your run, n = 71"


def test_a_users_traits_raters_and_groups_are_printed_as_given_even_if_they_are_our_codes_elsewhere():
    table = pd.DataFrame({"trait": "style", "level": "weak", "rater": ["guide", "welch"], "accuracy": 0.9})
    axes = plots.rater_accuracy(table)
    assert (axes[0].get_title(), names(axes), key(axes)[:2]) == ("style", ["weak"], ["guide", "welch"])
    groups = pd.DataFrame({"condition": ["hard", "constant"], "trait": "accuracy", "test": "binomial", "estimate": 0.1})
    axes = plots.differences(groups)
    assert (axes[0].get_title(), names(axes)) == ("accuracy", ["hard", "constant"])


def test_a_system_is_spelt_only_if_its_whole_name_is_one_of_our_codes():
    systems = ["stack+traits", "gpt-4o psycot+calibrated", "text+style", "final answer", "kaggle"]
    board = pd.DataFrame({"system": systems, "trained": True, "users": 9, "value": 1.0, "constant": 2.0})
    printed = [" ".join(name.split()) for name in names(plots.leaderboard(board))]
    assert printed == ["Stack + traits", "GPT-4o PsyCoT + calibrated", "text+style", "final answer", "kaggle"]


def test_sizes_of_almost_equal_power_share_one_curve():
    table = pd.DataFrame({"entries": [72, 286, 300] * 2, "lead": [0] * 3 + [10] * 3, "power": np.linspace(0, 1, 6)})
    assert key(plots.power(table))[1:] == ["72 entries", "286 and 300 entries"]
