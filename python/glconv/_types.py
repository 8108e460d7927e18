"""NumPy's types, and which of them glconv stores."""

import functools
import numbers
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
Effort = Literal["estimate", "measure", "exhaustive"]

DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(name[0] + str(int(name[1:]) // 8))
    for name in ("u8", "u16", "i16", "i32", "f16", "f32", "f64")
}
NAMES = {dtype: name for name, dtype in DTYPES.items()}
PIXEL_TYPES = frozenset(NAMES)
MATRIX_TYPES = frozenset(map(np.dtype, ("float32", "float64", "complex64", "complex128")))
# Other types are read as the narrowest that holds their values.
_STAND_INS = {"bool": "uint8", "int8": "int16", "uint32": "float64", "int64": "float64", "uint64": "float64"}


def _refuse(dtype: np.dtype[Any], allowed: frozenset[np.dtype[Any]]) -> TypeError:
    return TypeError(f"{dtype.name} is not supported here; use {', '.join(sorted(map(str, allowed)))}")


@functools.cache
def stored_type(dtype: np.dtype[Any], allowed: frozenset[np.dtype[Any]] = PIXEL_TYPES) -> np.dtype[Any]:
    """The type that an input of this type is read as."""
    stored = np.dtype(_STAND_INS.get(dtype.name, dtype.newbyteorder("=")))
    if stored not in allowed:
        raise _refuse(dtype, allowed)
    return stored


def result_type(dtype: DTypeLike, allowed: frozenset[np.dtype[Any]] = PIXEL_TYPES) -> np.dtype[Any]:
    """The same type in the machine's byte order, if glconv can write it."""
    native = np.dtype(dtype).newbyteorder("=")
    if native not in allowed:
        raise _refuse(native, allowed)
    return native


def type_name(dtype: DTypeLike | None) -> str | None:
    return None if dtype is None else NAMES[result_type(dtype)]


def as_any_array(values: Any) -> Array:
    """A masked array if the values have a mask, which `numpy.asarray` would drop."""
    if isinstance(getattr(values, "_meta", None), np.ma.MaskedArray):
        values = values.compute()
    if isinstance(values, list | tuple) and np.ma.MaskedArray in map(type, values):
        return np.ma.stack(values)
    array = np.asanyarray(values)
    if isinstance(array, np.ma.MaskedArray):
        return array
    # Astropy's masked arrays are no kind of NumPy's.
    return (
        np.ma.MaskedArray(np.asarray(array), np.ma.getmask(array))
        if np.ma.is_masked(array)
        else np.asarray(array)
    )


def as_array(values: ArrayLike) -> Array:
    if type(values) is np.ndarray:
        return values
    array = as_any_array(values)
    if np.ma.is_masked(array):
        raise TypeError("the array's mask would be ignored; pass array.filled(value)")
    return np.asarray(array)


def with_plain_truths(mask: Array) -> Array:
    """The same bools, with 1 as the byte of each True. Pillow's have 255, for one."""
    stored = mask.view(np.uint8)
    return np.asarray(stored != 0) if stored.max(initial=0) > 1 else mask


def readable(values: ArrayLike, allowed: frozenset[np.dtype[Any]] = PIXEL_TYPES) -> Array:
    """The array itself or, if its type, byte order or alignment requires, a copy."""
    array = as_array(values)
    if array.dtype in allowed and is_addressable(array):
        return array
    if array.dtype == np.bool_ and DTYPES["u8"] in allowed:
        return with_plain_truths(array).view(np.uint8)
    return array.astype(stored_type(array.dtype, allowed))


def is_addressable(array: Array) -> bool:
    """Whether its strides are whole numbers of elements, which those of a record's field need not be."""
    flags = array.flags
    return flags.aligned and (flags.c_contiguous or not any(step % array.itemsize for step in array.strides))


def real_weights(values: ArrayLike) -> NDArray[np.float64]:
    array = as_array(values)
    if array.dtype.kind == "c":
        raise TypeError("complex weights are not supported; filter by their real and imaginary parts")
    if array.dtype.kind in "OSU" and not all(isinstance(weight, numbers.Real) for weight in array.flat):
        raise TypeError(f"a kernel's weights must be numbers, not {values!r:.60}")
    return np.asarray(array, np.float64, order="C")


def store_rounded(values: Array, output: Array) -> None:
    """As the core does, this rounds half to even and saturates, and NaN becomes 0. It changes `values`."""
    if output.dtype.kind in "fb" or np.can_cast(values.dtype, output.dtype):
        output[...] = values if output.dtype.kind != "b" or values.dtype.kind != "f" else np.abs(values) > 0.5
        return
    limits = np.iinfo(output.dtype)
    if values.dtype.kind == "f":
        np.rint(values, out=values)
    if not values.size or limits.min <= values.min() <= values.max() < limits.max:
        output[...] = values
        return
    np.copyto(values, 0, where=np.isnan(values))
    # The largest int64 is no float64, so it cannot be clipped to.
    too_high = values >= limits.max
    values[too_high] = 0
    output[...] = np.maximum(values, limits.min, out=values)
    output[too_high] = limits.max
