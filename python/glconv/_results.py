"""The results of a pipeline that has several."""

from collections import namedtuple
from collections.abc import Sequence
from functools import cache
from typing import Any


@cache
def _tuple_type(names: tuple[str, ...]) -> Any:
    def reduce(self: Any) -> tuple[Any, ...]:
        return results, (names, tuple(self))

    # Pickle could not find the class by its name.
    fields: Any = namedtuple("Results", names, rename=True)  # type: ignore[misc]
    return type("Results", (fields,), {"__slots__": (), "__reduce__": reduce})


def results(names: Sequence[str], values: Sequence[Any]) -> Any:
    """The one value, or a named tuple."""
    return values[0] if len(values) == 1 else _tuple_type(tuple(names))(*values)
