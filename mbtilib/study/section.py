"""What a notebook uses to take its inputs and to hand in its figures, tables and verdict."""

import hashlib
import html
import json
import os
import platform
import re
import textwrap
from base64 import b64encode
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, Markdown, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mbtilib.errors import show_warnings_as_notes
from mbtilib.plots.marks import use_style
from mbtilib.sources import bundled, release
from mbtilib.sources.output import replacing, rounded, to_csv, to_latex, write_csv, write_text
from mbtilib.study import claims, parameters
from mbtilib.study.inputs import Inputs

# `mbtilib run` sets this to JSON: the notebook's `section`, its `home` folder, and the `out` that it publishes to.
RUN_VARIABLE = "MBTILIB_RUN"
PACKAGES = ("mbtilib", "matplotlib", "numpy", "pandas", "papermill", "scikit-learn", "scipy", "seaborn", "statsmodels")
SIMULATED = "SIMULATED DATA, not a finding"
_UNDATED: dict[str, dict] = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_DIGITS = "%.10g"


def say(text: str) -> None:
    """Show prose that holds numbers from the run.

    Args:
        text: Only emphasis and lists are markup, so a user's names stay text.

    Returns: Nothing; it is displayed.
    Source: This study's notebooks.

    >>> mbtilib.study.section.say(f"The mean is **{0.5:.2f}**.")
    <IPython.core.display.Markdown object>
    """
    display(Markdown(re.sub(r"[&<>\[\]$\\]", lambda mark: f"&#{ord(mark[0])};", text)))


def show(table: pd.DataFrame) -> None:
    """Show a table without saving it.

    Args:
        table: Numbers get three decimals, and a p-value is never rounded to 0.

    Returns: Nothing; it is displayed.
    Source: This study's notebooks.

    >>> mbtilib.study.section.show(pd.DataFrame({"p_value": [1e-9]}))
    <IPython.core.display.HTML object>
    """
    with pd.option_context("display.max_colwidth", None):
        display(HTML(rounded(table).to_html(border=0, index=False, max_rows=64)))


class Section:
    """One notebook's part of the study: its inputs, and the figures, tables and verdict that it hands in.

    Args:
        name: The section whose claims `finish` checks. Any other name has none.
        namespace: `globals()`. What the parameters cell set there is checked, given its right type, and recorded.

    Returns: An object with `inputs`, `simulated` (there is no release), `figure`, `table`, `file`, `observe`
        and `finish`.
    Source: This study's notebooks.

    >>> settings = {"dimensions": "ei,tf", "formats": ["png"], "out": "results/scratch", "offline": True}
    >>> study = mbtilib.study.section.Section("mine", settings)  # doctest: +ELLIPSIS
    <...
    >>> settings["dimensions"]
    ['E/I', 'T/F']
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        use_style()
        show_warnings_as_notes()
        self.name = name
        run = json.loads(os.environ.get(RUN_VARIABLE, "{}"))
        self.parameters = {
            key: parameters.checked(key, namespace[key], default, section=name, home=Path(run.get("home", "")))
            for key, default in parameters.in_kernel(namespace).items()
        }
        namespace.update(self.parameters)
        self._section = run.get("section", name)  # a copy of a notebook is a section of its own
        self._out = Path(self.parameters.pop("out"))
        self._published = Path(run.get("out", self._out.resolve()))
        self._exhibits: dict[tuple[str, str], dict[str, Any]] = {}
        self._observations: dict[str, str] = {}
        self.inputs = Inputs(release.available(offline=self.parameters.pop("offline")))
        self.simulated = self.inputs.release is None
        if self.simulated:
            say(
                "**The release is not at hand.** What the count tables can give is still computed from the real "
                "data. Parts that need the posts use a simulated example and are marked SIMULATED."
            )

    def table(self, name: str, table: pd.DataFrame, title: str, *, paper: str = "", simulated: bool = False) -> None:
        """Show a table and save it under `tables/`. `paper` names the exhibit that it stands for."""
        title = f"{SIMULATED}. {title}" if simulated else title
        files = [f"tables/{slug(name)}.{kind}" for kind in ("csv", "tex")]
        write_text(self._out / files[1], to_latex(table, title))
        write_csv(self._out / files[0], table.assign(data="simulated") if simulated else table, _DIGITS)
        self._exhibits["table", name] = {"kind": "table", "title": title, "paper": paper, "files": files}
        say(f"**{title}**")
        show(table)

    def file(self, name: str, text: str | pd.DataFrame, title: str) -> None:
        """Save, under `own/`, something made from a user's data that is too large or too private to show."""
        path = f"own/{name}"
        write_text(self._out / path, text if isinstance(text, str) else to_csv(text))
        self._exhibits["file", name] = {"kind": "table", "title": title, "paper": "", "files": [path]}
        display(HTML(f"<p>{html.escape(title)}: saved as <code>{html.escape(str(self._published / path))}</code>.</p>"))

    def figure(
        self,
        name: str,
        axes: Axes | np.ndarray,
        table: pd.DataFrame,
        title: str,
        *,
        paper: str = "",
        simulated: bool = False,
    ) -> None:
        """Show a figure and save it under `figures/`, with the table that it plots."""
        first = axes if isinstance(axes, Axes) else axes.flat[0]
        figure = cast(Figure, first.figure)
        stem = f"figures/{slug(name)}"
        title = f"{SIMULATED}. {title}" if simulated else title
        figure.suptitle(
            textwrap.fill(title, int(figure.get_figwidth() * 11.5)), color="#B00020" if simulated else "black"
        )
        files = []
        for kind in dict.fromkeys(["png", *self.parameters["formats"]]):
            files.append(f"{stem}.{kind}")
            with replacing(self._out / files[-1]) as scratch:
                figure.savefig(scratch, metadata=_UNDATED[kind])
            figure.set_layout_engine("none")  # laid out once, for every format
        plt.close(figure)
        write_csv(self._out / f"{stem}.csv", table.assign(data="simulated") if simulated else table, _DIGITS)
        alt = f"{title}. Horizontal axis: {first.get_xlabel()}. Vertical axis: {first.get_ylabel()}."
        self._exhibits["figure", name] = {
            "kind": "figure",
            "title": title,
            "alt": alt,
            "paper": paper,
            "files": [*files, f"{stem}.csv"],
        }
        picture = b64encode((self._out / files[0]).read_bytes()).decode()
        size = {"width": int(figure.get_figwidth() * 90), "alt": alt}
        display({"image/png": picture, "text/plain": alt}, metadata={"image/png": size}, raw=True)

    def observe(self, name: str, text: str, *, simulated: bool = False) -> None:
        """Say something that this study found and the paper does not claim. It goes to `observations.csv`.

        What was found on the `simulated` example is shown with a mark, and is not recorded.
        """
        say(f"{SIMULATED}. {text}" if simulated else text)
        if not simulated:
            self._observations[name] = " ".join(re.sub(r"(?m)^- |\*", "", text).split())  # without its markup

    def finish(self, verdict: str = "") -> None:
        """Check this section's claims, show the verdict, and record the run.

        The claims are always checked with the release's settings and data, whatever the parameters. `verdict` is for a
        section that has a conclusion of its own.
        """
        checked = claims.check(self.name, self.inputs)
        record = {
            "section": self._section,
            "verdict": verdict,
            "release": not self.simulated,
            "parameters": self.parameters,
            "inputs": self._hashes(),
            "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
            "exhibits": list(self._exhibits.values()),
            "observations": self._observations,
            "claims": [asdict(claim) for claim in checked],
        }
        text = json.dumps(record, indent=1, ensure_ascii=False, default=str)
        write_text(self._out / "records" / f"{self._section}.json", text)
        if verdict:
            say(verdict)
        if checked:
            lines = [
                f"- **{c.status.capitalize()}.** {c.claim} *{c.recomputed or c.note}*" for c in checked if c.headline
            ]
            say("\n".join([*lines, "", f"The ledger has {claims.summary(checked)} for this section."]))

    def _hashes(self) -> dict[str, str]:
        files = {
            f"data/{path.relative_to(bundled.DATA).as_posix()}": path for path in sorted(bundled.DATA.rglob("*.*"))
        }
        files |= {str(path): path for path in parameters.paths(self.parameters)}
        hashes = {name: f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}" for name, path in files.items()}
        used_logs = vars(self.inputs).get("benchmark_predictions") is not None
        return (
            hashes
            | ({} if self.simulated else release.registry("release"))
            | (release.registry("logs") if used_logs else {})
        )


def slug(name: str) -> str:
    """A file name for a name that may hold a user's trait."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower().replace("/", "")).strip("-")[:80]
    return (
        plain
        if re.fullmatch(r"[A-Za-z0-9/ _-]{1,80}", name)
        else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    )
