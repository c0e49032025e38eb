import json
import random

import pandas as pd
import pytest
from command import cli

from mbtilib import InputError, audit, clean
from mbtilib.sources.bundled import EXAMPLE
from mbtilib.sources.corpus import read_corpus
from mbtilib.study import quality
from mbtilib.text.anonymize import anonymized
from mbtilib.text.audit import find
from mbtilib.text.clean import clean_post


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Hello. As an INFP, e.g. me, I agree! Bye.", "Hello. Bye."),
        ("See https://example.org/INFP now. Ask Dr. No about Ni-Te\nDone", "See now. Done"),
        ("Fine. I am IN\ufffdFP.", "Fine."),
        ("www.example.org", ""),
        ("Two  spaces :) 😀", "Two  spaces :) 😀"),
    ],
)
def test_what_is_left_of_a_post(text, left):
    assert clean_post(text)[0] == left


@pytest.mark.parametrize("seed", range(5))
def test_cleaned_text_passes_the_audit_and_every_word_is_accounted_for(seed):
    rng = random.Random(seed)
    pieces = ["tea", "tea.", "tea!\n", "INFPs", "4w5.", "http://example.org/a.", "big\nfive", "\ufffd", "sdfghjkl"]
    for _ in range(100):
        text = " ".join(rng.choices(pieces, k=rng.randrange(12)))
        left, removed = clean_post(text)
        assert not list(find(left)) and left.count("tea") + sum(part.count("tea") for _, part in removed) == text.count(
            "tea"
        )


def test_command_lists_what_it_dropped_and_spares_its_input(tmp_path):
    records = [
        {"id": "007", "posts": ["word " * 100, "I am ENFP-A."], "age": 30},
        {"id": "7", "posts": ["word " * 99, "A 4w5."]},
    ]
    (source := tmp_path / "raw.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert "ENFP-A" in cli("audit", source, "--clean", tmp_path / "out.jsonl").stdout
    assert json.loads((tmp_path / "out.jsonl").read_text()) == {"id": "007", "posts": ["word " * 100], "age": 30}
    dropped = pd.read_csv(tmp_path / "out.dropped.csv", dtype=str)
    assert dropped[["id", "reason"]].to_numpy().tolist() == [["007", "direct"], ["7", "cross_theory"], ["7", "short"]]
    (tmp_path / "link.jsonl").symlink_to(source)
    for target in source, tmp_path / "link.jsonl":
        with pytest.raises(InputError, match="never overwritten"):
            clean(source, target)


def test_markers_are_stable_with_a_mock_recogniser():
    def mock(texts):
        return [[(0, 3, "PER")] if text.startswith("Ada") else [] for text in texts]

    texts = [
        "Ada is at 12 High Street.|||Tell Ada, NAME1 or @ada_b.",
        "Ada: a.b@example.org, +44 20 7946 0000, u/some_one",
    ]
    assert list(anonymized(read_corpus(pd.DataFrame({"text": texts})), mock).texts) == [
        "NAME2 is at ADDRESS1.\nTell NAME2, NAME1 or HANDLE1.",
        "NAME2: EMAIL1, PHONE1, HANDLE2",
    ]


def test_anonymize_with_the_real_model_reads_long_posts_to_the_end(pretrained):
    text = (
        "I met Maria Lopez in Lisbon. "
        + "We talked about the weather. " * 150
        + "Then Tom left Lisbon. Tom is an INFP."
    )
    result = clean(pd.DataFrame({"text": [text]}), anonymize=True)
    left = result.corpus.texts.iloc[0]
    assert left.startswith("I met NAME1 in PLACE1.") and left.endswith("Then NAME2 left PLACE1.")
    assert list(result.dropped["text"]) == [""]


def test_cleaning_removes_a_planted_advantage():
    raw = read_corpus(EXAMPLE)
    raw = raw.with_posts([[f"I am I{'SN'[int(n)]}TJ.", "plain words " * 60] for n in raw.hard["S/N"]])
    cleaned = clean(raw).corpus
    scores = quality.before_and_after(raw, cleaned).query("trait == 'S/N'")["macro_f1"].tolist()
    assert scores[0] == 100 and max(scores[1:]) < 60 and not len(audit(cleaned).spans)


def test_an_empty_corpus_never_replaces_a_file(tmp_path):
    (out := tmp_path / "cleaned.jsonl").write_text("earlier")
    with pytest.raises(InputError, match="min_words"):
        clean(pd.DataFrame({"text": ["Too short."]}), out)
    assert out.read_text() == "earlier" and list(tmp_path.iterdir()) == [out]


def test_a_long_text_in_a_script_with_no_spaces_is_not_short():
    corpus = pd.DataFrame({"id": ["long", "short"], "text": ["今天天气很好。" * 40, "今天天气很好。"]})
    assert list(audit(corpus).users["words"]) == [120, 3]
    assert list(clean(corpus).corpus.users.index) == ["long"]
