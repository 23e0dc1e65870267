"""RSVI, RSQ, RSVI2 and RSQ2 in mpmath: the reference that every other implementation is compared with."""

from rsverify.agents import rules
from rsverify.agents.protocol import Agent, Spec
from rsverify.agents.reference import ReferenceAgent, reference_agent
from rsverify.agents.variants import VARIANTS, Variant

__all__ = ["VARIANTS", "Agent", "ReferenceAgent", "Spec", "Variant", "reference_agent", "rules"]
