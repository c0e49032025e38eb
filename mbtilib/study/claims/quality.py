"""The claims of Sections 2 to 4.3, on the dataset."""

from dataclasses import replace

import pandas as pd

from mbtilib.display import display_name, own_words
from mbtilib.labels.agreement import accuracy_by_level, agreement
from mbtilib.sources.bundled import reported
from mbtilib.sources.corpus import Corpus
from mbtilib.study import self_report
from mbtilib.study.claims.row import (
    INCONCLUSIVE,
    NEEDS_RELEASE,
    NOT_RECOMPUTABLE,
    REPRODUCED,
    Checks,
    Claim,
    Evidence,
    Statement,
)
from mbtilib.study.inputs import Inputs
from mbtilib.study.quality import SEARCHES, label_shifts, users_matching
from mbtilib.text.audit import audit
from mbtilib.traits import DIMENSIONS, USERS_PER_POLE

NEEDS_CORPORA = "Needs the original corpora, which the release does not hold."
FEW = 0.05  # of the users


def check(inputs: Inputs) -> Checks:
    shifts = label_shifts(inputs.ratings).set_index(["source", "trait"])
    shifts["users"] = shifts["first"] + shifts["second"]
    yield from _table_2(inputs)
    yield from _training(inputs)
    yield from _table_4(shifts)
    yield from _sample(shifts.xs("E/I", level="trait")["users"])
    yield from _directions(shifts)
    yield from _table_1()
    yield from _table_3(inputs)
    yield Statement("figure-5", "Figure 5", "Cleaning changes model performance.").not_recomputable(NEEDS_CORPORA)
    yield from _cleaning(inputs)


def _table_2(inputs: Inputs) -> Checks:
    found = pd.concat(map(accuracy_by_level, inputs.panels.values())).set_index(["trait", "level", "rater"])
    percent = 100 * found["accuracy"]
    yield Evidence("rater-accuracy", found, "table-02")
    cells = []
    for trait, level, rater, printed in reported("table-2", as_printed=True).to_numpy():
        says = f"Accuracy on {trait} of rater {rater}, {own_words(level)} (%)"
        cell = Statement(f"table-2/{trait}/{level}/{rater}", "Table 2", says)
        cells.append(cell.number(printed, percent[trait, level, rater]))
    yield from cells

    matched = sum(cell.status == REPRODUCED for cell in cells)
    says = "The raters' accuracies follow from the released ratings."
    yield Statement("table-2", "Table 2", says, headline=True).verdict(
        matched == len(cells), f"Recomputed from the ratings, {matched} of the {len(cells)} numbers in Table 2 match."
    )
    _, level, rater = percent.idxmin()
    yield Statement("appendix-b/a3", "Appendix B.2", "Accuracy of A3 on P+ (%)").number(
        "63.64",
        percent["J/P", "P+", "A3"],
        f"The lowest accuracy in Table 2 is that of rater {rater} on the level {level}.",
    )


def _training(inputs: Inputs) -> Checks:
    result = agreement(inputs.panels, resamples=1)
    kappas = result.coefficients.query("statistic == 'fleiss kappa' and on == 'levels'")
    gate = result.gate.join(kappas.set_index("trait")["estimate"].rename("kappa_on_levels"), on="trait")
    yield Evidence("gate", gate, "gate")
    for row in gate.itertuples():
        says = f"{row.trait} has accuracy of 0.8 or more and kappa above 0.45."
        yield Statement(f"gate/{row.trait}", "Section 3.3.2", says).verdict(
            row.gate == "pass",
            f"The least accurate rater scores {row.lowest_accuracy:.3f}, and kappa on the poles is {row.kappa:.3f}.",
            f"On the four levels kappa is {row.kappa_on_levels:.3f}. The paper set this test for its trial rounds, "
            "and we apply it to the final ratings.",
        )
    rose = Statement("trial-rounds", "Section 3.3.2", "Agreement rose over three trial rounds.")
    yield rose.not_recomputable("The trial ratings are not released.")
    rated_again = Statement("recheck", "Section 3.4.2", "Under 15% of items were rated again.")
    yield rated_again.not_recomputable("Only the final ratings are released.")


def _table_4(shifts: pd.DataFrame) -> Checks:
    yield Evidence("label-shifts", shifts, "table-04")
    for row in reported("table-4", as_printed=True).itertuples():
        found = shifts.loc[(row.source, row.trait)]
        cell, source = f"table-4/{row.source}/{row.trait}", display_name(row.source)
        poles = f"{row.left_pole}/{row.right_pole}"
        for pole, printed in (row.left_pole, row.left), (row.right_pole, row.right):
            users = found["first" if pole == DIMENSIONS[row.trait].first else "second"]
            says = f"{source} users rated {pole} on {poles}"
            yield Statement(f"{cell}/{pole}", "Table 4", says).number(printed, users)

        note = f"The shift is measured from the {USERS_PER_POLE} users that were sampled for each pole."
        statement = Statement(f"{cell}/shift", "Table 4", f"Shift (Δ) of {source} on {poles}")
        shift = statement.number(row.shift, found["shift"], note)
        missing = 2 * USERS_PER_POLE - found["users"]
        if 0 < int(row.shift) - found["shift"] <= missing:  # the missing users could make up the difference
            why = f"This source is {missing} users short, of types that the release does not give."
            shift = shift.unsettled(NOT_RECOMPUTABLE, f"{note} {why}")
        yield shift


def _sample(sizes: pd.Series) -> Checks:
    yield Evidence("users", sizes.to_frame())
    yield Statement("users", "Section 3.2", "Users in the dataset").number("286", sizes.sum())
    says = "Choosing six users of each type from each source gave 286 in all."
    yield Statement("six-per-type", "Section 3.2", says, weight="minor").verdict(
        (sizes <= 2 * USERS_PER_POLE).all() and sizes.sum() == 286,
        f"The numbers of users are: {_by_source(sizes, 'd')}.",
        "Six of each of the 16 types would make 288, so the paper's own total allows for the two that are missing. We "
        "check only the totals, since the release holds no self-reported types.",
    )


def _directions(shifts: pd.DataFrame) -> Checks:
    shifts = shifts.assign(first_minus_second=shifts["first"] - shifts["second"])
    yield Evidence("shift-directions", shifts, "table-04")
    lead = shifts["first_minus_second"].unstack()

    def moved(to: str, says: str, leads: pd.Series) -> Claim:
        towards = leads if to == DIMENSIONS[str(leads.name)].first else -leads
        return Statement(f"shift-to-{to.lower()}", "Section 4.3", says).verdict(
            (towards > 0).all(),
            f"Users rated on the dimension's first letter, minus those on its second: {_by_source(leads, '+')}.",
            "These are the counts of Table 4.",
        )

    yield moved("E", "Labels shift from I to E in every source.", lead["E/I"])
    yield moved("N", "Labels shift from S to N (Table 4 gives no shift for PANDORA).", lead["S/N"].drop("pandora"))
    yield moved("P", "Labels shift from J to P (Table 4 gives no shift for PANDORA).", lead["J/P"].drop("pandora"))
    yield moved("T", "Kaggle and PANDORA shift from F to T.", lead["T/F"].drop("twitter"))
    yield moved("F", "Twitter shifts from T to F.", lead["T/F"][["twitter"]])


def _by_source(values: pd.Series, form: str) -> str:
    return ", ".join(f"{display_name(source)} {value:{form}}" for source, value in values.items())


def _table_1() -> Checks:
    for source, _, part, pole, printed in reported("table-1", as_printed=True).to_numpy():
        says = f"{pole} users in {display_name(source)}'s {part} set"
        cell = Statement(f"table-1/{source}/{part}/{pole}", "Table 1", says)
        yield cell.not_recomputable(NEEDS_CORPORA).printed_as(printed)


def _table_3(inputs: Inputs) -> Checks:
    if inputs.release:
        counts = self_report.relabelled(inputs.corpus, inputs.self_reported).set_index("source")
        percent = 100 * counts[["fewest", "most"]].div(counts["users"], axis=0)
        yield Evidence("relabelled", counts.join(percent.add_suffix("_percent")), "relabelled")
    for issue, source, printed in reported("table-3", as_printed=True).to_numpy():
        says = f"{own_words(issue)} in {display_name(source)} (%)"
        cell = Statement(f"table-3/{issue.replace(' ', '-')}/{source}", "Table 3", says)
        if issue != "incorrect labels":
            why = f"{NEEDS_CORPORA} The paper does not say what this is a percentage of."
            yield cell.not_recomputable(why).printed_as(printed)
        elif inputs.release:
            yield _relabelled(cell, printed, counts.loc[source])
        else:
            yield cell.not_run(NEEDS_RELEASE).printed_as(printed)

    incorrect = reported("table-3").query("issue == 'incorrect labels'")
    mean = incorrect["percent"].mean()
    yield Evidence("incorrect-labels-as-reported", incorrect.assign(mean=mean), "table-03")
    says = "Incorrect labels make up 29.58% of the data."
    row = Statement("finding-9/abstract", "Abstract", says, weight="minor").number("29.58", mean)
    yield replace(row, recomputed=f"Table 3, as reported, averages {mean:.2f}%.")


def _relabelled(cell: Statement, printed: str, counts: pd.Series) -> Claim:
    """A cell of the row on incorrect labels. It is settled only if all the orders that fit best give one count."""
    fewest, most, users, orders = counts[["fewest", "most", "users", "orders"]].astype(int)
    inferred = "The release holds no self-reported types, so we infer them from the order of its file."
    if fewest == most:
        under = f", under all {orders} orders that fit best" if orders > 1 else ""
        note = f"The raters gave a new type to {fewest} of {users} users{under}. {inferred}"
        return cell.number(printed, 100 * fewest / users, note)

    could_hold = fewest <= round(float(printed) * users / 100) <= most
    return cell.verdict(
        INCONCLUSIVE if could_hold else False,
        f"{100 * fewest / users:.2f} to {100 * most / users:.2f}",
        f"The raters gave a new type to between {fewest} and {most} of {users} users. {inferred} We cannot settle the "
        f"number, because {orders} ways of ordering the types fit equally well.",
    ).printed_as(printed)


def _cleaning(inputs: Inputs) -> Checks:
    no_leaks = Statement("finding-7", "Section 3.2", "Sentences that leak the label were removed.", headline=True)
    no_codes = Statement("no-type-codes", "Section 3.2", "No four-letter type code is left.")
    none_short = Statement("no-short-users", "Section 3.2", "No user has fewer than 100 words.")
    no_garble = Statement("no-garble", "Section 3.2", "Garbled text was removed.")
    no_links = Statement("no-links", "Section 3.2", "Links and media references were removed.")
    if not inputs.release:
        yield from (each.not_run(NEEDS_RELEASE) for each in (no_leaks, no_codes, none_short, no_garble, no_links))
        return

    hits = users_matching(inputs.corpus.texts, SEARCHES)
    noise = _noise(inputs.corpus)
    counts = pd.concat([hits.add_prefix("users with "), noise])
    yield Evidence("leakage-and-noise", counts.rename_axis("found").to_frame("count"))

    codes, words = hits["a type code"], hits["a word like introvert"]
    yield no_leaks.verdict(
        not (codes or words),
        f"In the released posts, {codes} users have a type code such as INFP, {words} have a word like introvert or "
        f"extraversion, and {hits['MBTI or Myers']} name MBTI or Myers. By a rough rule, "
        f"{hits['a phrase like I am an introvert']} of those who use a word like introvert are describing themselves.",
        "Section 3.1.1 counts such words as direct leakage, but they may be about others. Our rule is that the word "
        'follows "I am", "I\'m" or "as a(n)", with at most three words between. It can err either way.',
    )
    yield no_codes.verdict(not codes, f"{codes} users have a code such as INFP in their posts.")

    everyone, short = noise["users in all"], noise["users with under 100 words"]
    yield none_short.verdict(not short, f"{short} of {everyone} users have fewer words than that.")
    struck = noise["users with keys struck at random"]
    yield no_garble.verdict(
        _is_gone(struck, everyone),
        f"{struck} users have text that looks like keys struck at random.",
        f"Another {noise['matches of garbled text that are damaged characters']} of our audit's "
        f"{noise['matches of garbled text']} matches are characters damaged by a wrong encoding. We leave those out, "
        "since the paper means blocks of random text.",
    )
    linking = noise["users with a link or media tag"]
    yield no_links.verdict(
        _is_gone(linking, everyone),
        f"{linking} users have the remains of a link or a media tag.",
        f"Another {noise['matches of links that only name a website']} of our audit's matches only name a website, "
        "and we leave those out.",
    )


def _is_gone(users: int, everyone: int) -> bool | str:
    """Where noise ends is a matter of judgment, so a few users under our rules settle nothing."""
    return INCONCLUSIVE if 0 < users <= FEW * everyone else not users


def _noise(corpus: Corpus) -> pd.Series:
    """The audit's counts of noise, with the matches that the paper would not call noise set apart."""
    found = audit(corpus)
    garble, links = found.spans.query("kind == 'garbled'"), found.spans.query("kind == 'link'")
    struck = garble["text"].map(str.isascii)
    bare = links["text"].str.fullmatch(r"(?!www\.)[\w.-]+")
    return pd.Series(
        {
            "users with under 100 words": found.users["short"].sum(),
            "users with keys struck at random": garble["id"][struck].nunique(),
            "users with a link or media tag": links["id"][~bare].nunique(),
            "users in all": len(corpus.users),
            "matches of garbled text": len(garble),
            "matches of garbled text that are damaged characters": (~struck).sum(),
            "matches of links that only name a website": bare.sum(),
        }
    )
