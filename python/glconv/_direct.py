"""What the functions that run a pipeline in one call have in common."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, TypeVar

from numpy.typing import DTypeLike

from . import _core
from ._device import DeviceLike, Output, device_for
from ._node import Node
from ._pipeline import Pipeline
from ._types import Effort, type_name
from ._units import PixelSizeLike, lengths_of

Engine = TypeVar("Engine")
Result = TypeVar("Result")


class RunOptions(TypedDict, total=False):
    """As for `convolve`."""

    dtype: DTypeLike | None
    device: DeviceLike
    effort: Effort
    variant: str


class KernelRunOptions(RunOptions, total=False):
    pixel_size: PixelSizeLike


def lend(key: object, make: Callable[[], Engine], nbytes: int, use: Callable[[Engine], Result]) -> Result:
    """Has `use` run on an idle engine with an equal key, or on a new one. So threads never share one."""
    # Another thread may take one between the comparison and the taking.
    found = filter(None, (_core.take_idle(idle) for idle in _core.idle_keys() if idle == key))
    kept: tuple[Any, int] = next(found, None) or (make(), 0)
    engine, most_bytes = kept
    result = use(engine)
    _core.keep_idle(key, engine, max(most_bytes, nbytes))
    return result


def run_kept(
    key: tuple[object, ...],
    outputs: Callable[[], Sequence[Node]],
    image: Output,
    use: Callable[[Pipeline], Result],
    has_out: bool,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    effort: Effort = "estimate",
    variant: str = "",
    pixel_size: PixelSizeLike = None,
    **unknown: object,
) -> Result:
    """Lends `use` a pipeline with these outputs, which `key` stands for. It starts with the caller's name."""
    if unknown:
        raise TypeError(f"{key[0]}() got an unexpected keyword argument {min(unknown)!r}")
    if has_out and dtype is not None:
        raise TypeError("give dtype or out, not both")
    device = device_for(device, image)

    def make() -> Pipeline:
        pipeline = Pipeline(device, dtype=dtype, pixel_size=pixel_size, effort=effort, variant=variant)
        return pipeline.then({f"out{place}": node for place, node in enumerate(outputs())})

    settings = (device, type_name(dtype), effort, variant, lengths_of(pixel_size))
    return lend((settings, key), make, math.prod(image.shape) * image.dtype.itemsize, use)
