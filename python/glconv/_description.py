"""What a pipeline is made of, apart from its device. Copies and pickles are built from this."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np

from ._device import Output
from ._kernel import Kernel
from ._node import PICKLE_VERSION, Node, check_pickle_version, flattened, rebuilt

# A formula, or the nodes of the outputs by name.
Step = str | dict[str, Node]
Result = TypeVar("Result")

# What gives a number for a NaN, and what shows that a formula sees to its NaNs itself.
_DROPS_NAN = re.compile(
    r"[<>&|~]|[=!]=|\b(?:less|greater|(?:\w+_)?equal|logical_\w+|where|lookup|shader|[ui](?:8|16|32))\b"
)
_TESTS_FOR_NAN = re.compile(r"\bis(?:nan|finite)\b")


@dataclass(frozen=True, eq=False)
class Description:
    """`held` has the images that stand for further inputs, and `values` the parameters that have been set."""

    settings: dict[str, Any]
    steps: tuple[Step, ...] = ()
    held: dict[str, Output] = field(default_factory=dict)
    values: dict[str, float] = field(default_factory=dict)
    # Not functools.cached_property, whose lock a fork's child may find held by a thread that it lacks.
    _known: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def _once(self, find: Callable[[], Result]) -> Result:
        if find.__name__ not in self._known:
            self._known[find.__name__] = find()
        return cast(Result, self._known[find.__name__])

    def _parts(self) -> list[Any]:
        """The formulas without their comments, and the functions and arguments of the nodes."""
        parts: list[Any] = []
        for step in self.steps:
            if isinstance(step, str):
                parts.append(re.sub("#.*", "", step))
                continue
            for function, positional, named in flattened(list(step.values()))[0]:
                if function not in ("input", "parameter"):
                    parts += [function, *positional, *named.values()]
        return parts

    def _finds_3d_kernel(self) -> bool:
        return any(isinstance(part, Kernel) and part.ndim == 3 for part in self._once(self._parts))

    @property
    def has_3d_kernel(self) -> bool:
        """Even one of a single plane, which the library takes as 2-D."""
        return self._once(self._finds_3d_kernel)

    def check_keeps_masks(self) -> None:
        """Missing pixels go through the steps as NaN, so none may turn that into a number unasked."""
        words = " ".join(part for part in self._once(self._parts) if isinstance(part, str))
        between = self.settings["intermediate_dtype"]
        if between is not None and np.dtype(between).kind != "f":
            raise TypeError("integers between the steps would lose the array's mask")
        if (found := _DROPS_NAN.search(words)) and not _TESTS_FOR_NAN.search(words):
            raise TypeError(
                f"{found[0]!r} in the pipeline would lose the array's mask; do that step on the masked "
                "result, test for missing pixels with isnan, or pass array.filled(value)"
            )

    def without_images(self) -> tuple[Description, dict[str, Output]]:
        """The same with further inputs in place of the images that it holds, and those images."""
        images = dict(self.held)
        steps = list(self.steps)
        for place, step in enumerate(steps):
            if isinstance(step, str):
                continue
            rows, roots = flattened(list(step.values()))
            for index, (function, positional, _) in enumerate(rows):
                if function == "image":
                    name = f"__held_{len(images)}"
                    images[name] = positional[0]
                    rows[index] = ("input", (name,), {})
            steps[place] = dict(zip(step, rebuilt(rows, roots), strict=True))
        return Description(self.settings, tuple(steps), {}, self.values), images

    def __reduce__(self) -> tuple[Any, ...]:
        steps = [
            step if isinstance(step, str) else (list(step), *flattened(list(step.values())))
            for step in self.steps
        ]
        return _load, (PICKLE_VERSION, self.settings, steps, self.held, self.values)


def _load(version: int, *stored: Any) -> Description:
    check_pickle_version(version)
    settings, steps, held, values = stored
    built = tuple(
        step if isinstance(step, str) else dict(zip(step[0], rebuilt(*step[1:]), strict=True))
        for step in steps
    )
    return Description(settings, built, held, values)
