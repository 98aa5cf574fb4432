"""Delimited text in its dialects, plain text, and files that are neither."""

import csv
import subprocess
import sys

import pytest

from data_files import (
    LABELS,
    TABLE,
    advice_in,
    check_is_the_table,
    explore,
    refusal,
    scores,
    warnings_of,
)
from support import run, run_json

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 53582940\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "news.csv"


@pytest.mark.parametrize("ending", ["bz2", "xz", "zip", "tar", "tar.bz2", "tar.xz"])
def test_compressed_tables(model, tmp_path, ending):
    TABLE.to_csv(tmp_path / f"news.csv.{ending}", index=False)
    check_is_the_table(model, tmp_path / f"news.csv.{ending}")


@pytest.mark.parametrize(("delimiter", "title"), [("\t", ""), (",", ""), ("\t", "My articles\n")])
def test_a_txt_with_a_header_is_a_table_to_every_command(model, tmp_path, delimiter, title):
    path = tmp_path / "news.txt"
    path.write_text(title + TABLE.to_csv(index=False, sep=delimiter))
    check_is_the_table(model, path)
    assert explore(f"fake={path}")["labels"] == {"fake": 12}


@pytest.mark.parametrize(
    "first",
    ["Title, date and author were forged", "Mind, body, class, soul.", '["Up"] he said', "Up"],
)
def test_any_other_txt_has_a_text_on_each_line(model, tmp_path, first):
    path = tmp_path / "news.txt"
    path.write_text(f"{first}\n\narticle\n\n")
    assert [row["line"] for row in run_json("predict", model("tfidf-svm"), path)] == [1, 2, 3]


@pytest.mark.parametrize("name", ["news.txt", "news.train"])
@pytest.mark.parametrize(
    "line", ["__label__{label}\N{NO-BREAK SPACE}{title} {text}", "{title} {text}\t__label__{label}"]
)
def test_fasttext(model, tmp_path, name, line):
    path = tmp_path / name
    path.write_text("".join(line.format(**row) + "\n" for row in TABLE.to_dict("records")))
    check_is_the_table(model, path)
    path.write_text("__label__fake __label__satire The moon rings.\n")
    assert "several labels" in refusal(path)
    assert len(scores(model("tfidf-svm"), path)) == 1


@pytest.mark.parametrize("note", [{}, {"note": ""}])
@pytest.mark.parametrize(
    "dialect",
    [{"sep": sep, "quoting": csv.QUOTE_ALL} for sep in ",\t "] + [{"sep": "\t"}],
)
def test_the_row_names_of_r(model, path, dialect, note):
    TABLE.assign(**note).to_csv(path, index_label=False, **dialect)
    check_is_the_table(model, path)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_ids_and_a_trailing_separator_are_not_row_names(model, path, quoting):
    header, *rows = TABLE.to_csv(index_label="id", quoting=quoting).splitlines()
    path.write_text("\n".join([header, *(row + "," for row in rows)]))
    check_is_the_table(model, path)


def test_a_comma_spilled_in_every_row_is_not_row_names(path):
    path.write_text("text,label\nWell,no,fake\nYes,up,real\n")
    assert "3 fields" in refusal(path)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONE])
@pytest.mark.parametrize("label", ['said "no", then', '5", or 6', 'a, "b"', "a,b\\"])
def test_backslash_escapes_are_read_as_the_message_advises(path, quoting, label):
    table = TABLE.assign(label=[label, *TABLE["label"][1:]])
    table.to_csv(path, index=False, doublequote=False, escapechar="\\", quoting=quoting)
    expected = table["label"].value_counts().to_dict()
    assert explore(path, "--escape")["labels"] == expected
    assert explore("--escape", "\\", path)["labels"] == expected
    if '"' in label:
        assert explore(path, *advice_in(refusal(path), "--escape"))["labels"] == expected


@pytest.mark.parametrize(
    ("contents", "encodings"),
    [
        ("text,label\nup,café\n".encode("windows-1252"), ["windows-1252"]),
        ("text\tlabel\r\nup\tcafé\r\n".encode("utf-16"), ["utf-16"]),
        ("text,label\n\x81,café\n".encode("latin1"), ["windows-1252", "latin1"]),
    ],
)
def test_advice_on_encodings_leads_to_the_right_one(path, contents, encodings):
    path.write_bytes(contents)
    flags = []
    for encoding in encodings:
        flags = advice_in(refusal(path, *flags), r"--encoding [\w-]+")
        assert flags[1] == encoding
    assert explore(path, *flags)["labels"] == {"café": 1}


@pytest.mark.parametrize(
    ("contents", "flags"),
    [
        (b'text,label\nup,a\n"caf\xe9\n\xe9\xe9",a\n\xff,b\ndown,b\n', []),
        (
            b'[{"text":"up","label":"a"},{"text":"\xe9"},{"text":"\xe9"},{"text":"x","label":"b"}]',
            [],
        ),
        (b"__label__a up\n__label__a caf\xe9\n\xe9\n__label__b down", []),
        (b"text,label\nup,a\n\x81,a\nx\x8d,b\ndown,b\n", ["--encoding=cp1252"]),
        (
            "text,label\nup,a\n\ud83d,a\n\ude00,b\ndown,b\n".encode("utf-16", "surrogatepass"),
            ["--encoding=utf-16"],
        ),
    ],
)
def test_rows_with_bad_bytes_can_be_skipped(model, path, contents, flags):
    path.write_bytes(contents)
    answers = run_json("predict", model("tfidf-svm"), path, "--skip-bad-rows", *flags)
    assert ["skipped" in answer for answer in answers] == [False, True, True, False]
    assert explore(path, "--skip-bad-rows", *flags)["labels"] == {"a": 1, "b": 1}


def test_utf_16_without_its_mark_is_suggested_too(path):
    path.write_text("text,label\nup,real\n", encoding="utf-16-le")
    assert explore(path, *advice_in(refusal(path), "--encoding .*"))["labels"] == {"real": 1}


def test_parquet_is_converted_by_the_line_in_the_message(model, tmp_path):
    path = tmp_path / "it's news.parquet"
    pytest.importorskip("pyarrow")
    TABLE.to_parquet(path)
    subprocess.run([sys.executable, *advice_in(refusal(path), "(?<=python3 ).*")], check=True)
    check_is_the_table(model, f"{path}.jsonl")


@pytest.mark.parametrize("name", ["news.csv", "news.json", "news.txt", "news.xlsx"])
@pytest.mark.parametrize(
    ("contents", "words"),
    [("\n\n<!DOCTYPE html>\n<html>", "web page"), ("<html><a>", "web page"), (LFS_POINTER, "LFS")],
)
def test_a_failed_download_is_named(model, tmp_path, name, contents, words):
    (tmp_path / name).write_text(contents)
    assert words in run("predict", model("tfidf-svm"), tmp_path / name, status=1).stderr


def test_a_pointer_in_place_of_a_model_is_named(path):
    path.write_text(LFS_POINTER)
    assert "git lfs pull" in run("predict", path, "--input=up", status=1).stderr


def test_a_much_longer_column_that_is_not_read_draws_a_warning(model, path):
    table = TABLE.rename(columns={"text": "body_text"})
    table.assign(body_text=table["body_text"] * 3).to_csv(path)
    flags = advice_in(warnings_of("explore", path), "--text .*")
    assert flags == ["--text", "title,body_text"]
    assert "--text" not in warnings_of("explore", path, *flags)
    assert explore(path, *flags)["labels"] == LABELS


def test_a_file_that_lacks_one_of_the_models_columns_draws_a_warning(model, path):
    TABLE.drop(columns="text").to_csv(path)
    said = warnings_of("predict", model("tfidf-svm"), path)
    assert "trained on 'title', 'text', but here the text is only 'title'" in said
    assert warnings_of("predict", model("tfidf-svm"), path, "--text=title") == ""
