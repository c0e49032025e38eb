import pytest

from mbtilib.llm.answers import expected_score, read_as_the_authors, read_choice, read_rating, read_score, read_stress


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("[[7.25]]", 7.25),
        ("[[7,5]]", 7.5),
        *(
            (reply, 7)
            for reply in ["**[[ 7 ]]**", "7", " 7.\n", "Score: 7", "[7]", "[[7/9]]", "[[2]], or rather [[7]]"]
        ),
        *((reply, 7) for reply in ["<think>[[3]]</think>[[7]]", "maybe [[3]]</think>7", "Post [1] suggests … [[7]]"]),
        *((reply, None) for reply in ["[[0]]", "[[10]]", "[[-1]]", "[[−1]]", "[[score]]", "<think>[[3]]", "", None]),
        *((reply, 7) for reply in ['{"score": 7}', '```json\n{"Score": "7"}\n```', 'Not [[3]] but {"score": 7.0}.']),
        *((reply, 7) for reply in ['{"score": 7, "why": "not [[3]] <think>"}', '{"score": 3} or rather [[7]]']),
        *((reply, None) for reply in ['{"score": 0}', '{"score": true}', '{"score": <1 to 9>}', '{"score": [3, 7]}']),
        *((reply, None) for reply in ['<think>{"score": 3}', '{"score": null, "why": "[[3]]"}', "[" * 100_000]),
        *((reply, None) for reply in ["I can't help. Call 988.", "From 1 to 9", "[[3]] no, [[12]]", "[[1-9]]"]),
    ],
)
def test_scores(reply, score):
    assert read_score(reply) == score


@pytest.mark.parametrize(
    ("reply", "pole"),
    [
        *((reply, 0) for reply in ["CHOICE: A.", "CHOICE: <a>", "CHOICE: E", "**Choice:** Extrovert", "A"]),
        *((reply, 1) for reply in ["CHOICE: Introversion", "CHOICE: I", 'CHOICE: B: "Introversion"', "CHOICE: B as…"]),
        *((reply, 1) for reply in ['{"verdict": "B"}', '{"reasoning": "CHOICE: A", "choice": "Introversion"}']),
        *((reply, None) for reply in ['{"verdict": "<A/B>"}', 'As in {"verdict": "A/B"}']),
        ("The format is CHOICE: <A/B>. CHOICE: B", 1),
        *((reply, None) for reply in ["CHOICE: C", "CHOICE: <A/B>", "CHOICE: A or B", "CHOICE: Cannot say", None]),
        *((reply, None) for reply in ["CHOICE: I cannot tell", "CHOICE: I'm unsure", "CHOICE: T", "<think>CHOICE: A"]),
    ],
)
def test_choices(reply, pole):
    assert read_choice(reply, "E/I") == pole


@pytest.mark.parametrize(
    ("reply", "first", "final"),
    [
        ("There is no doubt … [[yes]]", "no", "yes"),
        ("**[[No]]**.", "no", "no"),
        ('{"reasoning": "There is no doubt.", "verdict": "yes"}', "no", "yes"),
        ("Yes", "yes", "yes"),
        ("Answer with [[yes]] or [[no]]", "yes", None),
        ("I know nothing of this.", None, None),
        ("<think> [[yes]] </think>[[no]]", "yes", "no"),
        ("So:\tno; (no) *Y.E.S!*\nno", "yes", None),
    ],
)
def test_stress_answers(reply, first, final):
    assert (read_stress(reply, "first"), read_stress(reply)) == (first, final)


def test_all_recorded_replies(real):
    """Of the 16,200 replies, only refusals go unread."""
    from mbtilib.sources import logs

    ratings, stress = logs.profile_replies(real.release), real.stress_replies
    assert len(ratings) + len(stress) == 16_200
    for replies, unread in (
        (ratings, real.profiles["status"] != "ok"),
        (stress, stress["reply"].map(read_stress).isna()),
    ):
        assert (unread == replies["reply"].str.match(r"I (?:can.t|cannot)\b")).all()


@pytest.mark.parametrize(
    ("reply", "score"), [("7 \n I said 7", 7.5), ("<think> 7 </think> 7", 8), ("7 of 7 posts", None)]
)
def test_expected_score_is_read_at_the_answer_token(reply, score):
    """The first 7 is torn between 7 and 8, and the second between 7 and 9."""
    rivals = iter("89")
    tokens = [{"token": word} for word in reply.split(" ")]
    for token in tokens:
        if token["token"] == "7":
            token["top_logprobs"] = [{"token": each, "logprob": -1} for each in ("7", next(rivals))]
    assert expected_score(reply, tokens) == score


@pytest.mark.parametrize(
    ("labels", "reply", "theirs", "ours"),
    [
        ("soft", "[[2]], no: [[6]]", 0.125, 0.625),
        ("soft", "See [3], so [[5]]", 0.5, 0.5),
        ("soft", "About [4.5], I think", 0.4375, None),
        ("soft", "[[10]]", 1.125, None),
        ("soft", "[[0.0]]", -0.125, None),
        ("soft", "[[11]]", None, None),
        ("soft", "[[10.5]] [[10.000]]", 1.125, None),
        ("soft", "[[５]]", None, 0.5),
        ("soft", "[[4.٥]]", None, 0.4375),
        *(("hard", reply, None, 1) for reply in ["CHOICE:B", "CHOICE:  B", "CHOICE: B\n", " CHOICE: B", "CHOICE: <F>"]),
        *(("soft", reply, None, 0.5) for reply in ["5", "[[ 5 ]]", "[[5.0000]]"]),
        *(("hard", reply, 1, 1) for reply in ["CHOICE: B", "choice: <b>", "CHOICE: F"]),
        *(("hard", reply, None, 0) for reply in ["CHOICE: A.", "CHOICE: Thinking", "So CHOICE: A"]),
    ],
)
def test_the_authors_rule_beside_ours(labels, reply, theirs, ours):
    assert (read_as_the_authors(reply, "T/F", labels), read_rating(reply, "T/F", labels)) == (theirs, ours)
