"""Reads the time stamps of HL7 v2, C-CDA and FHIR."""

import datetime
import re

from semclf.formats.dates import read_date, read_time


def read_stamp(stamp: str) -> tuple[datetime.date | None, datetime.time | None]:
    """The date and time on the writer's own clock. A stamp that stops at a year or a month gives neither."""
    if re.fullmatch(r"(\d{4}(-?\d\d)?)?", stamp):
        return None, None
    day = re.match(r"\d{4}-?\d\d-?\d\d", stamp)
    return read_date(day[0] if day else stamp), read_time(stamp)
