import json

import pytest

from rsverify.mdp import instances, load_mdp, mdp_from_json


def test_printed_json_is_one_document_with_notes_apart(cli, cases):
    result = cli("convert", cases / "rounded-thirds.csv", "--horizon", 2, "--start", "1=1/2,2=1/2", "--json")
    document = json.loads(result.stdout)
    assert (document["tables"][0][0], document["start"]) == (
        ["0", "0", "0", "1/3", "0"],
        {"1": "0.5", "2": "0.5"},
    )
    assert result.stderr.count("renormalised") == 1


def test_printed_csv_says_what_it_cannot_hold(cli, cases):
    result = cli("convert", cases / "rounded-thirds.csv", "--horizon", 2, "--start", 1, "--csv", "--floats")
    assert result.stdout.splitlines()[1] == "0,0,0,0.3333333333333333,0.0"
    assert "no horizon" in result.stderr
    assert "no start" in result.stderr


def test_a_file_is_replaced_only_on_request(cli, tmp_path):
    path = tmp_path / "mdp.json"
    assert cli("convert", "riverswim", path).exit_code == 0
    assert cli("convert", "clip-trap", path).exit_code == 2
    assert load_mdp(path, horizon=3) == instances.riverswim(3)
    result = cli("convert", "clip-trap", path, "--force", "--json")
    assert load_mdp(path) == mdp_from_json(json.loads(result.stdout)) == instances.clip_trap()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("{cases}/row-sums-to-1.8.csv --horizon 1", "sum to 1.8"),
        ("{cases}/fair-coin.csv", "--horizon"),
        ("{cases}/fair-coin.csv --horizon 1 --layout SAS", "only to an .npz"),
        ("{cases}", "folder"),
        ("riverswim --model 1", "idoutcome"),
        ("riverswim:horizon=3 --horizon 4", "given twice"),
        ("riverswim {scratch}/mdp.xlsx", ".json or .csv"),
        ("riverswim {scratch}/nowhere/mdp.csv", "no folder"),
        ("riverswim --floats", "always exact"),
        ("risky-choice:safe=1e-400 --csv --floats", "range of floats"),
    ],
)
def test_bad_input_exits_with_2(cli, cases, tmp_path, arguments, message):
    result = cli("convert", *(word.format(cases=cases, scratch=tmp_path) for word in arguments.split()))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
