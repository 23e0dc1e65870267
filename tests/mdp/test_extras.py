"""What changes the problem is honoured or refused, in every kind of file."""

import json
from fractions import Fraction as F

import numpy as np
import pytest

from rsverify.errors import InputError, Notice
from rsverify.mdp import build_mdp, instances, load_mdp, mdp_from_arrays, mdp_to_json
from rsverify.planning import solve, solve_float

pytestmark = pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")

LOOP = {"state": [0], "action": [0], "next_state": [0], "probability": [1], "reward": [1]}
CHAIN = {
    "state": [0, 0, 1],
    "action": [0, 0, 0],
    "next_state": [0, 1, 1],
    "probability": [0.5, 0.5, 1],
    "reward": [1, 2, 8],
}


@pytest.fixture(params=["csv", "arrow"])
def table(request, tmp_path):
    def read(columns, **options):
        path = tmp_path / f"model.{request.param}"
        if request.param == "csv":
            rows = [columns, *zip(*columns.values(), strict=True)]
            path.write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
        else:
            arrow = pytest.importorskip("pyarrow")
            data = arrow.table(columns)
            with arrow.ipc.new_file(path, data.schema) as file:
                file.write(data)
        return load_mdp(path, **{"horizon": 3} | options)

    return read


@pytest.fixture
def archive(tmp_path):
    def read(arrays, **options):
        payment = {} if "costs" in arrays else {"R": [[1]]}
        np.savez(tmp_path / "model.npz", P=[[[1.0]]], layout="SAS", **payment | arrays)
        return load_mdp(tmp_path / "model.npz", horizon=3, **options)

    return read


def mean(mdp):
    return solve(mdp, 0).value.exact


@pytest.mark.parametrize("heading", ["done", "Terminated", "is_done"])
@pytest.mark.parametrize(("cell", "value"), [(True, 1), ("TRUE", 1), (1.0, 1), (False, 3), (0, 3), ("", 3)])
def test_a_done_row_ends_the_episode(table, heading, cell, value):
    assert mean(table(LOOP | {heading: [cell]})) == value


def test_done_belongs_to_the_transition_and_a_uniform_start_leaves_out_the_end(table):
    columns = CHAIN | {"done": [False, True, False]}
    assert mean(table(columns)) == F(3, 2) * (1 + F(1, 2) + F(1, 4))
    mdp = table(columns, start="uniform")
    assert (mdp.states, mdp.start) == (("0", "1", "end"), ((0, F(1, 2)), (1, F(1, 2))))


def test_done_keeps_the_steps_and_a_state_named_end(table):
    columns = {name: cells * 2 for name, cells in LOOP.items()} | {"step": [0, 1], "done": [1, 0]}
    columns |= {"state": ["end"] * 2, "next_state": ["end"] * 2}
    mdp = table(columns, horizon=None)
    assert (mdp.states, mdp.horizon, mean(mdp)) == (("end", "end_"), 2, 1)
    with pytest.raises(InputError, match="defines only 2 steps"):
        table(columns)


def test_a_done_row_into_a_state_that_rests_already_changes_nothing(table):
    for columns in (LOOP | {"next_state": [5]}, CHAIN | {"reward": [1, 2, 0]}):
        assert table(columns | {"done": [to != 0 for to in columns["next_state"]]}) == table(columns)


def test_an_unclear_done_is_refused(table):
    with pytest.raises(InputError, match="column done: 'maybe' is neither true nor false"):
        table(LOOP | {"done": ["maybe"]})
    with pytest.raises(InputError, match="where a step belongs"):
        build_mdp([(0, 0, 0, 1, 1, False)])


def test_costs_are_negative_rewards(table, archive):
    with pytest.warns(Notice, match="read as negative rewards"):
        assert mean(table({name.replace("reward", "Cost"): cells for name, cells in LOOP.items()})) == -3
    with pytest.warns(Notice, match="read as negative rewards"):
        assert mean(archive({"costs": np.array([[2]], dtype=np.uint8)})) == -6


@pytest.mark.parametrize("name", ["discount", "gamma", "Discount factor", "\N{GREEK SMALL LETTER GAMMA}"])
def test_a_discount_is_refused_unless_it_is_one_or_confirmed(table, archive, name):
    for read in (lambda g, **kw: table(LOOP | {name: [g]}, **kw), lambda g, **kw: archive({name: g}, **kw)):
        with pytest.raises(InputError, match=r"Pass --discount 0\.9 "):
            read(0.9)
        with pytest.raises(InputError, match="make them agree"):
            read(0.9, discount="0.5")
        assert read(0.9, discount="9/10") == read(1) == table(LOOP)


@pytest.mark.parametrize("engine", [(), ("--engine", "float")])
def test_the_command_that_a_refusal_suggests_works(cli, tmp_path, engine):
    (tmp_path / "m.csv").write_text("s,a,s_next,p,r,gamma\n0,0,0,1,1,0.5")
    np.savez(tmp_path / "m.npz", Q=[[[1]]], R=[[1]], layout="SAS", beta=0.5)
    for name in ("m.csv", "m.npz"):
        command = "solve", tmp_path / name, "--horizon", 3, "--beta", 1, "--json", *engine
        assert "Pass --discount 0.5" in cli(*command).stderr
        assert float(json.loads(cli(*command, "--discount", 0.5).stdout)["value"]) == pytest.approx(1.75)


def test_other_ways_to_state_a_discount(table, archive, tmp_path):
    with pytest.raises(InputError, match="is not one number"):
        table(CHAIN | {"gamma": [0.9, 1, 1]}, discount=0.9)
    with pytest.raises(InputError, match=r"QuantEcon.*--discount 0\.95"):
        archive({"beta": np.float32(0.95)})
    (tmp_path / "m.json").write_text(json.dumps(mdp_to_json(table(LOOP)) | {"discount": 0.9}))
    with pytest.raises(InputError, match=r"'discount' is not a field.*--discount"):
        load_mdp(tmp_path / "m.json")
    arrow = pytest.importorskip("pyarrow")
    data = arrow.table(LOOP, metadata={"discount": "0.9"})
    with arrow.ipc.new_file(tmp_path / "m.arrow", data.schema) as file:
        file.write(data)
    with pytest.raises(InputError, match=r"--discount 0\.9"):
        load_mdp(tmp_path / "m.arrow", horizon=1)


@pytest.mark.parametrize(
    ("name", "harmless", "telling"),
    [
        *((name, 0, 1) for name in ("truncated", "is_terminal", "cost", "penalty", "terminal_reward")),
        ("episode_end", 0, 1),
        *((name, True, False) for name in ("action_mask", "not_done", "nonterminal")),
    ],
)
def test_what_is_not_read_is_refused_unless_it_changes_nothing(table, archive, name, harmless, telling):
    for read in (lambda cell: table(LOOP | {name: [cell]}), lambda cell: archive({name: [[cell]]})):
        with pytest.raises(InputError, match=f"{name} would change the problem"):
            read(telling)
        with pytest.warns(Notice, match=f"ignored the .* {name}"):
            assert mean(read(harmless)) == 3


def test_unread_endings_starts_and_stages_are_refused(table, archive):
    with pytest.raises(InputError, match="array done would change"):
        archive({"done": [[[True]]]})
    with pytest.raises(InputError, match="give the start with --start"):
        archive({"initial_distribution": [1]})
    assert mean(archive({"initial_distribution": [1]}, start=0)) == 3
    with pytest.raises(InputError, match="name it step"):
        table(CHAIN | {"stage": [0, 0, 1]})


@pytest.mark.parametrize(
    "header", ["s,a,s_next,p,r", "s,a,s',p,r", "start.state,action,end.state,probability,reward"]
)
def test_the_headings_of_textbooks_and_of_r(table, header):
    assert table(dict(zip(header.split(","), CHAIN.values(), strict=True))) == table(CHAIN)


def test_a_letter_gives_way_to_a_word(table):
    with pytest.warns(Notice, match="ignored the columns s, p"):
        assert table(LOOP | {"s": [7], "p": [0.5]}) == table(LOOP)


@pytest.mark.parametrize(
    ("name", "text", "tool"),
    [
        ("tiger.POMDP", "discount: 0.95\nvalues: reward\nstates: 2\n", "Cassandra"),
        ("grid.mdp", "discount: 0.95\nT: 0 : 0 : 0 1.0\n", "Cassandra"),
        ("dice.tra", "1 1 1\n0 0 0 1\n", "PRISM"),
        ("dice.drn", "@type: MDP\n@model\nstate 0 init\n\taction 0\n\t\t0 : 1\n", "Storm"),
    ],
)
def test_other_tools_formats_are_refused_by_name_unless_they_hold_a_table(tmp_path, name, text, tool):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{tool}.* is not read"):
        load_mdp(tmp_path / name, horizon=3)
    (tmp_path / name).write_text("s,a,s_next,p,r\n0,0,0,1,1")
    assert mean(load_mdp(tmp_path / name, horizon=3)) == 3


def test_a_uniform_start_from_every_source():
    arrays, options = (np.eye(2), np.array([0, 4])), {"layout": "SAS", "horizon": 1, "start": "uniform"}
    assert mean(mdp_from_arrays(*arrays, **options)) == solve_float(arrays, 0, **options).value == 2
    sixths = tuple((state, F(1, 6)) for state in range(6))
    for source in ("riverswim", instances.riverswim()):
        assert load_mdp(source, start="uniform").start == sixths
    named = build_mdp([(0, 0, 0, 1, 0), ("uniform", 0, 0, 1, 0)], horizon=1, start="uniform")
    assert named.start == ((1, 1),)
    pytest.importorskip("gymnasium")
    cliff = load_mdp("gym:CliffWalking-v1", horizon=1, start="uniform")
    assert cliff.start == tuple((state, F(1, 48)) for state in range(48))
