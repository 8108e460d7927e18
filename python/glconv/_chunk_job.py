"""What a Dask worker does with one chunk."""

import pickle
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from . import _core
from ._device import devices as list_devices
from ._device import host_operand, operand
from ._direct import lend
from ._pipeline import Pipeline, build, layout_only
from ._types import Array, readable

# Top, left, rows and columns.
Place = tuple[int, int, int, int]


@cache
def _rank_on_host(address: str) -> int:
    workers = sys.modules["distributed"].get_client().nthreads()
    return sorted(other for other in workers if urlsplit(other).hostname == urlsplit(address).hostname).index(
        address
    )


def _own_selector(selectors: tuple[str, ...]) -> str:
    """The workers of one host take the devices in turn. Outside a cluster, the first is taken."""
    try:
        address = sys.modules["distributed"].get_worker().address
    except (KeyError, ValueError):
        return selectors[0]
    if selectors in (("auto",), ("gpu",)):
        gpus = tuple(str(device.index) for device in list_devices() if device.kind == "gpu")
        selectors = gpus if len(gpus) > 1 else selectors
    return selectors[_rank_on_host(address) % len(selectors)] if len(selectors) > 1 else selectors[0]


@dataclass(frozen=True)
class Whole:
    """A whole input or output, without its pixels. It has rows, columns and perhaps channels."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    alpha: bool = False

    @property
    def place(self) -> Place:
        return 0, 0, self.shape[0], self.shape[1]


@dataclass(frozen=True)
class Job:
    """All of a pipeline's outputs, or one. `description` is a pickle, so that live values stay put."""

    description: bytes
    selectors: tuple[str, ...]
    inputs: tuple[Whole, ...]
    outputs: tuple[Whole, ...]

    def pipeline(self, selector: str) -> Pipeline:
        pipeline = build(pickle.loads(self.description), selector)
        if len(self.outputs) == 1:
            pipeline._core.keep_output(self.outputs[0].name)
        return pipeline

    def layouts(self) -> list[_core.Operand]:
        return [operand(layout_only(one.shape, one.dtype), one.alpha) for one in self.inputs]


def _joined(rows: Sequence[Sequence[Array]]) -> Array:
    if len(rows) == len(rows[0]) == 1:
        return readable(rows[0][0])
    # With a third level of lists, np.block joins rows and columns, not columns and channels.
    return np.block([[[part] if part.ndim == 3 else part for part in map(readable, row)] for row in rows])


def run(region: Place | None, job: Job, needed: Sequence[Sequence[Sequence[Array]]]) -> list[Array]:
    """That region of each output, from the pieces of each need; or whole outputs, from whole inputs."""
    arrays = list(map(_joined, needed))
    outs = [np.empty((*(region or one.place)[2:], *one.shape[2:]), one.dtype) for one in job.outputs]
    targets = list(map(host_operand, outs))

    def compute(pipeline: Pipeline) -> None:
        if region is None:
            sources = [operand(array, one.alpha) for array, one in zip(arrays, job.inputs, strict=True)]
            pipeline._core.run_into(sources, [], targets)
        else:
            pipeline._core.run_region(region, job.layouts(), list(map(operand, arrays)), targets)

    key = (job.description, job.selectors, [one.name for one in job.outputs])
    nbytes = sum(array.nbytes for array in arrays)
    lend(key, lambda: job.pipeline(_own_selector(job.selectors)), nbytes, compute)
    return outs
