"""Finds the figures that answer each plot question, while the main file runs."""

import contextlib
from collections.abc import Iterator
from typing import Any

from gradeline.source.parsing import Statement
from gradeline.worker.figures import finish_figures, watching_figures
from gradeline.worker.layout import Block, Layout
from gradeline.worker.plot import Plot, figures_in


class Sketchbook:
    """Puts each plot into the namespace, under its exercise's id, once `publish` is called."""

    def __init__(self, layout: Layout, plots: list[str], namespace: dict[str, Any]) -> None:
        self._layout = layout
        self._namespace = namespace
        self._blocks = {plot: layout.plot_blocks(plot) for plot in plots}
        self._watched = {
            statement: (plot, block)
            for plot, blocks in self._blocks.items()
            for block in blocks
            for statement in block.statements
        }
        self._figures: dict[Any, None] = {}  # of the current block
        self._drawn: dict[Block, Plot] = {}

    @contextlib.contextmanager
    def around(self, statement: Statement) -> Iterator[None]:
        plot, block = self._watched.get(statement, ("", None))
        if not block or self._plot(plot) not in (None, self._drawn.get(block)):
            yield
            return
        runnable = block.runnable
        if statement is runnable[0]:
            finish_figures()
            self._figures = {}
        with watching_figures() as touched:
            yield
        with contextlib.suppress(Exception):  # the student's objects may object to being read
            if self._layout.is_students(statement, plot):
                self._figures |= dict.fromkeys([*touched, *self._named_in(statement)])
            if statement is runnable[-1]:
                finish_figures()
                self._drawn[block] = Plot(list(self._figures))

    def blocks_with(self, statements: set[Statement]) -> set[Statement]:
        """A figure comes out right only if its whole block runs, in order."""
        blocks = {self._watched[s][1] for s in statements & self._watched.keys()}
        return {statement for block in blocks for statement in block.statements}

    def publish(self, plot: str) -> None:
        self._namespace[plot] = self._plot(plot)

    def _plot(self, plot: str) -> Plot | None:
        drawn = (self._drawn.get(block) for block in self._blocks[plot])
        return next((one for one in drawn if one and one.panels), None)

    def _named_in(self, statement: Statement) -> Iterator[Any]:
        for name in sorted(statement.names.bound | statement.names.now.read):
            yield from figures_in(self._namespace.get(name))
