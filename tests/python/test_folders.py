"""Folders with a subfolder for each class, and archives of them."""

import json
import shutil
import tarfile
import zipfile

import pytest

from data_files import LABELS, TABLE, advice_in, check_is_the_table, explore, refusal, warnings_of
from support import run, run_json


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())


def write_articles(root):
    for at, row in TABLE.iterrows():
        write(root / row["label"] / f"{at}.txt", f"{row['title']}\n{row['text']}\n")


def write_parts(root):
    for label, rows in TABLE.groupby("label"):
        rows = rows.drop(columns="label")
        write(root / label / "_SUCCESS", "")
        write(root / label / "._part-0.csv", b"\0\5\x16\7\xff")
        rows[:2].to_csv(root / label / "part-0.csv.gz", index=False)
        rows[2:3].to_csv(root / label / "part-1.txt", index=False, sep="\t")
        rows[3:4].to_excel(root / label / "part-2.xlsx")
        rows[4:].rename(columns={"text": "content"}).to_json(root / label / "part-3.json")


def write_objects(root):
    for at, row in TABLE.iterrows():
        article = {"title": row["title"], "text": row["text"], "category": "politics"}
        write(root / row["label"] / str(at) / "news content.json", json.dumps(article, indent=1))


@pytest.fixture
def root(tmp_path):
    return tmp_path / "news"


@pytest.mark.parametrize("fill", [write_articles, write_parts, write_objects])
@pytest.mark.parametrize("packing", [None, "zip", "gztar", "tar"])
def test_each_file_is_read_by_its_own_format(model, root, fill, packing):
    fill(root)
    source = shutil.make_archive(root, packing, root.parent, "news") if packing else root
    check_is_the_table(model, source, in_order=False)


def test_an_answer_names_the_file_in_the_folder(model, root):
    write(root / "fake/a.csv", "text\nup\n\ndown\n")
    write(root / "real/b.txt", "up\n\ndown\n")
    answers = run_json("predict", model("tfidf-svm"), root)
    places = [(answer["file"].removeprefix(str(root)), answer["line"]) for answer in answers]
    assert places == [*[("/fake/a.csv", line) for line in (2, 3, 4)], ("/real/b.txt", 1)]


@pytest.mark.parametrize(
    "start", ["Article\n", "Title, and so on\n", "Statement,\n", '["Up"] ', "<html>", "{}\n"]
)
def test_an_article_is_one_text_however_it_starts(root, start):
    write(root / "fake/a.txt", start + "The moon\nrings.")
    assert explore(root)["rows"] == explore(root)["rows"] | {"read": 1, "used": 1}


def test_a_files_own_label_wins_and_a_warning_shows_the_other_call(root):
    for at, row in TABLE.iterrows():
        article = {"text": row["text"], "class": int(row["label"] == "fake")}
        write(root / row["label"] / f"{at}.json", json.dumps(article))
    assert explore(root)["labels"] == {"0": LABELS["real"], "1": LABELS["fake"]}
    call = advice_in(warnings_of("explore", root), r"fake=\S+")
    assert explore(*call)["labels"] == {"fake": LABELS["fake"]}


def test_a_folder_of_tables_needs_no_subfolders(model, root):
    write(root / "_SUCCESS", "")
    TABLE[:5].to_csv(root / "part-0.csv", index=False)
    TABLE[5:][["label", "text", "title"]].to_csv(root / "part-1.csv", index=False)
    check_is_the_table(model, root)


@pytest.mark.parametrize("subfolder", ["fake", "."])
def test_a_table_with_no_text_column_is_not_read_as_blank_rows(root, subfolder):
    write(root / subfolder / "a.csv", "text\nup\n")
    write(root / subfolder / "b.csv", "kopf,inhalt\nauf,ab\n")
    assert "b.csv: there is no text column among 'kopf', 'inhalt'" in refusal(root)


@pytest.mark.parametrize("tops", [["Train", "Test"], ["politifact", "gossipcop"], ["corpus"]])
def test_class_folders_further_down_are_refused_with_the_right_call(model, root, tops):
    for top in tops:
        write_articles(root / top)
    message = refusal(root)
    assert "'fake', 'real' are one level further down" in message
    call = advice_in(message, "(?<=`gatework )train [^`]+")
    [trained] = run_json(*call, "--recipe=tfidf-svm", "-o", root.parent / "model.safetensors")
    assert trained["rows"]["read"] == 12
    assert list(explore(*advice_in(message, r"(?<=`)\w+=[^`]+"))["labels"]) == sorted(tops)
    assert len(run_json("predict", model("tfidf-svm"), root)) == 12 * len(tops)


@pytest.mark.parametrize(
    "paths",
    [
        ["fake/sport", "fake/health", "real/sport", "real/health"],
        ["left/2019", "left/2020", "right/2019", "right/2020"],
        ["train", "bus"],
    ],
)
def test_classes_may_have_subfolders_of_their_own(root, paths):
    for path in paths:
        write(root / path / "a.txt", "up")
    assert set(explore(root)["labels"]) == {path.split("/")[0] for path in paths}


def test_a_bad_file_can_be_skipped(root):
    write_articles(root)
    write(root / "fake/latin.txt", b"caf\xe9\nau lait")
    write(root / "real/cut.json", '{\n "text": "up')
    assert "latin.txt:1" in refusal(root)
    write(root / "real/photo.jpg", b"\xff\xd8\xff\xe0")
    write(root / "real/wide.csv", "text\nup\n".encode("utf-16"))
    found = explore(root, "--skip-bad-rows")
    assert (found["labels"], found["rows"]["skipped"]) == (LABELS, 4)


def test_names_in_an_archive_may_be_in_any_script(tmp_path):
    with zipfile.ZipFile(tmp_path / "news.zip", "w") as packed:
        packed.writestr("__MACOSX/ложь/._a.txt", "litter")
        packed.writestr("ложь/a.txt", "down")
        packed.writestr("真/b.txt", "up")
    [found] = run_json("explore", tmp_path / "news.zip", LC_ALL="C")
    assert found["labels"] == {"ложь": 1, "真": 1}


@pytest.mark.parametrize("name", ["news.csv", "news.txt", "news.xlsx", "news.csv.gz"])
def test_an_archive_of_one_file_and_litter_is_that_file(model, root, name):
    write(root / f"._{name}", b"\0\5\x16\7")
    (TABLE.to_excel if name.endswith("xlsx") else TABLE.to_csv)(root / name, index=False)
    with tarfile.open(root.parent / "news.tar.gz", "w:gz") as packed:
        packed.add(root, ".")
    check_is_the_table(model, root.parent / "news.tar.gz")


def test_tables_side_by_side_in_an_archive_are_listed(root):
    for name in "Fake.csv", "True.csv":
        write(root / name, "text\nup\n")
    done = run("explore", shutil.make_archive(root, "zip", root), status=1)
    assert all(words in done.stderr for words in ("'Fake.csv'", "'True.csv'", "unpack it"))
