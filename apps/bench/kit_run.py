"""Runs glconv's shader tests and its benchmark on this machine's GPU, and writes a report."""

import argparse
import os
import platform
import resource
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from kit.benchmark import TIMING_SECONDS, Benchmark
from kit.host import Host
from kit.peer_client import PeerClient
from kit.process import Child
from kit.report import Json, Report
from kit.testing import list_tests, run_tests
from kit.text import device_line

KIT = Path(__file__).resolve().parents[1]
TESTS_SHARE = 0.35
NVIDIA_FACTS = "name,driver_version,clocks.max.sm,power.limit,memory.total"


def describe_machine(host: Host) -> Json:
    facts = {
        "Build": (KIT / "VERSION").read_text().strip(),
        "System": f"Linux {platform.release()}, {len(os.sched_getaffinity(0))} cores",
        "Spare libraries in use": ", ".join(host.spares) or "none",
    }
    if limits := os.environ.get("GLCONV_GL_LIMITS"):
        facts["GLCONV_GL_LIMITS"] = limits
    if program := shutil.which("nvidia-smi"):
        command = [program, f"--query-gpu={NVIDIA_FACTS}", "--format=csv,noheader"]
        facts["nvidia-smi"] = Child(command, host.environment, host.scratch, 10).wait().output.strip()
    return facts


def open_device(host: Host, report: Report, seconds: float) -> bool:
    outcome = host.start("glconv", ["devices", "--device", "gl", "--json"], seconds).wait()
    if outcome.code == 0:
        report.record_facts(device=outcome.as_json()["devices"][0])
    else:
        advice = "Install the GPU's EGL driver, or Mesa's for software rendering."
        report.record_facts(no_device=f"{outcome.verdict()[1]}. {advice}")
    if outcome.errors:
        report.log("opening the device", outcome.errors)
    print(device_line(report.facts), flush=True)
    return outcome.code == 0


def run(host: Host, report: Report, deadline: float, only: str | None, python: str) -> bool:
    """False where there is no device."""
    report.record_facts(machine=describe_machine(host))
    if not open_device(host, report, min(30, deadline - time.monotonic())):
        return False
    report.plan_tests(list_tests(host))
    if only != "tests":
        peers = PeerClient(host, report, python, TIMING_SECONDS)
        try:
            if only is None:
                now = time.monotonic()
                run_tests(host, report, list(report.tests), now + TESTS_SHARE * (deadline - now))
            Benchmark(host, report, peers, deadline).run()
        finally:
            peers.stop()
    if only != "benchmark":
        # What the benchmark left goes to the unfinished tests, whose shaders the driver has cached by now.
        statuses = ("not reached", "timed out")
        names = [
            name for status in statuses for name, test in report.tests.items() if test["status"] == status
        ]
        run_tests(host, report, names, deadline)
    return True


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    add = parser.add_argument
    add("--report", type=Path, default=Path("glconv-report"), help="its folder (default: glconv-report)")
    add("--seconds", type=float, default=450, help="the time for the whole run (default: 450)")
    add("--only", choices=("tests", "benchmark"), help="give all the time to one part")
    add("--python", default="python3", help="the Python that has CuPy (default: python3)")
    options = parser.parse_args()
    if not options.seconds >= 5:
        parser.error("--seconds must be at least 5")
    return options


def main() -> int:
    options = parse_options()
    deadline = time.monotonic() + options.seconds
    # A crash belongs in the report, not in a core file.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        report = Report(options.report)
    except OSError as error:
        sys.exit(f"cannot write the report: {error}")
    try:
        with tempfile.TemporaryDirectory(prefix="glconv-kit-", ignore_cleanup_errors=True) as scratch:
            had_device = run(Host(KIT, Path(scratch)), report, deadline, options.only, options.python)
    except KeyboardInterrupt:
        print(f"\nCut short. The results so far are in {report.text_path}")
        return 130
    report.record_facts(ending="ended")
    print(f"\n{report.summary()}\n\nThe report is {report.text_path}")
    return int(report.found_fault()) if had_device else 2


if __name__ == "__main__":
    sys.exit(main())
