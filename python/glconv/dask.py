"""Runs a pipeline on a Dask array, chunk by chunk. Needs `pip install glconv[dask]`."""

import math
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import dask.array as da

from ._chunk_graph import ChunkGraph
from ._chunk_job import Job, Whole
from ._device import DeviceArray, operand
from ._pipeline import Pipeline, build, layout_only, operands
from ._results import results
from ._types import DTYPES, as_array

__all__ = ["map_overlap"]


def _lazy(image: Any) -> Any:
    if isinstance(image, DeviceArray):
        image = image.download()
    array = da.asarray(image if hasattr(image, "chunks") else as_array(image))
    if any(map(math.isnan, array.shape)):
        raise ValueError("the sizes of the chunks are not known; call compute_chunk_sizes() first")
    return array


def _as_rows(array: Any) -> Any:
    """With rows and columns, and any channels in one chunk."""
    return array[None] if array.ndim == 1 else array.rechunk({2: -1}) if array.ndim == 3 else array


def _with_rows(shape: Sequence[int], size: tuple[int, int]) -> tuple[int, ...]:
    """The shape of a result as an image, though it be a row or a statistic."""
    channels = math.prod(shape) // math.prod(size)
    return (*size, channels) if channels > 1 or len(shape) == 3 else size


def _graph_for(output: Whole, job: Job, arrays: Sequence[Any], selector: str) -> ChunkGraph:
    """With only the inputs that this output reads."""
    job = replace(job, outputs=(output,))
    places = {one.name: place for place, one in enumerate(job.inputs)}
    read = [places[name] for name in job.pipeline(selector).inputs]
    job = replace(job, inputs=tuple(job.inputs[place] for place in read))
    return ChunkGraph(job, [arrays[place] for place in read], selector)


def _outputs(job: Job, arrays: Sequence[Any], selector: str, has_statistic: bool) -> list[Any]:
    """A region is one of all outputs, so those of different sizes go apart."""
    is_one_size = len({output.shape[:2] for output in job.outputs}) == 1
    graphs = (
        [ChunkGraph(job, arrays, selector)]
        if is_one_size
        else [_graph_for(output, job, arrays, selector) for output in job.outputs]
    )
    if has_statistic or any(graph.needs_whole_image() for graph in graphs):
        return ChunkGraph(job, arrays, selector).in_one_piece()
    return [output for graph in graphs for output in graph.in_chunks()]


def map_overlap(
    pipeline: Pipeline,
    array: Any,
    *,
    alpha: bool = False,
    devices: Sequence[str | int] | None = None,
    named: Mapping[str, Any] | None = None,
    **given: Any,
) -> Any:
    """A lazy Dask array that equals `pipeline(array, **given)`, or a named tuple of several.

    Further inputs are Dask or NumPy arrays, in any chunks. The pipeline is taken as it is now. If a step
    needs a whole image, as `mean` does, one task runs all of it.

    The workers of each host take `devices`, a list of selectors, in turn. The default is the pipeline's own
    selector; with "auto" or "gpu" on a host of several GPUs, it is those GPUs.
    """
    images, values = pipeline._sorted(array, named, given)
    arrays = dict(zip(pipeline.inputs, map(_lazy, images), strict=True))
    sources = operands([layout_only(one.shape, one.dtype) for one in arrays.values()], alpha)
    layouts = pipeline._core.result_layouts(sources, values)
    alphas = {name: source.alpha for name, source in zip(arrays, sources, strict=True)}

    # As inputs, held images reach each worker in pieces.
    description, held = pipeline._described().without_images()
    description = replace(description, values={**description.values, **dict(values)})
    arrays |= {name: _lazy(image) for name, image in held.items()}
    alphas |= {name: operand(image).alpha for name, image in held.items()}
    inputs = {name: _as_rows(arrays[name]) for name in build(description, pipeline.device).inputs}

    selector = pipeline.device.selector
    job = Job(
        pickle.dumps(description),
        tuple(map(str, [devices] if isinstance(devices, str) else devices or [selector])),
        tuple(Whole(name, one.shape, one.dtype, alphas[name]) for name, one in inputs.items()),
        tuple(
            Whole(name, _with_rows(shape, size), DTYPES[type])
            for name, (shape, size, type) in zip(pipeline.outputs, layouts, strict=True)
        ),
    )
    has_statistic = any(map(pipeline._core.is_statistic, range(len(layouts))))
    outputs = _outputs(job, list(inputs.values()), selector, has_statistic)
    shaped = [
        output[(0,) * (output.ndim - len(shape))]
        for output, (shape, _, _) in zip(outputs, layouts, strict=True)
    ]
    return results(pipeline.outputs, shaped)
