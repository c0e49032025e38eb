"""The shape of the package: one-way imports, a quick start, and a wheel that works."""

import ast
import re
import subprocess
import sys
import tomllib
import zipfile

import pytest
from command import cli
from hatchling.build import build_wheel

from mbtilib.sources.bundled import ROOT

LAYERS = ["errors", "caller", "traits", "venues", "display", "core", "arrays", "metrics", "stats", "sources", "labels"]
LAYERS += ["text", "scoring", "typeset", "baselines", "llm", "datasets", "plots", "study", "runner", "cli", "__main__"]


def imports(path):
    """The dotted name of everything that a file imports, in parts."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


def test_imports_run_one_way():
    for path in set(ROOT.glob("mbtilib/**/*.py")) - {ROOT / "mbtilib/__init__.py"}:
        layer = path.relative_to(ROOT / "mbtilib").parts[0].removesuffix(".py")
        for top, *rest in imports(path):
            if top == "mbtilib":
                imported = rest[0] if rest else "cli"  # the bare package reaches everything, as only the commands may
                assert LAYERS.index(imported) <= LAYERS.index(layer), f"{path.name} imports {rest}"


def test_the_core_imports_only_numerical_libraries_and_our_errors():
    allowed = {
        "numpy",
        "pandas",
        "scipy",
        "collections",
        "concurrent",
        "dataclasses",
        "functools",
        "typing",
        "warnings",
    }
    for path in ROOT.glob("mbtilib/core/*.py"):
        for top, *rest in imports(path):
            assert top in allowed or (top == "mbtilib" and rest[0] in ("core", "errors")), (path.name, top, rest)


@pytest.fixture(scope="module")
def modules():
    """What a new process has loaded after it imports two label functions, and after it then imports the readers."""
    steps = "from mbtilib import agreement, paper_em", "import mbtilib.sources.ratings, mbtilib.datasets"
    code = "import sys\n" + "".join(f"{step}; print(*sys.modules)\n" for step in steps)
    return [line.split() for line in subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()]


def test_importing_the_readers_loads_no_package_for_files_or_downloads(modules):
    assert not {"bs4", "filelock", "openpyxl", "pooch", "requests"} & set(modules[1])


def test_importing_a_label_function_loads_no_reader(modules):
    loaded = modules[0]
    assert "mbtilib.core.paper_em" in loaded
    assert not [name for name in loaded if name.startswith(("mbtilib.sources", "bs4", "filelock"))]


def test_every_package_that_the_library_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = {
        re.match(r"[\w-]+", line)[0] for line in project["dependencies"] + project["optional-dependencies"]["ml"]
    }
    distributions = {"bs4": "beautifulsoup4", "sklearn": "scikit-learn"}
    used = {top for path in ROOT.glob("mbtilib/**/*.py") for top, *_ in imports(path)}
    used -= {"mbtilib", *sys.stdlib_module_names}
    assert {distributions.get(name, name.lower().replace("_", "-")) for name in used} - declared == set()


def test_help_loads_no_heavy_package():
    loaded = cli("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in loaded and not any(f" {name}" in loaded for name in ("numpy", "pandas", "openai", "papermill"))


@pytest.mark.slow
def test_a_wheel_runs_the_study_outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        assert not any("executed" in name for name in wheel.namelist())
        wheel.extractall(site := tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(site))
    where = [sys.executable, "-c", "from mbtilib.sources.bundled import ROOT; print(ROOT)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).strip() == str(site / "mbtilib/bundle")
    for words in ["run", "start", "--offline"], ["init", "mine"]:
        done = cli(*words, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "results/figures/first-result.png").exists()
    for folder in "notebooks", "notebooks/lessons":
        copied = {path.name for path in tmp_path.glob(f"mine/{folder}/*.ipynb")}
        assert copied == {path.name for path in ROOT.glob(f"{folder}/*.ipynb")} != set()
