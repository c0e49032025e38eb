"""The ledger of a run: every claim of the paper, what its links lead to, and the names by which it is found."""

import re
from collections.abc import Mapping
from dataclasses import fields

import pandas as pd

from mbtilib.display import display_name
from mbtilib.runner.records import is_simulated, named, other_settings
from mbtilib.sources import bundled
from mbtilib.study.claims.row import NOT_RUN, Claim
from mbtilib.traits import DIMENSIONS

COLUMNS = [*(field.name for field in fields(Claim)), "section"]
_PART_OF_AN_ID = re.compile("|".join([*DIMENSIONS, "[^/]+"]))
_ORDINARY_WORD = re.compile("[A-Za-z][a-z]+")


def ledger(records: Mapping[str, dict]) -> pd.DataFrame:
    """The claims that were checked, and then those of the sections that have not run."""
    rows = []
    for section, record in records.items():
        rows += [claim | {"section": section} for claim in record["claims"]]
    checked = pd.DataFrame(rows, columns=COLUMNS)
    every = pd.read_csv(bundled.CLAIMS, na_filter=False, dtype={"paper": str})
    rest = every[~every["section"].isin(records)]
    needs = ("Needs its section: mbtilib run " + rest["section"] + ". " + rest["note"]).str.strip()
    rest = rest.assign(note=rest["note"].mask(rest["status"] == NOT_RUN, needs))
    both = pd.concat([checked, rest], ignore_index=True).fillna("").astype({"headline": bool})
    return both.drop_duplicates("id", ignore_index=True)  # a copy of a notebook checks the same claims


def with_links(claims: pd.DataFrame, records: Mapping[str, dict]) -> list[dict]:
    """Each claim with the `evidence` that holds its numbers, and the `exhibits` that its evidence names.

    An exhibit of simulated data shows no claim. One that was made at `other_settings` may not show the claim's numbers.
    """
    links: dict[tuple[str, str], dict] = {}
    for section, record in records.items():
        for evidence in record["exhibits"]:
            exhibits = [each for each in named(evidence.get("shown_in", ""), record) if not is_simulated(each)]
            about = {"evidence": evidence["files"], "exhibits": exhibits, "other_settings": other_settings(record)}
            links |= {(section, claim): about for claim in evidence.get("claims", ())}
    return [claim | links.get((claim["section"], claim["id"]), {}) for claim in claims.to_dict("records")]


def names_of_cells(claims: pd.DataFrame) -> dict[str, str]:
    """For the search: each way of writing a name that heads a row or column, such as `S-RMSE`, and its code in ids.

    These must match whole, since `E` is not `E-` and `RMSE` is not `S-RMSE`. Ordinary words need no such care.
    """
    names = {dimension[::-1]: dimension for dimension in DIMENSIONS}  # Table 4 prints P/J
    for claim in claims.loc[claims["kind"] == "cell", "id"]:
        _, *codes = _PART_OF_AN_ID.findall(claim)
        for code in codes:
            printed = display_name(code)
            if not _ORDINARY_WORD.fullmatch(printed):
                names |= {code: code, printed: code}
    return names
