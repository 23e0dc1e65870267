"""The simplex method of Nelder and Mead.

SciPy has it, but each search runs in a new process, where importing SciPy takes longer than most proofs.
"""

from collections.abc import Callable, Sequence

Coordinates = Sequence[float]

_STEPS_PER_COORDINATE = 65
_SMALLEST_SIMPLEX = 1e-13


def descend(height: Callable[[Coordinates], float], start: Coordinates, stride: float) -> Coordinates:
    """A low point near `start`. The descent stops as soon as the height is negative."""

    def corner(place: Coordinates) -> tuple[float, Coordinates]:
        return height(place), place

    def along(origin: Coordinates, target: Coordinates, share: float) -> tuple[float, Coordinates]:
        return corner([u + share * (v - u) for u, v in zip(origin, target, strict=True)])

    size = len(start)
    simplex = [corner([u + stride * (i == j) for j, u in enumerate(start)]) for i in range(size + 1)]
    for _ in range(_STEPS_PER_COORDINATE * size):
        simplex.sort()
        (lowest, best), (highest, worst) = simplex[0], simplex[-1]
        if lowest < 0 or max(abs(u - v) for u, v in zip(best, worst, strict=True)) < _SMALLEST_SIMPLEX:
            break
        centre = [sum(place[j] for _, place in simplex[:-1]) / size for j in range(size)]
        reflected = along(centre, worst, -1)
        if reflected[0] < lowest:
            simplex[-1] = min(reflected, along(centre, worst, -2))
        elif reflected[0] < simplex[-2][0]:
            simplex[-1] = reflected
        else:
            contracted = along(centre, worst, -0.5 if reflected[0] < highest else 0.5)
            if contracted[0] < min(reflected[0], highest):
                simplex[-1] = contracted
            else:
                simplex[1:] = [along(best, place, 0.5) for _, place in simplex[1:]]
    return min(simplex)[1]
