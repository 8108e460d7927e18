"""Runs the shader tests, each in a process of its own and several at a time."""

import os
import re
import time
from fnmatch import fnmatchcase
from xml.etree import ElementTree

from kit.host import Host
from kit.plan import TESTS_FIRST, TESTS_LEFT_OUT
from kit.process import POLL_SECONDS, Child, Outcome
from kit.report import Report

# Most of a test's time is the driver's compiler, on one core.
WORKERS = min(len(os.sched_getaffinity(0)), 12)


def choose_tests(listing: str) -> list[str]:
    """From doctest's list in XML, the names to run, in order."""
    cases = [case.attrib for case in ElementTree.fromstring(listing).iter("TestCase")]
    names = {f"{case['filename']}: {case['name']}": case["name"] for case in cases}
    kept = [label for label in names if not any(fnmatchcase(label, glob) for glob in TESTS_LEFT_OUT)]
    ordered = [label for glob in (*TESTS_FIRST, "*") for label in kept if fnmatchcase(label, glob)]
    return list(dict.fromkeys(names[label] for label in ordered))


def judge(outcome: Outcome) -> tuple[str, str]:
    """A check that failed counts even where the test was stopped later."""
    if failure := re.search(r"ERROR: (?!test case CRASHED)(.*)", outcome.output):
        return "failed", failure[1]
    if outcome.code == 0 and not re.search(r"test cases: *[1-9]", outcome.output):
        return "failed", "the test program ran no test of this name"
    status, reason = outcome.verdict()
    if status != "passed" and (checks := re.search(r"(\d+) passed \| *0 failed \|\n", outcome.output)):
        reason += f", with {checks[1]} checks passed"
    return status, reason


def list_tests(host: Host) -> list[str]:
    return choose_tests(
        host.start("glconv_tests", ["--list-test-cases", "--reporters=xml"], 10).wait().output
    )


def run_tests(host: Host, report: Report, names: list[str], deadline: float) -> None:
    # With few workers, a test that hangs must leave time for the others.
    longest = (deadline - time.monotonic()) * min(1, WORKERS / 6)
    waiting = names[::-1]
    running: dict[str, Child] = {}
    try:
        while True:
            while waiting and len(running) < WORKERS and (left := deadline - time.monotonic()) > 1:
                name = waiting.pop()
                selection = "--test-case=" + re.sub(r"[\\,]", r"\\\g<0>", name)
                running[name] = host.start("glconv_tests", [selection, "--no-colors"], min(left, longest))
                report.record_test(name, {"status": "running"})
            if not running:
                return
            time.sleep(POLL_SECONDS)
            for name, child in list(running.items()):
                if outcome := child.poll():
                    del running[name]
                    status, reason = judge(outcome)
                    report.record_test(name, {"status": status, "reason": reason, "seconds": outcome.seconds})
                    if status != "passed":
                        report.log(name, outcome.output + outcome.errors)
    finally:
        for child in running.values():
            child.stop()
