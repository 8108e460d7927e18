"""The weights of a convolution."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._blame import names_arguments
from ._types import Array, real_weights
from ._units import Lengths, PixelSizeLike, core_pixel_size, lengths_of


class Kernel:
    """An unchanging matrix of finite weights, or a stack of them.

    `weights` is an array of (columns), (rows, columns) or (planes, rows, columns), or text as the command
    line takes it, such as "gaussian:sigma=2" or "[1 2 1; 0 0 0; -1 -2 -1]". Whatever takes a kernel takes
    these too. Text with units, such as "gaussian:sigma=0.4um", needs the `pixel_size` of `convolve`.
    """

    __slots__ = ("_core", "_is_3d")

    def __init__(self, weights: KernelLike | _core.Kernel, pixel_size: PixelSizeLike = None) -> None:
        self._core, self._is_3d = core_kernel(weights, pixel_size)

    @staticmethod
    def _of(weights: _core.Kernel, is_3d: bool) -> Kernel:
        kernel = Kernel(weights)
        kernel._is_3d = is_3d
        return kernel

    @staticmethod
    @names_arguments
    def separable(column: ArrayLike, row: ArrayLike, pile: ArrayLike | None = None) -> Kernel:
        """The outer product: `column` runs along y, `row` along x, and `pile` along z."""
        across = [1.0] if pile is None else _vector(pile)
        return Kernel._of(_core.Kernel.separable(_vector(column), _vector(row), across), pile is not None)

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
        return Kernel._of(self._core.flipped(), self._is_3d)

    def transposed(self) -> Kernel:
        """With rows and columns exchanged."""
        return Kernel._of(self._core.transposed(), self._is_3d)

    def normalized(self) -> Kernel:
        """Divided by its sum. Raises ValueError if that is zero."""
        return Kernel._of(self._core.normalized(), self._is_3d)

    def resampled(self, own: PixelSizeLike, pixel_size: PixelSizeLike = None) -> Kernel:
        """A measured PSF, whose pixels have the size `own`, on an image's pixels. It keeps its sum.

        `own` may count the image's pixels, as "0.25px" does, and then needs no `pixel_size`.
        """
        sizes = _core.PixelSize(*lengths_of(own), needs_unit=False), core_pixel_size(pixel_size)
        return Kernel._of(self._core.resampled(*sizes), self._is_3d)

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


@lru_cache(maxsize=16)
def _parse(text: str, pixel_size: Lengths | None) -> tuple[_core.Kernel, bool]:
    kernel = _core.Kernel.parse(text, core_pixel_size(pixel_size))
    return kernel, kernel.depth > 1


def _vector(values: ArrayLike) -> list[float]:
    vector = real_weights(values)
    if vector.size not in (*vector.shape, 1):
        raise ValueError(f"the factors of a separable kernel are vectors, not {vector.shape}")
    return vector.ravel().tolist()


def core_kernel(
    kernel: KernelLike | _core.Kernel, pixel_size: PixelSizeLike = None
) -> tuple[_core.Kernel, bool]:
    """The library's kernel, and whether it is 3-D. An array of three axes is, even with one plane."""
    if isinstance(kernel, Kernel):
        return kernel._core, kernel._is_3d
    if isinstance(kernel, str):
        return _parse(kernel, None if pixel_size is None else lengths_of(pixel_size))
    if isinstance(kernel, _core.Kernel):
        return kernel, kernel.depth > 1
    weights = real_weights(kernel)
    if weights.ndim > 3:
        raise ValueError(f"a kernel has three axes at most, not {weights.shape}")
    return _core.Kernel(weights[(None,) * (3 - weights.ndim)]), weights.ndim == 3
