"""Dask's tasks for a job. The library says what each chunk needs, so this knows no step or border."""

import bisect
import itertools
import math
import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.overlap import ensure_minimum_chunksize
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from ._chunk_job import Job, Place, Whole, run

Chunks = tuple[tuple[int, ...], ...]


def _edges(lengths: Sequence[int]) -> list[int]:
    return list(itertools.accumulate(lengths, initial=0))


def _spans(edges: list[int], start: int, length: int) -> list[tuple[int, slice]]:
    """The chunks that a stretch of one axis lies in, and its part of each."""
    chunks = range(bisect.bisect_right(edges, start) - 1, bisect.bisect_left(edges, start + length))
    return [(i, slice(max(start - edges[i], 0), start + length - edges[i])) for i in chunks]


def chunks_like(array: Any, output: Whole, least: Sequence[int] = (1, 1)) -> Chunks:
    """The array's chunks, stretched to the output's size, and merged where they are shorter than `least`."""
    chunks = []
    for lengths, length, shortest in zip(array.chunks[:2], output.shape[:2], least, strict=True):
        edges = np.unique([edge * length // sum(lengths) for edge in _edges(lengths)])
        chunks.append(ensure_minimum_chunksize(min(shortest, length), tuple(np.diff(edges).tolist())))
    return (*chunks, *((channels,) for channels in output.shape[2:]))


class ChunkGraph:
    """`arrays` are the job's inputs. Each has rows and columns, and any channels in one chunk."""

    def __init__(self, job: Job, arrays: Sequence[Any], selector: str) -> None:
        self._job, self._arrays = job, arrays
        self._edges = [list(map(_edges, array.chunks[:2])) for array in arrays]
        self._name = f"glconv-{tokenize(job, arrays)}"
        self._needs = job.pipeline(selector)._core.needs
        self._layouts = job.layouts()

    def _needs_of_one_pixel(self) -> list[tuple[Whole, Place]]:
        rows, columns = self._job.outputs[0].shape[:2]
        needs = self._needs((rows // 2, columns // 2, 1, 1), self._layouts)
        return [(self._job.inputs[input], place) for input, place in needs]

    def needs_whole_image(self) -> bool:
        """One that is smaller than a chunk, such as a table, costs little each time and does not count."""
        chunk = math.prod(self._arrays[0].chunksize[:2])
        needs = self._needs_of_one_pixel()
        return any(place == whole.place and place[2] * place[3] > chunk for whole, place in needs)

    def _halo(self) -> list[int]:
        """In rows and columns of the output."""
        output = self._job.outputs[0]
        parts = [(whole, place) for whole, place in self._needs_of_one_pixel() if place != whole.place]
        return [
            max([1, *(place[2 + axis] * output.shape[axis] // (2 * one.shape[axis]) for one, place in parts)])
            for axis in (0, 1)
        ]

    def _pieces(self, tasks: dict[Any, Any], input: int, place: Place) -> list[list[Any]]:
        """Each is cut by a task of its own, so that a cluster sends no more than is needed."""
        array, (down, across) = self._arrays[input], self._edges[input]

        def cut(row: int, rows: slice, column: int, columns: slice) -> Any:
            block = (array.name, row, column, 0)[: array.ndim + 1]
            key = (f"piece-{self._name}", len(tasks))
            tasks[key] = (operator.itemgetter((rows, columns)), block)
            return key

        along = _spans(across, place[1], place[3])
        return [[cut(*row, *column) for column in along] for row in _spans(down, place[0], place[2])]

    def _outputs(self, tasks: dict[Any, Any], chunks: Sequence[Chunks]) -> list[Any]:
        """From the tasks that each give one chunk of every output."""
        tasks[f"job-{self._name}"] = self._job
        shared = HighLevelGraph.from_collections(self._name, tasks, self._arrays)
        outputs = []
        for index, (whole, own) in enumerate(zip(self._job.outputs, chunks, strict=True)):
            name = f"output{index}-{self._name}"
            blocks = itertools.product(*(range(len(lengths)) for lengths in own))
            picks: Any = {(name, *at): (operator.itemgetter(index), (self._name, *at[:2])) for at in blocks}
            graph = HighLevelGraph(
                {**shared.layers, name: picks}, {**shared.dependencies, name: {self._name}}
            )
            outputs.append(da.Array(graph, name, own, meta=np.empty((0,) * len(own), whole.dtype)))
        return outputs

    def in_chunks(self) -> list[Any]:
        """For outputs of one size."""
        halo = self._halo()
        chunks = [chunks_like(self._arrays[0], output, halo) for output in self._job.outputs]
        down, across = (list(enumerate(zip(_edges(axis), axis, strict=False))) for axis in chunks[0][:2])
        tasks: dict[Any, Any] = {}
        for (row, (top, rows)), (column, (left, columns)) in itertools.product(down, across):
            region = (top, left, rows, columns)
            needed = [self._pieces(tasks, *need) for need in self._needs(region, self._layouts)]
            tasks[self._name, row, column] = (partial(run, region), f"job-{self._name}", needed)
        return self._outputs(tasks, chunks)

    def in_one_piece(self) -> list[Any]:
        tasks: dict[Any, Any] = {}
        needed = [self._pieces(tasks, input, whole.place) for input, whole in enumerate(self._job.inputs)]
        tasks[self._name, 0, 0] = (partial(run, None), f"job-{self._name}", needed)
        wholes = self._job.outputs
        outputs = self._outputs(tasks, [tuple((length,) for length in whole.shape) for whole in wholes])
        pairs = zip(outputs, wholes, strict=True)
        return [output.rechunk(chunks_like(self._arrays[0], whole)) for output, whole in pairs]
