"""What glconv says of its devices and of the variants that it ran."""

import html
from dataclasses import dataclass
from typing import Any, Literal, Self


@dataclass(frozen=True)
class DeviceInfo:
    """One device. `index` is its place in `devices()`, and `gl_version` is 33 for OpenGL 3.3."""

    index: int
    kind: Literal["gpu", "software", "cpu"]
    platform: str
    renderer: str
    driver: str
    gl_version: int
    description: str

    def __str__(self) -> str:
        return self.description


@dataclass(frozen=True)
class DeviceCounters:
    """What a GL device has set up so far. After `Pipeline.prepare`, calls leave them as they are."""

    programs_built: int
    validations: int
    allocations: int


@dataclass(frozen=True)
class StepReport:
    """How one step ran. `fallback` says why the CPU stood in, if it did. A `Shader` is not validated."""

    variant: str
    device: DeviceInfo
    remembered: bool
    validated: bool
    fallback: str

    @classmethod
    def _from_core(cls, fields: dict[str, Any]) -> Self:
        return cls(device=DeviceInfo(**fields.pop("device")), **fields)


@dataclass(frozen=True)
class RunReport:
    """A pipeline's last call. Fused steps count as one. `clipped` is counted only with `count_clipped`."""

    steps: tuple[StepReport, ...]
    clipped: int


@dataclass(frozen=True)
class VariantReport:
    """One variant. `ms` leaves transfers out, and `speedup` is against the fastest CPU variant."""

    name: str
    status: Literal["passed", "failed", "unsupported", "skipped"]
    max_error: float | None
    ms: float | None
    speedup: float | None
    reason: str


def _cell(value: float | None, pattern: str) -> str:
    return "" if value is None else format(value, pattern)


@dataclass(frozen=True, repr=False)
class TuneReport:
    """The result of `tune`, fastest variant first. It shows as a table, in a notebook too."""

    device: DeviceInfo
    variants: tuple[VariantReport, ...]
    best: str
    best_cpu: str
    cpu_ms: float | None
    transfer_ms: float | None

    @classmethod
    def _from_core(cls, fields: dict[str, Any]) -> Self:
        variants = [VariantReport(**variant) for variant in fields.pop("variants")]
        variants.sort(key=lambda variant: (variant.status != "passed", variant.status, variant.ms or 0))
        return cls(DeviceInfo(**fields.pop("device")), tuple(variants), **fields)

    def _heading(self) -> str:
        transfers = "" if self.transfer_ms is None else f"; transfers add {self.transfer_ms:.3g} ms"
        return f"Best on {self.device}: {self.best or 'none passed'}{transfers}"

    def _rows(self) -> list[list[str]]:
        rows = [["variant", "status", "error", "ms", "speed-up", "reason"]]
        for row in self.variants:
            figures = [_cell(row.max_error, ".1e"), _cell(row.ms, ".3g"), _cell(row.speedup, ".3f")]
            rows.append([row.name, row.status, *figures, row.reason])
        return rows

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self._heading(), *lines])

    def _repr_html_(self) -> str:
        def line(cells: list[str], tag: str) -> str:
            row = "".join(f'<{tag} style="text-align:left">{html.escape(cell)}</{tag}>' for cell in cells)
            return f'<tr style="font-weight:bold">{row}</tr>' if cells[0] == self.best else f"<tr>{row}</tr>"

        titles, *rows = self._rows()
        body = "".join(line(row, "td") for row in rows)
        table = f"<table><thead>{line(titles, 'th')}</thead><tbody>{body}</tbody></table>"
        return f"<p>{html.escape(self._heading())}</p>{table}"
