"""Finds imports that work for the author, and would fail for a student with only the handout."""

import ast
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import PurePosixPath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gradeline.course.assignment import Assignment
from gradeline.course.libraries import library_name
from gradeline.course.template import statements
from gradeline.source.solution import solution_program

_EVERY_HANDOUT = ("matplotlib", "numpy", "pandas", "pytest", "scikit-learn")
_WITH_OTTER = {"IPython", "ipywidgets", "otter"}


def missing_imports(assignment: Assignment) -> Iterator[str]:
    """A complaint for each. Answers count too, since students have to be able to give them."""
    folder, spec = assignment.folder, assignment.spec
    written = solution_program(folder, spec).sources.keys() - {assignment.solution.name}
    given = {*written, *(module.path for module in spec.modules)}
    packages = {f"{assignment.folder}/{m.path}": PurePosixPath(m.path).parent for m in spec.modules}
    for passage in assignment.code:
        package = packages.get(passage.where, PurePosixPath())
        for module, line in _imports(statements(passage), package):
            path = module.replace(".", "/")
            own = next(
                (p for p in (f"{path}.py", f"{path}/__init__.py") if (folder / p).is_file()), ""
            )
            library = module.partition(".")[0]
            if own and own not in given:
                fix = f'Add "{own}" to files in assignment.toml.'
            elif _is_among(library, given) or _is_installed(library, assignment.libraries):
                continue
            elif (folder / library).is_dir():
                fix = f'Add "{library}" to files in assignment.toml.'
            elif module == library:
                fix = "Add its library to libraries, or its file to files, in assignment.toml."
            else:
                continue  # the complaint is about its library
            yield f"{passage.place(line)}: students cannot import {module}. {fix}"


def _imports(body: Iterable[ast.AST], package: PurePosixPath) -> Iterator[tuple[str, int]]:
    """Each name that may be a module. Under `try` or `if`, the code can do without it."""
    for node in body:
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = package.parts[: len(package.parts) + 1 - node.level] if node.level else ()
            module = [*start, *(node.module.split(".") if node.module else ())]
            names = [[*module, alias.name] for alias in node.names]
        elif not isinstance(node, ast.Try | ast.If):
            yield from _imports(ast.iter_child_nodes(node), package)
        modules = (".".join(parts[: n + 1]) for parts in names for n in range(len(parts)))
        yield from ((module, vars(node)["lineno"]) for module in dict.fromkeys(modules))


def _is_among(library: str, paths: Collection[str]) -> bool:
    return any(path == f"{library}.py" or path.startswith(f"{library}/") for path in paths)


def _is_installed(module: str, libraries: tuple[str, ...]) -> bool:
    """By the handout's requirements.txt."""
    if module in sys.stdlib_module_names or module in _WITH_OTTER:
        return True
    names = [library_name(line) for line in libraries]
    required = _with_dependencies((*_EVERY_HANDOUT, *filter(None, names)))
    if canonicalize_name(module) in required:
        return True
    if None in names:  # a line that names no library, such as a URL, may provide any that is here
        return bool(find_spec(module))
    asked = (*_EVERY_HANDOUT[::-1], *sorted(required))  # listing a library's files is slow
    return any(module in _modules_of(library) for library in asked)


@cache
def _modules_of(library: str) -> set[str]:
    """By its files: Python 3.10's `packages_distributions` misses most libraries."""
    files = (file for one in metadata.distributions(name=library) for file in one.files or ())
    return {file.parts[0].partition(".")[0] for file in files}


@cache
def _with_dependencies(libraries: tuple[str, ...]) -> set[str]:
    found, pending = set(libraries), list(libraries)
    while pending:
        for distribution in metadata.distributions(name=pending.pop()):
            for needed in map(Requirement, distribution.requires or ()):
                name = canonicalize_name(needed.name)
                if name not in found and (
                    not needed.marker or needed.marker.evaluate({"extra": ""})
                ):
                    found.add(name)
                    pending.append(name)
    return found
