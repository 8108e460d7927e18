"""What the kit runs, most telling first. A new operation needs one row among the cases."""

from dataclasses import dataclass

# Globs over "FILE: NAME". Every test that is not left out runs, and those that match no glob go last.
TESTS_FIRST = (
    "*: every shader variant *",
    "*: every variant *",
    "*: *every shader *",
    "*: product shaders *",
    "*: every FFT shader *",
    "*: every other family of shaders *",
    "*/cases_test.cpp: *",
    "*/graph/arithmetic_test.cpp: *",
    "*/ops/*",
)
# These use no GPU, or need files, locales or libraries that the kit does not carry.
TESTS_LEFT_OUT = (
    *(f"*tests/{folder}/*" for folder in ("core", "cpu", "io", "reference", "shader", "tune")),
    "*/cpu_variants_test.cpp: *",
    "*/known_results_test.cpp: *",
    "*/transform_error_test.cpp: *",
    "*: every CPU *",
    "*: the CPU*",
    "*/graph/text_test.cpp: *",
    "*: *example*",
)


@dataclass(frozen=True)
class Case:
    """A case of `glconv bench`, and its targets on an H100."""

    name: str
    device_us: float | None = None
    host_us: float | None = None
    copies: float | None = None  # A target in copies of as many bytes, which holds on any device.


def gemm_us(operations_per_product: int, teraflops: float) -> float:
    return operations_per_product * 4096**3 / teraflops / 1e6


# Each of these is tuned before the next is started.
KEY_CASES = (
    Case("conv/dense3/4096x4096/f32", 53),
    Case("conv/dense9/512x512/f32", 5.5, host_us=150),
    Case("conv/gauss15/4096x4096/f32", 85),
    Case("conv/dense19/4096x4096/f32", 160),
    Case("conv/dense9/4096x4096/f32", 85, host_us=2250),
    Case("conv/dense3/512x512/f32", 4.5),
    Case("conv/dense5/3840x2160/rgba8", 65),
    Case("pixel/split/4700x3000/u8x4", copies=1.15),
    Case("stereo/sad17/640x533x17/rgb8", 24),
    Case("conv/dense11/4096x4096/f32", 120),
    Case("conv/dense63/4096x4096/f32", 315),
    Case("gemm/4096x4096x4096/f32", gemm_us(2, 45)),
)
# All of these get their first choice timed before any of them is tuned.
OTHER_CASES = (
    Case("conv/dense15/4096x4096/f32", 150),
    Case("conv/dense31/4096x4096/f32", 230),
    Case("conv/dense5/4096x4096/f32", 57),
    Case("conv/dense7/4096x4096/f32", 70),
    Case("conv/gauss5/4096x4096/f32", 55),
    Case("conv/gauss33/4096x4096/f32", 125),
    Case("conv/gauss129/4096x4096/f32", 315),
    Case("conv/dense19/512x512/f32", 11),
    Case("conv/gauss33/512x512/f32", 8),
    Case("conv/gauss15/3840x2160/rgba8", 100),
    Case("conv/dense3/3840x2160/rgba8", 37),
    Case("conv/dense9/3840x2160/rgba8", 150),
    Case("stereo/sad17/1920x1080x64/rgb8", 280),
    Case("pixel/merge/4700x3000/u8x4", copies=1.15),
    Case("pixel/convert/4700x3000/f32-u8", copies=1.15),
    Case("formula/gradient/4096x4096", copies=1.15),
    Case("formula/harris/4096x4096"),
    Case("formula/ssim/4096x4096"),
    Case("resize/area0.3/3000x2000/rgb8"),
    Case("resize/cubic1.3/3000x2000/f32"),
    Case("bank/gabor64/512x512"),
    Case("gemm/1024x1024x1024/f32"),
    Case("chain/filters/1920x1080/whole"),
    Case("gaze/1920x1080/u8x3"),
    Case("stereo/sgm5/640x533x64/u8"),
    Case("conv/gauss9/4096x4096/f32", 65),
    Case("conv/gauss65/4096x4096/f32", 190),
    Case("conv/dense127/4096x4096/f32", 315),
    Case("conv/dense31/512x512/f32", 22),
    Case("conv/gauss5/512x512/f32", 4.8),
    Case("conv/gauss129/512x512/f32", 16),
    Case("conv/dense19/3840x2160/rgba8", 500),
    Case("conv/gauss5/3840x2160/rgba8", 50),
    Case("conv/gauss33/3840x2160/rgba8", 220),
    Case("pixel/split/4700x3000/f32x4", copies=1.15),
    Case("pixel/merge/4700x3000/f32x4", copies=1.15),
    Case("gemm/4096x4096x4096/c64", gemm_us(8, 52)),
    Case("gemm/4096x4096x4096/f64", gemm_us(2, 25)),
)
CASES = KEY_CASES + OTHER_CASES
