"""Which corpora are read by their headings, which stop, and the options that read them. All are made up."""

import pandas as pd
import pytest
from command import cli

import mbtilib
from mbtilib import DataWarning, InputError

POSTS = pd.DataFrame({"blogger": list("aabb"), "text": list("wxyz"), "openness": [1, 1, 4, 4]})


def written(folder, text, name="t.csv"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize("table", [POSTS, POSTS.assign(type="INFP").rename(columns={"text": "posts"})])
def test_rows_are_never_taken_for_users_unless_a_heading_or_an_option_says_so(table):
    with pytest.raises(InputError, match=r"(?s)tells the users apart.*blogger +a, b"):
        mbtilib.read_corpus(table)
    assert list(mbtilib.read_corpus(table, id="blogger").users.index) == ["a", "b"]
    assert list(mbtilib.read_corpus(table, id="row").users.index) == ["1", "2", "3", "4"]


def test_kaggles_shape_has_a_user_in_each_row():
    corpus = mbtilib.read_corpus(pd.DataFrame({"Posts": ["a|||b", "c"], "Type": ["INFP", "estj"]}))
    assert corpus.soft.to_numpy().tolist() == [[1, 1, 1, 1], [0, 0, 0, 0]] and list(corpus.soft.index) == ["1", "2"]


def test_a_table_of_only_text_and_labels_has_a_user_in_each_row():
    assert len(mbtilib.read_corpus(POSTS.drop(columns="blogger")).users) == 4
    with pytest.raises(InputError, match="tells the users apart"):
        mbtilib.read_corpus(POSTS.rename(columns={"blogger": "Unnamed: 0"}))


def test_ids_of_posts_beside_their_authors_stop():
    table = POSTS.rename(columns={"blogger": "author"}).assign(id=range(4))
    with pytest.raises(InputError, match="same 'author' differ in 'id'"):
        mbtilib.read_corpus(table)
    assert [len(mbtilib.read_corpus(table, id=name).users) for name in ("author", "id")] == [2, 4]


def test_only_the_headings_of_known_traits_are_traits_by_default():
    table = pd.DataFrame({"id": list("ab"), "text": "x", "cEXT": list("yn"), "e-i": [0, 1], "Openness": 2, "karma": 7})
    corpus = mbtilib.read_corpus(table.set_index("id"))
    assert list(corpus.soft) == ["cEXT", "E/I", "Openness"] and "karma" in corpus.users
    assert list(mbtilib.read_corpus(table, traits="karma").soft) == ["karma"]
    assert list(mbtilib.read_corpus(corpus, traits="karma,E/I").soft) == ["karma", "E/I"]
    assert mbtilib.read_corpus(table, traits="none").soft.columns.empty
    with pytest.raises(InputError, match=r"has no labels.*karma"):
        mbtilib.features(table[["id", "text", "karma"]])


def test_a_dimension_headed_backwards_is_read_from_letters_and_never_from_numbers():
    table = pd.DataFrame({"id": list("ab"), "text": "x", "I/E": list("IE")})
    assert mbtilib.read_corpus(table).soft.to_dict("list") == {"E/I": [1, 0]}
    with pytest.raises(InputError, match="either way"):
        mbtilib.read_corpus(table.assign(**{"I/E": [0, 1]}))


def test_traits_may_be_named_within_a_column_of_types():
    table = pd.DataFrame({"id": list("ab"), "text": "x", "mbti": ["INFP", "ESTJ"], "calm": list("yn")})
    assert mbtilib.read_corpus(table, traits="T/F,calm").soft.to_dict("list") == {"T/F": [1, 0], "calm": [1, 0]}
    assert len(mbtilib.read_corpus(table.rename(columns={"mbti": "mine"}), traits="mine").soft.columns) == 4


def test_a_column_with_no_role_never_stops_a_corpus_whose_columns_are_named(tmp_path):
    path = written(
        tmp_path, "who,body,calm,type,id,id,source,source,\na,x,1,memo,1,2,p,q,\na,y,1,note,3,4,r,s,hm\nb,z,2,,,,,,"
    )
    corpus = mbtilib.read_corpus(path, id="who", text="body", traits="calm")
    assert corpus.users["posts"].to_dict() == {"a": ["x", "y"], "b": ["z"]} and list(corpus.soft["calm"]) == [1, 2]


def test_a_corpus_with_no_header(tmp_path):
    POSTS.to_csv(tmp_path / "t.csv", index=False, header=False)
    done = cli("audit", "t.csv", "--no-header", "--id", 1, "--text", 2, "--traits", 3, cwd=tmp_path)
    assert done.returncode == 0 and "2 users, gathered from 4 rows" in done.stderr


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("id,text,openness\na,w,1\nb,x,2\nc,y,5\nd,z,-99", "t.csv", "-99 lies far"),
        ('id,text,openness\na,w,"1,200"\nb,x,950', "t.csv", "1,200 may be thousands"),
        ('id,text,openness\na,w,"1,300"\nb,x,"2,700"', "t.csv", "1,300 may be thousands"),
        ("id\ttext\topenness\na\tw\t1,300\nb\tx\t2,700", "t.tsv", "1,300 may be thousands"),
        ('id\ttext\topenness\na\t"No\t1\nb\tx\t2\nc\ta "b" c\t4', "t.tsv", "line 2: a cell's opening quote"),
        ('id\ttext\topenness\na\t"No\t1\nb\tx"\t2\nc\ty\t4', "t.tsv", "line 2: a cell's opening quote"),
        ('id,text,openness\na,"Well, no,1\nb,x,2\nc,y",3', "t.csv", "line 2: a cell's opening quote"),
        pytest.param(f'{{"text": "x", "open": {"9" * 5000}}}', "t.jsonl", r"^[^\n]*too long[^\n]*$", id="digits"),
        ("author,user_id,text\n1,2,x\n2,1,y", "t.csv", "'author' or 'user_id' could hold the id"),
        ("id,status,body\na,ok,one two three four five", "t.csv", "which column holds the text"),
        ("id,text,posts\na,x,3", "t.csv", "'text' or 'posts' could hold the text"),
        ("id,text,openness,Openness\na,x,1,2", "t.csv", "could hold the same trait"),
        ("id,text,type\na,x,memo", "t.csv", "type is 'memo'"),
    ],
)
def test_a_corpus_that_cannot_be_read_names_the_cause(tmp_path, text, name, cause):
    with pytest.raises(InputError, match=cause):
        mbtilib.read_corpus(written(tmp_path, text, name))


def test_naming_a_column_confirms_a_9_but_never_a_minus_99():
    table = pd.DataFrame({"id": list("abcdef"), "text": "x"})
    with pytest.raises(InputError, match="-99 lies far"):
        mbtilib.read_corpus(table.assign(calm=[1, 2, 3, 4, 5, -99]), traits="calm")
    with pytest.warns(DataWarning, match="9 lies far"):
        assert mbtilib.read_corpus(table.assign(calm=[1, 2, 3, 4, 5, 9]), traits="calm").soft["calm"].max() == 9


@pytest.mark.parametrize(
    ("text", "pay"),
    [
        ('id;text;pay\na;"One.\nSay ""two""; three";1,200\nb;"Hi" there;2,5\nc;z;100', [1.2, 2.5, 100]),
        ("id,text,pay\na,x,2 300\nb,y,950", [2300, 950]),
        ("id;text;pay\na;x;1,300\nb;y;2,700", [1.3, 2.7]),
        ("id\ttext\tpay\tcalm\na\tx\t1,300\t0,5\nb\ty\t2,700\t1", [1.3, 2.7]),
    ],
)
def test_numbers_whose_file_settles_their_commas_are_read(tmp_path, text, pay):
    assert mbtilib.read_corpus(written(tmp_path, text), traits="pay").soft["pay"].tolist() == pay
