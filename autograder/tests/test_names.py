"""One name, one meaning."""

import re
from collections import Counter
from pathlib import Path

import pytest

import gradeline

pytestmark = pytest.mark.quick


def test_no_two_public_classes_share_a_name():
    sources = (path.read_text("utf-8") for path in Path(gradeline.__file__).parent.rglob("*.py"))
    counts = Counter(
        name for text in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", text)
    )
    assert "Result" in counts
    assert [name for name, count in counts.items() if count > 1] == []
