"""The optimal policies across a range of beta.

In `rsverify.planning` the function `front` hides this package's name, so use `from ... import` on it.
"""
