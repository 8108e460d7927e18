"""Many convolutions of one image."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from . import _core
from ._convolve import CallOptions, ConvOptions
from ._device import DeviceArray, Input, check_writable
from ._direct import run_kept
from ._kernel import Kernel, KernelLike
from ._node import call, input
from ._pipeline import Pipeline
from ._types import Array, as_array, readable

# A complex kernel may be given as its real and its imaginary part.
BankKernel = KernelLike | tuple[Kernel, Kernel]


def _parts(kernel: Any) -> tuple[Kernel, ...]:
    if isinstance(kernel, tuple) and len(kernel) == 2 and all(isinstance(part, Kernel) for part in kernel):
        return kernel
    if isinstance(kernel, Kernel | str):
        return (Kernel(kernel),)
    weights = as_array(kernel)
    return (Kernel(weights.real), Kernel(weights.imag)) if weights.dtype.kind == "c" else (Kernel(weights),)


def _new_result(
    pipeline: Pipeline, image: Any, alpha: bool, dtype: Any, bank: list[tuple[Kernel, ...]]
) -> Array:
    layouts = pipeline.result_layout(image.shape, image.dtype, alpha=alpha)
    shapes, types = zip(*(layouts if len(pipeline.outputs) > 1 else [layouts]), strict=True)
    if len(set(shapes)) > 1:
        raise _core.InvalidArgument('the results differ in size; use shape="same", or kernels of one size')
    if dtype is None:
        is_complex = any(len(parts) == 2 for parts in bank)
        dtype = np.result_type(*set(types), *[np.complex64] * is_complex)
    return np.empty((len(bank), *shapes[0]), dtype)


def _fill(pipeline: Pipeline, image: Input, alpha: bool, out: Array, bank: list[tuple[Kernel, ...]]) -> Array:
    if check_writable(out).ndim < 2 or len(out) != len(bank):
        raise _core.InvalidArgument(f"the output's shape is {out.shape}, but there are {len(bank)} kernels")
    is_complex = out.dtype.kind == "c"
    if not is_complex and any(len(parts) == 2 for parts in bank):
        raise TypeError(f"complex kernels need a complex result, not {out.dtype}")
    planes = list(zip(out, bank, strict=True))
    pipeline(image, [one for plane, parts in planes for one in _views(plane)[: len(parts)]], alpha=alpha)
    for plane, parts in planes:
        if is_complex and len(parts) == 1:
            plane.imag = 0
    return out


def _views(plane: Array) -> tuple[Array, ...]:
    return (plane.real, plane.imag) if plane.dtype.kind == "c" else (plane,)


def filter_bank(
    image: Input, kernels: Iterable[BankKernel], *, out: Array | None = None, **options: Unpack[CallOptions]
) -> Array:
    """The image convolved by each of n kernels, as one NumPy array of (n, rows, columns[, channels]).

    The kernels share the image's loads or its transform. One that is a complex array, or a pair of `Kernel`s
    as from `kernels.gabor_pair`, makes the result complex. The options are those of `convolve`.
    """
    if isinstance(kernels, str | Kernel) or (isinstance(kernels, np.ndarray) and kernels.ndim == 2):
        raise TypeError("give a list of kernels, or an array of (n, rows, columns)")
    bank = [_parts(kernel) for kernel in kernels]
    if not bank:
        raise _core.InvalidArgument("there are no kernels")
    rest: dict[str, Any] = dict(options)
    each = {name: np.asarray(rest.pop(name)).tolist() for name in ConvOptions.__annotations__ if name in rest}
    alpha, dtype = rest.pop("alpha", False), rest.pop("dtype", None)
    if out is not None and dtype is not None:
        raise TypeError("give dtype or out, not both")
    source = image if isinstance(image, DeviceArray) else readable(image)

    def run(pipeline: Pipeline) -> Array:
        result = _new_result(pipeline, source, alpha, dtype, bank) if out is None else out
        return _fill(pipeline, source, alpha, result, bank)

    return run_kept(
        ("filter_bank", repr(each), bank),
        lambda: [call("convolve", input(), part, **each) for parts in bank for part in parts],
        source,
        run,
        False,
        **rest,
    )
