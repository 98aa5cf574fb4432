"""`predict` gives each row of a file exactly one answer, in order."""

import pytest

from support import run, run_json

TEXTS = ["Garlic cures every virus.", "The clinic reported twelve new cases."]


@pytest.fixture(scope="module")
def verdicts(model):
    return [run("predict", model("tfidf-svm"), "--input", text).stdout for text in TEXTS]


@pytest.mark.parametrize("flags", [[], ["--explain"]])
@pytest.mark.parametrize(
    ("contents", "lines"),
    [
        ("id,text\n1,{}\n,\n3,{}\n", [2, 3, 4]),
        ("id,text\n1,{}\n\n,\n\n3,{}\n,\n,\n\n", [2, 4, 6]),
        ("text\n{}\n\n{}\n\n", [2, 3, 4]),
        ('text\r\n{}\r\n""\r\n{}\r\n', [2, 3, 4]),
    ],
)
def test_a_blank_row_is_answered_unless_it_is_last(model, tmp_path, contents, lines, flags):
    path = tmp_path / "rows.csv"
    path.write_text(contents.format(*TEXTS))
    answers = run_json("predict", model("tfidf-svm"), path, *flags)
    assert [(answer["file"], answer["line"]) for answer in answers] == [
        (str(path), line) for line in lines
    ]
    assert ["warning" in answer for answer in answers] == [False, True, False]


@pytest.mark.parametrize("flags", [[], ["--explain"]])
def test_a_skipped_row_keeps_its_place_and_says_why(model, tmp_path, verdicts, flags):
    path = tmp_path / "rows.csv"
    path.write_text("id,text\n1,{}\n2,one, too many\n3,{}\n".format(*TEXTS))
    command = ["predict", model("tfidf-svm"), path, "--skip-bad-rows", *flags]
    lines = run(*command).stdout.splitlines(keepends=True)
    first, skipped, last = (line for line in lines if not line.startswith(" "))
    assert [first, last] == verdicts
    assert skipped.startswith(f"-\t-\tskipped {path}:3: this row has 3 fields")
    answer = run_json(*command)[1]
    assert (answer["label"], answer["skipped"], answer["line"]) == (None, True, 3)


def test_a_text_from_the_command_line_has_no_file(model):
    [answer] = run_json("predict", model("tfidf-svm"), "--input", TEXTS[0])
    assert answer.keys() & {"label", "file", "line"} == {"label"}


@pytest.mark.parametrize("recipe", ["bilstm", "tfidf-svm"])
def test_the_rows_before_a_bad_one_keep_their_answers(model, tmp_path, recipe):
    path = tmp_path / "rows.csv"
    path.write_text("id,text\n" + f"1,{TEXTS[0]}\n" * 30_000 + "2,one, too many\n")
    done = run("predict", model(recipe), path, "--threads=2", status=1)
    assert f"{path}:30002: this row has 3 fields" in done.stderr
    assert len(done.stdout.splitlines()) == 30_000
