"""JSON in the layouts that programs write, and cells that are not one value."""

import json

import pytest

from data_files import LABELS, TABLE, advice_in, check_is_the_table, explore, refusal
from support import run_json

RECORDS = TABLE.to_dict("records")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "news.json"


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
def test_every_layout_of_pandas(model, path, orient, indent):
    TABLE.to_json(path, orient=orient, indent=indent)
    check_is_the_table(model, path)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_unknown_columns_are_listed_in_every_layout(path, orient):
    TABLE.set_axis(["kopf", "inhalt", "urteil"], axis=1).to_json(path, orient=orient)
    assert "'kopf', 'inhalt', 'urteil'; name one with --text" in refusal(path)
    assert explore(path, "--text=inhalt", "--label=urteil")["labels"] == LABELS


def test_rows_that_are_arrays_have_numbered_columns_or_a_header(model, path):
    TABLE.to_json(path, orient="values")
    assert "among '1', '2', '3'" in refusal(path)
    check_is_the_table(model, path, "--text=1,2", label_flags=["--label=3"])
    path.write_text(json.dumps([list(TABLE), *TABLE.to_numpy().tolist()]))
    check_is_the_table(model, path)


@pytest.mark.parametrize(
    "document",
    [
        TABLE.to_dict("list"),
        {"data": RECORDS},
        {"title": "A data set", "errors": [{"code": 1}], "articles": RECORDS, "count": 12},
        {"response": {"status": "ok", "docs": RECORDS}},
        {f"id{at}": row | {"comments": [{"text": "First"}]} for at, row in enumerate(RECORDS)},
    ],
)
def test_a_document_that_holds_a_table(model, path, document):
    path.write_text(json.dumps(document))
    check_is_the_table(model, path)


def test_a_column_may_leave_out_its_missing_cells(model, path):
    path.write_text(json.dumps({"note": {3: "odd"}, "unused": {}} | TABLE.to_dict()))
    check_is_the_table(model, path)


def test_indented_objects_one_after_another(model, path):
    path.write_text("".join(json.dumps(row, indent=2) + "\n" for row in RECORDS))
    check_is_the_table(model, path)


def test_an_article_with_comments_is_one_row(path):
    path.write_text(json.dumps(RECORDS[0] | {"comments": RECORDS[1:]}, indent=1))
    assert explore(path)["rows"]["read"] == 1


def test_a_row_is_traced_to_its_line_or_else_its_number(model, path):
    for indent, lines in (1, [3, 8, 13]), (None, [1, 2, 3]):
        path.write_text(json.dumps({"data": RECORDS[:3]}, indent=indent))
        assert [row["line"] for row in run_json("predict", model("tfidf-svm"), path)] == lines


def test_documents_that_are_not_one_table_are_named(path):
    path.write_text(json.dumps({"train": RECORDS, "test": RECORDS}))
    assert "several tables, 'train', 'test'" in refusal(path)
    path.write_text(json.dumps({"text": ["a", "b"], "label": ["fake"]}))
    assert "their rows differ" in refusal(path)
    path.write_text(json.dumps({"data": RECORDS}, indent=1)[:-20])
    assert "cut short" in refusal(path)
    path.write_text('{\n"data": [\n{"text": "a",}\n]}')
    assert "goes wrong on line 3" in refusal(path)


def test_each_row_takes_the_first_body_key_that_it_has(model, path):
    keys = ["content", "text", "body"]
    write_lines(
        path,
        [
            {"title": row["title"], keys[at % 3]: row["text"], "label": row["label"]}
            for at, row in enumerate(RECORDS)
        ],
    )
    check_is_the_table(model, path)


@pytest.mark.parametrize("write", [write_lines, lambda to, rows: to.write_text(json.dumps(rows))])
def test_nan_is_nothing_and_half_a_surrogate_pair_is_read(model, path, write):
    nan = float("nan")
    write(path, [row | {"score": nan, "low": -float("inf"), "user": "\ud83d"} for row in RECORDS])
    check_is_the_table(model, path)
    write(path, [{"text": "NaN \ud83d\ude00 \ud83d", "label": 1}, {"text": "a", "label": nan}])
    found = explore(path)
    assert found["rows"]["blank_label"] == 1
    assert [word["text"] for word in found["frequent"]["words"]] == ["nan"]


def test_a_list_of_strings_is_its_words(model, path, tmp_path):
    words = TABLE.assign(text=TABLE["text"].str.split())
    words.to_json(path, orient="records", lines=True)
    check_is_the_table(model, path)
    words.to_csv(tmp_path / "words.csv")
    check_is_the_table(model, tmp_path / "words.csv")


@pytest.mark.parametrize(
    ("cells", "likeness"),
    [
        ({"label": ["fake", "satire"]}, "looks like several labels"),
        ({"label": ["fake"]}, "is a list"),
        ({"label": {"name": "fake"}}, "is an object"),
        ({"text": [101, 2023]}, "is a list"),
        ({"text": {"rendered": "Up"}}, "is an object"),
    ],
)
def test_other_lists_and_objects_are_refused(path, cells, likeness):
    write_lines(path, [*RECORDS, RECORDS[0] | cells])
    message = refusal(path)
    assert "news.json:13" in message
    assert likeness in message
    assert explore(path, *advice_in(message, "--skip-bad-rows"))["labels"] == LABELS


def test_brackets_in_csv_are_a_list_only_where_they_look_like_one(tmp_path):
    path = tmp_path / "news.csv"
    path.write_text('text,label\n"[1, 2]",[removed]\n[Video] Up [HD],real\n')
    assert explore(path)["labels"] == {"[removed]": 1, "real": 1}
    for label in '"[0, 1]"', "[0 1]", "\"['a', 'b']\"":
        path.write_text(f"text,labels\nup,{label}\n")
        assert "several labels" in refusal(path)
        assert "--skip-bad-rows" not in refusal(path)
