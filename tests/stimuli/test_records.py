import pytest

from implicit.errors import InputError
from implicit.stimuli.records import read_records


def read(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_text(text)
    return read_records(tmp_path / name, ["item", "share"], numbers=["share"], labels=["item"], flags=["kept"])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("item,share\nNA,0.5\n007,1200.25\n", "table.csv"),
        ("\ufeffShares\n\nITEM;Share\r\nNA;0,5\r\n;\r\n 007;1.200,25\r\n", "table.csv"),
        ('item\tshare\nNA\t50%\n007\t"1,200.25"\n', "table.txt"),
        ('[{"item": "NA", "share": 0.5}, {"item": "007", "share": "1200.25"}]', "table.json"),
    ],
)
def test_files_as_people_save_them(tmp_path, text, name):
    assert read(tmp_path, text, name).to_numpy().tolist() == [["NA", 0.5], ["007", 1200.25]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item;share\na;1,200\n", "line 2: '1,200' in 'share' could have a decimal comma"),
        ("item;share\na;0,5\nb;1.200\n", "line 3: '1.200' in 'share' has a point"),
        ("item,share\na,1\nb,many\n", "line 3: 'many' in 'share' is not a number"),
        ("item,share\na,inf\n", "not a finite number"),
        ("item,share\n,1\n", "line 2 has no 'item'"),
        ("item,share,kept\na,1,perhaps\n", "is not true or false"),
        ("item,portion\na,1\n", "no 'share' column; found 'item', 'portion'"),
    ],
)
def test_doubtful_cells_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_gaps_as_programs_write_them_and_accents_in_either_form(tmp_path):
    table = read(tmp_path, "item;share\ncaf\u00e9;NA\ncafe\u0301;0,5\ncaf\u00e9;#N/A\n")
    assert (table["item"].nunique(), table["share"].fillna(-1).tolist()) == (1, [-1, 0.5, -1])
