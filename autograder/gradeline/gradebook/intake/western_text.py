"""Tells text in Windows-1252, which Excel's plain "CSV" is in the West, from other code pages."""

import re

# French, German, Spanish, Portuguese, Italian, Dutch, Swedish and Finnish, Danish and Norwegian
_ALPHABETS = [
    "àâçéèêëîïôùûüœ",
    "äöüß",
    "áéíñóúü",
    "áàâãçéêíóôõú",
    "àèéìòù",
    "éèëïöü",
    "åäöé",
    "åæøé",
]
_ONE_LETTER_WORDS = "àåèéó"
_LETTER = r"[^\W\d_²³¼½¾ºªµ]"
_WORD = re.compile(f"{_LETTER}+")
_SYMBOLS = "\xa0\u2018\u2019\u201a\u2013“”„«»—…•€£§°±\xd7÷·²³¼½¾ºªµ¿¡"
# What Central European letters and a Mac's accents turn into, and no Western language writes.
_MISREAD = re.compile(
    rf"""
    [ìò]{_LETTER} | (?<!s)ø[aeiu]                     # Czech
    | [ij]ê | êk | œ(?![iu]) | {_LETTER}[¿¡£] | {_LETTER}{{2}}³  # Polish
    | õ(?!e) | (?<![hmç])ã(?![oe])                    # Hungarian, Romanian
    | {_LETTER}[\u2018\u201a\u2013“”„«»•€§°±÷²³¼½¾ºª]{_LETTER} | {_LETTER}—{_LETTER}\b  # Mac Roman
    """,
    re.VERBOSE,
)


def as_western_text(data: bytes) -> str | None:
    """None unless each word, read as Windows-1252, could be one of a Western language."""
    text = data.decode("cp1252", errors="replace")
    symbols = (c for c in _WORD.sub("", text) if not c.isascii())
    is_plain = all(c in _SYMBOLS for c in symbols) and not _MISREAD.search(text.lower())
    words = _WORD.findall(text)
    if words and not re.search("[a-zA-Z]", text):
        return None
    return text if is_plain and all(word.isascii() or _is_western(word) for word in words) else None


def _is_western(word: str) -> bool:
    accented = [letter for letter in word.lower() if not letter.isascii()]
    if len(accented) == len(word):
        return len(word) == 1 and accented[0] in _ONE_LETTER_WORDS
    if not word.isupper() and any(c.isupper() and not c.isascii() for c in word[1:]):
        return False
    is_mostly_accents = re.search(r"[^a-zA-Z]{3}", word)
    return not is_mostly_accents and any(set(accented) <= set(letters) for letters in _ALPHABETS)
