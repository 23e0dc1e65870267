"""The claims of the slides that proofs elsewhere lean on."""

RATE_CLAIMS = tuple(f"tradeoff.learning-rate{part}" for part in ("", ".squares", ".roots"))
"""What any proof of optimism for Q-learning uses."""
