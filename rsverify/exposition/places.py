"""Where in a proof a step stands: what is supposed there, and what its bound variables are called."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rsverify.exposition.derivations import BOUND, Derived
from rsverify.kernel.facts import Fact, normal
from rsverify.kernel.forms import Atom
from rsverify.terms import Term
from rsverify.terms.building import unused


@dataclass(frozen=True)
class Place:
    supposed: frozenset = frozenset()
    """Facts, a part's conditions, and the inductions whose hypotheses are at hand."""
    guards: tuple[Fact, ...] = ()
    """Those that no heading has said yet."""
    names: Mapping[str, Term] = field(default_factory=dict)
    depth: int = 0
    """How many steps of mere algebra it serves."""

    def given(self, *items: object) -> "Place":
        return replace(
            self, supposed=self.supposed | {normal(x) if isinstance(x, Fact) else x for x in items}
        )

    def naming(self, bound: Sequence[Atom], taken: Collection[str], stem: str = "") -> "Place":
        names = dict(self.names)
        for x in bound:
            names[x.name] = unused(stem or stem_of(x), {*taken, *(y.args[0] for y in names.values())})
        return replace(self, names=names)


def stem_of(bound: Atom) -> str:
    return bound.name.partition(BOUND)[0]


def induction_of(derived: Derived) -> tuple[frozenset, ...]:
    return tuple(clause for _, clause in derived.step.arguments[2])


def branches(derived: Derived) -> Iterator[tuple[tuple[Fact, ...], Derived]]:
    """The cases, with those inside them, and without any that numbers alone rule out."""
    for fact, branch in derived.cases:
        shown = derived.shown(fact)
        if shown.truth is not False:
            inner = branches(branch) if branch.cases and not branch.lemmas else [((), branch)]
            yield from (((shown,) * (not shown.truth) + facts, leaf) for facts, leaf in inner)
