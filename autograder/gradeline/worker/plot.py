"""What a test can read of a figure, whichever library drew it."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gradeline.protocol.messages import MAX_PICTURES
from gradeline.worker.figures import finish_figures, watching_figures
from gradeline.worker.photos import on_paper

Numbers = NDArray[np.float64]

_NO_STYLE = ("None", "none", "", " ")
_MOST_AXES = 400  # in one variable
_PICTURE_SIDE = 900  # pixels, before labels and legends are added around it

_ma: Any = np.ma  # older versions of NumPy give it no types


class Panel:
    """One pair of axes. Its data is copied at once, since later code may draw on it again."""

    def __init__(self, axes: Any) -> None:
        self._axes = axes
        figure = axes.figure
        titles = [axes.get_title(side) for side in ("center", "left", "right")]
        self.title = _first([*titles, figure.get_suptitle()])
        self.xlabel = _first([*_shared_labels(axes, "x"), figure.get_supxlabel()])
        self.ylabel = _first([*_shared_labels(axes, "y"), figure.get_supylabel()])
        self.xscale: str = axes.get_xscale()
        self.yscale: str = axes.get_yscale()
        legends = filter(None, [axes.get_legend(), *figure.legends])
        self.legend: list[str] = [text.get_text() for one in legends for text in one.get_texts()]
        self.points = np.concatenate([np.empty((0, 2)), *_points(axes)])
        self.lines = [line for line in _lines(axes) if len(line) > 1]
        self.bars, self.edges = _bars(axes)
        self.grid = _grid(axes)

    @property
    def xticks(self) -> list[str]:
        return [label.get_text() for label in self._axes.get_xticklabels()]

    @property
    def yticks(self) -> list[str]:
        return [label.get_text() for label in self._axes.get_yticklabels()]


class Plot:
    """The figures of one answer. It reads as the last of them, with its panels taken together."""

    def __init__(self, figures: Sequence[Any]) -> None:
        self._figures = [figure for figure in figures if _drawn_axes(figure)]
        by_figure = [list(map(Panel, _drawn_axes(figure))) for figure in self._figures]
        self.panels = [panel for panels in by_figure for panel in panels]
        last = self._last = by_figure[-1] if by_figure else []
        whole = [self._figures[-1].get_suptitle()] if len(last) > 1 else []
        self.title = _first([*whole, *(panel.title for panel in last)])
        self.xlabel = _first([panel.xlabel for panel in last])
        self.ylabel = _first([panel.ylabel for panel in last])
        self.xscale = _first([panel.xscale for panel in last])
        self.yscale = _first([panel.yscale for panel in last])
        self.legend = list(dict.fromkeys(entry for panel in last for entry in panel.legend))
        self.points = np.concatenate([np.empty((0, 2)), *(panel.points for panel in last)])
        self.lines = [line for panel in last for line in panel.lines]
        self.bars = np.concatenate([[], *(panel.bars for panel in last)])
        self.edges = next((panel.edges for panel in last if panel.edges.size), np.empty(0))
        self.grid = next((panel.grid for panel in last if panel.grid.size), np.empty((0, 0)))

    @property
    def xticks(self) -> list[str]:
        return self._last[0].xticks

    @property
    def yticks(self) -> list[str]:
        return self._last[0].yticks

    def pixels(self) -> list[NDArray[np.uint8]]:
        """Rows of red, green and blue: the judge makes the file, and so never has to read one."""
        return [_pixels(figure) for figure in self._figures[-MAX_PICTURES:]]


def plot_made_by(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Plot:
    finish_figures()
    with watching_figures() as figures:
        result = function(*args, **kwargs)
    finish_figures()
    return Plot(list(dict.fromkeys([*figures, *figures_in(result)])))


def figures_in(value: Any) -> Iterator[Any]:
    """Those that it holds, which pyplot may have finished, or never have known."""
    is_grid = isinstance(value, np.ndarray) and value.dtype == object
    for one in value.flat[:_MOST_AXES] if is_grid else [value]:
        is_drawn = type(one).__module__.startswith(("matplotlib", "seaborn"))
        if is_drawn and hasattr(figure := getattr(one, "figure", None), "savefig"):
            yield figure


def _pixels(figure: Any) -> NDArray[np.uint8]:
    from PIL import Image

    file = io.BytesIO()
    dpi = np.clip(_PICTURE_SIDE / max(figure.get_size_inches()), 10, 100)  # text needs 10
    figure.savefig(
        file,
        format="png",
        dpi=dpi,
        bbox_inches="tight",
        transparent=False,
        pil_kwargs={"compress_level": 0},
    )
    return on_paper(Image.open(file))


def _drawn_axes(figure: Any) -> list[Any]:
    return [axes for axes in figure.axes if axes.has_data() and not hasattr(axes, "_colorbar")]


def _first(texts: list[str]) -> str:
    return next((text.strip() for text in texts if text.strip()), "")


def _shared_labels(axes: Any, side: str) -> list[str]:
    """Panels that share an axis label it once."""
    siblings = getattr(axes, f"get_shared_{side}_axes")().get_siblings(axes)
    others = [other for other in axes.figure.axes if other in siblings]
    return [getattr(one, f"get_{side}label")() for one in (axes, *others)]


def _finite(pairs: Any) -> Numbers:
    """A point with a gap is not drawn."""
    array: Numbers = _ma.filled(_ma.asarray(pairs, float), np.nan).reshape(-1, 2)
    return array[np.isfinite(array).all(axis=1)]


def _points(axes: Any) -> Iterator[Numbers]:
    from matplotlib.collections import PathCollection

    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            yield _finite(collection.get_offsets())
    for line in axes.lines:
        is_joined = line.get_linestyle() not in _NO_STYLE and line.get_linewidth()
        if line.get_marker() not in _NO_STYLE and (not is_joined or len(line.get_xydata()) == 1):
            yield _finite(line.get_xydata())


def _lines(axes: Any) -> Iterator[Numbers]:
    from matplotlib.collections import LineCollection

    limits = axes.get_xlim(), axes.get_ylim()
    for line in axes.lines:
        if line.get_linestyle() in _NO_STYLE or not line.get_linewidth():
            continue
        pairs, transform = _finite(line.get_xydata()), line.get_transform()
        if transform is axes.get_yaxis_transform():  # axhline
            pairs[:, 0] = np.interp(pairs[:, 0], (0, 1), limits[0])
        elif transform is axes.get_xaxis_transform():  # axvline
            pairs[:, 1] = np.interp(pairs[:, 1], (0, 1), limits[1])
        elif transform is not axes.transData:  # axline
            pairs = (transform - axes.transData).transform(pairs)
        yield pairs
    for collection in axes.collections:
        if isinstance(collection, LineCollection):
            yield from map(_finite, collection.get_segments())


def _bars(axes: Any) -> tuple[Numbers, Numbers]:
    """Their lengths and, for a histogram, the edges of its bins."""
    from matplotlib.container import BarContainer

    rows = []  # where each bar starts along its axis, its width, and its length
    for bars in axes.containers:
        for bar in bars if isinstance(bars, BarContainer) else ():
            (x, y), width, height = bar.get_xy(), bar.get_width(), bar.get_height()
            rows.append(
                (y, height, width) if bars.orientation == "horizontal" else (x, width, height)
            )
    rows = rows or _steps(axes)
    if not rows:
        return np.empty(0), np.empty(0)
    starts, widths, lengths = np.array(sorted(rows, key=lambda row: row[0]), float).T
    gaps = np.diff(starts)
    if gaps.size and np.allclose(gaps, gaps[0], atol=0):  # the bars may be narrower than their bins
        starts, widths = starts + (widths - gaps[0]) / 2, np.full_like(widths, gaps[0])
    return lengths, np.append(starts, starts[-1] + widths[-1])


def _steps(axes: Any) -> list[tuple[float, float, float]]:
    """The bins of a histogram that is drawn as one outline."""
    from matplotlib.patches import Polygon, StepPatch

    rows = []
    for patch in axes.patches:
        corners = patch.get_path().vertices
        moves = np.diff(corners, axis=0)
        is_outline = isinstance(patch, Polygon | StepPatch) and len(corners) > 5
        if is_outline and not moves[:-1].all(axis=1).any():
            steps = zip(corners, moves[:, 0], strict=False)
            rows += [(x, width, y) for (x, y), width in steps if width > 0]
    return rows


def _grid(axes: Any) -> Numbers:
    """The cells of a heat map."""
    from matplotlib.collections import QuadMesh

    for drawn in (*axes.images, *(c for c in axes.collections if isinstance(c, QuadMesh))):
        if (cells := drawn.get_array()) is not None:
            return np.array(_ma.filled(cells.astype(float), np.nan))
    return np.empty((0, 0))
