"""The agents by name, and the few choices in which they differ."""

from dataclasses import dataclass, replace
from fractions import Fraction

from rsverify.errors import InputError, notify

# 1/sqrt(2), rounded up. Hoeffding's and Weissman's inequalities give optimism from this constant on.
_ROOT_HALF = Fraction("0.7071067811865476")
_CLIP_FAULT = (
    "feeds the clipped estimate back into its average, so it can lose optimism for any bonus constant"
)


@dataclass(frozen=True, kw_only=True)
class Variant:
    name: str
    replans: bool
    """Value iteration over all data before each episode (RSVI), rather than one update a step (RSQ)."""
    bonus_decays: bool
    """The bonus spans the steps that are left (the paper), rather than the whole horizon (the slides)."""
    log_multiplier: int
    """The m of log(m SAT / delta)."""
    default_bonus_constant: Fraction
    averages_clipped: bool = False
    starts_at_zero_if_averse: bool = False


_RSVI = Variant(
    name="rsvi", replans=True, bonus_decays=False, log_multiplier=2, default_bonus_constant=_ROOT_HALF
)
_RSQ = replace(
    _RSVI,
    name="rsq",
    replans=False,
    log_multiplier=1,
    default_bonus_constant=Fraction(1),
    averages_clipped=True,
)
_RSQ2 = replace(_RSQ, name="rsq2", bonus_decays=True, log_multiplier=2, starts_at_zero_if_averse=True)

VARIANTS: dict[str, Variant] = {
    variant.name: variant
    for variant in (
        _RSVI,
        _RSQ,
        replace(_RSVI, name="rsvi2", bonus_decays=True),
        _RSQ2,
        replace(_RSQ2, name="rsq2-optimistic", starts_at_zero_if_averse=False),
        replace(_RSQ, name="rsq-repaired", averages_clipped=False),
        replace(_RSQ2, name="rsq2-repaired", starts_at_zero_if_averse=False, averages_clipped=False),
    )
}


def variant_named(name: str) -> Variant:
    if name.lower() not in VARIANTS:
        raise InputError(f"there is no agent {name!r}; choose from {', '.join(VARIANTS)}")
    return VARIANTS[name.lower()]


def announce_faults(variant: Variant, beta: Fraction) -> None:
    """Tell the user about to run `variant` of the faults it is known to have at this beta."""
    repair = f"{variant.name.partition('-')[0]}-repaired does not"
    if variant.starts_at_zero_if_averse and beta < 0:
        notify(f"{variant.name} starts at Q = 0 when beta < 0, so it can stop exploring; {repair}")
    if variant.averages_clipped:
        notify(f"{variant.name} {_CLIP_FAULT}; {repair}")
