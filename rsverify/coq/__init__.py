"""Write a certificate as a file that the Coq proof assistant checks.

Coq checks everything but that the theorem is the one meant, so only `statements` and `refutations` word it.
Read in this order: `expressions`, `statements`, `scopes`, `normalising`, `steps` and `exporting`. The lemmas
that every file draws on are in `library/`.
"""

from rsverify.coq.exporting import to_coq

__all__ = ["to_coq"]
