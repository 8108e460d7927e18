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
    """An unchanging matrix of finite weights, or a stack of them.

    `weights` is an array of (columns), (rows, columns) or (planes, rows, columns), or text as the command
    line takes it, such as "gaussian:sigma=2" or "[1 2 1; 0 0 0; -1 -2 -1]". Whatever takes a kernel takes
    these too.
    """

    __slots__ = ("_core", "_is_3d")

    def __init__(self, weights: KernelLike | _core.Kernel) -> None:
        self._core, self._is_3d = core_kernel(weights)

    @staticmethod
    def separable(column: ArrayLike, row: ArrayLike, pile: ArrayLike | None = None) -> Kernel:
        """The outer product: `column` runs along y, `row` along x, and `pile` along z."""
        across = [1.0] if pile is None else _vector(pile)
        kernel = Kernel(_core.Kernel.separable(_vector(column), _vector(row), across))
        kernel._is_3d = pile is not None
        return kernel

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Kernel:
        """From a text file as MATLAB, Octave, NumPy or a spreadsheet saves it."""
        return Kernel(_core.Kernel.parse_text(Path(path).read_bytes()))

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows and columns, or planes, rows and columns."""
        return self._core.shape()[-self.ndim :]

    @property
    def ndim(self) -> int:
        return 3 if self._is_3d else 2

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
        """Reversed along every axis."""
        return self._with(self._core.flipped())

    def transposed(self) -> Kernel:
        """With rows and columns exchanged."""
        return self._with(self._core.transposed())

    def normalized(self) -> Kernel:
        """Divided by its sum. Raises ValueError if that is zero."""
        return self._with(self._core.normalized())

    def _with(self, weights: _core.Kernel) -> Kernel:
        kernel = Kernel(weights)
        kernel._is_3d = self._is_3d
        return kernel

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Kernel):
            return NotImplemented
        return self._is_3d == other._is_3d and self._core.equals(other._core)

    def __hash__(self) -> int:
        return hash(self.shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a kernel cannot become a NumPy array without a copy")
        return np.asarray(self.weights, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        factors = self._core.factors()[: self.ndim]
        return (Kernel.separable, factors) if factors[0] else (Kernel, (self.weights,))

    def __repr__(self) -> str:
        return f"glconv.Kernel({np.array2string(self.weights, separator=', ', prefix='glconv.Kernel(')})"


KernelLike = Kernel | str | ArrayLike

_parse = lru_cache(maxsize=16)(_core.Kernel.parse)


def _vector(values: ArrayLike) -> list[float]:
    vector = real_weights(values)
    if vector.size not in (*vector.shape, 1):
        raise ValueError(f"the factors of a separable kernel are vectors, not {vector.shape}")
    return vector.ravel().tolist()


def core_kernel(kernel: KernelLike | _core.Kernel) -> tuple[_core.Kernel, bool]:
    """The library's kernel, and whether it is 3-D. An array of three axes is, even with one plane."""
    if isinstance(kernel, Kernel):
        return kernel._core, kernel._is_3d
    if isinstance(kernel, str):
        kernel = _parse(kernel)
    if isinstance(kernel, _core.Kernel):
        return kernel, kernel.depth > 1
    weights = real_weights(kernel)
    if weights.ndim > 3:
        raise ValueError(f"a kernel has three axes at most, not {weights.shape}")
    return _core.Kernel(weights[(None,) * (3 - weights.ndim)]), weights.ndim == 3
