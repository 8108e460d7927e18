"""Decides whether a call with SciPy's signature runs here or in SciPy, and counts where."""

import functools
import importlib
import importlib.util
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

from ._core import Unsupported
from ._masks import has_mask

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Route(NamedTuple):
    """`function` is as in "ndimage.sobel", and `where` is "glconv" or "scipy". Only SciPy has a `reason`."""

    function: str
    where: str
    reason: str = ""


# Set under accelerate(), where a result may differ from SciPy's by float rounding alone.
mimics_scipy = ContextVar("mimics_scipy", default=False)
own_functions: dict[str, Callable[..., Any]] = {}
# Those of SciPy's functions that accelerate() has redirected, as they were.
unaccelerated: dict[str, Callable[..., Any]] = {}
counts: Counter[Route] = Counter()


def calls(*, clear: bool = False) -> dict[Route, int]:
    """How many calls of `ndimage`, `signal` and `accelerate` have run where. `clear` starts a new count."""
    found = dict(counts)
    if clear:
        counts.clear()
    return found


def scipy_function(name: str) -> Any:
    module, function = name.split(".")
    return getattr(importlib.import_module(f"scipy.{module}"), function)


def scipy_attribute(module: str, name: str) -> Any:
    """What a stand-in's module does not have."""
    if name.startswith("__") or importlib.util.find_spec("scipy") is None:
        raise AttributeError(
            f"glconv.{module} has no {name!r}; it takes what it lacks from SciPy, if installed"
        )
    return scipy_function(f"{module}.{name}")


def all_names(module: str) -> list[str]:
    """Ours, and SciPy's where it is installed."""
    own = {name.removeprefix(f"{module}.") for name in own_functions if name.startswith(module)}
    others = importlib.import_module(f"scipy.{module}").__all__ if importlib.util.find_spec("scipy") else []
    return sorted(own.union(others))


def stands_in(module: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """A function so marked raises Unsupported, before it writes anything, to hand its call to SciPy."""

    def decorate(own: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        name = f"{module}.{own.__name__}"
        here = Route(name, "glconv")
        own_functions[name] = own

        @functools.wraps(own)
        def function(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            try:
                result = own(*args, **kwargs)
            except Unsupported as refusal:
                # SciPy would ignore a mask.
                if any(map(has_mask, (*args, *kwargs.values()))) or importlib.util.find_spec("scipy") is None:
                    raise
                counts[Route(name, "scipy", str(refusal))] += 1
            else:
                counts[here] += 1
                return result
            return cast(Result, (unaccelerated.get(name) or scipy_function(name))(*args, **kwargs))

        function.__module__ = f"glconv.{module}"
        return function

    return decorate
