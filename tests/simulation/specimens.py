"""Small MDPs that between them use every part of the kernel's layout."""

from rsverify.mdp import build_mdp, instances

PLAIN = instances.random_mdp(states=3, actions=2, horizon=3, seed=1, step_dependent=True)

# Rewards depend on the outcome, a next state repeats, action sets differ and the start is random.
RAGGED = build_mdp(
    [
        (0, 0, 0, "1/4", "0.1"),
        (0, 0, 1, "1/4", "0.7"),
        (0, 0, 1, "1/2", "0.2"),
        (0, 2, 1, "1/3", 0),
        (0, 2, 2, "2/3", "0.55"),
        (1, 1, 0, "0.6", "0.3"),
        (1, 1, 2, "0.4", "0.8"),
        (2, 0, 2, 1, "0.35"),
        (2, 1, 0, "1/2", "0.9"),
        (2, 1, 0, "1/2", 0),
        (2, 2, 1, 1, "0.15"),
    ],
    horizon=3,
    start={0: "1/3", 2: "2/3"},
)

# More states than one vector holds.
WIDE = instances.random_mdp(states=11, actions=3, horizon=3, seed=2, successors=5)
