"""How each other library does a convolution at its best, for peers.py."""

import ctypes
import ctypes.util
import os
import sys
import timeit
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TYPES = {"u8": "uint8", "u16": "uint16", "i16": "int16", "f16": "float16", "f32": "float32"}
NUMPY_BORDERS = {
    "replicate": "edge",
    "zero": "constant",
    "symmetric": "symmetric",
    "reflect101": "reflect",
    "wrap": "wrap",
}


@dataclass
class Problem:
    image: Array  # height x width x channels
    kernel: Array  # square, of odd width
    factors: tuple[Array, Array] | None  # down the columns, along the rows
    border: str

    @staticmethod
    def on_image(image: Array, kernel: Array, separable: bool, border: str) -> "Problem":
        factors = (kernel.sum(axis=1) / kernel.sum(), kernel.sum(axis=0)) if separable else None
        return Problem(image, kernel, factors, border)

    @property
    def radius(self) -> int:
        return len(self.kernel) // 2

    @property
    def is_float_plane(self) -> bool:
        return bool(self.image.dtype == np.float32 and self.image.shape[2] == 1)

    def check(self, result: Array, with_border: bool = True) -> None:
        """Raises unless some pixels are about right. It catches a wrong call, not a lack of accuracy."""
        height, width = self.image.shape[:2]
        result = result.reshape(self.image.shape)
        size = len(self.kernel)
        pad: Any = partial(np.pad, pad_width=self.radius, mode=NUMPY_BORDERS[self.border])
        # Counted from 1, so that 0 stands for the zero border.
        rows, columns = pad(np.arange(1, height + 1)), pad(np.arange(1, width + 1))
        corners = [(0, 0), (height - 1, width - 1)] if with_border else []
        for y, x in [*corners, (height // 2, width // 2), (height // 2 + 1, width // 2 - 2)]:
            down, along = rows[y : y + size], columns[x : x + size]
            weights = self.kernel[::-1, ::-1] * np.outer(down > 0, along > 0)
            expected = np.tensordot(weights, self.image[np.ix_(down - 1, along - 1)], 2)
            rounding = 0 if self.image.dtype in (np.float32, np.float64) else 2
            if not np.abs(result[y, x] - expected).max() <= rounding + 0.05 * np.abs(self.kernel).sum():
                raise ValueError(f"at ({x}, {y}) it gave {result[y, x]}, not {expected}")


@dataclass
class Job:
    run: Callable[[], object]
    result: Callable[[], Array]
    wait: Callable[[], object] = lambda: None
    has_border: bool = True
    calls: int = 1  # How many times one run does the work.

    @staticmethod
    def fastest(jobs: "Iterable[Job]") -> "Job":
        return min(jobs, key=lambda job: min(timeit.repeat(job.run, number=1, repeat=12)))


@dataclass
class Peer:
    name: str
    version: str
    on_device: bool  # Otherwise it is timed from host memory to host memory.
    prepare: Callable[[Any], Job | None]  # Takes the operation's kind of problem.
    operation: str = "convolve"


def turned(weights: Array) -> Array:
    """For the libraries that correlate."""
    return np.ascontiguousarray(np.flip(weights), dtype=np.float32)


def opencv() -> list[Peer]:
    import cv2

    borders = {
        "replicate": cv2.BORDER_REPLICATE,
        "zero": cv2.BORDER_CONSTANT,
        "symmetric": cv2.BORDER_REFLECT,
        "reflect101": cv2.BORDER_REFLECT_101,
    }

    def prepare(problem: Problem) -> Job | None:
        if problem.border not in borders or problem.image.dtype == np.float16:
            return None
        output = np.zeros_like(problem.image)
        if problem.factors:
            column, row = problem.factors
            call = partial(cv2.sepFilter2D, problem.image, -1, turned(row), turned(column))
        else:
            call = partial(cv2.filter2D, problem.image, -1, turned(problem.kernel))
        return Job(partial(call, dst=output, borderType=borders[problem.border]), lambda: output)

    return [Peer("OpenCV", f"OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads", False, prepare)]


def cupy_and_cufft() -> list[Peer]:
    import cupy
    from cupyx.scipy import fft, ndimage

    modes = {"replicate": "nearest", "zero": "constant", "symmetric": "reflect", "reflect101": "mirror"}
    wait = cupy.cuda.runtime.deviceSynchronize
    wait()

    def direct(problem: Problem, transfers: bool) -> Job | None:
        if problem.image.dtype == np.float16 or (not problem.factors and len(problem.kernel) > 127):
            return None
        mode = modes.get(problem.border, problem.border)
        host_input = problem.image[..., 0] if problem.image.shape[2] == 1 else problem.image
        host_output = np.zeros_like(host_input)
        source, output = cupy.asarray(host_input), cupy.asarray(host_output)
        between = cupy.empty(source.shape, np.float32)
        # Its convolve would turn the weights in every call, with a kernel launch of its own.
        kernel = cupy.asarray(turned(problem.kernel if source.ndim == 2 else problem.kernel[..., None]))
        factors = [cupy.asarray(turned(factor)) for factor in problem.factors or ()]

        def run() -> None:
            if transfers:
                source.set(host_input)
            if factors:
                ndimage.correlate1d(source, factors[1], axis=1, output=between, mode=mode)
                ndimage.correlate1d(between, factors[0], axis=0, output=output, mode=mode)
            else:
                ndimage.correlate(source, kernel, output=output, mode=mode)
            if transfers:
                output.get(out=host_output)

        return Job(run, output.get, wait)

    def by_fft(problem: Problem) -> Job | None:
        """Pad, transform, multiply by the kernel's ready spectrum, transform back. The border is zero."""
        if not problem.is_float_plane:
            return None
        source, radius = cupy.asarray(problem.image[..., 0]), problem.radius
        height, width = source.shape
        # Even, since a real transform is then a complex one of half the length.
        size = tuple(2 * fft.next_fast_len((side + 1) // 2 + radius) for side in source.shape)
        spectrum = fft.rfft2(cupy.asarray(problem.kernel, np.float32), size)

        def run() -> Any:
            product = fft.rfft2(source, size)
            product *= spectrum
            return fft.irfft2(product, size, overwrite_x=True)[
                radius : radius + height, radius : radius + width
            ]

        return Job(run, lambda: run().get(), wait, has_border=problem.border == "zero")

    version = f"CuPy {cupy.__version__} on {cupy.cuda.runtime.getDeviceProperties(0)['name'].decode()}"
    return [
        Peer("CuPy", version, True, partial(direct, transfers=False)),
        Peer("CuPy with transfers", version, False, partial(direct, transfers=True)),
        Peer("cuFFT", version, True, by_fft),
    ]


def cudnn() -> list[Peer]:
    import torch

    torch.cuda.synchronize()
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False

    def prepare(problem: Problem) -> Job | None:
        """Its only border is zero."""
        if not problem.is_float_plane or (not problem.factors and len(problem.kernel) > 63):
            return None
        source = torch.from_numpy(problem.image[..., 0]).cuda()[None, None]
        factors = problem.factors
        passes = [factors[1][None, :], factors[0][:, None]] if factors else [problem.kernel]
        steps = [
            (torch.from_numpy(turned(weights)).cuda()[None, None], tuple(side // 2 for side in weights.shape))
            for weights in passes
        ]

        def run() -> Any:
            image = source
            for weights, padding in steps:
                image = torch.nn.functional.conv2d(image, weights, padding=padding)
            return image

        return Job(run, lambda: run().cpu().numpy(), torch.cuda.synchronize, problem.border == "zero")

    return [
        Peer("cuDNN", f"cuDNN {torch.backends.cudnn.version()} (PyTorch {torch.__version__})", True, prepare)
    ]


class NppPair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class NppStreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_memory_per_block", ctypes.c_size_t),
        ("capability_major", ctypes.c_int),
        ("capability_minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


def find_npp() -> str:
    """Its filters, from NVIDIA's wheel or a CUDA toolkit, neither of which the loader need know of."""
    toolkits = [os.environ.get(name) for name in ("CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX")]
    places = [(folder, "nvidia/*/lib") for folder in sys.path]
    places += [(folder, "lib*") for folder in toolkits if folder] + [("/usr/local", "cuda*/lib64")]
    found = (str(file) for folder, below in places for file in Path(folder).glob(f"{below}/libnppif.so.*"))
    if name := next(found, None) or ctypes.util.find_library("nppif"):
        return name
    raise FileNotFoundError("found no libnppif; NVIDIA's wheel nvidia-npp has it")


def npp() -> list[Peer]:
    """Called through its C interface, on memory from CuPy. Its only border is replicate."""
    import cupy

    name = find_npp()
    library = ctypes.CDLL(name)
    replicate = 2
    card = cupy.cuda.runtime.getDeviceProperties(0)
    facts = ("multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock", "sharedMemPerBlock")
    context = NppStreamContext(None, 0, *(card[fact] for fact in (*facts, "major", "minor")), 0, 0)

    def bind(kind: str, source: Any, output: Any, weights: Array) -> Callable[[], None]:
        height, width, channels = source.shape
        flavour = "_32f" if source.dtype == np.float32 else "32f_8u"
        function = getattr(library, f"nppiFilter{kind}Border{flavour}_C{channels}R_Ctx")
        size, step, taps = NppPair(width, height), source.strides[0], len(weights)
        mask = (taps, taps // 2) if kind else (NppPair(taps, taps), NppPair(taps // 2, taps // 2))
        arrays = (source, output, cupy.asarray(weights, np.float32, order="C"))
        read, written, kernel = (ctypes.c_void_p(array.data.ptr) for array in arrays)
        arguments = (read, step, size, NppPair(0, 0), written, step, size, kernel, *mask, replicate, context)

        def call(_kept_alive: object = arrays) -> None:
            if (status := function(*arguments)) < 0:
                raise RuntimeError(f"{function.__name__} returned {status}")

        return call

    def prepare(problem: Problem) -> Job | None:
        image = problem.image
        if image.dtype not in (np.float32, np.uint8) or image.shape[2] not in (1, 3, 4):
            return None
        if problem.border != "replicate" or (not problem.factors and len(problem.kernel) > 127):
            return None
        source, between, output = (cupy.array(image) for _ in range(3))
        if problem.factors:
            column, row = problem.factors
            calls = [bind("Row", source, between, row), bind("Column", between, output, column)]
        else:
            calls = [bind("", source, output, problem.kernel)]
        return Job(lambda: [call() for call in calls], output.get, cupy.cuda.runtime.deviceSynchronize)

    return [Peer("NPP", f"NPP ({Path(name).resolve().name})", True, prepare)]


def find_peers(finders: Iterable[Callable[[], list[Peer]]]) -> tuple[list[Peer], dict[str, str]]:
    """Those that are there, and why the others are not."""
    peers: list[Peer] = []
    absent = {}
    for find in finders:
        try:
            peers += find()
        except Exception as error:  # A missing module, library, driver or card.
            absent[find.__name__] = " ".join(str(error).split())
    return peers, absent
