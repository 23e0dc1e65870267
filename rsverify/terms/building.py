"""Ways to put terms together."""

from collections.abc import Iterable, Mapping

from rsverify.terms.term import Term, variable

TRUE = Term("and")


def joined(op: str, first: Term, *others: Term) -> Term:
    """A sum or a product taken from the left, so that (a + b) + c is a + b + c."""
    if not others:
        return first
    return Term(op, *(first.args if first.op == op else [first]), *others)


def conjunction(parts: Iterable[Term]) -> Term:
    opened = list(dict.fromkeys(x for part in parts for x in (part.args if part.op == "and" else [part])))
    return opened[0] if len(opened) == 1 else Term("and", *opened)


def unused(stem: str, taken: Iterable[str]) -> Term:
    """A variable whose name is the stem, with primes if need be."""
    names = set(taken)
    while stem in names:
        stem += "'"
    return variable(stem)


def substituted(term: Term, values: Mapping[str, Term]) -> Term:
    """The term with values for its free variables. A bound variable is renamed if it would capture one."""
    done: dict[Term, Term] = {}

    def within(part: Term) -> Term:
        if not part.variables & values.keys():
            return part
        if part not in done:
            done[part] = values[part.args[0]] if part.op == "var" else Term(part.op, *arguments(part))
        return done[part]

    def arguments(part: Term) -> list:
        if not part.binds:
            return [within(x) if isinstance(x, Term) else x for x in part.args]
        bound, body, *others = part.args
        free = {name: value for name, value in values.items() if name in body.variables - bound.variables}
        taken = (body.variables - bound.variables).union(*(value.variables for value in free.values()))
        renamed = unused(bound.args[0], taken)
        return [renamed, substituted(body, free | {bound.args[0]: renamed}), *map(within, others)]

    return within(term)


def opposite(comparison: Term) -> Term:
    """What holds where a comparison has a value and fails."""
    if comparison.op in ("eq", "ne"):
        return Term("ne" if comparison.op == "eq" else "eq", *comparison.args)
    return Term("lt" if comparison.op == "le" else "le", *reversed(comparison.args))
