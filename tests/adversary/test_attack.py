"""Wrong agents and bounds are refuted from the general families, and right ones are spared."""

import json
import math
import random
import shlex
from fractions import Fraction

import pytest
from scipy.stats import binom

from rsverify.adversary import attack, attacking
from rsverify.adversary.families import Case
from rsverify.adversary.space import SIZES_OF_BETA, Space
from rsverify.errors import InputError
from rsverify.planning import solve
from rsverify.simulation import run
from tests.simulation import learners

pytestmark = pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
QUICK = {"effort": "quick", "workers": 1}
ROOT = "O(expm1(abs(beta)*H)/abs(beta)*H*S*sqrt(A*K*log(S*A*T/delta)))"


@pytest.fixture
def brief(monkeypatch):
    """Little beyond the opening cases, for tests of a search that runs to its end."""
    monkeypatch.setitem(attacking._COMPILED, "quick", attacking._Effort(3 * 10**6, 40_000))
    monkeypatch.setitem(attacking._FOREIGN, "quick", attacking._Effort(10_000, 1000))


@pytest.mark.parametrize(
    ("agent", "sign"),
    [
        ("rsq2", 1),
        ("rsq2", -1),
        ("rsvi2:bonus=0", 0),
        ("rsvi2:bonus=c*abs(beta)*steps_left*sqrt(S*iota/n)", 1),
        ("rsvi2:bonus=sqrt(2*variance*iota/n)", -1),
    ],
)
def test_a_wrong_agent_is_refuted_by_a_small_case_that_replays(agent, sign):
    result = attack(agent, signs=[sign], **QUICK)
    found = result.counterexample
    assert result.verdict == "refuted"
    assert (found.beta > 0) - (found.beta < 0) == sign
    assert max(found.mdp.horizon, len(found.mdp.states)) <= 3
    assert binom.sf(found.failures - 1, found.runs, 0.1) < 1e-9
    options = {"beta": found.beta, "episodes": found.episodes}
    runs = [run(found.mdp, agent, seed=seed, **options) for seed in range(found.runs)]
    assert [each.seed for each in runs if each.first_q_violation] == list(found.failed)
    seed, fall = next(iter(found.failed)), found.violation
    slow = run(found.mdp, agent, seed=seed, engine="reference", stop_after=fall.episode + 1, **options)
    assert slow.first_q_violation.shortfall == pytest.approx(fall.shortfall, rel=1e-6)


@pytest.mark.parametrize(("agent", "sign", "horizon"), [("rsvi2", 1, 64), ("rsq2-repaired", -1, 8)])
def test_a_sound_agent_is_spared_out_to_the_extreme_scales(agent, sign, horizon, brief):
    """In runs this brief, Q-learning stays at the clip on long horizons, which then count for nothing."""
    result = attack(agent, signs=[sign], **QUICK)
    assert (result.verdict, result.counterexample) == ("tested", None)
    assert result.reached["H"] >= horizon
    assert result.reached["|beta| H"] >= 16


def test_failures_that_delta_allows_refute_nothing(brief):
    """It loses optimism in one run out of twenty."""

    class Unlucky(learners.RepairedQLearner):
        def __init__(self, spec):
            super().__init__(spec)
            self.q[0, 0, 0] *= luck.random() > 0.05

    luck = random.Random(0)
    assert attack(Unlucky, signs=[1], bonus_constant=1, effort="quick").verdict == "tested"
    assert attack(Unlucky, signs=[1], delta="1e-9", effort="quick").verdict != "tested"


def test_an_agent_that_stays_at_the_clip_earns_nothing(brief):
    result = attack("rsvi2:bonus=1e30", signs=[1], **QUICK)
    assert (result.verdict, result.reached["informative"]) == ("undecided", 0)


def test_a_search_cut_short_earns_nothing():
    assert "time ran out" in attack("rsvi2", seconds=1e-9, **QUICK).summary


def test_a_python_agent_is_attacked_too():
    result = attack(lambda spec: learners.QLearner(spec), signs=[-1], bonus_constant=0, effort="quick")
    assert result.verdict == "refuted"
    with pytest.raises(InputError, match="no q_values"):
        attack(learners.Stubborn)


def test_the_result_does_not_depend_on_the_workers():
    alone, shared = (attack("rsvi2:bonus=0", effort="quick", workers=count) for count in (1, 3))
    assert alone.to_json() == shared.to_json()


def test_linear_regret_grows_past_a_root_bound_but_a_hidden_constant_is_never_refuted(brief):
    result = attack("rsvi2:bonus=0", regret=ROOT, betas="1/8", **QUICK)
    assert (result.verdict, result.counterexample) == ("undecided", None)
    assert result.growth["K"] == pytest.approx(0.47, abs=0.05)


def test_a_true_order_shows_no_growth(brief):
    result = attack("rsvi2", regret=ROOT, betas="-1/8", **QUICK)
    assert result.verdict == "tested"
    assert abs(result.growth["K"]) < 0.1


def test_a_bound_that_the_worst_policy_meets_earns_nothing(brief):
    result = attack("rsvi2", regret="tradeoff.lemma-1", betas=1, **QUICK)
    assert result.verdict == "undecided"
    assert "worst policy" in result.summary


def test_a_bound_as_written_is_refuted_and_plotted(cli, tmp_path, brief):
    options = ("--beta", 0, "--effort", "quick", "--save", tmp_path / "m.csv", "--plot", tmp_path / "p.svg")
    result = cli("attack", "--agent", "rsvi2", "--regret", "10*log(K)", *options, "--json")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["verdict"]) == (1, "refuted")
    assert document["growth"]["K"] > 0.3
    shown = json.loads(cli(*shlex.split(document["command"])[1:], "--json").stdout)["runs"]
    failed = [each["seed"] for each in shown if each["regret"] > 10 * math.log(each["episodes"])]
    assert failed == document["counterexample"]["failed_seeds"]
    assert "worst regret" in (tmp_path / "p.svg").read_text()


def test_the_command_gives_a_file_and_the_run_that_shows_the_failure(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("attack", "--agent", "rsq2:bonus=min(c, 1/n)/100", "--only", "negative", "--plot", "p.png")
    assert result.exit_code == 1
    assert "12 of 12" in cli(*shlex.split(result.stdout.splitlines()[-1])[1:]).stdout
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".png"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("extra:Agent",), "one agent"),
        (("--regret", "n"), "uses 'n'"),
        (("--regret", "beta*K", "--only", "negative"), "must be positive"),
        (("--regret", "tradeoff.theorem-13"), "not an upper bound"),
        (("--delta", 1), "every run"),
        (("--beta", 101), "to 100"),
        (("--seconds", 0), "positive"),
        (("--save", "m.txt"), ".json or .csv"),
    ],
)
def test_bad_input_names_its_cause(cli, options, cause):
    result = cli("attack", "--agent", "rsvi2", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_every_case_fits_the_papers_model_with_all_its_actions():
    space = Space(betas=SIZES_OF_BETA, max_exponent=Fraction(60), longest=10**6, for_regret=False)
    generator = random.Random(0)
    for case in (space.drawn(generator) for _ in range(60)):
        mdp = case.mdp
        assert mdp.fits_papers
        assert (mdp.horizon, len(mdp.states), len(mdp.actions)) == (case.horizon, case.states, case.actions)
        assert all(all(choices) for table in mdp.distinct_tables for choices in table)


@pytest.mark.parametrize("beta", [Fraction(-30), Fraction(0), Fraction(2)])
def test_a_gamble_hides_its_best_action_behind_equal_rewards(beta):
    for draw in (0, 1):
        case = Case(
            family="gamble", beta=beta, episodes=1, states=3, actions=2, gap=Fraction(1, 64), draw=draw
        )
        first, last = map(float, solve(case.mdp, beta).q_values[0][0])
        assert 0 < last - first < 1 / 64
