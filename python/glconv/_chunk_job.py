"""What a Dask worker does with one chunk."""

import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import getitem
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from . import _core
from ._call import layout_only
from ._device import devices as list_devices
from ._direct import lend
from ._pipeline import Pipeline, build
from ._types import Array, readable

# A stretch of each axis.
Region = tuple[range, ...]
Operands = list[_core.Operand]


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
    """A whole input or output, without its pixels. Its axes are any outer ones, and then zyxc."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    alpha: bool = False

    @property
    def size(self) -> tuple[int, ...]:
        """Planes, rows and columns."""
        return self.shape[-4:-1]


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

    def first_plane(self, place: Sequence[int]) -> int:
        """The number, among all planes, of the first of the volume at this place along the outer axes."""
        depth = max(one.size[0] for one in (*self.inputs, *self.outputs))
        return depth * int(np.ravel_multi_index((*place, 0), (*self.outputs[0].shape[:-4], 1)))

    def layouts(self) -> list[_core.Operand]:
        return [_core.Operand(layout_only(one.shape[-4:], one.dtype), one.alpha, True) for one in self.inputs]


def place_of(region: Region) -> list[int]:
    """Its last three axes, as the core takes them."""
    return [*(stretch.start for stretch in region[-3:]), *map(len, region[-3:])]


def cut(slices: tuple[slice, ...], chunk: Array) -> Array:
    return readable(chunk[slices])


def _joined(pieces: Any) -> Array:
    only = pieces
    while isinstance(only, list) and len(only) == 1:
        only = only[0]
    joined: Array = np.block(pieces) if isinstance(only, list) else only
    return joined


def _compute(
    job: Job,
    leading: Region,
    arrays: Sequence[Array],
    alphas: Sequence[bool],
    call: Callable[[_core.Pipeline, Operands, Operands, int], None],
) -> list[Array]:
    """That stretch of the first axes of each output, a volume at a time."""
    outs = [np.empty((*map(len, leading), *one.shape[len(leading) :]), one.dtype) for one in job.outputs]
    outer = outs[0].shape[:-4]
    stretched = [np.broadcast_to(array, outer + array.shape[-4:]) for array in arrays]

    def compute(pipeline: Pipeline) -> None:
        for place in np.ndindex(outer):
            sources = [
                _core.Operand(one[place], alpha, True) for one, alpha in zip(stretched, alphas, strict=True)
            ]
            targets = [_core.Operand(out[place], False, True) for out in outs]
            call(pipeline._core, sources, targets, job.first_plane(list(map(getitem, leading, place))))

    key = (job.description, job.selectors, [one.name for one in job.outputs])
    nbytes = sum(array.nbytes for array in arrays)
    lend(key, lambda: job.pipeline(_own_selector(job.selectors)), nbytes, compute)
    return outs


def run_region(region: Region, job: Job, needed: Sequence[Any]) -> list[Array]:
    """That region of each output, from the pieces of each need."""
    place, layouts = place_of(region), job.layouts()

    def call(pipeline: _core.Pipeline, sources: Operands, targets: Operands, first_plane: int) -> None:
        pipeline.run_region(place, layouts, sources, targets, first_plane)

    return _compute(job, region, list(map(_joined, needed)), [False] * len(needed), call)


def run_whole(leading: Region, job: Job, inputs: Sequence[Any]) -> list[Array]:
    """Whole images of each output, from the pieces of whole images of each input."""
    is_cut_along_z = len(leading) > len(job.outputs[0].shape[:-4])
    skipped_planes = leading[-1].start if is_cut_along_z else 0

    def call(pipeline: _core.Pipeline, sources: Operands, targets: Operands, first_plane: int) -> None:
        pipeline.run_into(sources, [], targets, False, None, first_plane + skipped_planes)

    return _compute(job, leading, list(map(_joined, inputs)), [one.alpha for one in job.inputs], call)
