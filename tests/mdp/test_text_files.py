import json
from fractions import Fraction as F

import pytest
from hypothesis import given, strategies as st

from rsverify.errors import InputError, LimitError, Notice
from rsverify.mdp import build_mdp, instances, limits, load_mdp, mdp_from_json, mdp_to_json, save_mdp
from rsverify.mdp.strategies import mdps

HEADER = "idstatefrom,idaction,idstateto,probability,reward\n"
ROWS = ["1,1,1,0.25,-1.5", "1,1,2,0.75,1200", "2,1,2,1,0"]
CLEAN = HEADER + "\n".join(ROWS) + "\n"
EXPECTED = build_mdp([(1, 1, 1, F(1, 4), F(-3, 2)), (1, 1, 2, F(3, 4), 1200), (2, 1, 2, 1, 0)], horizon=2)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="mdp.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_mdp(tmp_path / name, **{"horizon": 2} | options)

    return read_text


def each_line(change):
    return "\n".join(change(count, line) for count, line in enumerate(CLEAN.splitlines()))


FORMS = {
    "clean": CLEAN,
    "quoted": each_line(lambda _, line: '"' + line.replace(",", '","') + '"'),
    "upper case": CLEAN.upper(),
    "plain names": CLEAN.replace(HEADER, "State,Action,Next state,Probability,Reward\n"),
    "column order": each_line(lambda _, line: ",".join(reversed(line.split(",")))),
    "pandas index": each_line(lambda n, line: f"{n - 1 if n else ''},{line}"),
    "pandas index twice": each_line(lambda n, line: f"{n or ''},{n or 'Unnamed: 0'},{line}"),
    "pandas float labels": CLEAN.replace("1,1,2", "1.0,1.0,2.0"),
    "R write.csv": each_line(lambda n, line: f'"{n or ""}",{line}'),
    "R write.table": each_line(lambda n, line: f'"{n}" ' * bool(n) + line.replace(",", " ")),
    "NumPy savetxt": each_line(
        lambda n, x: " ".join(f"{float(c):.18e}" for c in x.split(",")) if n else "# " + x.replace(",", " ")
    ),
    "R write.table with commas": each_line(lambda n, line: f'"{n}",' * bool(n) + line),
    "labels with decimal commas": EUROPEAN.replace("1;1;2", "1,0;1,0;2,0"),
    "Julia rationals": CLEAN.replace("0.25", "1//4"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "grouped with points": EUROPEAN.replace("1200", "1.200,00"),
    "grouped with commas": CLEAN.replace("1200", '"1,200.00"'),
    "grouped with spaces": EUROPEAN.replace("1200", "1\N{NO-BREAK SPACE}200"),
    "three decimals": EUROPEAN.replace("-1,5", "-1,500"),
    "percentages": CLEAN.replace("0.25", "25%"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "empty columns": each_line(lambda _, line: f",{line},,"),
    "title": 'My "model, v2; reward table\n\nsep=;\n' + EUROPEAN,
    "comments and a repeated header": CLEAN.replace("2,1,2", f"# the end\n{HEADER}2,1,2"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_clean_result(read, form):
    assert read(FORMS[form]) == EXPECTED


def test_named_states_keep_their_order_and_the_start_is_announced(read):
    with pytest.warns(Notice, match="starting in worn"):
        mdp = read(HEADER + 'worn,fix,"new, oiled",1,-2\n"new, oiled",run,worn,1,1\n')
    assert (mdp.states, mdp.actions) == (("worn", "new, oiled"), ("fix", "run"))


def test_labels_are_told_apart_by_more_than_their_encoding(read):
    rows = "0,0;caf\xe9 👨\u200d🔧;0,1;1;0\n0,1;cafe\u0301 👨\u200d🔧;0,0;1;0\n"
    mdp = read(HEADER.replace(",", ";") + rows, start="0,1")
    assert (mdp.states, len(mdp.actions)) == (("0,0", "0,1"), 1)


@pytest.mark.parametrize("other", ["Run", "r un", "run\u200b"])
def test_lookalike_labels_are_announced(read, other):
    with pytest.warns(Notice, match="look alike, but are read as different actions"):
        read(HEADER + f"0,run,0,1,0\n0,{other},0,1,1\n")


def test_an_unknown_column_is_announced(read):
    with pytest.warns(Notice, match="ignored the column visits"):
        assert read(each_line(lambda n, line: f"{line},{0 if n else 'visits'}")) == EXPECTED


def test_a_point_that_could_group_thousands_is_announced(read):
    with pytest.warns(Notice, match="1.200 as a decimal point"):
        assert read(HEADER.replace(",", ";") + "0;0;0;1;1.200").reward_range[0] == F(6, 5)


def test_models_are_picked_and_never_merged(read):
    text = "idoutcome," + HEADER + "0,0,0,0,0.5,1\n0,0,0,0,0.5,2\n1,0,0,0,1,3\n"
    assert read(text, model=1).outcomes(0, 0, 0) == ((1, 0, 3),)
    for model, message in (None, "holds 2 models"), (2, "no model 2"):
        with pytest.raises(InputError, match=f"{message}.*pick one of 0, 1 with --model"):
            read(text, model=model)
    with pytest.raises(InputError, match="no idoutcome column"):
        read(CLEAN, model=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no header"),
        ("\n".join(ROWS), "found no header"),
        (HEADER, "no rows below the header on line 1"),
        (CLEAN.replace("reward", "gain"), "header on line 1 has no column reward"),
        (CLEAN.replace("reward", "reward,Reward"), "2 columns for reward"),
        (CLEAN.replace("0.75", "0.9"), r"state 1, action 1 \(lines 2, 3\): .* sum to 1.15"),
        (CLEAN.replace("0.75", "NaN"), "line 3, column probability: .*'NaN'"),
        (CLEAN.replace("1200", "$12"), "line 3, column reward"),
        (CLEAN.replace("1200", "1,2,3").replace("1,2,3", '"1,2,3"'), "line 3, column reward"),
        (CLEAN.replace(",1200", ""), "line 3, column reward: the cell is empty"),
        (CLEAN.replace("2,1,2", "2,1,NA"), "line 4, column idstateto: 'NA' marks a missing"),
        (CLEAN.replace("-1.5", "-1,5"), "line 2 has 6 cells.*decimals with a point"),
        (HEADER + "1,1,1,1,1,5\n2,1,1,1,1,5\n", "line 2 has 6 cells"),
        (CLEAN.replace("1200", '"1,200"'), "line 3.*write 1.2000 or 1200"),
        (EUROPEAN.replace("1200", "1.200"), "line 3.*write 1.2000 or 1200"),
        (CLEAN + "Total\n", "line 5 is the single cell 'Total'"),
        (CLEAN.replace("1,1,2", '"1,1,2'), "line 3.*quotation mark"),
        ("step," + HEADER + "0.5,0,0,0,1,0", "line 2, column step"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
        (CLEAN.replace("2,1,2", "é,1,2").encode("cp1252"), "not UTF-8"),
    ],
)
def test_refusals_name_the_file_the_place_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=rf"mdp\.csv: .*{message}"):
        read(text)


def test_limits_on_files(read, monkeypatch):
    with pytest.raises(LimitError, match=r"line 3, column reward.*exponents"):
        read(CLEAN.replace("1200", "1e999999999"))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 20)
    with pytest.raises(LimitError, match="MiB"):
        read(CLEAN)


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
@given(mdp=mdps(general=True))
def test_round_trips(tmp_path_factory, mdp):
    folder = tmp_path_factory.getbasetemp()
    save_mdp(mdp, folder / "trip.json")
    assert load_mdp(folder / "trip.json") == mdp_from_json(mdp_to_json(mdp)) == mdp
    save_mdp(mdp, folder / "trip.csv")
    again = load_mdp(folder / "trip.csv", horizon=mdp.horizon)
    # A table of transitions cannot list an action that no state has.
    for table, other in zip(mdp.tables, again.tables, strict=True):
        assert [list(filter(None, choices)) for choices in table] == [list(filter(None, c)) for c in other]


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
@pytest.mark.parametrize("name", ["odd.json", "odd.csv"])
def test_long_fractions_and_awkward_labels_survive(tmp_path, name):
    labels = ["=SUM(A1)", "'=1", "NA", "-x", "'7", "#1", 'a "b", c', "größe", "3,0"]
    rows = [
        (label, "@go", label, p, r) for label in labels for p, r in ((1, 10**1500), ("1e-1000", "1e-999"))
    ]
    mdp = build_mdp(rows, horizon=1)
    save_mdp(mdp, tmp_path / name)
    assert load_mdp(tmp_path / name, horizon=1) == mdp
    assert name == "odd.json" or "\n'=SUM(A1),'@go," in (tmp_path / name).read_text("utf-8")


def test_json_stores_alike_steps_once():
    document = mdp_to_json(instances.riverswim(100_000))
    assert len(json.dumps(document)) < 1000
    assert len(mdp_from_json(document).distinct_tables) == 1


DOCUMENT = {
    **{
        "format": "rsverify-mdp",
        "version": 1,
        "horizon": 2,
        "states": ["a"],
        "actions": [0],
        "start": {"a": 1},
    },
    "tables": [[["a", 0, "a", 1, "1/3"]], [["a", 0, "a", "1", 0.5]]],
    "schedule": [1, 0],
}


def test_version_one_stays_readable_and_its_numbers_are_exact(read):
    mdp = read(json.dumps(DOCUMENT | {"horizon": 2.0}).replace("0.5", "0.33333333333333333333"), "mdp.json")
    assert [mdp.outcomes(step, 0, 0)[0].reward for step in (0, 1)] == [F("0.33333333333333333333"), F(1, 3)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2.*upgrade"),
        ({"format": "other"}, "not an MDP"),
        ({"discount": 0.9}, "'discount' is not a field"),
        ({"horizon": True}, "'horizon' is True"),
        ({"schedule": [0, 2]}, "'schedule' must give"),
        ({"states": ["a", "a"]}, "listed twice"),
        ({"tables": [[["a", 0, "b", 1, 0]]] * 2}, "table 0: state a, action 0: there is no state 'b'"),
        ({"tables": [[["a", 0, "a", 1]]] * 2}, "table 0: the row"),
    ],
)
def test_bad_documents(change, message):
    with pytest.raises(InputError, match=message):
        mdp_from_json(DOCUMENT | change)


@pytest.mark.parametrize("text", ["{", "[" * 100_000, '{"a": 1, "a": 2}', "1" * 5000], ids=len)
def test_bad_json(read, text):
    with pytest.raises(InputError, match="not valid JSON"):
        read(text, "mdp.json")


@given(st.fractions(max_denominator=1000), st.sampled_from(",."), st.integers(0, 6))
def test_a_decimal_is_read_right_under_either_mark(tmp_path_factory, value, mark, places):
    text = f"{float(value):.{places}f}"
    path = tmp_path_factory.getbasetemp() / "decimal.csv"
    path.write_text(HEADER.replace(",", ";") + f"0;0;0;1.0;{text}".replace(".", mark))
    assert load_mdp(path, horizon=1).reward_range[0] == F(text)


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
def test_public_files(public_data):
    sizes = {"dra-q-la/ruin": (11, 11), "dra-q-la/inventory1": (21, 11), "craam2/riverswim_mdp": (6, 2)}
    for name, size in sizes.items():
        mdp = load_mdp(public_data / f"{name}.csv", horizon=1)
        assert (len(mdp.states), len(mdp.actions)) == size
    arrow = load_mdp(public_data / "mdps-jl/inventory.arr", horizon=1)
    assert (len(arrow.states), len(arrow.actions)) == (21, 11)
    assert float(arrow.outcomes(0, 0, 1)[1].probability) == pytest.approx(4.53999333871223e-5, rel=1e-14)
