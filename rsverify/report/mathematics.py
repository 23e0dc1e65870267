"""Typeset LaTeX as pictures, which need no script, font or network and cannot carry markup into a page."""

import base64
import re
from functools import cache

_MAX_LENGTH = 2000


@cache
def typeset(latex: str) -> list[tuple[str, str | None]]:
    """The formula's pieces, split at wide spaces so that they wrap: each as (LaTeX, image URL or None)."""
    pieces = [piece.strip() for piece in re.split(r"\\qquad(?![a-zA-Z])", latex)]
    if r"\begin" in latex or any(piece.count("{") != piece.count("}") for piece in pieces):
        pieces = [latex]
    return [(piece, _image(piece)) for piece in pieces if piece]


def _image(latex: str) -> str | None:
    import ziamath

    if len(latex) > _MAX_LENGTH:
        return None
    try:
        svg = ziamath.Latex(latex, size=19).svg()
    except Exception:
        # The typesetter has no error class of its own. The page shows the LaTeX as text.
        return None
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
