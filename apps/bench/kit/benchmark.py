"""Times the planned cases with glconv's first choice, the peers, and glconv's tuned choice."""

import tempfile
import time
from collections.abc import Callable

from kit.host import Host
from kit.peer_client import PeerClient
from kit.plan import KEY_CASES, OTHER_CASES
from kit.report import Json, Report

TIMING_SECONDS = 0.1
SEARCH_SECONDS = 4
# A step that takes longer would cost too many other cases.
LONGEST_STEP_SECONDS = 25


class Benchmark:
    def __init__(self, host: Host, report: Report, peers: PeerClient, deadline: float) -> None:
        self._host = host
        self._report = report
        self._deadline = deadline
        self._peers = peers
        listing = host.start("glconv", ["bench", "--list", "--json"], self._seconds()).wait().as_json()
        self._problems = {problem["name"]: problem for problem in listing.get("cases", [])}

    def run(self) -> None:
        steps: list[tuple[Callable[[str], None], str]] = [
            *((step, case.name) for case in KEY_CASES for step in (self._first, self._others, self._tuned)),
            *((step, case.name) for case in OTHER_CASES for step in (self._first, self._others)),
            *((self._tuned, case.name) for case in OTHER_CASES),
        ]
        self._peers.record_peers(self._seconds())
        for step, name in steps:
            if self._seconds() >= 1:
                step(name)

    def _seconds(self) -> float:
        return min(self._deadline - time.monotonic(), LONGEST_STEP_SECONDS)

    def _first(self, name: str) -> None:
        with tempfile.TemporaryDirectory(dir=self._host.scratch) as cache:
            self._bench(name, "first", cache, ["--effort", "estimate"])

    def _others(self, name: str) -> None:
        for peer in self._peers.names(self._problems.get(name, {}).get("operation", "")):
            if self._seconds() >= 1:
                self._report.record_peer(name, peer, self._peers.time(name, peer, self._seconds()))

    def _tuned(self, name: str) -> None:
        if self._report.cases[name]["first"]["status"] == "timed out":
            return
        problem = self._problems.get(name, {})
        search = ["--effort", "measure", "--seconds", str(SEARCH_SECONDS)]
        with tempfile.TemporaryDirectory(dir=self._host.scratch) as cache:
            # `tune` gives every variant's time. It writes floats, so only there can `bench` reuse its plan.
            if problem.get("operation") == "convolve" and problem["type"] == "f32":
                options = [
                    f"--{key}={problem[key]}" for key in ("kernel", "type", "channels", "border", "color")
                ]
                options.append(f"--size={problem['width']}x{problem['height']}")
                result = self._glconv(name, "search", cache, ["tune", *options, *search])
                self._report.record_step(name, "search", result)
                if result["status"] == "timed out" or self._seconds() < 1:
                    return
            self._bench(name, "tuned", cache, search)

    def _bench(self, name: str, step: str, cache: str, options: list[str]) -> None:
        result = self._glconv(name, step, cache, ["bench", name, "--time", str(TIMING_SECONDS), *options])
        result |= result.pop("cases", [{}])[0]
        if result["status"] == "passed" and "cpu/" in result["variant"]:
            result |= {"status": "unsupported", "reason": f"no shader would do, so {result['variant']} ran"}
        self._report.record_step(name, step, result)

    def _glconv(self, name: str, step: str, cache: str, arguments: list[str]) -> Json:
        """Each step has a cache of its own, so that no remembered plan stands in for an estimate."""
        self._report.record_step(name, step, {"status": "running"})
        arguments = [*arguments, "--device", "gl", "--json"]
        outcome = self._host.start("glconv", arguments, self._seconds(), XDG_CACHE_HOME=cache).wait()
        status, reason = outcome.verdict()
        printed = outcome.as_json()
        if status == "passed" and not printed:
            status, reason = "failed", "it printed no report"
        if status != "passed":
            self._report.log(f"glconv {' '.join(arguments)}", outcome.errors)
        printed.pop("device", None)
        return {"status": status, "reason": reason, "seconds": outcome.seconds} | printed
