"""HTML tags in scraped posts. A tag is no word, and the words on either side of it are two."""

import re

_ENDS_A_LINE = "br|hr|p|div|li|[ou]l|t[rdh]|h[1-6]|blockquote"
_ASIDE = r"(?<!\S<)(?<!/)[a-z]+>(?!\S)"  # people write `<sigh>` between spaces, and mean the word
_TAG = re.compile(
    rf"""
    </?
    (?i: ({_ENDS_A_LINE}) | (?!{_ASIDE}) [a-z][a-z:-]*+ )  # its name
    (?: \s++ [\w:-]++ = [^<>]*+ | \s*+ /? )  # attributes, or else perhaps a closing slash
    >
    """,
    re.VERBOSE,
)


def untagged(text: str) -> str:
    """The text with each tag blanked out, so that every word stays at its position. `<br>` and its like end a line."""
    return _TAG.sub(_blank, text)


def _blank(tag: re.Match[str]) -> str:
    ending = "\n" if tag[1] else ""
    return ending.rjust(len(tag[0]))
