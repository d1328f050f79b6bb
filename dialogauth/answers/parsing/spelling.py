"""Writing numbers out in words."""

from dialogauth.domain.questions import Language

_VALUES = (*range(20), *range(20, 100, 10), 100, 1000)
_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy
    eighty ninety hundred thousand"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth
    thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth hundredth thousandth"""
CARDINALS = dict(zip(_VALUES, _CARDINALS.split(), strict=True))
ORDINALS = dict(zip(_VALUES, _ORDINALS.split(), strict=True))
CHINESE_DIGITS = "零一二三四五六七八九"


def spell_digits(digits: str, language: Language) -> str:
    """One by one. Letters stay as they are."""
    if language == "yue":
        return "".join(CHINESE_DIGITS[int(one)] if one.isdecimal() else one for one in digits)
    return " ".join(CARDINALS[int(one)] if one.isdecimal() else one for one in digits)


def spell_number(digits: str, language: Language) -> str:
    """As a quantity below a hundred, and otherwise one by one."""
    if len(digits) != 2 or not digits.isdecimal() or digits[0] == "0":
        return spell_digits(digits, language)
    tens, unit = divmod(int(digits), 10)
    if language == "yue":
        return f"{CHINESE_DIGITS[tens]}十{CHINESE_DIGITS[unit]}".removeprefix("一").rstrip("零")
    return CARDINALS.get(int(digits)) or f"{CARDINALS[tens * 10]}-{CARDINALS[unit]}"


def spell_pairs(digits: str) -> str:
    """As a year is read in English."""
    return " ".join(spell_number(digits[at : at + 2], "en") for at in range(0, len(digits), 2))


def with_ordinal_ending(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
