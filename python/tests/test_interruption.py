"""Each of these calls would take minutes, so a test that ends has been interrupted."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose

import glconv


@contextmanager
def signalled(handler: Callable[..., Any], every: float = 0) -> Iterator[None]:
    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3, every)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def noise(*shape: int) -> Any:
    return np.random.default_rng(1).random(shape, np.float32)


@pytest.mark.parametrize(
    "prepare",
    [
        lambda: (glconv.convolve, noise(3000, 3000), noise(801, 801), {"variant": "cpu/direct"}),
        lambda: (glconv.convolve, noise(1500, 1500), noise(201, 201), {"variant": "compute/rows"}),
        lambda: (glconv.tune, noise(301, 301), noise(3000, 3000), {"effort": "exhaustive", "device": "cpu"}),
        lambda: (
            glconv.gemm,
            *[np.broadcast_to(noise(9000).astype(complex), (9000, 9000))[:, :3000].T] * 2,
            {"transpose_b": True},
        ),
        lambda: (glconv.ndimage.median_filter, noise(40, 1000, 1000), 25, {}),
        lambda: (glconv.bilateral, noise(3000, 3000), 40, {"sigma_range": 1}),
    ],
)
def test_a_signal_ends_a_call_and_leaves_the_library_usable(prepare: Any) -> None:
    function, *arguments, options = prepare()
    with pytest.raises(KeyboardInterrupt), signalled(signal.default_int_handler):
        function(*arguments, **options)
    for device in ("cpu", "gl"):
        assert_allclose(glconv.convolve(np.ones((9, 9)), np.ones((3, 3)), device=device), 9)


def test_an_interrupted_pipeline_runs_again() -> None:
    pipeline = glconv.Pipeline("cpu", variant="cpu/direct").convolve(noise(601, 601), normalize=True)
    with pytest.raises(KeyboardInterrupt), signalled(signal.default_int_handler):
        pipeline(np.ones((4000, 4000), np.float32))
    assert_allclose(pipeline(np.ones((4, 4), np.float32)), 1, rtol=1e-5)


def test_a_handler_that_returns_lets_the_call_go_on() -> None:
    handled: list[Any] = []
    with signalled(lambda *_: handled.append(glconv.ndimage.uniform_filter([1.0, 1], 2)), every=0.05):
        while len(handled) < 3:
            result = glconv.convolve(
                np.ones((900, 900), np.float32), noise(201, 201), normalize=True, variant="cpu/direct"
            )
    assert_allclose(result, 1, rtol=1e-5)
