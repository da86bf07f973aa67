import html
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gradeline.gradebook.output.rendering import code_html, figure_html, markdown_html

pytestmark = pytest.mark.quick

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
PNG += "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[a](javascript:alert(1))",
    "<https://example.com>",
    "![a](https://example.com/a.png)",
    "![a](data:image/svg+xml;base64,AAAA)",
    f'![" onload="alert(1)](data:image/png;base64,{PNG})',
    r"$\text{</math><img src=x onerror=alert(1)>}$",
    r"$\text{&lt;script&gt;}$",
    r"$\href{javascript:alert(1)}{a}$",
    r"$\style{position:fixed}{a}$",
    r"$\unicode{x3C}script\unicode{x3E}$",
    '```"><script>\na\n```',
    "\x020\x03 &#2;0&#3;",
]


def words(markup):
    return html.unescape(re.sub("<[^>]*>", "", str(markup))).strip()


class Inert(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert re.fullmatch(
            "div|p|br|hr|pre|code|span|img|em|strong|s|h4|[ou]l|li|blockquote|t.*|m.*", tag
        )
        assert tag not in ("meta", "textarea", "template", "title")
        for name, value in attributes:
            assert not re.match("on|href|style|id", name)
            assert name != "src" or value.startswith("data:image/png;base64,")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*HOSTILE, *"$`*|\\\n> ", "$$", "\n\n", "|-|\n"]), max_size=8))
def test_nothing_that_a_student_writes_loads_or_runs(parts):
    for render in (markdown_html, code_html, figure_html):
        Inert().feed(render("".join(parts)))


@pytest.mark.parametrize("text", HOSTILE)
def test_known_attacks_are_inert(text):
    Inert().feed(markdown_html(text))


@pytest.mark.parametrize(
    "text",
    [
        "Houses cost $5,000 to $9,000, or $5-$9.",
        "It is off by 5 $ or by 9 $ at most.",
        "m*x + b*y, and x**2 + y**2",
        "<b>a</b> < [b](https://example.com)",
        r"$\def\a{\a\a}\a$",
        r"$\frac{a}{b}^^$",
        ">" * 200 + " deep",
        "**long** " * 9_000 + "end",
        "|a" * 300 + "\n" + "|-" * 300 + "\n" + "b\n" * 300 + "end",
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_markup_or_is_too_much_stays_as_typed(text):
    assert words(markdown_html(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{a_1}{b_1}$",
        r"$ \frac12 $",
        r"\(\frac12\)",
        "$$\n\\frac12\n=\n- x\n$$",
        r"\begin{aligned} a &= \frac12 \end{aligned}",
    ],
)
def test_maths_is_drawn(text):
    drawn = markdown_html(text)
    assert "<mfrac>" in drawn
    assert not set(words(drawn)) & set("$\\&")


def test_a_table_may_hold_maths_with_bars_and_code_holds_none():
    drawn = markdown_html("| a | b |\n|--:|---|\n| $|x| < 1$ | `$y$` **c** |")
    assert drawn.count("<math") == 1
    assert '<td class="align-right"><math' in drawn
    assert "<code>$y$</code> <strong>c</strong>" in drawn


def test_pictures_are_embedded_however_large():
    large = PNG[:-2] + "A" * 100_000
    drawn = markdown_html(f"**a** ![plot](data:image/png;base64,{large})")
    assert "<strong>" in drawn
    assert figure_html(large, "plot") in drawn


def test_code_is_coloured_and_whole():
    code = 'def f(x):  # if <\n    """a\n    if"""\n    return x < 1e-3 and "#\\"" & elif_'
    drawn = code_html(code)
    assert words(drawn) == code
    assert re.findall('py-(\\w+)">', drawn) == (
        ["keyword", "defined", "comment", "string", "keyword", "literal", "keyword", "string"]
    )
