"""The libraries that an otter zip asks for, and how they compare with what is installed."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gradeline.core.errors import UserError
from gradeline.course.libraries import library_name, parse_requirement

# These run otter and its notebooks, or Gradeline has them in their place.
_NOT_NEEDED = re.compile(
    r"otter-grader|python|pip|dill|gspread|pypdf2?|notebook|ipykernel|ipython|tornado|jupy.*"
    r"|nb(?!a-).*"  # nba-api is no part of Jupyter
)
# Otter 3 to 5 add these to every zip.
_UNASKED = {"datascience", "ipywidgets", "seaborn"}
# Modules whose libraries have the same name for conda as for pip.
WELL_KNOWN = {
    *("altair", "babypandas", "datascience", "ipywidgets", "matplotlib", "networkx", "nltk"),
    *("numpy", "pandas", "plotly", "scipy", "seaborn", "sklearn", "statsmodels", "sympy", "tqdm"),
}
# More such libraries, which are not worth importing ahead.
_SAME_FOR_PIP = """
    beautifulsoup4 bokeh branca category-encoders cvxpy duckdb folium gensim geopandas h5py imageio
    imbalanced-learn lightgbm lxml mlxtend numba openpyxl patsy pillow plotnine polars pyarrow
    python-dateutil pytz pyyaml regex requests scikit-image shapely sqlalchemy tabulate wordcloud
    xarray xgboost xlrd
""".split()  # noqa: SIM905
_DISTRIBUTIONS = {  # by the name that code imports
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "nose": "pynose",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
_PARTS_OF = {"mpl_toolkits": "matplotlib", "pylab": "matplotlib"}
# A zip's libraries are for an image, whatever machine reads the list.
_LINUX = {"os_name": "posix", "platform_system": "Linux", "sys_platform": "linux"}
_CONDA = re.compile(r"(?:\S+::)?([\w.-]+)(?:[\s=]+([\d.]*\d)[^<>]*|\s*([<>!~].*)|[\s=\[].*)?")
# An address, a path or a further list, in place of a name. Otter's own list is read anyway.
_NAMELESS = re.compile(
    r"(?:-[er]\s*|--(?:editable|requirement)[\s=]+)?(?!requirements\.txt)([^\s#-]\S*)(\s.*)?"
)


@dataclass(frozen=True)
class Library:
    requirement: Requirement
    is_required: bool = True  # or else only once a submission imports it
    is_found: bool = False

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)

    @property
    def module(self) -> str:
        named = (module for module, name in _DISTRIBUTIONS.items() if name == self.name)
        return next(named, self.name.replace("-", "_"))

    @property
    def installed(self) -> str | None:
        try:
            return metadata.version(self.name)
        except metadata.PackageNotFoundError:
            return None

    @property
    def line(self) -> str:
        """Without the password that its address may hold."""
        address = re.sub(r"(?<=//)[^/]*@|\?[^#]*", "", self.requirement.url or "")
        return f"{self.name} @ {address}" if address else f"{self.name}{self.requirement.specifier}"

    @property
    def belongs_in_image(self) -> bool:
        """For pip, any other name of conda's may be a stranger's package."""
        is_known = self.module in WELL_KNOWN or self.name in _SAME_FOR_PIP
        return self.is_required or (is_known and not self.is_local)

    @property
    def is_local(self) -> bool:
        """A path among the zip's files, which no image's build can reach."""
        return "://" not in (self.requirement.url or "://")


def library_for(module: str) -> Library:
    """Under whatever name it is installed, a module that can be imported is not missing."""
    name = (_DISTRIBUTIONS | _PARTS_OF).get(module, module)
    return Library(Requirement(name), is_required=True, is_found=bool(find_spec(module)))


def listed_libraries(environment: bytes, requirements: bytes, label: str) -> list[Library]:
    import yaml  # the image of one of our own assignments lacks it

    pip_lines = requirements.decode("utf-8-sig", "replace").splitlines()
    try:
        entries = (yaml.safe_load(environment) or {}).get("dependencies") or []
        pip_lines += [
            str(line) for e in entries if isinstance(e, dict) for line in e.get("pip", ())
        ]
    except (yaml.YAMLError, AttributeError, TypeError):
        raise UserError(f"{label}: environment.yml does not list dependencies.") from None
    lines = [(line, False) for line in entries if isinstance(line, str)]
    lines += [(line, True) for line in pip_lines]
    found: dict[str, Library] = {}
    for library in filter(None, (_library(*line) for line in lines)):
        if library.name not in found or library.requirement.specifier or library.is_required:
            earlier = found.get(library.name, library).requirement.specifier
            library.requirement.specifier = library.requirement.specifier or earlier
            found[library.name] = library
    return list(found.values())


def _library(line: str, is_for_pip: bool) -> Library | None:
    """Conda also lists programs and system libraries, which no notebook imports."""
    requirement = parse_requirement(line) if is_for_pip else None
    is_required = requirement is not None
    if not requirement and (conda := _CONDA.fullmatch(line.strip())):
        version = f"=={conda[2]}.*" if conda[2] else conda[3] or ""
        requirement = parse_requirement(conda[1] + version) or parse_requirement(conda[1])
    if not requirement and (nameless := _NAMELESS.fullmatch(line.strip())):
        return _guessed(nameless[1])
    if not requirement or (requirement.marker and not requirement.marker.evaluate(_LINUX)):
        return None
    requirement.name = _DISTRIBUTIONS.get(requirement.name, requirement.name)
    is_unasked = canonicalize_name(requirement.name) in _UNASKED and not requirement.specifier
    return Library(requirement, is_required and not is_unasked)


def _guessed(address: str) -> Library:
    """It counts as one of conda's does. One among the zip's files needs no installing here."""
    egg = re.search(r"[#&]egg=(\w[\w-]*)", address)
    path = re.sub(r"^.*?(//[^/]*|@[^/]*:)|[@?#].*", "", address)
    file = re.search(r"([^\W_]\w*(-[a-z]\w*)*)[^/]*/*$", path, re.ASCII | re.IGNORECASE)
    name = found[1] if (found := egg or file) else "unnamed"
    is_found = "://" not in address or bool(find_spec(name.replace("-", "_")))
    requirement = parse_requirement(f"{name} @ {address}") or Requirement("unnamed")
    return Library(requirement, is_required=False, is_found=is_found)


def python_version(libraries: Iterable[Library]) -> tuple[int, int] | None:
    asked = (re.match(r"python==(\d+)\.(\d+)", library.line) for library in libraries)
    return next(((int(found[1]), int(found[2])) for found in asked if found), None)


def needed(libraries: Iterable[Library], skipped: Iterable[str]) -> tuple[Library, ...]:
    names = set(map(library_name, skipped))
    return tuple(x for x in libraries if not (_NOT_NEEDED.fullmatch(x.name) or x.name in names))


def require_installed(missing: Iterable[Library], label: str) -> None:
    if lines := sorted({library.line for library in missing}):
        quoted = " ".join(f'"{line}"' if re.search("[<>*! ]", line) else line for line in lines)
        raise UserError(
            f"{label} needs libraries that are not installed, so nobody was graded. "
            f"Install them with:\n  {sys.executable} -m pip install {quoted}"
        )


def other_versions(libraries: Iterable[Library]) -> Iterator[str]:
    for library in libraries:
        here = library.installed
        if here and not library.requirement.specifier.contains(here, prereleases=True):
            yield f"{library.line} ({here} here)"
