"""The words and numbers of a date, in the languages that the LMSs speak."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from gradeline.gradebook.intake.table import fold

_LANGUAGES = (
    "af ar bg bs ca cs cy da de de_AT el es es_MX et eu fi fr fr_CA ga gl he hi hr hu id is it ja "
    "ko lt lv mk ms nb nl nn pl pt pt_PT ro ru sk sl sq sr sr_Latn sv tr uk vi zh zh_Hant"
)
_FILLERS = {
    *("at", "of", "on", "st", "nd", "rd", "th", "t", "h", "hrs"),
    *("à", "às", "alle", "kl", "klo", "om", "ore", "uhr", "um", "uur"),  # Babel lacks these
}
_EARLIEST_SHORT_YEAR = 20  # so that 13/02/27 is not read as a day in 2013


class Vocabulary(NamedTuple):
    months: dict[str, int]
    afternoon: dict[str, int]  # the words for AM (0) and PM (1)
    others: frozenset[str]  # weekdays, and words such as "de" that say nothing


class DateWords(NamedTuple):
    month: int | None = None
    afternoon: int | None = None


def read_words(text: str) -> set[DateWords]:
    """What the words say, in each language that has them all. English goes first."""
    words = [word for word in _words(text) if word not in _FILLERS]
    if not words:
        return {DateWords()}
    for languages in (["en", "en_GB"], _LANGUAGES.split()):
        if found := {meaning for code in languages if (meaning := _meaning(words, code))}:
            return found
    return set()


def possible_dates(text: str, month: int | None) -> set[date]:
    """Each date that the numbers can mean. With dots between them, the day comes first."""
    numbers = re.findall(r"\d+", text)
    if month:
        numbers.append(str(month))
        orders = ["dym", "ydm"] if len(numbers[0]) == 4 else ["dym"]
    elif numbers and len(numbers[0]) == 4:
        orders = ["ymd"]
    else:
        orders = ["dmy"] if re.search(r"\d\. ?\d+\. ?\d", text) else ["dmy", "mdy", "ymd"]
    dates = set()
    for order in orders if len(numbers) == 3 else []:
        year, month, day = (int(numbers[order.index(part)]) for part in "ymd")
        year += 2000 if _EARLIEST_SHORT_YEAR <= year < 100 else 0
        with suppress(ValueError, OverflowError):
            dates |= {date(year, month, day)} if 2000 <= year < 2200 else set()
    return dates


def _meaning(words: list[str], language: str) -> DateWords | None:
    known = _vocabulary(language)
    if not all(w in known.months or w in known.afternoon or w in known.others for w in words):
        return None
    named = [word for word in words if word in known.months]
    # In Spanish, "mar" is both Tuesday and March.
    months = {known.months[w] for w in [w for w in named if w not in known.others] or named}
    halves = {known.afternoon[word] for word in words if word in known.afternoon}
    if len(months) > 1 or len(halves) > 1:
        return None
    return DateWords(next(iter(months), None), next(iter(halves), None))


@cache
def _vocabulary(language: str) -> Vocabulary:
    from babel import Locale

    locale = Locale.parse(language)
    months = list(_names(locale.months))
    halves = [(int(key == "pm"), w) for key, w in _names(locale.day_periods) if key in ("am", "pm")]
    patterns = [*locale.date_formats.values(), *locale.datetime_formats.values()]
    literals = " ".join(re.findall(r"'([^']*)'", " ".join(map(str, patterns))))
    named = _unique(months)
    others = {word for _, word in months if word not in named}
    others |= {word for _, word in _names(locale.days)} | set(_words(literals))
    # An AM that does not follow the time is no AM: in German it means "on".
    afternoon = {word: half for word, half in _unique(halves).items() if word not in ("am", "pm")}
    return Vocabulary(named, afternoon, frozenset(others))


def _names(table: Mapping[str, Any]) -> Iterable[tuple[Any, str]]:
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for key, name in table[context][width].items():
                yield from ((key, word) for word in _words(name))


def _unique(pairs: Iterable[tuple[int, str]]) -> dict[str, int]:
    """The words that have one meaning."""
    meanings = defaultdict(set)
    for meaning, word in pairs:
        meanings[word].add(meaning)
    return {word: found.pop() for word, found in meanings.items() if len(found) == 1}


def _words(text: str) -> list[str]:
    return fold(re.sub(r"\d+[年月日년월일]?", " ", text)).split()
