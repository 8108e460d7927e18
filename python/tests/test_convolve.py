import pickle
import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

import glconv
from glconv import Kernel, kernels


def test_conv2_takes_matlabs_arguments(rng: np.random.Generator) -> None:
    assert_array_equal(glconv.conv2([1, 2, 3, 4], [1, 10]), [1, 12, 23, 34, 40])
    assert_array_equal(glconv.conv2([1, 2, 3, 4], [1, 10], "same"), [12, 23, 34, 40])
    assert_array_equal(glconv.conv2([1, 2], [[1], [10]]), [[1, 2], [10, 20]])
    image, u, v = rng.random((9, 11)), rng.random(4), rng.random(3)
    assert_allclose(glconv.conv2(u, v, image), signal.convolve2d(image, np.outer(u, v)))
    valid = signal.convolve2d(image, np.outer(u, v), "valid")
    assert_allclose(glconv.conv2(u[:, None], v[None], image, "valid"), valid)
    assert_allclose(glconv.conv2(image, np.outer(u, v), shape="valid"), valid)


@pytest.mark.parametrize(
    ("border", "expected"),
    {
        "zero": [0, 0],
        "replicate": [1, 1],
        "symmetric": [2, 1],
        "reflect101": [3, 2],
        "wrap": [3, 4],
        7: [7, 7],
    }.items(),
)
def test_borders(border: str | float, expected: list[int]) -> None:
    assert_array_equal(glconv.convolve([1, 2, 3, 4], [0, 0, 0, 0, 1], border=border), [*expected, 1, 2])


def test_orientation_and_anchor(device: glconv.Device) -> None:
    impulse, kernel = np.pad(np.ones((1, 1), np.float32), 1), np.arange(9.0).reshape(3, 3)
    assert_array_equal(glconv.convolve(impulse, kernel, device=device), kernel)
    assert_array_equal(glconv.correlate(impulse, kernel), kernel[::-1, ::-1])
    assert_array_equal(glconv.convolve(impulse, kernel, anchor=(0, 1)), [[0, 0, 0], *kernel[:2]])


def test_integer_results_neither_wrap_nor_drift() -> None:
    edge = np.array([200, 200, 10, 10], np.uint8)
    assert_array_equal(glconv.convolve(edge, [1, 0, -1]), np.float32([0, -190, -190, 0]), strict=True)
    assert_array_equal(glconv.convolve(edge, [1, 0, -1], dtype=np.uint8), np.zeros(4, np.uint8), strict=True)
    shifted = glconv.convolve(edge, [1, 0, -1], scale=0.5, offset=128, dtype=np.uint8)
    assert_array_equal(shifted, [128, 33, 33, 128])
    flat = np.full((20, 20), 65535, np.uint16)
    assert_array_equal(glconv.convolve(flat, "gaussian:sigma=2"), flat, strict=True)


def test_alpha_only_where_the_caller_says() -> None:
    pixels = np.array([[[0, 255, 0, 0], [255, 0, 0, 255], [0, 255, 0, 0]]], np.uint8)
    weighted = glconv.convolve(pixels, [1, 2, 1], normalize=True, alpha=True)
    assert_array_equal(weighted[0], [[255, 0, 0, 64], [255, 0, 0, 128], [255, 0, 0, 64]])
    assert_array_equal(glconv.convolve(pixels, [1, 2, 1], normalize=True)[0, 0], [64, 191, 0, 64])


def layouts(values: Any) -> dict[str, Any]:
    record = np.zeros(values.shape, [("flag", "u1"), ("value", values.dtype)])
    record["value"] = values
    return {
        "backwards": values[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
        "every other": np.repeat(values, 2, axis=1)[:, ::2],
        "Fortran": np.asfortranarray(values),
        "swapped": values.astype(values.dtype.newbyteorder()),
        "unaligned": record["value"],
    }


@pytest.mark.parametrize("layout", layouts(np.zeros((1, 1, 1))))
def test_any_strides_and_byte_order(device: glconv.Device, layout: str, rng: np.random.Generator) -> None:
    image, kernel = rng.random((7, 9, 3), np.float32), rng.random((3, 2))
    expected = glconv.convolve(image, kernel)
    odd = layouts(image)[layout]
    assert_allclose(glconv.convolve(odd, kernel, device=device), expected, rtol=1e-5, strict=True)
    assert glconv.convolve(odd, kernel, out=odd, device=device) is odd
    assert_allclose(odd, expected, rtol=1e-5)


def test_views_and_broadcasts(device: glconv.Device) -> None:
    parent = np.float32([9, 1, 1, 1, 1, 9])
    glconv.convolve(parent[1:5], [1, 1, 1], border="zero", out=parent[1:5], device=device)
    assert_array_equal(parent, [9, 2, 3, 3, 2, 9])
    repeated = np.broadcast_to(np.float32([1, 2, 3, 4]), (5, 4))
    assert_array_equal(glconv.convolve(repeated, [1, 1, 1], border="zero", device=device), [[3, 6, 9, 7]] * 5)


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        *((kind, kind) for kind in ("u1", "u2", "i2", "i4", "f2", "f4", "f8")),
        ("?", "u1"),
        ("i1", "i2"),
        ("i8", "f8"),
    ],
)
def test_types(given: str, stored: str) -> None:
    image = np.arange(12).reshape(3, 4, 1).astype(given)
    assert_array_equal(glconv.convolve(image, [1]), image.astype(stored), strict=True)


def test_strided_arrays_are_not_copied() -> None:
    image, out = np.ones((2, 600, 600), np.float32)[:, 10:-10, 10:-10]
    tracemalloc.start()
    glconv.convolve(image[::-1], "box", out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 10


def test_kept_plans_follow_changed_weights_and_options() -> None:
    image, weights = np.ones((4, 4), np.float32), np.zeros((1, 1))
    for turn in range(60):
        weights[...] = turn % 20
        assert_array_equal(glconv.convolve(image, weights, offset=turn % 3), turn % 20 + turn % 3)


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"border": "reflect"}, ValueError, "symmetric.*reflect101"),
        ({"kernel": [0.1, 0.2, -0.3], "normalize": True}, ValueError, "sum to zero"),
        ({"kernel": [np.nan]}, ValueError, "finite"),
        ({"kernel": []}, ValueError, "at least one weight"),
        ({"kernel": [1j]}, TypeError, "complex"),
        ({"kernel": np.ones((2, 2, 2, 2))}, ValueError, "three axes at most"),
        ({"image": np.ones((2, 2), complex)}, TypeError, "complex128 is not supported"),
        ({"image": np.ones((2, 2, 2, 2))}, ValueError, "rows, columns"),
        ({"image": np.ones((0, 3))}, glconv.Error, "empty"),
        ({"kernel": np.ma.masked_less([1.0, 2.0], 2)}, TypeError, "mask"),
        ({"image": np.ones((4, 4, 5))}, ValueError, 'axes="zyx".*axes="yxc"'),
        ({"kernel": np.ones((2, 2, 2))}, ValueError, "3-D kernel needs a volume"),
        ({"axes": "zyx"}, ValueError, "names 3 axes"),
        ({"axes": "yy"}, ValueError, "different letter"),
        ({"axes": "zx"}, ValueError, "include y and x"),
        ({"axes": (0, 1)}, TypeError, "a letter for each axis"),
        ({"anchor": (0,)}, ValueError, "row, column"),
        ({"missing": "drop"}, ValueError, "interpolate"),
        ({"kernel": "gaussian:sigma=1um"}, ValueError, "pixel"),
        ({"kernel": "gaussian:sigma=1um", "pixel_size": (0.1, 0.1)}, ValueError, "with its unit"),
        ({"kernel": "gaussian:sigma=1um", "pixel_size": "0.1"}, ValueError, "has a unit"),
        ({"out": np.ones((3, 3))}, ValueError, "the result is 4x4"),
        ({"out": np.broadcast_to(1.0, (4, 4))}, ValueError, "read-only"),
        ({"out": np.ones((4, 4), np.int64)}, TypeError, "int64 is not supported"),
        ({"device": "no such thing"}, NotImplementedError, "no device matches"),
        ({"variant": "cpu/none"}, glconv.Error, "cpu/none"),
        ({"boder": "zero"}, TypeError, "convolve.*boder"),
    ],
)
def test_bad_input_names_its_cause(change: dict[str, Any], error: type[Exception], cause: str) -> None:
    with pytest.raises(error, match=cause):
        glconv.convolve(**{"image": np.ones((4, 4)), "kernel": [1], **change})


def test_gabor_pairs_and_ellipses() -> None:
    y, x = np.mgrid[12:-13:-1, -12:13]
    envelope = np.exp(-(x * x + y * y) / 18)
    wave = np.exp(2j * np.pi * (x * np.cos(0.5) + y * np.sin(0.5)) / 9)
    morlet = envelope * (wave - np.average(wave, weights=envelope))
    real, imaginary = kernels.gabor_pair(3, 9, np.degrees(0.5), zero_mean=True, unit_gain=True)
    assert_allclose(real.weights + 1j * imaginary.weights, 2 * morlet / np.vdot(wave, morlet), atol=1e-15)
    assert kernels.elliptical_gaussian(2, 1, 90).shape == (17, 9)


def test_kernels_from_gains() -> None:
    def gains(kernel: Kernel) -> Any:
        return np.fft.fft2(np.fft.ifftshift(kernel.weights))

    y, x = np.meshgrid(-np.fft.fftfreq(5), np.fft.fftfreq(7), indexing="ij")
    assert_allclose(gains(kernels.from_gain_2d(lambda u, v: 1 + u * v, size=(5, 7))), 1 + x * y)
    assert_allclose(gains(kernels.from_gain(lambda f: 1 - f, size=(5, 7))), 1 - np.hypot(x, y))
    assert_allclose(gains(kernels.from_gain([(0, 1), (1, 0)], size=(5, 7))), 1 - np.hypot(x, y))
    assert_array_equal(kernels.contrast_sensitivity(16, 0.05), Kernel("csf:ppd=16,tolerance=0.05"))
    with pytest.raises(ValueError, match="rows of frequency and gain"):
        kernels.from_gain([1, 2, 3])
    with pytest.raises(ValueError, match="so steep"):
        kernels.from_gain([(0.1, 1), (0.10001, 0)])
    with pytest.raises(ZeroDivisionError):
        kernels.from_gain(lambda f: 1 / f)


def test_kernels(tmp_path: Path) -> None:
    assert kernels.gaussian(2).shape == (17, 17)
    assert kernels.box((2, 3)).shape == (2, 3)
    assert_array_equal(kernels.sobel().transposed(), [[1, 0, -1], [2, 0, -2], [1, 0, -1]])
    assert_array_equal(kernels.gabor(2, 5, 30), Kernel("gabor:sigma=2,wavelength=5,angle=30"))
    assert_array_equal(kernels.random(3, seed=7), Kernel("random:size=3,seed=7"))
    blurs = [
        kernels.disk(2),
        kernels.motion(5, 20),
        kernels.unsharp(),
        kernels.unsharp_mask(1),
        kernels.lowpass(0.2),
    ]
    assert_allclose([kernel.sum for kernel in blurs], 1)
    edges = [
        kernels.log(1),
        kernels.dog(1),
        kernels.laplacian(),
        kernels.prewitt(),
        kernels.bandpass(0.1, 0.2),
    ]
    assert_allclose([kernel.sum for kernel in edges], 0, atol=1e-12)
    (tmp_path / "sheet.csv").write_bytes(b"\xef\xbb\xbf1,2,1\r\n2,4,2\r\n1,2,1\r\n")
    sheet = Kernel.load(tmp_path / "sheet.csv")
    assert (sheet.shape, sheet.sum, sheet.rank) == ((3, 3), 16, 1)
    for kernel in (sheet, kernels.gaussian(1, (3, 5))):
        assert_array_equal(pickle.loads(pickle.dumps(kernel)), kernel)


def test_tune_reports_as_a_table(gl: glconv.Device) -> None:
    report = glconv.tune("box", size=(32, 48), device=gl, variant="fragment/*", seconds=0)
    best = next(variant for variant in report.variants if variant.name == report.best)
    assert best.status == "passed" and best.ms and report.device == gl.info
    assert len(repr(report).splitlines()) == len(report.variants) + 2
    assert report._repr_html_().count("<tr") == len(report.variants) + 1
