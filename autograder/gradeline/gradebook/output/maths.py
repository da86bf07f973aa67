"""LaTeX as MathML, which browsers draw without a script or a font from elsewhere."""

import html
import re
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element

# A few macros that call each other expand without end.
_MACRO = re.compile(r"\\(?:[egx]?def|let|[a-z]+command|[a-z]+environment)(?![a-z])")
_ALIGNED = re.compile(r"(?<=\\begin\{)align(?:ed)?(?=\})|(?<=\\end\{)align(?:ed)?(?=\})")
# Nothing that links, colours, hides or moves: a formula cannot cover the page around it.
_CLEANER = nh3.Cleaner(
    tags={"math", "mrow", "mstyle", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot"}
    | {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
    | {"menclose", "mpadded", "mphantom"},
    attributes={
        "*": {"display", "displaystyle", "mathvariant", "columnalign", "accent", "accentunder"}
        | {"stretchy", "fence", "form", "largeop", "movablelimits"}
    },
    tag_attribute_values={
        "mfrac": {"linethickness": {"0"}},
        "mspace": {"width": {"0.167em", "0.222em", "0.278em", "0.333em", "1em", "2em"}},
    },
)


def mathml(latex: str, is_block: bool) -> str | None:
    """None for a formula that cannot be drawn."""
    if _MACRO.search(latex):
        return None
    latex = _ALIGNED.sub("align*", latex)  # the converter has no `aligned`
    try:
        formula = convert_to_element(latex, display="block" if is_block else "inline")
        for element in formula.iter():  # its text holds character references
            element.text = html.unescape(element.text or "")
        return _CLEANER.clean(tostring(formula, encoding="unicode"))
    except Exception:  # on bad LaTeX it raises errors of every kind
        return None
