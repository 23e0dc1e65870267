from rsverify import About, at_most, claim, samples


def small(id, right, **about):
    """A claim that is refuted if `right` is below 1, and tested otherwise."""
    return claim(id, About(**about), x=samples(1))(lambda x: at_most(x, right))
