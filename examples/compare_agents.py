"""Which agent learns a two-armed bandit soonest? Regret is computed from the model, not sampled."""

from statistics import mean, stdev

from rsverify import run
from rsverify.mdp.instances import tradeoff_bandit

mdp = tradeoff_bandit(horizon=3, base="1/4", gap="1/2", swapped=True)

for beta in (1, -1):
    for agent in ("rsvi", "rsvi2", "rsq-repaired", "rsq2-repaired"):
        runs = [run(mdp, agent, beta=beta, episodes=200_000, seed=seed) for seed in range(5)]
        regrets = [each.regret for each in runs]
        print(f"beta {beta:>2}  {agent:<14} regret {mean(regrets):>6.0f} (deviation {stdev(regrets):.0f})")
    print(f"beta {beta:>2}  {'worst policy':<14} regret {runs[0].worst_regret:>6.0f}")
