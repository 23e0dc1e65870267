"""Slightly too strong versions of the statements that hold. The same machinery must refute each."""
