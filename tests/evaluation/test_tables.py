import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogauth.domain.errors import BadInput
from dialogauth.evaluation.tables import read_table


def read(folder, text, encoding="utf-8"):
    (folder / "table.tsv").write_bytes(text.encode(encoding))
    return [(row["said"], row["why"]) for row in read_table(folder / "table.tsv", ["said", "why"])]


@pytest.mark.parametrize(
    "text",
    [
        "said\twhy\nUm, 紫色; yes\t\n\tsilence\n",
        "said\twhy\r\nUm, 紫色; yes\r\n\tsilence",
        'said,why\r"Um, 紫色; yes",\r,silence\r',
        'sep=;\n"Said"; " WHY ";;\n"Um, 紫色; yes";;;\n;;;\n\n;silence;;\n',
        "What was said, and why\n\n\twhy\tsaid\n\t\tUm, 紫色; yes\n\twhy\tsaid\n\tsilence\t\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [("Um, 紫色; yes", ""), ("", "silence")]


def test_a_stray_quote_between_tabs_is_text_and_swallows_no_row(tmp_path):
    rows = read(tmp_path, 'said\twhy\n"red\tone\n"blue" I think\ttwo\n')
    assert rows == [('"red', "one"), ('"blue" I think', "two")]
    assert len(read(tmp_path, 'said\twhy\n"red\tone\nblue"\ttwo\n')) == 2


def test_a_quoted_cell_may_hold_a_line_break(tmp_path):
    assert read(tmp_path, 'said,why\nred,"one\r\ntwo"\nblue,\n') == [
        ("red", "one\ntwo"),
        ("blue", ""),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column named said or why"),
        ("said,because\na,b\n", "no column named why"),
        ("said,why\n\n", "no rows"),
        ("said,why,Said\na,b,c\n", "2 columns named 'said'"),
        ("said,why\na,b\num, red,b\n", "line 3: there are 3 cells"),
        ('said,why\n"a,b\nc,d\n', "line 2: a quote"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, text)


CELLS = st.text("ab ,;|\t\"'紫", max_size=6).map(lambda text: f"{text}a".strip())


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from("\t,;"))
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("said", "why"), *rows])
    assert [(row["said"], row["why"]) for row in read_table(path, ["said", "why"])] == rows
