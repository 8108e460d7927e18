#!/usr/bin/env python3
"""Looks for slow cases: times random calls of glconv.ndimage and glconv.signal beside SciPy and OpenCV.

Each is timed cold, which is the first time that a library sees its arguments, and warm. Its result is
checked against SciPy's in float64.

  build/venv/bin/pip install opencv-python-headless
  PYTHONPATH=build/python build/venv/bin/python apps/bench/random_calls.py [--seed N] [--count N]
"""

import argparse
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean
from time import perf_counter
from typing import Any

import cv2
import numpy as np
import scipy.ndimage
import scipy.signal

import glconv

Call = Callable[[], Any]
Generator = np.random.Generator
MARGIN = 20e-6
# SciPy would take minutes over more.
MOST_READS = 2e7
BORDERS = {
    "reflect": cv2.BORDER_REFLECT,
    "mirror": cv2.BORDER_REFLECT_101,
    "nearest": cv2.BORDER_REPLICATE,
    "constant": cv2.BORDER_CONSTANT,
}
LINEAR = (
    "gaussian_filter gaussian_filter1d uniform_filter uniform_filter1d correlate convolve1d sobel laplace"
)
OTHERS = "gaussian_laplace median_filter percentile_filter maximum_filter grey_opening binary_erosion"
SIGNAL = "fftconvolve convolve medfilt"
FUNCTIONS = [f"ndimage.{name}" for name in f"{LINEAR} {OTHERS}".split()] + [
    f"signal.{name}" for name in SIGNAL.split()
]


@dataclass
class Case:
    function: str
    image: Any
    layout: str
    arguments: dict[str, Any]

    def call(self, library: Any, image: Any = None) -> Call:
        module, name = self.function.split(".")
        return partial(
            getattr(getattr(library, module), name), self.image if image is None else image, **self.arguments
        )

    def __str__(self) -> str:
        shown = (f"{name}={getattr(value, 'shape', value)}" for name, value in self.arguments.items())
        return f"{self.function} {self.image.shape} {self.image.dtype} {self.layout} {' '.join(shown)}"


def spread(random: Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def random_image(random: Generator) -> tuple[Any, str]:
    rank = random.choice([1, 2, 2, 2, 2, 3, 3, 4])
    shares = random.dirichlet(np.full(rank, random.choice([1.5, 30, 30])))
    shape = np.maximum(spread(random, 300, 3e6) ** shares, 2).astype(int)
    dtype = random.choice(["u1", "u1", "u2", "i2", "i4", "f4", "f4", "f8", "f8"])
    layout = str(random.choice(["C", "C", "C", "C", "F", "cropped", "stepped"]))
    shape[-1] *= 2 if layout in ("cropped", "stepped") else 1
    image = (200 * random.random(shape, np.float32)).astype(dtype, order="F" if layout == "F" else "C")
    return {"cropped": image[..., : shape[-1] // 2], "stepped": image[..., ::2]}.get(layout, image), layout


def random_case(random: Generator) -> Case:
    function = str(random.choice(FUNCTIONS))
    image, layout = random_image(random)
    name, rank = function.split(".")[1], image.ndim
    axis = int(random.integers(rank))
    axes = sorted(random.permutation(rank)[: random.integers(2, 4)].tolist())

    def length(reads_grow_as: int, most: int) -> int:
        affordable = (MOST_READS / image.size) ** (1 / reads_grow_as)
        return int(spread(random, 3, max(min(most, affordable), 3.5))) | 1

    def sides(reads_grow_as: int, most: int) -> tuple[int, ...]:
        side = length(reads_grow_as, most)
        return tuple(
            min(side, extent | 1) if along in axes else 1 for along, extent in enumerate(image.shape)
        )

    def footprint() -> dict[str, Any]:
        box = sides(len(axes), 41)
        distances = sum(np.square(np.indices(box)[along] - side // 2) for along, side in enumerate(box))
        return {"size": box} if random.random() < 0.7 else {"footprint": distances <= (max(box) // 2) ** 2}

    sigma = round(spread(random, 0.5, max(min(30, MOST_READS / image.size / 8), 1)), 3)
    makers: dict[str, Callable[[], dict[str, Any]]] = {
        "gaussian_filter": lambda: {"sigma": sigma},
        "gaussian_laplace": lambda: {"sigma": sigma},
        "gaussian_filter1d": lambda: {"sigma": sigma, "axis": axis, "order": int(random.integers(3))},
        "uniform_filter": lambda: {"size": int(spread(random, 3, 100))},
        "uniform_filter1d": lambda: {"size": int(spread(random, 3, 1000)), "axis": axis},
        "correlate": lambda: {"weights": random.normal(size=sides(len(axes), 41))},
        "convolve1d": lambda: {"weights": random.normal(size=length(1, 300)), "axis": axis},
        "sobel": lambda: {"axis": axis},
        "laplace": dict,
        "percentile_filter": lambda: {"percentile": int(random.integers(5, 95)), **footprint()},
        "binary_erosion": lambda: {"iterations": int(random.integers(1, 5))} if rank < 4 else {"axes": axes},
        "fftconvolve": lambda: {
            "in2": random.random(sides(1, 200 if rank < 3 else 25)).astype(np.result_type(image, np.float32))
        },
        "convolve": lambda: {"in2": random.normal(size=sides(len(axes), 60))},
        "medfilt": lambda: {
            "kernel_size": [
                min(side, (extent - 1) | 1)
                for side, extent in zip(sides(len(axes), 41), image.shape, strict=True)
            ]
        },
    }
    arguments = makers.get(name, footprint)()
    if name == "binary_erosion":
        image = image > 10
    elif "in2" in arguments:
        arguments["mode"] = str(random.choice(["full", "same"]))
    elif name != "medfilt":
        arguments["mode"] = str(random.choice([*BORDERS, "reflect", "wrap"]))
    return Case(function, image, layout, arguments)


def opencv_call(case: Case) -> Call | None:
    """What a user would call for the same result, in C order. It may turn out to lack the type."""
    image, given, name = case.image, case.arguments, case.function.split(".")[1]
    if image.ndim != 2 or given.get("mode") not in BORDERS or case.function.startswith("signal"):
        return None
    border = {"borderType": BORDERS[given["mode"]]}
    if name == "gaussian_filter":
        side = 2 * int(4 * given["sigma"] + 0.5) + 1
        return partial(cv2.GaussianBlur, image, (side, side), given["sigma"], **border)
    if name.startswith("uniform"):
        box = [given["size"] if given.get("axis", axis) == axis else 1 for axis in (1, 0)]
        return partial(cv2.blur, image, box, **border)
    if name == "correlate":
        return partial(cv2.filter2D, image, -1, given["weights"], **border)
    if name == "sobel":
        return partial(cv2.Sobel, image, -1, given["axis"], 1 - given["axis"], **border)
    if name == "laplace":
        return partial(cv2.Laplacian, image, -1, **border)
    if name == "median_filter" and given["mode"] == "nearest" and len(set(given.get("size", ()))) == 1:
        return partial(cv2.medianBlur, image, given["size"][0])
    if name in ("maximum_filter", "grey_opening"):
        cells = (given["footprint"] if "footprint" in given else np.ones(given["size"])).astype(np.uint8)
        kind = cv2.MORPH_OPEN if name == "grey_opening" else cv2.MORPH_DILATE
        return partial(cv2.morphologyEx, image, kind, cells, borderValue=0, **border)
    return None


def seconds_for(call: Call) -> float:
    start = perf_counter()
    call()
    return perf_counter() - start


def cold_and_warm(call: Call) -> tuple[float, float]:
    cold = seconds_for(call)
    return cold, min((seconds_for(call) for _ in range(min(int(0.02 / cold), 10))), default=cold)


def check(case: Case) -> None:
    result = case.call(glconv)()
    # SciPy's sobel wraps around, and ours keeps only the rises.
    if result.dtype.kind == "u" and case.function == "ndimage.sobel":
        return
    expected = case.call(scipy, case.image.astype(float))()
    slack = 1e-4 * max(np.abs(expected).max(), 200) + 0.51 * (result.dtype.kind in "iu")
    if result.dtype.kind in "iu":
        expected = expected.clip(np.iinfo(result.dtype).min, np.iinfo(result.dtype).max)
    if not np.abs(result.astype(float) - expected).max() <= slack:
        raise SystemExit(f"wrong result: {case}")


def timings(random: Generator, count: int) -> Iterator[tuple[str, float, float]]:
    """What was called, our time, and the faster peer's."""
    for _ in range(count):
        case = random_case(random)
        times = []
        for call in filter(None, (case.call(glconv), case.call(scipy), opencv_call(case))):
            # So that each finds the image in the cache, and its own code out of it.
            case.image.max()
            try:
                times.append(cold_and_warm(call))
            except cv2.error:
                continue
        check(case)
        for index, state in enumerate(("cold", "warm")):
            yield f"{state} {case}", times[0][index], min(peer[index] for peer in times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=400, help="how many calls are drawn (default: 400)")
    options = parser.parse_args()
    rows = list(timings(np.random.default_rng(options.seed), options.count))
    behind = sorted((row for row in rows if row[1] > row[2] + MARGIN), key=lambda row: row[2] / row[1])
    for name, ours, theirs in behind:
        print(f"{ours * 1e6:8.0f} us against {theirs * 1e6:7.0f}: {name}")
    for state in ("cold", "warm"):
        ratios = [theirs / ours for name, ours, theirs in rows if name.startswith(state)]
        count = sum(name.startswith(state) for name, _, _ in behind)
        print(
            f"{state}: {count} of {len(ratios)} behind by over 20 us; "
            f"{geometric_mean(ratios):.2f}x in geometric mean, at worst {min(ratios):.2f}x"
        )


if __name__ == "__main__":
    main()
