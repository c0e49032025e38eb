"""Each numbered exhibit of the paper, with the files that stand for it or the reason why there are none."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from mbtilib.display import SIMULATED
from mbtilib.runner import pages
from mbtilib.runner.folder import saved_files
from mbtilib.sources.bundled import reported
from mbtilib.study.exhibits.parameters import as_typed


def gallery(records: Mapping[str, dict], outlines: Mapping[str, dict]) -> pd.DataFrame:
    """`made` has a row's exhibits, and `files` their files. `parameters` are those that the row follows."""
    rows = []
    for exhibit, subject, section, follows, if_absent in reported("exhibits").fillna("").to_numpy():
        record = records.get(section, {"exhibits": [], "parameters": {}})
        made = standing_for(exhibit, record["exhibits"])
        files = " ".join(saved_files(made))
        followed = {}
        if made:
            parameters = record["parameters"]
            followed = {name: parameters[name] for name in follows.split() if parameters.get(name)}
            note = made[0].get("note", "")
            if any(each["title"].startswith(SIMULATED) for each in made):
                note = f"{SIMULATED}. {note}"
        elif section and section not in records:
            note = f"The section {section} did not run."
        else:
            note = if_absent or f"Not made with these parameters. Run the section {section} with its defaults."
        notebook = outlines.get(section, {}).get("notebook", "")
        rows.append((exhibit, subject, files, notebook, as_typed(followed), note.strip(), made))
    return pd.DataFrame(rows, columns=["exhibit", "subject", "files", "notebook", "parameters", "note", "made"])


def standing_for(place: str, exhibits: Iterable[dict]) -> list[dict]:
    """The exhibits for a place in the paper. For Table 5, `table-05` leads, and then come others of such a name."""
    kind, _, number = place.lower().partition(" ")
    name = f"{kind}-{number:0>2}"
    made = [each for each in exhibits if each["paper"] == place]
    return sorted(made, key=lambda each: (stem(each) != name, not stem(each).startswith(name)))


def stem(exhibit: Mapping) -> str:
    return Path(exhibit["files"][0]).stem


def _cited(files: Iterable[str]) -> list[str]:
    """For the page in the docs, in Markdown: a link to each picture, and the name of each LaTeX table."""
    cited = []
    for file in files:
        if file.endswith(".png"):
            cited.append(f"[{Path(file).name}](../{file})")
        elif file.startswith("tables/") and file.endswith(".tex"):
            cited.append(f"`{file}`")
    return cited


if __name__ == "__main__":
    source, target = sys.argv[1:]
    listed = pd.read_csv(source, na_filter=False).to_dict("records")
    pages.write(Path(target), "gallery.md", gallery=listed, cited=_cited)
