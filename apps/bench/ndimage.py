#!/usr/bin/env python3
"""Times glconv.ndimage, SciPy and OpenCV on the benchmark's convolutions, NumPy array to NumPy array.

It also times whole Python calls on 8x8 pixels, which bounds what Python adds to a C++ call.

  build/venv/bin/pip install opencv-python-headless
  build/venv/bin/python apps/bench/ndimage.py ['conv/gauss*/1920x1080/*' ...]
"""

import argparse
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
import scipy.ndimage
from peer_libraries import Job, Problem, turned
from peer_report import format_ratio, format_time, markdown_table, summary_row
from peers import ROOT, Glconv, milliseconds

import glconv

Call = Callable[[], Any]
PEERS = ("SciPy", "OpenCV")


def calls(problem: Problem, kernel: str) -> dict[str, list[Call]]:
    """Each call allocates its result. Where a library has two ways, the faster counts."""
    image = problem.image[..., 0] if problem.image.shape[2] == 1 else problem.image
    border = {"borderType": cv2.BORDER_REPLICATE}
    options: dict[str, Any] = {"mode": "nearest", "axes": (0, 1)}
    if problem.factors and (found := re.fullmatch(r"gaussian:.*sigma=([\d.]+)", kernel)):
        name, options = "gaussian_filter", options | {"sigma": float(found[1]), "radius": problem.radius}
        column, row = map(turned, problem.factors)
        opencv: list[Call] = [
            partial(cv2.sepFilter2D, image, -1, row, column, **border),
            partial(cv2.GaussianBlur, image, problem.kernel.shape, options["sigma"], **border),
        ]
    else:
        name, options = "convolve", options | {"weights": problem.kernel}
        opencv = [partial(cv2.filter2D, image, -1, turned(problem.kernel), **border)]
    return {
        "glconv": [partial(getattr(glconv.ndimage, name), image, **options)],
        "SciPy": [partial(getattr(scipy.ndimage, name), image, **options)],
        "OpenCV": opencv,
    }


def checked_time(problem: Problem, call: Call, seconds: float) -> float:
    problem.check(call())
    return milliseconds(Job(call, call), seconds)


def comparison(program: Glconv, names: list[str], seconds: float) -> str:
    rows = [["case", "glconv.ndimage", *PEERS]]
    ratios: dict[str, dict[str, float]] = {peer: {} for peer in PEERS}
    for case in program.call("bench", "--list", *names)["cases"]:
        wanted = case["name"].startswith("conv/") and (names or case["default"])
        if not wanted or not isinstance(problem := program.problem(case), Problem):
            continue
        ms = {
            library: min(checked_time(problem, call, seconds) for call in ways)
            for library, ways in calls(problem, case["kernel"]).items()
        }
        rows.append([f"`{case['name']}`", format_time(ms["glconv"])])
        for peer in PEERS:
            ratios[peer][case["name"]] = ratio = ms[peer] / ms["glconv"]
            rows[-1].append(f"{format_time(ms[peer])} ({format_ratio(ratio)})")
    if len(rows) == 1:
        raise SystemExit("none of these cases is a convolution")
    summary = [summary_row(peer, ratios[peer], higher_is_better=True) for peer in PEERS]
    titles = ["compared with", "cases", "geometric mean", "worst"]
    return f"{markdown_table([titles, *summary])}\n\n{markdown_table(rows)}"


def smallest_calls(seconds: float) -> str:
    image, weights = np.ones((8, 8), np.float32), np.arange(9.0).reshape(3, 3)
    small: dict[str, Call] = {
        "Pipeline": partial(glconv.Pipeline().convolve(weights), image),
        "convolve": partial(glconv.convolve, image, weights, border="wrap"),
        "conv2": partial(glconv.conv2, image, weights),
        "ndimage.convolve": partial(glconv.ndimage.convolve, image, weights),
        "ndimage.gaussian_filter": partial(glconv.ndimage.gaussian_filter, image, (1, 0.5)),
        "convert": partial(glconv.convert, image, np.uint8),
        "gemm": partial(glconv.gemm, image, image),
    }
    rows = [["call on 8x8 pixels", "microseconds, Python and C++ together"]]
    for name, call in small.items():
        call()
        rows.append([f"`{name}`", f"{1000 * milliseconds(Job(call, call), seconds):.1f}"])
    return markdown_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help="cases, by name or glob (default: those of `glconv bench`)")
    parser.add_argument("--time", type=float, default=0.2, help="seconds for each timing (default: 0.2)")
    parser.add_argument("--program", default=str(ROOT / "build/bin/glconv"), help="lists the cases")
    options = parser.parse_args()
    print(f"glconv on {glconv.Device().info}; SciPy {scipy.__version__}; OpenCV {cv2.__version__}.", end=" ")
    print("Times are in milliseconds. A ratio is the other time over glconv's.\n")
    table = comparison(Glconv([options.program]), options.names, options.time)
    print(table, smallest_calls(options.time), sep="\n\n")


if __name__ == "__main__":
    main()
