"""Statements and accepted proofs as a person would write them. Nothing here decides a verdict."""
