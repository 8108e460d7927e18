"""Dask's tasks for a job. The library says what each chunk needs, so this knows no step or border."""

import bisect
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.overlap import ensure_minimum_chunksize
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from ._chunk_job import Job, Region, Whole, cut, place_of, run_region, run_whole

Chunks = tuple[tuple[int, ...], ...]
Tasks = dict[Any, Any]


def _edges(lengths: Sequence[int]) -> list[int]:
    return list(itertools.accumulate(lengths, initial=0))


def _spans(edges: list[int], stretch: range) -> list[tuple[int, slice]]:
    """The chunks that a stretch of one axis lies in, and its part of each."""
    chunks = range(bisect.bisect_right(edges, stretch.start) - 1, bisect.bisect_left(edges, stretch.stop))
    return [(i, slice(max(stretch.start - edges[i], 0), stretch.stop - edges[i])) for i in chunks]


def _chunks_like(array: Any, output: Whole, least: Sequence[int] = (1, 1, 1)) -> Chunks:
    """The array's chunks, stretched to the output's size. Along z, y and x, none is shorter than `least`."""
    chunks = []
    all_least = [*[1] * (array.ndim - 4), *least]
    for lengths, length, shortest in zip(array.chunks[:-1], output.shape[:-1], all_least, strict=True):
        edges = np.unique([edge * length // sum(lengths) for edge in _edges(lengths)])
        chunks.append(ensure_minimum_chunksize(min(shortest, length), tuple(np.diff(edges).tolist())))
    return (*chunks, output.shape[-1:])


def _within(whole: Whole, leading: Region) -> Region:
    """An input of length 1 along one of these first axes goes with every place along it."""
    return tuple(range(1) if length == 1 else one for length, one in zip(whole.shape, leading, strict=False))


class ChunkGraph:
    """`arrays` are the job's inputs, each with its channels in one chunk."""

    def __init__(self, job: Job, arrays: Sequence[Any], selector: str) -> None:
        self._job, self._arrays = job, arrays
        self._edges = [list(map(_edges, array.chunks[:-1])) for array in arrays]
        self._name = f"glconv-{tokenize(job, arrays)}"
        self._pipeline = job.pipeline(selector)._core
        self._layouts = job.layouts()
        self._is_3d = self._pipeline.spans_planes([])

    def _needs(self, region: Region) -> list[tuple[int, Region]]:
        """Along z, y and x."""
        needs = self._pipeline.needs(place_of(region), self._layouts)
        return [
            (input, tuple(range(place[i], place[i] + place[i + 3]) for i in range(3)))
            for input, place in needs
        ]

    def _needs_of_one_pixel(self) -> list[tuple[Whole, tuple[int, ...]]]:
        middle = tuple(range(length // 2, length // 2 + 1) for length in self._job.outputs[0].size)
        return [(self._job.inputs[input], tuple(map(len, region))) for input, region in self._needs(middle)]

    def _is_all_of(self, whole: Whole, size: tuple[int, ...]) -> bool:
        return size[1:] == whole.size[1:] and (size[0] == whole.size[0] or not self._is_3d)

    def needs_whole_images(self) -> bool:
        """One that is smaller than a chunk, such as a table, costs little each time and does not count."""
        chunk = math.prod(self._arrays[0].chunksize[-4 if self._is_3d else -3 : -1])
        return any(
            self._is_all_of(one, size) and math.prod(size) > chunk for one, size in self._needs_of_one_pixel()
        )

    def _halo(self) -> list[int]:
        """In planes, rows and columns of the output."""
        output = self._job.outputs[0]
        parts = [
            (whole, size) for whole, size in self._needs_of_one_pixel() if not self._is_all_of(whole, size)
        ]
        return [
            max([1, *(size[axis] * output.size[axis] // (2 * one.size[axis]) for one, size in parts)])
            for axis in range(3)
        ]

    def _pieces(self, tasks: Tasks, input: int, region: Region) -> Any:
        """In nested lists. Each is cut by a task of its own, so a cluster sends only what is needed."""
        spans = list(map(_spans, self._edges[input], region))

        def nested(block: tuple[int, ...], slices: tuple[slice, ...]) -> list[Any]:
            if len(block) < len(spans):
                return [nested((*block, index), (*slices, part)) for index, part in spans[len(block)]]
            key = (f"piece-{self._name}", len(tasks))
            tasks[key] = (partial(cut, slices), (self._arrays[input].name, *block, 0))
            return [key]

        return nested((), ())

    def _outputs(
        self, chunks: Sequence[Chunks], task_for: Callable[[Tasks, Region], tuple[Any, Any]]
    ) -> list[Any]:
        """`task_for` gives the function and the pieces that make one chunk of every output."""
        tasks: Tasks = {f"job-{self._name}": self._job}
        stretches = [
            list(itertools.starmap(range, itertools.pairwise(_edges(axis)))) for axis in chunks[0][:-1]
        ]
        blocks = list(np.ndindex(*map(len, stretches)))
        for block in blocks:
            function, needed = task_for(tasks, tuple(map(operator.getitem, stretches, block)))
            tasks[self._name, *block] = (function, f"job-{self._name}", needed)
        shared = HighLevelGraph.from_collections(self._name, tasks, self._arrays)
        outputs = []
        for index, (whole, own) in enumerate(zip(self._job.outputs, chunks, strict=True)):
            name = f"output{index}-{self._name}"
            picks: Any = {(name, *at, 0): (operator.itemgetter(index), (self._name, *at)) for at in blocks}
            graph = HighLevelGraph(
                {**shared.layers, name: picks}, {**shared.dependencies, name: {self._name}}
            )
            outputs.append(da.Array(graph, name, own, meta=np.empty((0,) * len(own), whole.dtype)))
        return outputs

    def in_chunks(self) -> list[Any]:
        """For outputs of one size."""
        halo, needs = self._halo(), cache(self._needs)

        def task_for(tasks: Tasks, region: Region) -> tuple[Any, Any]:
            return partial(run_region, region), [
                self._pieces(tasks, input, _within(self._job.inputs[input], region[:-3]) + need)
                for input, need in needs(region[-3:])
            ]

        return self._outputs(
            [_chunks_like(self._arrays[0], one, halo) for one in self._job.outputs], task_for
        )

    def in_whole_images(self) -> list[Any]:
        """A task takes whole planes or, where a step runs across them, whole volumes."""
        first, outputs = self._arrays[0], self._job.outputs
        by_planes = not self._is_3d and all(one.size[0] == first.shape[-4] for one in outputs)
        cut_axes = first.ndim - (3 if by_planes else 4)

        def task_for(tasks: Tasks, region: Region) -> tuple[Any, Any]:
            leading = region[:cut_axes]
            return partial(run_whole, leading), [
                self._pieces(tasks, input, (*_within(one, leading), *map(range, one.shape[cut_axes:-1])))
                for input, one in enumerate(self._job.inputs)
            ]

        usual = [_chunks_like(first, one) for one in outputs]
        coarse = [(*own[:cut_axes], *((sum(axis),) for axis in own[cut_axes:])) for own in usual]
        return list(map(da.rechunk, self._outputs(coarse, task_for), usual))
