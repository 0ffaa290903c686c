import json

import pytest

from syncd.base.codes import Code
from syncd.core.formats.csv import read_table
from syncd.core.formats.problems import Unreadable
from tests.repos import public_data

TABLE = 'id,prompt\n1,"Café, please"\n2,"Say ""hi""\ntwice"\n'
ROWS = [{"id": "1", "prompt": "Café, please"}, {"id": "2", "prompt": 'Say "hi"\ntwice'}]
SEMICOLONS = 'id;prompt\n1;Café, please\n2;"Say ""hi""\ntwice"\n'
RAGGED = b"id,prompt\n1,Hello, world\n2,Bye\n"


@pytest.mark.parametrize("headings", [(), ("prompt",)])
@pytest.mark.parametrize(
    "content",
    [
        *(
            TABLE.encode(encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")
        ),
        SEMICOLONS.encode(),
        f"```csv\n{TABLE}```\n".encode(),
        SEMICOLONS.replace(";", "\t").encode(),
        f"sep=;\n{SEMICOLONS}".encode(),
        f"Our cases, as of May\n\n{SEMICOLONS}".encode(),
        f"Our cases,\n,\n{TABLE},\n\n".encode(),
        TABLE.replace("id,prompt", " ID , Prompt,,").encode(),
        TABLE.replace("\n2,", "\n\nid,prompt\n2,").encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content, headings):
    assert [row.fields for row in read_table(content, headings).rows] == ROWS


def test_csv_spectrum_gives_its_expected_values():
    files = sorted((public_data("csv-spectrum") / "csvs").glob("*.csv"))
    assert len(files) == 11
    for file in files:
        expected = json.loads((file.parent.parent / "json" / f"{file.stem}.json").read_bytes())
        assert [row.fields for row in read_table(file.read_bytes()).rows] == expected, file.name


def test_a_row_has_the_line_that_it_starts_on():
    assert [row.line for row in read_table(f"Title\n\n{TABLE}3,x\n".encode()).rows] == [4, 5, 7]


def test_columns_with_one_heading_are_all_kept():
    [row] = read_table(b"a,A,,b\n1,2,3\n").rows
    assert row.fields == {"a": "1", "a_2": "2", "column_3": "3", "b": ""}


def test_a_guessed_encoding_is_a_warning():
    [problem] = read_table(TABLE.encode("cp1252")).problems
    assert problem.code == Code.LIKELY_MISTAKE
    assert problem.severity == "warning"
    assert problem.place.line == 2
    assert "Windows-1252" in problem.message


def test_a_row_with_too_many_cells_is_an_error():
    [problem] = read_table(RAGGED, ["prompt"]).problems
    assert problem.severity == "error"
    assert problem.place.line == 2


def test_the_rows_after_one_with_too_many_cells_are_read():
    assert [row.line for row in read_table(RAGGED, ["prompt"]).rows] == [3]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (b'id,prompt\n1,a\n2,"open\n3,b\n', 3, "not closed"),
        ("id,prompt\n1,é\n".encode() + b"2,\xe9\n", 3, "not valid UTF-8"),
        (b"PK\x03\x04rest", 1, "workbook"),
        (b"a,b\n" * 2**20, 1, "larger than 2 MiB"),
    ],
    ids=["quote", "mixed", "workbook", "large"],
)
def test_what_cannot_be_read_is_refused_with_its_line(content, line, cause):
    with pytest.raises(Unreadable, match=cause) as caught:
        read_table(content)
    assert caught.value.problem.place.line == line
