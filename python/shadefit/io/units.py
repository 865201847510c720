"""Units of length, as people write them."""

import math
import re
import unicodedata

_METRIC = {
    ("k", "kilo"): 1e6,
    ("", ""): 1e3,
    ("d", "deci"): 100.0,
    ("c", "centi"): 10.0,
    ("m", "milli"): 1.0,
    ("u", "micro"): 1e-3,
    ("\N{GREEK SMALL LETTER MU}", "micro"): 1e-3,
    ("n", "nano"): 1e-6,
}
#: Millimetres in each unit, by its name in folded case.
_MILLIMETRES = {
    **{f"{symbol}m": size for (symbol, _), size in _METRIC.items()},
    **{
        prefix + word: size
        for (_, prefix), size in _METRIC.items()
        for word in ("metre", "metres", "meter", "meters")
    },
    **dict.fromkeys(("micron", "microns"), 1e-3),
    **dict.fromkeys(("thou", "mil", "mils"), 0.0254),
    **dict.fromkeys(("in", "inch", "inches"), 25.4),
    **dict.fromkeys(("ft", "foot", "feet"), 304.8),
    **dict.fromkeys(("yd", "yard", "yards"), 914.4),
}
UNITS_HELP = (
    "a unit such as mm, cm, m or in, a length such as 2.5cm, or the millimetres in one unit"
)
#: What a heading says of a distance, where it gives no unit.
_PLAIN_WORDS = re.compile(
    r"radi(us|i|al)|dist(ance)?|position|offset|from|to|of|the|cent(re|er)|source|beam|light|"
    r"entry|point|value|rho|column|[a-ln-z]|\d+"
)


def millimetres(unit: str | float) -> float:
    """In a unit, or in a length such as "2.5 cm". A number alone is in millimetres."""
    text = str(unit).casefold().strip()
    found = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)?\s*(\D*)", text)
    size = float(found[1] or 1) * _MILLIMETRES.get(found[2] or "mm", 0) if found and text else 0
    if not 0 < size < math.inf:
        raise ValueError(f"units is {unit!r}, but must be {UNITS_HELP}")
    return size


def millimetres_of_column(name: str, below: str) -> float:
    """By a heading such as "radius (cm)" or "r in microns", or by the cell below it."""
    name, below = (unicodedata.normalize("NFKC", text) for text in (name, below))
    heading = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", f"{name} {below.strip(' -')}").casefold()
    words = re.findall(r"[^\s_,.:()\[\]/-]+", heading)
    # Only as the last word is "in" a unit.
    named = [word for word in words[:-1] if word != "in"] + words[-1:]
    units = {_MILLIMETRES[word] for word in named if word in _MILLIMETRES}
    others = [word for word in words if word not in _MILLIMETRES]
    # A number beside a unit is a factor or a power, as in "0.1 mm" or "1/mm".
    if len(units) == 1 and not re.search(r"\d", re.sub(r"^\w*", "", heading)):
        return units.pop()
    is_plain = len(words) == 1 or all(map(_PLAIN_WORDS.fullmatch, others))
    has_remark = below.strip(" -") or re.search(r"[(\[/\N{REPLACEMENT CHARACTER}]", name)
    if units or has_remark or not is_plain:
        raise ValueError(f"the unit of {name!r} is not clear: end its name with one, as in '(mm)'")
    return 1.0
