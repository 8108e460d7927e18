"""The matrix product."""

from functools import partial
from typing import Any

from . import _core
from ._blame import names_arguments
from ._device import DeviceLike, Input, Output, deliver, device_for, operand
from ._types import MATRIX_TYPES, Effort


def _matrix(matrix: Input) -> _core.Operand:
    source = operand(matrix, False, MATRIX_TYPES)
    if len(source.shape) != 2:
        raise ValueError(f"a matrix has two axes, not {tuple(source.shape)}")
    return source


@names_arguments
def gemm(
    a: Input,
    b: Input,
    c: Input | None = None,
    *,
    alpha: complex = 1,
    beta: complex = 1,
    transpose_a: bool = False,
    transpose_b: bool = False,
    transpose_c: bool = False,
    out: Output | None = None,
    device: DeviceLike = None,
    effort: Effort = "estimate",
    variant: str = "",
) -> Any:
    """alpha * op(a) @ op(b) + beta * op(c), all in one of float32, float64, complex64 and complex128.

    Transposing does not conjugate. With beta = 0, `c` is not read. `out` may be `c`. The last three options
    are those of `convolve`.
    """
    device = device_for(device, a)
    matrices = (_matrix(a), _matrix(b), None if c is None else _matrix(c))
    options = _core.GemmOptions(alpha, beta, bool(transpose_a), bool(transpose_b), bool(transpose_c))
    run = partial(device._engine(_core.Gemm, effort, variant).run, *matrices, options)
    return deliver(run, device, out, False, MATRIX_TYPES)
