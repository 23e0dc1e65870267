"""Print the CPU seconds that one episode of rlberry-scool's UCBVI takes on the arrays in an .npz file.

simulator.py runs this with the Python of an environment that has rlberry-scool, whose pins differ from ours.
"""

import sys
import time

import numpy as np
from rlberry.envs import FiniteMDP
from rlberry.utils.logging import set_level
from rlberry_scool.agents import UCBVIAgent

EPISODES = 500

if __name__ == "__main__":
    set_level("ERROR")
    arrays = np.load(sys.argv[1])
    environment = FiniteMDP(arrays["rewards"], arrays["transitions"], initial_state_distribution=0)
    agent = UCBVIAgent(
        environment, horizon=int(arrays["horizon"]), stage_dependent=True, bonus_scale_factor=0.01
    )
    agent.fit(5)  # Compiles its planner.
    began = time.process_time()
    agent.fit(EPISODES)
    print((time.process_time() - began) / EPISODES)
