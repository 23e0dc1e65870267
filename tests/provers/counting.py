"""Run the provers against a count of their steps, so that no answer depends on the machine's speed."""

from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from rsverify.claims.acceptance import accepted
from rsverify.provers import decision, goals
from rsverify.provers.decision import decide
from rsverify.provers.regions import Region
from rsverify.terms import parse_statement

STEPS_PER_SECOND = 2000


def statement(text, given="", integers=()):
    return parse_statement(text, [given] if isinstance(given, str) else given, integers).statement


def decided(claimed, steps=20_000, **options):
    """The provers look at the clock once a step, and here it moves only when they look."""
    looks = count()
    clock = SimpleNamespace(process_time=lambda: next(looks) / STEPS_PER_SECOND)
    with patch.object(goals, "time", clock), patch.object(decision, "time", clock):
        return decide(claimed, seconds=steps / STEPS_PER_SECOND, **options)


def outcome(claimed, steps=20_000, **options):
    """What the provers say. If that is proved or refuted, the kernel must agree."""
    found = decided(claimed, steps, **options)
    if found.outcome in ("proved", "refuted"):
        assert accepted(found.certificate, claimed, found.outcome)
    return found.outcome


def blind():
    """Samples discard most false goals before a rule sees them, which would hide a faulty rule."""
    return patch.object(Region, "samples", lambda self: iter(()))
