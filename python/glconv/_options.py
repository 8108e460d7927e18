"""The options of one convolution."""

import operator
from collections.abc import Sequence
from typing import Literal, TypedDict

from . import _core

Shape = Literal["same", "full", "valid"]
Color = Literal["auto", "each", "keep-alpha", "weighted", "luma", "first"]
Missing = Literal["auto", "spread", "interpolate", "keep"]
Border = str | float


class ConvOptions(TypedDict, total=False):
    """As `convolve` describes them."""

    border: Border
    shape: Shape
    color: Color
    correlate: bool
    anchor: tuple[int, ...] | None
    normalize: bool
    scale: float
    offset: float
    missing: Missing


def core_options(
    anchor: Sequence[int] | None = None,
    border: Border = "replicate",
    shape: str = "same",
    color: str = "auto",
    correlate: bool = False,
    normalize: bool = False,
    scale: float = 1,
    offset: float = 0,
    missing: str = "auto",
) -> _core.ConvOptions:
    outside = border if isinstance(border, str) else float(border)
    place = () if anchor is None else tuple(map(operator.index, anchor))
    if anchor is not None and len(place) not in (2, 3):
        raise _core.InvalidArgument(f"the anchor is (row, column) or (plane, row, column), not {anchor}")
    return _core.ConvOptions(
        outside, shape, color, bool(correlate), place, bool(normalize), scale, offset, missing
    )


core_options.__qualname__ = "convolve"  # So that a misspelt option names what the user called.
