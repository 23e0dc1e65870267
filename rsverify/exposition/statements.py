"""A statement as a paper sets it out: what is supposed, then its parts, each under its own conditions."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

from rsverify.exposition.document import Block, Fold, Item, Items, Line, Math, Paragraph, listed
from rsverify.exposition.notation import Notation, model_functions
from rsverify.exposition.tex import typeset
from rsverify.terms import Term, number, variable
from rsverify.terms.building import conjunction, opposite, substituted
from rsverify.terms.printing import chained

_MOST_PARTS = 60
_ONE = number(1)
_S, _H, _N, _R = map(variable, "SHnR")
_STAGE = {
    *(Term("whole", x) for x in (_S, _H, _N)),
    *(Term("le", *pair) for pair in ((_ONE, _S), (_ONE, _N), (_N, _H), (number(0), _R))),
    Term("le", _R, Term("add", _H, Term("neg", _N))),
}
"""What the sentence on the model says."""


class Part(NamedTuple):
    given: tuple[Term, ...]
    claims: tuple[Term, ...]
    """One conclusion, or a run such as a <= b <= c."""
    mark: str = ""


def parts_of(statement: Term) -> tuple[list[Term], list[Part]]:
    """The hypotheses that all parts share, and the parts. That terms have values goes without saying."""
    leaves = list(dict.fromkeys(_leaves(statement)))
    if any(claim.op == "tends" for _, claim in leaves):
        # These say on which side of 0 the limit is taken, and that it has a value there.
        leaves = [leaf for leaf in leaves if leaf[1].op != "eventually"]
    shared = [x for x in leaves[0][0] if all(x in given for given, _ in leaves)] if leaves else []
    own = ((tuple(x for x in given if x not in shared), claim) for given, claim in leaves)
    parts = [
        Part(given, tuple(run))
        for given, group in groupby(own, key=lambda leaf: leaf[0])
        for run in chained([claim for _, claim in group])
    ]
    marks = (
        ascii_lowercase if len(parts) <= len(ascii_lowercase) else [f"p{k + 1}" for k in range(len(parts))]
    )
    return shared, [
        part._replace(mark=f"({x})" * (len(parts) > 1)) for part, x in zip(parts, marks, strict=False)
    ]


def _leaves(proposition: Term) -> list[tuple[tuple[Term, ...], Term]]:
    op, args = proposition.op, proposition.args
    if op == "and":
        return [leaf for part in args for leaf in _leaves(part)]
    if op == "implies":
        supposed = args[0].args if args[0].op == "and" else args[:1]
        return [((*supposed, *given), claim) for given, claim in _leaves(args[1])]
    if op == "if":
        so, otherwise = _leaves(args[1]), _leaves(args[2])
        both = [leaf for leaf in so if leaf in otherwise]
        cases = [(args[0], leaf) for leaf in so] + [(opposite(args[0]), leaf) for leaf in otherwise]
        return [
            leaf if leaf in both else ((condition, *leaf[0]), leaf[1])
            for condition, leaf in cases
            if leaf[1] is not condition
        ]
    if op in ("all", "each", "eventually") and not _leaves(args[1]):
        return []
    return [] if op == "defined" else [((), proposition)]


def stated(statement: Term, notation: Notation) -> Iterator[Block]:
    shared, parts = parts_of(statement)
    model = [x for x in shared if notation.has_model and x.op == "all" and model_functions(x)]
    totals = [x for x in model if any(name.startswith("total") for name in model_functions(x))]
    if model:
        yield from _model([x for x in model if x not in totals], notation)
    for total in totals:
        yield from _total(total, notation)
    opening: Line = ()
    if supposed := conditions(
        [x for x in shared if x not in model and not (model and x in _STAGE)], notation
    ):
        opening += ("Suppose that ", *supposed, ". ")
    if names := [(x,) for x in notation.abbreviate([claim for part in parts for claim in part.claims])]:
        opening += ("Write ", *listed(names), ". ")
    then = "Then" if shared or opening else "For all values"
    if len(parts) == 1:
        yield from (Paragraph((*opening, then)), notation.math(conjunction(parts[0].claims)))
    elif parts:
        yield Paragraph((*opening, f"{then}:"))
        yield Items(tuple(_item(part, notation) for part in parts[:_MOST_PARTS]))
    else:
        yield Paragraph(("Every term of it has a value.",))
    if len(parts) > _MOST_PARTS:
        yield Paragraph((f"There are {len(parts) - _MOST_PARTS:,} more parts, which the certificate holds.",))
    if legend := notation.legend():
        yield Paragraph(legend)


def _item(part: Part, notation: Notation) -> Item:
    claim = notation.math(conjunction(part.claims))
    if not part.given:
        return Item((claim,), mark=part.mark)
    return Item(("If ", *conditions(part.given, notation), ", then ", claim), mark=part.mark)


def conditions(hypotheses: Sequence[Term], notation: Notation) -> Line:
    """Whole numbers are named together, and bounds on one thing are chained."""
    hypotheses = list(dict.fromkeys(hypotheses))
    wholes = [x.args[0] for x in hypotheses if x.op == "whole"]
    positive = [x for x in wholes if Term("le", _ONE, x) in hypotheses]
    said = {*(Term("whole", x) for x in wholes), *(Term("le", _ONE, x) for x in positive)}
    lines: list[Line] = []
    for names, kind in (
        (positive, "positive integer"),
        ([x for x in wholes if x not in positive], "integer"),
    ):
        if names:
            verb = f" are {kind}s" if names[1:] else f" is {'an' if kind == 'integer' else 'a'} {kind}"
            lines.append((*listed([(notation.math(x),) for x in names], ", "), verb))
    lines += [(notation.math(conjunction(run)),) for run in chained(_paired(hypotheses, said))]
    return listed(lines)


def _paired(hypotheses: Sequence[Term], said: set[Term]) -> list[Term]:
    """With an upper bound straight after the lower bound on the same thing."""
    rest, ordered = [x for x in hypotheses if x not in said], []
    lower = {x.args[1]: x for x in rest if x.op in ("le", "lt") and x.args[0].op == "num"}
    for x in rest:
        ordered += [lower[x.args[0]], x] if x.op in ("le", "lt") and x.args[0] in lower else [x]
    return list(dict.fromkeys(ordered))


def _model(equations: Sequence[Term], notation: Notation) -> Iterator[Block]:
    def symbol(text: str, latex: str = "") -> Math:
        return typeset(text, latex or text)

    yield Paragraph(
        (
            *(
                "Take any MDP with rewards in [0, 1], any policy ",
                symbol("pi", r"\pi"),
                ", state ",
                symbol("s"),
            ),
            *(
                " and action ",
                symbol("a"),
                ". Indices count the steps left: at step ",
                symbol("h"),
                " there are ",
            ),
            *(symbol("n = H - h + 1"), ", and a reward ", symbol("0 <= R <= H - n", r"0 \le R \le H - n")),
            " has been earned.",
        )
    )
    clauses = (claim for equation in equations for claim in _clauses(equation, notation))
    yield Fold(
        ("The values are defined by the Bellman equations, and are 0 when no step is left.",),
        (Items(tuple(clauses)),),
    )


def _body(equation: Term) -> Term:
    return _body(equation.args[1]) if equation.op == "all" else equation


def _clauses(equation: Term, notation: Notation) -> Iterator[Item]:
    for given, claim in _leaves(_body(equation)):
        yield Item((notation.math(claim), *((" if ", *conditions(given, notation)) if given else ())))


def _total(definition: Term, notation: Notation) -> Iterator[Block]:
    names = [part.args[0].args[0] for part in definition.parts() if part.op == "all"]
    own = dict(zip(names, map(variable, "Rsn"), strict=False))
    body = _body(definition)
    _, step = _leaves(body if body.variables & {*"Rsn"} else substituted(body, own))[-1]
    yield Paragraph(
        ("Define an expected total along the episode. It is 0 when no step is left, and otherwise",)
    )
    yield notation.math(step)
