import re
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from support import numbers

from mbtilib.runner.rebuild import rebuild
from mbtilib.sources import bundled, release
from mbtilib.study import claims
from mbtilib.study.claims.row import number
from mbtilib.study.inputs import Inputs
from mbtilib.traits import DIMENSIONS


def ledger(inputs, sections=("quality", "soft-labels", "models", "dreaddit")):
    return pd.DataFrame([claim for section in sections for claim in claims.check(section, inputs)]).set_index("id")


@pytest.fixture(scope="module")
def offline(counted):
    return ledger(counted)


@pytest.mark.parametrize(
    ("printed", "value", "status"),
    [
        ("2.66", 2.6649, "reproduced"),
        ("2.63", 2.625, "reproduced"),
        ("73.36", 73.367, "differs"),
        ("7", None, "not run"),
    ],
)
def test_a_number_must_round_to_the_printed_one(printed, value, status):
    assert number("id", "source", "claim", printed, value).status == status


def test_every_data_table_figure_and_finding_is_there(offline):
    expected = {f"Table {n}" for n in (1, 2, 3, 4, 5, 9, 10)} | {f"Figure {n}" for n in range(5, 21)}
    assert offline.index.is_unique and len(offline) >= 100 and expected <= set(offline["source"])
    assert {id[:9] for id in offline.index if id.startswith("finding")} == {f"finding-{n}" for n in range(1, 10)}
    assert (offline.query("status in ('not run', 'not recomputable')")["note"] != "").all()


def test_what_reproduces_from_the_counts(offline):
    for pattern, cells in ("table-2/", 60), (r"table-4/.*/[A-Z]$", 24), ("table-5/baseline", 8):
        assert list(offline["status"][offline.index.str.match(pattern)]) == ["reproduced"] * cells
    assert list(offline.query("source == 'Figure 9' and status != 'reproduced'").index) == ["figure-9/hard/accuracy"]
    assert numbers(offline.loc["finding-8", "recomputed"]) == [1, 24, 2.76, 2.8, 0]


def test_the_simulated_example_never_feeds_the_ledger():
    inputs = Inputs(None)
    found = ledger(inputs)
    assert "corpus" not in vars(inputs)
    assert set(found.loc[["algorithm-1", "finding-7", "table-3/incorrect-labels/twitter"], "status"]) == {"not run"}


def test_the_release_only_adds_to_the_offline_ledger(real, offline):
    online, ran = ledger(real), offline["status"] != "not run"
    pd.testing.assert_frame_equal(online[ran], offline[ran])
    assert list(online.loc[["algorithm-1", "table-3/incorrect-labels/twitter"], "status"]) == ["reproduced"] * 2
    assert online.query("status == 'not run'")["note"].str.contains("--logs").all()


def test_committed_counts_and_example_are_what_make_data_writes(with_release, tmp_path):
    rebuild(tmp_path / "data")
    for path in [*(bundled.DATA / "counts").glob("*.csv"), bundled.EXAMPLE]:
        assert path.read_bytes() == (tmp_path / "data" / path.relative_to(bundled.DATA)).read_bytes(), path.name


def test_benchmark_logs_are_rescored(with_release, monkeypatch):
    """Mock logs in the authors' schema: always 5, or always choice B. The real logs have not met this code."""
    for name in release.registry("logs"):
        (with_release / name).parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(with_release / name)) as log, log:
            for table in (re.sub("/", "", trait) for trait in DIMENSIONS):
                log.execute(
                    f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, messages, response, softlabel, hardlabel, "
                    "labeltype)"
                )
                reply = "[[5]]" if "/soft--" in name else "CHOICE: B"
                log.executemany(
                    f"INSERT INTO {table} (id, response) VALUES (?, ?)", [(n, reply) for n in range(1, 287)]
                )
    monkeypatch.setattr(release, "cached", lambda part: with_release)
    inputs = Inputs(with_release)
    found = ledger(inputs, ["models"])
    assert "not run" not in set(found["status"])
    # The mean E/I label is in the same bin as a 5, so the mock scores what the constant does; 126 of 286 users are I.
    assert found.loc["table-5/qwen2-7b/psycot/E/I/s_rmse", "recomputed"] == "2.663"
    assert float(found.loc["table-10/gpt-4o/few-shot/E/I/accuracy", "recomputed"]) == pytest.approx(
        100 * 126 / 286, abs=1e-3
    )
    assert inputs.scores().query("origin == 'rescored'").groupby(["model", "method"]).ngroups == 24
