from fractions import Fraction as F

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from rsverify.errors import InputError, LimitError, Notice
from rsverify.mdp import build_mdp, limits, load_mdp, mdp_from_arrays
from rsverify.planning.floats.solution import solve_float

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [
    *[(0, 0, 0, F(1, 3), F(1, 10)), (0, 0, 1, F(2, 3), F(1, 10)), (0, 1, 2, 1, 2)],
    *[(1, 0, 2, 1, -1), (1, 1, 0, F(7, 10), 0), (1, 1, 1, F(3, 10), 0), (2, 1, 0, 1, 5)],
]
EXPECTED = build_mdp(ROWS, horizon=2)
P, R = np.zeros((3, 2, 3)), np.full((3, 2), -np.inf)
for state, action, target, probability, reward in ROWS:
    P[state, action, target], R[state, action] = probability, reward
BY_ACTION, BY_OUTCOME = P.transpose(1, 0, 2), np.repeat(R[:, :, None], 3, axis=2)
MATRICES = [sparse.csr_matrix(matrix) for matrix in BY_ACTION]
ORDER = [5, 0, 3, 1, 2]

FORMS = {
    "QuantEcon": (P, R, {"layout": "SAS"}),
    "lists": (P.tolist(), R.tolist(), {"layout": "(S, A, S)"}),
    "pymdptoolbox": (BY_ACTION, R, {"layout": "ass"}),
    "pymdptoolbox sparse": (MATRICES, R, {"layout": "ASS"}),
    "pymdptoolbox objects": (np.array(MATRICES, dtype=object), R, {"layout": "ASS"}),
    "rewards by outcome": (P, BY_OUTCOME, {"layout": "SAS"}),
    "stacked by state": (sparse.coo_array(P.reshape(6, 3)), R.ravel(), {"layout": "SAS"}),
    "stacked by action": (sparse.vstack(MATRICES), R, {"layout": "ASS"}),
    "steps": (np.stack([P, P]), np.stack([R, R]), {"layout": "HSAS"}),
    "sparse steps": ([MATRICES, MATRICES], [R, R], {"layout": "HASS"}),
    "sparse rewards by outcome": (
        MATRICES,
        [sparse.csc_array(matrix) for matrix in BY_OUTCOME.transpose(1, 0, 2)],
        {"layout": "ASS"},
    ),
    "listed pairs": (
        sparse.csr_array(P.reshape(6, 3)[ORDER]),
        R.ravel()[ORDER],
        {"layout": "SAS", "pairs": np.divmod(ORDER, 2)},
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_layout_gives_the_same_mdp_and_float_values(form):
    transitions, rewards, options = FORMS[form]
    assert mdp_from_arrays(transitions, rewards, horizon=2, **options) == EXPECTED
    solution, wanted = (
        solve_float((transitions, rewards), -1, horizon=2, **options),
        solve_float(EXPECTED, -1),
    )
    assert solution.values == pytest.approx(wanted.values, abs=1e-14)
    assert (solution.policy == wanted.policy).all()


def test_narrow_floats_give_the_rationals_they_stand_for():
    assert mdp_from_arrays(P.astype(np.float32), R.astype(np.float32), layout="SAS", horizon=2) == EXPECTED


def test_the_layout_decides_between_two_valid_readings():
    cube, rewards = np.array([[[1, 0], [1, 0]], [[0, 1], [0, 1]]]), np.zeros((2, 2))
    assert mdp_from_arrays(cube, rewards, layout="SAS", horizon=1).outcomes(0, 0, 1)[0].next_state == 0
    with pytest.warns(Notice, match="rewards are square"):
        assert mdp_from_arrays(cube, rewards, layout="ASS", horizon=1).outcomes(0, 0, 1)[0].next_state == 1


def changed(array, index, value):
    copy = array.copy()
    copy[index] = value
    return copy


@pytest.mark.parametrize(
    "reader", [mdp_from_arrays, lambda p, r, **options: solve_float((p, r), 1, **options)]
)
@pytest.mark.parametrize(
    ("transitions", "rewards", "options", "message"),
    [
        (P, R, {"layout": None}, "state the arrays' layout"),
        (P, R, {"layout": "SSA"}, "not a layout"),
        (P, R, {"layout": "ASS"}, "the shape fits SAS"),
        (P, R.T, {}, "transpose them"),
        (P, R, {"horizon": None}, "needs a horizon"),
        (P[None], R, {"layout": "HSAS"}, "first axis of steps"),
        (P[None], R[None], {"layout": "HSAS"}, "defines only 1 steps"),
        (P[None], R, {}, "three axes"),
        ([[[1]], [[1, 0]]], R, {}, "ragged"),
        (P + 0j, R, {}, "real numbers"),
        (changed(P, (1, 1, 0), 0.9), R, {}, "state 1, action 1: the probabilities sum to 1.2"),
        (changed(P, (1, 1), [1.5, -0.5, 0]), R, {}, "state 1, action 1: .*negative"),
        (changed(P, (1, 1, 2), np.nan), R, {}, "state 1, action 1: .*nan"),
        (P, changed(R, (2, 0), 0), {}, "state 2, action 0: the probabilities sum to 0"),
        (P, changed(R, (0, 1), np.inf), {}, "state 0, action 1: a reward is inf"),
        (P, changed(BY_OUTCOME, (0, 0, 1), np.nan), {}, "state 0, action 0: a reward is nan"),
        (P, changed(R, (2, 1), -np.inf), {}, "state 2 has no action"),
        (P.reshape(6, 3)[:5], R, {}, "pass pairs"),
        (P.reshape(6, 3)[:2], [0, 0], {"pairs": ([0, 0], [1, 1])}, "state 0, action 1 twice"),
        (P.reshape(6, 3)[:2], [0, 0], {"pairs": ([0, 3], [0, 0])}, "count states and actions from 0"),
    ],
)
def test_both_engines_refuse_bad_arrays_alike(reader, transitions, rewards, options, message):
    with pytest.raises(InputError, match=message):
        reader(transitions, rewards, **{"layout": "SAS", "horizon": 2} | options)


def test_npz(tmp_path):
    np.savez_compressed(tmp_path / "bare.npz", P=BY_ACTION, R=R)
    assert load_mdp(tmp_path / "bare.npz", layout="ASS", horizon=2) == EXPECTED
    with pytest.raises(InputError, match="--layout"):
        load_mdp(tmp_path / "bare.npz", horizon=2)
    np.savez(
        tmp_path / "full.npz", transitions=P, rewards=R, layout="SAS", horizon=2, start=[0, 0, 1], beta=0.9
    )
    with pytest.warns(Notice, match="ignored the array beta"):
        assert load_mdp(tmp_path / "full.npz") == load_mdp(EXPECTED, start=2)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"arr_0": P, "arr_1": R}, "named transitions.*arr_0, arr_1"),
        ({"P": P.astype(object), "R": R}, "plain"),
    ],
)
def test_bad_npz(tmp_path, arrays, message):
    np.savez(tmp_path / "mdp.npz", **arrays)
    with pytest.raises(InputError, match=message):
        load_mdp(tmp_path / "mdp.npz", layout="SAS", horizon=2)


def test_the_float_engine_takes_an_npz_too_large_to_make_exact(tmp_path, monkeypatch):
    wanted = solve_float(EXPECTED, 1).value
    np.savez(tmp_path / "mdp.npz", P=P, R=R, layout="SAS")
    monkeypatch.setattr(limits, "MAX_TRANSITIONS", 3)
    with pytest.raises(LimitError, match="float engine"):
        load_mdp(tmp_path / "mdp.npz", horizon=2)
    assert solve_float(tmp_path / "mdp.npz", 1, horizon=2).value == pytest.approx(wanted, abs=1e-14)


def test_npz_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    np.savez_compressed(tmp_path / "mdp.npz", P=np.zeros(10**5), R=R)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10**4)
    with pytest.raises(LimitError, match="MiB"):
        load_mdp(tmp_path / "mdp.npz")


def write_arrow(path, writer=pa.ipc.new_file, kind=np.float64, **extra):
    columns = list(zip(*ROWS, strict=True))
    labels = dict(zip(("IdStateFrom", "idaction", "idstateto"), map(list, columns), strict=False))
    numbers = {"reward": np.array(columns[4], kind), "probability": np.array(columns[3], kind)}
    table = pa.table(numbers | labels | extra)
    with writer(path, table.schema) as file:
        file.write_table(table, max_chunksize=3)
    return path


@pytest.mark.parametrize("writer", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_arrow(tmp_path, writer, kind):
    assert load_mdp(write_arrow(tmp_path / "mdp.arrow", writer, kind), horizon=2) == EXPECTED


def test_arrow_models_and_missing_values(tmp_path):
    path = write_arrow(tmp_path / "mdp.arr", idoutcome=[1] * 6 + [2], idstateto=[0, 1, 2, 2, 0, 1, 2])
    assert load_mdp(path, horizon=1, model=2).outcomes(0, 0, 0) == ((1, 0, 5),)
    with pytest.raises(InputError, match="holds 2 models"):
        load_mdp(path, horizon=1)
    for gap in None, np.nan:
        with pytest.raises(InputError, match="row 2, column idstateto: the value is missing"):
            load_mdp(write_arrow(path, idstateto=[0.0, gap, 2, 2, 0, 1, 0]), horizon=1)
