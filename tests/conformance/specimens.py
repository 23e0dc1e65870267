"""Every specimen, by its description."""

from tests.conformance import (
    correct_agents,
    designed_agents,
    faulty_agents,
    other_specimens,
    solver_specimens,
    subtle_specimens,
)

RIGHT_AGENTS = (
    correct_agents.CORRECT_AGENTS
    | subtle_specimens.ODD_AGENTS
    | other_specimens.OTHER_AGENTS
    | designed_agents.CLIPPING_AGENTS
)
WRONG_AGENTS = (
    faulty_agents.FAULTY_AGENTS | subtle_specimens.SUBTLE_AGENTS | other_specimens.OTHER_FAULTY_AGENTS
)
RIGHT_SOLVERS = (
    solver_specimens.CORRECT_SOLVERS | subtle_specimens.ODD_SOLVERS | other_specimens.OTHER_SOLVERS
)
WRONG_SOLVERS = (
    solver_specimens.FAULTY_SOLVERS | subtle_specimens.SUBTLE_SOLVERS | other_specimens.OTHER_FAULTY_SOLVERS
)
