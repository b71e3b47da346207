import datetime

import openpyxl
import pytest

from fundoscope.cohorts.sheet import column_name, read_sheet, read_sheets
from fundoscope.errors import InputError
from fundoscope.files import write_csv

ROWS = [{"image": "a.jpg", "dr_grade": "2"}, {"image": "é 眼.jpg", "dr_grade": ""}]


def read(tmp_path, text, **options):
    path = tmp_path / "t.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_sheet(path, **options)


def workbook(path, **worksheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in worksheets.items():
        tab = book.create_sheet(name)
        tab.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            tab.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Retinopathy grade", "retinopathy_grade"),
        (" Risk of  macular-edema (0/2) ", "risk_of_macular_edema_0_2"),
        ("患者 ID", "患者_id"),
        ("रोगी", "रोगी"),
    ],
)
def test_column_names(text, name):
    assert column_name(text) == name


@pytest.mark.parametrize("expected", [(), {"image"}])
@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("image,dr_grade\na.jpg,2\né 眼.jpg,\n", [2, 3]),
        ("\ufeffImage; DR Grade \r\na.jpg; 2\r\né 眼.jpg;\r\n", [2, 3]),
        ("image\tdr_grade\ra.jpg\t2\ré 眼.jpg", [2, 3]),
        ("sep=|\nimage|dr_grade\na.jpg|2\né 眼.jpg|\n", [2, 3]),
        ("Grades, 2024\n\nimage;dr_grade\na.jpg;2\n;\né 眼.jpg;\n\n", [4, 6]),
        ("image,dr_grade,,,\na.jpg,2,,,\né 眼.jpg,,,,\n", [2, 3]),
        ("```\nimage,dr_grade\na.jpg,2\né 眼.jpg,\n```\n", [3, 4]),
        (",image,dr_grade\n0,a.jpg,2\n1,é 眼.jpg,\n", [2, 3]),
        ("image,dr_grade\na.jpg,2\nimage,dr_grade\né 眼.jpg,\nTotal,2\n", [2, 4]),
        ("image,dr_grade,DR grade\na.jpg,2,2\né 眼.jpg,,\n", [2, 3]),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, text, numbers, expected):
    sheet = read(tmp_path, text, expected=expected)
    assert (sheet.columns, sheet.rows, sheet.row_numbers) == (("image", "dr_grade"), ROWS, numbers)


def test_decimal_commas_do_not_make_the_comma_the_separator(tmp_path):
    assert read(tmp_path, "a;b;c\n1,5;2,5;3,5\n").rows == [{"a": "1,5", "b": "2,5", "c": "3,5"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image\né.jpg\n".encode("cp1252"), "CSV UTF-8"),
        ("image\na.jpg\n".encode("utf-16"), "CSV UTF-8"),
        ("image\na.jpg\n".encode("utf-16-le"), "CSV UTF-8"),
        ("\n,,\n", "is empty"),
        ("image,grade\na.jpg,1\nb,c.jpg,2\nd.jpg,0\n", "row 3: 3 cells"),
        ('image,grade\na.jpg,1\n"b.jpg,2\nc.jpg,0\n', "row 3.*quotation"),
        ("image,grade,Grade\na.jpg,1,2\n", "2 columns are named 'grade'"),
    ],
)
def test_refusals_name_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, expected={"image"})


def test_text_that_we_wrote_reads_back(tmp_path):
    rows = [{"id": text} for text in ("=1+1", "-3", "@a", "'quoted", "<b>")]
    write_csv(tmp_path / "t.csv", ["id"], rows)
    assert read_sheet(tmp_path / "t.csv").rows == rows


def test_excel_cells_become_text(tmp_path):
    rows = [
        [],
        ["Title"],
        [None, "a", "b", "c", "d"],
        [None, 7, "007", 0.5, datetime.date(2024, 2, 1)],
    ]
    sheet = read_sheet(workbook(tmp_path / "t.xlsx", only=rows))
    assert sheet.rows == [{"a": "7", "b": "007", "c": "0.5", "d": "2024-02-01"}]
    assert sheet.row_numbers == [4]


def test_the_worksheet_with_the_table_is_found(tmp_path):
    table = [["image"], ["a.jpg"]]
    path = workbook(tmp_path / "t.xlsx", notes=[["Read me"]], hidden=table, data=table, blank=[])
    assert read_sheet(path, expected={"image"}).origin(0).endswith("worksheet 'data', row 2")


def test_no_worksheet_is_chosen_by_guessing(tmp_path):
    path = workbook(tmp_path / "t.xlsx", one=[["image"], ["a"]], two=[["image"], ["b"]])
    assert len(read_sheets(path, expected={"image"})) == 2
    with pytest.raises(InputError, match="'one', 'two'"):
        read_sheet(path, expected={"image"})


def test_a_broken_workbook_is_refused(tmp_path):
    (tmp_path / "t.xlsx").write_text("image\n")
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read_sheet(tmp_path / "t.xlsx")


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Title"], ["patient", "image"], ["007", "a"], [None, "b"], [None, "c"]):
        book.active.append(row)
    for cells in ("A1:B1", "A3:A4", "F2:F9"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    assert read_sheet(tmp_path / "t.xlsx").column("patient") == ["007", "007", ""]
