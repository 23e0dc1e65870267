"""Names that have a meaning of their own, and those that LaTeX writes with a command or a subscript."""

GREEK = frozenset(
    {
        *(
            "alpha",
            "beta",
            "gamma",
            "delta",
            "epsilon",
            "zeta",
            "eta",
            "theta",
            "iota",
            "kappa",
            "lambda",
            "mu",
        ),
        *("nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega", "ell", "Gamma"),
        *("Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega"),
    }
)
MOMENTS = ("E", "Var", "Cov")
_CALLED = frozenset(
    {
        *(
            "exp",
            "expm1",
            "log",
            "log1p",
            "ln",
            "log2",
            "log10",
            "sqrt",
            "cosh",
            "sinh",
            "tanh",
            "abs",
            "sign",
        ),
        *("floor", "ceil", "min", "max", "sum", "prod", "kl", "relent"),
        # These are not supported. Taken for arbitrary sequences, they would have true statements refuted.
        *("sin", "cos", "tan", "asin", "acos", "atan", "arcsin", "arccos", "arctan", "erf", "factorial"),
        *("binom", "binomial", "choose", "comb", "pow", "round", "mod", "lg", "cbrt", "sgn"),
    }
)


def is_reserved(name: str) -> bool:
    """Whether a call of this name has a meaning of its own."""
    return name.lower() in _CALLED or name in ("e", "pi")


def is_letter(name: str) -> bool:
    return len(name.rstrip("'")) == 1 or name.rstrip("'") in GREEK


def subscripted(name: str) -> tuple[str, str]:
    """The base and the subscript of a name such as a_i or a_0, which may be an entry of a sequence."""
    base, _, below = name.rpartition("_")
    return (
        (base, below) if base and (is_letter(below) or (below.isascii() and below.isdigit())) else (name, "")
    )
