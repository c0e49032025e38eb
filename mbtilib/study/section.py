"""What a notebook uses to take its inputs and to hand in its figures, tables and verdict."""

import hashlib
import html
import json
import os
import platform
import re
from base64 import b64encode
from collections.abc import Collection
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML, Markdown, display
from matplotlib.axes import Axes

from mbtilib import venues
from mbtilib.caller import in_a_notebook, show_warnings_as_notes, spell_options
from mbtilib.display import SIMULATED, own_words
from mbtilib.errors import InputError
from mbtilib.plots.saving import figure_of, write_files
from mbtilib.plots.style import use_style
from mbtilib.sources import bundled, release
from mbtilib.sources.output import slug, to_csv, write_csv, write_text
from mbtilib.sources.ownership import check_outputs
from mbtilib.study import claims
from mbtilib.study.claims.row import Claim, counted
from mbtilib.study.exhibits import parameters, parts
from mbtilib.study.exhibits.parameters import OWN_DATA
from mbtilib.study.inputs import Inputs
from mbtilib.typeset.cells import as_cells
from mbtilib.typeset.latex import figure_float, table_floats
from mbtilib.typeset.page import to_html

PACKAGES = ("mbtilib", "matplotlib", "numpy", "pandas", "papermill", "scikit-learn", "scipy", "seaborn", "statsmodels")
NO_RELEASE = (
    "**The release is not at hand.** The release is the data that the paper's authors published. Results that need "
    "only counts of ratings or answers are still real, because this project keeps those counts. Parts that need the "
    "posts are skipped, or use a simulated example and are marked SIMULATED."
)


def say(text: str) -> None:
    """Show a paragraph in a notebook, such as a sentence that quotes numbers from the run.

    Parameters
    ----------
    text : str
        The paragraph, in Markdown. Only emphasis and lists are treated as markup. HTML, links and equations are shown
        as they were typed, so a name from a user's file cannot change the page.

    See Also
    --------
    Section.observe : Show a finding and also record it.

    Examples
    --------
    >>> mbtilib.study.section.say(f"The mean is **{0.5:.2f}**.")
    <IPython.core.display.Markdown object>
    """
    display(_as_prose(text))


def show(table: pd.DataFrame | pd.Series, digits: int = 3) -> None:
    """Show a table in a notebook, without saving it.

    Parameters
    ----------
    table : pandas.DataFrame or pandas.Series
        The table. Its index is shown if it has a name. Rows after the first 100 are not shown.
    digits : int, default 3
        The most decimals to print. A p-value is never rounded to 0.

    See Also
    --------
    Section.table : Show a table and also save it.

    Examples
    --------
    >>> mbtilib.study.section.show(pd.DataFrame({"p_value": [1e-9]}))
    <IPython.core.display.HTML object>
    """
    display(HTML(to_html(as_cells(_with_index(table), digits))))


class Section:
    """One notebook's part of the study: its inputs, and the figures, tables and verdict that it hands in.

    A notebook makes one `Section` just after its parameters cell, and calls `finish` to give its verdict. Each
    figure or table that it hands in is shown in the notebook and saved under the folder `out`. Making a `Section`
    also sets the style of the notebook's figures, and fetches the authors' released data (the release) if allowed.

    Parameters
    ----------
    name : str
        The section's name. For "quality", "soft-labels", "models" and "dreaddit", `finish` checks the paper's claims
        on that subject. A section of any other name has no claims.
    namespace : dict
        The notebook's `globals()`. Each value that the parameters cell set is checked, converted in place to its
        right type, and recorded. The cell must set `out`, the folder for the results, and `offline`, which forbids
        downloads if true. It may set `formats`, the figures' file types, `style`, a matplotlib style, and `venue`,
        whose widths the figures and tables are made to fit.

    Attributes
    ----------
    name : str
        The section's name.
    parameters : dict
        The checked parameters, without `out` and `offline`.
    inputs : mbtilib.study.inputs.Inputs
        The study's data, each part of which is loaded when it is first used.
    simulated : bool
        True if the release is not at hand, so that whatever needs the posts uses a simulated example.

    Methods
    -------
    table(name, table, title, ...)
        Show a table and save it.
    figure(name, axes, table, title, ...)
        Show a figure and save it.
    file(name, text, title)
        Save a file without showing it.
    observe(name, text, ...)
        Show a finding and record it.
    begin_part(title, needs=, run_if=), end_part()
        Skip the cells between these two if their data are missing.
    finish(verdict="")
        Check the section's claims and record the run.

    Raises
    ------
    InputError
        If the parameters cell does not set `out` and `offline`, or gives a parameter a value that it cannot have.

    Examples
    --------
    >>> settings = {"dimensions": "ei,tf", "formats": ["png"], "out": "results/scratch", "offline": True}
    >>> study = mbtilib.study.section.Section("mine", settings)  # doctest: +ELLIPSIS
    <...
    >>> settings["dimensions"]
    ['E/I', 'T/F']
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        show_warnings_as_notes()
        parts.run_cells()
        self.name = name
        run = json.loads(os.environ.get(parameters.RUN_VARIABLE, "{}"))
        defaults = parameters.in_kernel(namespace)
        parameters.check_spelling(namespace, defaults, name)
        missing = [f"`{key}`" for key in parameters.SET_BY_THE_RUN if key not in defaults]
        if missing:
            raise InputError(
                f"The notebook's parameters cell does not set {' or '.join(missing)}. It needs "
                'the lines `out = "results/scratch"` and `offline = False`. Run it, and then give `Section` globals().'
            )
        self.parameters = {
            key: parameters.checked(key, namespace[key], default, section=name, home=Path(run.get("home", "")))
            for key, default in defaults.items()
        }
        namespace.update(self.parameters)
        spell_options(in_a_notebook({parameters.ARGUMENTS.get(key, key): key for key in self.parameters}))
        self._venue = venues.widths(self.parameters.get("venue", venues.DEFAULT))
        use_style(self.parameters.get("style", ""))
        self._changed = parameters.changed(self.parameters, defaults, name)
        self._section = run.get("section", name)  # a copy of a notebook is a section of its own
        self._out = Path(self.parameters.pop("out"))
        self._published = Path(run.get("out", self._out.resolve()))
        self._exhibits: dict[str, dict[str, Any]] = {}
        self._observations: dict[str, str] = {}
        self._record: dict[str, Any] = {}  # `finish` fills it in
        self._skipped: dict[str, dict[str, str]] = {}
        is_offline = self.parameters.pop("offline") or name.startswith(OWN_DATA)
        self.inputs = Inputs(release.available(offline=is_offline), offline=is_offline)
        self.simulated = self.inputs.release is None
        if self.simulated and not name.startswith(OWN_DATA):
            say(NO_RELEASE)

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        title: str = "",
        *,
        paper: str = "",
        simulated: bool = False,
        note: str = "",
        digits: int = 3,
        capitalize: Collection[str] = (),
        layout: pd.DataFrame | None = None,
    ) -> None:
        """Show a table and save it under `tables/`, as CSV and as LaTeX.

        Parameters
        ----------
        name : str
            The name of the files, without an ending. A second table of the same name replaces the first.
        table : pandas.DataFrame
            The table. An index that has a name is kept, as the first column. Grouped headings, SDs, marks and footnotes
            are given as for `mbtilib.to_latex`. Headings in lower case are put into words, so `best_system` is printed
            as "Best system".
        title : str, optional
            The first sentence of the caption, without a full stop. The default is `name`.
        paper : str, default ""
            The paper's exhibit that this table stands for, such as "Table 2".
        simulated : bool, default False
            Whether the table comes from the simulated example. If so, its caption and its CSV file say that.
        note : str, default ""
            Sentences that follow the title in the caption.
        digits : int, default 3
            The most decimals to print. The CSV file keeps ten significant digits.
        capitalize : collection of str, default ()
            The columns whose text is printed with a capital letter. Other text is printed as it is.
        layout : pandas.DataFrame, optional
            A table to print in place of `table`. The CSV file still has `table`, so the two may then differ.
        """
        title = _marked(title or name, simulated)
        exhibit = _exhibit("table", name, title, paper, note, ["csv", "tex"])
        table = _with_index(table)
        printed = table if layout is None else _with_index(layout)
        shown = as_cells(_with_capitals(printed, capitalize), digits)
        csv, tex = self._hand_in(exhibit)
        write_text(tex, table_floats(shown, _caption(exhibit), f"tab:{slug(name)}", self._venue))
        _save_table(csv, table, simulated)
        display(_as_prose(f"**{title}.** {note}"), metadata={"anchor": exhibit["anchor"]})
        display(HTML(to_html(shown)))
        self._save_record()

    def file(self, name: str, text: str | pd.DataFrame, title: str) -> None:
        """Save something made from a user's data that is too large or too private to show. It goes under `own/`.

        Parameters
        ----------
        name : str
            The name of the file, with its ending.
        text : str or pandas.DataFrame
            The content of the file. A DataFrame is saved as CSV, with its index if that has a name.
        title : str
            A few words that say what the file holds. The notebook shows them with the file's path.
        """
        path = f"own/{name}"
        (saved,) = self._hand_in({"kind": "table", "title": title, "paper": "", "files": [path]})
        write_text(saved, text if isinstance(text, str) else to_csv(_with_index(text)))
        display(HTML(f"<p>{html.escape(title)}: saved as <code>{html.escape(str(self._published / path))}</code>.</p>"))
        self._save_record()

    def figure(
        self,
        name: str,
        axes: Any,
        table: pd.DataFrame | None = None,
        title: str = "",
        *,
        paper: str = "",
        simulated: bool = False,
        note: str = "",
        warning: str = "",
    ) -> None:
        """Show a figure and save it under `figures/`, with the table that it plots and a LaTeX snippet.

        The figure is saved as PNG and in each of the notebook's `formats`, and is then closed. It keeps the size that
        you gave it. A figure whose width you did not choose is fitted to the column or the page of the `venue`. If
        the venue is `slides`, every figure is laid out to fill a slide.

        Parameters
        ----------
        name : str
            The name of the files, without an ending. A second figure of the same name replaces the first.
        axes : Figure, Axes, array of Axes, or a seaborn grid
            What a plot returned. The whole figure that holds it is saved.
        table : pandas.DataFrame, optional
            The numbers that the figure shows, which are saved as CSV.
        title : str, optional
            The first sentence of the caption, without a full stop. The default is `name`. It is not drawn.
        paper : str, default ""
            The paper's exhibit that this figure stands for, such as "Figure 9".
        simulated : bool, default False
            Whether the figure comes from the simulated example. If so, the picture, caption and CSV file say that.
        note : str, default ""
            Sentences that follow the title in the caption.
        warning : str, default ""
            A caution that ends the caption. It is also drawn in the picture, which may be shared without its caption.
        """
        figure = figure_of(axes)
        formats = list(dict.fromkeys(["png", *self.parameters.get("formats", ())]))
        title = _marked(title or name, simulated)
        note = f"{note} {warning}".strip()
        endings = [*formats, "tex"] if table is None else [*formats, "csv", "tex"]
        exhibit = _exhibit("figure", name, title, paper, note, endings)
        files = dict(zip(endings, self._hand_in(exhibit), strict=True))
        stamp = f"{SIMULATED} {warning}" if simulated else warning
        write_files(figure, {ending: files[ending] for ending in formats}, self._venue, stamp.strip())
        width = self._venue.page if self._venue.is_slides else figure.get_figwidth()
        plt.close(figure)
        if table is not None:
            _save_table(files["csv"], _with_index(table), simulated)
        included = f"figures/{slug(name)}.{'pdf' if 'pdf' in formats else 'png'}"
        write_text(files["tex"], figure_float(included, width, _caption(exhibit), f"fig:{slug(name)}", self._venue))

        exhibit["alt"] = _alt_text(f"{title}. {note}".strip(), figure.axes[0])
        exhibit["width"] = int(width * 135)  # pixels on a screen
        picture = b64encode(files["png"].read_bytes()).decode()
        about = {"image/png": {"width": exhibit["width"], "alt": exhibit["alt"]}, "anchor": exhibit["anchor"]}
        display({"image/png": picture, "text/plain": exhibit["alt"]}, metadata=about, raw=True)
        say(f"**{title}.** {note}")
        self._save_record()

    def observe(self, name: str, text: str, *, simulated: bool = False) -> None:
        """Show something that this study found and the paper does not claim, and record it for `observations.csv`.

        Parameters
        ----------
        name : str
            The finding's id in that file.
        text : str
            The finding, in Markdown as for `say`. It is recorded without its markup.
        simulated : bool, default False
            Whether it was found in the simulated example. If so, it is shown with a mark and is not recorded.
        """
        display(_as_prose(_marked(text, simulated)), metadata={"anchor": f"observation-{name}"})
        if not simulated:
            self._observations[name] = " ".join(re.sub(r"(?m)^- |\*", "", text).split())  # without its markup
            self._save_record()

    def begin_part(self, title: str, *, needs: str, run_if: object) -> None:
        """Begin a part of the notebook that needs data which may be missing. It runs or is skipped as a whole.

        If `run_if` is false, the notebook says so here, and skips every cell up to the one that calls `end_part`.
        The report of a run lists the part as skipped, and its page leaves out those cells and their prose.

        Parameters
        ----------
        title : str
            What the part does, such as "Predicting stress from the ratings".
        needs : str
            What it needs, such as "the release".
        run_if : object
            Whether that is at hand, such as `study.inputs.release`.
        """
        self._skipped.pop(title, None)
        if not run_if:
            anchor = f"skipped-{slug(title)}"
            self._skipped[title] = {"title": title, "needs": needs, "anchor": anchor}
            display(
                _as_prose(f"**Skipped: {title}.** This part needs {needs}."),
                metadata={"anchor": anchor, parts.SKIPPED: True},
            )
            parts.skip_cells()
        self._save_record()

    def end_part(self) -> None:
        """End the part that `begin_part` began. This call needs a cell of its own."""
        parts.run_cells()

    def finish(self, verdict: str = "") -> None:
        """Check this section's claims, show the verdicts, and record the run under `records/`.

        The claims are always checked with the release's settings and data, whatever the notebook's parameters are.
        The report of a run lists only the figures, tables and findings of notebooks that call this method.

        Parameters
        ----------
        verdict : str, default ""
            The section's own conclusion, if it has one, in Markdown as for `say`.
        """
        checked, evidence = claims.with_evidence(self.name, self.inputs)
        for each in evidence:
            (path,) = self._hand_in(each.as_exhibit(self._section))
            _save_table(path, each.table)
        self._record = {
            "section": self._section,
            "verdict": verdict,
            "release": not self.simulated,
            "parameters": self.parameters,
            "changed": self._changed,
            "widths": self._venue,
            "inputs": self._hashes(),
            "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
            "observations": self._observations,
            "claims": [asdict(claim) for claim in checked],
        }
        self._save_record()
        if verdict:
            say(verdict)
        if checked:
            display(_as_prose(_verdicts(checked)), metadata={"anchor": "verdict"})

    def _save_record(self) -> None:
        """Once the section has finished. What it hands in after its verdict is then recorded too."""
        if self._record:
            record = self._record | {"exhibits": list(self._exhibits.values()), "skipped": list(self._skipped.values())}
            text = json.dumps(record, indent=1, ensure_ascii=False, default=str)
            write_text(self._out / "records" / f"{self._section}.json", text)

    def _hand_in(self, exhibit: dict[str, Any]) -> list[Path]:
        """Record an exhibit, and give the paths to save it under. None of them may be a file that a parameter names."""
        paths = [self._out / file for file in exhibit["files"]]
        check_outputs(paths, self.parameters)
        self._exhibits[exhibit["files"][0]] = exhibit
        return paths

    def _hashes(self) -> dict[str, str]:
        """The checksum of each file that the section may have read."""
        files = {path.relative_to(bundled.DATA.parent).as_posix(): path for path in sorted(bundled.DATA.rglob("*.*"))}
        files |= {str(path): path for path in parameters.paths(self.parameters)}
        hashes = {name: f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}" for name, path in files.items()}
        if not self.simulated:
            hashes |= release.registry("release")
        if vars(self.inputs).get("benchmark_replies") is not None:  # asking for the attribute would load the logs
            hashes |= release.registry("logs")
        if vars(self.inputs).get("crowds") is not None:
            for part in release.PANELS:
                hashes |= release.registry(part)
        return hashes


def _marked(text: str, simulated: bool) -> str:
    return f"{SIMULATED}. {text}" if simulated else text


def _verdicts(checked: list[Claim]) -> str:
    lines = ["These verdicts rest on the paper's own settings and data, whatever was changed above.", ""]
    for each in checked:
        if each.headline:
            lines.append(f"- **{each.status.capitalize()}.** {each.claim} *{each.recomputed or each.note}*")
    lines += ["", f"In all, this section checks {counted(checked)}."]
    return "\n".join(lines)


def _with_index(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """A table whose first columns are the named levels of its index, unless it has such columns already."""
    table = table.to_frame() if isinstance(table, pd.Series) else table
    named = [name for name in table.index.names if name is not None and name not in table]
    return table.reset_index(named) if named else table


def _with_capitals(table: pd.DataFrame, columns: Collection[str]) -> pd.DataFrame:
    """A copy of the table in which the text of these columns is written as the project's own words."""
    table = table.copy()
    for at, (name, values) in enumerate(table.items()):
        if name in columns and pd.api.types.is_string_dtype(values):
            table.isetitem(at, values.map(own_words, na_action="ignore"))
    return table


def _alt_text(caption: str, ax: Axes) -> str:
    """What stands in for a picture: its caption, and what its axes show."""
    sentences = [caption]
    if ax.get_xlabel():
        sentences.append(f"Horizontal axis: {ax.get_xlabel()}.")
    if ax.get_ylabel():
        sentences.append(f"Vertical axis: {ax.get_ylabel()}.")
    return " ".join(sentences)


def _as_prose(text: str) -> Markdown:
    """Markdown in which the signs that start HTML, a link or an equation are plain text."""
    return Markdown(re.sub(r"[&<>\[\]$\\]", lambda mark: f"&#{ord(mark[0])};", text))


def _caption(exhibit: dict[str, Any]) -> str:
    """For LaTeX, where the exhibit gets another number than it has in the paper."""
    origin = f"After {exhibit['paper']} of Li et al. (2024)." if exhibit["paper"] else ""
    return f"{exhibit['title']}. {exhibit['note']} {origin}"


def _exhibit(kind: str, name: str, title: str, paper: str, note: str, endings: list[str]) -> dict[str, Any]:
    """A figure's or a table's entry in the record."""
    places = {"anchor": f"{kind}-{slug(name)}", "files": [f"{kind}s/{slug(name)}.{ending}" for ending in endings]}
    return {"kind": kind, "title": title, "note": note, "paper": paper} | places


def _save_table(path: Path, table: pd.DataFrame, simulated: bool = False) -> None:
    """As CSV with one row of headings, in which a column's groups come before its name."""
    if table.columns.nlevels > 1:
        headings = []
        for label in table.columns:
            headings.append(" ".join(str(part) for part in label if part != ""))
        table = table.set_axis(headings, axis=1)
    write_csv(path, table.assign(data="simulated") if simulated else table, "%.10g")
