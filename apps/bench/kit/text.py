"""The report as people read it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from peer_report import format_ratio, format_time, markdown_table

Json = dict[str, Any]
FAULTS = ("failed", "crashed")
UNREMARKABLE = ("passed", "not reached", "not applicable")
STEPS = {"first": "first choice", "search": "search", "tuned": "tuned choice"}


def device_line(report: Json) -> str:
    if (device := report.get("device")) is None:
        return f"NO OPENGL DEVICE: {report.get('no_device', 'none has been opened yet')}"
    line = f"{device['renderer']}; {device['platform']}; driver {device['driver']}"
    if device["kind"] == "gpu":
        return line
    return f"NO HARDWARE GPU was found, so everything runs on software rendering: {line}"


def problems(report: Json, with_peers: bool = True) -> Iterator[tuple[str, Json]]:
    results = list(report["tests"].items())
    for name, case in report["cases"].items():
        results += [(f"{name}, {title}", case[step]) for step, title in STEPS.items() if step in case]
        variants = case.get("search", {}).get("variants", [])
        results += [(f"{name}, {one['name']}", one) for one in variants if one["status"] == "failed"]
        if with_peers:
            results += [(f"{name}, {peer}", result) for peer, result in case["peers"].items()]
    return ((title, result) for title, result in results if result["status"] not in UNREMARKABLE)


def tally(results: Iterable[Json]) -> str:
    counts = Counter({"passed": 0, "failed": 0, "not reached": 0})
    counts.update(result["status"] for result in results)
    return ", ".join(f"{count} {status}" for status, count in counts.items())


def microseconds(result: Json, key: str) -> float | None:
    return 1000 * result[key] if result.get("status") == "passed" else None


def time_cell(result: Json, key: str) -> str:
    status = result.get("status", "not applicable")
    return format_time(microseconds(result, key)) or ("" if status == "not applicable" else status)


def ratio_cell(time: float | None, other: float | None) -> str:
    return format_ratio(time / other if time and other else None)


def times_table(report: Json, on_device: bool) -> str:
    key, target_key = ("device_ms", "device_us") if on_device else ("host_ms", "host_us")
    peers = [peer["name"] for peer in report["peers"] if peer["on_device"] == on_device]
    floor = ["copy"] * on_device
    rows = [["case", "first", "tuned", *floor, *peers, "best peer / glconv", "target", "glconv / target"]]
    for name, case in report["cases"].items():
        latest = case["tuned"] if case["tuned"]["status"] == "passed" else case["first"]
        own, copy = microseconds(latest, key), microseconds(latest, "copy_ms")
        theirs = [case["peers"].get(peer, {}) for peer in peers]
        best_peer = min(filter(None, (microseconds(result, "ms") for result in theirs)), default=None)
        target, copies = case["targets"][target_key], case["targets"]["copies"]
        if on_device and copies and copy:
            target = copies * copy
        cells = [name, time_cell(case["first"], key), time_cell(case["tuned"], key)]
        cells += [format_time(copy)] * on_device + [time_cell(result, "ms") for result in theirs]
        if on_device or own:
            rows.append([*cells, ratio_cell(best_peer, own), format_time(target), ratio_cell(own, target)])
    return markdown_table(rows)


def choices_table(report: Json) -> str:
    rows = [["case", "first choice", "tuned choice", "first / tuned"]]
    for name, case in report["cases"].items():
        results = case["first"], case["tuned"]
        if any(variants := [result.get("variant") or "" for result in results]):
            rows.append([name, *variants, ratio_cell(*(microseconds(one, "device_ms") for one in results))])
    return markdown_table(rows)


def result_lines(results: Iterable[tuple[str, Json]]) -> str:
    lines = []
    for title, result in results:
        reason = (result.get("reason") or "").partition("\n")[0][:300]
        lines.append(f"{result['status']:<11} {title}" + f": {reason}" * bool(reason))
    return "\n".join(lines) or "None."


def summary(report: Json) -> str:
    cases = report["cases"].values()
    lines = [
        f"Device: {device_line(report)}",
        f"The run {report['ending']} after {report['seconds']:.0f} s.",
        f"Tests: {tally(report['tests'].values())}",
        f"Cases, first choice: {tally(case['first'] for case in cases)}",
        f"Cases, tuned: {tally(case['tuned'] for case in cases)}",
        *(f"Peer: {version}" for version in sorted({peer["version"] for peer in report["peers"]})),
        *(f"Without {name}: {reason}" for name, reason in report["absent_peers"].items()),
        *(f"{name}: {value}" for name, value in report.get("machine", {}).items()),
    ]
    return "\n".join(lines)


def as_text(report: Json) -> str:
    sections = {
        "glconv GPU kit": summary(report),
        "Problems": result_lines(problems(report)),
        "On the device, in microseconds": (
            "Targets are for an H100, but a pixel operation's is a multiple of this run's copy.\n"
            "Ratios take the tuned time where there is one.\n\n" + times_table(report, on_device=True)
        ),
        "Host to host, in microseconds": times_table(report, on_device=False),
        "Variants": choices_table(report),
        "Tests": result_lines(report["tests"].items()),
    }
    return "\n".join(f"# {title}\n\n{body}\n" for title, body in sections.items())
