#!/usr/bin/env python3
"""Times glconv and other libraries on the same cases, one case after another, and compares them.

Examples:
  apps/bench/peers.py 'conv/*/1920x1080/f32' 'conv/*/1920x1080/rgb8' --write cpu
  apps/bench/peers.py 'conv/*/512x512/f32' --device gl --compare fragment,estimate

Needs NumPy and OpenCV, and Matplotlib for --write. CuPy brings in CuPy, cuFFT and NPP; PyTorch, cuDNN.
Formulas are also compared with Halide (`pip install halide`), and the filter bank with SciPy.
Volumes and deconvolution are compared with SciPy, and volumes also with DIPlib (`pip install diplib`).
Nonlinear filters are compared with OpenCV (its contrib build, for the guided filter) and DIPlib.
The matrix product is compared with Eigen, which is compiled into build/peers, and through CuPy with cuBLAS.
The pixel operations are compared with OpenCV's C++ library, which needs libopencv-core-dev.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from peer_formula import BankTask, FormulaTask, ResizeTask, noise, opencv_chains, opencv_resize, scipy_bank
from peer_gemm import Product, cublas, eigen
from peer_halide import halide
from peer_libraries import Array, Job, Peer, Problem, cudnn, cupy_and_cufft, find_peers, npp, opencv
from peer_neighbourhood import NeighbourhoodTask, diplib_neighbourhoods, opencv_neighbourhoods
from peer_pixel import PixelTask, opencv_core
from peer_report import Comparison, Report, Row
from peer_stereo import StereoTask, opencv_stereo
from peer_volume import (
    DeconvolutionTask,
    MissingTask,
    VolumeTask,
    diplib,
    opencv_two_blurs,
    scipy_richardson_lucy,
    scipy_volumes,
    task_for,
)

ROOT = Path(__file__).resolve().parents[2]
COMPARISONS = ("peers", "estimate", "fragment", "direct")
PEERS = {
    "convolve": [opencv, npp, cudnn, cupy_and_cufft],
    "gemm": [eigen, cublas],
    "pixel": [opencv_core],
    "stereo": [opencv_stereo],
    "formula": [opencv_chains, halide],
    "resize": [opencv_resize],
    "bank": [scipy_bank],
    "volume": [diplib, scipy_volumes],
    "deconvolve": [scipy_richardson_lucy],
    "missing": [opencv_two_blurs],
    "neighbourhood": [opencv_neighbourhoods, diplib_neighbourhoods],
}
Task = (
    Problem
    | Product
    | PixelTask
    | StereoTask
    | FormulaTask
    | ResizeTask
    | BankTask
    | VolumeTask
    | DeconvolutionTask
    | MissingTask
    | NeighbourhoodTask
)
Json = dict[str, Any]


class Glconv:
    """The program. Each call starts with no remembered plans, so that none stands in for an estimate."""

    def __init__(self, command: list[str]) -> None:
        self.command = command

    def call(self, *arguments: str) -> Json:
        with tempfile.TemporaryDirectory() as cache:
            done = subprocess.run(
                [*self.command, *arguments, "--json"],
                capture_output=True,
                text=True,
                env={**os.environ, "XDG_CACHE_HOME": cache},
                check=False,
            )
        if not done.stdout:
            sys.exit(done.stderr.strip() or f"glconv {' '.join(arguments)} ended with {done.returncode}")
        report: Json = json.loads(done.stdout)
        return report

    def weights(self, kernel: str) -> Array:
        return np.array(self.call("kernel", kernel)["weights"])

    def input(self, case: Json) -> Array:
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "input.npy")
            subprocess.run([*self.command, "bench", case["name"], "--save-input", saved], check=True)
            return np.asarray(np.load(saved))

    def problem(self, case: Json) -> Task | None:
        """None for a case that no peer can do."""
        if case["operation"] == "gemm":
            return Product.on_noise(case)
        if case["operation"] == "pixel":
            return PixelTask.on_noise(case)
        if case["operation"] == "stereo":
            return StereoTask.on_noise(case)
        if case["operation"] == "formula":
            return FormulaTask.on_noise(case, self.weights)
        if case["operation"] == "resize":
            return ResizeTask(noise(case), case["family"], case["scale"])
        if case["operation"] == "bank":
            return BankTask(noise(case), [self.weights(kernel) for kernel in case["kernels"].split()])
        if case["operation"] in ("volume", "deconvolve", "missing"):
            return task_for(case, np.squeeze(self.input(case)))
        if case["operation"] == "neighbourhood":
            return NeighbourhoodTask(case, np.squeeze(self.input(case)))
        if case["color"] != "each":
            return None
        weights = self.weights(case["kernel"])
        image = self.input(case).reshape(case["height"], case["width"], case["channels"])
        return Problem.on_image(image, weights, case["separable"], case["border"])


class Bench(Glconv):
    """`glconv bench` with the options of this run."""

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__([options.program])
        self.options = options
        self.device: Json = {}

    def bench(self, name: str, effort: str | None = None, variant: str | None = None) -> Json:
        options = self.options
        arguments = ["--device", options.device, "--time", str(options.time)]
        arguments += ["--effort", effort or options.effort]
        if variant := variant or options.variant:
            arguments += ["--variant", variant]
        if options.seconds:
            arguments += ["--seconds", str(options.seconds)]
        report = self.call("bench", name, *arguments)
        self.device = report["device"]
        result: Json = report["cases"][0]
        if result["status"] != "passed":
            print(f"{name}: {result['status']}: {result['reason']}", file=sys.stderr)
        return result


def milliseconds(job: Job, seconds: float) -> float:
    """As `glconv bench` times: the median of batches that each end by waiting for the device."""

    def batch(calls: int) -> float:
        job.wait()
        start = time.perf_counter()
        for _ in range(calls):
            job.run()
        job.wait()
        return time.perf_counter() - start

    calls = 1
    while (taken := batch(calls)) < seconds / 10:
        calls = math.ceil(calls * min(seconds / 5 / taken, 10))
    batches = [taken] + [batch(calls) for _ in range(2 if taken > seconds else 4)]
    return 1000 * statistics.median(batches) / calls / job.calls


def time_peer(peer: Peer, problem: Task, seconds: float) -> float | None:
    """None where the peer cannot do the case. Raises where it does it wrongly."""
    job = peer.prepare(problem)
    if job is None:
        return None
    job.run()
    problem.check(job.result(), job.has_border)
    return milliseconds(job, seconds)


def measure(glconv: Bench, case: Json, peers: list[Peer], compare: list[str]) -> Row:
    name = case["name"]
    row = Row(case, glconv.bench(name))
    peers = [peer for peer in peers if peer.operation == case["operation"]]
    if peers and (problem := glconv.problem(case)):
        for peer in peers:
            try:
                if (ms := time_peer(peer, problem, glconv.options.time)) is not None:
                    row.others[peer.name] = ms
            except Exception as error:  # Each library has its own kinds, and one peer must not end the run.
                print(f"{peer.name} is left out of this case: {error}", file=sys.stderr)

    def add(label: str, result: Json) -> None:
        if result["device_ms"] is not None:
            row.others[label] = result["device_ms"]

    if "estimate" in compare:
        add("estimate", glconv.bench(name, effort="estimate"))
    if "fragment" in compare:
        add("fragment", glconv.bench(name, variant="fragment/*"))
    if "direct" in compare:
        add("direct", glconv.bench(name, variant="cpu/direct,cpu/separable,cpu/low-rank"))
    return row


def comparisons(peers: list[Peer], compare: list[str]) -> list[Comparison]:
    found = [Comparison(peer.name, [peer.name], peer.on_device) for peer in peers]
    if len(on_device := [peer.name for peer in peers if peer.on_device]) > 1:
        found.append(Comparison("the best CUDA library", on_device, on_device=True))
    if "estimate" in compare:
        found.append(Comparison("--effort estimate", ["estimate"], on_device=True, higher_is_better=False))
    if "fragment" in compare:
        found.append(Comparison("the best fragment shader", ["fragment"], on_device=True))
    if "direct" in compare:
        found.append(Comparison("the best CPU variant without an FFT", ["direct"], on_device=True))
    return found


def comparison_names(text: str) -> list[str]:
    if not set(names := text.split(",")) <= set(COMPARISONS):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(COMPARISONS)}")
    return names


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("names", nargs="*", help="cases, by name or glob (default: those of a plain `glconv bench`)")
    add("--compare", type=comparison_names, default=["peers"], help="any of " + ",".join(COMPARISONS))
    add("--device", help="as for glconv (default: auto, or gl with --compare fragment)")
    add("--variant", help="as for glconv (default: all, or compute/* with --compare fragment)")
    add("--effort", default="measure", help="as for glconv (default: measure)")
    add("--seconds", type=float, help="cap each of glconv's searches")
    add("--time", type=float, default=0.2, help="seconds for each timing (default: 0.2)")
    add("--program", default=str(ROOT / "build/bin/glconv"))
    add("--results", type=Path, help="keep the results in this JSON file, and skip the cases already in it")
    add("--write", metavar="SECTION", help="write the table between that section's markers, and its plot")
    add("--page", type=Path, default=ROOT / "docs/performance.md", help="the page for --write")
    options = parser.parse_args()
    shaders_only = "fragment" in options.compare
    options.device = options.device or ("gl" if shaders_only else "auto")
    options.variant = options.variant or ("compute/*" if shaders_only else None)
    if "estimate" in options.compare and options.effort == "estimate":
        parser.error("--compare estimate needs another --effort to compare it with")
    if not Path(options.program).is_file():
        parser.error(f"{options.program} is not there; `scripts/run --version` builds it")
    return options


def main() -> int:
    options = parse_options()
    glconv = Bench(options)
    cases = glconv.call("bench", "--list", *options.names)["cases"]
    cases = [case for case in cases if options.names or case["default"]]
    operations = {case["operation"] for case in cases if "peers" in options.compare}
    peers, absent = find_peers(
        find for operation in PEERS if operation in operations for find in PEERS[operation]
    )
    for name, reason in absent.items():
        print(f"without {name}: {reason}", file=sys.stderr)
    settings = {key: vars(options)[key] for key in ("compare", "device", "variant", "effort", "seconds")}
    report = Report(settings, comparisons(peers, options.compare), sorted({peer.version for peer in peers}))
    if options.results and options.results.exists():
        report.load(options.results)

    for index, case in enumerate(cases, 1):
        if case["name"] not in report.rows:
            print(f"[{index}/{len(cases)}] {case['name']}", file=sys.stderr)
            report.rows[case["name"]] = measure(glconv, case, peers, options.compare)
            report.device = glconv.device
            if options.results:
                report.save(options.results)

    report.rows = {case["name"]: report.rows[case["name"]] for case in cases}
    print(report.markdown())
    if options.write:
        report.write(options.page, options.write)
    return int(any(row.result["status"] != "passed" for row in report.rows.values()))


if __name__ == "__main__":
    sys.exit(main())
