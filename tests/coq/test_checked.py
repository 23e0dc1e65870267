"""Coq accepts each translated rule and each kind of statement, and rejects a theorem that is made false."""

import re
from fractions import Fraction as F

import pytest

from rsverify import to_coq
from rsverify.coq.exporting import exported, with_library
from rsverify.coq.scopes import Scope, spelled
from rsverify.coq.script import Script
from rsverify.coq.steps import TRANSLATIONS, Steps, variables_of
from rsverify.kernel import rules
from rsverify.kernel.certificates import Step, check
from rsverify.kernel.facts import Fact, never, whole
from rsverify.kernel.forms import ONE, absolute, exp, floor, log, power, sign
from rsverify.provers.certifying import witness_certificate
from rsverify.terms import Term, number, variable
from tests.coq.checking import coqc, needs_coq, together
from tests.kernel.specimens import PAIRS, proof
from tests.kernel.test_rules import USES, N, T, X, Y, a, b, impossible, n, positive, root, t, x, y
from tests.provers.counting import decided, statement

pytestmark = needs_coq


def accepts(text, folder):
    run = coqc(text, folder)
    if run.returncode:
        pytest.fail(f"{run.stderr[:300]} ... {run.stderr[-1000:]}")
    return run.stdout


def large(*literals):
    return "large", (impossible(*literals), T, 3)


def two_part_descent():
    parts = [whole(n), positive(n - exp(n))], [positive(-(n**2) - y**2)]
    smaller = [rules.smaller_cases([N, Y], n, facts) for facts in parts]
    return [N, Y], n, [(facts, impossible(*facts, Fact(n), Fact(a), *smaller)) for facts in parts], 1


STEPS = [
    *(
        use
        for use in USES.values()
        if use[0] in TRANSLATIONS and use[0] not in ("use", "equals", "induction")
    ),
    *(("definition", (name, above)) for name in rules.EQUATIONS for above in (True, False)),
    ("use", ([X], [Fact(x - a), positive(log(x))])),
    ("equals", (positive(log(t) + root(t)), T, x * y, exp(y) * 12)),
    ("induction", two_part_descent()),
    ("instance", (impossible(never([X], [Fact(x - a), positive(a / x)])), [(a.atoms[0], -(y**-2))])),
    ("instance", (impossible(positive(root(x) + log(x) + power(x, y))), [(X, a**2 * 18), (Y, -ONE / 3)])),
    ("instance", (impossible(positive(absolute(x) + sign(y) + floor(y))), [(X, 1 - a * 2), (Y, -ONE / 2)])),
    ("enclosure", ([(X, Fact(x - 2)), (Y, Fact(y - 1))], Fact(1 - power(x, y) + sign(a) / 2), 128)),
    ("enclosure", ([(X, Fact(-x - 1))], Fact(x**-3 + x**21 + floor(x) - absolute(a) + 2), 128)),
    ("taylor", (root(1 + x**2) - log(1 + x) + x**-2 - exp(-x) / 2, X, ONE, ONE * F(9, 8), 4)),
    ("mean_value", (root(x) * log(1 + x) - exp(x * y) / x, X, a, b, False)),
    large(positive(exp(root(t)) - t**9 * log(t)), positive(exp(t) - exp(root(t)) * a)),
    large(positive(log(t) - a * log(log(t))), positive(a - floor(t * b) / t)),
    large(positive(a - power(1 + b / t, t)), positive(absolute(a * t + 1) - root(t) * sign(t - b))),
    large(positive(a + t**2 * exp(-b * t)), positive(root(t**2 + a * t) - t - b)),
]


def test_every_translated_rule(tmp_path):
    """Here a premise is an axiom, so that each rule is seen alone."""
    assert {rule for rule, _ in STEPS} == TRANSLATIONS.keys()
    script = Script()
    steps = Steps(script)
    for place, (rule, arguments) in enumerate(STEPS):
        parts = [clause for _, clause in arguments[2]] if rule == "induction" else arguments
        for premise in (part for part in parts if isinstance(part, frozenset)):
            claim = Scope(script).impossible(variables_of(premise), spelled(premise))
            steps.lemmas[premise] = script.declare("Axiom", "premise", f": {claim}.")
        steps.add(place, Step(rule, arguments, rules.RULES[rule](*arguments)))
    accepts(with_library(script, "", " ".join(f"Check {name}." for name in steps.lemmas.values())), tmp_path)


def is_scalar(claim):
    return not any(part.op in ("sum", "prod", "call") for part in claim.parts())


MORE = [
    statement("kl(p, p) == 0", "0 < p < 1"),
    statement("cosh(x) - sinh(x) == expm1(-x) + 1"),
    statement("log1p(x) <= max(x, 0, -x)", "x > -0.5"),
    statement("k <= n for k=1..n"),
    statement("1/0 > 0", "x < 0, x > 1"),
]
WITNESSES = [
    ("kl(p, q) > 0, p < 1", "", {"p": F(0), "q": F(0)}),
    ("x^y > 0", "y integer", {"x": F(-2), "y": F(3)}),
    ("2^x <= x^sqrt(2)", "", {"x": F(1, 3)}),
    ("(1 + 1/n)^n > e", "", {"n": F(10**6)}),
    ("sqrt(2)*sqrt(x) != 4", "abs(log(x) - 3) >= sign(1 - pi)", {"x": F(8)}),
    ("floor(exp(x)) <= min(x, 2)", "", {"x": F(3, 2)}),
    ("log(k) < 1 for k=1..n", "", {"n": F(4)}),
    ("exp(140*x)*exp(-99*sqrt(2)) > 1", "", {"x": F(1)}),
    ("exp(1414*x)*exp(-1000*sqrt(2)) > sqrt(3)/2", "", {"x": F(1)}),
    ("exp(-x) <= 0", "", {"x": F(2000)}),
]


def test_every_kind_of_statement_and_refutation(tmp_path):
    pairs = [pair for pair in PAIRS if is_scalar(pair[0])]
    certificates = [proof(true) for true in (*(true for true, _ in pairs), *MORE)]
    certificates += [witness_certificate(statement(text, given), values) for text, given, values in WITNESSES]
    certificates.append(decided(pairs[-1][1]).certificate)
    accepts(together([exported(check(certificate)) for certificate in certificates]), tmp_path)


def test_a_file_stands_alone_on_the_axioms_of_coqs_libraries(tmp_path):
    text = to_coq(proof(statement("log(x) <= x - 1", "x > 0")))
    printed = accepts(f"{text}Print Assumptions checked.", tmp_path)
    assert {name.rpartition(".")[0] for name in re.findall(r"(?m)^(?!Axioms:)([\w.]+)", printed)} <= {
        *("ClassicalDedekindReals", "FunctionalExtensionality", "Classical_Prop")
    }


@pytest.mark.parametrize(
    ("certificate", "old", "new"),
    [
        (lambda: proof(statement("x*(1 - x) <= 1/4")), "<= 1 / 4", "<= 1 / 5"),
        (lambda: witness_certificate(statement("x^2 <= 3"), {"x": F(2)}), "<= 3", "<= 4"),
    ],
    ids=["proof", "refutation"],
)
def test_a_false_constant_is_rejected(certificate, old, new, tmp_path):
    text = to_coq(certificate())
    assert text.index("Definition theorem") < text.index(old) < text.index("Lemma")
    # The changed theorem and the same proof come last, so Coq must accept all that is before them.
    theorem = re.search(r"(?s)Definition theorem.*?\.\n", text)[0].replace(old, new)
    run = coqc(
        f"{text}Module Changed.\n{theorem}{text[text.index('Theorem checked') :]}End Changed.", tmp_path
    )
    assert run.returncode == 1
    assert int(re.findall(r"line (\d+)", run.stderr)[-1]) > (text + theorem).count("\n") + 2


NAMES = """
    as at by cofix else end exists exists2 fix for forall fun if in let match mod return then using
    where with IF Axiom Definition Prop Set SProp Type Theorem Variable Lemma Qed Eval Inline _ __ of is
    R S O I Z Q nat True exp ln PI power floor whole Rabs theorem checked h1 term1 a0 fun_ x'1 x' β λ
    Δ_min ε₁ x_1 a_{h,k} ℓ 名 2x ₁
""".split()  # noqa: RUF001, SIM905


def test_names_that_are_keywords_or_hold_greek_letters_or_subscripts(tmp_path):
    variables = list(map(variable, NAMES))
    total = Term("exp", Term("abs", Term("add", *variables)))
    texts = [
        to_coq(proof(Term("lt", number(0), total))),
        to_coq(witness_certificate(Term("lt", total, number(1)), dict.fromkeys(NAMES, F(0)))),
    ]
    written = re.search(r"forall (.*) : R,", texts[0])[1].split()
    assert len(set(written)) == len(NAMES)
    assert {"β", "λ", "Δ_min", "ε₁", "x_1", "x'", "S", "fun_", "fun__", "in_", "R_"} <= set(written)
    accepts(together(texts), tmp_path)
