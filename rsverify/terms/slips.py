"""Refuse slips that show only in the whole statement, since each of its texts is sound by itself."""

from collections.abc import Mapping, Sequence

from rsverify.terms.expressions import Expressions
from rsverify.terms.names import subscripted
from rsverify.terms.term import Term
from rsverify.terms.tokens import Token


def check_draws(readers: Sequence[Expressions]) -> None:
    """All means are over one space, so the X of X ~ P adds nothing only if it is the one random variable."""
    draws = [(reader, token) for reader in readers for token in reader.drawn]
    for reader, token in draws:
        space, name, first = reader.vocabulary.space, token.text, draws[0][1].text
        if space is None or name not in space.randoms:
            reader.fail(f'{name} is drawn, but is not random; add the hypothesis "{name} random"', token)
        if name != first:
            reader.fail(f"{first} and {name} would not be drawn apart; use one name for every draw", token)


def check_strays(comparisons: Mapping[Expressions, Sequence[Term]]) -> None:
    """An index must stay within its range, and may not hide in a name."""
    links = [link for found in comparisons.values() for link in found]
    indices = {part.args[0].args[0] for part in Term("and", *links).parts() if part.binds}
    for reader, found in comparisons.items():
        term = Term("and", *found)
        for name in sorted(term.variables & indices):
            reader.fail(
                f"{name} is an index, but is also used outside its range; "
                f"add the likes of for {name}=1..n to this comparison, or rename one",
                _token(reader, name),
            )
        for name in sorted(term.variables | {part.args[0] for part in term.parts() if part.op == "call"}):
            if any(_holds_index(below, indices) for below in name.split("_")[1:]):
                reader.fail(
                    f"{name} is one name, which no index changes; write the likes of a(i, j), or rename it",
                    _token(reader, name),
                )


def _holds_index(subscript: str, indices: set[str]) -> bool:
    """As ij and k1 may, but not a word such as min."""
    is_short = len(subscript) == 2 or set(subscript) <= {*indices, *"ijk0123456789"}
    return subscript in indices or (is_short and not indices.isdisjoint(subscript))


def _token(reader: Expressions, name: str) -> Token:
    """A name that a definition brought in has no place of its own in this text."""
    return next((x for x in reader.tokens if name in (x.text, *subscripted(x.text))), reader.tokens[0])
