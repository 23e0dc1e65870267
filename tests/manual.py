"""The pages of the manual, and the blocks of code on them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^(?:<!-- ([^>]*) -->\n+)?```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?",
    re.MULTILINE | re.DOTALL,
)


class Block(NamedTuple):
    note: str
    """The comment before it."""
    language: str
    code: str
    output: str
    """The block of text straight after it."""


def blocks(page):
    return [Block(*found) for found in BLOCK.findall(page.read_text())]
