"""A number as Excel shows it. Typing 50%, $1.50 or 0 1/2 stores a bare number and a format."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|(?P<unseen>\[[^\]]*\]|[_*].)'
    r"|(?P<general>General|@)|(?P<fraction>(?:[#0?]+\\? )?[#?]+/[#?\d]+)"
    r"|(?P<digits>[#0?.][#0?,.]*(?:E[-+][#0]+)?)|(?P<other>.)",
    re.IGNORECASE | re.DOTALL,
)
NUMBERS = ("general", "fraction", "digits")
# Excel keeps 15 digits and rounds halves away from zero.
EXCEL = Context(prec=400, rounding=ROUND_HALF_UP)


def shown_number(value: float, pattern: str) -> str:
    """A format has sections for positive numbers, negative ones and zero."""
    sections: list[list[tuple[str, str]]] = [[]]
    for token in TOKEN.finditer(pattern):
        if token["other"] == ";":
            sections.append([])
        elif token.lastgroup and token.lastgroup != "unseen":
            sections[-1].append((token.lastgroup, token[token.lastgroup]))
    position = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens = sections[position]
    # Conditions, and digits in several groups as in a telephone number, are not followed.
    if re.search(r"\[[<>=]", pattern) or sum(kind in NUMBERS for kind, _ in tokens) != 1:
        return _general(value)
    size = Decimal(f"{abs(value):.15g}") * 100 ** tokens.count(("other", "%"))
    text = "".join(_number(size, kind, part) if kind in NUMBERS else part for kind, part in tokens)
    return "-" * (value < 0 and position == 0) + text.strip()


def _general(value: float) -> str:
    return f"{value:.15g}".upper() if abs(value) >= 1e15 or abs(value) < 1e-9 else f"{Decimal(f'{value:.15g}'):f}"


def _number(size: Decimal, kind: str, pattern: str) -> str:
    if kind == "general":
        return _general(float(size))
    if kind == "fraction":
        return _fraction(Fraction(size), pattern)
    mantissa, _, exponent = pattern.upper().partition("E")
    if not exponent:
        return _decimal(size, mantissa)
    step = len(mantissa.partition(".")[0]) or 1
    power = size.adjusted() // step * step if size else 0
    if Decimal(_decimal(size.scaleb(-power), mantissa).replace(",", "") or 0) >= 10**step:
        power += step
    sign = "-" if power < 0 else exponent[0].strip("-")
    return f"{_decimal(size.scaleb(-power), mantissa)}E{sign}{abs(power):0{exponent.count('0')}}"


def _decimal(size: Decimal, pattern: str) -> str:
    """Each comma after the last digit divides by a thousand."""
    digits = pattern.rstrip(",")
    whole, point, decimals = digits.partition(".")
    rounded = size.scaleb(3 * (len(digits) - len(pattern))).quantize(Decimal(1).scaleb(-len(decimals)), context=EXCEL)
    before, _, after = f"{rounded:{',' * (',' in whole)}f}".partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    return before.lstrip("0").rjust(whole.count("0"), "0") + point + after or "0"


def _fraction(size: Fraction, pattern: str) -> str:
    denominator = pattern.partition("/")[2]
    whole, part = divmod(size, 1) if " " in pattern else (0, size)
    if denominator.isdigit() and int(denominator):
        above, below = round(part * int(denominator)), int(denominator)
    else:
        above, below = part.limit_denominator(10 ** len(denominator) - 1).as_integer_ratio()
    if " " in pattern and above in (0, below):
        return str(whole + above // below)
    return f"{whole} {above}/{below}" if whole else f"{above}/{below}"
