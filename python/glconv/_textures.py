"""What the texture objects of GL toolkits say of themselves."""

from __future__ import annotations

import operator
from typing import Any, Literal

Orientation = Literal["top_down", "bottom_up", "transposed"]


def _is_texture_of(toolkit: str, texture: object) -> bool:
    """Their framebuffers and other objects have numbers too, which some texture is likely to share."""
    kinds = type(texture).__mro__
    return any(kind.__name__ == "Texture" and kind.__module__.split(".")[0] == toolkit for kind in kinds)


def _is_pyglets(texture: object) -> bool:
    return _is_texture_of("pyglet", texture)


def name_of(texture: Any) -> int:
    """GL's number for it."""
    if _is_pyglets(texture) and tuple(texture.tex_coords_order) != (0, 1, 2, 3):
        raise ValueError("the texture is drawn flipped or rotated; wrap the one that it was made from")
    name = (
        texture.id
        if _is_pyglets(texture)
        else texture.glo
        if _is_texture_of("moderngl", texture)
        else texture
    )
    try:
        number = operator.index(getattr(name, "value", name))
    except TypeError:
        raise TypeError(
            f"a texture is GL's number for it, or one of moderngl or pyglet, not a {type(texture).__name__}"
        ) from None
    if not 0 <= number < 1 << 32:
        raise ValueError(f"{number} names no texture")
    return number


def usual_orientation(texture: object) -> Orientation:
    return "bottom_up" if _is_pyglets(texture) else "top_down"


def part_of(texture: Any, orientation: Orientation) -> tuple[slice, slice] | None:
    """The rows and columns of a pyglet region, such as a picture in an atlas, within its whole texture."""
    if not _is_pyglets(texture) or not hasattr(texture, "owner"):
        return None
    bottom = texture.owner.height - texture.y - texture.height if orientation == "bottom_up" else texture.y
    rows, columns = slice(bottom, bottom + texture.height), slice(texture.x, texture.x + texture.width)
    return (columns, rows) if orientation == "transposed" else (rows, columns)
