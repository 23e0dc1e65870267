"""Draw inputs with Hypothesis, so that the seed alone decides them."""

import random
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from rsverify.claims.definition import Claim, drawn_domains
from rsverify.claims.domains import Domain, is_strategy
from rsverify.claims.finding import Status
from rsverify.claims.sampling import Inputs, needs
from rsverify.errors import InputError

_TRIES_TO_FIND = 300


class StopDrawing(BaseException):
    """Not an Exception, so that Hypothesis lets it through."""


class _ViolationError(Exception):
    pass


def draw_cases(
    claim: Claim, listed: list[Inputs], attempt: Callable[[Inputs], Status], *, examples: int, seed: int
) -> None:
    """Call `attempt` on `examples` inputs that meet the hypotheses, and on ever simpler violations."""
    import hypothesis
    from hypothesis import strategies as st

    drawn = {name: x.strategy() if isinstance(x, Domain) else x for name, x in drawn_domains(claim).items()}

    @hypothesis.seed(seed)
    @_settings(examples, "generate", "shrink")
    @hypothesis.given(st.data())
    def run(data: Any) -> None:
        inputs = dict(listed[data.draw(st.integers(0, len(listed) - 1))])
        for name, domain in drawn.items():
            inputs[name] = data.draw(_strategy(domain, inputs))
        try:
            status = attempt({name: inputs[name] for name in claim.domains})
        except InputError as error:
            raise StopDrawing(error) from None
        hypothesis.assume(status is not Status.SKIPPED)
        if status is Status.VIOLATED:
            raise _ViolationError

    try:
        with _isolated(), suppress(_ViolationError, hypothesis.errors.Unsatisfiable, hypothesis.errors.Flaky):
            run()
    except StopDrawing as stop:
        if stop.args:
            raise stop.args[0] from stop.args[0].__cause__
    except Exception as error:
        raise InputError(f"the domains of {claim.id} raised {type(error).__name__}: {error}") from error


def unconfirmed(claim: Claim, inputs: Inputs) -> list[str]:
    """The variables with a strategy for a domain that is not known to hold their value."""
    return [
        name
        for name, domain in drawn_domains(claim).items()
        if not isinstance(domain, Domain) and not _can_draw(_strategy(domain, inputs), inputs[name])
    ]


def _can_draw(strategy: Any, value: Any) -> bool:
    import hypothesis
    from hypothesis.internal.conjecture.data import ConjectureData

    if hasattr(strategy, "sampler"):
        with suppress(TypeError, IndexError):
            return value in strategy.sampler
        return False
    with _isolated():
        # Hypothesis has no public test of membership, but can work out the choices behind plain values.
        with suppress(Exception, hypothesis.errors.StopTest):
            if ConjectureData.for_choices(strategy._invert(value)).draw(strategy) == value:
                return True
        with suppress(Exception):
            settings = _settings(_TRIES_TO_FIND, "generate")
            hypothesis.find(strategy, lambda x: x == value, settings=settings, random=random.Random(0))
            return True
    return False


def _strategy(domain: Any, earlier: Mapping[str, Any]) -> Any:
    if is_strategy(domain):
        return domain
    return domain(**{name: earlier[name] for name in needs(domain) if name in earlier})


def _settings(examples: int, *phases: str) -> Any:
    import hypothesis

    return hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase[phase] for phase in phases],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )


@contextmanager
def _isolated() -> Iterator[None]:
    """Keep Hypothesis from writing in the user's folder, and from drawing constants out of loaded modules.

    It reads those of every module outside site-packages, which differ between a wheel and a checkout. No
    setting turns that off.
    """
    from hypothesis import configuration
    from hypothesis.internal.conjecture import providers

    home = configuration.storage_directory(intent_to_write=False).path
    find_constants = providers._get_local_constants
    with tempfile.TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        providers._get_local_constants = providers.Constants
        providers.CONSTANTS_CACHE.cache.clear()
        try:
            yield
        finally:
            providers._get_local_constants = find_constants
            configuration.set_hypothesis_home_dir(home)
