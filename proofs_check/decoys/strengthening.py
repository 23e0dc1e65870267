from dataclasses import replace

from rsverify.bounds import find_bound
from rsverify.claims import claim


def decoy(original, statement, kind="", /, **change):
    """`original` over the same domain, with some of its keyword options changed.

    A decoy with a `kind` is false in its rate or its agent, so that no other constant would make it true.
    """

    def stronger(**inputs):
        return original(**inputs, **change)

    stronger.__doc__ = statement
    return claim(f"{original.id}.decoy{kind and '-'}{kind}", **original.domains)(stronger)


def scaled(id, factor):
    """The bound with this id, times a formula."""
    bound = find_bound(id)
    return replace(bound, formula=bound.formula * factor)
