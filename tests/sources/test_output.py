"""No output replaces an input, bears another format's name, or fails without saying where."""

import errno
import os
from pathlib import Path

import pytest
from command import in_this_process
from support import snapshot

from mbtilib import InputError
from mbtilib.sources.output import check_folder, locked, write_text
from mbtilib.sources.ownership import check_csv_outputs, check_outputs


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder. It holds `ratings.csv`, and links that lead to it."""
    monkeypatch.chdir(tmp_path)
    Path("deep/down").mkdir(parents=True)
    Path("ratings.csv").write_text("item,r1,r2\n1,1,2\n2,2,2\n3,1,1\n")
    Path("soft.csv").symlink_to("ratings.csv")
    Path("hard.csv").hardlink_to("ratings.csv")
    Path("short").symlink_to("deep/down")
    return tmp_path


def refusal(code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code), "a scratch file")

    return refuse


@pytest.mark.parametrize("source", ["ratings.csv", "soft.csv", "deep/../hard.csv"])
@pytest.mark.parametrize(
    "out",
    ["new/../ratings.csv", "new/a/../../soft.csv", "new/../hard.csv", "new/../short/../../ratings.csv", "hard.csv"],
)
def test_every_path_to_an_input_is_refused(folder, source, out):
    with pytest.raises(InputError, match="is also an input"):
        check_outputs([Path(out)], {"ratings": [source]})
    assert not Path("new").exists()


def test_a_path_that_only_looks_like_the_input_is_written(folder):
    out = Path("new/../short/../ratings.csv")  # the link leads into `deep`
    check_outputs([out], "ratings.csv")
    write_text(out, "labels")
    assert Path("deep/ratings.csv").read_text() == "labels" != Path("ratings.csv").read_text()


def test_a_strangers_file_is_safe_behind_a_new_folder(folder):
    with pytest.raises(InputError, match="not written by mbtilib"):
        check_outputs([Path("new/../ratings.csv")], [], is_ours=lambda _: False)


@pytest.mark.parametrize("source", ["deep", "deep/predictions.csv"])
def test_the_partitions_beside_predictions_are_an_input(folder, source):
    for name in "predictions.csv", "splits.csv":
        Path("deep", name).touch()
    with pytest.raises(InputError, match="is also an input"):
        check_outputs([Path("deep/splits.csv")], source)


@pytest.mark.parametrize("second", ["new/../scores.csv", "Scores.csv"])
def test_two_outputs_cannot_be_one_file_on_any_system(folder, second):
    with pytest.raises(InputError, match="Two outputs"):
        check_outputs([Path("scores.csv"), Path(second)], [])


@pytest.mark.parametrize(
    "ending",
    ["xlsx", "XLS", "ods", "tsv", "json", "jsonl", "parquet", "csv.gz", "7z", "h5", "sas7bdat", "tex", "md", "html"],
)
def test_a_table_is_not_given_another_formats_ending(folder, ending):
    with pytest.raises(InputError, match=r"written as CSV.*labels\.csv"):
        check_csv_outputs([None, Path(f"labels.{ending}")], [])


@pytest.mark.parametrize(
    "command",
    [
        "softlabels ratings.csv --out",
        "agreement ratings.csv --out",
        "split --out",
        "split --report",
        "score ratings.csv --out",
        "score ratings.csv --entries",
        "compare ratings.csv --out",
        "calibrate ratings.csv --out",
        "features --out",
    ],
)
def test_no_command_writes_something_else_under_a_workbooks_name(folder, command):
    done = in_this_process(*command.split(), "labels.xlsx")
    assert done.returncode == 1 and "Error: " in done.stderr and "labels.xlsx" in done.stderr, done.stderr
    assert not Path("labels.xlsx").exists()


def test_endings_that_promise_no_other_format_are_written(folder):
    names = ["a", "b.CSV", "c.xlsx.csv", "d.txt", "e.out", "f.v2", "tol-0.01", "g.gpt-4o"]
    check_csv_outputs(list(map(Path, names)), [])
    for name in names:
        write_text(Path(name), "item\n")
    assert set(names) < set(snapshot(folder))


def test_a_new_folder_is_not_given_a_files_name(folder):
    Path("earlier.csv").mkdir()
    for name in "earlier.csv", "runs/gpt-4.1", "runs/llama3.instruct":
        check_folder(Path(name))
    for name in "labels.xlsx", "scores.CSV", "ratings.csv":
        with pytest.raises(InputError, match="Give a folder for `out`"):
            check_folder(Path(name))


def test_a_locked_file_is_named_and_stays_whole(folder, monkeypatch):
    before = snapshot(folder)
    monkeypatch.setattr(os, "replace", refusal(errno.EACCES))
    with pytest.raises(InputError, match=r"write ratings\.csv: Permission denied\. Close it.*`out`"):
        write_text(Path("ratings.csv"), "new")
    assert snapshot(folder) == before


def test_a_locked_file_is_found_before_anything_is_written(folder, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"write ratings\.csv: Permission denied"):
        patch.setattr(os, "open", refusal(errno.EACCES))
        check_outputs([Path("first.csv"), Path("ratings.csv")], [])


def test_a_read_only_folder_is_named(folder, monkeypatch):
    monkeypatch.setattr(os, "mkdir", refusal(errno.EROFS))
    with pytest.raises(InputError, match=r"write results.labels\.csv: Read-only.*`out`"):
        write_text(Path("results/labels.csv"), "new")
    with pytest.raises(InputError, match=r"write results: Read-only.*`out`"), locked(Path("results")):
        pass


def test_only_a_plain_file_is_replaced(folder):
    os.mkfifo("pipe")
    for name in "pipe", "deep", ".":
        with pytest.raises(InputError, match="is a folder or a device"):
            write_text(Path(name), "new")


def test_an_error_of_the_work_is_not_blamed_on_its_folder(folder):
    with pytest.raises(FileNotFoundError), locked(Path("results")):
        Path("absent.csv").read_text()
    with locked(Path("results")), pytest.raises(InputError, match="Another run"), locked(Path("results")):
        pass
