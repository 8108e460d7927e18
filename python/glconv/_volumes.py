"""Cuts NumPy arrays of any axes into the volumes that the library takes, with no copy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _core
from ._axes import Frame, arranged
from ._types import Array


class Volumes(NamedTuple):
    """An operand for each place along the outer axes, whose lengths are `outer`."""

    outer: tuple[int, ...]
    operands: Sequence[_core.Operand]

    def places(self) -> Array:
        return np.arange(len(self.operands)).reshape(self.outer)

    def stretched(self, outer: tuple[int, ...]) -> Sequence[_core.Operand]:
        """The operands, repeated along the axes that they lack."""
        if outer == self.outer:
            return self.operands
        return [self.operands[place] for place in np.broadcast_to(self.places(), outer).flat]


def volumes_of(array: Array, axes: str, frame: Frame, alpha: bool = False) -> Volumes:
    if array.dtype.kind == "c" and axes not in ("x", "yx"):
        raise ValueError(f"a complex array has one or two axes, not {array.shape}")
    inner = frame.inner(axes)
    view = arranged(array, axes, frame.outer + inner)
    outer = view.shape[: len(frame.outer)]
    if 0 in outer:
        raise _core.InvalidArgument(f"the array of {array.shape} is empty")
    parts = [view[place] for place in np.ndindex(outer)] if outer else [view]
    return Volumes(outer, [_core.Operand(part, alpha, inner[0] == frame.planes) for part in parts])
