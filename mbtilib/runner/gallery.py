"""Each numbered exhibit of the paper, with the files that stand for it or the reason why there are none."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from mbtilib.display import SIMULATED
from mbtilib.runner import pages
from mbtilib.runner.folder import saved_files
from mbtilib.runner.records import is_simulated, named, other_settings, stem
from mbtilib.sources.bundled import reported
from mbtilib.study.exhibits.parameters import as_typed

COLUMNS = ["exhibit", "subject", "files", "notebook", "parameters", "note", "stand_in"]  # those of gallery.csv


def gallery(records: Mapping[str, dict], outlines: Mapping[str, dict]) -> pd.DataFrame:
    """A row for each exhibit of the paper. `parameters` are those that the row follows.

    `made` has the row's exhibits, and `files` their files. If there are none, `in_its_place` may have another exhibit
    that the list in `data/paper` names for it, and `stand_in` has the files of that one.
    """
    rows = []
    for listed in reported("exhibits").fillna("").to_dict("records"):
        section = listed["section"]
        outline = outlines.get(section, {})
        row = {"exhibit": listed["exhibit"], "subject": listed["subject"], "notebook": outline.get("notebook", "")}
        row |= {"made": [], "in_its_place": [], "parameters": "", "note": listed["note"]}
        if section in records:
            row |= _from_the_run(listed, records[section], outline)
        elif section:
            row["note"] = f"The section {section} did not run."
        row["files"] = " ".join(saved_files(row["made"]))
        row["stand_in"] = " ".join(saved_files(row["in_its_place"]))
        rows.append(row)
    return pd.DataFrame(rows)


def _from_the_run(listed: Mapping, record: Mapping, outline: Mapping) -> dict:
    if made := standing_for(listed["exhibit"], record["exhibits"]):
        parameters = record["parameters"]
        followed = {name: parameters[name] for name in listed["parameters"].split() if parameters.get(name)}
        mark = f"{SIMULATED}." if any(map(is_simulated, made)) else ""
        return {"made": made, "parameters": as_typed(followed), "note": f"{mark} {made[0].get('note', '')}".strip()}
    in_its_place = named(listed.get("stand_in", ""), record)[:1]
    if in_its_place and listed["note"]:
        return {"in_its_place": in_its_place, "note": listed["note"]}
    return {"in_its_place": in_its_place, "note": _why_missing(listed, record, outline)}


def _why_missing(listed: Mapping, record: Mapping, outline: Mapping) -> str:
    """Why a section that ran did not make an exhibit. Parameters are blamed only if some were changed."""
    place, section = listed["exhibit"], listed["section"]
    for part in record["skipped"]:
        if place in outline.get("outputs", {}).get(part["anchor"], {}).get("places", ()):
            return f"{place} needs {part['needs']}, which this run lacked."
    if listed["note"]:
        return listed["note"]

    lacked = dict.fromkeys(part["needs"] for part in record["skipped"])
    needs = " or ".join(lacked) or ("" if record["release"] else "the release")
    changed = as_typed(other_settings(record))
    if needs and changed:
        return f"{place} is not made with these parameters ({changed}), or else needs {needs}, which this run lacked."
    if needs:
        return f"{place} needs {needs}, which this run lacked."
    if changed:
        return f"{place} is not made with these parameters ({changed}). Run the section {section} with its defaults."
    return f"The notebook of the section {section} did not make {place}."


def standing_for(place: str, exhibits: Iterable[dict]) -> list[dict]:
    """The exhibits for a place in the paper. For Table 5, `table-05` leads, and then come others of such a name."""
    kind, _, number = place.lower().partition(" ")
    name = f"{kind}-{number:0>2}"
    made = [each for each in exhibits if each["paper"] == place]
    return sorted(made, key=lambda each: (stem(each) != name, not stem(each).startswith(name)))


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
