"""`make data`: write the list of claims, the count tables, the standard partitions and the simulated example."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from mbtilib.scoring import splits
from mbtilib.sources import bundled, release
from mbtilib.sources.output import write_csv, write_text
from mbtilib.study import claims
from mbtilib.study.claims.row import NOT_RECOMPUTABLE, NOT_RUN
from mbtilib.study.inputs import Inputs
from mbtilib.text.simulate import example_corpus


def unchecked(ledger: pd.DataFrame) -> pd.DataFrame:
    """The claims without their results. One that cannot be checked, or needs more files, keeps its note."""
    note = ledger["note"].where(ledger["status"].isin([NOT_RUN, NOT_RECOMPUTABLE]), "")
    status = ledger["status"].where(ledger["status"] == NOT_RECOMPUTABLE, NOT_RUN)
    return ledger.assign(status=status, note=note).drop(columns=["recomputed", "weight"])


def rebuild(data: Path) -> None:
    inputs = Inputs(release.fetch())
    listed = []
    for section in claims.SECTIONS:
        listed += [asdict(claim) | {"section": section} for claim in claims.check(section, inputs)]
    write_csv(data / bundled.CLAIMS.name, unchecked(pd.DataFrame(listed)))
    for name, table in inputs.counts().items():
        write_csv(data / "counts" / f"{name}.csv", table)
    made = splits.split(release.fetch() / release.DATASET)
    write_csv(data / "splits" / bundled.STANDARD_SPLITS.name, made)
    lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in example_corpus()]
    write_text(data / "example" / bundled.EXAMPLE.name, "".join(lines))


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]))
