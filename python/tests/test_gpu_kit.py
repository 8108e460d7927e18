"""The GPU kit's runner, with small scripts in the place of programs that fail."""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "apps/bench"))

from kit.benchmark import Benchmark
from kit.host import SPARES, fewest_spares, vendor_files
from kit.peer_client import PeerClient
from kit.plan import CASES
from kit.process import Child, Outcome
from kit.report import Report
from kit.testing import choose_tests, judge, run_tests

FRAGILE_SERVER = """
import json, os, sys
sys.stdin.readline()
peers = [{"name": name, "version": name, "on_device": True, "operation": "convolve"} for name in ("A", "B")]
print(json.dumps({"peers": peers, "absent": {}}), flush=True)
for request in map(json.loads, sys.stdin):
    if request["peer"] == "A":
        os._exit(1)
    print(json.dumps({"status": "passed", "ms": 0.212}), flush=True)
"""


def host_with(script: str, folder: Path) -> SimpleNamespace:
    def start(_program: str, arguments: list[str], seconds: float, **_settings: str) -> Child:
        return Child(["sh", "-c", script, "sh", *arguments], os.environ, folder, seconds)

    return SimpleNamespace(start=start, command=lambda _: [], kit=folder, scratch=folder, environment=None)


@pytest.mark.parametrize("lacking", [(), ("glvnd",), ("glvnd", "glibc"), ("libstdc++", "glibc"), SPARES])
def test_only_the_libraries_that_a_machine_lacks_are_replaced(lacking: tuple[str, ...]) -> None:
    assert fewest_spares(lambda spares: set(lacking) <= set(spares)) == lacking


def test_nvidia_gets_one_vendor_file_wherever_its_own_is(tmp_path: Path) -> None:
    def add(parent: str, name: str) -> Path:
        file = tmp_path / parent / "glvnd/egl_vendor.d" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        return file

    parents = [tmp_path / "etc", tmp_path / "share"]
    mesa = add("etc", "50_mesa.json")
    made, second = vendor_files(parents, tmp_path)
    assert json.loads(made.read_text())["ICD"]["library_path"] == "libEGL_nvidia.so.0"
    assert second == mesa
    add("share", "50_mesa.json")
    nvidia = add("share", "10_nvidia.json")
    assert vendor_files(parents, tmp_path) == [nvidia, mesa]


def test_new_tests_run_and_the_sweeps_go_first() -> None:
    files = {"new": "new/a.cpp", "png": "io/b.cpp", "blur": "ops/c.cpp", "every variant passes": "ops/c.cpp"}
    listing = "".join(f'<TestCase name="{name}" filename="../tests/{file}"/>' for name, file in files.items())
    assert choose_tests(f"<doctest>{listing}</doctest>") == ["every variant passes", "blur", "new"]


def test_a_hang_is_stopped_and_keeps_the_failures_before_it(tmp_path: Path) -> None:
    outcome = Child(["sleep", "1000"], os.environ, tmp_path, 0.05).wait()
    assert judge(outcome)[0] == "timed out"
    stopped = "a.cpp:1: FATAL ERROR: test case CRASHED: SIGTERM\n"
    assert judge(Outcome(None, stopped, "", 1))[0] == "timed out"
    assert judge(Outcome(None, "a.cpp:2: ERROR: 1 for 2\n" + stopped, "", 1)) == ("failed", "1 for 2")


def test_a_crash_loses_no_other_test(tmp_path: Path) -> None:
    script = r"""case $1 in
        *=crash) kill -KILL $$;;
        *'=a\, b') echo 'test cases: 1 |';;
        *) echo 'test cases: 0 |';;
    esac"""
    report = Report(tmp_path)
    report.plan_tests(["crash", "a, b", "misnamed", "late"])
    run_tests(host_with(script, tmp_path), report, ["crash", "a, b", "misnamed"], math.inf)
    run_tests(host_with(script, tmp_path), report, ["late"], time.monotonic())
    saved = json.loads((tmp_path / "report.json").read_text())
    assert [test["status"] for test in saved["tests"].values()] == [
        "crashed",
        "passed",
        "failed",
        "not reached",
    ]
    assert "cut short" in report.text_path.read_text()
    assert report.found_fault()


def test_a_crash_loses_no_other_case_or_peer(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    cases = CASES[:3]
    monkeypatch.setattr("kit.benchmark.KEY_CASES", cases)
    monkeypatch.setattr("kit.benchmark.OTHER_CASES", ())
    good, crashing, on_cpu = (case.name for case in cases)

    def printing(*rows: dict[str, object]) -> str:
        return f"echo 'a driver {{says}}'; echo '{json.dumps({'cases': rows}, indent=1)}'"

    times = {"status": "passed", "device_ms": 0.106, "host_ms": 1, "copy_ms": 0.05}
    script = f"""case $2 in
        --list) {printing(*({"name": case.name, "operation": "convolve", "type": "u8"} for case in cases))};;
        {good}) {printing(times | {"variant": "compute/direct"})};;
        {on_cpu}) {printing(times | {"variant": "cpu/direct"})};;
        *) kill -KILL $$;;
    esac"""
    (tmp_path / "bench").mkdir()
    (tmp_path / "bench/peer_server.py").write_text(FRAGILE_SERVER)
    host, report = host_with(script, tmp_path), Report(tmp_path)
    peers = PeerClient(host, report, sys.executable, 0.1)
    Benchmark(host, report, peers, math.inf).run()
    peers.stop()

    def cells(name: str) -> list[str]:
        line = next(line for line in report.text_path.read_text().splitlines() if f"| {name}" in line)
        return [cell.strip() for cell in line.split("|")[2:-1]]

    assert cells(good) == ["106", "106", "50.0", "crashed", "212", "2.00x", "53.0", "2.00x"]
    assert cells(crashing)[:5] == ["crashed", "crashed", "", "crashed", "212"]
    assert cells(on_cpu)[:5] == ["unsupported", "unsupported", "", "not reached", "212"]


@pytest.mark.skipif("GLCONV_PROGRAM" not in os.environ, reason="needs the program")
def test_the_benchmark_has_every_planned_case() -> None:
    names = [case.name for case in CASES]
    listed = subprocess.check_output([os.environ["GLCONV_PROGRAM"], "bench", "--list", *names], text=True)
    assert sorted(listed.split()) == sorted(names)
