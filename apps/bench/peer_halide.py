"""The example formulas in Halide, under the fastest of several schedules, for peers.py."""

import ctypes
import warnings
from collections.abc import Iterator
from functools import partial, reduce
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from peer_formula import FormulaTask, define, shared_rows
from peer_libraries import Array, Job, Peer


class Algorithm:
    """What define() asks of a library. Its images are expressions in x and y."""

    def __init__(self, hl: Any, task: FormulaTask, columns_first: bool) -> None:
        self.hl, self.columns_first = hl, columns_first
        self.x, self.y = hl.Var("x"), hl.Var("y")
        self.sqrt, self.minimum, self.maximum = hl.sqrt, hl.min, hl.max
        self.height, self.width = task.images[0].shape
        self.stages: list[Any] = []
        self.inputs = [hl.BoundaryConditions.repeat_edge(hl.Buffer(image)) for image in task.images]
        self._sources = [(one[self.x, self.y], one) for one in self.inputs]
        self.output = hl.Func()
        self.output[self.x, self.y] = define(task.name, [value for value, _ in self._sources], self, task.gabors)

    def _stage(self, value: Any) -> Any:
        stage = self.hl.Func()
        stage[self.x, self.y] = value
        self.stages.append(stage)
        return stage

    def kept(self, value: Any) -> Any:
        return self._stage(value)[self.x, self.y]

    def _source(self, value: Any) -> Any:
        """Intermediate images go on beyond the edges, which saves Halide the borders that the others apply."""
        if not any(known is value for known, _ in self._sources):
            self._sources.append((value, self._stage(value)))
        return next(stage for known, stage in self._sources if known is value)

    def _sum(self, source: Any, weights: Array, down: bool) -> Any:
        taps = [(i - len(weights) // 2, float(weight)) for i, weight in enumerate(weights) if weight]
        values = [(source[self.x, self.y + i] if down else source[self.x + i, self.y]) * w for i, w in taps]
        return reduce(lambda total, value: total + value, values)

    def separable(self, image: Any, column: Array, row: Array) -> Any:
        first, second = (column, row) if self.columns_first else (row, column)
        between = self.hl.Func()
        between[self.x, self.y] = self._sum(self._source(image), first, self.columns_first)
        if len(row) > 3:
            self.stages.append(between)
        return self._sum(between, second, not self.columns_first)

    def dense(self, image: Any, kernels: list[Array]) -> list[Any]:
        down = self.columns_first
        firsts, seconds = shared_rows([kernel.T if down else kernel for kernel in kernels])
        stages = [self._stage(self._sum(self._source(image), first, down)) for first in firsts]
        sums = [[self._sum(stage, one, not down) for stage, one in zip(stages, own, strict=True) if np.abs(one).max() > 1e-9] for own in seconds]
        return [reduce(lambda total, value: total + value, parts) for parts in sums]


def slide(algorithm: Algorithm, width: int, rows: int, copies_inputs: bool) -> None:
    """Strips, down which every stage keeps a ring of rows."""
    hl, x, y = algorithm.hl, algorithm.x, algorithm.y
    lanes = 2 * hl.get_jit_target_from_environment().natural_vector_size(hl.Float(32))
    strip, band, task, inner = hl.Var(), hl.Var(), hl.Var(), hl.Var()
    output = algorithm.output.tile(x, y, strip, band, x, y, min(width, algorithm.width), algorithm.height // 4)
    output.fuse(strip, band, task).parallel(task).split(y, y, inner, rows).reorder(inner, x, y).unroll(inner).vectorize(x, lanes)
    for stage in algorithm.stages + (algorithm.inputs if copies_inputs else []):
        stage.store_at(output, task).compute_at(output, y).vectorize(stage.args()[0], lanes)


def schedule_automatically(algorithm: Algorithm, pipeline: Any, name: str) -> None:
    hl = algorithm.hl
    ctypes.CDLL(str(next(Path(hl.install_dir()).glob(f"lib*/libautoschedule_{name.lower()}.so"))))
    algorithm.output.set_estimates([(0, algorithm.width), (0, algorithm.height)])
    pipeline.apply_autoscheduler(hl.get_jit_target_from_environment(), hl.AutoschedulerParams(name, {"parallelism": "2"}))


def halide() -> list[Peer]:
    import halide as hl

    warnings.filterwarnings("ignore", "The floating-point value .* will be interpreted as a float32")

    def jobs(task: FormulaTask) -> Iterator[Job]:
        out = np.zeros_like(task.images[0])
        by_hand = product((False, True), (512, 4096), (1, 4), (False, True))
        for choice in [*by_hand, (False, "Adams2019"), (True, "Adams2019"), (False, "Mullapudi2016")]:
            algorithm = Algorithm(hl, task, choice[0])
            pipeline = hl.Pipeline(algorithm.output)
            if isinstance(choice[1], str):
                schedule_automatically(algorithm, pipeline, choice[1])
            else:
                slide(algorithm, *choice[1:])
            yield Job(partial(pipeline.compile_to_callable([]), hl.Buffer(out)), lambda: out, has_border=False)

    return [Peer("Halide", f"Halide {version('halide')}", False, lambda task: Job.fastest(jobs(task)), "formula")]
