"""The paper's three kinds of leakage and three kinds of noise (Section 3.1.1), as people type them.

Capitals matter wherever a form is also ordinary English: `Fe` and `NTs` count, `fe` and `nts` do not. Every repetition
is either bounded or ends its rule, so that the time taken is linear in the length of the text.
"""

import re
from collections.abc import Mapping, Sequence

LEAKAGE = ("direct", "trait", "cross_theory")
KINDS = (*LEAKAGE, "short", "garbled", "link")
MIN_WORDS = 100

_ADDRESS_OR_FILE = (
    r"(?<![.@-])[\w-]{1,80}+(?=\.\w)(?:\.[\w-]{1,40}){0,3}\."  # up to four names, each with a dot after it
    r"(?:"
    r"(?:com|org|net|edu|gov|co\.uk)\b(?:/[^\s<>]*)?"  # example.com, with or without a path
    r"|[a-z]{2}/\w[^\s<>]*"  # a country's ending needs a path, as in youtu.be/x
    r"|(?i:jpe?g|png|gifv?|bmp|webp|webm|mp[34]|avi|mov|wav|pdf)\b"
    r")"
)
_FUNCTION = r"[nstf][ei]"  # a cognitive function, such as Ni or Fe
_FUNCTIONS_ALONE = (
    r"(?<!(?i:sci|.wi|.hi|.lo)[-\s])(?<!Santa\s)(?<!Semper\s)(?<!\d\s)"  # not Sci-Fi, Wi-Fi, Santa Fe or 1080 Ti
    r"(?:[NSTF][ei]){1,4}\b"  # Fe, or a stack such as NiTe
    r"(?<!Fifi)(?<!Nene)"
    r"(?![-\s](?i:yo|amo|quiero|habla|se[nñ]or\w*|vous|tu|pas)\b|,\s(?i:se[nñ]or)|['’]er)"  # not Te amo or Ne'er
)
_TYPE_WITH_AN_X = (
    r"(?i:(?!x{3}|[ei]xxx|ext)[eix][snx][tfx][jpx]s?\b)"  # INxP, xNTJ
    r"|[EIx][Xx][SNTFXx][JPXx]s?\b(?<!xxxx)(?<!xXXX)(?<!xXxX)"  # ExTP and Ixxx, which need their capitals
)
_INSTINCT = r"s[xpo]"  # of the enneagram
_HUMOUR = r"(?:choleric|phlegmatic|sanguine|melancholic)"
_STRUCK_KEYS = (
    r"(?=\w{7})(?i:"
    r"(?=[a-z]{0,30}?[b-df-hj-np-tv-xz]{7})"  # seven consonants in a row
    r"(?![a-z]{0,40}(?P<key>[a-z])(?P=key){2})"  # but no letter three times, as in `hmmmmm` or `pfffft`
    r"[a-z]+)"
)
_RUN_OF_MARKS = (
    r"(?=[^\w\s]{0,8}[#$%&@^~][^\w\s]{0,8}?[#$%&@^~])"  # two marks that prose seldom has
    r"(?!(?P<mark>.)(?P=mark){2})"  # but not one mark repeated, as in a ruled line
    r"[!-/:-@\[-^`{-~]{8,}"
)
_STREET = "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Court|Ct|Way|Place|Square|Terrace"
_STREET_ADDRESS = (
    r"\b\d{1,5}[A-Za-z]?,? "  # the house's number
    r"(?:(?:[A-Z][\w.'-]{0,30}|\d{1,3}(?:st|nd|rd|th)) ){1,3}"  # the street's name, such as Baker or 5th
    rf"(?i:{_STREET})\b"
)

# Rules that begin at the start of a word, tried in this order.
_AT_A_WORD = {
    "link": [r"(?i:www\.[^\s<>]+)", _ADDRESS_OR_FILE],
    "trait": [
        r"(?i:(?:intro|extr[ao])verted\s(?:thinking|feeling|sensing|sensation|intuition))",
        r"(?i:(?:cognitive|dominant|auxiliary|tertiary|inferior|jungian)\sfunctions?\b|function(?:al)?\sstack)",
        # ni-te, fe-dom
        rf"(?i:{_FUNCTION}(?:\s?[-/>+]\s?{_FUNCTION})+\b|{_FUNCTION}[-\s]?(?:dom(?:inant)?|aux|user)s?\b)",
        rf"(?i:(?:dom|dominant|aux|auxiliary|tert|tertiary|inferior)[-\s]{_FUNCTION}\b)",  # inferior se
        _FUNCTIONS_ALONE,
    ],
    "direct": [
        r"(?i:[ei][sn][tf][jp])(?:-[ATat]\b|[a-zA-Z]*)",  # INFP, infps, ENFP-A, INTJness
        _TYPE_WITH_AN_X,
        r"(?:[EI][SN][*_?][JP]|[EI][*_?][TF][JP]|[EI][SN][TF][*_])",  # IN*P
        r"(?<!['’])(?<!Windows\s)(?:NTs?|NFs?|SJs?|SPs|[TFN][JP]s|[SN][TF][JP]s?|[EI][NS]Fs?)\b",  # part of a type
        r"(?i:(?:intro|extr[ao]|ambi)ver[ts]\w*)",
        r"(?i:mbti\w*|me?yers?[-\s&/]{0,3}brigg\w*|16\s?personalities|keirsey\w*|intuitives\b|perceivers?\b|judgers?\b)",
        r"iNtuit\w+",
    ],
    "cross_theory": [
        r"[1-9][wW][1-9]\b",  # an enneagram type with its wing, such as 4w5
        rf"(?i:enn?eagram\w*|tri-?types?\b|socionic\w*|{_INSTINCT}/{_INSTINCT}\b|type\s[3-9]s?\b|hexaco\b)",
        r"(?i:big\s(?:five|5)\b|five[-\s]factor|neuroticism|agreeableness|conscientiousness|openness\sto\sexperience)",
        rf"(?i:{_HUMOUR}[-/\s]{_HUMOUR})",
        r"[RS][LC][OU][AE][IN]\b(?<!SLOAN)",  # a Big Five result in letters, such as RCUAI
    ],
    "garbled": [
        r"(?=\w{24})(?=[A-Za-z]{0,30}\d)(?=\d{0,30}[A-Za-z])[A-Za-z\d]{24,}",  # ids and hashes
        _STRUCK_KEYS,
    ],
}
# Rules that may begin anywhere, since people glue these to the word before.
_ANYWHERE = {
    "link": [
        r"[hH][tT]{2}[pP][sS]?://[^\s<>]*",
        r"\[/?(?i:url|img|video|youtube|attach|media)(?:=[^\]\s]{0,300})?\]",  # a forum's tag
    ],
    "direct": [r"(?<![A-Z])[EI][SN][TF][JP]s?"],
    "garbled": [
        # UTF-8 that was read as Windows-1252, and characters that were lost on the way.
        r"(?:â€.?|ðŸ.{0,2}|[ÃÂ][\x80-\xbf]|[\ufffd\x00-\x08\x0e-\x1f])+",
        _RUN_OF_MARKS,
    ],
}
_ANYWHERE_STARTS = r"[hH][tT]|[^a-zA-Z\s]|[EI]"  # how each of those begins, so that most places are passed over quickly
# What anonymising finds by its form alone, under the name of its marker. Names and places need a model.
_PERSONAL = {
    "EMAIL": [r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"],
    "HANDLE": [
        r"(?<![\w@])@\w{2,}",
        r"(?<![\w/])/?u/[\w-]{3,}",  # on Reddit
    ],
    "ADDRESS": [
        _STREET_ADDRESS,
        r"\b(?:\d{1,3}\.){3}\d{1,3}\b",  # an IP address
        r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b",  # a British postcode
    ],
    "PHONE": [
        r"\+\d(?:[ .()-]{0,2}\d){8,14}\b",  # with a country's code
        r"(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b",  # North American
    ],
}


def _any_of(rules: Mapping[str, Sequence[str]], suffix: str = "") -> str:
    """The rules as one pattern, with a named group for each kind. No two groups may share a name, hence `suffix`."""
    groups = []
    for kind, forms in rules.items():
        any_form = "|".join(forms)
        groups.append(f"(?P<{kind}{suffix}>{any_form})")
    return "|".join(groups)


# A match's `lastgroup`, less its final digit, is its kind. One pass means that a type code in a link is just a link.
PATTERN = re.compile(rf"\b(?=\w)(?:{_any_of(_AT_A_WORD, '1')})|(?={_ANYWHERE_STARTS})(?:{_any_of(_ANYWHERE, '2')})")
PERSONAL = re.compile(_any_of(_PERSONAL))
TYPE_CODE = re.compile(r"(?i:\b[ei][sn][tf][jp])|(?<![A-Z])[EI][SN][TF][JP]")
