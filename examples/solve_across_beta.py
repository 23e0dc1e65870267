"""How does the best way to swim the river change with the attitude to risk?

python solve_across_beta.py [MDP_FILE]
"""

import sys
from pathlib import Path

from rsverify import load_mdp, solve

mdp = load_mdp(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("riverswim.csv"), horizon=20)

print(f"{'beta':>6}  {'value':<24} first action in each state")
for beta in ("-50", "-5", "-1", "0", "1e-12", "1", "50"):
    solution = solve(mdp, beta)
    choices = ("|".join(mdp.actions[action] for action in tied) for tied in solution.optimal_actions[0])
    print(f"{beta:>6}  {solution.value.decimal(20):<24}", *choices)
