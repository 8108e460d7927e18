"""Finds the argument that made a call fail. Checking each beforehand would slow down every call."""

import functools
import inspect
import numbers
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._core import Error

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SIMPLE: dict[Any, tuple[str, Any]] = {
    bool: ("True or False", bool | np.bool_),
    int: ("a whole number", numbers.Integral),
    float: ("a real number", numbers.Real),
    complex: ("a number", numbers.Complex),
    str: ("a string", str),
    type(None): ("None", type(None)),
}


def _is_dtype(value: Any) -> bool:
    try:
        np.dtype(value)
    except (TypeError, ValueError):
        return False
    return True


def _holds_numbers(value: Any) -> bool:
    try:
        return np.asarray(getattr(value, "_meta", value)).dtype.kind in "buifc"
    except (TypeError, ValueError):
        return False


def _wanted(value: Any, hint: Any) -> str | None:
    """What the value should have been, or None if it may be right."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, types.UnionType):
        if set(get_args(DTypeLike)) <= set(parts):
            return None if value is None or _is_dtype(value) else "one of NumPy's types"
        if set(get_args(ArrayLike)) <= set(parts):
            others = [part for part in parts if part not in get_args(ArrayLike)]
            is_text = isinstance(value, str) and any(
                getattr(part, "__name__", "") == "Kernel" for part in others
            )
            fits = is_text or any(_wanted(value, part) is None for part in others) or _holds_numbers(value)
            return None if fits else "an array of numbers"
        choices = [_wanted(value, part) for part in parts]
        return None if None in choices else " or ".join(dict.fromkeys(map(str, choices)))
    if origin in (tuple, Sequence):
        fits = np.iterable(value) and not any(_wanted(item, parts[0]) for item in value)
        return None if fits else f"a sequence, each {_wanted(object(), parts[0])}"
    kind = str if origin is Literal else origin or hint
    if kind is Any or not isinstance(kind, type):
        return None
    name, allowed = _SIMPLE.get(kind, (f"a {kind.__name__}", kind))
    return None if isinstance(value, allowed) else name


def _annotated(function: Callable[..., Any], given: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    hints = get_type_hints(function)
    for name, value in given.items():
        kind = inspect.signature(function).parameters[name].kind
        if kind is inspect.Parameter.VAR_KEYWORD:
            for options in filter(is_typeddict, get_args(hints.get(name))):
                known = get_type_hints(options)
                yield from ((key, option, known.get(key, Any)) for key, option in value.items())
        elif kind is not inspect.Parameter.VAR_POSITIONAL:
            yield name, value, hints.get(name, Any)


def names_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Where NumPy or the binding refuses a value that does not suit its annotation, the error names it."""

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except (TypeError, ValueError) as error:
            # Without a frame of its own, the function was not even entered.
            if isinstance(error, Error) or error.__traceback__ is None or error.__traceback__.tb_next is None:
                raise
            given = inspect.signature(function).bind(*args, **kwargs).arguments
            for name, value, hint in _annotated(function, given):
                if str(error).startswith(f"{name} "):
                    raise
                if wanted := _wanted(value, hint):
                    kind = TypeError if isinstance(error, TypeError) else ValueError
                    raise kind(f"{name} must be {wanted}, not {value!r:.60}") from error
            raise

    return call
