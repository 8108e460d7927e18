"""Richardson-Lucy and Wiener's filter."""

import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, special
from skimage import restoration

import glconv

Generator = np.random.Generator


def blurred(rng: Generator, shape: tuple[int, ...], psf_shape: tuple[int, ...]) -> tuple[Any, Any]:
    """Counts from points over a glow, and a lopsided PSF that sums to 1."""
    psf = rng.random(psf_shape) ** 2
    psf /= psf.sum()
    light = 20 + 5000 * (rng.random(shape) < 0.01)
    return rng.poisson(signal.convolve(light, psf, "same")).astype(np.float32), psf


@pytest.mark.parametrize(("shape", "psf_shape"), [((70, 80), (5, 7)), ((24, 40, 26), (3, 5, 3))])
def test_plain_agrees_with_scikit_image_away_from_the_edges(
    shape: tuple[int, ...], psf_shape: tuple[int, ...], device: glconv.Device, rng: Generator
) -> None:
    (image, psf), iterations = blurred(rng, shape, psf_shape), 4
    expected = restoration.richardson_lucy(image.astype(float), psf, iterations, clip=False)
    inner = tuple(slice(iterations * (n - 1), -iterations * (n - 1)) for n in psf_shape)
    there = glconv.richardson_lucy(device.upload(image), 3 * psf, iterations, method="plain")
    assert isinstance(there, glconv.DeviceArray)
    for result in (
        glconv.richardson_lucy(image, psf, iterations, method="plain", device=device),
        there.download(),
    ):
        assert result.dtype == np.float32
        assert_allclose(result[inner], expected[inner], rtol=1e-3)


def test_each_volume_of_a_hyperstack_is_restored_by_itself(rng: Generator) -> None:
    image, psf = blurred(rng, (2, 2, 8, 12, 14), (1, 1, 3, 3, 3))
    psf, out = psf[0, 0], np.empty_like(image)
    assert glconv.richardson_lucy(image, psf, 5, background=10, axes="tczyx", out=out) is out
    assert_allclose(
        out[1, 0], glconv.richardson_lucy(image[1, 0], psf, 5, background=10), rtol=1e-3, atol=1e-2
    )
    pipeline = glconv.Pipeline().then(glconv.nodes.richardson_lucy(glconv.input(), psf, 5, background=10))
    assert_allclose(pickle.loads(pickle.dumps(pipeline))(image, axes="tczyx"), out, rtol=1e-3, atol=1e-2)


def test_masked_pixels_are_ignored(rng: Generator) -> None:
    image, psf = blurred(rng, (30, 30), (5, 5))
    mask = rng.random(image.shape) < 0.05
    masked = np.ma.MaskedArray(np.where(mask, 60000, image).astype(np.uint16), mask)
    for deconvolve in (glconv.richardson_lucy, glconv.wiener):
        result = deconvolve(masked, psf)
        expected = deconvolve(np.where(mask, np.nan, image), psf, missing="keep")
        assert result.mask[mask].all()
        assert_allclose(result.filled(np.nan), expected, rtol=1e-5)
    assert glconv.richardson_lucy(masked, psf, missing="interpolate").count() == image.size


def test_a_large_image_takes_bounded_memory_and_gives_it_back(run_script: Callable[[str], str]) -> None:
    printed = run_script("""
        def images(field):
            line = next(line for line in open("/proc/self/status") if line.startswith(field))
            return int(line.split()[1]) * 1024 / image.nbytes

        image = np.tile(np.random.default_rng(1).poisson(50, (60, 60)).astype(np.float32), (50, 50))
        def restore(image):
            return glconv.richardson_lucy(image, "gaussian:size=5", 3, device="cpu")[:40, :40].copy()
        small, before = restore(image[:60, :60]), images("VmRSS")
        for _ in range(2):
            np.testing.assert_allclose(restore(image), small, rtol=1e-4)
        print(images("VmHWM") - before, images("VmRSS") - before)
    """)
    most, kept = map(float, printed.split())
    assert most < 12
    assert kept < 2


def test_ready_made_psfs() -> None:
    kernels, radius = glconv.kernels, np.hypot(*np.ogrid[-4:5, -6:7])
    moffat = (1 + (radius / 2.5) ** 2) ** -3
    assert_allclose(kernels.moffat(2.5, 3, (9, 13)), moffat / moffat.sum())
    x = np.maximum(radius / 3 * special.jn_zeros(1, 1), 1e-9)
    airy = (special.j1(x) / x) ** 2
    assert_allclose(kernels.airy(3, (9, 13)), airy / airy.sum(), atol=1e-15)
    z, y, x = np.ogrid[-1:2, -2:3, -3:4]
    bell = np.exp(-(x**2 + y**2) / 8 - z**2 / 2)
    assert_allclose(kernels.gaussian(2, (3, 5, 7), sigma_z=1), bell / bell.sum())
    assert_allclose(kernels.box((2, 3, 4)), np.full((2, 3, 4), 1 / 24))
    assert kernels.ball(3, 1) == glconv.Kernel("ball:radius=3,radius_z=1")


def test_a_measured_psf_is_resampled() -> None:
    fine = glconv.kernels.gaussian(8, sigma_z=3)
    for psf in (
        fine.resampled(("1px", "0.25px", "0.5px")),
        fine.resampled(("1um", "25nm", "50nm"), ("1um", "0.1um", "0.1um")),
    ):
        assert psf.sum == pytest.approx(1)
        places = np.ix_(*(np.arange(side) - side // 2 for side in psf.shape))
        assert_allclose([np.sqrt((psf.weights * place**2).sum()) for place in places], [3, 2, 4], rtol=0.02)
    with pytest.raises(ValueError, match="pixel size along x"):
        fine.resampled(("1um", "25nm", "50nm"))


def test_wiener_undoes_a_blur(device: glconv.Device, rng: Generator) -> None:
    image, psf = rng.random((12, 20, 24), np.float32), glconv.Kernel.separable(*[[1, 6, 1]] * 3)
    soft = glconv.convolve(image, psf, normalize=True, border="wrap")
    for given in (soft, device.upload(soft)):
        assert_allclose(glconv.wiener(given, psf, 1e-7, border="wrap", device=device), image, atol=0.02)


@pytest.mark.parametrize(("axes", "psf_shape"), [("yx", (3, 3)), ("tczyx", (3, 3, 3)), ("tzyxc", (3, 3))])
def test_progress_rises_to_one(axes: str, psf_shape: tuple[int, ...], device: glconv.Device) -> None:
    shares: list[float] = []
    image = np.ones([9 if axis in "yx" else 3 for axis in axes], np.float32)
    glconv.richardson_lucy(image, np.ones(psf_shape), 4, axes=axes, progress=shares.append, device=device)
    assert len(shares) >= 4
    assert shares == sorted(set(shares))
    assert shares[-1] == pytest.approx(1)


def test_the_line_of_progress(capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch) -> None:
    with monkeypatch.context() as patch:
        clock = iter(range(0, 10000, 25))
        patch.setattr("glconv._progress.monotonic", lambda: next(clock))
        glconv.richardson_lucy(np.ones((9, 9)), "box", 4, progress=True)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "Richardson-Lucy: 50%, 50 s left" in printed.err
    assert printed.err.count("\n") == 1


def test_ctrl_c_stops_it_and_leaves_the_library_usable(
    gl: glconv.Device, run_script: Callable[[str], str]
) -> None:
    printed = run_script("""
        import signal
        from functools import partial
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        image = np.ones((40, 40), np.float32)
        for device in ("cpu", "gl"):
            pipeline = glconv.Pipeline.parse('n = parameter(2); richardson_lucy(in, "box", n)', device)
            pipeline(image)
            direct = partial(glconv.richardson_lucy, image, "box", 10**6, device=device)
            for call in (partial(pipeline, image, n=1e6), direct):
                signal.setitimer(signal.ITIMER_REAL, 0.1)
                try:
                    call()
                except KeyboardInterrupt:
                    print(np.allclose(pipeline(image), 1, atol=1e-3))
    """)
    assert printed.split() == ["True"] * 4


def test_what_progress_raises_ends_the_call(rng: Generator) -> None:
    image, psf = blurred(rng, (20, 20), (3, 3))
    before = glconv.richardson_lucy(image, psf)
    with pytest.raises(ZeroDivisionError):
        glconv.richardson_lucy(image, psf, progress=lambda done: 1 / (done < 0.5))
    assert_array_equal(glconv.richardson_lucy(image, psf), before)


@pytest.mark.parametrize("deconvolve", [glconv.richardson_lucy, glconv.wiener])
@pytest.mark.parametrize(
    ("shape", "psf", "cause"),
    [
        ((9, 9), np.ones((3, 3, 3)), "3-D PSF needs a volume"),
        ((9, 9, 9), np.ones((3, 3)), 'PSF is 2-D.*axes="zyx"'),
        ((9, 9), np.ones(3), "a PSF is"),
        ((9, 9, 9), np.ones((3,) * 4), "a PSF is"),
        ((9, 9), np.zeros((3, 3)), "PSF is empty"),
        ((9, 9), -np.ones((3, 3)), "positive sum"),
    ],
)
def test_a_bad_psf_is_named(deconvolve: Any, shape: tuple[int, ...], psf: Any, cause: str) -> None:
    with pytest.raises(glconv.InvalidArgument, match=cause):
        deconvolve(np.ones(shape), psf)
