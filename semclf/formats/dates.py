"""Reads a note's date, however it is spelt, and never guesses."""

import datetime
from contextlib import suppress
from functools import lru_cache

from semclf.errors import RecordError, SemclfError

_ABSENT = {"", "-", "na", "n/a", "nan", "nat", "none", "null", "unknown", "\\n"}
_LEAP_YEARS = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3)


def read_date(value: object, order: str | None = None) -> datetime.date | None:
    """`order` is `mdy` or `dmy`, for the dates that could be either."""
    if isinstance(value, datetime.date):
        return value.date() if isinstance(value, datetime.datetime) else value
    return None if value is None else _spelt(str(value).strip().removesuffix(".0"), order)


@lru_cache(4096)
def _spelt(text: str, order: str | None) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(text).date()
    if text.lower() in _ABSENT:
        return None
    try:
        month_first, day_first = _parse(text, False), _parse(text, not text[:4].isdigit())
    except (ValueError, ArithmeticError):
        raise RecordError("its date is not a whole date. Correct it, or give --date-column ''") from None
    if month_first != day_first and order is None:
        raise SemclfError("its date could be month first or day first. Give --date-order mdy or dmy.")
    return day_first if order == "dmy" else month_first


def _parse(text: str, day_first: bool) -> datetime.date:
    from dateutil import parser

    spelling = parser.parserinfo(day_first)
    spelling.convertyear = _year  # type: ignore[method-assign]
    # The library fills a missing part from the default, so two defaults show whether one was missing.
    (date,) = {parser.parse(text, spelling, default=default, ignoretz=True).date() for default in _LEAP_YEARS}
    return date


def _year(year: int, century_specified: bool = False) -> int:
    """POSIX's reading of two digits. The library's own depends on today's date."""
    return year if year > 99 else year + (1900 if year >= 69 else 2000)
