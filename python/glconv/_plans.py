"""Keeps pipelines and matchers between calls, with their plans and buffers.

Single convolutions do not come here: the library's Convolver keeps theirs, within the same limits.
"""

import os
import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

Engine = TypeVar("Engine")
Result = TypeVar("Result")

_MOST_KEPT = 16
_MOST_BYTES = 256 << 20


class _Kept(NamedTuple):
    key: object
    engine: Any
    # Of the largest images so far, which its buffers are in proportion to.
    nbytes: int


_lock = threading.Lock()
_newest_first: list[_Kept] = []
_of_parents: list[_Kept] = []


def _abandon() -> None:
    """A fork's child can neither use nor destroy plans that need its parent's GL."""
    global _lock
    _lock = threading.Lock()
    _of_parents.extend(_newest_first)
    _newest_first.clear()


os.register_at_fork(after_in_child=_abandon)


def _take(key: object) -> _Kept | None:
    with _lock:
        for place, kept in enumerate(_newest_first):
            if kept.key == key:
                return _newest_first.pop(place)
    return None


def _put_back(kept: _Kept) -> None:
    with _lock:
        _newest_first.insert(0, kept)
        nbytes = sum(one.nbytes for one in _newest_first)
        while len(_newest_first) > _MOST_KEPT or (len(_newest_first) > 1 and nbytes > _MOST_BYTES):
            nbytes -= _newest_first.pop().nbytes


def lend(key: object, make: Callable[[], Engine], nbytes: int, use: Callable[[Engine], Result]) -> Result:
    """Has `use` run on an idle engine with an equal key, or on a new one. So threads never share one."""
    kept = _take(key) or _Kept(key, make(), 0)
    result = use(kept.engine)
    _put_back(_Kept(key, kept.engine, max(kept.nbytes, nbytes)))
    return result
