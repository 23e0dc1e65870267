"""Certificates are changed at random. Whatever the kernel still accepts must be true."""

import json
import random
from collections import Counter
from fractions import Fraction
from itertools import islice

import pytest

from rsverify.errors import InputError
from rsverify.kernel import rules
from rsverify.kernel.certificates import check
from rsverify.kernel.facts import Fact, RejectedError
from rsverify.kernel.statements import Goal, goals
from rsverify.provers.certifying import proof_certificate, witness_certificate
from rsverify.terms import Term
from tests.kernel.meaning import holds, is_false_somewhere, is_true, points, points_of, term_value
from tests.kernel.specimens import PAIRS, proof

KINDS = [
    ["le", "lt", "eq", "ne"],
    ["add", "mul", "min", "max", "div", "pow", "power", "exists"],
    ["neg", "exp", "log", "sqrt", "abs", "sign", "floor", "ceil", "base"],
    ["sum", "prod"],
    ["0", "1", "-1", "2", "-2", "1/2", "-1/2", "3"],
    ["x", "y", "n", "i", "T"],
    list(rules.LAWS),
    list(rules.EQUATIONS),
    list(rules.RULES),
]


def places(data):
    for key, item in list(data.items() if isinstance(data, dict) else enumerate(data)):
        yield data, key
        if isinstance(item, list | dict):
            yield from places(item)


def mutated(certificate, generator, tables):
    document = json.loads(json.dumps(certificate))
    for _ in range(generator.choice((1, 1, 1, 2, 3))):
        if not (choices := list(places(document.get(generator.choice(tables), [])))):
            continue
        owner, key = generator.choice(choices)
        old = owner[key]
        if generator.random() < 0.03:
            owner[key] = generator.choice([None, 0.5, -1, 10**9, "", [], [[]], {}, "1/0", True])
        elif isinstance(old, bool):
            owner[key] = not old
        elif isinstance(old, int):
            owner[key] = generator.randint(0, abs(old) + 1)
        elif isinstance(old, str):
            owner[key] = generator.choice(next((kind for kind in KINDS if old in kind), KINDS[4]))
        elif isinstance(old, list) and old:
            old.pop(generator.randrange(len(old))) if generator.random() < 0.5 else old.append(old[-1])
    return json.loads(json.dumps(document))


def with_statement(certificate, statement):
    return {**certificate, "terms": proof_certificate(statement, [], 2)["terms"]}


def judged(document):
    """Any error but these two would reach the user as a traceback."""
    try:
        checked = check(document)
    except (InputError, RejectedError) as error:
        return "damaged" if isinstance(error, InputError) else "invalid"
    try:
        if checked.values is None:
            return "wrong" if is_false_somewhere(checked.statement) else "right"
        point = {name: term_value(value, {}) for name, value in checked.values.items()}
        return "wrong" if is_true(checked.statement, point) else "right"
    except OverflowError:
        return "too large to judge"


def transplants(true, false):
    """The proof under the false statement, with its last steps offered for the new goals."""
    document = with_statement(proof(true), false)
    yield document
    count, generator = len(goals(false, document["order"])), random.Random(0)
    for _ in range(5):
        yield {**document, "goals": [generator.choice(document["goals"] or [0]) for _ in range(count)]}


def test_the_twins_are_what_they_are_said_to_be():
    assert {(judged(proof(true)), is_false_somewhere(false)) for true, false in PAIRS} == {("right", True)}


def test_no_changed_proof_shows_a_false_statement():
    generator, outcomes = random.Random(0), Counter()
    for true, false in PAIRS:
        moved = list(transplants(true, false))
        documents = [
            *moved,
            *(mutated(generator.choice(moved), generator, ["steps", "forms", "goals"]) for _ in range(25)),
            *(mutated(proof(true), generator, ["terms"]) for _ in range(40)),
            *(mutated(proof(true), generator, ["terms", "steps", "forms"]) for _ in range(15)),
        ]
        for document in documents:
            outcomes[outcome := judged(document)] += 1
            assert outcome != "wrong", document
    assert outcomes.total() >= 2000
    assert min(outcomes["invalid"], outcomes["damaged"], outcomes["right"]) >= 100


def test_no_changed_step_gives_a_clause_that_holds():
    """A wrong clause seldom happens to meet a goal, so here each is judged by itself."""
    generator, new = random.Random(1), set()
    for true, _ in PAIRS:
        bare = {**with_statement(proof(true), Term("and")), "goals": []}
        known = {step.clause for step in check(bare).steps}
        for _ in range(45):
            try:
                steps = check(mutated(bare, generator, ["steps", "forms"])).steps
            except (InputError, RejectedError):
                continue
            new |= {step.clause for step in steps} - known
    plain = [clause for clause in new if all(isinstance(literal, Fact) for literal in clause)]
    assert len(plain) >= 200
    for clause in plain:
        assert not any(all(holds(x, point) for x in clause) for point in islice(points_of(clause), 200))


def test_no_changed_witness_refutes_a_true_statement():
    generator, outcomes = random.Random(2), Counter()
    for true, false in PAIRS[:26]:
        point = next(point for point in points(false.variables) if not is_true(false, point))
        values = {name: Fraction(value) for name, value in point.items()}
        assert judged(witness_certificate(true, values)) == "invalid"
        for start in (true, false) * 25:
            document = mutated(witness_certificate(start, values), generator, ["terms", "terms", "values"])
            outcomes[outcome := judged(document)] += 1
            assert outcome != "wrong", document
    assert min(outcomes["invalid"], outcomes["right"]) >= 100


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [(Goal, "is_met_by", lambda *_: True), (Fact, "negated", lambda fact: Fact(-fact.form, True))],
)
def test_the_transplants_expose_a_faulty_kernel(monkeypatch, owner, name, fault):
    documents = [document for pair in PAIRS for document in transplants(*pair)]
    monkeypatch.setattr(owner, name, fault)
    assert "wrong" in map(judged, documents)
