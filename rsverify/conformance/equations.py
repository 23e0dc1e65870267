"""The line of the sources that a deviation breaks. They count steps from 1: h = step + 1."""

from rsverify.agents import Variant


def greedy_rule(variant: Variant) -> str:
    return f"a = argmax Q_h(s, .), ties free [{variant.cite('greedy')}]"


def value_rule(variant: Variant, beta: float, *, visits: int) -> str:
    if not visits:
        start = "0" if variant.starts_at_zero(beta) else "H-h+1"
        return f"Q = {start} until the first visit, with h = step + 1 [{variant.cite('start')}]"
    clip, sign = ("max", "-") if beta < 0 else ("min", "+")
    estimate, cap, target = "exp(beta Q)", "exp(beta (H-h+1))", "exp(beta (r + V_(h+1)(s')))"
    bonus = variant.bonus_text
    if not beta:
        estimate, cap, target = "Q", "H-h+1", "r + V_(h+1)(s')"
        bonus = variant.bonus or f"the limit of {bonus} over |beta|"
    if variant.replans:
        update = f"w {sign} b}}, w = mean of {target}"
    else:
        previous = estimate if variant.averages_clipped else "w"
        update = f"w}}, w <- (1 - alpha) {previous} + alpha ({target} {sign} b), alpha = {variant.rate_text}"
    return (
        f"{estimate} = {clip}{{{cap}, {update}, b = {bonus}, "
        f"with h = step + 1 and N = {visits} [{variant.cite('update')}]"
    )
