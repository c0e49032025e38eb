"""The command in a process of its own."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

TIMEOUT = 600
SLOW_IMPORTS = ["pandas", "scipy.stats", "sklearn.linear_model", "openai"]
FROM_SCRATCH = ("run", "sweep", "fetch")  # their tests depend on PYTHONPATH, signals and how Python exits


def cli(*words, cwd=None, **env):
    """Most commands spend longer importing than working, so they are forked from a process that has the imports."""
    words = list(map(str, words))
    if env or words[0] in FROM_SCRATCH or sys.platform != "linux":
        command = [sys.executable, "-m", "mbtilib", *words]
        return subprocess.run(
            command, cwd=cwd, env=os.environ | env, capture_output=True, encoding="utf-8", timeout=TIMEOUT
        )
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(SLOW_IMPORTS)
    with TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = context.Process(target=_main, args=(words, cwd or Path.cwd(), dict(os.environ), outputs))
        process.start()
        try:
            process.join(TIMEOUT)
        finally:
            process.kill()
        return subprocess.CompletedProcess(words, process.exitcode, *(path.read_text("utf-8") for path in outputs))


def _main(words, cwd, environment, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in zip((sys.stdout, sys.stderr), outputs, strict=True):
        with path.open("w") as file:
            os.dup2(file.fileno(), stream.fileno())
    sys.argv = ["mbtilib", *words]
    runpy.run_module("mbtilib", run_name="__main__")
