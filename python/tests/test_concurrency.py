import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_array_equal

import glconv

RunScript = Callable[[str], str]


def test_threads_keep_their_own_kernels_and_may_share_a_pipeline(device: glconv.Device) -> None:
    shared = glconv.Pipeline(device).convolve([2]).convolve([3])

    def work(i: int) -> glconv.DeviceArray:
        ones = np.ones((8, 8 + i), np.float32)
        for _ in range(50):
            assert_array_equal(glconv.convolve(ones, [i % 4 + 1], device=device), i % 4 + 1)
            assert_array_equal(shared(i * ones), 6 * i)
        return device.upload(i * ones)

    with ThreadPoolExecutor(8) as pool:
        assert [array.download().max() for array in pool.map(work, range(8))] == list(range(8))


def test_calls_release_the_gil() -> None:
    image, kernel = np.ones((512, 512), np.float32), glconv.kernels.random(31)
    gate, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: gate.wait() and ran.set())
    other.start()
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So that only a released GIL lets the other thread run.
    try:
        gate.set()
        for _ in range(1000):
            if not ran.is_set():
                glconv.convolve(image, kernel, out=image)
        assert ran.is_set()
    finally:
        sys.setswitchinterval(usual)
        other.join()


def test_a_forked_child_works_on_the_cpu_and_refuses_gl(gl: glconv.Device, run_script: RunScript) -> None:
    printed = run_script("""
        import os, signal, sys
        image = np.ones((600, 600), np.float32)
        on_gl = glconv.Pipeline("gl").convolve([2])
        there = on_gl(on_gl.device.upload(image))
        glconv.convolve(image, "box")
        if os.fork() == 0:
            signal.alarm(60)
            print(round(glconv.convolve(image, "box").mean()))
            print(round(glconv.ndimage.uniform_filter(image).mean()))
            for call in (lambda: on_gl(image), there.download, lambda: glconv.Device("gl")):
                try:
                    call()
                except glconv.Unsupported as error:
                    print("fork" in str(error))
            sys.exit()
        print(os.wait()[1], on_gl(image).mean())
    """)
    assert printed.split() == ["1", "1", "True", "True", "True", "0", "2.0"]


def test_kept_pipelines_survive_threads_eviction_forks_and_exit(run_script: RunScript) -> None:
    printed = run_script("""
        import itertools, os, signal, sys, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        sys.setswitchinterval(1e-5)
        image = np.ones((20, 20), np.float32)
        def is_right(gain):
            return np.allclose(glconv.filter_bank(image, [[[gain]], [[1, gain]]], device="cpu")[0], gain)
        def work():
            # More kernels than are kept.
            for gain in itertools.cycle(range(1, 25)):
                if not is_right(gain):
                    print("wrong")
        assert is_right(1)
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        for gain in range(1, 11):
            if os.fork() == 0:
                signal.alarm(60)
                os._exit(not is_right(gain))
            print(os.wait()[1])
    """)
    assert printed.split() == ["0"] * 10


def test_forks_and_exits_while_other_threads_are_busy(run_script: RunScript) -> None:
    printed = run_script("""
        import os, signal, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        image = np.ones((400, 400), np.float32)
        shared = glconv.Pipeline().convolve("box:size=15")
        def work():
            while True:
                shared(image)
        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        for _ in range(10):
            if os.fork() == 0:
                signal.alarm(60)
                os._exit(round(shared(image).mean()) - 1)
            print(os.wait()[1])
    """)
    assert printed.split() == ["0"] * 10
