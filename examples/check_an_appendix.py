"""An appendix of four lemmas, each used by a later one. The first draft of the third has a wrong line.

Run it with Python, or with: rsverify check --file check_an_appendix.py
"""

from rsverify import at_most, chain, check_all, claim, integers, log, reals, sequences, sqrt, sum_over


@claim(x=reals(above=-1))
def lemma_1(x):
    """The logarithm lies under its tangent."""
    return at_most(log(1 + x), x)


@claim(K=integers(at_least=1))
def lemma_2(K):
    """The inverse square roots up to K add up to at most 2 sqrt(K)."""
    return at_most(sum_over(lambda k: 1 / sqrt(k), 1, K), 2 * sqrt(K))


@claim(K=integers(at_least=1), c=reals(at_least=0))
def lemma_3_draft(K, c):
    """The bonuses log(1 + c / sqrt(k)) add up to at most c sqrt(K)."""
    return (
        chain(sum_over(lambda k: log(1 + c / sqrt(k)), 1, K))
        .at_most(sum_over(lambda k: c / sqrt(k), 1, K), by=lemma_1)
        .equal(c * sum_over(lambda k: 1 / sqrt(k), 1, K), by="linearity")
        .at_most(c * sqrt(K), by=lemma_2)
    )


@claim(K=integers(at_least=1), c=reals(at_least=0))
def lemma_3(K, c):
    """The bonuses log(1 + c / sqrt(k)) add up to at most 2 c sqrt(K)."""
    return (
        chain(sum_over(lambda k: log(1 + c / sqrt(k)), 1, K))
        .at_most(sum_over(lambda k: c / sqrt(k), 1, K), by=lemma_1)
        .equal(c * sum_over(lambda k: 1 / sqrt(k), 1, K), by="linearity")
        .at_most(2 * c * sqrt(K), by=lemma_2)
    )


@claim(K=integers(at_least=1), H=reals(at_least=1), share=sequences(reals(at_least=0, at_most=1)))
def lemma_4(K, H, share):
    """If episode k loses a share of the bonus with c = H^2, the regret is at most 2 H^2 sqrt(K)."""
    return (
        chain(sum_over(lambda k: share(k) * log(1 + H**2 / sqrt(k)), 1, K))
        .at_most(sum_over(lambda k: log(1 + H**2 / sqrt(k)), 1, K), by="no share exceeding 1")
        .at_most(2 * H**2 * sqrt(K), by=lemma_3.at(c=H**2))
    )


if __name__ == "__main__":
    for result in check_all([lemma_1, lemma_2, lemma_3_draft, lemma_3, lemma_4], effort="quick"):
        print(result)
        if result.counterexample:
            print(" ", result.evidence.case)
