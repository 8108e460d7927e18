"""Every function of the formulas, on nodes. `dir(glconv.nodes)` lists them, and `help` describes each.

They take what a formula gives them, and also these:

- for an image: a number, a vector with a number for each channel, or an array, which the pipeline holds;
- for a kernel: an array, a `Kernel` or a `LiveKernel`;
- for `size`, `anchor` and `scale`: a pair, in NumPy's order of rows and columns, perhaps after planes;
- for `type`: a NumPy type.
"""

from collections.abc import Callable, Iterator
from inspect import Parameter, Signature
from typing import Any

from ._arguments import PAIRS, TABLE
from ._core import FunctionInfo, Kind, ParameterInfo
from ._node import Node, call


def _default(text: str) -> object:
    words = {"": Parameter.empty, "none": None, "true": True, "false": False}
    try:
        return float(text) if "." in text else int(text)
    except ValueError:
        return words.get(text, text)


def _parameters(row: FunctionInfo) -> Iterator[Parameter]:
    """Python lets nothing positional follow `*images`, nor what is required follow what is not."""
    by_keyword = has_default = False
    for parameter in row.parameters:
        if parameter.kind == Kind.images:
            by_keyword = True
            yield Parameter(parameter.name, Parameter.VAR_POSITIONAL)
            continue
        by_keyword |= has_default and not parameter.default
        has_default |= bool(parameter.default)
        kind = Parameter.KEYWORD_ONLY if by_keyword else Parameter.POSITIONAL_OR_KEYWORD
        yield Parameter(parameter.name, kind, default=_default(parameter.default))


def _help_line(parameter: ParameterInfo) -> str:
    is_pair = parameter.name in PAIRS and parameter.kind in (Kind.word, Kind.numbers)
    return f"    {parameter.name}: {parameter.summary}" + (". A Python pair is (rows, columns)" * is_pair)


def _help(row: FunctionInfo) -> str:
    lines = [_help_line(parameter) for parameter in row.parameters if parameter.summary]
    return "\n".join([row.signature(), "", f"{row.summary}.", *["", "Args:"] * bool(lines), *lines])


def _function(name: str, rows: list[FunctionInfo]) -> Callable[..., Node]:
    def function(*positional: Any, **named: Any) -> Node:
        return call(name, *positional, **named)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = "\n\n".join(map(_help, rows))
    if len(rows) == 1:
        function.__dict__["__signature__"] = Signature(list(_parameters(rows[0])), return_annotation=Node)
    return function


# They are no globals, since some have the names of Python's own functions.
_FUNCTIONS = {name: _function(name, rows) for name, rows in TABLE.items()}
__all__ = sorted(_FUNCTIONS)


def __getattr__(name: str) -> Callable[..., Node]:
    if name not in _FUNCTIONS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _FUNCTIONS[name]


def __dir__() -> list[str]:
    return __all__
