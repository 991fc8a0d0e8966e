"""Text files as people save them. Each must give the clean file's numbers, or say why not."""

import random

import numpy as np
import pytest

from xlcv.errors import InputError
from xlcv.studies.identifiers import find_identifiers
from xlcv.tables import grid
from xlcv.tables.files import read_table

X, Y = [1.5, 2.5, 4.0, 4.5, 6.0, 8.25], [10.0, 21.0, 29.0, 44.0, 52.0, 61.0]
ROWS = "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))
CLEAN = "x,y\n" + ROWS
SITES = "site,x,y\n" + "".join(f"{s},{r}\n" for s, r in zip("ABCABC", ROWS.split(), strict=True))


@pytest.fixture(params=[1, 2**16], ids=["line by line", "in one block"])
def read(tmp_path, monkeypatch, request):
    """Line by line, each row takes the bulk route if it can, as the blocks of a large file do."""
    monkeypatch.setattr("xlcv.tables.files.text.BLOCK_LENGTH", request.param)
    monkeypatch.setattr("xlcv.tables.files.text.MIN_BYTES_IN_BULK", 0)

    def read(text, codec="utf-8", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(codec))
        return read_table(path, **options)

    return read


def values(table, name):
    return [None if np.isnan(value) else value for value in table.numbers(name).values]


SAME = {
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "no header": ROWS,
    "title, no header": "My trial\n" + ROWS,
    "title": "My trial\n\n" + CLEAN,
    "title with a comma": "Trial A, second season\n" + CLEAN,
    "details": "Operator,Li\nYear,2020\nDate,2020-03-04\n" + CLEAN,
    "numeric details": "Lat,45.2\nLon,12.1\nElev,300\nSlope,4\n" + SITES,
    "a position": "Position,45.2,12.1\n" + SITES,
    "settings": "gain,offset\n2,0.5\n\n" + CLEAN,
    "units": "x,y\ncm,g/m2\n" + ROWS,
    "units in brackets": "x,y\n(-),[bushels]\n" + ROWS,
    "no units": "x,y\n-,-\n" + ROWS,
    "one unit": "x,y\n,克\n" + ROWS,
    "groups": "Plot,Measured,\n" + SITES,
    "blank rows": CLEAN.replace("4.0,", "\n , \n4.0,") + ",\n,\n",
    "header again": CLEAN.replace("4.5,", "X, Y\n4.5,"),
    "sections": CLEAN.replace("y\n", "y\nNorth\n").replace("4.5,", "\nSouth\n4.5,"),
    "comment": CLEAN.replace("4.5,", "# recalibrated\n4.5,"),
    "footnotes": SITES + "\nMeasured by Li\n* estimated\nSource: Li, Wang, 2020\n",
    "footnote, no gap": SITES + "All plots were cut in June\n",
    "total": SITES + "Total,26.75,217\n",
    "total in a numeric column": CLEAN + "合计,217\n",
    "unlabelled total": CLEAN + "26.75,217\n",
    "unlabelled mean": CLEAN + f"{np.mean(X)},{np.mean(Y)}\n",
    "statistics": SITES + "Average,4.46,36.2\nSD,2.4,19.5\nn,6,6\nMax,8.25,61\n",
    "mean first": SITES.replace("y\n", "y\nMean,4.46,36.2\n"),
    "subtotals": SITES.replace("A,4.5", "Subtotal,8,60\nA,4.5") + "Subtotal,18.75,157\n",
    "rounded mean, set apart": CLEAN + "\n4.46,36.2\n",
    "rounded mean, no site": SITES + ",4.46,36.2\n",
    "mean and spread": SITES + "Mean ± SD,4.5 ± 2.4,36 ± 19\n",
    "regression": CLEAN + "\nRegression\nslope,7.9\np-value,0.001\n",
    "Chinese commas": CLEAN.replace(",", "，"),
    "fitted line": CLEAN + "\nslope,intercept\n7.9,1.2\n",
    "remarks in the margin": CLEAN.replace("y\n", "y,,,\n").replace("21.0", "21.0,,Mean,36.2"),
    "row numbers": ",x,y\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS.split())),
    "R's row names": '"x" "y"\n'
    + "".join(f'"{i}" {row.replace(",", " ")}\n' for i, row in enumerate(ROWS.split(), 1)),
    "full-width digits": CLEAN.replace("2.5", "２．５"),
    "money": CLEAN.replace("21.0", "$21.00"),
    "percentages": "x,y\n" + "".join(f"{x:.0%},{y}\n" for x, y in zip(X, Y, strict=True)),
    "units in the cells": CLEAN.replace(".0\n", ".0 kg\n"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_gives_the_clean_numbers(read, text):
    table = read(text)
    assert (values(table, "x"), values(table, "y")) == (X, Y)
    numeric = set(filter(table.is_numeric, table.names))
    assert numeric - set(find_identifiers(table).declared) == {"x", "y"}


def test_rows_keep_their_numbers_and_the_others_are_reported(read):
    table = read("Trial\n\n" + SITES.replace("y\n", "y\n,cm,g\n") + "Total,26.75,217\n")
    assert table.rows.tolist() == [5, 6, 7, 8, 9, 10]
    assert table.notes == ('Rows that are not observations: 1 ("Trial"), 4 ("cm"), 11 ("Total").',)
    assert table.source == "data.csv"


@pytest.mark.parametrize(
    "last", ["SD,3,4", "Max,3,4", "N,3,4", "Source,3,4", "#12,3,4", "*D,3,", "D,,", "D,NA,NA"]
)
def test_an_observation_is_no_footnote(read, last):
    assert len(read(SITES + last).rows) == 7


def test_infinities_in_other_columns_do_not_start_a_new_table(read):
    limits = ["1,2,7", "3,4,1", "Inf,-Inf,+Inf", "2,5,2", "1,1,9", "0,3,4"]
    rows = (f"{row},{each}\n" for row, each in zip(ROWS.split(), limits, strict=True))
    assert values(read("x,y,a,b,c\n" + "".join(rows)), "y") == Y


@pytest.mark.parametrize("level", ["Total", "Average", "Mean", "SE"])
def test_a_category_may_be_named_as_a_statistic(read, level):
    assert values(read(SITES.replace("C,", f"{level},")), "y") == Y


@pytest.mark.parametrize("last", ["Average,3,4", "TOTAL:,20,200"])
def test_a_label_that_does_not_add_up_is_a_question(read, last):
    text = SITES + last
    for cell_range in (None, "A1:C8"):
        with pytest.raises(InputError, match=r"Row 8 is labelled.*--keep 8.*--skip 8"):
            read(text, cell_range=cell_range).column("y")
    assert len(read(text, cell_range="A1:C7").rows) == 6


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("x,y\n1,<0.5\n" + ROWS, "B2"),
        ("x,y\n<1,<0.5\n" + ROWS, "B2"),
        ("x,y\nn.d.,n.d.\n" + ROWS, "B2"),
        ("x,y\n1 cm,2 g\n" + ROWS, "B2"),
        ("1,<0.5\n" + ROWS, "B1"),
        ("1,lost\n" + ROWS, "B1"),
        (SITES.replace("y\n", "y\nA,lost,lost\n"), "C2"),
        (CLEAN.replace("4.0,29.0", "lost,lost"), "B4"),
        (CLEAN + "9,lost\n", "B8"),
        (CLEAN + "lost,lost\n", "B8"),
        (CLEAN + "9,#DIV/0!\n", "B8"),
        (CLEAN + "9,inf\n", "B8"),
        (CLEAN + "9,1_000\n", "B8"),
    ],
)
def test_a_bad_cell_is_named(read, text, cell):
    with pytest.raises(InputError, match=rf'^{cell} \("y"\) holds'):
        read(text).column("y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows of data"),
        (CLEAN + "9,1,234\n", "Row 8 has 3 fields"),
        ("x,y\n1,2,5\n2,3,5\n3,4,5\n", "Row 2 has 3 fields"),
        (SITES.replace("B,2.5", '"B,2.5'), "Row 3 has a stray quotation mark"),
        (CLEAN + "\nu,v\n" + ROWS, "several tables.*--range A1:B7.*--range A9:B15"),
        ("<html><table>", "HTML"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=f"^data.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("header", "codec"),
    [
        *(("植被指数,生物量", codec) for codec in ("gbk", "utf-8", "utf-8-sig", "utf-16")),
        *(("x,y", codec) for codec in ("utf-16", "utf-16-le", "utf-16-be")),
        ("NDVI,氮", "gbk"),
        ("T (°C),masse (µg/m²)", "cp1252"),
        ("Höhe,Größe", "cp1252"),
        ("concentração,absorvância", "cp1252"),
        ("x,m²", "gb18030"),
        ("año,précipitation", "cp1252"),
    ],
)
def test_encodings(read, header, codec):
    assert read(f"{header}\n{ROWS}", codec).names == tuple(header.split(","))


def test_an_encoding_can_be_named(read):
    assert read(f"масса,y\n{ROWS}", "cp1251", encoding="cp1251").names == ("масса", "y")
    with pytest.raises(InputError, match="--encoding"):
        read(CLEAN, encoding="no-such")


def test_thousands_follow_the_files_decimal_mark(read):
    assert values(read('x,y\n1.5,"1,234"\n2,567\n'), "y") == [1234, 567]
    assert values(read("x;y\n1,5;1.234\n2;567\n"), "y") == [1234, 567]
    assert values(read("x;y\n1,5;1,234\n2;567\n"), "y") == [1.234, 567]
    assert values(read("x;y\n1;1 234,5\n2;1.234.567\n"), "y") == [1234.5, 1234567]
    assert values(read("x,y\n1,1.234\n2,5\n"), "y") == [1.234, 5]


@pytest.mark.parametrize("text", ['x,y\n1,"1,234"\n2,567\n', "x;y\n1;1.234\n2;567\n"])
def test_two_readings_of_a_number_are_a_question(read, text):
    table = read(text)
    assert table.is_numeric("y")
    with pytest.raises(InputError, match=r"B2.*1\.?234 or 1\.?234.*--decimal"):
        table.column("y")
    assert {values(read(text, decimal=mark), "y")[0] for mark in ".,"} == {1.234, 1234}


def test_a_named_decimal_mark_rules_out_the_other(read):
    with pytest.raises(InputError, match=r'B3 \("y"\) holds "2.5"'):
        read("x;y\n1;1,5\n2;2.5\n", decimal=",").column("y")


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-01-31", "2024-02-01 12:00"),
        ("2024-01-31T00:00:00", "2024/2/1 12:00:00"),
        ("2024-01-31T00:00:00Z", "2024-02-01 20:00+08:00"),
        ("2024年1月31日", "2024年2月1日 12:00"),
        ("31/01/2024", "01/02/2024 12:00"),
        ("1/31/24", "2/1/24 12:00 PM"),
        ("31.01.2024", "1.2.2024 12:00"),
        ("31-Jan-24", "February 1, 2024 12:00"),
    ],
)
def test_dates_are_excels_serial_numbers(read, dates):
    table = read("day;y\n{};1\n{};2\n".format(*dates))
    assert values(table, "day") == [45322, 45323.5]
    assert table.labels("day").levels == ("2024-01-31", "2024-02-01 12:00:00")


def test_two_readings_of_a_date_are_a_question_unless_it_is_a_label(read):
    text = "day,y\n01/02/2024,1\n03/02/2024,2\n"
    with pytest.raises(InputError, match=r"A2.*--dates"):
        read(text).column("day")
    assert read(text).labels("day").levels == ("01/02/2024", "03/02/2024")
    assert values(read(text, dates="dmy"), "day") == [45323, 45325]
    assert values(read(text, dates="mdy"), "day") == [45293, 45353]


def test_missing_marks(read):
    text = "ion,y\nNa,1\nNA,na\n Na ,-\nK,-9999\nK,0\n"
    table = read(text, missing=("-", "-9999"))
    assert values(table, "y") == [1, None, None, None, 0]
    assert table.column("ion").levels == ("K", "Na")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,900,902,904,octane", None),
        ("id,2019,2020,2021,2022", None),
        ("900,902,904,906,908", None),
        ("a,b,c,b,e", "a,b (B),c,b (D),e"),
        (",Leaf,,Root,\nid,N,P,N,P", "id,Leaf N,Leaf P,Root N,Root P"),
        ("id,Ca,Ca,pH,mass\n,mg/kg,%,,g", "id,Ca (mg/kg),Ca (%),pH,mass"),
    ],
)
def test_names(read, header, names):
    table = read(f"{header}\n1,0.3,0.2,0.4,88\n2,0.1,0.3,0.5,87\n3,0.2,0.1,0.3,85\n")
    assert ",".join(table.names) == (names or header)
    assert len(table.rows) == 3


@pytest.mark.parametrize(
    "header",
    ["Na,K", "NA,K", "Title\nNa,Nd", "n,mean", "d,h", "<2mm,>2mm", "dead,lost", "260nm,280nm"],
)
def test_names_that_look_like_other_things(read, header):
    assert ",".join(read(f"{header}\n{ROWS}").names) == header.split()[-1]


def test_one_column_with_decimal_commas(read):
    assert values(read("x\n0,35\n1\n0,42\n"), "x") == [0.35, 1, 0.42]


def test_the_header_can_be_named(read):
    assert read("dose,24\n" + ROWS, header=1).names == ("dose", "24")
    assert len(read("1,2,300\n2,3,1\n3,4,2\n", header=0).rows) == 3


def test_a_range_counts_from_a1(read):
    table = read(SITES, cell_range="$b$3:c5")
    assert (values(table, "y"), table.rows.tolist()) == (Y[1:4], [3, 4, 5])
    assert table.prefixes == {"x": "B", "y": "C"}
    with pytest.raises(InputError, match="not a range"):
        read(SITES, cell_range="C5:B3")


@pytest.mark.parametrize("seed", range(100))
def test_random_tables_come_back_whole(read, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(grid, "BATCH_ROWS", rng.choice([2, 1000]))
    width, digits = rng.randint(2, 6), rng.choice([0, 1, 2, 4])
    scale = 10 ** rng.randint(1, 5)
    data = [
        [round(rng.uniform(-scale / 5, scale), digits) for _ in range(width)]
        for _ in range(rng.randint(4, 25))
    ]
    for row in data[1:]:
        if rng.random() < 0.2:
            row[rng.randrange(width)] = None
    separator, mark = rng.choice([",.", ";,", ";.", "\t.", "\t,"])
    grouped = "," if digits and separator != "," and rng.random() < 0.5 else ""
    swap = str.maketrans(".,", ",.") if mark == "," else {}
    label = ["plot"] * rng.randint(0, 1)
    lines = [
        *rng.choice([[], [["Trial"]], [["Trial"], []], [["Year", "2020"], ["By", "Li"], []]]),
        label + [f"v{i}" for i in range(width)],
        *rng.choice([[], [[""] * len(label) + ["kg"] * width]]),
        *(
            [f"P{number}"] * len(label)
            + ["" if v is None else f"{v:{grouped}.{digits}f}".translate(swap) for v in row]
            for number, row in enumerate(data)
        ),
        *rng.choice([[], [[], ["Checked"]]]),
    ]
    table = read("\n".join(map(separator.join, lines)))
    assert [values(table, f"v{i}") for i in range(width)] == list(
        map(list, zip(*data, strict=True))
    )
