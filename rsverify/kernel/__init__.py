"""Accepts or rejects a certificate. This is all that `proved` trusts, with `terms.term`, Python and Arb.

Read it in this order: `forms` (algebra), `facts`, `rules` (the inference rules), `statements` (what must be
derived), `witnesses` and `certificates`. `intervals` and `series` compute for three of the rules.
"""
