"""Write a trace as a user's program would, without rsverify."""

import json
import random
from types import SimpleNamespace

from tests.conformance.textbook import TEXTBOOK


def write_trace(path, name="rsvi2", *, agent=None, with_q=True, **changes):
    spec = {"states": 3, "actions": 2, "horizon": 4, "episodes": 30, "beta": 0.5, "delta": 0.1}
    spec |= {"bonus_constant": 0.01} | changes
    learner, draw = (agent or TEXTBOOK[name])(SimpleNamespace(**spec)), random.Random(0).randrange
    with path.open("w") as file:
        print(json.dumps({"format": "rsverify-trace", "version": 1, "agent": name} | spec), file=file)
        for episode in range(spec["episodes"]):
            state = 0
            for step in range(spec["horizon"]):
                action, to = int(learner.act(step, state)), draw(spec["states"])
                reward = (8 * state + action) / 32
                move = {"episode": episode, "step": step, "state": state, "action": action}
                move |= {"reward": reward, "next_state": to} | (
                    {"q": list(learner.Q[step][state])} if with_q else {}
                )
                print(json.dumps(move), file=file)
                learner.observe(step, state, action, reward, to)
                state = to
        print(json.dumps({"transitions": spec["episodes"] * spec["horizon"]}), file=file)
    return path
