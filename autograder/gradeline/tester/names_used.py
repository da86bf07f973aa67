"""What a test's own source says about the names that it uses. No student has a say in this."""

import ast
import builtins
import contextlib
import importlib
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

# Tests borrow these from the notebook's imports. Each gives a module, and a name in it.
_ALIASES = {
    "np": ("numpy", ""),
    "numpy": ("numpy", ""),
    "pd": ("pandas", ""),
    "pandas": ("pandas", ""),
    "bpd": ("babypandas", ""),
    "math": ("math", ""),
    "scipy": ("scipy", ""),
    "Table": ("datascience", "Table"),
}
_RANDOMNESS = re.compile(r"random|seed|sample|shuffle")
_FILES = re.compile(r"""\b(open|Path|os|tempfile|tmp_path)\b|\.[a-z]\w{1,7}["']""")
_SIGNALS = re.compile(r"[wW]arn|logging|Logs")
_LOOKS_AROUND = {"globals", "locals", "vars", "dir", "eval"}


class Mentions:
    def __init__(self, sources: Iterable[str]) -> None:
        self.called: set[str] = set()
        self.words: set[str] = set()  # attributes, and strings that could name one
        self.imports: set[str] = set()
        self.bound: set[str] = set()
        self._reads: Counter[str] = Counter()
        self._attributes: defaultdict[str, list[str]] = defaultdict(list)
        self.uses_randomness = self.uses_files = self.uses_signals = False
        self._has_functions = False
        for source in sources:
            self.uses_randomness |= bool(_RANDOMNESS.search(source))
            self.uses_files |= bool(_FILES.search(source))
            self.uses_signals |= bool(_SIGNALS.search(source))
            with contextlib.suppress(SyntaxError):  # a doctest may expect one
                for node in ast.walk(ast.parse(source)):
                    self._note(node)

    def _note(self, node: ast.AST) -> None:
        self._has_functions |= isinstance(node, ast.FunctionDef | ast.Lambda | ast.ImportFrom)
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                self._reads[name] += 1
            case ast.Name(id=name) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                self.bound.add(name)
            case ast.Call(func=ast.Name(id=name)):
                self.called.add(name)
            case ast.Attribute(value=owner, attr=attribute):
                self.words.add(attribute)
                if isinstance(owner, ast.Name):
                    self._attributes[owner.id].append(attribute)
            case ast.Constant(value=str(text)):
                self.words.add(text)
            case ast.Import(names=aliases):
                self.imports.update(alias.name for alias in aliases)
            case ast.ImportFrom(module=str(module), names=aliases):
                self.imports.update([module, *(f"{module}.{alias.name}" for alias in aliases)])

    @property
    def is_about_builtins(self) -> bool:
        """A test that reads nothing else must be about the student's own `sum`, or the like."""
        others = self._reads.keys() - self.bound - vars(builtins).keys() - _ALIASES.keys()
        return not (others or self.imports or _LOOKS_AROUND & self._reads.keys())

    def may_draw(self, statement: str) -> bool:
        """Whether a statement may use the tester's own random numbers, by itself or by a helper."""
        return self.uses_randomness and (self._has_functions or bool(_RANDOMNESS.search(statement)))

    def constructs(self, class_name: str) -> bool:
        is_class_name = class_name[:1].isupper() and not class_name.isupper()
        return is_class_name and class_name in self.called

    def attributes_of(self, name: str) -> list[str]:
        """Empty if the name is also used in another way."""
        found = self._attributes.get(name, [])
        return found if len(found) == self._reads[name] else []

    def conventional(self, name: str) -> Any:
        """The library that the test means by `np` and the like, or None."""
        module, inner = _ALIASES.get(name, ("", ""))
        library = imported(module) if module else None
        if inner:
            return getattr(library, inner, None)
        return library if self._fits(name, library) else None

    def standard_module(self, name: str) -> Any:
        """The standard library's module of this name, if it has all that the test takes from it."""
        is_candidate = name in sys.stdlib_module_names and self.attributes_of(name)
        library = imported(name) if is_candidate else None
        return library if self._fits(name, library) else None

    def _fits(self, name: str, library: object) -> bool:
        attributes = self.attributes_of(name)
        return bool(attributes) and all(hasattr(library, one) for one in attributes)


def imported(module: str) -> Any:
    try:
        return None if "__" in module else importlib.import_module(module)
    except Exception:
        return None


def is_supplied(module: str) -> bool:
    top = module.partition(".")[0]
    return os.path.islink(f"{top}.py") or (os.path.isdir(top) and top not in sys.modules)
