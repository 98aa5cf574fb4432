"""Workbooks as openpyxl writes them, and as spreadsheets do."""

import datetime
import zipfile

import openpyxl
import pandas as pd
import pytest

from data_files import TABLE, check_is_the_table, explore, refusal, warnings_of
from support import run_json


@pytest.fixture
def path(tmp_path):
    return tmp_path / "news.xlsx"


def save(path, rows, epoch=None):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    for row in rows:
        book.active.append(row)
    book.save(path)


def save_xml(path, rows, strings=""):
    """With prefixed names, and the parts in an order of its own."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        sheet = f'<x:worksheet xmlns:x="main"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
        packed.writestr("xl/worksheets/data.xml", sheet)
        packed.writestr("xl/sharedStrings.xml", f"<sst>{strings}</sst>")
        link = '<Relationship Id="a" Target="worksheets/data.xml"/>'
        packed.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{link}</Relationships>")
        packed.writestr(
            "xl/workbook.xml", '<workbook><sheets><sheet name="A" r:id="a"/></sheets></workbook>'
        )


@pytest.mark.parametrize("place", [{"index": False}, {}, {"startrow": 3, "startcol": 2}])
def test_a_sheet_is_a_table_wherever_it_starts(model, path, place):
    TABLE.to_excel(path, **place)
    check_is_the_table(model, path)


def test_title_rows_and_notes_are_passed_over(model, path):
    rows = [[*row, None, "a note"] for row in TABLE.to_numpy()]
    save(path, [[None, "Collected articles"], [], list(TABLE), *rows, [" "]])
    check_is_the_table(model, path)
    assert "news.xlsx:3: this line is read as the header" in warnings_of("explore", path)


def test_a_sheet_may_have_no_header(model, path):
    TABLE.to_excel(path, header=False, index=False)
    check_is_the_table(model, path, "--no-header", "--text=1,2", label_flags=["--label=3"])


def test_the_first_visible_sheet_with_values_is_read_and_others_are_mentioned(model, path):
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        TABLE[:2].to_excel(writer, sheet_name="Hidden")
        writer.book.create_sheet("Empty")
        TABLE[:3].to_excel(writer, sheet_name="Later")
        TABLE.to_excel(writer, sheet_name="News")
        writer.book.move_sheet("News", -1)
        writer.book["Hidden"].sheet_state = "hidden"
        writer.book.active = 2
    check_is_the_table(model, path)
    assert "of its 2 sheets, only 'News'" in warnings_of("explore", path)


def test_a_cover_sheet_is_passed_over(model, path):
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        pd.DataFrame({"About": ["Collected in May"]}).to_excel(writer, sheet_name="Cover")
        TABLE.to_excel(writer, sheet_name="News")
    check_is_the_table(model, path)
    assert "among '', 'About'" in refusal(path, "--text=inhalt")


def test_empty_cells_keep_their_columns_and_empty_rows_their_answers(model, path):
    save(path, [["title", "text", "label"], [None, "up", "real"], [], ["down", None, "fake"]])
    assert explore(path)["labels"] == {"fake": 1, "real": 1}
    assert [row["line"] for row in run_json("predict", model("tfidf-svm"), path)] == [2, 3, 4]


@pytest.mark.parametrize("epoch", [None, datetime.datetime(1904, 1, 1)])
def test_numbers_truth_values_and_dates_are_written_plainly(path, epoch):
    cells = {
        "1": 1.0,
        "0.1": 0.1,
        "TRUE": True,
        "2024-02-29": datetime.date(2024, 2, 29),
        "1999-12-31 23:59:58": datetime.datetime(1999, 12, 31, 23, 59, 58),
        "08:30:00": datetime.time(8, 30),
        "=not a formula": "=not a formula",
    }
    save(path, [["text", "label"], *(["up", cell] for cell in cells.values())], epoch)
    assert set(explore(path)["labels"]) == set(cells)


def test_shared_inline_and_computed_strings(path):
    runs = '<r><t>a</t></r><r><t xml:space="preserve"> </t></r><r><t>b</t></r><rPh><t>c</t></rPh>'
    cells = [
        '<x:c t="s"><x:v>1</x:v></x:c>',
        '<x:c t="s"><x:v>2</x:v></x:c>',
        '<x:c t="inlineStr"><x:is><x:t>d &amp; e_x005F_x0041__x0042_</x:t></x:is></x:c>',
        '<x:c t="str"><x:f>A1</x:f><x:v>f</x:v></x:c>',
    ]
    rows = "".join(f'<x:row><x:c t="s"><x:v>0</x:v></x:c>{cell}</x:row>' for cell in cells)
    save_xml(path, rows, f"<si><t>text</t></si><si><t>label</t></si><si>{runs}</si>")
    assert set(explore(path)["labels"]) == {"a b", "d & e_x0041_B", "f"}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("<x:row><x:c><x:v>1</x:v></x:row>", "damaged"),
        ('<x:row><x:c t="s"><x:v>7</x:v></x:c></x:row>', "damaged"),
        ('<x:row r="99999999999"><x:c><x:v>1</x:v></x:c></x:row>', "damaged"),
        ('<x:row><x:c r="XFD1"><x:v>1</x:v></x:c></x:row>', "limit of 10,000"),
    ],
)
def test_a_damaged_or_too_wide_workbook_is_refused(path, rows, words):
    save_xml(path, rows)
    assert words in refusal(path)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed,
        packed.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(257):
            sheet.write(b" " * 2**20)
    assert "limit of 256 MiB" in refusal(path)
