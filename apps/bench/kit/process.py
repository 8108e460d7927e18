"""Runs programs that may crash or hang."""

import json
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

POLL_SECONDS = 0.01


@dataclass
class Outcome:
    code: int | None  # None where it was stopped at its deadline.
    output: str
    errors: str
    seconds: float

    def verdict(self) -> tuple[str, str]:
        """The status and the reason."""
        if self.code is None:
            return "timed out", f"stopped after {self.seconds:.0f} s"
        if self.code < 0:
            return "crashed", signal.strsignal(-self.code) or ""
        if self.code > 0:
            return "failed", self.errors.strip().rpartition("\n")[2] or f"exit status {self.code}"
        return "passed", ""

    def as_json(self) -> dict[str, Any]:
        """The object in the output, around which a driver may have printed. Empty if there is none."""
        with suppress(ValueError):
            return dict(json.JSONDecoder().raw_decode(self.output, self.output.index("{\n"))[0])
        return {}


def read_all(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Asks first, so that output is flushed. A process stuck in a driver may outlive even the kill."""
    for request in (process.terminate, process.kill):
        request()
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)


class Child:
    """A running program. Its output goes to files, which cannot fill up and block it as pipes do."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], folder: Path, seconds: float
    ) -> None:
        self._output = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._errors = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._start = time.monotonic()
        self._seconds = seconds
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._errors,
            env=environment,
            cwd=folder,
        )

    def poll(self) -> Outcome | None:
        """None while it runs and has time left."""
        code, seconds = self._process.poll(), time.monotonic() - self._start
        if code is None and seconds < self._seconds:
            return None
        self.stop()
        with self._output, self._errors:
            return Outcome(code, read_all(self._output), read_all(self._errors), seconds)

    def wait(self) -> Outcome:
        try:
            while (outcome := self.poll()) is None:
                time.sleep(POLL_SECONDS)
            return outcome
        finally:
            self.stop()

    def stop(self) -> None:
        stop(self._process)
