"""An MDP as a Gymnasium environment. Importing this needs the `gym` extra."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from rsverify.errors import InputError
from rsverify.mdp.model import MDP


class Environment(gymnasium.Env):
    """States and actions are positions in `mdp.states` and `mdp.actions`. `info` has step and action_mask."""

    def __init__(self, mdp: MDP, *, observe_step: bool = False) -> None:
        self.mdp = mdp
        self.observe_step = observe_step
        self.action_space = gymnasium.spaces.Discrete(len(mdp.actions))
        self.observation_space = (
            gymnasium.spaces.MultiDiscrete([mdp.horizon + 1, len(mdp.states)])
            if observe_step
            else gymnasium.spaces.Discrete(len(mdp.states))
        )
        arguments = {"mdp": mdp, "observe_step": observe_step}
        self.spec = EnvSpec("rsverify/MDP-v0", f"{__name__}:Environment", kwargs=arguments)
        self._step, self._state = mdp.horizon, 0

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        states, probabilities = zip(*self.mdp.start, strict=True)
        self._step, self._state = 0, states[self._draw(probabilities)]
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        if self._step == self.mdp.horizon:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset() first")
        if not self.action_space.contains(action):
            raise InputError(f"the action is {action!r}; pass a position below {len(self.mdp.actions)}")
        choices = self.mdp.tables[self._step][self._state]
        outcomes = choices[int(action)] or next(filter(None, choices))
        _, self._state, reward = outcomes[self._draw([outcome.probability for outcome in outcomes])]
        self._step += 1
        return self._observation(), float(reward), self._step == self.mdp.horizon, False, self._info()

    def _draw(self, probabilities: Sequence[Fraction]) -> int:
        rest = self.np_random.random()
        for position, probability in enumerate(probabilities):
            rest -= float(probability)
            if rest < 0:
                return position
        return len(probabilities) - 1

    def _observation(self) -> Any:
        return np.array([self._step, self._state]) if self.observe_step else self._state

    def _info(self) -> dict:
        choices = self.mdp.tables[min(self._step, self.mdp.horizon - 1)][self._state]
        return {"step": self._step, "action_mask": np.array(list(map(bool, choices)), dtype=np.int8)}
