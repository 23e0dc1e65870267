"""Text for pdflatex, in the fonts that every installation has. Whatever it holds, it stays text."""

import re
import unicodedata

from rsverify.terms.names import GREEK

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "#%&_"},
    **{mark: f"${mark}$" for mark in "<>|"},
    **{"{": r"$\{$", "}": r"$\}$", "\\": r"$\backslash$", "$": r"\symbol{36}", "^": r"\^{}", "~": r"\~{}"},
    **{'"': "''", "`": "`{}", "[": "{[}", "*": "{*}", "-": "-{}", "<=": r"$\le$", ">=": r"$\ge$"},
    **{"\u2264": r"$\le$", "\u2265": r"$\ge$", "\u2013": "--", "\u2014": "---"},
    **{"\u2018": "`{}", "\u2019": "'", "\u201c": "``", "\u201d": "''"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030b\u0327", "`'^~\"Hc", strict=True))
_SPECIAL = r"<=|>=|[^A-Za-z0-9.,;:!?'()\]+=/@]"
_GREEK = "|".join(sorted(GREEK))
_NAMES = rf"(?<![A-Za-z])(?:{_GREEK}|sqrt(?=\())(?![A-Za-z])"
_SYMBOLS = _NAMES + r"|\^(?:[0-9]+|\w+|\*|\([\w+/-]+\))|(?<=\w)_[^\W_]{1,6}(?![^\W_])|^-$"
_LONGEST_WORD, _WORDS_IN_A_LINE = 24, 16


def escaped(text: str, *, sets_symbols: bool = False) -> str:
    """With `sets_symbols`, names such as beta, H^2 and p_1 are set as they are meant."""
    quoted = re.sub("(?<!\\S)[\"'](?=\\w)", lambda match: "\u201c" if match[0] == '"' else "\u2018", text)
    words = (_word(word, sets_symbols) for word in re.split(r"\s+", quoted))
    # TeX reads only so much of one line.
    return "".join(word + (" " if k % _WORDS_IN_A_LINE else "\n") for k, word in enumerate(words, 1))[:-1]


def _word(word: str, sets_symbols: bool) -> str:
    if len(word) > _LONGEST_WORD and not (sets_symbols and re.search(_SYMBOLS, word)):
        return "\\allowbreak%\n".join(_word(piece, False) for piece in re.findall(".{1,8}", word))
    pattern = f"({_SYMBOLS})|{_SPECIAL}" if sets_symbols else f"(?!)()|{_SPECIAL}"
    return re.sub(pattern, lambda match: _symbol(match[0]) if match[1] else _character(match[0]), word)


def _symbol(name: str) -> str:
    if name[0] in "^_":
        script = _word(name[1:].strip("()"), True)
        return f"${name[0]}{{\\text{{{script}}}}}$"
    return {"sqrt": r"$\surd$", "-": "$-$"}.get(name, f"$\\{name}$")


def _character(mark: str) -> str:
    if mark in _ESCAPES:
        return _ESCAPES[mark]
    base, *accents = list(unicodedata.normalize("NFD", mark))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    script, _, name = unicodedata.name(mark, "").replace("LAMDA", "LAMBDA").partition(" LETTER ")
    letter = {"GREEK SMALL": name.lower(), "GREEK CAPITAL": name.title()}.get(script)
    return f"$\\{letter}$" if letter in GREEK else f"{{[}}U+{ord(mark):04X}]"
