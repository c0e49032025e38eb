"""`make data`: write the count tables and standard partitions from the release, and the simulated example."""

import json
import sys
from pathlib import Path

from mbtilib.scoring import splits
from mbtilib.sources import bundled, release
from mbtilib.sources.output import write_csv, write_text
from mbtilib.study.inputs import Inputs
from mbtilib.text.simulate import example_corpus


def rebuild(data: Path) -> None:
    for name, table in Inputs(release.fetch()).counts().items():
        write_csv(data / "counts" / f"{name}.csv", table)
    made = splits.split(release.fetch() / release.DATASET)
    write_csv(data / "splits" / bundled.STANDARD_SPLITS.name, made)
    lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in example_corpus()]
    write_text(data / "example" / bundled.EXAMPLE.name, "".join(lines))


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]))
