"""Find bounds and derivations by id."""

from difflib import get_close_matches
from fnmatch import fnmatchcase

from rsverify.bounds.catalogue import REGRET, known_bounds, known_derivations
from rsverify.bounds.model import Bound, Derivation
from rsverify.errors import InputError


def all_bounds(pattern: str = "*") -> tuple[Bound, ...]:
    """The bound whose id is `pattern`, or else those it matches as a glob or as whole parts of their id."""
    bounds, wanted = known_bounds(), pattern.strip().lower()
    if wanted in bounds:
        return (bounds[wanted],)
    found = tuple(bound for name, bound in bounds.items() if fnmatchcase(f".{name}.", f"*.{wanted}.*"))
    if not found:
        close = get_close_matches(wanted, bounds, n=1)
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
    name, derivations = find_bound(id).id, known_derivations()
    if name not in derivations:
        raise InputError(f"{name} has no derivation here; these have one: {', '.join(derivations)}")
    return derivations[name]()


def most_regret() -> Bound:
    """KH, which no regret exceeds."""
    from rsverify.bounds.symbols import H, K

    return Bound("KH", REGRET, "upper", K * H, "any policies, surely", hides_constant=False)
