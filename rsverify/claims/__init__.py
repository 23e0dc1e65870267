"""Statements, evidence, provers and search."""
