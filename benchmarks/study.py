"""Each notebook's time and peak memory, each explorer's time to redraw, and the command's start-up.

python benchmarks/study.py
"""

import statistics
import subprocess
import sys
import time
from itertools import cycle, islice
from tempfile import TemporaryDirectory

import mbtilib
from mbtilib.plots.style import use_style
from mbtilib.runner.plan import find_notebooks
from mbtilib.study import explore
from mbtilib.study.inputs import Inputs
from mbtilib.study.protocol import by_binning

# A program that runs a command, and prints the peak memory of its largest process in MB.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""


def command(*words: str) -> None:
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", PEAK, sys.executable, "-m", "mbtilib", *words], text=True)
    print(f"{' '.join(words[:-2] or words)}: {time.perf_counter() - start:.2f} s, largest process {peak.strip()} MB")


def explorers() -> None:
    use_style()
    inputs = Inputs(mbtilib.fetch())
    entries = mbtilib.score(mbtilib.baseline()).entries
    for name, explorer, control in (
        ("EM", explore.em_steps(inputs.panels), "trait"),
        ("ratings", explore.three_ratings(inputs.panels), "trait"),
        ("users", explore.users(inputs.corpus, show_text=True, simulated=False), "source"),
        ("one guess", explore.one_guess(inputs.labels), "trait"),
        ("bins", explore.binnings(by_binning(entries), simulated=False), "bins"),
    ):
        times = []
        for value in islice(cycle(explorer.controls[control].options), 1, 21):
            start = time.perf_counter()
            explorer.controls[control].value = value
            times.append(1000 * (time.perf_counter() - start))
        print(f"explorer {name}: median {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    command("--help")
    with TemporaryDirectory() as out:
        command("run", "--out", out)
        command("run", "quality", "soft-labels", "models", "dreaddit", "--out", out)
        for section in find_notebooks(None):
            command("run", section, "--out", out)
        command("baseline", "--out", out)
    explorers()
