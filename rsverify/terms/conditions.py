"""Read comparisons, declarations and definitions, which commas part."""

from collections.abc import Iterator, Sequence

from rsverify.terms.building import conjunction, substituted
from rsverify.terms.expressions import INFINITIES, Expressions
from rsverify.terms.names import MOMENTS, is_reserved, subscripted
from rsverify.terms.term import Term, number, variable
from rsverify.terms.tokens import Token
from rsverify.terms.vocabulary import Definition

_RELATIONS = {"<=": "le", "<": "lt", ">=": "le", ">": "lt", "==": "eq", "!=": "ne"}
_INTEGER_WORDS = ("integer", "integers", "int")
_KINDS = {
    **dict.fromkeys(_INTEGER_WORDS, "integer"),
    **dict.fromkeys(("random", "random variable", "random variables"), "random"),
    **dict.fromkeys(("distribution", "distributions"), "distribution"),
    **dict.fromkeys(("sequence", "sequences"), "sequence"),
}


def declarations(reader: Expressions) -> Iterator[tuple[Token, str]]:
    """Takes the likes of "X, Y random" out of the text, and gives each name with its kind."""
    items: list[list[Token]] = [[]]
    for token in reader.tokens[:-1]:
        items[-1].append(token)
        if token.text == ",":
            items.append([])
    kept: list[list[Token]] = []
    for item in items:
        words = [token.text for token in item if token.text != ","]
        kind = _KINDS.get(" ".join(words[1:])) if words and item[0].kind == "name" else None
        if not kind or (words[0] in _INTEGER_WORDS and kind != "integer"):
            kept.append(item)
            continue
        names = [item[0]]
        while kept and len(kept[-1]) == 2 and kept[-1][0].kind == "name":
            names.insert(0, kept.pop()[0])
        yield from ((name, kind) for name in names)
    reader.tokens[:-1] = [token for item in kept for token in item]


def sequences_in(readers: Sequence[Expressions], supposed: Sequence[Expressions]) -> Iterator[str]:
    """The names that a hypothesis with `for` calls, and those with an index in their subscript."""
    known, indices = readers[0].vocabulary, {name for reader in readers for name in reader.index_names()}
    own = ("in", "for", "KL", "TV", *_INTEGER_WORDS, *(MOMENTS if known.space else ()))
    for reader in readers:
        found = reader.indexed_names()
        has_for = reader in supposed and any(token.text == "for" for token in reader.tokens)
        for place, token in enumerate(reader.tokens):
            base, below = subscripted(token.text)
            if token.kind == "name" and below in indices:
                if is_reserved(base) or known.is_random(token.text):
                    reader.fail(f"{base} cannot be a sequence, so it cannot have the index {below}", token)
                if known.is_random(base):
                    reader.fail(
                        f"{base} depends on the outcome, so it cannot have the index {below}; "
                        f"write the likes of E[{base}] or sum({base}), or declare it a sequence instead",
                        token,
                    )
                found.add(base)
            elif token.kind == "name" and has_for and reader.is_called(place):
                found.add(token.text)
        yield from (name for name in found if not is_reserved(name) and name.partition("_")[0] not in own)


def define(reader: Expressions) -> None:
    known = reader.vocabulary
    while reader.token.kind != "end":
        name, parameters = reader.head()
        if known.has(name.text) or is_reserved(name.text):
            reader.fail(f"{name.text} already has a meaning", name)
        if len(set(parameters)) < len(parameters):
            reader.fail(f"{name.text} has a parameter twice", name)
        reader.take(":")
        if not reader.take("=="):
            reader.fail('expected a definition, as in "alpha(t) = (H+1)/(H+t)"')
        reader.parameters = parameters
        known.sequences.update([name.text] if parameters else [])
        body, reader.parameters = reader.sum(), ()
        known.sequences.discard(name.text)
        reader.check_indices(substituted(body, dict.fromkeys(parameters, number(0))))
        if name.text in body.variables or any(
            x.op == "call" and x.args[0] == name.text for x in body.parts()
        ):
            reader.fail(f"{name.text} is defined by itself; give a recursion as a hypothesis with for", name)
        known.definitions[name.text], known.arities[name.text] = Definition(parameters, body), len(parameters)
        if not reader.take(",") and reader.token.kind != "end":
            reader.expected("a comma or the end")


def comparisons(reader: Expressions, *, may_declare: bool) -> list[Term]:
    """A chain such as a <= b < c gives one for each link."""
    items: list[list[Term]] = []
    while not (may_declare and reader.token.kind == "end"):
        is_aside = bool(items) and not may_declare
        items.append((may_declare and _leading_integer(reader)) or _chain(reader, is_aside=is_aside))
        if reader.ahead(1).text == "for" and reader.ahead(2).kind not in ("mark", "end"):
            reader.take(",")
        if reader.take("for"):
            _quantify(reader, items)
        if not reader.take(","):
            break
    if reader.token.kind != "end":
        reader.expected("a comma or the end")
    reader.check_indices(conjunction(link for item in items for link in item))
    space = reader.vocabulary.space
    if space is None:
        return [link for item in items for link in item]
    found = []
    for item in items:
        random = [link for link in item if space.everywhere(link) is not link]
        found += [link for link in item if link not in random]
        found += [space.everywhere(conjunction(random))] if random else []
    return found


def _leading_integer(reader: Expressions) -> list[Term]:
    ahead = [reader.ahead(steps) for steps in range(4)]
    shape = ["int" if t.text in _INTEGER_WORDS else t.text if t.text in "()" else t.kind for t in ahead]
    for pattern in (["int", "name"], ["int", "(", "name", ")"]):
        if shape[: len(pattern)] == pattern:
            reader.position += len(pattern)
            return [Term("whole", variable(ahead[pattern.index("name")].text))]
    return []


def _chain(reader: Expressions, *, is_aside: bool) -> list[Term]:
    before, start = reader.tokens[max(0, reader.position - 3) : reader.position], reader.token
    lefts, links = [reader.sum()], []
    while lefts[-1].op in ("var", "call") and reader.take(","):
        lefts.append(reader.sum())
    if reader.take("in"):
        links = _membership(reader, lefts)
        if is_aside and links and all(x.op == "var" for x in lefts):
            reader.fail("this would be a second conclusion; put a condition in --given", start)
        return links
    if (
        len(lefts) > 1
        and before
        and before[0].text[0] == reader.token.text[:1] in "<>"
        and before[1].kind == "name"
    ):
        reader.fail(
            "it is unclear which of these the bounds are for; write them as in x, y, z in [0, 1]", start
        )
    while relation := reader.take(*_RELATIONS):
        right = reader.sum()
        links += [
            Term(_RELATIONS[relation], *((right, x) if relation[0] == ">" else (x, right))) for x in lefts
        ]
        lefts = [right]
    if not links:
        reader.expected("a comparison such as <=")
    return links


def _membership(reader: Expressions, members: list[Term]) -> list[Term]:
    if not reader.has_interval():
        return reader.within(members)
    opening, low = reader.need("[", "("), _end(reader, "-")
    reader.need(",")
    high, closing = _end(reader, "+"), reader.need("]", ")")
    bounds = (((opening, low, x), (closing, x, high)) for x in members)
    return [Term("le" if end in "[]" else "lt", a, b) for pair in bounds for end, a, b in pair if a and b]


def _end(reader: Expressions, sign: str) -> Term | None:
    is_signed = reader.token.text == sign
    if reader.ahead(is_signed).text.lower() in INFINITIES and (is_signed or sign == "+"):
        reader.position += 1 + is_signed
        return None
    return reader.sum()


def _quantify(reader: Expressions, items: list[list[Term]]) -> None:
    """`for` covers the last item, and those just before it that call a sequence at its index."""
    start, ranges = reader.token, list[tuple[Term, Term, Term]]()
    bounded: list[tuple[Token, Term, Term]] = []
    while not ranges or reader.take("for") or (reader.has_range(1) and reader.take(",")):
        if reader.ahead(1).text not in ("==", "in"):
            reader.take("all", "each", "every")
        place, is_listed = reader.token, reader.ahead(1).text in ("==", "in")
        ranges.append(reader.range())
        bounded += [] if is_listed else [(place, ranges[-1][0], ranges[-1][2])]
    if len({index for index, _, _ in ranges}) < len(ranges):
        reader.fail("an index has two ranges", start)
    names = frozenset().union(*(index.variables for index, _, _ in ranges))
    if not any(low.variables & names or high.variables & names for _, low, high in ranges[:1]):
        ranges.reverse()
    first = len(items) - 1
    while first and any(_calls_at(link, names) for link in items[first - 1]):
        first -= 1
    for place, index, high in bounded:
        _check_counted(reader, place, index, high, conjunction(x for item in items[first:] for x in item))
    for position in range(first, len(items)):
        body = conjunction(items[position])
        if not body.variables & names:
            reader.fail("the comparison before for does not use its index", start)
        for index, low, high in ranges:
            if index.variables <= body.variables or position == len(items) - 1:
                body = Term("each", index, body, low, high)
        items[position] = [body]


def _check_counted(reader: Expressions, place: Token, index: Term, high: Term, body: Term) -> None:
    """In for 0 <= x <= 1, only a sequence at x can show that x is whole."""
    is_short = high.op == "num" and high.args[0] <= 1
    if is_short or not _calls_at(body, index.variables):
        name = index.args[0]
        reader.fail(
            f"{name} may be real or whole; put the bounds of a real number in --given, "
            rf"or write {name} = 1, \dots, n",
            place,
        )


def _calls_at(link: Term, names: frozenset[str]) -> bool:
    return any(part.op == "call" and part.variables & names & link.variables for part in link.parts())
