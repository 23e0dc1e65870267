"""Check the theory and the implementations of risk-sensitive RL with the entropic risk measure."""

__version__ = "0.1.0"
