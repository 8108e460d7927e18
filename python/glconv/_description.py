"""What a pipeline is made of, apart from its device. Copies and pickles are built from this."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ._device import Output
from ._node import PICKLE_VERSION, Node, check_pickle_version, flattened, rebuilt

# A formula, or the nodes of the outputs by name.
Step = str | dict[str, Node]


@dataclass(frozen=True, eq=False)
class Description:
    """`held` has the images that stand for further inputs, and `values` the parameters that have been set."""

    settings: dict[str, Any]
    steps: tuple[Step, ...] = ()
    held: dict[str, Output] = field(default_factory=dict)
    values: dict[str, float] = field(default_factory=dict)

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
