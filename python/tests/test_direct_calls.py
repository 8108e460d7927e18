"""resize, pyramid and filter_bank."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import glconv
from glconv import nodes


def test_resize(device: glconv.Device, rng: np.random.Generator) -> None:
    image = rng.random((8, 12, 3), np.float32)
    means = image.reshape(4, 2, 3, 4, 3).mean((1, 3))
    for target in ({"size": (4, 3)}, {"scale": (0.5, 0.25)}, {"out": np.empty_like(means)}):
        assert_allclose(
            glconv.resize(image, **target, method="area", device=device), means, rtol=1e-5, strict=True
        )
    there = glconv.resize(device.upload(image), scale=2, method="nearest")
    assert_array_equal(there.download(), image.repeat(2, 0).repeat(2, 1))
    with pytest.raises(ValueError, match="scale="):
        glconv.resize(image, 2)
    with pytest.raises(TypeError, match="one of size and scale"):
        glconv.resize(image)


def test_a_laplacian_pyramid_adds_up_to_the_image(device: glconv.Device, rng: np.random.Generator) -> None:
    image = rng.integers(0, 256, (21, 32), np.uint8)
    levels = glconv.pyramid(image, 3, device=device)
    assert [(level.shape, level.dtype) for level in levels] == [
        (shape, np.uint8) for shape in [(21, 32), (11, 16), (6, 8)]
    ]
    assert_array_equal([levels[0], *glconv.pyramid(image, 1)], [image, image])
    *details, total = glconv.pyramid(image, 3, "laplacian", device=device)
    for detail in reversed(details):
        total = glconv.Pipeline().then(nodes.pyramid_up(glconv.input(), detail) + detail)(total)
    assert_allclose(total, image, atol=1e-3)


def test_a_bank_equals_its_convolutions(device: glconv.Device, rng: np.random.Generator) -> None:
    image = rng.integers(0, 256, (20, 24, 3), np.uint8)
    kernels = ["sobel", rng.random((5, 7)) / 20, glconv.kernels.box(3), "sobel"]
    expected = [glconv.convolve(image, kernel, border="wrap", dtype=float) for kernel in kernels]
    result = glconv.filter_bank(image, kernels, border="wrap", device=device)
    assert result.dtype == np.float32
    assert_allclose(result, expected, atol=2e-3)
    out = np.empty((20, 24, 3, 4), np.float32).transpose(3, 0, 1, 2)
    assert glconv.filter_bank(device.upload(image), kernels, border="wrap", out=out) is out
    assert_allclose(out, expected, atol=2e-3)


def test_complex_kernels_give_complex_results(device: glconv.Device, rng: np.random.Generator) -> None:
    image, (even, odd) = rng.random((20, 24), np.float32), glconv.kernels.gabor_pair(1.5, 4, unit_gain=True)
    wave, real = even.weights + 1j * odd.weights, np.full((3, 3), 0.1)
    result = glconv.filter_bank(image, [wave, (even, odd), real], device=device)
    assert result.dtype == np.complex64
    expected = [ndimage.convolve(image, kernel, mode="nearest") for kernel in (wave, wave, real)]
    assert_allclose(result, expected, atol=1e-5)
    with pytest.raises(TypeError, match="complex result"):
        glconv.filter_bank(image, [wave], dtype=np.float32)
    with pytest.raises(ValueError, match="differ in size"):
        glconv.filter_bank(image, [wave, real], shape="full")


def test_plans_are_kept_for_equal_arguments(monkeypatch: pytest.MonkeyPatch) -> None:
    def calls() -> list[np.ndarray]:
        image = np.arange(64.0).reshape(8, 8)
        return [
            glconv.resize(image, (3, 3)),
            *glconv.pyramid(image, 2),
            glconv.filter_bank(image, [[1, 2], "box"]),
        ]

    first = calls()
    monkeypatch.setattr(glconv._core, "Pipeline", None)
    for before, after in zip(first, calls(), strict=True):
        assert_array_equal(before, after)
