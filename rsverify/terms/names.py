"""Names that LaTeX writes with a command or a subscript."""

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


def is_letter(name: str) -> bool:
    return len(name.rstrip("'")) == 1 or name.rstrip("'") in GREEK


def subscripted(name: str) -> tuple[str, str]:
    """The base and the subscript of a name such as a_i or a_0, which may be an entry of a sequence."""
    base, _, below = name.rpartition("_")
    return (
        (base, below) if base and (is_letter(below) or (below.isascii() and below.isdigit())) else (name, "")
    )
