import json

import pytest

from rsverify.errors import InputError, Notice
from rsverify.mdp import build_mdp, instances
from rsverify.planning import load_policy, save_policy, solve_float
from rsverify.planning.floats import solution
from tests.planning.specimens import mp

MDP = instances.risky_choice()


@pytest.fixture
def policy_file(tmp_path):
    def write(text):
        (tmp_path / "policy.csv").write_bytes(text.encode())
        return tmp_path / "policy.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "state,action\n0,1\n1,0\n2,0\n3,0\n",
        '\ufeffMy policy\r\n\r\n"";"Action";"State"\r\n1;1,0;0\r\n2;0;1\r\n3;0;2\r\n4;0;3\r\n',
        "idstate,idaction,probability\n0,0,0\n0,1,1\n1,0,1\n2,0,1\n3,0,1\n",
    ],
)
def test_a_policy_reads_the_same_however_it_was_saved(policy_file, text):
    assert load_policy(policy_file(text), MDP) == ((1, 0, 0, 0),) * 2


def test_states_that_are_never_reached_may_be_left_out(policy_file):
    with pytest.warns(Notice, match="never reaches"):
        assert load_policy(policy_file("step,state,action\n0,0,0\n1,1,1\n"), MDP) == ((0,) * 4, (0, 1, 0, 0))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("state,action\n0,1\n", "reaches state 2, 3 at step 1"),
        ("state,action\n0,1\n0,0\n", "line 3: state 0 already has"),
        ("state,action\n4,1\n", "no state '4'"),
        ("state,action\n0,2\n", "no action '2'"),
        ("step,state,action\n1,0,0\n2,0,0\n", "count from 0"),
        ("state,action,probability\n0,0,0.5\n0,1,0.5\n", "deterministic"),
        ("1,0,0,0\n", "no header"),
    ],
)
def test_a_bad_policy_is_refused_by_cause(policy_file, text, cause):
    with pytest.raises(InputError, match=cause):
        load_policy(policy_file(text), MDP)


def test_awkward_labels_stay_text_and_read_back(tmp_path):
    mdp = build_mdp([(s, a, s, 1, 0) for s in ("=1+1", "a,b", "NA") for a in ("@x", "é")], horizon=1)
    save_policy(tmp_path / "p.csv", mdp, [[1, 0, 1]])
    assert "'=1+1" in (tmp_path / "p.csv").read_text(encoding="utf-8")
    assert load_policy(tmp_path / "p.csv", mdp) == ((1, 0, 1),)


@pytest.mark.parametrize("how", [("--beta", -1), ("--beta", -1, "--engine", "float"), ("--evar", "1/10")])
def test_an_exported_policy_is_evaluated(cli, tmp_path, how):
    assert cli("solve", "risky-choice", *how, "--csv", tmp_path / "p.csv").exit_code == 0
    given = ("evaluate", "risky-choice", "--policy", tmp_path / "p.csv", "--beta", 1)
    document = json.loads(cli(*given, "--json").stdout)
    assert document["regret"] == mp.nstr(mp.log((1 + mp.e) / 2) - 0.5, 20)
    assert document["return_distribution"] == [{"return": "0.5", "probability": "1", "at_most": "1"}]
    assert document["regret"] in cli(*given).stdout


def test_ties_are_shown_and_floats_are_marked(cli, cases):
    given = ("solve", cases / "true-tie.csv", "--horizon", 2, "--beta", 1)
    assert "0 or 1 (step 0)" in cli(*given).stdout
    assert "0 or 1" in cli(*given, "--all").stdout
    assert "NOT certified" in cli(*given, "--engine", "float").stdout


def test_gaps_are_located_or_said_to_vanish(cli):
    assert "step 0, state 0, action 0" in cli("gaps", "risky-choice", "--beta", 1, "--all").stdout
    assert "all gaps vanish" in cli("gaps", "risky-choice", "--beta", 0).stdout
    assert json.loads(cli("gaps", "risky-choice", "--beta", 0, "--json").stdout)["minimal_gap"] is None


def test_front_prints_and_plots(cli, tmp_path):
    pytest.importorskip("matplotlib")
    given = ("front", "risky-choice", "--beta-range", -1, 1)
    assert "action 0 to 1" in cli(*given, "--plot", tmp_path / "f.svg").stdout
    assert "switch of policy" in (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert [(s["low"], s["high"]) for s in json.loads(cli(*given, "--json").stdout)["switches"]] == [
        ("0", "0")
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "one of --beta"),
        (("--beta", "nan"), "not a finite number"),
        (("--beta", 1, "--digits", 0), "at least 1"),
        (("--beta", 1, "--digits", 10**9), "limit"),
        (("--beta", 1, "--tolerance", 1), "only to --evar"),
        (("--evar", 1, "--digits", 5), "--tolerance"),
        (("--evar", 1, "--engine", "float"), "certified engine"),
        (("--beta", 1, "--csv", "no/such/p.csv"), "no folder"),
    ],
)
def test_bad_options_are_refused(cli, options, cause):
    result = cli("solve", "riverswim", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_an_export_never_overwrites_its_input(cli, policy_file):
    path = policy_file(text := "state,action\n0,1\n1,0\n2,0\n3,0\n")
    assert cli("evaluate", "risky-choice", "--policy", path, "--beta", 1, "--csv", path).exit_code == 2
    assert path.read_text() == text


def test_the_float_engine_formats_only_what_it_prints(cli, monkeypatch):
    formatted = []
    monkeypatch.setattr(solution, "repr", lambda value: formatted.append(value) or repr(value), raising=False)
    given = ("solve", "riverswim:states=50", "--horizon", 300, "--beta", -1, "--engine", "float")
    assert "10 more rows" in cli(*given).stdout
    assert len(formatted) == 1 + 50
    assert len(cli(*given, "--all").stdout.splitlines()) == 4 + 50 * 300


def test_the_float_engine_holds_one_row_of_text_at_a_time(cli, monkeypatch, tmp_path):
    class Row(list):
        def __del__(self):
            alive.append(alive[-1] - 1)

    def counted(rows, step):
        row = read(rows, step)
        alive.append(alive[-1] + 1)
        return Row(row)

    expected = solve_float("riverswim", -1).to_json()
    alive, read = [0], solution.Rows.__getitem__
    monkeypatch.setattr(solution.Rows, "__getitem__", counted)
    result = cli(
        "solve", "riverswim", "--beta", -1, "--engine", "float", "--json", "--csv", tmp_path / "p.csv"
    )
    assert json.loads(result.stdout) == expected
    assert 0 < max(alive) <= 4
