import math
import sys

import numpy as np
import pytest

from rsverify.conformance import conform_solver, export_solver_values, solver_checks
from rsverify.errors import InputError
from tests.conformance.solver_specimens import naive, right, solver
from tests.conformance.specimens import RIGHT_SOLVERS, WRONG_SOLVERS


@pytest.mark.parametrize("title", WRONG_SOLVERS)
def test_a_faulty_solver_is_caught(title):
    deviations = (check(WRONG_SOLVERS[title]).deviation for check in solver_checks())
    assert next(filter(None, deviations)).kind == "value"


@pytest.mark.parametrize("title", RIGHT_SOLVERS)
def test_a_right_solver_conforms_everywhere(title):
    result = conform_solver(RIGHT_SOLVERS[title])
    assert result.verdict == "conforms"
    assert result.accuracy.positive_range == result.accuracy.negative_range == (1e-12, 1e4)


def test_the_textbook_formula_conforms_only_in_a_narrowed_range():
    assert conform_solver(solver(naive)).accuracy.positive_range[1] == 3
    assert conform_solver(solver(naive), beta_range=("1e-5", 3)).verdict == "conforms"


def test_a_sign_convention_is_named_and_can_be_declared():
    flipped = WRONG_SOLVERS["sign of beta flipped"]
    assert "--opposite-beta" in conform_solver(flipped).explanations[0]
    assert conform_solver(flipped, opposite_beta=True).verdict == "conforms"


def refusing_negative(P, R, beta):
    assert beta > 0
    return right(P, R, beta)


@pytest.mark.parametrize(
    ("code", "options"),
    [
        (refusing_negative, {"only": "positive"}),
        (lambda P, R, beta: right(P, R, -abs(beta)), {"only": "negative"}),
        (
            lambda P, R, beta: right(P, R, -beta if beta > 0 else math.nan),
            {"only": "positive", "opposite_beta": True},
        ),
        (WRONG_SOLVERS["risk-neutral"], {"only": "zero"}),
    ],
)
def test_a_solver_for_one_sign_is_told_what_to_declare(code, options):
    [hint] = conform_solver(code, beta_range=(1, 1)).explanations
    assert f"--only {options['only']}" in hint
    assert ("--opposite-beta" in hint) == ("opposite_beta" in options)
    assert conform_solver(code, beta_range=(1, 1), **options).verdict == "conforms"


def test_float32_can_be_declared():
    assert conform_solver(WRONG_SOLVERS["float32, undeclared"], precision="float32").verdict == "conforms"
    assert (
        conform_solver(WRONG_SOLVERS["probabilities stored as float32"], precision="float32").deviation
        is None
    )


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        (lambda *given: right(*given)[0], "expected shape (H, S) = (1, 3)"),
        (lambda *given: (right(*given), [0]), "return only the values"),
        (lambda *given: right(*given) + 1, "not the terminal value 0"),
        (lambda *given: right(*given)[:-1] * np.nan, "got V = nan"),
        (lambda *given: None, "returned None"),
        (lambda *given: 1 / 0, "raised ZeroDivisionError"),
        (lambda *given: sys.exit(), "raised SystemExit"),
    ],
)
def test_a_broken_answer_is_explained(broken, words):
    assert words in conform_solver(broken, beta_range=(1, 1)).deviation.message


@pytest.mark.parametrize("ends", [(0, 1), (2, 1), (1, 1e5), ("x", 1)])
def test_a_bad_range_is_refused(ends):
    with pytest.raises(InputError, match="beta"):
        conform_solver(right, beta_range=ends)


def test_exported_values_match_the_closed_form():
    [coin] = [case for case in export_solver_values()["cases"] if case["name"] == "fair-coin"]
    solutions = {found["beta"]: found for found in coin["solutions"]}
    assert float(solutions[1]["values"][0][0]) == pytest.approx(math.log((1 + math.e) / 2), abs=1e-15)
    assert (solutions[1]["optimal_actions"][0][0], solutions[-10]["optimal_actions"][0][0]) == ([1], [0])
