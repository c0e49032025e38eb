"""Plain text in LaTeX: how to write it so that it stays text, and how wide it is."""

import re
import unicodedata
from functools import cache

import matplotlib
from matplotlib.font_manager import get_font

# What LaTeX needs in place of each character that it would misread, or that its text fonts lack.
_COMMANDS = {
    "&": r"\&",
    "%": r"\%",
    "$": r"\$",
    "#": r"\#",
    "_": r"\_",
    "{": r"\{",
    "}": r"\}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    # These would be read as options of the line break before them, and a backtick can join the sign before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": "{`}",
    # Dashes and quotation marks
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "′": "'",
    "“": "``",
    "”": "''",
    # Mathematical signs and Greek letters
    "−": "$-$",
    "²": "$^2$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "→": r"$\to$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "δ": r"$\delta$",
    "η": r"$\eta$",
    "θ": r"$\theta$",
    "κ": r"$\kappa$",
    "λ": r"$\lambda$",
    "μ": r"$\mu$",
    "ρ": r"$\rho$",
    "σ": r"$\sigma$",
    "τ": r"$\tau$",
    "χ": r"$\chi$",
    "Δ": r"$\Delta$",
}
_TRANSLATION = str.maketrans(_COMMANDS)

# pdfLaTeX's default fonts have those characters, ASCII, and all but a few of the accented Latin letters.
_ASCII_AND_LATIN = " -~À-žȘ-ț"  # ranges, as a regular expression writes them
_LACKING_LATIN = "ÐÞðþ÷ĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų"
_WITH_COMMANDS = re.escape("".join(_COMMANDS))
_UNSETTABLE = re.compile(f"[^{_ASCII_AND_LATIN}{_WITH_COMMANDS}]|[{_LACKING_LATIN}]")

_OPENING_QUOTE = re.compile(r'(?<![^ (])"')  # at the start, or after a space or a bracket
_BETWEEN_HYPHENS = re.compile("(?<=-)(?=-)")
_LONGEST_WHOLE_WORD = 16  # ems
_AS_WIDE_AS_PLUS = "<>|\\{}_−±↑↓†"  # TeX takes these from other fonts


def settable(text: str) -> str:
    """The text on one line. A character that pdfLaTeX has no glyph for is given by its code, as in `(U+1F600)`."""
    line = " ".join(text.replace("…", "...").split())
    line = unicodedata.normalize("NFC", line)
    line = _OPENING_QUOTE.sub("“", line)  # TeX does not turn quotation marks itself
    line = line.replace('"', "”")
    return _UNSETTABLE.sub(lambda found: f"(U+{ord(found[0]):04X})", line)


def escape(text: str) -> str:
    """LaTeX that prints this text. Two hyphens are kept from becoming a dash."""
    parts = _BETWEEN_HYPHENS.split(settable(text))
    return "{}".join(part.translate(_TRANSLATION) for part in parts)


def paragraph(text: str) -> str:
    """As `escape`, for running text. A word that may be longer than a line can break after any character."""
    words = []
    for word in settable(text).split():
        if ems(word) > _LONGEST_WHOLE_WORD:
            words.append(r"\allowbreak{}".join(escape(character) for character in word))
        else:
            words.append(escape(word))
    return " ".join(words)


def ems(text: str) -> float:
    """The width in Computer Modern, which is LaTeX's default font and is wider than the venues' Times."""
    return sum(map(_advance, text))


@cache
def _advance(character: str) -> float:
    """From matplotlib's copy of that font. A sign that TeX takes from another font counts as a + or as a W."""
    letter = unicodedata.normalize("NFD", character)[0]  # without its accent
    if letter.isascii() and not letter.isprintable():  # the font has no glyph for a line break or a tab
        letter = " "
    elif character in _AS_WIDE_AS_PLUS:
        letter = "+"
    elif letter in _AS_WIDE_AS_PLUS or not letter.isascii():
        letter = "W"
    font = get_font(f"{matplotlib.get_data_path()}/fonts/ttf/cmr10.ttf")
    font.set_size(1, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16  # FreeType counts in 65,536ths
