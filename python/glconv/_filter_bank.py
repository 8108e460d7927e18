"""Many convolutions of one image."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from . import _core
from ._blame import names_arguments
from ._call import Call
from ._convolve import CallOptions
from ._device import Input, Output, check_writable, loaded
from ._direct import run_kept
from ._kernel import Kernel, KernelLike
from ._masks import has_mask
from ._node import call, input
from ._options import ConvOptions
from ._pipeline import Pipeline
from ._types import Array, as_array
from ._units import PixelSizeLike

# A complex kernel may be given as its real and its imaginary part.
BankKernel = KernelLike | tuple[Kernel, Kernel]
Bank = list[tuple[Kernel, ...]]


def _parts(kernel: Any, pixel_size: PixelSizeLike) -> tuple[Kernel, ...]:
    if isinstance(kernel, tuple) and len(kernel) == 2 and all(isinstance(part, Kernel) for part in kernel):
        return kernel
    if isinstance(kernel, Kernel | str):
        return (Kernel(kernel, pixel_size),)
    weights = as_array(kernel)
    return (Kernel(weights.real), Kernel(weights.imag)) if weights.dtype.kind == "c" else (Kernel(weights),)


def _new_result(pipeline: Pipeline, image: Output, dtype: Any, bank: Bank, **reading: Any) -> Array:
    shapes, types = zip(*(one[1:3] for one in Call(pipeline, [image], [], **reading).results), strict=True)
    if len(set(shapes)) > 1:
        raise _core.InvalidArgument('the results differ in size; use shape="same", or kernels of one size')
    if dtype is None:
        is_complex = any(len(parts) == 2 for parts in bank)
        dtype = np.result_type(*set(types), *[np.complex64] * is_complex)
    result = np.empty((len(bank), *shapes[0]), dtype)
    return np.ma.MaskedArray(result) if has_mask(image) else result


def _fill(pipeline: Pipeline, image: Output, out: Array, bank: Bank, **reading: Any) -> Array:
    data = check_writable(np.ma.getdata(out) if has_mask(out) else out)
    if data.ndim < 2 or len(data) != len(bank):
        raise _core.InvalidArgument(f"the output's shape is {out.shape}, but there are {len(bank)} kernels")
    is_complex = data.dtype.kind == "c"
    if not is_complex and any(len(parts) == 2 for parts in bank):
        raise TypeError(f"complex kernels need a complex result, not {out.dtype}")
    targets = [_views(plane)[: len(parts)] for plane, parts in zip(data, bank, strict=True)]
    if has_mask(out):
        targets = [tuple(map(np.ma.MaskedArray, views)) for views in targets]
    pipeline(image, [one for views in targets for one in views], **reading)
    for plane, parts in zip(data, bank, strict=True):
        if is_complex and len(parts) == 1:
            plane.imag = 0
    if isinstance(out, np.ma.MaskedArray):
        out.mask = [np.ma.getmaskarray(views[0]) | np.ma.getmaskarray(views[-1]) for views in targets]
    return out


def _views(plane: Array) -> tuple[Array, ...]:
    return (plane.real, plane.imag) if plane.dtype.kind == "c" else (plane,)


@names_arguments
def filter_bank(
    image: Input, kernels: Iterable[BankKernel], *, out: Array | None = None, **options: Unpack[CallOptions]
) -> Array:
    """The image convolved by each of n kernels, as one NumPy array with a new first axis of n.

    The kernels share the image's loads or its transform. One that is a complex array, or a pair of `Kernel`s
    as from `kernels.gabor_pair`, makes the result complex. The options are those of `convolve`.
    """
    if isinstance(kernels, str | Kernel) or (isinstance(kernels, np.ndarray) and kernels.ndim == 2):
        raise TypeError("give a list of kernels, or an array of (n, rows, columns)")
    rest: dict[str, Any] = dict(options)
    pixel_size = rest.pop("pixel_size", None)
    bank = [_parts(kernel, pixel_size) for kernel in kernels]
    if not bank:
        raise _core.InvalidArgument("there are no kernels")
    each = {name: np.asarray(rest.pop(name)).tolist() for name in ConvOptions.__annotations__ if name in rest}
    dtype, reading = (
        rest.pop("dtype", None),
        {"alpha": rest.pop("alpha", False), "axes": rest.pop("axes", None)},
    )
    if out is not None and dtype is not None:
        raise TypeError("give dtype or out, not both")
    source = loaded(image)

    def run(pipeline: Pipeline) -> Array:
        result = _new_result(pipeline, source, dtype, bank, **reading) if out is None else out
        return _fill(pipeline, source, result, bank, **reading)

    return run_kept(
        ("filter_bank", repr(each), bank),
        lambda: [call("convolve", input(), part, **each) for parts in bank for part in parts],
        source,
        run,
        False,
        **rest,
    )
