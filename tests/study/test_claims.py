import hashlib
import shutil
import sqlite3
from contextlib import closing
from itertools import chain, product
from pathlib import Path

import pandas as pd
import pytest
from command import cli
from evidence import numbers_lacking
from support import numbers

from mbtilib.runner.rebuild import rebuild
from mbtilib.sources import bundled
from mbtilib.study import claims
from mbtilib.study.claims import answers
from mbtilib.study.claims.row import Statement
from mbtilib.study.inputs import Inputs
from mbtilib.traits import DIMENSIONS


def ledger(inputs, sections=("quality", "soft-labels", "models", "dreaddit")):
    return pd.DataFrame([claim for section in sections for claim in claims.check(section, inputs)]).set_index("id")


@pytest.fixture(scope="module")
def ledger_inputs():
    """Inputs without the release, which only the ledger has used."""
    return Inputs(None)


@pytest.fixture(scope="module")
def offline(ledger_inputs):
    return ledger(ledger_inputs)


@pytest.mark.parametrize(
    ("printed", "value", "status"),
    [
        ("2.66", 2.6649, "reproduced"),
        ("2.63", 2.625, "reproduced"),
        ("73.36", 73.367, "differs"),
    ],
)
def test_a_number_must_round_to_the_printed_one(printed, value, status):
    assert Statement("a", "Table 1", "A number").number(printed, value).status == status


def test_every_data_table_figure_and_finding_is_there(offline):
    expected = {f"Table {n}" for n in (1, 2, 3, 4, 5, 9, 10)} | {f"Figure {n}" for n in range(5, 21)}
    assert offline.index.is_unique and len(offline) >= 100 and expected <= set(offline["source"])
    assert {id[:9] for id in offline.index if id.startswith("finding")} == {f"finding-{n}" for n in "12356789"}
    assert (offline.query("status in ('not run', 'not recomputable')")["note"] != "").all()


def test_what_reproduces_from_the_counts(offline):
    for pattern, cells in ("table-2/", 60), (r"table-4/.*/[A-Z]$", 24), ("table-5/baseline", 8):
        assert list(offline["status"][offline.index.str.match(pattern)]) == ["reproduced"] * cells
    assert list(offline.query("source == 'Figure 9' and status != 'reproduced'").index) == ["figure-9/hard/accuracy"]
    assert numbers(offline.loc["finding-8", "recomputed"]) == [1, 24, 2.76, 2.8, 4]


def test_the_simulated_example_never_feeds_the_ledger(ledger_inputs, offline):
    assert "corpus" not in vars(ledger_inputs)
    assert set(offline.loc[["algorithm-1", "finding-7", "table-3/incorrect-labels/twitter"], "status"]) == {"not run"}


def test_the_release_only_adds_to_the_offline_ledger(real, offline):
    online, ran = ledger(real), offline["status"] != "not run"
    pd.testing.assert_frame_equal(online[ran], offline[ran])
    assert list(online.loc[["algorithm-1", "table-3/incorrect-labels/twitter"], "status"]) == ["reproduced"] * 2
    assert online.query("status == 'not run'")["note"].str.contains("--logs").all()


@pytest.mark.slow
def test_each_claims_evidence_holds_its_numbers_and_other_evidence_does_not(real):
    sections = [claims.with_evidence(section, real) for section in claims.SECTIONS]
    checked, evidence = (list(chain(*parts)) for parts in zip(*sections, strict=True))
    tables = {id: each.table for each in evidence for id in each.claims}
    by_id = {claim.id: claim for claim in checked if claim.recomputed}
    assert tables.keys() == by_id.keys() and len({each.name for each in evidence}) == len(evidence)
    assert not {id: lacking for id, claim in by_id.items() if (lacking := numbers_lacking(claim, tables[id]))}
    for id, other in ("figure-9", "finding-2"), ("finding-5", "direction"), ("finding-7", "gate/E/I"):
        assert numbers_lacking(by_id[id], tables[other])


def test_committed_counts_and_example_are_what_make_data_writes(with_release, real, tmp_path, monkeypatch):
    monkeypatch.setattr("mbtilib.runner.rebuild.Inputs", lambda _: real)  # it has read the same release already
    rebuild(tmp_path / "data")
    for path in [*(bundled.DATA / "counts").glob("*.csv"), bundled.EXAMPLE]:
        assert path.read_bytes() == (tmp_path / "data" / path.relative_to(bundled.DATA)).read_bytes(), path.name


def test_the_ledger_neither_flatters_nor_accuses(offline):
    assert (offline.query("note.str.contains('cells as reported')")["status"] != "reproduced").all()
    assert ((offline["status"] == "differs") == (offline["weight"] != "")).all()
    assert list(offline.query("weight == 'major'").index) == ["finding-1"]
    expected = {
        "figure-9/hard/accuracy": "differs",
        "table-5/qwen2-7b/step-by-step/rank": "not recomputable",  # 2.875 if its ties are not ties, and that is 2.88
        "rq2/s-mae": "consistent",
        "finding-6": "reproduced",
        **dict.fromkeys(["finding-2", "finding-3", "finding-5", "figure-6", "figure-10"], "inconclusive"),
    }
    assert offline["status"][list(expected)].to_dict() == expected
    assert offline.loc["figure-9/hard/accuracy", "weight"] == "minor"
    assert offline.query("id.str.contains('rq1')")["kind"].tolist() == ["sentence"]


def mock_answers(reply):
    """Made-up answers of every system, from `reply(model, method, labels, user)`."""
    systems = bundled.reported("table-5")[["model", "method"]].drop_duplicates().to_numpy()
    rows = [
        (f"{model} {method} {labels}", model, method, labels, trait, user, reply(model, method, labels, user), "ok")
        for (model, method), labels, trait, user in product(systems, ["soft", "hard"], DIMENSIONS, range(40))
    ]
    return pd.DataFrame(rows, columns=["system", "model", "method", "labels", "trait", "item", "prediction", "status"])


def test_claims_about_answers_fail_on_even_ones_and_hold_on_biased_ones():
    def even(model, method, labels, user):
        return user % 2 if labels == "hard" else (2 + user % 5) / 8

    def biased(model, method, labels, user):
        if labels == "hard":
            return 1 if method in ("psycot", "step-by-step") else int(user % 5 > 0)
        if user == 0 or model.startswith("qwen"):
            return 0.5
        return 0 if method == "psycot" and user % 2 else 1 if model.startswith("llama") else (1 + 6 * (user % 2)) / 8

    assert "reproduced" not in {claim.status for claim in list(answers.check(mock_answers(even)))[1::2]}
    checked = list(answers.check(mock_answers(biased)))
    for evidence, claim in zip(checked[::2], checked[1::2], strict=True):
        assert claim.status == "reproduced", claim
        assert not numbers_lacking(claim, evidence.table)


def test_a_claim_about_answers_that_the_logs_lack_is_left_open():
    logged = mock_answers(lambda model, method, labels, user: user % 2)
    checked = {claim.id: claim for claim in list(answers.check(logged.query("method != 'psycot'")))[1::2]}
    assert checked["psycot-zero"].status == checked["figure-16"].status == "inconclusive"


@pytest.mark.slow
def test_made_up_logs_go_from_the_cache_to_the_pages_by_the_authors_rule(with_release, tmp_path, monkeypatch):
    """Mock logs in the authors' schema, in a copy of the project that expects them. The real ones were never met."""
    project, source = tmp_path / "project", tmp_path / "source"
    for name in "mbtilib", "data", "notebooks":
        shutil.copytree(bundled.ROOT / name, project / name, ignore=shutil.ignore_patterns("executed"))
    sums = pd.read_csv(project / "data/checksums.csv").set_index("path")
    sums = sums[(sums["part"] == "release") | sums.index.str.contains("round-[12]/")]
    for name in sums.query("part == 'logs'").index:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        reply = "[[5]], or on reflection [[9]]" if "/soft--" in name else "CHOICE: B"
        reply = {"soft--gpt-4o--psycot": "[[0]]", "hard--gpt-4o--psycot": "CHOICE: B."}.get(Path(name).stem, reply)
        with closing(sqlite3.connect(source / name)) as log, log:
            for table in (trait.replace("/", "") for trait in DIMENSIONS):
                log.execute(f"CREATE TABLE {table} (id INTEGER, messages, response, softlabel, hardlabel, labeltype)")
                rows = [(n, reply) for n in range(1, 287)]
                log.executemany(f"INSERT INTO {table} (id, response) VALUES (?, ?)", rows)
        sums.loc[name, "checksum"] = f"sha256:{hashlib.sha256((source / name).read_bytes()).hexdigest()}"
    sums.to_csv(project / "data/checksums.csv")
    monkeypatch.setenv("PYTHONPATH", str(project))
    for words in ["fetch", "--logs", "--from", source], ["run", "models", "-p", "formats", "png"]:
        done = cli(*words, cwd=tmp_path)
        assert done.returncode == 0, done.stderr

    out = tmp_path / "results"
    found = pd.read_csv(out / "claims.csv", index_col="id").query("section == 'models'")
    assert "not run" not in set(found["status"])
    # The mean E/I label is in the same bin as a 5, so the mock scores what the constant does; 126 of 286 users are I.
    assert found.loc["table-5/qwen2-7b/psycot/E/I/s_rmse", "recomputed"] == "2.663"
    assert found.loc["table-10/gpt-4o/few-shot/E/I/accuracy", "recomputed"] == f"{100 * 126 / 286:.3f}"
    assert float(found.loc["table-10/gpt-4o/psycot/E/I/accuracy", "recomputed"]) == 0
    assert found.loc["table-5/gpt-4o/psycot/E/I/s_rmse", "status"] == "inconclusive"
    table = pd.read_csv(out / "tables/table-05.csv").groupby("origin")["E/I s_rmse"]
    assert table.median()["rescored"] == pytest.approx(2.663, abs=1e-3) and table.median()["rescored, our reader"] > 5
    assert all(f"pole-bias-{method}.png" in (out / "index.html").read_text() for method in ("psycot", "few-shot"))
