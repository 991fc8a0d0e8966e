"""A long text file is read in bulk, which must give what reading it line by line gives."""

import random

import pytest

from xlcv.errors import InputError
from xlcv.tables.files import read_table, text

USUAL = [
    lambda rng: f"{rng.uniform(-50, 50):.2f}",
    lambda rng: f"{rng.uniform(1, 9):.3f}",
    lambda rng: str(rng.randrange(1000)),
    lambda rng: rng.choice(["north", "south", "北"]),
    lambda rng: rng.choice(['"a b"', '"c, d"', '"e"']),
    lambda rng: f"2021-03-{rng.randint(10, 28)}",
]
ODD = [
    *["", "NA", "nan", "inf", "#N/A", "-", " 7", "7 ", "+7", "007", "1e3", "1_0", "0x1F", "5%"],
    *["1.234.567", "1 234", '"1,5"', '"1,234"', "1，5", "１２", '"7"', '""', '"a""b"', '"a\nb"'],
    *['5"', '"5', '"a"b', ' "a"', "\n", "<0.5", "5.6 cm"],
]


def outcome(path):
    """What was read, with each column's numbers or the error that asking for them gives."""

    def attempt(action, *arguments):
        try:
            return action(*arguments)
        except InputError as error:
            return str(error)

    def numbers(name):
        return str(table.numbers(name).values.tolist())

    if isinstance(table := attempt(read_table, path), str):
        return table
    cells = {name: list(map(str, column)) for name, column in table.cells.items()}
    return table.rows.tolist(), table.notes, cells, [attempt(numbers, n) for n in table.names]


@pytest.mark.parametrize("seed", range(200))
def test_random_files_read_the_same_in_bulk(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    makers = rng.choices(USUAL, k=rng.randint(2, 4))
    rows = [[make(rng) for make in makers] for _ in range(30)]
    for _ in range(rng.randint(0, 3)):
        rng.choice(rows)[rng.randrange(len(makers))] = rng.choice(ODD)
    header = [f"v{number}" for number in range(len(makers))]
    separator = rng.choice([",", ",", ", ", "\t", "|", " "])
    path = tmp_path / "simulated.csv"
    path.write_text("\n".join(map(separator.join, [header, *rows])), "utf-8")

    line_by_line = outcome(path)
    monkeypatch.setattr(text, "MIN_BYTES_IN_BULK", 0)
    monkeypatch.setattr(text, "BLOCK_LENGTH", rng.choice([1, 100, 2**20]))
    assert outcome(path) == line_by_line


def test_one_grouped_number_at_the_end_of_a_long_file_proves_that_its_points_group(tmp_path):
    rows = [f"{number}\t{1 + number % 9}.{number % 997:03}" for number in range(150_000)]
    path = tmp_path / "simulated.tsv"
    path.write_text("\n".join(["x\ty", *rows, "150000\t1.234.567"]))
    y = read_table(path).numbers("y").values
    assert (y[1], y[100_000], y[-1]) == (2001, 2300, 1_234_567)
