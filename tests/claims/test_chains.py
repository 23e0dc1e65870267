import pytest

from rsverify import (
    About,
    InputError,
    assume,
    at_least,
    at_most,
    chain,
    check,
    claim,
    distributions,
    exp,
    integers,
    log,
    product_over,
    reals,
    recheck,
    sequences,
    sum_over,
)
from rsverify.claims import load_claims
from rsverify.claims.acceptance import accepted
from rsverify.claims.proving import SECONDS
from rsverify.claims.reading import read
from rsverify.provers.decision import decide
from rsverify.provers.lemmas import Lemma, Use, helped

UNIT, POSITIVE = reals(at_least=0, at_most=1), reals(at_least=0)


def quickly(each):
    return check(each, effort="quick")


@claim(x=UNIT)
def quadratic(x):
    return at_most(exp(x), 1 + x + 0.72 * x**2)


def test_the_instance_is_found_and_the_certificate_stands_alone():
    @claim(b=reals(above=0), H=reals(at_least=1), v=POSITIVE, w=POSITIVE)
    def scaled(b, H, v, w):
        assume(at_most(b * H, 1), at_most(v, H))
        return chain(w * (exp(b * v) - 1) / b).at_most(w * (v + 0.72 * b * v**2), by=quadratic)

    result = quickly(scaled)
    assert result.verdict == "proved"
    assert "The proof uses quadratic." in result.evidence.summary
    assert recheck(result.certificate).valid


def test_a_lemma_is_no_help_outside_its_hypotheses():
    @claim(x=reals(at_least=0, at_most=1.01))
    def wider(x):
        return at_most(exp(x), 1 + x + 0.72 * x**2)

    proved = read(quadratic).general
    lemma = Lemma(accepted(decide(proved).certificate, proved, "proved"))
    decision = decide(read(wider).general, helped=lambda *where: helped([Use(lemma)], *where))
    assert decision.outcome == "refuted"


def test_a_sequence_of_a_lemma_becomes_a_formula():
    @claim(n=integers(at_least=1), a=sequences(UNIT))
    def union(n, a):
        return at_least(product_over(lambda i: 1 - a(i), 1, n), 1 - sum_over(a, 1, n))

    @claim(m=integers(at_least=1), a=sequences(POSITIVE))
    def tails(m, a):
        kept = product_over(lambda i: 1 - exp(-a(i)), 1, m)
        told = union.at(n=m, a=lambda i: exp(-a(i)))
        return chain(kept).at_least(1 - sum_over(lambda i: exp(-a(i)), 1, m), by=told)

    assert "The proof uses union." in quickly(tails).evidence.summary


def test_a_lemma_on_one_random_variable_serves_for_a_function_of_two():
    @claim(law=distributions(reals()))
    def jensen(law):
        return at_least(law.expect(exp), exp(law.expect(lambda x: x)))

    @claim(law=distributions(reals(), reals()), b=reals())
    def tilted(law, b):
        mean = law.expect(lambda x, y: b * x + y)
        return chain(law.expect(lambda x, y: exp(b * x + y))).at_least(exp(mean), by=jensen)

    assert "The proof uses jensen." in quickly(tilted).evidence.summary


APPENDIX = """
from rsverify import *

@claim(x=samples(1, 2))
def sampled(x):
    return at_most(x, x**2)

@claim(x=reals())
def wrong(x):
    return at_most(x, x**2)

@claim("hard", About(uses=("sampled", wrong, "missing", "twin")), n=integers())
def hard(n):
    return equal((n**5 - n) % 30, 0)

@claim("twin", About(uses=("twin",)), n=integers())
def twin(n):
    return hard(n)

@claim(x=reals(at_least=1))
def easy(x):
    return chain(x).at_most(x**2, by=wrong)
"""


def test_what_is_not_proved_proves_nothing(tmp_path, monkeypatch):
    # The provers know no number theory, so more time would change nothing.
    monkeypatch.setitem(SECONDS, "quick", 0.3)
    (path := tmp_path / "appendix.py").write_text(APPENDIX)
    _, _, hard, twin, easy = load_claims(path)
    result = quickly(hard)
    assert result.verdict == "tested"
    assert result.about.uses == ("sampled", "wrong", "missing", "twin")
    for words in (
        "sampled, which is at best tested",
        "wrong, which is refuted",
        "missing, which is no",
        "twin, which is only tested",
    ):
        assert words in result.evidence.summary
    assert "leans on it in turn" in quickly(twin).evidence.summary
    result = quickly(easy)
    assert result.verdict == "proved"
    assert "wrong, which is refuted, but the proof does without" in result.evidence.summary


def test_a_direct_proof_leaves_the_used_claims_unchecked():
    @claim(x=reals())
    def broken(x):
        raise RuntimeError

    @claim("direct", About(uses=broken), x=reals())
    def direct(x):
        return at_least(x**2, 0)

    assert quickly(direct).evidence.summary == "Proved over its whole domain."


def test_a_wrong_line_is_named_though_the_ends_compare_rightly():
    @claim(x=reals(above=0))
    def detour(x):
        return chain(log(x)).at_most(x - 1, "the tangent").at_most(x**2 - 1, "squaring").less_than(x**2)

    result = quickly(detour)
    assert result.verdict == "refuted"
    assert result.evidence.summary.startswith("It fails at line 2, by squaring.")
    assert result.counterexample["x"] < 1


def test_a_chain_that_shows_nothing_is_refused():
    with pytest.raises(InputError, match="line 3 runs against"):
        chain(1).at_most(2).equal(2).at_least(0)
    with pytest.raises(InputError, match="no variable y"):
        quadratic.at(y=1)
    with pytest.raises(InputError, match="must be text"):
        chain(1).at_most(2, by=3)
