"""The weights of a convolution."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._types import Array, real_weights


class Kernel:
    """An unchanging matrix of finite weights.

    `weights` is a 2-D array, a 1-D array (one row), or text as the command line takes it, such as
    "gaussian:sigma=2" or "[1 2 1; 0 0 0; -1 -2 -1]". Whatever takes a kernel takes these too.
    """

    __slots__ = ("_core",)

    def __init__(self, weights: KernelLike | _core.Kernel) -> None:
        self._core: _core.Kernel = weights if isinstance(weights, _core.Kernel) else core_kernel(weights)

    @staticmethod
    def separable(column: ArrayLike, row: ArrayLike) -> Kernel:
        """The outer product: `column` runs down the columns and `row` along the rows."""
        return Kernel(_core.Kernel.separable(_vector(column), _vector(row)))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Kernel:
        """From a text file as MATLAB, Octave, NumPy or a spreadsheet saves it."""
        return Kernel(_core.Kernel.parse_text(Path(path).read_bytes()))

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self._core.shape()

    @property
    def weights(self) -> NDArray[np.float64]:
        """A copy of the weights."""
        return np.reshape(self._core.weights(), self.shape)

    @property
    def sum(self) -> float:
        return self._core.sum()

    @property
    def rank(self) -> int:
        """The numerical rank. A kernel of rank 1 is separable."""
        return self._core.rank()

    def flipped(self) -> Kernel:
        """Turned by 180 degrees."""
        return Kernel(self._core.flipped())

    def transposed(self) -> Kernel:
        return Kernel(self._core.transposed())

    def normalized(self) -> Kernel:
        """Divided by its sum. Raises ValueError if that is zero."""
        return Kernel(self._core.normalized())

    def __eq__(self, other: object) -> bool:
        return self._core.equals(other._core) if isinstance(other, Kernel) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a kernel cannot become a NumPy array without a copy")
        return np.asarray(self.weights, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        column, row = self._core.factors()
        return (Kernel.separable, (column, row)) if row else (Kernel, (self.weights,))

    def __repr__(self) -> str:
        return f"glconv.Kernel({np.array2string(self.weights, separator=', ', prefix='glconv.Kernel(')})"


KernelLike = Kernel | str | ArrayLike

_parse = lru_cache(maxsize=16)(_core.Kernel.parse)


def _vector(values: ArrayLike) -> list[float]:
    vector = real_weights(values)
    if vector.size not in (*vector.shape, 1):
        raise ValueError(f"the factors of a separable kernel are vectors, not {vector.shape}")
    return vector.ravel().tolist()


def core_kernel(kernel: KernelLike) -> _core.Kernel:
    if isinstance(kernel, Kernel):
        return kernel._core
    if isinstance(kernel, str):
        return _parse(kernel)
    weights = real_weights(kernel)
    if weights.ndim > 2:
        raise ValueError(f"a kernel has one or two axes, not {weights.shape}")
    return _core.Kernel(weights if weights.ndim == 2 else weights.reshape(1, weights.size))
