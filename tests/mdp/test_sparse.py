"""Every sparse format gives the model of the dense arrays, and stays as the caller made it."""

import pickle

import numpy as np
import pytest
from scipy import sparse

from rsverify.mdp import mdp_from_arrays
from rsverify.planning import solve, solve_float

FORMATS = [
    f"{name}_{kind}"
    for name in ("csr", "csc", "coo", "bsr", "lil", "dok", "dia")
    for kind in ("array", "matrix")
]


def untidy(dense, form, random):
    """`dense` in pieces and in random order, with stored zeros, wherever the format can hold those."""
    build = getattr(sparse, form)
    rows, columns = np.nonzero((dense != 0) | (random.random(dense.shape) < 0.2))
    first = dense[rows, columns] * random.choice([0, 0.25, 0.5], len(rows))
    order = random.permutation(2 * len(rows))
    data = np.concatenate([first, dense[rows, columns] - first])[order]
    rows, columns = np.tile(rows, 2)[order], np.tile(columns, 2)[order]
    if form[:3] not in ("csr", "csc", "bsr"):
        return build(sparse.coo_array((data, (rows, columns)), shape=dense.shape))
    major, minor, count = (columns, rows, dense.shape[1]) if "csc" in form else (rows, columns, len(dense))
    order = np.argsort(major, kind="stable")
    pointers = np.searchsorted(major[order], np.arange(count + 1))
    blocks = data[order].reshape(-1, 1, 1) if "bsr" in form else data[order]
    return build((blocks, minor[order], pointers), shape=dense.shape)


def contents(value):
    if sparse.issparse(value):
        return pickle.dumps([getattr(value, part, None) for part in ("data", "indices", "indptr", "coords")])
    return value.tobytes() if getattr(value, "dtype", object) == np.float64 else list(map(contents, value))


def object_array(items):
    array = np.empty(len(items), dtype=object)
    for position, item in enumerate(items):
        array[position] = item
    return array


def arrangements(transitions, rewards, form, random):
    def stacked(dense):
        return untidy(dense.reshape(-1, dense.shape[-1]), form, random)

    def by_action(dense):
        return [untidy(matrix, form, random) for matrix in dense.swapaxes(0, 1)]

    yield "SAS", stacked(transitions), stacked(rewards)
    yield "SAS", stacked(transitions), rewards.reshape(-1, len(rewards))
    yield "ASS", by_action(transitions), by_action(rewards)
    yield "ASS", transitions.swapaxes(0, 1), object_array(by_action(rewards))
    yield "ASS", object_array(by_action(transitions)), object_array(by_action(rewards))
    yield "HSAS", [stacked(transitions)] * 2, object_array([stacked(rewards)] * 2)
    yield "HASS", [by_action(transitions)] * 2, [object_array(by_action(rewards))] * 2


@pytest.mark.parametrize("form", FORMATS)
def test_untidy_sparse_matrices_give_the_dense_model_and_are_not_changed(form):
    random = np.random.default_rng(FORMATS.index(form))
    for states, actions in [(2, 2), (4, 3), (3, 1)]:
        transitions = random.multinomial(8, random.dirichlet(np.ones(states)), (states, actions)) / 8
        rewards = random.integers(-3, 4, transitions.shape).astype(float)
        expected = mdp_from_arrays(transitions, rewards, layout="SAS", horizon=2)
        value = float(solve(expected, -1).value)
        for layout, *given in arrangements(transitions, rewards, form, random):
            before = contents(given)
            assert mdp_from_arrays(*given, layout=layout, horizon=2) == expected
            assert solve_float(tuple(given), -1, layout=layout, horizon=2).value == pytest.approx(value)
            assert contents(given) == before


def test_rewards_stay_with_their_outcomes_in_an_unsorted_matrix():
    transitions = sparse.csr_array(([0.9, 0.1, 1.0], [1, 0, 1], [0, 2, 3]))
    mdp = mdp_from_arrays(transitions, sparse.csr_array([[0, 10.0], [0, 0]]), layout="SAS", horizon=1)
    assert solve(mdp, 0).value.exact == 9
    assert transitions.indices.tolist() == [1, 0, 1]


def test_a_stale_promise_of_sorted_indices_is_not_believed():
    transitions = sparse.csr_array([[0.9, 0.1], [0, 1]])
    assert transitions.has_canonical_format
    transitions.indices[:2] = 1, 0
    mdp = mdp_from_arrays(transitions, np.array([[0, 10], [0, 0]]), layout="SAS", horizon=1)
    assert solve(mdp, 0).value.exact == 9


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_rows_are_renormalised_in_a_copy(form):
    given = form(np.array([[0.333333, 0.666666], [0, 1]])), np.array([1.0, 0.0])
    before = contents(given)
    mdp_from_arrays(*given, layout="SAS", horizon=2)
    solve_float(given, 1, layout="SAS", horizon=2)
    assert contents(given) == before
