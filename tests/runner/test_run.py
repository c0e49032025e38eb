"""The runner, on small made-up notebooks."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from command import cli, in_this_process
from filelock import FileLock
from support import snapshot, write_notebook

import mbtilib
from mbtilib import InputError
from mbtilib.runner import folder
from mbtilib.study.exhibits.parameters import checked

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
DRAW = """table = pd.DataFrame({"x": [1, 2], "y": [size, 0]})
study.figure(f"{study.name}-{size}", table.plot("x", "y"), table, "<script>alert(1)</script> $x 😀")
say("<b>bold</b> ![x](http://localhost/x.png)")"""


@pytest.fixture
def notebooks(tmp_path):
    for name in "01-one", "02-two":
        path = tmp_path / "my {note} books" / f"{name}.ipynb"
        write_notebook(path, DRAW, "1 / size", "study.finish()", parameters="size = 1")
    return path.parent


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["qualty"], "Unknown section 'qualty'. Did you mean 'quality'?"),
        (["-p", "tolerence", "0.1"], "did you mean 'tolerance'?"),
        (["quality", "-p", "tolerance", "0.1"], "belongs to the section soft-labels"),
        (["-p", "tolerance", "small"], "tolerance cannot be 'small'"),
        (["-p", "tolerance"], "a name and a value"),
        (["--jobs", "0"], "--jobs is how many notebooks may run at once"),
        (["-p", "out", "there"], "Use --out in place of -p out."),
    ],
)
def test_mistakes_are_refused_before_anything_runs(tmp_path, words, message):
    done = in_this_process("run", *words, cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_python_caller_is_told_the_argument(tmp_path):
    with pytest.raises(InputError, match="Use `out` in place of the key 'out' of `parameters`"):
        mbtilib.run([], {"out": "there"}, out=tmp_path)
    with pytest.raises(InputError, match="leave it out of `parameters`"):
        mbtilib.sweep("start", "dimensions", ["E/I", "T/F"], {"dimensions": "J/P"}, out=tmp_path)


def test_parameters_get_their_types():
    assert checked("show_text", "false") is False
    assert checked("dimensions", "e/i, TF") == ["E/I", "T/F"]
    assert (checked("tolerance", "1e-8"), checked("mine", "3", 0), checked("mine", "a,b", [])) == (1e-8, 3, ["a", "b"])
    for name, value in ("dimensions", "E/X"), ("bins", "eleven"), ("tolerance", "-1"), ("runs", "no/such/run"):
        with pytest.raises(InputError, match=f"{name} cannot be"):
            checked(name, value, section="models" if name in ("bins", "runs") else "soft-labels")


@pytest.mark.slow
def test_runs_repeat_exactly_fail_safely_and_keep_other_sections(notebooks, tmp_path):
    out = tmp_path / "my {out}"
    mbtilib.run(out=out, notebooks=notebooks)
    first = snapshot(out)
    assert {"figures/one-1.png", "figures/two-1.csv", "notebooks/01-one.html", "claims.csv"} <= set(first)
    assert {"parameters", "inputs", "versions"} <= set(json.loads(first["records/one.json"]))
    for page in first["index.html"], first["notebooks/01-one.html"]:
        assert b"<script" not in page and b"<b>" not in page and b'src="http' not in page

    mbtilib.run(out=out, notebooks=notebooks)
    assert snapshot(out) == first

    with pytest.raises(InputError, match=r"ipynb failed in cell In \[5\] \(`1 / size`\): ZeroDivisionError"):
        mbtilib.run([], {"size": "0"}, out=out, notebooks=notebooks)
    after = snapshot(out)
    assert after.pop("failed.ipynb") and after == first

    mbtilib.run(["one"], {"size": "2"}, out=out, notebooks=notebooks)
    assert sorted(path.name for path in out.glob("figures/*.png")) == ["one-2.png", "two-1.png"]
    assert "two-1.png" in (out / "index.html").read_text(encoding="utf-8") and not (out / "failed.ipynb").exists()


@pytest.mark.slow
def test_runs_with_a_foreign_kernel_an_ascii_locale_and_a_deep_temporary_folder(notebooks, tmp_path, monkeypatch):
    (deep := tmp_path / ("deep" * 30)).mkdir()
    (kernel := tmp_path / "jupyter/kernels/python3").mkdir(parents=True)
    (kernel / "kernel.json").write_text(
        json.dumps({"argv": ["no-such-python"], "language": "python", "display_name": "x"})
    )
    for name, value in {
        "JUPYTER_PATH": tmp_path / "jupyter",
        "TMPDIR": deep,
        "LC_ALL": "C",
        "PYTHONUTF8": 0,
        "PYTHONCOERCECLOCALE": 0,
    }.items():
        monkeypatch.setenv(name, str(value))
    subprocess.run(
        [sys.executable, "-c", f"import mbtilib; mbtilib.run(['one'], notebooks={str(notebooks)!r})"],
        cwd=tmp_path,
        check=True,
    )
    assert "😀" in (tmp_path / "results/index.html").read_text(encoding="utf-8")


def test_a_folder_in_use_or_holding_the_notebooks_is_refused(notebooks, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="Another run"):
        mbtilib.run(out=tmp_path, notebooks=notebooks)
    with pytest.raises(InputError, match="overwrite the notebooks"):
        mbtilib.run(out=tmp_path, notebooks=notebooks.rename(tmp_path / "notebooks"))


@pytest.mark.parametrize(
    "record",
    ['{\n "section": "one", "exhibits": [{"files": ["mine.txt"]}], "claims": []}', '{\n "section": "one", "exhi'],
    ids=["another form", "cut short"],
)
@pytest.mark.parametrize("place", ["records", "1-1/records"], ids=["run", "sweep"])
def test_a_record_that_cannot_be_read_is_refused_and_its_folder_left_whole(notebooks, tmp_path, record, place):
    out = tmp_path / "out"
    (out / place).mkdir(parents=True)
    (out / place / "one.json").write_text(record)
    (out / "mine.txt").write_text("kept")
    before = snapshot(out)
    with pytest.raises(InputError, match=r"one\.json is damaged, or comes from another version.*`out`"):
        if place == "records":
            mbtilib.run(["two"], out=out, notebooks=notebooks)
        else:
            mbtilib.sweep("one", "size", [1, 2], out=out, notebooks=notebooks)
    after = snapshot(out)
    after.pop(".lock", None)
    assert after == before


@pytest.mark.slow
def test_a_section_keeps_its_observations_when_its_executed_notebook_is_deleted(notebooks, tmp_path):
    write_notebook(notebooks / "01-one.ipynb", "study.observe('seen', 'Some *raters* agree.')", "study.finish()")
    out = tmp_path / "out"
    mbtilib.run(["one"], out=out, notebooks=notebooks, offline=True)
    (out / "notebooks/01-one.ipynb").unlink()
    mbtilib.run(["two"], out=out, notebooks=notebooks, offline=True)
    assert "Some raters agree." in (out / "index.html").read_text(encoding="utf-8")


def refusing(target):
    """`os.replace` as it is on Windows while Excel has this file open."""
    replace = os.replace

    def refuse(source, destination):
        if Path(destination) == target:
            raise PermissionError(13, "Permission denied")
        replace(source, destination)

    return refuse


@pytest.mark.parametrize("held", ["records/a.json", "figures/a.csv", "tables/z.csv", "index.html"])
def test_publishing_is_undone_wherever_it_fails(tmp_path, monkeypatch, held):
    both = ["records/a.json", "figures/a.csv", "tables/z.csv", "index.html"]
    for name in [*(f"out/{name}" for name in [*both, "stale.csv"]), *(f"new/{name}" for name in [*both, "added.csv"])]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    out = tmp_path / "out"
    before = snapshot(out)
    monkeypatch.setattr(os, "replace", refusing(out / held))
    with pytest.raises(InputError, match=f"{held}: Permission denied. Close it"):
        folder.publish(tmp_path / "new", out, {"stale.csv"}, [], lambda _: set(before))
    assert snapshot(out) == before


@pytest.mark.slow
@pytest.mark.parametrize("held", ["index.html", "1-1/claims.csv"], ids=["run", "sweep"])
def test_results_that_cannot_be_published_leave_the_old_ones_whole(notebooks, tmp_path, monkeypatch, held):
    def make(size):
        options = {"out": tmp_path / "out", "notebooks": notebooks, "offline": True}
        if held == "index.html":
            return mbtilib.run(["one"], {"size": size}, **options)
        return mbtilib.sweep("one", "size", [1, size], **options)

    make(2)
    before = snapshot(tmp_path / "out")
    monkeypatch.setattr(os, "replace", refusing(tmp_path / "out" / held))
    with pytest.raises(InputError, match=f"Could not write .*{held}"):
        make(3)
    assert snapshot(tmp_path / "out") == before


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs CPU affinity")
@pytest.mark.parametrize(("words", "expected"), [([], 2), (["--jobs", "3"], 3)])
@pytest.mark.parametrize("command", [["run"], ["sweep", "soft-labels", "tolerance", "0.1", "0.2", "0.3", "0.4"]])
def test_kernels_are_as_many_as_the_cores_that_may_be_used(tmp_path, monkeypatch, command, words, expected):
    sizes = []

    def stop_at_the_pool(size):
        sizes.append(size)
        raise InputError("No kernel is started.")

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    monkeypatch.setattr("mbtilib.runner.tasks.ThreadPoolExecutor", stop_at_the_pool)
    in_this_process(*command, "--offline", *words, cwd=tmp_path)
    assert sizes == [expected] or (not words and sizes == [1])  # a container's quota may leave this machine fewer still


def test_a_folder_that_cannot_be_written_is_named_with_its_setting(notebooks, tmp_path, monkeypatch):
    def read_only(path, *_, **__):
        raise PermissionError(13, "Permission denied", str(path))

    (tmp_path / "old").mkdir()
    monkeypatch.setattr(os, "mkdir", read_only)  # permissions alone would not stop a test that runs as root
    for out in tmp_path / "new", tmp_path / "old":
        with pytest.raises(InputError, match=f"Could not write .*{out.name}: Permission denied.*`out`"):
            mbtilib.run(out=out, notebooks=notebooks)
        with pytest.raises(InputError, match=f"Could not write .*{out.name}: Permission denied.*`out`"):
            mbtilib.sweep("one", "size", [1, 2], out=out, notebooks=notebooks)


@pytest.mark.slow
def test_a_notebook_without_metadata_runs_and_a_kernel_that_dies_gives_one_line(tmp_path):
    write_notebook(path := tmp_path / "notebooks/01-one.ipynb", "study.finish()", parameters="size = 1")
    book = nbformat.read(path, 4)
    book.metadata = {}
    nbformat.write(book, path)
    done = cli("run", "--offline", "-p", "size", "2", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert nbformat.read(tmp_path / "results/notebooks/01-one.ipynb", 4).metadata.kernelspec.name == "python3"

    before = snapshot(tmp_path / "results")
    (tmp_path / "ipykernel_launcher.py").write_text(
        "raise ImportError('a broken installation')"
    )  # the kernel's own name
    done = cli("run", "--offline", cwd=tmp_path)
    (line,) = done.stderr.partition("Running one from notebooks\n")[2].splitlines()
    assert done.returncode == 1 and "The kernel of 01-one.ipynb stopped" in line and "a broken installation" in line
    assert snapshot(tmp_path / "results").items() >= before.items()


@pytest.mark.slow
def test_a_run_speaks_of_the_sections_that_ran_and_not_of_those_on_own_data_that_did_not(notebooks, tmp_path):
    write_notebook(notebooks / "your-votes.ipynb", DRAW, "study.finish()", parameters="size = 1")
    options = {"out": tmp_path / "out", "notebooks": notebooks, "offline": True}
    index = tmp_path / "out/index.html"
    assert mbtilib.run(["your-votes"], **options).empty and "claim" not in index.read_text(encoding="utf-8")

    summary = mbtilib.run(["one"], **options).attrs["report"]
    assert "one made 1 figure and 0 tables" in summary and "claim" not in summary and "your-votes" not in summary
    assert "your-votes-1.png" in index.read_text(encoding="utf-8")

    mbtilib.run(["one"], **options | {"out": tmp_path / "other"})
    assert "your-votes" not in (tmp_path / "other/index.html").read_text(encoding="utf-8")
