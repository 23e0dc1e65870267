"""Where in the paper a step stands."""

from typing import Any

from rsverify.claims import About


def appendix_step(id: str, title: str, latex: str, **about: Any) -> tuple[str, About]:
    return f"cascaded.{id}", About(title=title, place="Appendix C.1", latex=latex, **about)
