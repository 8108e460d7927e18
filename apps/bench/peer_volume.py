"""How DIPlib, SciPy and OpenCV do volumes, deconvolution and missing data, for peers.py."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from peer_formula import bell
from peer_libraries import Array, Job, Peer, turned

Json = dict[str, Any]
SIGMA = 2


def weights_for(case: Json) -> Array:
    """As volume_cases.cpp makes them, but for the random ones, whose values do not change the time."""
    z, y, x = np.ix_(*(np.arange(length) - length // 2 for length in case["kernel_shape"]))
    squared, variance = x * x + y * y, 2 + 0.5 * z * z
    weights: Array = {
        "dense": np.random.default_rng(1).random(case["kernel_shape"]),
        "gauss": np.exp(-(squared + z * z) / (2 * SIGMA**2)),
        "beads": np.exp(-squared / (2 * variance)) / variance,
        "stars": (1 + squared / 9) ** -2.5,
    }[case["family"]]
    return np.asarray(weights / weights.sum()).squeeze()


@dataclass
class VolumeTask:
    """With zeros outside."""

    image: Array
    kernel: Array
    is_gaussian: bool

    def check(self, result: Array, _with_border: bool = True) -> None:
        padded = np.pad(self.image, [(length // 2,) * 2 for length in self.kernel.shape])
        shape = np.array(self.image.shape)
        for place in (shape * 0, shape // 2, shape - 1):
            window = padded[tuple(map(slice, place, place + self.kernel.shape))]
            expected = (window * np.flip(self.kernel)).sum()
            if not abs(result[tuple(place)] - expected) <= 1e-3 * expected:
                raise ValueError(f"at {place} it gave {result[tuple(place)]}, not {expected}")


@dataclass
class DeconvolutionTask:
    image: Array
    psf: Array
    iterations: int

    def check(self, result: Array, _with_border: bool = True) -> None:
        """The iteration keeps the light, and gathers it."""
        if not (abs(result.sum() / self.image.sum() - 1) < 0.01 and result.max() > 1.2 * self.image.max()):
            raise ValueError(f"its sum is {result.sum()} and its peak {result.max()}")


@dataclass
class MissingTask:
    image: Array
    mode: str

    def check(self, result: Array, _with_border: bool = True) -> None:
        weights = np.outer(bell(SIGMA), bell(SIGMA))
        windows = np.lib.stride_tricks.sliding_window_view(self.image[:80, :80], weights.shape)
        expected = np.nansum(windows * weights, (2, 3)) / (np.isfinite(windows) * weights).sum((2, 3))
        inner = np.s_[len(weights) // 2 : 80 - len(weights) // 2]
        if self.mode == "keep":
            expected[np.isnan(self.image[inner, inner])] = np.nan
        if not np.allclose(result[inner, inner], expected, rtol=1e-4, equal_nan=True):
            raise ValueError("it does not reweight the known pixels")


def task_for(case: Json, image: Array) -> VolumeTask | DeconvolutionTask | MissingTask:
    if case["operation"] == "volume":
        return VolumeTask(image, weights_for(case), case["family"] == "gauss")
    if case["operation"] == "deconvolve":
        return DeconvolutionTask(image, weights_for(case), case["iterations"])
    return MissingTask(image, case["missing"])


def diplib() -> list[Peer]:
    import diplib as dip

    def job(task: VolumeTask) -> Job | None:
        out = np.zeros_like(task.image)
        source, target = dip.Image(task.image, None), dip.Image(out, None)
        target.Protect()
        zeros = {"out": target, "boundaryCondition": ["add zeros"]}
        if task.is_gaussian:
            return Job(
                partial(dip.Gauss, source, sigmas=[SIGMA], method="FIR", truncation=4, **zeros), lambda: out
            )
        if task.kernel.size > 7**3:
            return None
        kernel = dip.Image(task.kernel.astype(np.float32), None)
        return Job(partial(dip.Convolution, source, kernel, method="direct", **zeros), lambda: out)

    return [
        Peer(
            "DIPlib", f"DIPlib {dip.__version__} on {dip.GetNumberOfThreads()} threads", False, job, "volume"
        )
    ]


class Transform:
    """Real transforms in float32 on all cores, just long enough that nothing wraps into the image."""

    def __init__(self, image: Array, kernel: Array) -> None:
        from scipy import fft

        self._fft, self._kernel = fft, kernel.astype(np.float32)
        least = [n + k // 2 for n, k in zip(image.shape, kernel.shape, strict=True)]
        self.shape = [fft.next_fast_len(n, real=axis == image.ndim - 1) for axis, n in enumerate(least)]
        self.inside = tuple(map(slice, image.shape))

    def padded(self) -> Array:
        return np.zeros(self.shape, np.float32)

    def gain(self) -> Array:
        """With the kernel's middle at the origin."""
        lengths = self._kernel.shape
        placed = self.padded()
        placed[np.ix_(*(np.arange(k) - k // 2 for k in lengths))] = self._kernel
        return np.asarray(self._fft.rfftn(placed, workers=-1))

    def filtered(self, padded: Array, gain: Array) -> Array:
        spectrum = self._fft.rfftn(padded, workers=-1)
        spectrum *= gain
        return np.asarray(self._fft.irfftn(spectrum, self.shape, overwrite_x=True, workers=-1)[self.inside])


def scipy_peer(name: str, job: Any, operation: str) -> Peer:
    import scipy

    return Peer(name, f"SciPy {scipy.__version__} on {os.cpu_count()} threads", False, job, operation)


def scipy_volumes() -> list[Peer]:
    def job(task: VolumeTask, keeps_gain: bool) -> Job:
        transform = Transform(task.image, task.kernel)
        padded, gain = transform.padded(), transform.gain()

        def run() -> Array:
            padded[transform.inside] = task.image
            return transform.filtered(padded, gain if keeps_gain else transform.gain())

        return Job(run, run)

    return [
        scipy_peer("scipy.fft", partial(job, keeps_gain=False), "volume"),
        scipy_peer("scipy.fft, kernel's transform kept", partial(job, keeps_gain=True), "volume"),
    ]


def scipy_richardson_lucy() -> list[Peer]:
    def job(task: DeconvolutionTask) -> Job:
        """The plain iteration, whichever glconv does, in arrays that are padded once."""
        transform = Transform(task.image, task.psf)
        gain = transform.gain()
        mirrored = gain.conj()
        padded_estimate, padded_ratio = transform.padded(), transform.padded()
        estimate, ratio = padded_estimate[transform.inside], padded_ratio[transform.inside]

        def run() -> None:
            estimate[...] = 1
            for _ in range(task.iterations):
                model = transform.filtered(padded_estimate, gain)
                np.divide(task.image, np.maximum(model, 1e-6, out=model), out=ratio)
                np.multiply(estimate, transform.filtered(padded_ratio, mirrored), out=estimate)

        return Job(run, lambda: estimate)

    return [scipy_peer("scipy.fft loop", job, "deconvolve")]


def opencv_two_blurs() -> list[Peer]:
    import cv2

    def job(task: MissingTask) -> Job:
        taps = turned(bell(SIGMA))
        blur = partial(
            cv2.sepFilter2D, ddepth=-1, kernelX=taps, kernelY=taps, borderType=cv2.BORDER_REPLICATE
        )
        image, is_known = task.image, np.zeros(task.image.shape, bool)
        out, values, known, weights = (np.zeros_like(image) for _ in range(4))
        if task.mode == "spread":
            return Job(partial(blur, image, dst=out), lambda: out)

        def run() -> None:
            known[...] = np.equal(image, image, out=is_known)
            values[...] = image
            cv2.patchNaNs(values, 0)
            cv2.divide(blur(values, dst=out), blur(known, dst=weights), out)
            if task.mode == "keep":
                cv2.scaleAdd(image, 0, out, out)

        return Job(run, lambda: out)

    return [
        Peer(
            "OpenCV blurs",
            f"OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads",
            False,
            job,
            "missing",
        )
    ]
