"""Watch RSQ2 lose optimism after one rare transition, and its repair keep it on the same seeds."""

from rsverify import run
from rsverify.mdp.instances import clip_trap

for agent in ("rsq2", "rsq2-repaired"):
    runs = [run(clip_trap(), agent, beta="1/2", episodes=8000, seed=seed) for seed in range(40)]
    lost = [each for each in runs if each.first_v_violation]
    print(f"{agent}: V fell below V* in {len(lost)} of {len(runs)} runs")
    for each in lost[:3]:
        fall = each.first_v_violation
        print(f"  seed {each.seed}: by {fall.shortfall:.1e} at episode {fall.episode}, step {fall.step}")
