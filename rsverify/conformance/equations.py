"""The line of the sources that a deviation breaks. They count steps from 1: h = step + 1."""

from rsverify.agents import Variant


def greedy_rule(variant: Variant) -> str:
    line = (12 if variant.bonus_decays else 15) if variant.replans else 6
    return f"a = argmax Q_h(s, .), ties free [{_source(variant)}, line {line}]"


def value_rule(variant: Variant, beta: float, *, visits: int) -> str:
    if not visits:
        start = "0" if variant.starts_at_zero_if_averse and beta < 0 else "H-h+1"
        return f"Q = {start} until the first visit, with h = step + 1 [{_cited(variant, 'line 1')}]"
    clip, sign = ("min", "+") if beta > 0 else ("max", "-")
    span = "(H-h+1)" if variant.bonus_decays else "H"
    size = "S" if variant.replans else "H"
    logarithm = f"log({variant.log_multiplier}SAHK/delta)".replace("(1", "(")
    if variant.replans:
        update = f"w {sign} b}}, w = mean of exp(beta (r + V_(h+1)(s')))"
        lines = "(5.1) to (5.3)" if variant.bonus_decays else "lines 7 to 10"
    else:
        previous = "exp(beta Q)" if variant.averages_clipped else "w"
        update = (
            f"w}}, w <- (1 - alpha) {previous} + alpha (exp(beta (r + V_(h+1)(s'))) {sign} b), "
            "alpha = (H+1)/(H+N)"
        )
        lines = "(5.4) to (5.6)" if variant.bonus_decays else "lines 8 to 10"
    return (
        f"exp(beta Q) = {clip}{{exp(beta (H-h+1)), {update}, "
        f"b = c |exp(beta {span}) - 1| sqrt({size} {logarithm} / N), "
        f"with h = step + 1 and N = {visits} [{_cited(variant, lines)}]"
    )


def _cited(variant: Variant, lines: str) -> str:
    return f"{_source(variant)}, {lines}" + (f", as changed in {variant.name}" if "-" in variant.name else "")


def _source(variant: Variant) -> str:
    return f"{'paper' if variant.bonus_decays else 'slides'}, Algorithm {1 if variant.replans else 2}"
