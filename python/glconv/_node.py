"""Images and numbers that are yet to be computed."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from . import _core
from ._arguments import TABLE, parameter_at, table_value
from ._blame import names_arguments
from ._device import DeviceArray, Input, kept, kept_operand

# Of the pickles of nodes and pipelines. Those of the first release have none.
PICKLE_VERSION = 2

# A function of the table or a kind of leaf, with its positional and its named arguments.
Row = tuple[str, tuple[Any, ...], dict[str, Any]]

_LEAVES: dict[str, Callable[..., _core.Node]] = {
    "number": _core.Node.number,
    "input": _core.Node.input,
    "parameter": _core.Node.parameter,
    "image": lambda image: _core.Node.image(kept_operand(image)),
}
# NumPy's names, where they are not the table's.
_UFUNCS = {
    "absolute": "abs",
    "arccos": "acos",
    "arcsin": "asin",
    "arctan": "atan",
    "arctan2": "atan2",
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "invert": "logical_not",
    "maximum": "max",
    "minimum": "min",
    "power": "pow",
    "remainder": "mod",
    "rint": "round",
}


def _operator(function: str) -> Callable[[Node, Any], Node]:
    return lambda self, other: call(function, self, other)


def _reflected(function: str) -> Callable[[Node, Any], Node]:
    return lambda self, other: call(function, other, self)


class Node:
    """An image or a number that a `Pipeline` will compute. It never changes.

    `glconv.input`, `glconv.parameter`, the functions of `glconv.nodes` and Python's operators make nodes.
    `Node(value)` is a fixed number or image; it copies a NumPy array, and shares a device array. A volume
    needs its `axes`, as in `Node(mask, axes="zyx")`.
    """

    __slots__ = ("_core", "_row")
    _core: _core.Node
    _row: Row

    def __new__(cls, value: Input, axes: str | None = None) -> Node:
        if isinstance(value, DeviceArray) or np.ndim(value):
            return _made("image", (kept(value, axes),), {})
        return _made("number", (float(np.asarray(value).item()),), {})

    __add__, __radd__ = _operator("add"), _reflected("add")
    __sub__, __rsub__ = _operator("subtract"), _reflected("subtract")
    __mul__, __rmul__ = _operator("multiply"), _reflected("multiply")
    __truediv__, __rtruediv__ = _operator("divide"), _reflected("divide")
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _reflected("floor_divide")
    __mod__, __rmod__ = _operator("mod"), _reflected("mod")
    __pow__, __rpow__ = _operator("pow"), _reflected("pow")
    __and__, __rand__ = _operator("logical_and"), _reflected("logical_and")
    __or__, __ror__ = _operator("logical_or"), _reflected("logical_or")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]
    __hash__ = object.__hash__
    # Python would otherwise iterate by index, without end.
    __iter__ = None

    def __pos__(self) -> Node:
        return self

    def __neg__(self) -> Node:
        return call("negative", self)

    def __invert__(self) -> Node:
        return call("logical_not", self)

    def __abs__(self) -> Node:
        return call("abs", self)

    def __getitem__(self, channel: Any) -> Node:
        """One channel, as `node[0]` or `node[..., 0]`."""
        if isinstance(channel, tuple) and len(channel) == 2 and channel[0] is Ellipsis:
            channel = channel[1]
        if not isinstance(channel, Node | int | np.integer):
            raise TypeError("a node's index is the number of one channel")
        return call("channel", self, channel if isinstance(channel, Node) else operator.index(channel))

    def __bool__(self) -> NoReturn:
        raise TypeError("a node has no value yet; use &, | and ~, or where, min and max of glconv.nodes")

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("a node has no values yet; use the functions of glconv.nodes, and run a Pipeline")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        function = _UFUNCS.get(ufunc.__name__, ufunc.__name__)
        if method != "__call__" or options or function not in TABLE:
            return NotImplemented
        return call(function, *operands)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (PICKLE_VERSION, *flattened([self]))

    def __repr__(self) -> str:
        function, positional, _ = self._row
        shown = repr(positional[0]) if function in _LEAVES and function != "image" else "..."
        return f"<glconv.Node {function}({shown})>"


def _made(function: str, positional: tuple[Any, ...], named: dict[str, Any]) -> Node:
    node = object.__new__(Node)
    node._row = (function, positional, named)
    if function in _LEAVES:
        node._core = _LEAVES[function](*positional)
    else:
        by_name = {name: getattr(value, "_core", value) for name, value in named.items()}
        node._core = _core.Node.call(function, [getattr(one, "_core", one) for one in positional], by_name)
    return node


def _argument(function: str, place: int | str, value: Any) -> Any:
    if isinstance(value, Node):
        return value
    value = table_value(parameter_at(function, place), value)
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return call("merge", *value)
    return Node(value) if isinstance(value, np.ndarray | DeviceArray) else value


def call(function: str, /, *positional: Any, **named: Any) -> Node:
    """Any function of the table. A named argument that is None is left out."""
    if not isinstance(anchor := named.get("anchor"), str | Node | None) and np.shape(anchor) == (3,):
        named |= {"anchor_plane": anchor[0], "anchor": anchor[1:]}
    return _made(
        function,
        tuple(_argument(function, place, value) for place, value in enumerate(positional)),
        {name: _argument(function, name, value) for name, value in named.items() if value is not None},
    )


def input(name: str = "in") -> Node:
    """An image that each call gives. "in" is the call's first, or the result of the step before."""
    return _made("input", (name,), {})


@names_arguments
def parameter(name: str, value: float, low: float = -math.inf, high: float = math.inf) -> Node:
    """A number that a call or `Pipeline.set` can change, within these bounds."""
    return _made("parameter", (name, float(value), float(low), float(high)), {})


def flattened(roots: Sequence[Node]) -> tuple[list[Row], list[int]]:
    """Each node's row once, and the roots' places. An int in a row is the place of an earlier one.

    It does not recurse, since a chain may be long.
    """
    places: dict[int, int] = {}
    rows: list[Row] = []

    def stored(value: Any) -> Any:
        return places[id(value)] if isinstance(value, Node) else value

    stack = list(roots)
    while stack:
        function, positional, named = stack[-1]._row
        parts = [part for part in (*positional, *named.values()) if isinstance(part, Node)]
        if waiting := [part for part in parts if id(part) not in places]:
            stack += waiting
        elif places.setdefault(id(stack.pop()), len(rows)) == len(rows):
            by_name = {name: stored(value) for name, value in named.items()}
            rows.append((function, tuple(map(stored, positional)), by_name))
    return rows, [places[id(root)] for root in roots]


def rebuilt(rows: Sequence[Row], roots: Sequence[int]) -> list[Node]:
    """Undoes `flattened`."""
    nodes: list[Node] = []

    def found(value: Any) -> Any:
        return nodes[value] if isinstance(value, int) else value

    for function, positional, named in rows:
        by_name = {name: found(value) for name, value in named.items()}
        nodes.append(_made(function, tuple(map(found, positional)), by_name))
    return [nodes[root] for root in roots]


def check_pickle_version(version: int) -> None:
    if version > PICKLE_VERSION:
        raise _core.Unsupported(f"this pickle needs a later glconv than {_core.version}")


def _load(version: int, *stored: Any) -> Node:
    check_pickle_version(version)
    return rebuilt(*stored)[0]
