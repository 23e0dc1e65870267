"""A lemma for the next paper: the first draft is refuted, and the second is proved.

Run it with Python, or with: rsverify check --file check_my_lemma.py
"""

from rsverify import at_most, check, claim, expm1, reals


@claim(x=reals(at_least=0, at_most=1))
def first_draft(x):
    """On [0, 1], exp(x) - 1 is at most x + 0.7 x^2."""
    return at_most(expm1(x), x + 0.7 * x**2)


@claim(x=reals(at_least=0, at_most=1))
def second_draft(x):
    """On [0, 1], exp(x) - 1 is at most x + 0.72 x^2."""
    return at_most(expm1(x), x + 0.72 * x**2)


if __name__ == "__main__":
    for lemma in (first_draft, second_draft):
        result = check(lemma)
        print(result, *result.evidence.steps, sep="\n  ")
        if result.counterexample:
            print("  at x =", result.counterexample["x"])
