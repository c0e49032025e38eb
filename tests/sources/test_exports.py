"""The same made-up ratings, as each tool would export them."""

import json

import numpy as np
import pandas as pd
import pytest
from command import cli
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import mbtilib
from mbtilib import InputError
from mbtilib.caller import listening
from mbtilib.labels.panels import one_panel
from mbtilib.sources import files

GRID = pd.DataFrame({"ann": [1, 2, 3, 1, 2, 3, 1, 3], "bo": [1, 2, 3, 1, 3, 3, 2, 3], "cy": [1, 2, 2, 1, 2, 3, 1, 3]})
KAPPA = fleiss_kappa(aggregate_raters(GRID.to_numpy())[0])
LONG = GRID.rename_axis(index="item", columns="rater").stack().reset_index(name="rating")
SHOWN = "the text that was shown to them, number " + LONG["item"].astype(str)
BY_RATER = GRID.T.rename(columns=lambda at: f"Q{at + 1}")


def read(path, **options):
    """Kappa on the levels of each trait, and the account of the reading."""
    lines = []
    with listening(lines.append):
        table = mbtilib.agreement(path, **options).coefficients
    kappas = table.query("statistic == 'fleiss kappa' and on == 'levels'")
    return dict(zip(kappas["trait"], kappas["estimate"], strict=True)), "\n".join(lines)


def saved(folder, content, suffix="csv"):
    path = folder / f"export.{suffix}"
    if suffix == "json":
        path.write_text(json.dumps(content, indent=1))
    else:
        content.to_csv(path, index=False)
    return path


def label_studio(choices=lambda rating: [str(rating)]):
    def annotation(rater, rating):
        result = [
            {"from_name": "tone", "type": "choices", "value": {"choices": choices(rating)}},
            {"from_name": "why", "type": "textarea", "value": {"text": ["no reason"]}},
        ]
        return {"completed_by": {"id": 1, "email": f"{rater}@example.org"}, "result": result, "was_cancelled": False}

    skipped = {"completed_by": 9, "result": [], "was_cancelled": True}
    return [
        {"id": at, "annotations": [*map(annotation, row.index, row), skipped], "drafts": [], "meta": {}, "data": {}}
        for at, row in GRID.iterrows()
    ]


def test_label_studio_json(tmp_path):
    kappas, said = read(saved(tmp_path, label_studio(), "json"))
    assert kappas == {"tone": pytest.approx(KAPPA)}
    assert "8 of 32 rows (cancelled)" in said and "8 items, 3 raters, levels 1 < 2 < 3" in said
    with pytest.raises(InputError, match="several values"):
        read(saved(tmp_path, label_studio(lambda _: ["1", "2"]), "json"))


@pytest.mark.parametrize("cell", ["{}", '[{{"rating": {}}}]'])
def test_label_studio_csv(tmp_path, cell):
    table = pd.DataFrame({"annotation_id": LONG.index, "annotator": LONG["rater"], "id": LONG["item"], "text": SHOWN})
    table = table.assign(lead_time=LONG.index / 7, created_at="2025-01-01", tone=LONG["rating"].map(cell.format))
    assert read(saved(tmp_path, table))[0] == {"tone": pytest.approx(KAPPA)}
    with pytest.raises(InputError, match="'batch' is the same for all the raters"):
        read(saved(tmp_path, table.assign(batch=LONG["item"] % 2)))
    assert list(read(saved(tmp_path, table.assign(wit=table["tone"])))[0]) == ["tone", "wit"]


def test_mturk_leaves_out_rejected_work(tmp_path):
    table = pd.DataFrame({"HITId": LONG["item"], "WorkerId": LONG["rater"], "AssignmentId": LONG.index})
    table = table.assign(**{"AssignmentStatus": "Approved", "Input.text": SHOWN, "Answer.tone": LONG["rating"]})
    spam = table.head(5).assign(**{"WorkerId": "bot", "AssignmentStatus": "Rejected", "Answer.tone": 3})
    path = saved(tmp_path, pd.concat([table, spam]))
    for options in {}, {"item": "hitid", "rater": "WorkerId", "rating": "Answer.*"}:
        kappas, said = read(path, **options)
        assert kappas == {"tone": pytest.approx(KAPPA)} and "5 of 29 rows (rejected)" in said


def test_qualtrics_loses_its_extra_headers_previews_and_unfinished_responses(tmp_path):
    table = BY_RATER.assign(StartDate="2025-01-01", Status="IP Address", Finished="True", ResponseId=BY_RATER.index)
    headers = pd.DataFrame([dict.fromkeys(table, "How warm?"), dict.fromkeys(table, '{"ImportId": "QID1"}')])
    headers.loc[0, "ResponseId"] = "Response ID"
    odd = table.head(2).assign(ResponseId=["R_8", "R_9"], Status=["Survey Preview", "0"], Finished=["True", "False"])
    kappas, said = read(saved(tmp_path, pd.concat([headers, table, odd])), rating="Q*")
    assert list(kappas.values()) == [pytest.approx(KAPPA)] and "previews" in said and "(unfinished)" in said


def test_goemotions_has_a_trait_for_each_emotion(tmp_path):
    table = pd.DataFrame({"text": SHOWN, "id": LONG["item"], "rater_id": LONG["rater"], "created_utc": 1.5e9})
    table = table.assign(example_very_unclear=False, joy=(LONG["rating"] > 2).astype(int), fear=LONG["item"] % 2)
    kappas, said = read(saved(tmp_path, pd.concat([table, table.head(1).assign(example_very_unclear=True, joy=1)])))
    assert kappas == pytest.approx({"joy": fleiss_kappa(aggregate_raters((GRID > 2).to_numpy())[0]), "fear": 1})
    assert "1 of 25 rows (marked very unclear)" in said


@pytest.mark.parametrize("year", [2023, 2025])
def test_lewidi(tmp_path, year):
    def record(row):
        ratings = row.astype(str).to_dict() if year == 2025 else ",".join(row.astype(str))
        return {"text": "x", "annotators": ",".join(row.index), "annotations": ratings, "soft_label": {"0": 0.5}}

    path = saved(tmp_path, {str(at): record(row) for at, row in GRID.iterrows()}, "json")
    assert list(read(path)[0].values()) == [pytest.approx(KAPPA)]


def test_parquet_and_its_limits(tmp_path, monkeypatch):
    path = tmp_path / "ratings.parquet"
    for table in LONG, LONG.set_index("item"), GRID.set_axis(["r1", "r2", "r3"], axis=1).reset_index(names="item"):
        table.to_parquet(path)
        assert list(read(path)[0].values()) == [pytest.approx(KAPPA)]
    monkeypatch.setattr(files, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="unpacks past"):
        read(path)
    path.write_text("item,rater,rating")
    with pytest.raises(InputError, match="not a readable Parquet"):
        read(path)


FORMS = BY_RATER.rename(columns="How warm? [{}]".format).reset_index(names="Name")
FORMS.insert(0, "Timestamp", ["2025/01/01", "2025/01/02", "2025/01/03"])


@pytest.mark.parametrize("headings", [["low", "mid", "high"], ["cat", "dog", "bird"], [1, 2, 3]])
def test_counts_are_not_taken_for_raters(tmp_path, headings):
    counts = pd.DataFrame(aggregate_raters(GRID.to_numpy())[0], columns=headings)
    with pytest.raises(InputError, match="counts of votes"):
        read(saved(tmp_path, counts.reset_index(names="item")), layout="raters-in-columns")


@pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
@pytest.mark.parametrize("fit", [mbtilib.paper_em, mbtilib.dawid_skene, mbtilib.graded_response])
def test_each_fitting_function_takes_the_columns_in_each_layout(fit):
    expected = fit(LONG).table["soft_label"].tolist()
    renamed = LONG.set_axis(["what", "who", "said"], axis=1).assign(doc=LONG["item"] // 2, line=LONG["item"] % 2)
    for table, options in (
        (renamed, {"item": "what", "rater": "who", "rating": "said"}),
        (renamed, {"item": "doc,line", "rater": "who", "rating": ["said"], "layout": "long"}),
        (GRID.assign(other=9), {"item": "row", "rating": "ann,bo,cy", "layout": "raters-in-columns"}),
        (BY_RATER.assign(age=30), {"rating": "Q*", "layout": "raters-in-rows"}),
    ):
        assert fit(table, **options).table["soft_label"].tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rating": "Z*"}, r"no column 'Z\*', which `rating` names"),
        ({"layout": "wide"}, "Unknown layout"),
        ({"item": "rater", "rater": "rater"}, "two of"),
    ],
)
def test_a_wrong_option_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        mbtilib.agreement(LONG, **options)


def test_the_commands_start_by_saying_how_they_read_the_file(tmp_path):
    path = saved(tmp_path, FORMS)
    for command in "agreement", "softlabels":
        done = cli(command, path, "--layout", "raters-in-rows", "--rater", "Name", "--rating", "How*")
        first, second, *_ = done.stderr.splitlines()
        assert done.returncode == 0 and "raters from Name" in first and "Left out: the column Timestamp" in first
        assert "8 items, 3 raters, levels 1 < 2 < 3" in second


@pytest.mark.parametrize("seed", range(6))
def test_integer_ids_keep_their_order_of_appearance_and_repeats_are_counted(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers([0, -2, 1], [40, 5, 4], (90, 3)), columns=["item", "rater", "rating"])
    table["item"] *= 10 ** (3 * (seed % 3))
    with pytest.raises(InputError, match=f" {table.duplicated(['item', 'rater']).sum()} ratings repeat"):
        one_panel(table)
    panel = one_panel(table, repeats="all")
    assert list(panel.items) == list(table["item"].unique())
    assert panel.to_frame().astype(int).equals(table)
