import pytest

from rsverify.exposition.tex import WIDEST, typeset, width


@pytest.mark.parametrize(
    "latex",
    [
        *(
            r"\input{secret}",
            r"x \write18{ls}",
            r"\text{\input{a}}",
            "x^^5cinput",
            "x % y",
            "x$ y $z",
            "a & b",
        ),
        *(
            r"\frac{1}",
            "x^a^b",
            "{x",
            "x}",
            r"\left(x",
            r"x\right)",
            r"\left x\right)",
            "x_",
            "\u03b2",
            r"\text{a_b}",
        ),
        "{" * 300 + "}" * 300,
    ],
)
def test_what_is_not_plain_mathematics_is_marked_and_left_whole(latex):
    math = typeset("text", latex)
    assert math.is_foreign
    assert math.pieces == (latex,)


def test_a_short_formula_is_one_piece_with_its_arguments_in_braces():
    assert typeset("", r"\frac12 \le x_\min^2").pieces == (r"\frac{1}{2} \le x^{2}_{\min}",)


def test_a_long_formula_is_cut_after_its_weakest_signs():
    side = "a b c d e f + g h i j k l"
    assert typeset("", rf"{side} \le {side}").pieces == (r"abcdef + ghijkl \le{}", "abcdef + ghijkl")


def test_a_wide_fraction_is_set_in_line():
    pieces = typeset("", r"\frac{" + " + ".join(["xy"] * 30) + "}{z}").pieces
    assert pieces[0].startswith(r"\frac{1}{z}")
    assert "".join(pieces).count("xy") == 30
    assert all(0 < width(piece) <= WIDEST for piece in pieces)
