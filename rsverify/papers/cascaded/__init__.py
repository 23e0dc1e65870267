"""Fei and Xu, "Cascaded Gaps: Towards Gap-Dependent Regret for Risk-Sensitive Reinforcement Learning"."""
