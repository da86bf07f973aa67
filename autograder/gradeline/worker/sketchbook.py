"""Finds the figures that answer each plot question, while the main file runs."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gradeline.source.parsing import Statement
from gradeline.worker.figures import finish_figures, watching_figures
from gradeline.worker.layout import Layout
from gradeline.worker.outline import Block
from gradeline.worker.plot import Plot, figures_in


@dataclass
class _Drawing:
    block: Block  # in which it was begun
    figures: list[Any]
    plot: Plot | None = None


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
        self._drawings: dict[Block, _Drawing] = {}  # by the block that has the label

    @contextlib.contextmanager
    def around(self, statement: Statement) -> Iterator[None]:
        if statement not in self._watched:
            yield
            return
        plot, block = self._watched[statement]
        if statement is block.runnable[0]:
            finish_figures()
            self._figures = {}
        with watching_figures() as touched:
            yield
        with contextlib.suppress(Exception):  # the student's objects may object to being read
            if self._layout.is_students(statement, plot):
                self._figures |= dict.fromkeys([*touched, *self._named_in(statement)])
            if statement is block.runnable[-1]:
                finish_figures()
                self._keep(self._blocks[plot][0], block)

    def _keep(self, labelled: Block, block: Block) -> None:
        """The first drawing is the answer. Later blocks can add to its figures, and no more."""
        first = self._drawings.get(labelled)
        if not first or first.block is block:
            first = _Drawing(block, list(self._figures))
        elif self._figures.keys().isdisjoint(first.figures):
            return
        first.plot = Plot(first.figures)
        if first.plot.panels:
            self._drawings[labelled] = first

    def blocks_with(self, statements: set[Statement]) -> set[Statement]:
        """A figure comes out right only if its whole block runs, in order."""
        blocks = {self._watched[s][1] for s in statements & self._watched.keys()}
        return {statement for block in blocks for statement in block.statements}

    def publish(self, plot: str) -> None:
        blocks = self._blocks[plot]
        drawing = self._drawings.get(blocks[0]) if blocks else None
        self._namespace[plot] = drawing and drawing.plot

    def _named_in(self, statement: Statement) -> Iterator[Any]:
        for name in sorted(statement.names.bound | statement.names.now.read):
            yield from figures_in(self._namespace.get(name))
