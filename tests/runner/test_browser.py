"""The report and a live JupyterLab, in headless Chromium."""

import os
import re
import secrets
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect
from reading import check_pages, screenshot
from support import write_notebook

import mbtilib

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")]
EXPLORERS = """from mbtilib.study import explore
display(explore.em_steps(study.inputs.panels), explore.one_guess(study.inputs.labels))"""
HOSTILE = "<img src=x onerror=document.title=1>"


@pytest.fixture
def lab(tmp_path):
    write_notebook(tmp_path / "01-live.ipynb", EXPLORERS)
    token, homes = (
        secrets.token_hex(),
        {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")},
    )
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--expose-app-in-browser"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | homes | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command, log = [sys.executable, "-m", "jupyterlab", *options], tmp_path / "log"
    with log.open("w") as output, subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=output) as server:
        try:
            deadline = time.monotonic() + 120
            while not (url := re.search(r"http://127.0.0.1:[1-9]\d*/lab", log.read_text())):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"{url[0]}/tree/01-live.ipynb?token={token}"
        finally:
            server.terminate()


def test_explorers_respond_in_jupyterlab_and_leave_a_still_when_the_kernel_is_gone(lab, page):
    page.set_default_timeout(120_000)
    page.goto(lab)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    page.get_by_text("At iteration 4 on E/I").first.wait_for()
    still = page.get_by_alt_text("At iteration 4 on E/I")
    expect(still).to_be_hidden()
    picture = page.locator("img.widget-image").first
    before = picture.screenshot()
    page.get_by_role("slider").first.press("ArrowRight")
    page.get_by_text("At iteration 5 on E/I").wait_for()
    page.get_by_label("Bins").select_option("nine")
    page.get_by_text("in nine bins, has S-RMSE 2.657").wait_for()
    assert picture.screenshot() != before
    screenshot(page, "lab")

    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.reload()
    expect(still).to_be_visible(timeout=60_000)
    dead = page.get_by_text("model not found").first
    dead.wait_for(state="attached")
    expect(dead).to_be_hidden()
    screenshot(page, "reopened")


def test_report_is_self_contained_fits_a_phone_and_keeps_text_as_text(page, tmp_path):
    draw = (
        f"t = pd.DataFrame({{{HOSTILE!r}: [1, 2]}})\nstudy.figure('f', t.plot(), t, {HOSTILE!r})\nstudy.table('t', t, "
        "'T')"
    )
    circle = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4" fill="#f00"/></svg>'
    svg = f"display({{'image/svg+xml': {circle!r}}}, raw=True)"
    write_notebook(tmp_path / "books/01-dreaddit.ipynb", draw, EXPLORERS, svg, f"study.finish({HOSTILE!r})")
    mbtilib.run(out=tmp_path / "out", notebooks=tmp_path / "books", offline=True)
    check_pages(page, tmp_path / "out")
    for name, pictures in ("index.html", 1), ("notebooks/01-dreaddit.html", 4):
        page.goto((tmp_path / "out" / name).as_uri())
        expect(page.get_by_text(HOSTILE).first).to_be_visible()
        expect(page.locator("img")).to_have_count(pictures)
