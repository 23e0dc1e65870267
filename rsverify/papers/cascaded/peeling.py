"""The two counts of doubling layers, in the proofs of Lemmas 6.5 and 6.6."""

from rsverify.arithmetic import Number, ceil, log
from rsverify.claims import (
    About,
    Fault,
    Relation,
    assume,
    at_least,
    at_most,
    claim,
    integers,
    less_than,
    reals,
)


@claim(
    "cascaded.lemma-6.5.peeling",
    About(
        title="Layers for the exponential regret",
        place="Appendix B.1, step (ii)",
        latex=r"2^{\lceil \log K \rceil} \ge K",
        reading="The paper's log is the natural one, and it writes log_2 where it means base 2.",
        counterexample={"episodes": 5},
        scope="The layers stop short of K for every K but 1, 2, 3, 4 and 8. Base 2 mends it, at the price of "
        "a constant inside a double logarithm.",
        fault=Fault.PROOF,
        repair="cascaded.lemma-6.5.peeling.repaired",
    ),
    episodes=integers(at_least=1),
)
def natural_layers(episodes: Number) -> Relation:
    """ceil(log K) doubling layers reach K times the first."""
    return at_least(2 ** ceil(log(episodes)), episodes)


@claim(
    "cascaded.lemma-6.5.peeling.repaired",
    About(
        title="Layers in base 2",
        place="Appendix B.1, step (ii)",
        latex=r"2^{\lceil \log_2 K \rceil} \ge K",
        reading="The ceiling exceeds the logarithm by some `rounding` in [0, 1).",
    ),
    episodes=integers(at_least=1),
    rounding=reals(at_least=0, below=1),
)
def binary_layers(episodes: Number, rounding: Number) -> Relation:
    """log_2 K layers, rounded up, reach K times the first."""
    return at_least(2 ** (log(episodes) / log(2) + rounding), episodes)


_UNITS = (
    "Gaps are in units of the minimal gap, and `top` is (exp(|beta| H) - 1) / |beta|, the largest possible."
)


@claim(
    "cascaded.lemma-6.6.peeling",
    About(
        title="Layers for the gaps",
        place="Appendices A, B.2.2 and B.3.2",
        latex=r"\Delta_h \in \bigcup_{n \le N} [2^{n-1}\Delta_{\min}, 2^n\Delta_{\min}), \qquad "
        r"N = \Big\lceil \log_2 \frac{e^{|\beta|H} - 1}{|\beta|\Delta_{\min}} \Big\rceil",
        reading=_UNITS,
        counterexample={"top": 1, "gap": 1, "layers": 0},
        scope="The layers are open above, so they miss a gap equal to the top when the top is a power of "
        "two. With H = 1 and rewards 0 and 1 the only gap is the top, and N = 0. One more layer costs "
        "nothing.",
        fault=Fault.PROOF,
        repair="cascaded.lemma-6.6.peeling.repaired",
    ),
    top=reals(at_least=1),
    gap=reals(at_least=1),
    layers=integers(at_least=0),
)
def gap_layers(top: Number, gap: Number, layers: Number) -> Relation:
    """The N half-open doubling layers hold every gap that is not zero."""
    assume(at_most(gap, top), less_than(2 ** (layers - 1), top), at_most(top, 2**layers))
    return less_than(gap, 2**layers)


@claim(
    "cascaded.lemma-6.6.peeling.repaired",
    About(
        title="One more layer",
        place="Appendices A, B.2.2 and B.3.2",
        latex=r"N = \Big\lfloor \log_2 \frac{e^{|\beta|H} - 1}{|\beta|\Delta_{\min}} \Big\rfloor + 1",
        reading=_UNITS + " The floor plus one exceeds the logarithm by some `excess` in (0, 1].",
        uses=("cascaded.gap-range",),
    ),
    top=reals(at_least=1),
    gap=reals(at_least=1),
    excess=reals(above=0, at_most=1),
)
def gap_layers_repaired(top: Number, gap: Number, excess: Number) -> Relation:
    """With the logarithm rounded down and one added, the layers hold every gap that is not zero."""
    assume(at_most(gap, top))
    return less_than(gap, 2 ** (log(top) / log(2) + excess))
