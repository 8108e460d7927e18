"""How OpenCV and SciPy do the example formulas, resizing and the filter bank, for peers.py."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from peer_libraries import TYPES, Array, Job, Peer

SOBEL_SMOOTH, SOBEL_EDGE = np.array([1.0, 2, 1]), np.array([-1.0, 0, 1])
C1, C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
Json = dict[str, Any]


def noise(case: Json, seed: int = 1) -> Array:
    shape = (case["height"], case["width"], case["channels"])
    values = np.random.default_rng(seed).normal(128, 50, shape).clip(0, 255)
    return np.squeeze(values.astype(TYPES[case["type"]]))


def bell(sigma: float, size: int | None = None) -> Array:
    radius = size // 2 if size else int(np.ceil(4 * sigma))
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return np.asarray(weights / weights.sum())


def define(name: str, images: list[Any], library: Any, gabors: list[Array]) -> Any:
    """An example, for a library that has `separable`, `dense`, `kept`, `sqrt`, `minimum` and `maximum`.

    The filters correlate. `kept` marks a value that is read many times.
    """
    a = images[0]

    def blur(image: Any, sigma: float, size: int | None = None) -> Any:
        return library.separable(image, bell(sigma, size), bell(sigma, size))

    if name in ("gradient", "harris"):
        gx, gy = (
            library.separable(a, SOBEL_SMOOTH, SOBEL_EDGE),
            library.separable(a, SOBEL_EDGE, SOBEL_SMOOTH),
        )
        if name == "gradient":
            return library.sqrt(gx * gx + gy * gy)
        third = np.full(3, 1 / 3)
        gx, gy = library.kept(gx), library.kept(gy)
        xx, xy, yy = (library.separable(product, third, third) for product in (gx * gx, gx * gy, gy * gy))
        return xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)
    if name == "local_contrast":
        detail = library.kept(a - blur(a, 3))
        return detail / (library.sqrt(blur(detail * detail, 3)) + 1)
    if name == "bloom":
        bright = library.kept(library.maximum(a - 180, 0))
        return library.minimum(library.maximum(a + 0.8 * blur(bright, 2) + 0.6 * blur(bright, 8), 0), 255)
    if name == "gabor_energy":
        even, odd = library.dense(a, gabors)
        return library.sqrt(even * even + odd * odd)
    b = images[1]
    mean_a, mean_b, squares, products = (blur(one, 1.5, 11) for one in (a, b, a * a + b * b, a * b))
    means, both = mean_a * mean_a + mean_b * mean_b, mean_a * mean_b
    return (2 * both + C1) * (2 * (products - both) + C2) / ((means + C1) * (squares - means + C2))


def shared_rows(kernels: list[Array]) -> tuple[Array, list[Array]]:
    """The fewest row factors that serve all kernels, and each kernel's column factors."""
    _, values, rows = np.linalg.svd(np.vstack(kernels))
    rows = rows[: np.count_nonzero(values > 1e-9 * values[0])]
    return rows, [rows @ kernel.T for kernel in kernels]


class Plain:
    """The definitions in float64."""

    sqrt, minimum, maximum = np.sqrt, np.minimum, np.maximum

    @staticmethod
    def kept(image: Array) -> Array:
        return image

    @staticmethod
    def dense(image: Array, kernels: list[Array]) -> list[Array]:
        padded = np.pad(image, len(kernels[0]) // 2, mode="edge")
        windows = np.lib.stride_tricks.sliding_window_view(padded, kernels[0].shape)
        return [np.einsum("yxij,ij->yx", windows, kernel) for kernel in kernels]

    @staticmethod
    def separable(image: Array, column: Array, row: Array) -> Array:
        return Plain.dense(image, [np.outer(column, row)])[0]


@dataclass
class FormulaTask:
    name: str
    images: list[Array]
    gabors: list[Array]

    @staticmethod
    def on_noise(case: Json, weights_of: Callable[[str], Array]) -> "FormulaTask":
        gabor = "gabor:sigma=4,wavelength=8,angle=30,zero_mean=1,unit_gain=1,imaginary="
        images = [noise(case, seed) for seed in range(2 if case["family"] == "ssim" else 1)]
        return FormulaTask(case["family"], images, [weights_of(gabor + part) for part in "01"])

    def check(self, result: Array, with_border: bool = True) -> None:
        corners = [image[:96, :96].astype(float) for image in self.images]
        part = np.s_[:48, :48] if with_border else np.s_[32:48, 32:48]
        expected = define(self.name, corners, Plain, self.gabors)[part]
        if not (error := np.abs(result[part] - expected).max()) <= 1e-3 * np.abs(expected).max():
            raise ValueError(f"it is off by {error}")


def opencv_chains() -> list[Peer]:
    import cv2

    def job(task: FormulaTask, by_rank: bool) -> Job | None:
        """Every image is allocated beforehand."""
        a, b = task.images[0], task.images[-1]
        p, q, r, s, t = (np.zeros_like(a) for _ in range(5))
        edges = {"borderType": cv2.BORDER_REPLICATE}

        def blur(image: Array, sigma: float, out: Array, size: int | None = None) -> None:
            cv2.sepFilter2D(image, -1, bell(sigma, size), bell(sigma, size), out, **edges)

        def slopes() -> None:
            cv2.Sobel(a, -1, 1, 0, q, **edges)
            cv2.Sobel(a, -1, 0, 1, r, **edges)

        def gradient() -> None:
            slopes()
            cv2.magnitude(q, r, p)

        def harris() -> None:
            cv2.cornerHarris(a, 3, 3, 0.04, p, **edges)

        def local_contrast() -> None:
            blur(a, 3, q)
            cv2.subtract(a, q, q)
            blur(cv2.multiply(q, q, r), 3, s)
            cv2.divide(q, cv2.add(cv2.sqrt(s, s), 1, s), p)

        def bloom() -> None:
            cv2.threshold(cv2.subtract(a, 180, q), 0, 0, cv2.THRESH_TOZERO, q)
            blur(q, 2, r)
            blur(q, 8, s)
            cv2.scaleAdd(s, 0.6, cv2.scaleAdd(r, 0.8, a, r), r)
            cv2.threshold(r, 255, 0, cv2.THRESH_TRUNC, p)

        factors = [shared_rows([kernel]) for kernel in task.gabors]

        def gabor_energy() -> None:
            for kernel, (rows, (columns,)), out in zip(task.gabors, factors, (q, r), strict=True):
                if not by_rank:
                    cv2.filter2D(a, -1, kernel, out, **edges)
                    continue
                cv2.sepFilter2D(a, -1, rows[0], columns[0], out, **edges)
                for row, column in zip(rows[1:], columns[1:], strict=True):
                    cv2.add(out, cv2.sepFilter2D(a, -1, row, column, s, **edges), out)
            cv2.magnitude(q, r, p)

        def ssim() -> None:
            blur(a, 1.5, q, 11)
            blur(b, 1.5, r, 11)
            blur(cv2.accumulateSquare(b, cv2.multiply(a, a, p)), 1.5, s, 11)
            blur(cv2.multiply(a, b, p), 1.5, t, 11)
            cv2.multiply(q, r, p)
            cv2.accumulateSquare(r, cv2.multiply(q, q, q))
            cv2.multiply(cv2.addWeighted(t, 2, p, -2, C2, t), cv2.addWeighted(p, 2, p, 0, C1, p), p)
            cv2.multiply(cv2.addWeighted(s, 1, q, -1, C2, s), cv2.add(q, C1, q), q)
            cv2.divide(p, q, p)

        if by_rank and task.name != "gabor_energy":
            return None
        chains = {one.__name__: one for one in (gradient, harris, local_contrast, bloom, gabor_energy, ssim)}
        # cornerHarris divides the slopes by 12, and sums where the example averages.
        return Job(chains[task.name], lambda: p * (12**4 / 81 if task.name == "harris" else 1))

    def fastest(task: FormulaTask) -> Job:
        return Job.fastest(one for by_rank in (False, True) if (one := job(task, by_rank)))

    return [
        Peer(
            "OpenCV", f"OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads", False, fastest, "formula"
        )
    ]


@dataclass
class ResizeTask:
    image: Array
    method: str
    scale: float

    def check(self, result: Array, _with_border: bool = True) -> None:
        if abs(result.mean() - self.image.mean()) > 1:
            raise ValueError(f"its mean is {result.mean()}, not {self.image.mean()}")


def opencv_resize() -> list[Peer]:
    import cv2

    def job(task: ResizeTask) -> Job:
        flag = getattr(cv2, "INTER_" + task.method.upper().replace("LANCZOS", "LANCZOS4"))
        size = [int(length * task.scale + 0.5) for length in task.image.shape[1::-1]]
        out = cv2.resize(task.image, size, interpolation=flag)
        return Job(partial(cv2.resize, task.image, size, out, interpolation=flag), lambda: out)

    return [
        Peer("OpenCV", f"OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads", False, job, "resize")
    ]


@dataclass
class BankTask:
    image: Array
    kernels: list[Array]

    def check(self, results: Array, _with_border: bool = True) -> None:
        for kernel, result in zip(self.kernels, results, strict=True):
            radius = len(kernel) // 2
            window = self.image[200 - radius : 201 + radius, 300 - radius : 301 + radius]
            if abs(result[200, 300] - (window * np.flip(kernel)).sum()) > 0.01 * np.abs(kernel).sum():
                raise ValueError("a kernel's result is wrong")


def scipy_bank() -> list[Peer]:
    import scipy
    from scipy import fft

    def job(task: BankTask) -> Job:
        """One forward transform, with the kernels' spectra ready."""
        height, width = task.image.shape
        reach = max(len(kernel) for kernel in task.kernels) // 2
        shape = [fft.next_fast_len(length + reach, real=True) for length in (height, width)]
        spectra = [fft.rfft2(kernel.astype(np.float32), shape) for kernel in task.kernels]
        out = np.zeros((len(spectra), height, width), np.float32)
        product = np.zeros_like(spectra[0])

        def run() -> None:
            forward = fft.rfft2(task.image, shape, workers=-1)
            for kernel, spectrum, result in zip(task.kernels, spectra, out, strict=True):
                np.multiply(forward, spectrum, out=product)
                first = len(kernel) // 2
                whole = fft.irfft2(product, shape, overwrite_x=True, workers=-1)
                result[...] = whole[first : first + height, first : first + width]

        return Job(run, lambda: out)

    return [Peer("SciPy", f"SciPy {scipy.__version__} on {os.cpu_count()} threads", False, job, "bank")]
