"""The claims of Sections 2 to 4.3."""

from dataclasses import replace

import pandas as pd

from mbtilib.display import display_name
from mbtilib.labels import agreement
from mbtilib.sources.bundled import reported
from mbtilib.study import self_report
from mbtilib.study.claims.row import (
    INCONCLUSIVE,
    NOT_RECOMPUTABLE,
    REPRODUCED,
    Checks,
    Claim,
    Evidence,
    number,
    sentence,
)
from mbtilib.study.inputs import Inputs
from mbtilib.study.quality import ABOUT_ONESELF, audited, label_shifts
from mbtilib.text import audit
from mbtilib.traits import DIMENSIONS, USERS_PER_POLE

FEW = 0.05  # of the users


def check(inputs: Inputs) -> Checks:
    yield from _agreement(inputs)
    yield from _shifts(inputs)
    yield from _original_corpora(inputs)
    yield from _text(inputs)


def _agreement(inputs: Inputs) -> Checks:
    found = pd.concat(map(agreement.accuracy_by_level, inputs.panels.values())).set_index(["trait", "level", "rater"])
    percent = 100 * found["accuracy"]
    cells = [
        number("table-2-cell", printed, percent[trait, level, rater], trait=trait, level=level, rater=rater)
        for trait, level, rater, printed in reported("table-2", as_printed=True).to_numpy()
    ]
    yield Evidence("rater-accuracy", found, "rater-accuracy")
    yield from cells
    matched = sum(cell.status == REPRODUCED for cell in cells)
    yield sentence("table-2", matched == len(cells), matched=matched, cells=len(cells))
    yield number("appendix-b/a3", "63.64", percent["J/P", "P+", "A3"], lowest=percent.idxmin())

    result = agreement.agreement(inputs.panels, resamples=1)
    kappas = result.coefficients.query("statistic == 'fleiss kappa' and on == 'levels'")
    gate = result.gate.join(kappas.set_index("trait")["estimate"].rename("kappa_on_levels"), on="trait")
    yield Evidence("gate", gate, "kappa")
    yield from (sentence("gate", row.gate == "pass", row=row) for row in gate.itertuples())
    yield from (sentence(name, NOT_RECOMPUTABLE) for name in ("trial-rounds", "recheck"))


def _shifts(inputs: Inputs) -> Checks:
    shifts = label_shifts(inputs.rating_patterns).set_index(["source", "trait"])
    shifts["users"] = shifts["first"] + shifts["second"]
    shifts["first_minus_second"] = shifts["first"] - shifts["second"]
    yield Evidence("label-shifts", shifts, "label-shifts")
    for row in reported("table-4", as_printed=True).itertuples():
        found = shifts.loc[(row.source, row.trait)]
        printed_counts = {row.left_pole: row.left, row.right_pole: row.right}
        for pole, printed in printed_counts.items():
            users = found["first" if pole == DIMENSIONS[row.trait].first else "second"]
            yield number("table-4-count", printed, users, row=row, pole=pole)
        short = 2 * USERS_PER_POLE - found["users"]
        is_open = 0 < int(row.shift) - found["shift"] <= short  # the missing users could make up the difference
        shift = number("table-4-shift", row.shift, found["shift"], row=row, short=short if is_open else None)
        yield shift.unsettled(NOT_RECOMPUTABLE) if is_open else shift

    sizes = shifts.xs("E/I", level="trait")["users"]
    yield Evidence("users", sizes.to_frame(), "corpus")
    yield number("users", "286", sizes.sum())
    as_sampled = (sizes <= 2 * USERS_PER_POLE).all() and sizes.sum() == 286
    yield sentence("six-per-type", as_sampled, sizes=sizes.rename(display_name))

    gain = shifts["first_minus_second"].unstack()
    yield Evidence("shift-directions", shifts, "label-shifts")
    gains_by_pole = {
        "E": gain["E/I"],
        "N": gain["S/N"].drop("pandora"),
        "P": gain["J/P"].drop("pandora"),
        "T": gain["T/F"].drop("twitter"),
        "F": gain["T/F"][["twitter"]],
    }
    for to, gains in gains_by_pole.items():
        towards = gains if to == DIMENSIONS[str(gains.name)].first else -gains
        yield sentence("shift", (towards > 0).all(), to=to, gains=gains.rename(display_name))


def _original_corpora(inputs: Inputs) -> Checks:
    for source, _, part, pole, printed in reported("table-1", as_printed=True).to_numpy():
        yield number("table-1-cell", printed, None, source=source, part=part, pole=pole).unsettled(NOT_RECOMPUTABLE)
    if inputs.release:
        counts = self_report.relabelled(inputs.corpus, inputs.self_reported).set_index("source")
        percent = 100 * counts[["fewest", "most"]].div(counts["users"], axis=0)
        yield Evidence("relabelled", counts.join(percent.add_suffix("_percent")), "relabelled")
    for issue, source, printed in reported("table-3", as_printed=True).to_numpy():
        row = number("table-3-cell", printed, None, issue=issue, source=source)
        if issue != "incorrect labels":
            yield row.unsettled(NOT_RECOMPUTABLE)
        elif inputs.release:
            yield _relabelled(printed, issue, source, counts.loc[source])
        else:
            yield row
    incorrect = reported("table-3").query("issue == 'incorrect labels'")
    mean = incorrect["percent"].mean()
    yield Evidence("incorrect-labels-as-reported", incorrect.assign(mean=mean), "table-03")
    row = number("finding-9/abstract", "29.58", mean)
    yield replace(row, recomputed=f"Table 3, as reported, averages {mean:.2f}%.")
    yield sentence("figure-5", NOT_RECOMPUTABLE)


def _relabelled(printed: str, issue: str, source: str, counts: pd.Series) -> Claim:
    found = counts[["fewest", "most", "users", "orders"]].astype(int)
    fewest, most, users, _ = found
    row = number("table-3-cell", printed, 100 * fewest / users, issue=issue, source=source, found=found)
    if fewest == most:
        return row
    row = replace(row, recomputed=f"{100 * fewest / users:.2f} to {100 * most / users:.2f}")
    printed_users = round(float(printed) * users / 100)
    return row.unsettled(INCONCLUSIVE) if fewest <= printed_users <= most else row


def _text(inputs: Inputs) -> Checks:
    if not inputs.release:
        for name in "finding-7", "no-type-codes", "no-short-users", "no-garble", "no-links":
            yield sentence(name, None)
        return
    counts = _audit_counts(inputs)
    codes = counts["users with type code"]
    words = counts["users with introvert or extravert"]
    names = counts["users with MBTI or Myers"]
    selves = counts["users who describe themselves so"]
    short = counts["users with under 100 words"]
    struck = counts["users with keys struck at random"]
    linked = counts["users with a link or media tag"]
    everyone = counts["users in all"]
    garbled = counts["matches of garbled text"]
    damaged = counts["matches of garbled text that are damaged characters"]
    bare = counts["matches of links that only name a website"]

    def noise(users: int) -> bool | str:
        """Where noise ends is a matter of judgment, so a few users under our rules settle nothing."""
        return INCONCLUSIVE if 0 < users <= FEW * everyone else not users

    yield Evidence("leakage-and-noise", counts.rename_axis("found").to_frame("count"), "audit")
    yield sentence("finding-7", not (codes or words), codes=codes, words=words, names=names, selves=selves)
    yield sentence("no-type-codes", not codes, users=codes)
    yield sentence("no-short-users", not short, users=short, everyone=everyone)
    yield sentence("no-garble", noise(struck), users=struck, damaged=damaged, matches=garbled)
    yield sentence("no-links", noise(linked), users=linked, bare=bare)


def _audit_counts(inputs: Inputs) -> pd.Series:
    corpus, found = inputs.corpus, audited(inputs)
    garble, links = found.spans.query("kind == 'garbled'"), found.spans.query("kind == 'link'")
    struck = garble["text"].map(str.isascii)
    bare = links["text"].str.fullmatch(r"(?!www\.)[\w.-]+")
    counts = {f"users with {name}": users for name, users in audit.plain_mentions(corpus).items()} | {
        "users who describe themselves so": corpus.texts.astype(object).str.contains(ABOUT_ONESELF).sum(),
        "users with under 100 words": found.users["short"].sum(),
        "users with keys struck at random": garble["id"][struck].nunique(),
        "users with a link or media tag": links["id"][~bare].nunique(),
        "users in all": len(corpus.users),
        "matches of garbled text": len(garble),
        "matches of garbled text that are damaged characters": (~struck).sum(),
        "matches of links that only name a website": bare.sum(),
    }
    return pd.Series(counts)
