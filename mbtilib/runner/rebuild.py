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
from mbtilib.study.inputs import Inputs
from mbtilib.text.simulate import example_corpus


def rebuild(data: Path) -> None:
    inputs = Inputs(release.fetch())
    listed = [asdict(claim) | {"section": name} for name in claims.SECTIONS for claim in claims.check(name, inputs)]
    write_csv(data / bundled.CLAIMS.name, pd.DataFrame(listed).drop(columns=["recomputed", "status", "note", "weight"]))
    for name, table in inputs.counts().items():
        write_csv(data / "counts" / f"{name}.csv", table)
    made = splits.split(release.fetch() / release.DATASET)
    write_csv(data / "splits" / bundled.STANDARD_SPLITS.name, made)
    lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in example_corpus()]
    write_text(data / "example" / bundled.EXAMPLE.name, "".join(lines))


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]))
