"""The size of a pixel, which turns lengths with units into pixels."""

from collections.abc import Mapping, Sequence

from . import _core

PixelSizeLike = str | Sequence[str] | Mapping[str, str] | None
# Along z, y and x. One that is not known is empty.
Lengths = tuple[str, str, str]


def lengths_of(pixel_size: PixelSizeLike) -> Lengths:
    if pixel_size is None:
        return "", "", ""
    given = [pixel_size] * 2 if isinstance(pixel_size, str) else pixel_size
    if isinstance(given, Sequence) and len(given) in (2, 3):
        given = dict(zip("xyz", reversed(given), strict=False))
    if not (
        isinstance(given, Mapping)
        and given.keys() <= set("zyx")
        and all(isinstance(length, str) for length in given.values())
    ):
        raise _core.InvalidArgument(
            'a pixel size is a length with its unit, such as "0.1um", or one for each of (y, x) or '
            f"(z, y, x), not {pixel_size!r}"
        )
    return given.get("z", ""), given.get("y", ""), given.get("x", "")


def core_pixel_size(pixel_size: PixelSizeLike) -> _core.PixelSize:
    lengths = lengths_of(pixel_size)
    try:
        return _core.PixelSize(*lengths)
    except _core.InvalidArgument as error:
        raise _core.InvalidArgument(f"pixel_size: {error}") from None
