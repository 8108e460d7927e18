"""Values that a pipeline reads anew on every call. Each pickles with its present value."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._blame import names_arguments
from ._kernel import Kernel, KernelLike
from ._numbers import real_number


class LiveKernel:
    """Weights that may change with nothing compiled again, while they fit `room` (rows, columns)."""

    @names_arguments
    def __init__(self, kernel: KernelLike, room: tuple[int, int] = (0, 0)) -> None:
        self._kernel = Kernel(kernel)
        self._room = room
        self._core = _core.LiveKernel(self._kernel._core, room)

    def set(self, kernel: KernelLike) -> None:
        """Shows in the next call of every pipeline that holds this kernel."""
        kernel = Kernel(kernel)
        self._core.set(kernel._core)
        self._kernel = kernel

    def __reduce__(self) -> tuple[Any, ...]:
        return LiveKernel, (self._kernel, self._room)


class _GazeField:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, gaze: Gaze | None, owner: type) -> Any:
        return self if gaze is None else gaze._values[self._name]

    def __set__(self, gaze: Gaze, value: float) -> None:
        gaze._change(**{self._name: value})


def _core_gaze(values: dict[str, float]) -> _core.Gaze:
    return _core.Gaze(*(real_number(name, value) for name, value in values.items()))


class Gaze:
    """A point looked at. At a distance of d pixels, sigma = min(slope * max(d - radius, 0), max_sigma).

    Each of the five may be set, and shows in the next call of every pipeline that holds this gaze.
    """

    __slots__ = ("_core", "_values")
    x, y, radius, slope, max_sigma = (_GazeField() for _ in range(5))

    def __init__(
        self,
        x: float,
        y: float,
        radius: float = 0,
        slope: float = 0.02,
        max_sigma: float = _core.largest_variable_sigma,
    ) -> None:
        self._values = {"x": x, "y": y, "radius": radius, "slope": slope, "max_sigma": max_sigma}
        self._core = _core.LiveGaze(_core_gaze(self._values))

    def look_at(self, x: float, y: float) -> None:
        """Moves to column x and row y, with nothing compiled again."""
        self._change(x=x, y=y)

    def _change(self, **changes: float) -> None:
        values = self._values | changes
        self._core.set(_core_gaze(values))
        self._values = values

    def __reduce__(self) -> tuple[Any, ...]:
        return Gaze, tuple(self._values.values())


class Shader:
    """GLSL 3.30 that defines `vec4 pixel(ivec2 at)` and may call `source(at)`. Its uniforms are parameters.

    `name` stands for the text in error messages.
    """

    def __init__(self, text: str, name: str = "shader") -> None:
        self._source = (text, name)
        self._core = _core.UserShader(text, name)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Shader:
        return Shader(Path(path).read_text(encoding="utf-8-sig"), os.fspath(path))

    @property
    def parameters(self) -> dict[str, list[float]]:
        """The present values. One with no default is empty until it is set."""
        return dict(self._core.parameters())

    def set(self, /, **values: float | Sequence[float]) -> Shader:
        """Shows in the next call of every pipeline that holds this shader. One number fills a vector."""
        for name, value in values.items():
            self._core.set(name, np.ravel(value).astype(float).tolist())
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Shader, self._source, {name: value for name, value in self.parameters.items() if value}

    def __setstate__(self, values: dict[str, list[float]]) -> None:
        self.set(**values)
