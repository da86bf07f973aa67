"""Reads one of otter's test files, and shares out its points as otter does."""

import ast
import doctest
import math
import textwrap
from pathlib import PurePosixPath
from typing import Any

from gradeline.core.errors import UserError
from gradeline.core.peer_tests import Doctest, FunctionTest, PeerCase, PeerQuestion, Test
from gradeline.peers.constants import NotConstant, assignments, constant

_CASE_PARAMETERS = ("name", "points", "hidden", "success_message", "failure_message")

Listed = list[tuple[Test, dict[str, Any]]]  # each test with its settings


def read_question(path: str, content: bytes, label: str) -> PeerQuestion:
    try:
        source = content.decode("utf-8-sig").replace("\r\n", "\n")
        tree = ast.parse(source)
        known = assignments(tree)
        is_doctest = constant(known["OK_FORMAT"], known) if "OK_FORMAT" in known else True
        settings, listed = _doctests(known) if is_doctest else _functions(source, tree, known)
        name = str(settings["name"])
        shares = _shares(settings.get("points"), [case.get("points") for _, case in listed])
    except KeyError as error:
        raise UserError(f"{label}: {path} does not define {error}.") from None
    except (NotConstant, SyntaxError, ValueError, TypeError, ArithmeticError) as error:
        raise UserError(f"{label}: {path} cannot be read: {error}.") from None
    cases = tuple(
        PeerCase(
            str(case.get("name") or f"{name} - {number}"),
            test,
            points,
            bool(case.get("hidden", is_doctest)),
            str(case.get("success_message") or ""),
            str(case.get("failure_message") or ""),
        )
        for number, ((test, case), points) in enumerate(zip(listed, shares, strict=True), start=1)
    )
    return PeerQuestion(name, PurePosixPath(path).stem, cases, bool(settings.get("all_or_nothing")))


def _doctests(known: dict[str, ast.expr]) -> tuple[dict[str, Any], Listed]:
    settings = dict(constant(known["test"], known))
    suites = [dict(suite) for suite in settings["suites"]]
    if len(suites) > 1 or any(
        one.get("setup") or one.get("teardown") or one.get("type", "doctest") != "doctest"
        for one in suites
    ):
        raise ValueError("otter takes one suite of doctests, without setup or teardown")
    listed: Listed = []
    for case in (dict(case) for suite in suites for case in suite["cases"]):
        source = textwrap.dedent(case["code"])
        doctest.DocTestParser().parse(source, "a case")  # raises ValueError
        listed.append((Doctest(source), case))
    return settings, listed


def _functions(
    source: str, tree: ast.Module, known: dict[str, ast.expr]
) -> tuple[dict[str, Any], Listed]:
    wanted = known.keys() & {"name", "points", "all_or_nothing"}
    found: dict[str, dict[str, Any]] = {}
    decorators = 0
    for function in (one for one in tree.body if isinstance(one, ast.FunctionDef)):
        for call in filter(_makes_a_case, function.decorator_list):
            assert isinstance(call, ast.Call)
            given = dict(zip(_CASE_PARAMETERS, call.args, strict=False))
            given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
            found[function.name] = {name: constant(node, known) for name, node in given.items()}
            decorators += 1
    if decorators != sum(map(_makes_a_case, ast.walk(tree))):
        raise ValueError("it makes cases as it runs. Put @test_case on top-level functions")
    listed: Listed = [(FunctionTest(source, name), case) for name, case in found.items()]
    return {name: constant(known[name], known) for name in wanted}, listed


def _makes_a_case(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "test_case"


def _shares(total: Any, own: list[Any]) -> list[float]:
    if isinstance(total, list):
        if len(total) != len(own):
            raise ValueError(f"it lists {len(total)} points for {len(own)} cases")
        total, own = None, total
    if not all(one is None or (type(one) in (int, float) and one >= 0) for one in [total, *own]):
        raise ValueError("points must be numbers, zero or more")
    given = sum(filter(None, own))
    if total is None:
        total = given or 1
    if given > total and not math.isclose(given, total):
        raise ValueError("its cases have more points than the question")
    rest = max(0, total - given)
    return [rest / own.count(None) if one is None else one for one in own]
