"""Arguments that are single numbers, with errors that name them."""

import operator
from typing import Any

import numpy as np


def real_number(name: str, value: Any) -> float:
    if type(value) is float or type(value) is int:
        return value
    if isinstance(value, np.floating | np.integer):
        return float(value)
    if np.size(value) != 1 or np.asarray(value).dtype.kind not in "buif":
        raise TypeError(f"{name} must be a real number, not {value!r}")
    return float(np.asarray(value).item())


def whole_number(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError as error:
        raise TypeError(f"{name} cannot be {value!r}: {error}") from None
