"""The example formulas in Halide, under the fastest of several schedules, for peers.py."""

import ctypes
import warnings
from collections.abc import Iterator
from functools import partial, reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from peer_formula import FormulaTask, define, shared_rows
from peer_libraries import Array, Job, Peer


class Algorithm:
    """What define() asks of a library. Its images are expressions in x and y."""

    def __init__(self, hl: Any, task: FormulaTask, columns_first: bool, loops: bool) -> None:
        """With `loops`, long sums are reductions; without, every tap is written out."""
        self.hl, self.columns_first, self.loops = hl, columns_first, loops
        self.lanes = hl.get_jit_target_from_environment().natural_vector_size(hl.Float(32))
        self.reductions: list[tuple[Any, Any, Any]] = []
        self.x, self.y = hl.Var("x"), hl.Var("y")
        self.sqrt, self.minimum, self.maximum = hl.sqrt, hl.min, hl.max
        self.height, self.width = task.images[0].shape
        self.stages: list[Any] = []
        self._tables: list[Array] = []
        self.inputs = [hl.BoundaryConditions.repeat_edge(hl.Buffer(image)) for image in task.images]
        self._sources = [(one[self.x, self.y], one) for one in self.inputs]
        self.output = hl.Func()
        self.output[self.x, self.y] = define(
            task.name, [value for value, _ in self._sources], self, task.gabors
        )

    def _stage(self, value: Any) -> Any:
        stage = self.hl.Func()
        stage[self.x, self.y] = value
        self.stages.append(stage)
        return stage

    def kept(self, value: Any) -> Any:
        return self._stage(value)[self.x, self.y]

    def _source(self, value: Any) -> Any:
        """Intermediate images go on beyond the edges, which saves Halide the borders that others apply."""
        if not any(known is value for known, _ in self._sources):
            self._sources.append((value, self._stage(value)))
        return next(stage for known, stage in self._sources if known is value)

    def _sum(self, source: Any, weights: Array, down: bool) -> Any:
        if self.loops and len(weights) > 3:
            # A Buffer only borrows its array.
            self._tables.append(weights.astype(np.float32))
            table, tap = self.hl.Buffer(self._tables[-1]), self.hl.RDom([(0, len(weights))])
            offset = tap.x - len(weights) // 2
            total = self.hl.Func()
            total[self.x, self.y] = 0.0
            total[self.x, self.y] += table[tap.x] * (
                source[self.x, self.y + offset] if down else source[self.x + offset, self.y]
            )
            self.reductions.append((total, tap, self._stage(total[self.x, self.y])))
            return self.stages[-1][self.x, self.y]
        taps = [(i - len(weights) // 2, float(weight)) for i, weight in enumerate(weights) if weight]
        values = [(source[self.x, self.y + i] if down else source[self.x + i, self.y]) * w for i, w in taps]
        return reduce(lambda total, value: total + value, values)

    def _pass(self, source: Any, weights: Array) -> Any:
        """The first of two. A short one is inlined."""
        value = self._sum(source, weights, self.columns_first)
        if len(weights) > 3:
            return self.stages[-1] if self.loops else self._stage(value)
        inlined = self.hl.Func()
        inlined[self.x, self.y] = value
        return inlined

    def separable(self, image: Any, column: Array, row: Array) -> Any:
        first, second = (column, row) if self.columns_first else (row, column)
        between = self._pass(self._source(image), first)
        return self._sum(between, second, not self.columns_first)

    def dense(self, image: Any, kernels: list[Array]) -> list[Any]:
        down = self.columns_first
        firsts, seconds = shared_rows([kernel.T if down else kernel for kernel in kernels])
        stages = [self._pass(self._source(image), first) for first in firsts]
        sums = [
            [
                self._sum(stage, one, not down)
                for stage, one in zip(stages, own, strict=True)
                if np.abs(one).max() > 1e-9
            ]
            for own in seconds
        ]
        return [reduce(lambda total, value: total + value, parts) for parts in sums]


def slide(algorithm: Algorithm, rows: int, vectors: int, copies_inputs: bool) -> None:
    """Bands, down which every stage keeps a ring of rows. Blocks of rows and vectors stay in registers."""
    hl, x, y = algorithm.hl, algorithm.x, algorithm.y
    band, across, down = hl.Var(), hl.Var(), hl.Var()
    output = algorithm.output.split(y, band, y, algorithm.height // 2).parallel(band)
    for stage in [output, *algorithm.stages]:
        stage.tile(x, y, across, down, vectors * algorithm.lanes, rows).vectorize(across).unroll(down)
    for stage in algorithm.stages:
        stage.store_at(output, band).compute_at(output, y)
    for image in algorithm.inputs if copies_inputs else []:
        image.store_at(output, band).compute_at(output, y).vectorize(image.args()[0], algorithm.lanes)
    for total, tap, reader in algorithm.reductions:
        total.compute_at(reader, x).vectorize(x).unroll(y)
        total.update().reorder(x, y, tap.x).vectorize(x).unroll(y)


def schedule_automatically(algorithm: Algorithm, pipeline: Any, name: str) -> None:
    hl = algorithm.hl
    ctypes.CDLL(str(next(Path(hl.install_dir()).glob(f"lib*/libautoschedule_{name.lower()}.so"))))
    algorithm.output.set_estimates([(0, algorithm.width), (0, algorithm.height)])
    pipeline.apply_autoscheduler(
        hl.get_jit_target_from_environment(), hl.AutoschedulerParams(name, {"parallelism": "2"})
    )


def call(_kept_alive: Algorithm, compiled: Any, out: Any) -> None:
    compiled(out)


def halide() -> list[Peer]:
    import halide as hl

    warnings.filterwarnings("ignore", "The floating-point value .* will be interpreted as a float32")

    def jobs(task: FormulaTask) -> Iterator[Job]:
        out = np.zeros_like(task.images[0])
        is_short = task.name in ("gradient", "harris")
        blocks = (
            [(False, 1, 2), (False, 4, 1), (False, 4, 2)]
            if is_short
            else [(False, 1, 2), (True, 1, 8), (True, 4, 4)]
        )
        by_hand = [
            (first, loops, (rows, vectors, copies))
            for first in (False, True)
            for loops, rows, vectors in blocks
            for copies in (False, True)
        ]
        for columns_first, loops, block in [*by_hand, (False, False, None), (True, False, None)]:
            algorithm = Algorithm(hl, task, columns_first, loops)
            pipeline = hl.Pipeline(algorithm.output)
            slide(algorithm, *block) if block else schedule_automatically(algorithm, pipeline, "Adams2019")
            yield Job(
                partial(call, algorithm, pipeline.compile_to_callable([]), hl.Buffer(out)),
                lambda: out,
                has_border=False,
            )

    return [
        Peer("Halide", f"Halide {version('halide')}", False, lambda task: Job.fastest(jobs(task)), "formula")
    ]
