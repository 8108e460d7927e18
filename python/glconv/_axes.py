"""What an array's axes mean, and how they map to the library's planes, rows, columns and channels."""

from functools import lru_cache
from typing import Any, NamedTuple

from ._core import InvalidArgument

# Without names, a longer last axis may be the columns of a stack.
MOST_CHANNELS = 4
# The library reads these as they are.
DIRECT = ("x", "yx", "yxc", "zyx", "zyxc")


class Frame(NamedTuple):
    """How a call goes through its arrays: along the `outer` axes in turn, and a volume at a time.

    `planes` is z or, without that, the last of the axes such as t, so that one volume holds a whole stack.
    """

    outer: str
    planes: str

    def inner(self, axes: str) -> str:
        """The axes of one volume of an array, in the library's order."""
        return self.planes * (self.planes in axes) + ("x" if axes == "x" else "yx") + "c" * ("c" in axes)


@lru_cache(maxsize=64)
def frame_of(axes: str) -> Frame:
    stacked = "".join(axis for axis in axes if axis not in "zyxc")
    return Frame(stacked, "z") if "z" in axes or not stacked else Frame(stacked[:-1], stacked[-1])


def arranged(array: Any, axes: str, order: str) -> Any:
    """A view with the axes in that order. It gains those that it lacks, and loses the others, of length 1."""
    if axes == order:
        return array
    if dropped := set(axes) - set(order):
        array = array[tuple(0 if axis in dropped else slice(None) for axis in axes)]
    added = "".join(axis for axis in order if axis not in axes)
    present = added + "".join(axis for axis in axes if axis in order)
    if not present:
        return array
    return array[(None,) * len(added)].transpose([present.index(axis) for axis in order])


def usual_axes(shape: tuple[int, ...], is_3d: bool) -> str | None:
    """Those of an array that comes without names, if they can be told."""
    if len(shape) != 3:
        return {1: "x", 2: "yx"}.get(len(shape))
    return "zyx" if is_3d else "yxc" if shape[2] <= MOST_CHANNELS else None


def checked_axes(shape: tuple[int, ...], axes: str | None, is_3d: bool = False) -> str:
    """The names that were given, or else the usual ones."""
    if axes is None:
        if usual := usual_axes(shape, is_3d):
            return usual
        if len(shape) == 3:
            raise InvalidArgument(
                f'an array of {shape} is ambiguous: give axes="zyx" if it is planes, rows and columns, '
                'or axes="yxc" if it is rows, columns and channels'
            )
        example = '; name its axes, as in axes="tczyx"' if shape else ""
        raise InvalidArgument(
            f"expected (columns), (rows, columns) or (rows, columns, channels), not {shape}{example}"
        )
    if not isinstance(axes, str):
        raise TypeError(f'axes is a letter for each axis, such as "zyx", not {axes!r}')
    names = axes.lower()
    if not names.isalpha() or len(set(names)) < len(names):
        raise InvalidArgument(f'axes is a different letter for each axis, such as "czyx", not {axes!r}')
    if len(names) != len(shape):
        raise InvalidArgument(f"{axes!r} names {len(names)} axes, but the array's shape is {shape}")
    if names != "x" and not set("yx") <= set(names):
        raise InvalidArgument(f"the axes must include y and x, which {axes!r} does not")
    return names


def axes_under(shape: tuple[int, ...], axes: str | None, is_3d: bool, kernel: str = "kernel") -> str:
    """The same for the array that a kernel runs over."""
    names = checked_axes(shape, axes, is_3d)
    if is_3d and "z" not in names:
        raise InvalidArgument(
            f"a 3-D {kernel} needs a volume, but the array of {shape} is {names}, with no z"
        )
    return names


def further_axes(shape: tuple[int, ...], axes: str | None, first: str, is_3d: bool) -> str:
    """Those of a further input. With fewer than the first input, it lacks those such as t, then c, then z."""
    if axes is None and 0 < len(shape) <= len(first):
        lacking = [
            *(axis for axis in first if axis not in "zyxc"),
            *(axis for axis in "czy" if axis in first),
        ]
        return "".join(axis for axis in first if axis not in lacking[: len(first) - len(shape)])
    names = checked_axes(shape, axes, is_3d)
    if alien := set(names) - set(f"{first}{frame_of(first).planes}yc"):
        raise InvalidArgument(f"a further input has the axis {min(alien)}, but the first is {first}")
    return names


def result_axes(first: str, own: str) -> str:
    """The axes of a result, given the first input's and the library's `own` for one volume of it."""
    frame = frame_of(first)
    own = own.replace("z", frame.planes)
    kept = "".join(axis for axis in first if axis in frame.outer + own)
    gained = "".join(axis for axis in own if axis not in first)
    return gained.removesuffix("c") + kept + "c" * ("c" in gained)


def with_channels_apart(axes: str) -> str:
    """For work that never mixes channels: if each lies by itself in memory, it is quicker to take it so."""
    unused = next(letter for letter in "abdefghijklmnopqrsuvw" if letter not in axes)
    return axes if axes.endswith("c") else axes.replace("c", unused)
