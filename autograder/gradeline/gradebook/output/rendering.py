"""What a student wrote, as HTML that loads nothing and runs nothing.

A page that shows it needs `stylesheet()`, and `img-src data:` in its security policy.
"""

import keyword
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup

from gradeline.core.wording import printable

# Past these, an answer is shown whole, but as it was typed.
_MOST_CHARACTERS = 50_000  # without its pictures
_MOST_BLOCK_TOKENS = 20_000  # a table's cell takes three

_PNG = re.compile(r"iVBORw0KGg[A-Za-z0-9+/=\s]+")
_PICTURE = re.compile(
    r"!\[([^\[\]\n]{0,200})\]\((data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+)\)"
)
# As in Jupyter, maths is set aside before Markdown can read its *, _ and |.
_NOT_MARKDOWN = re.compile(
    r"""
      \\[\\$]
    | \$\$ (?P<block> [^`$\x02]{1,2000} ) \$\$
    | (?P<environment> \\begin\{(?P<name>[a-z]+\*?)\} [^`$\x02]{1,2000}? \\end\{(?P=name)\} )
    | \\\[ (?P<bracketed> [^`$\x02]{1,500}? ) \\\]
    | \\\( (?P<inline> [^`$\n\x02]{1,500}? ) \\\)
    # In "$5 to $9" and "5 $ or 9 $" the signs are money.
    | (?<!\d) \$ (?!\s) (?P<tight> (?:\\\$|[^`$\n\x02]){1,500}? ) (?<![\s\\]) \$ (?!\d)
    | (?<!\d)(?<!\d\ ) \$ \ (?P<padded> [^`$\n\x02]{1,500} ) \$ (?!\ ?\d)
    | (?P<times> (?<=[A-Za-z0-9)]) \*{1,2} (?=[A-Za-z0-9(]) )
    """,
    re.VERBOSE,
)
_SET_ASIDE = re.compile("\x02(\\d+)\x03")  # `printable` leaves no such characters
# Pygments would take most of the time that a class's pages need.
_PYTHON = re.compile(
    rf"""
      (?P<comment> \#.* )
    | (?P<string> (?P<long>\"{{3}}|'{{3}}) (?:\\[\s\S]?|[^\\])*? (?:(?P=long)|\Z)
        | "(?:[^"\\\n]|\\[\s\S])*"? | '(?:[^'\\\n]|\\[\s\S])*'? )
    | \b (?: (?P<keyword> {"|".join(keyword.kwlist)} ) \b
        | (?P<literal> \d[\w.]* (?:(?<=[eE])[-+]\d+)? )
        | (?<=\bdef\ ) (?P<defined> \w+ ) )
    """,
    re.VERBOSE,
)


@cache
def stylesheet() -> Markup:
    """Colours for light and dark as variables, plain elements, and what this module writes."""
    return Markup((files(__package__) / "templates" / "shared.css").read_text(encoding="utf-8"))


def code_html(code: str) -> Markup:
    """Highlighted Python, which need not be valid."""

    def coloured(found: re.Match[str]) -> str:
        return f'<span class="py-{found.lastgroup}">{found[0]}</span>'

    text = _PYTHON.sub(coloured, escape(_clean(code).strip("\n"), quote=False))
    return Markup(f'<pre class="code" dir="ltr"><code>{text}</code></pre>')


def is_png(text: str) -> bool:
    return bool(_PNG.fullmatch(text))


def figure_html(png: str, description: str = "Figure") -> Markup:
    """`png` is in base64."""
    if not is_png(png):
        return Markup('<p class="soft">This figure is not a PNG image, and cannot be shown.</p>')
    return _picture(f"data:image/png;base64,{png}", description)


def markdown_html(text: str) -> Markup:
    """Markdown with maths, tables and embedded pictures. Links and HTML stay as typed."""
    text = _clean(text)
    pieces: list[tuple[str, str]] = []  # each as typed, and as HTML

    def set_aside(typed: str, html: str) -> str:
        pieces.append((typed, html))
        return f"\x02{len(pieces) - 1}\x03"

    text = _PICTURE.sub(lambda found: set_aside(found[0], _picture(found[2], found[1])), text)
    html = f'<p class="words" dir="auto">{escape(text)}</p>'
    if len(text) <= _MOST_CHARACTERS:
        text = _NOT_MARKDOWN.sub(
            lambda found: set_aside(found[0], _formula(found)) if found.lastgroup else found[0],
            text,
        )
        with suppress(_TooLarge):
            html = _markdown().render(text, {"pieces": pieces})
    html = _SET_ASIDE.sub(lambda found: pieces[int(found[1])][1], html)
    return Markup(f'<div class="prose">{printable(html)}</div>')


class _TooLarge(Exception):
    pass


def _clean(text: str) -> str:
    return printable(text.replace("\r\n", "\n"))


def _picture(address: str, description: str) -> Markup:
    return Markup('<img class="figure" src="{}" alt="{}">').format(address, description)


def _formula(found: re.Match[str]) -> str:
    kind = found.lastgroup or ""
    if kind == "times":  # m*x + b*y has no emphasis
        return found[0]
    # Most classes write no maths, and its tables are slow to load.
    from gradeline.gradebook.output.maths import mathml

    drawn = mathml(found[kind], is_block=kind in ("block", "environment", "bracketed"))
    return drawn or f"<code>{escape(found[0])}</code>"


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 100})
    parser.enable(["table", "strikethrough"]).disable(["link", "image", "autolink", "reference"])
    parser.block.ruler.before("table", "size", _refuse_if_too_large)
    parser.core.ruler.after("block", "layout", _lay_out)
    for kind in ("code_inline", "code_block", "fence"):
        parser.add_render_rule(kind, _code)
    return parser


def _refuse_if_too_large(state: StateBlock, *_: Any) -> bool:
    """Markdown drops what is nested too deep, and pads a table's short rows with cells."""
    if state.level > 40 or len(state.tokens) > _MOST_BLOCK_TOKENS:
        raise _TooLarge
    return False


def _lay_out(state: StateCore) -> None:
    if len(state.tokens) > _MOST_BLOCK_TOKENS:
        raise _TooLarge
    for token in state.tokens:
        if token.nesting == 1 and token.level == 0:
            token.attrSet("dir", "auto")
        if token.type.startswith("heading"):
            token.tag = "h4"  # below the page's own headings
        if alignment := token.attrs.pop("style", None):  # a strict policy forbids the attribute
            token.attrSet("class", str(alignment).replace("text-align:", "align-"))


def _code(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    token = tokens[index]
    typed = _SET_ASIDE.sub(lambda found: env["pieces"][int(found[1])][0], token.content)
    if token.info.strip().lower() in ("python", "py"):
        return str(code_html(typed))
    code = f"<code>{escape(typed)}</code>"
    return f"<pre>{code}</pre>" if token.block else code
