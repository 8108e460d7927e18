"""Runs convolutions along any axes of an array of any rank, for `ndimage`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._device import Device
from ._types import DTYPES, PIXEL_TYPES, Array, is_addressable, readable, store_rounded

_F32, _F64 = DTYPES["f32"], DTYPES["f64"]
_NEED_FLOAT64 = frozenset(map(np.dtype, ("float64", "int32", "uint32", "int64", "uint64")))
# Along a shorter axis, rows cost more than strided ones along another.
SHORT_AXIS = 16


class Roles(NamedTuple):
    """Which of an array's axes the library takes as what. It goes along the `outer` ones in turn."""

    outer: tuple[int, ...]
    planes: int | None
    rows: int | None
    columns: int
    channels: int | None

    @property
    def spatial(self) -> tuple[int | None, ...]:
        return self.planes, self.rows, self.columns


class Pass(NamedTuple):
    """One convolution, whose kernel's axes are `roles.spatial`."""

    kernel: _core.Kernel
    options: _core.ConvOptions
    roles: Roles


def roles_for(shape: tuple[int, ...], filtered: Sequence[int]) -> Roles:
    """For a kernel along up to three axes. The longest of the others fill the roles that are left."""
    last = len(shape) - 1
    has_channels = last > 1 and last not in filtered and (shape[last] < SHORT_AXIS or len(filtered) == 3)
    spare = [axis for axis in range(last + 1 - has_channels) if axis not in filtered]
    spare.sort(key=lambda axis: (axis == last, shape[axis]), reverse=True)
    chosen = sorted([*filtered, *spare][:3])
    longest = max(chosen, key=shape.__getitem__)
    if shape[chosen[-1]] < min(SHORT_AXIS, shape[longest] // 8):
        chosen.sort(key=shape.__getitem__)
    elif len(chosen) == 3 and chosen[1] not in filtered:
        # A kernel that stays within its planes has more variants.
        chosen[:2] = chosen[1::-1] if chosen[0] in filtered else chosen[:2]
    planes, rows = [None, None, *chosen[:-1]][-2:]
    outer = tuple(sorted(set(spare) - set(chosen)))
    return Roles(outer, planes, rows, chosen[-1], last if has_channels else None)


@lru_cache(maxsize=64)
def _axis_order(roles: Roles) -> tuple[int, ...] | None:
    """None if the axes are in the library's order already."""
    order = tuple(axis for axis in (*roles.outer, *roles[1:]) if axis is not None)
    return None if list(order) == sorted(order) else order


def _run_pass(step: Pass, source: Array, target: Array) -> None:
    run = Device()._engine(_core.Convolver, "estimate", "").run
    kernel, options, roles = step
    if order := _axis_order(roles):
        source, target = source.transpose(order), target.transpose(order)
    is_volume, outer = roles.planes is not None, source.shape[: len(roles.outer)]
    pairs = ((source[place], target[place]) for place in np.ndindex(outer)) if outer else [(source, target)]
    for read, written in pairs:
        run(
            _core.Operand(read, False, is_volume),
            kernel,
            options,
            None,
            _core.Operand(written, False, is_volume),
        )


def run_passes(passes: Sequence[Pass], input: Array, output: Array) -> None:
    """Between passes the values are floats, as precise as the input or the output calls for."""
    source = readable(input)
    dtype: np.dtype[Any] = output.dtype
    native = dtype if dtype.isnative else dtype.newbyteorder("=")
    if native in _NEED_FLOAT64 and source.dtype not in _NEED_FLOAT64:
        source = source.astype(_F64)
    between = _F64 if source.dtype in _NEED_FLOAT64 else _F32
    direct = dtype in PIXEL_TYPES and is_addressable(output)
    if passes[0].roles.outer and source is not output and np.may_share_memory(source, output):
        source = source.copy()
    for step in passes[:-1]:
        target = np.empty(source.shape, between)
        _run_pass(step, source, target)
        source = target
    target = output if direct else np.empty(source.shape, native if native in PIXEL_TYPES else between)
    _run_pass(passes[-1], source, target)
    if not direct:
        store_rounded(target, output)
