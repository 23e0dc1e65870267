"""The quantities in the paper's Appendices B.2 and B.3, along a recorded run of RSVI2 or RSQ2."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from rsverify import simulation
from rsverify.arithmetic import Exact, Number, rational
from rsverify.claims import Relation, by_effort, vacuous, with_probability
from rsverify.papers.rsvi_terms import Terms
from rsverify.papers.runs import DELTA, Instance


def along_learner_runs(
    agent: str,
    instance: Instance,
    beta: Number,
    event: Callable[["LearnerTerms"], Relation],
    *,
    failure: Exact = DELTA / 2,
    episodes: int | None = None,
) -> Relation:
    """`event` fails with at most this probability, judged on the runs whose estimates leave the clip."""
    options: dict[str, Any] = {
        "beta": rational(beta),
        "delta": DELTA,
        "starts": instance.starts,
        "record": True,
    }

    def judged(seed: int) -> Relation:
        length = episodes or by_effort(2_000, 5_000, 30_000)
        terms = LearnerTerms(
            instance, simulation.run(instance.mdp, agent, episodes=length, seed=seed, **options)
        )
        noisy_steps = terms.is_off_clip[:, : max(terms.horizon - 1, 1)]
        return event(terms) if noisy_steps.any() else vacuous("the estimates sat at the clip")

    runs = by_effort(9, 9, 20) if rational(failure) < DELTA else by_effort(12, 12, 24)
    return with_probability(judged, at_least=1 - rational(failure), runs=runs)


class LearnerTerms(Terms):
    """Arrays by episode and step. Exponential values are signed so that they increase with the value."""

    def rising(self, values: np.ndarray) -> np.ndarray:
        """sign(beta) exp(beta v)."""
        return np.sign(self.beta) * np.exp(self.beta * values)

    @cached_property
    def reward_weights(self) -> np.ndarray:
        """psi-bar exp(beta R), where R is the reward before the step."""
        rewards = self.recording.rewards
        return np.exp(self.beta * (rewards.cumsum(axis=1) - rewards)) * (self.growth if self.beta < 0 else 1)

    def gaps(self, higher: np.ndarray, lower: np.ndarray) -> np.ndarray:
        """The difference of two values, normalised like a cascaded gap."""
        return self.reward_weights * (self.rising(higher) - self.rising(lower)) / abs(self.beta)

    def at_states(self, values: np.ndarray) -> np.ndarray:
        """The entries of the states that were met, with one past the last step."""
        values = np.broadcast_to(values, (self.episodes, *values.shape[1:]))
        return np.take_along_axis(values, self.recording.states[..., None], axis=2)[..., 0]

    @cached_property
    def estimates(self) -> np.ndarray:
        """Q^k of the pair played."""
        return self.on_path(self.q_values)

    @cached_property
    def worths(self) -> np.ndarray:
        """Q* of the pair played."""
        return self.on_path(np.broadcast_to(self.recording.optimal_q_values, self.q_values.shape))

    @cached_property
    def best_worths(self) -> np.ndarray:
        """V* of the state met."""
        return self.at_states(self.optimal_values)[:, :-1]

    @cached_property
    def policy_gaps(self) -> np.ndarray:
        return self.gaps(self.best_worths, self.at_states(self.played_values)[:, :-1])

    @cached_property
    def _excess_table(self) -> np.ndarray:
        return self.rising(self.values) - self.rising(self.played_values)

    @cached_property
    def exponential_excesses(self) -> np.ndarray:
        """exp(beta V^k) - exp(beta V^pi) at the state met, with a zero past the last step."""
        return self.at_states(self._excess_table)

    @cached_property
    def exponential_noises(self) -> np.ndarray:
        """The paper's zeta_{h+1}^k."""
        mean = self.on_path(self.mean_of_next(self._excess_table))
        return np.exp(self.beta * self.recording.rewards) * (mean - self.exponential_excesses[:, 1:])
