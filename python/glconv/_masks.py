"""NumPy's masked arrays. The library knows a missing pixel as a NaN."""

from typing import Any

import numpy as np
from numpy.ma import MaskedArray

from ._types import Array, store_rounded, stored_type


def has_mask(array: object) -> bool:
    """Whether it is a masked array, or a Dask array of them."""
    return isinstance(getattr(array, "_meta", array), MaskedArray)


def type_for_nans(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The narrowest float that holds every value of this type."""
    stored = stored_type(dtype)
    return stored if stored.kind == "f" else np.promote_types(stored, np.float32)


def with_nans(array: Array) -> Array:
    """Floats, with a NaN for each masked element."""
    is_masked = bool(np.ma.is_masked(array))
    values: Array = np.ma.getdata(array).astype(type_for_nans(array.dtype), copy=is_masked)
    if is_masked:
        np.copyto(values, np.nan, where=np.ma.getmask(array))
    return values


def with_mask(values: Array, dtype: np.dtype[Any]) -> Any:
    """Undoes `with_nans`, and may change `values`."""
    mask = np.isnan(values)
    data = values
    if dtype != values.dtype:
        data = np.empty_like(values, dtype)
        store_rounded(values, data)
    return MaskedArray(data, mask)
