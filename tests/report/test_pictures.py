"""Formulas and diagrams say what they were given."""

import html
import re

import pytest
from math_core import LatexToMathML

from rsverify.mdp import build_mdp, load_mdp
from rsverify.papers import ledger
from rsverify.report.diagram import mdp_diagrams
from rsverify.report.mathematics import typeset

LONG = "a+b+c+d+f+g+h+i+j+k+l+m+n+o+p"


def symbols(markup):
    return "".join(html.unescape(re.sub(r"<[^>]*>", "", str(markup))).split())


def test_cutting_a_formula_into_pieces_keeps_every_symbol_in_order():
    whole = LatexToMathML(allow_unreliable_rendering=True)

    def kept(markup):
        """A wide root or power of e is spelt out with brackets."""
        return re.sub("[√()]", "", symbols(markup).replace("exp", "e"))

    for each in ledger():
        uncut = whole.convert_with_local_state(each.about.latex, displaystyle=True)
        assert kept(typeset(each.about.latex, is_display=True) or "") == kept(uncut), each.id


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\lceil x \rceil \le \left\lfloor y \right\rfloor", "⌈x⌉≤⌊y⌋"),
        (rf"\sqrt{{{LONG}}} z", f"√({LONG})z"),
        (rf"e^{{{LONG}}} z", f"exp({LONG})z"),
        (rf"\left[{LONG}\right]^2", f"[{LONG}]2"),
        (rf"\frac{{{LONG}}}{{z}}", f"{LONG}z"),
    ],
)
def test_a_formula_shows(latex, shown):
    assert symbols(typeset(latex)) == shown


@pytest.mark.parametrize("latex", [r"\frac{", r"\input{file}", "{" * 20_000, r"\sqrt" * 1500 + " x", "\0"])
def test_what_is_not_mathematics_is_not_typeset(latex):
    assert typeset(latex) is None


def moves(drawing):
    return [(arrow.tail, arrow.head, arrow.label.lines) for arrow in drawing.arrows if arrow.label]


def test_a_short_episode_is_unrolled_over_the_states_that_it_can_reach():
    [drawing] = mdp_diagrams(load_mdp("clip-trap"))
    states = [(*box.lines, *box.notes) for box in drawing.boxes if "state" in box.kind]
    assert states == [
        ("state 0", "step 1"),
        *((f"state {state}", f"step {step}") for step in (2, 3) for state in (0, 1)),
    ]
    assert moves(drawing) == [
        ((0, 0, "0"), (1, 0), ("1/2",)),
        ((0, 0, "0"), (1, 1), ("1/2",)),
        ((1, 0, "0"), (2, 0), ("1999/2000",)),
        ((1, 0, "0"), (2, 1), ("1/2000",)),
    ]


def test_a_long_episode_loops_and_a_reward_that_varies_is_on_its_arrow():
    [drawing] = mdp_diagrams(build_mdp([(0, 0, 0, "1/4", 0), (0, 0, 0, "3/4", 1)], horizon=1000))
    assert drawing.boxes[0].notes == ("steps 1 to 1000",)
    assert [(arrow.head, *arrow.label.lines, *arrow.label.notes) for arrow in drawing.arrows[1:]] == [
        ((0, 0), "1/4", "reward 0"),
        ((0, 0), "3/4", "reward 1"),
    ]


def test_a_large_mdp_is_not_drawn():
    assert mdp_diagrams(load_mdp("riverswim:states=40", horizon=50)) == []
