"""Two public sets in which so many people rated each item that their mean is near what everyone would say.

EmoBank's pilot study (Buechel and Hahn 2017, CC BY-SA 4.0) has sentences that were rated for emotion, from 1 to 9. The
P.1203 open dataset (Robitza et al. 2018, for non-commercial research only) has videos that were rated for quality,
from 1 to 5. A panel is one group of raters, who judged one list of items on one scale.
"""

import pandas as pd

from mbtilib.sources import release

COLUMNS = ["set", "panel", "session", "item", "rater", "rating", "levels"]
_TRIAL_COLUMNS = 9  # EmoBank's raters began with three sentences for practice
_ASPECTS = {"V": "valence", "A": "arousal", "D": "dominance"}


def ratings() -> pd.DataFrame:
    """A row for each rating. The panels of one `session` have the same raters. Ratings run from 1 to `levels`."""
    return pd.concat([_emobank()[COLUMNS], _p1203()[COLUMNS]], ignore_index=True)


def _emobank() -> pd.DataFrame:
    tables = []
    for name in release.registry("emobank"):
        path = release.folder("emobank") / name
        wide = pd.read_csv(path, sep="\t").iloc[:, _TRIAL_COLUMNS:]
        table = wide.rename_axis(index="rater", columns="heading").stack().reset_index(name="rating")
        table[["item", "aspect"]] = table["heading"].str.strip().str.rsplit("-", n=1, expand=True)
        session = f"{path.parent.name}, {path.stem}"
        tables.append(table.assign(session=session, panel=f"{session}, " + table["aspect"].map(_ASPECTS)))
    return pd.concat(tables).assign(set="EmoBank", levels=9).astype({"rater": str})


def _p1203() -> pd.DataFrame:
    (name,) = release.registry("p1203")
    table = pd.read_csv(release.folder("p1203") / name).rename(columns={"pvs_id": "item", "subject": "rater"})
    panel = table["item"].str.partition("_")[0] + ", " + table["context"]
    return table.assign(set="P.1203", panel=panel, session=panel, levels=5)
