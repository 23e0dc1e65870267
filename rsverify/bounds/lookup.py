"""Find bounds and derivations by id. The catalogue needs sympy, so it loads on first use."""

from difflib import get_close_matches
from fnmatch import fnmatchcase

from rsverify.bounds.model import Bound, Derivation
from rsverify.errors import InputError


def all_bounds(pattern: str = "*") -> tuple[Bound, ...]:
    """The bound whose id is `pattern`, or else those it matches as a glob or as whole parts of their id."""
    from rsverify.bounds.catalogue import BOUNDS

    wanted = pattern.strip().lower()
    if wanted in BOUNDS:
        return (BOUNDS[wanted],)
    found = tuple(bound for name, bound in BOUNDS.items() if fnmatchcase(f".{name}.", f"*.{wanted}.*"))
    if not found:
        close = get_close_matches(wanted, BOUNDS, n=1)
        hint = f"did you mean {close[0]}? " if close else ""
        raise InputError(f"no bound matches {pattern!r}; {hint}`rsverify bounds` lists them all")
    return found


def find_bound(id: str) -> Bound:
    """The one bound that `id` names."""
    found = all_bounds(id)
    if len(found) > 1:
        raise InputError(f"{id!r} names several bounds; pass one of {', '.join(bound.id for bound in found)}")
    return found[0]


def derive(id: str) -> Derivation:
    """Assemble a theorem from its lemmas, or a corollary from its theorem."""
    from rsverify.bounds.derivations import DERIVATIONS

    name = find_bound(id).id
    if name not in DERIVATIONS:
        raise InputError(f"{name} has no derivation here; these have one: {', '.join(DERIVATIONS)}")
    return DERIVATIONS[name]()
