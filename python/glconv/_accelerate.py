"""Sends other packages' calls of SciPy's filters to glconv."""

import inspect
import os
import threading
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any, Self

from ._core import Error
from ._stand_in import Route, counts, mimics_scipy, own_functions, scipy_function, unaccelerated

_lock = threading.RLock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
_running: set["Acceleration"] = set()
_redirected: dict[str, FunctionType] = {}


def _forward(*args: Any, **kwargs: Any) -> Any:
    target: Any = "the target"
    return target(*args, **kwargs)


def _forwarding_code(function: FunctionType, target: Callable[..., Any]) -> CodeType:
    """Code that fits the function's closure, and needs none of its globals."""
    code = _forward.__code__
    constants = tuple(target if constant == "the target" else constant for constant in code.co_consts)
    cells = tuple(f"cell{index}" for index in range(len(function.__code__.co_freevars)))
    return code.replace(co_consts=constants, co_freevars=cells, co_name=function.__name__)


def _mimic(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    own, here = own_functions[name], Route(name, "glconv")

    def function(*args: Any, **kwargs: Any) -> Any:
        token = mimics_scipy.set(True)
        try:
            result = own(*args, **kwargs)
        except (Error, TypeError, ValueError, IndexError) as refusal:
            # Errors stay SciPy's own, too.
            counts[Route(name, "scipy", str(refusal))] += 1
        else:
            counts[here] += 1
            return result
        finally:
            mimics_scipy.reset(token)
        return original(*args, **kwargs)

    return function


def _redirect(name: str, function: FunctionType) -> None:
    """The function itself changes, so this reaches every name that was ever bound to it."""
    original = FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    original.__kwdefaults__ = function.__kwdefaults__
    unaccelerated[name], _redirected[name] = original, function
    vars(function)["__signature__"] = inspect.signature(function)
    function.__code__ = _forwarding_code(function, _mimic(name, original))


def _restore_all() -> None:
    while _redirected:
        name, function = _redirected.popitem()
        function.__code__ = unaccelerated[name].__code__
        del vars(function)["__signature__"]


class Acceleration:
    """What `accelerate` returns. SciPy is itself again once all of these have stopped."""

    def stop(self) -> None:
        with _lock:
            _running.discard(self)
            if not _running:
                _restore_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


def accelerate() -> Acceleration:
    """From now on, SciPy's filters run in glconv, on every thread and wherever they were imported.

    It lasts until the end of a `with` block, or until `stop()`, or else for good. Only speed and float
    rounding change: a call on which glconv would differ in any other way stays in SciPy, as `calls` tells.
    """
    functions = {name: scipy_function(name) for name in own_functions}
    acceleration = Acceleration()
    with _lock:
        for name, function in functions.items():
            if name not in _redirected and isinstance(function, FunctionType):
                _redirect(name, function)
        _running.add(acceleration)
    return acceleration
