"""Undo the changes that papers, word processors and spreadsheets make to gene symbols."""

import calendar
import re
from datetime import date, timedelta

WORD = re.compile(r"[^\W_]+")
_GREEK = dict(zip("\u03b1\u03b2\u03b3\u03b4\u03b5\u03b6\u03ba\u03bb", "abgdezkl", strict=True))
_HYPHEN = re.compile(r"-(?:(?<=[a-z]-)(?=[0-9])|(alpha|beta|gamma|delta|[abgdezkl])(?=[0-9]?$))")
TYPOGRAPHY_TABLE = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d", "-")
    | dict.fromkeys("\ufeff\u200b\u200c\u200d\u2060\xad", "")  # these cannot be seen
    | dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\xb9\xb2\xb3\u2070\u2074\u2075\u2076\u2077\u2078\u2079", "*")  # footnotes
    | dict.fromkeys("\uff0c\u3001\uff1b\u2014\u2022\xb7", ",")
)

# Words of English, and of tables of results, that are also some species' genes.
_COMMON_WORDS = """
    a act aid aim all also am an are arm as at bad base be best big bit but by can case cell class
    cold damage data did do down each end face fact false fast fat fate find fit fix for from gap
    gene genes get go great grid group had has have he high his hit hits hot id if ii impact in is
    it iv lab lack large last late led light list low main man map mark mass max me men met mice
    min minor miss name net new no none not ns of on or other our out pan past pd pp post ran rank
    red rest run sec set sex she simple skip son spot stat step stop sub such sup tag task test tf
    than that the their these this to top total true type up us via vs was wash wave we were
    which with x y yes
"""
COMMON_WORDS = frozenset(_COMMON_WORDS.split())

# The symbols that spreadsheets read as a day of these months.
DATE_STEMS = {2: ("FEB",), 3: ("MARCH", "MARC", "MAR"), 4: ("APR",), 8: ("AUG",),
              9: ("SEPT", "SEP"), 10: ("OCT",), 11: ("NOV",), 12: ("DEC",)}  # fmt: skip
MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_may_be_date = re.compile(r"[0-9]{1,4}[-/. ]|[34][0-9]{4}$|[A-Za-z]{3}t?[- ][0-9]").match


def remove_hyphens(key: str) -> str:
    """Return the lower-case `key` as its symbol would be: il-6 as il6, and tnf-alpha as tnfa."""
    if not key.isascii():
        key = key.translate(TYPOGRAPHY_TABLE).translate(str.maketrans(_GREEK))
    if "-" in key:
        key = _HYPHEN.sub(lambda match: (match[1] or "")[:1], key)
    return key


def find_symbols_of_date(name: str) -> list[str] | None:
    """Return the symbols that a spreadsheet turns into `name`, or None if it is no date."""
    if not _may_be_date(name):
        return None
    if match := re.fullmatch(r"(?i)(?:(\d\d?)[-. ]+)?([a-z]{3})t?(?:[- ](\d\d|\d{4}))?", name):
        if match[2].lower() not in MONTHS or not (match[1] or match[3]):
            return None
        days = [(MONTHS[match[2].lower()], int(match[1] or match[3]))]
    elif match := re.fullmatch(r"\d{4}[-/](\d\d)[-/](\d\d)([ T]00:00(:00)?)?", name):
        days = [(int(match[1]), int(match[2]))]
    elif match := re.fullmatch(r"(\d\d?)[/.](\d\d?)[/.](\d\d|\d{4})", name):
        days = [(int(match[1]), int(match[2])), (int(match[2]), int(match[1]))]
    elif re.fullmatch(r"(3[6-9]|4[0-9])[0-9]{3}", name):  # a date shown as its serial number
        day = date(1899, 12, 30) + timedelta(int(name))
        if day.month not in (3, 9, 12) or day.day > 15:
            return None
        days = [(day.month, day.day)]
    else:
        return None
    return [f"{stem}{day}" for month, day in days for stem in DATE_STEMS.get(month, ())]
