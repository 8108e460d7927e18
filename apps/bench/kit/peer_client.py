"""Asks peer_server.py, in this machine's own Python, for the other libraries' times."""

import json
import select
import subprocess
import time
from contextlib import suppress

from kit.host import Host
from kit.process import stop
from kit.report import Json, Report

# A peer that has crashed or hung this often is dropped, since each time costs a restart.
MOST_LOSSES = 2


class PeerClient:
    """One server answers many requests, since starting CUDA takes seconds. A lost one is replaced."""

    def __init__(self, host: Host, report: Report, python: str, timing_seconds: float) -> None:
        """The server starts at once, and loads its libraries while the caller does other work."""
        self._host = host
        self._report = report
        self._python = python
        self._timing_seconds = timing_seconds
        self._server: subprocess.Popen[bytes] | None = None
        self._losses: list[str] = []
        self._launch()

    def record_peers(self, seconds: float) -> None:
        found = self._receive(seconds)
        absent = found.get("absent", {"any peer": found.get("reason")})
        self._report.record_facts(peers=found.get("peers", []), absent_peers=absent)

    def names(self, operation: str) -> list[str]:
        return [peer["name"] for peer in self._report.facts["peers"] if peer["operation"] == operation]

    def time(self, case: str, peer: str, seconds: float) -> Json:
        if self._losses.count(peer) >= MOST_LOSSES:
            return {"status": "not reached"}
        deadline = time.monotonic() + seconds
        if self._server is None:
            self._launch()
            reply = self._receive(seconds)
        if self._server is not None:
            self._send({"case": case, "peer": peer})
            reply = self._receive(deadline - time.monotonic())
        if reply.pop("restart", False):
            self.stop()
        if self._server is None:
            self._losses.append(peer)
        return reply

    def stop(self) -> None:
        if self._server is not None:
            stop(self._server)
        self._server = None

    def _launch(self) -> None:
        with self._report.log_path.open("ab") as log, suppress(OSError):
            self._server = subprocess.Popen(
                [self._python, str(self._host.kit / "bench/peer_server.py")],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self._host.environment,
            )
        self._send({"glconv": self._host.command("glconv"), "time": self._timing_seconds})

    def _send(self, request: Json) -> None:
        if self._server and self._server.stdin:
            with suppress(BrokenPipeError):
                self._server.stdin.write(json.dumps(request).encode() + b"\n")

    def _receive(self, seconds: float) -> Json:
        if not (self._server and self._server.stdout):
            return {"status": "failed", "reason": f"cannot start {self._python}"}
        if not select.select([self._server.stdout], [], [], max(seconds, 0))[0]:
            self.stop()
            return {"status": "timed out", "reason": f"stopped after {seconds:.0f} s"}
        try:
            reply: Json = json.loads(self._server.stdout.readline())
        except ValueError:
            self.stop()
            return {"status": "crashed", "reason": f"Python ended; see {self._report.log_path.name}"}
        return reply
