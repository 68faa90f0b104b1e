import openpyxl
import pytest

from powerstudy.errors import InputError
from powerstudy.formats import rows as row_reader
from powerstudy.formats.read import read_dataset
from tests.formats.files import AGES, assert_is_the_study, table, write


def each_cell(change):
    return lambda rows: [[change(str(cell)) for cell in row] for row in rows]


UNTIDY = {
    "title": lambda rows: [["Étude 7, final"], [], *rows],
    "export details": lambda rows: [["sep=,"], ["Exported", "2024-01-31"], *rows],
    "group names": lambda rows: [["Person", "", "", "Genotypes", "", "", ""], *rows],
    "units": lambda rows: [rows[0], ["", "", "years", "", "", "", ""], *rows[1:]],
    "blank rows": lambda rows: [*rows[:4], [""] * 7, ["  "], *rows[4:], []],
    "total": lambda rows: [*rows, ["Total", 15, 1852.5, "", "", "", ""]],
    "footnote": lambda rows: [*rows, ["NA means no call"]],
    "repeated header": lambda rows: [*rows[:9], rows[0], *rows[9:]],
    "trailing separator": lambda rows: [rows[0], *([*row, ""] for row in rows[1:])],
    "quotes": each_cell(lambda cell: f'"{cell}"'),
    "spaces": each_cell(lambda cell: f" {cell}\N{NO-BREAK SPACE}"),
    "lower case": each_cell(str.lower),
}


def assert_read_rightly(path, **options):
    data = read_dataset(path, covariates="AGE", **options)
    assert_is_the_study(data)
    assert data.covariates[:, 0].tolist() == AGES.tolist()


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("habit", UNTIDY)
def test_untidy_tables_read_like_clean_ones(tmp_path, habit, separator):
    assert_read_rightly(write(tmp_path / "x.csv", UNTIDY[habit](table()), separator))


@pytest.mark.parametrize("end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_files_with_decimal_commas_are_read(tmp_path, encoding, end):
    rows = each_cell(lambda cell: cell.replace(".", ","))(UNTIDY["title"](table()))
    assert_read_rightly(write(tmp_path / "x.CSV", rows, ";", encoding, end))


def test_a_table_from_r_has_no_name_for_its_first_column(tmp_path):
    header, *rows = [row[1:] for row in table()]
    numbered = [[f'"{number}"', *row] for number, row in enumerate(rows, 1)]
    assert_read_rightly(write(tmp_path / "x.txt", [header, *numbered], " "))


def test_a_workbook_is_read_from_its_only_table_or_the_named_sheet(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "x.xlsx"
    book.active.append(["Read me first"])
    for name in ("Data", "Copy"):
        sheet = book.create_sheet(name)
        for row in UNTIDY["title"](table()):
            sheet.append(row)
        book.save(path)
        if name == "Data":
            assert_read_rightly(path)
    with pytest.raises(InputError, match="Data, Copy"):
        read_dataset(path)
    assert_read_rightly(path, sheet="Copy")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [], "empty"),
        (lambda rows: rows[:1], "no rows"),
        (lambda rows: [[0, 1, 2]] * 5, "add a header"),
        (lambda rows: [*rows, [*rows[1], "AA"]], "line 32 has 8 cells"),
        (lambda rows: [*rows[:3], ['"open'], *rows[3:]], "line 4.*quotation mark"),
    ],
)
def test_broken_tables_are_refused_with_the_cause(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_dataset(write(tmp_path / "x.csv", change(table())))


def test_text_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(row_reader, "MAX_TEXT_BYTES", 500)
    with pytest.raises(InputError, match="more than the limit"):
        read_dataset(write(tmp_path / "x.csv", table()))
