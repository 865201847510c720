import numpy as np
import pytest

from shadefit.io.tables import read_table

CLEAN = {"radius": [0.0, 0.5, 1200.0], "red": [1.0, -0.25, 1e-3]}


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    return {name: values.tolist() for name, values in read_table(tmp_path / "t.csv").items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "radius,red\n0,1\n0.5,-0.25\n1200,1e-3\n",
        "radius;red\r\n0;1\r\n0,5;-0,25\r\n1200;1,0E-03\r\n",
        "Skin, measured 2024;\n;\nradius;red\n0;1\n\n0,5;\N{MINUS SIGN}0,25\n;\n1200;0,001\n;\n",
        'radius,red\r0,1\r"0,5","-0,25"\r1200,"0,001"',
        "\tradius\tred\t\n\t0\t1\t\n\t0.5\t-0.25\t\n\t1200\t0.001\t\n",
        "# a comment\n  radius   red\n  0   1\n  0.5  -0.25 \n1200  .001\n",
        "radius,red,remarks\n0,1,checked\n0.5,-0.25,\n1200,1e-3,run 2\n",
        "sep=;\nradius;red\nmm;1/mm2\n0;100%\n0,5;-25%\n1200;0,1%\n",
    ],
)
def test_a_table_as_saved_gives_the_clean_result(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == CLEAN


def test_columns_without_a_header_are_numbered(tmp_path):
    assert read(tmp_path, "A title\n1,2\n3,4\n") == {"column_1": [1, 3], "column_2": [2, 4]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3,\n", "line 3, column 'b', has no value"),
        ("a,b\n1,n/a\n3,4\n", "line 2, column 'b', has 'n/a'"),
        ("a,b\nnan,2\n3,4\n", "line 2, column 'a', has 'nan'"),
        ("a,b\n1,2\n#N/A,4\n", "line 3, column 'a', has '#N/A'"),
        ("a;b\n1.200;0,5\n", "one decimal mark"),
        ('a,b\n"1,200",5\n', "decimal or thousands"),
        ("a,a\n1,2\n", "two columns"),
        ("a,b\n", "no rows of numbers"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"t\.csv: .*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize("numbers", [(0, 1, 2), ('"1"', '"2"', '"3"')])
def test_the_row_numbers_of_pandas_and_r_are_no_column(tmp_path, numbers):
    text = ",radius,red\n{},0,1\n{},0.5,-0.25\n{},1200,1e-3\n".format(*numbers)
    assert read(tmp_path, text) == CLEAN


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ","), ("\t", ","), (" ", ".")])
def test_a_long_table_is_read_and_checked_to_its_end(tmp_path, delimiter, mark):
    values = np.random.default_rng(0).normal(size=(9000, 2))
    lines = ["x y", *(f"{x!r} {y!r}" for x, y in values.tolist())]

    def read(last=""):
        text = "\r\n".join(lines).replace(".", mark) + f"\r\n{last}"
        (tmp_path / "a.csv").write_bytes(text.replace(" ", delimiter).encode())
        return read_table(tmp_path / "a.csv")

    np.testing.assert_array_equal(list(read().values()), values.T)
    assert read("1 50%")["y"][-1] == 0.5
    for fault in ("1 nan", "1", "1 1e999", "1 0.5" if mark == "," else '1 "0,5"'):
        with pytest.raises(ValueError, match="line 9002"):
            read(fault)


def test_thousands_that_start_late_in_a_long_table_are_noticed(tmp_path):
    (tmp_path / "a.csv").write_text("1;2\n" * 20000 + "1.000;2\n")
    with pytest.raises(ValueError, match="decimal or thousands"):
        read_table(tmp_path / "a.csv")


def test_an_empty_column_is_refused_unless_it_is_for_remarks(tmp_path):
    (tmp_path / "t.csv").write_text("x,y,Notes\n0,1,\n1,2,\n")
    assert list(read_table(tmp_path / "t.csv")) == ["x", "y"]
    (tmp_path / "t.csv").write_text("x,red,green\n0,,1\n1,,2\n")
    with pytest.raises(ValueError, match="column 'red' has no values"):
        read_table(tmp_path / "t.csv")


def test_a_faulty_first_row_is_not_taken_for_units(tmp_path):
    path = tmp_path / "gain.csv"
    path.write_text("angle,gain\nn/a,2.5\n1,2\n2,3\n")
    with pytest.raises(ValueError, match="line 2, column 'angle', has 'n/a'"):
        read_table(path)
    path.write_text("angle,gain\ndeg,1\n1,2\n2,3\n")
    assert list(read_table(path)["gain"]) == [2, 3]
