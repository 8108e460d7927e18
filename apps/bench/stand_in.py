#!/usr/bin/env python3
"""Times glconv in place of SciPy: small, many and first calls, and scikit-image under glconv.accelerate().

build/venv/bin/pip install opencv-python-headless
PYTHONPATH=build/python build/venv/bin/python apps/bench/stand_in.py [calls] [jobs]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean, median
from time import perf_counter
from typing import Any

import cv2
import numpy as np
import scipy.fft
import scipy.ndimage
import scipy.signal
from peer_report import format_ratio, format_time, markdown_table
from skimage import feature, filters, metrics, restoration

import glconv
from glconv import ndimage

Call = Callable[[], Any]
Row = tuple[str, float, str, float]
random = np.random.default_rng(1)


def noise(*shape: int) -> Any:
    return random.random(shape, np.float32)


def milliseconds(*calls: Call) -> list[float]:
    """The median of each, over five turns of at least 30 ms."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(5):
        for call, own in zip(calls, times, strict=True):
            end = perf_counter() + 0.03
            while (start := perf_counter()) < end:
                call()
                own.append(1000 * (perf_counter() - start))
    return list(map(median, times))


def first_milliseconds(library: str, shape: tuple[int, int], sigmas: list[float]) -> float:
    """In a new process with an empty cache, after its imports."""
    program = (
        f"import time, numpy; from {library} import ndimage\n"
        f"image = numpy.random.rand(*{shape}); start = time.perf_counter()\n"
        f"for sigma in {sigmas}: ndimage.gaussian_filter(image, sigma)\n"
        "print(1000 * (time.perf_counter() - start))"
    )

    def once() -> float:
        with tempfile.TemporaryDirectory() as cache:
            return float(
                subprocess.check_output(
                    [sys.executable, "-c", program], env=os.environ | {"XDG_CACHE_HOME": cache}
                )
            )

    return median(once() for _ in range(3))


def star_field() -> Any:
    sky = random.normal(1000, 30, (1400, 1600)).astype(np.float32)
    sky.flat[random.integers(sky.size, size=2000)] += 300 / random.uniform(0.02, 1, 2000) ** 2
    return sky


def shared_fft(image: Any, kernels: list[Any]) -> None:
    shape = [
        scipy.fft.next_fast_len(a + b - 1, True) for a, b in zip(image.shape, kernels[0].shape, strict=True)
    ]
    spectrum = scipy.fft.rfft2(image, shape, workers=-1)
    for kernel in kernels:
        scipy.fft.irfft2(spectrum * scipy.fft.rfft2(kernel, shape, workers=-1), shape, workers=-1)


def each(function: Callable[[Any], Any], values: Callable[[], Any]) -> Call:
    return lambda: [function(value) is None for value in values()]


def blur(image: Any, sigma: float) -> Any:
    return cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)


def repeated_calls() -> Iterator[tuple[str, Call, str, Call]]:
    small, images = noise(70, 60), [noise(*random.integers(24, 80, 2)) for _ in range(200)]

    def sigmas() -> Any:
        return random.uniform(1, 3, 100).tolist()

    ours = each(partial(ndimage.gaussian_filter, small), sigmas)
    yield ("100 calls on 70x60, a new sigma each", ours, "OpenCV", each(partial(blur, small), sigmas))
    ours = each(partial(ndimage.gaussian_filter, sigma=1.5), images.copy)
    yield "200 small images, a new shape each", ours, "OpenCV", each(partial(blur, sigma=1.5), images.copy)

    def beside_scipy(name: str, *arguments: Any) -> tuple[Call, str, Call]:
        return (
            partial(getattr(ndimage, name), *arguments),
            "SciPy",
            partial(getattr(scipy.ndimage, name), *arguments),
        )

    yield (
        "30,000 patches of 13x13 in one array",
        *beside_scipy("gaussian_filter", noise(30000, 13, 13), (0, 1, 1)),
    )
    signal, taps = random.normal(size=3_000_000), scipy.signal.firwin(3001, 0.1)
    yield "3 million samples, box of 7001", *beside_scipy("uniform_filter1d", signal, 7001)
    theirs = partial(scipy.signal.oaconvolve, signal, taps, "same")
    yield "3 million samples, FIR of 3001", partial(ndimage.convolve1d, signal, taps), "oaconvolve", theirs
    for image in (noise(2048, 2048), noise(2048, 2048).astype(float)):
        ours = partial(ndimage.uniform_filter, image, 201)
        yield f"2048x2048 {image.dtype}, box of 201", ours, "OpenCV", partial(cv2.blur, image, (201, 201))
    turned = noise(1400, 1860).T
    ours = partial(ndimage.gaussian_filter, turned, 2)
    yield (
        "Fortran order, 2.6 megapixels, sigma 2",
        ours,
        "OpenCV on the transpose",
        partial(blur, turned.T, 2),
    )
    photo = random.integers(0, 256, (1400, 1860, 3), np.uint8)
    for side in (3, 5):
        line = cv2.getGaussianKernel(side, 0)
        ours = partial(glconv.convolve, photo, glconv.Kernel.separable(line, line))
        yield (
            f"8-bit RGB, 2.6 megapixels, {side} taps",
            ours,
            "GaussianBlur",
            partial(cv2.GaussianBlur, photo, (side, side), 0),
        )
    yield (
        "the same, box of 5",
        partial(ndimage.uniform_filter, photo, (5, 5, 1)),
        "blur",
        partial(cv2.blur, photo, (5, 5)),
    )
    sky, psf = star_field(), glconv.kernels.moffat(4, size=51).weights
    theirs = partial(cv2.filter2D, sky, -1, psf.astype(np.float32))
    yield "51x51 PSF on 2.2 megapixels with stars", partial(ndimage.convolve, sky, psf), "OpenCV", theirs
    image = noise(512, 512)
    gabors = [
        glconv.kernels.gabor(2 + index // 8, 6 + 2 * (index // 8), 22.5 * (index % 8), size=73)
        for index in range(64)
    ]
    theirs = partial(shared_fft, image, [kernel.weights.astype(np.float32) for kernel in gabors])
    yield (
        "64 Gabors on 512x512, a call each",
        each(partial(glconv.convolve, image), gabors.copy),
        "SciPy, one shared FFT",
        theirs,
    )


def calls() -> Iterator[Row]:
    sweep = np.linspace(0.5, 20, 37).tolist()
    for name, shape, sigmas in (
        ("first call: 90x90, sigma 400", (90, 90), [400.0]),
        ("first sweep of 37 sigmas, 240x270", (240, 270), sweep),
    ):
        yield (
            name,
            first_milliseconds("glconv", shape, sigmas),
            "SciPy",
            first_milliseconds("scipy", shape, sigmas),
        )
    for name, ours, peer, theirs in repeated_calls():
        own, other = milliseconds(ours, theirs)
        yield name, own, peer, other


def jobs() -> Iterator[Row]:
    spots = np.where(random.random((768, 1024)) < 3e-4, 100.0, 0)
    image = scipy.ndimage.gaussian_filter(spots, 4) + random.uniform(0, 0.05, spots.shape)
    other, psf = image + random.normal(0, 0.02, image.shape), glconv.kernels.gaussian(2, 15).weights
    work: dict[str, Call] = {
        "blob_log": partial(feature.blob_log, image, min_sigma=2, max_sigma=10, threshold=0.1),
        "canny": partial(feature.canny, image, 2),
        "corner_harris": partial(feature.corner_harris, image),
        "median": partial(filters.median, image, np.ones((5, 5), bool)),
        "sobel": partial(filters.sobel, image),
        "sato": partial(filters.sato, image, sigmas=(1, 3, 5)),
        "SSIM": partial(metrics.structural_similarity, image, other, data_range=1),
        "richardson_lucy": partial(restoration.richardson_lucy, image, psf, 10),
    }

    def accelerated(call: Call) -> Any:
        with glconv.accelerate():
            return call()

    for name, call in work.items():
        np.testing.assert_allclose(accelerated(call), call(), rtol=1e-9, atol=1e-11, err_msg=name)
        (theirs,) = milliseconds(call)
        (ours,) = accelerated(partial(milliseconds, call))
        yield f"`{name}`", ours, "SciPy", theirs


def report(rows: list[Row]) -> str:
    ratios = [theirs / ours for _, ours, _, theirs in rows]
    table = [["case", "glconv", "peer", "its time", "ratio"]]
    table += [
        [name, format_time(ours), peer, format_time(theirs), format_ratio(theirs / ours)]
        for name, ours, peer, theirs in rows
    ]
    mean, worst = format_ratio(geometric_mean(ratios)), format_ratio(min(ratios))
    return f"{markdown_table(table)}\n\n{mean} in geometric mean, at worst {worst}.\n"


if __name__ == "__main__":
    print(f"SciPy {scipy.__version__}, OpenCV {cv2.__version__}. Times are in milliseconds.\n")
    for part in (calls, jobs):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            print(report(list(part())), flush=True)
