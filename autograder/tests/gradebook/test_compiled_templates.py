"""Compiled templates are kept like bytecode, and never stand in for a changed one."""

import sys

import jinja2
import pytest

from gradeline.gradebook.output.pages import _CompiledTemplates

pytestmark = pytest.mark.quick


def render(source, folder):
    loader = jinja2.DictLoader({"page": source})
    templates = jinja2.Environment(loader=loader, bytecode_cache=_CompiledTemplates(str(folder)))
    return templates.get_template("page").render()


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_changed_template_is_compiled_again(tmp_path, monkeypatch, is_kept):
    monkeypatch.setattr(sys, "dont_write_bytecode", not is_kept)
    assert [render(source, tmp_path) for source in ("{{ 1 }}", "{{ 1 }}", "{{ 2 }}")] == [*"112"]
    assert len(list(tmp_path.iterdir())) == is_kept


def test_pages_are_written_where_nothing_can_be_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    assert render("{{ 1 }}", tmp_path / "absent") == "1"
