"""Runs a pipeline on a Dask array, chunk by chunk. Needs `pip install glconv[dask]`."""

import math
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import dask.array as da
import numpy as np

from ._axes import arranged
from ._call import AxesLike, Call, Layout
from ._chunk_graph import ChunkGraph
from ._chunk_job import Job, Whole
from ._device import DeviceArray, kept_axes, kept_operand, loaded
from ._masks import has_mask, type_for_nans, with_mask, with_nans
from ._pipeline import Pipeline, build
from ._results import results

__all__ = ["map_overlap"]


def _with_shape(image: Any) -> Any:
    if not hasattr(image, "chunks"):
        return loaded(image)
    array = da.asarray(image)
    if any(map(math.isnan, array.shape)):
        raise ValueError("the sizes of the chunks are not known; call compute_chunk_sizes() first")
    return array


def _lazy(image: Any, axes: str, order: str) -> Any:
    """With the axes of a `Whole`, all channels in one chunk, and NaN for what is masked."""
    if isinstance(image, DeviceArray):
        image = image.download()
    if has_mask(image) and isinstance(image, da.Array):
        image = image.map_blocks(with_nans, meta=np.empty((0,) * image.ndim, type_for_nans(image.dtype)))
    elif has_mask(image):
        image = with_nans(image)
    return arranged(da.asarray(image), axes, order).rechunk({len(order) - 1: -1})


def _finished(output: Any, order: str, layout: Layout, has_masks: bool) -> Any:
    """Undoes `_lazy`."""
    if has_masks:
        meta = np.ma.MaskedArray(np.empty((0,) * output.ndim, layout.dtype))
        output = output.map_blocks(lambda block: with_mask(block.copy(), layout.dtype), meta=meta)
    return arranged(output, order, layout.axes)


def _graph_for(output: Whole, job: Job, arrays: Sequence[Any], selector: str) -> ChunkGraph:
    """With only the inputs that this output reads."""
    job = replace(job, outputs=(output,))
    places = {one.name: place for place, one in enumerate(job.inputs)}
    read = [places[name] for name in job.pipeline(selector).inputs]
    job = replace(job, inputs=tuple(job.inputs[place] for place in read))
    return ChunkGraph(job, [arrays[place] for place in read], selector)


def _outputs(job: Job, arrays: Sequence[Any], selector: str, has_statistic: bool) -> list[Any]:
    """A region is one of all outputs, so those of different sizes go apart."""
    is_one_size = len({output.shape[:-1] for output in job.outputs}) == 1
    graphs = (
        [ChunkGraph(job, arrays, selector)]
        if is_one_size
        else [_graph_for(output, job, arrays, selector) for output in job.outputs]
    )
    if has_statistic or any(graph.needs_whole_images() for graph in graphs):
        return ChunkGraph(job, arrays, selector).in_whole_images()
    return [output for graph in graphs for output in graph.in_chunks()]


def map_overlap(
    pipeline: Pipeline,
    array: Any,
    *,
    axes: AxesLike = None,
    alpha: bool = False,
    devices: Sequence[str | int] | None = None,
    named: Mapping[str, Any] | None = None,
    **given: Any,
) -> Any:
    """A lazy Dask array that equals `pipeline(array, axes=axes, **given)`, or a named tuple of several.

    The array may be chunked along any axes. Further inputs are Dask or NumPy arrays, in any chunks. The
    pipeline is taken as it is now. If a step needs a whole image, as `mean` does, one task runs all steps on
    that plane, or under a 3-D kernel on that volume.

    The workers of each host take `devices`, a list of selectors, in turn. The default is the pipeline's own
    selector; with "auto" or "gpu" on a host of several GPUs, it is those GPUs.
    """
    images, values = pipeline._sorted(array, named, given)
    images = list(map(_with_shape, images))
    call = Call(pipeline, images, values, alpha, axes)
    order = f"{call.frame.outer}{call.frame.planes}yxc"
    inputs = dict(zip(pipeline.inputs, zip(images, call.inputs, strict=True), strict=True))
    arrays = {name: _lazy(image, layout.axes, order) for name, (image, layout) in inputs.items()}
    alphas = {name: layout.alpha for name, (_, layout) in inputs.items()}

    # As inputs, held images reach each worker in pieces.
    description, held = pipeline._described().without_images()
    description = replace(description, values={**description.values, **dict(values)})
    if call.has_masks:
        pipeline._description.check_keeps_masks()
        if description.settings["missing"] == "auto":
            description = replace(description, settings={**description.settings, "missing": "keep"})
    for name, image in held.items():
        arrays[name] = _lazy(image, kept_axes(image).replace("z", call.frame.planes), order)
        alphas[name] = kept_operand(image).alpha
    arrays = {name: arrays[name] for name in build(description, pipeline.device).inputs}

    selector = pipeline.device.selector
    job = Job(
        pickle.dumps(description),
        tuple(map(str, [devices] if isinstance(devices, str) else devices or [selector])),
        tuple(Whole(name, one.shape, one.dtype, alphas[name]) for name, one in arrays.items()),
        tuple(
            Whole(name, one.lengths(order), type_for_nans(one.dtype) if call.has_masks else one.dtype)
            for name, one in zip(pipeline.outputs, call.results, strict=True)
        ),
    )
    has_statistic = any("x" not in layout.axes for layout in call.results)
    pairs = zip(_outputs(job, list(arrays.values()), selector, has_statistic), call.results, strict=True)
    return results(pipeline.outputs, [_finished(one, order, layout, call.has_masks) for one, layout in pairs])
