"""NaN and masked arrays. Astropy is the reference."""

import pickle
from typing import Any

import numpy as np
import pytest
from astropy.convolution import convolve as astropy_convolve
from numpy.testing import assert_allclose, assert_array_equal

import glconv
from glconv import Pipeline, ndimage

Generator = np.random.Generator
BOX = np.full((3, 3), 1 / 9)


def with_holes(rng: Generator, dtype: str = "f4", shape: tuple[int, ...] = (12, 14)) -> Any:
    """What lies under the mask would show in any sum."""
    values = rng.integers(0, 100, shape).astype(dtype)
    values[rng.random(shape) < 0.1] = 127
    return np.ma.masked_equal(values, 127)


def kept(image: Any, kernel: Any = BOX) -> Any:
    return np.ma.masked_invalid(astropy_convolve(image.astype(float), kernel, "extend", preserve_nan=True))


def assert_same(result: Any, expected: Any, atol: float = 1e-4) -> None:
    assert_array_equal(result.mask, expected.mask, strict=True)
    assert_allclose(result.compressed(), expected.compressed(), rtol=0, atol=atol)


@pytest.mark.parametrize("shape", [(5, 7), (3, 5, 3)])
@pytest.mark.parametrize(
    ("border", "boundary"), [("replicate", "extend"), ("wrap", "wrap"), ("zero", "fill")]
)
def test_interpolate_and_keep_agree_with_astropy(
    shape: tuple[int, ...], border: str, boundary: str, device: glconv.Device, rng: Generator
) -> None:
    kernel = rng.random(shape)
    image = with_holes(rng, "f4", (9, 20, 22)[-len(shape) :]).filled(np.nan)
    for mode in ("interpolate", "keep"):
        expected = astropy_convolve(
            image, kernel, boundary, normalize_kernel=False, preserve_nan=mode == "keep"
        )
        stored = pickle.dumps(Pipeline(device, missing=mode).convolve(kernel, border=border))
        assert_allclose(
            glconv.convolve(image, kernel, border=border, missing=mode, device=device), expected, rtol=1e-4
        )
        assert_allclose(pickle.loads(stored)(image), expected, rtol=1e-4)


@pytest.mark.parametrize("dtype", ["u1", "i2", ">u2", "i4", "f4", "f8"])
def test_a_masked_array_keeps_its_mask_and_type(dtype: str, rng: Generator) -> None:
    image = with_holes(rng, dtype)
    before, atol = image.copy(), 1e-4 + 0.5 * (image.dtype.kind != "f")
    for result in (
        glconv.convolve(image, BOX),
        glconv.correlate(image[None, None], BOX, axes="tcyx")[0, 0],
        Pipeline().convolve(BOX)(image),
        glconv.filter_bank(image, [BOX, "box"])[1],
        ndimage.uniform_filter(image, mode="nearest"),
        ndimage.convolve(image, BOX, mode="nearest"),
    ):
        assert result.dtype.name == image.dtype.name
        assert_same(result, kept(image), atol)
    assert_array_equal([image.data, image.mask], [before.data, before.mask])


def test_the_mode_of_a_masked_array_may_be_chosen(rng: Generator) -> None:
    image = with_holes(rng)
    spread = np.ma.masked_invalid(glconv.convolve(image.filled(np.nan), BOX))
    assert spread.count() < image.count()
    assert_same(glconv.convolve(image, BOX, missing="spread"), spread)
    assert_same(Pipeline(missing="spread").convolve(BOX)(image), spread)
    assert glconv.conv2(image, BOX, "same", missing="interpolate").count() == image.size
    assert Pipeline().convolve(BOX, missing="interpolate")(image).count() == image.size
    assert_array_equal(glconv.convolve(image, -BOX).mask, spread.mask)

    pipeline = Pipeline().convolve(BOX)
    text = pipeline.text
    assert_same(pipeline(image), kept(image))
    assert pipeline.text == text
    assert_array_equal(np.isnan(pipeline(image.filled(np.nan))), spread.mask)


def test_outputs_for_masked_arrays(rng: Generator) -> None:
    image = with_holes(rng, "u1")
    for call in (
        lambda out: glconv.convolve(image, BOX, out=out),
        lambda out: ndimage.convolve(image, BOX, out, "nearest"),
    ):
        masked, floats = np.ma.masked_all(image.shape, np.int16), np.empty(image.shape)
        assert call(masked) is masked
        assert_same(masked, kept(image), 0.501)
        assert_same(np.ma.masked_invalid(call(floats)), kept(image))
        with pytest.raises(TypeError, match="lose the mask"):
            call(np.empty(image.shape, np.uint8))
    assert glconv.convolve(image, BOX).fill_value == 127


def test_masks_go_through_the_other_calls(rng: Generator) -> None:
    image, other = with_holes(rng, "u1"), with_holes(rng, "u1")
    assert_same(Pipeline.parse("o = input(); in - o")(image, o=other), image.astype(float) - other)
    assert_same(Pipeline.parse("o = input(); in - o")(image.data, o=other), image.data.astype(float) - other)
    assert_same(glconv.resize(image, scale=2, method="nearest"), image.repeat(2, 0).repeat(2, 1))
    assert_same(glconv.pyramid(image, 2)[0], image)
    assert_same(glconv.convert(image, np.int16, -2), image.astype(int) * -2)
    assert_same(glconv.copy(image), image)
    assert_same(glconv.split(glconv.merge([image, other]))[1], other)
    assert_same(glconv.convolve([image, other], BOX, axes="tyx")[1], kept(other), 0.501)
    waves = glconv.filter_bank(image, [BOX + 2j * BOX])[0]
    assert_same(waves.imag, 2 * kept(image))
    assert_array_equal(Pipeline.parse("where(isnan(in), 200, in)")(image).filled(0), image.filled(200))
    assert_array_equal(glconv.fill(image.copy(), 200, image.mask).filled(0), image.filled(200))


def test_what_would_lose_a_mask_is_refused(rng: Generator) -> None:
    image = with_holes(rng, "u1")
    calls = [
        Pipeline.parse("box(in) > 50"),
        Pipeline().then(glconv.input() != 3),
        Pipeline().convert(np.uint8),
        Pipeline(intermediate_dtype=np.uint8).convolve(BOX).convolve(BOX),
        glconv.Device().upload,
        glconv.Node,
        lambda masked: glconv.stereo(masked, masked),
        lambda masked: glconv.gemm(masked.astype(float), masked.astype(float).T),
        lambda masked: glconv.copy(masked.data, masked),
    ]
    for call in calls:
        with pytest.raises(TypeError, match="mask"):
            call(image)
    with pytest.raises(NotImplementedError, match="one mode"):
        ndimage.gaussian_filter(image, 1, mode=["wrap", "mirror"])
