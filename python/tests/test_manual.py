"""The README and the pages under docs/: their short examples run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
import tifffile
from astropy.io import fits

import glconv

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
GUIDES = [ROOT / "docs/microscopy.md", ROOT / "docs/astronomy.md"]
# The commands in performance.md are measurements, on large files.
MANUAL = [page for page in PAGES[1:] if page.name != "performance.md" and page not in GUIDES]
FENCED = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
# The other commands time variants or open a window, and have tests of their own.
SHORT_COMMAND = re.compile(
    r"(cat \S+ \| )?(glconv|scripts/run) (filter|deconvolve|kernel|gemm|stereo|shader) "
)

Shell = Callable[[str], None]


def examples(page: Path, language: str) -> list[str]:
    return [code for kind, code in FENCED.findall(page.read_text()) if kind == language]


def short_commands(page: Path) -> list[str]:
    return [line for code in examples(page, "sh") for line in code.splitlines() if SHORT_COMMAND.match(line)]


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def program() -> str:
    if "GLCONV_PROGRAM" not in os.environ:
        pytest.skip("GLCONV_PROGRAM does not name the built program")
    return os.environ["GLCONV_PROGRAM"]


@pytest.fixture(scope="module")
def readers_files(program: str, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with small stand-ins for the files that the examples name."""
    folder = tmp_path_factory.mktemp("reader")
    rng = np.random.default_rng(1)
    for name in ("photos", "scripts", "raw", "darks"):
        (folder / name).mkdir()
    (folder / "scripts/run").symlink_to(program)
    shutil.copytree(ROOT / "assets", folder / "assets")
    shutil.copytree(ROOT / "examples/formulas", folder / "examples/formulas")
    (folder / "mine.glsl").write_text(examples(ROOT / "docs/pipelines.md", "glsl")[0])
    (folder / "weights.txt").write_text("1 2\n3 4\n")
    for name in ("a", "b", "c", "psf"):
        np.save(folder / f"{name}.npy", rng.random((5, 5)))
    np.save(folder / "z.npy", rng.random((5, 5)) + 1j)
    np.save(folder / "colour.npy", rng.integers(0, 256, (24, 96, 3), np.uint8))
    np.save(folder / "grey.npy", rng.integers(1, 256, (24, 96), np.uint8))
    tifffile.imwrite(
        folder / "stack.ome.tif", rng.integers(1, 256, (6, 24, 96), np.uint8), metadata={"axes": "ZYX"}
    )
    (folder / "in.y4m").write_bytes(b"YUV4MPEG2 W8 H2 F25:1 Cmono\n" + 2 * (b"FRAME\n" + bytes(range(16))))
    (folder / "gaze.csv").write_text("time_s,x,y\n0,2,1\n0.04,5,0\n")
    copies = {
        "colour.npy": "in.png photo.jpg photos/a.png photos/a.jpg left.png right.png im2.png im6.png",
        "grey.npy": "m31.fits raw/m31.fits darks/m31.fits depth.png disp2.png",
        "psf.npy": "psf.fits",
    }
    for source, names in copies.items():
        for name in names.split():
            subprocess.run([program, "copy", source, name], cwd=folder, capture_output=True, check=True)
    return folder


@pytest.fixture
def shell(program: str, readers_files: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Shell:
    """Runs a line that must succeed, in a copy of the reader's folder, which becomes the current one."""
    shutil.copytree(readers_files, tmp_path, symlinks=True, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(program).parent), prepend=os.pathsep)

    def run(line: str) -> None:
        done = subprocess.run(["bash", "-c", line], capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr

    return run


@pytest.mark.parametrize("line", [line for page in MANUAL for line in short_commands(page)])
def test_a_short_command_of_the_manual_succeeds(gl: glconv.Device, shell: Shell, line: str) -> None:
    # Left to itself, `shader` would time every promising variant.
    shell(line.replace("glconv shader ", "glconv shader --effort estimate "))


def test_the_readmes_command_blurs_the_chart(shell: Shell) -> None:
    line = short_commands(README)[0]
    shell(line)
    shell("glconv copy assets/chart.png chart.npy && glconv copy out.png out.npy")
    expected = glconv.convolve(np.load("chart.npy"), line.split()[-1], dtype=np.float32)
    np.testing.assert_allclose(np.load("out.npy"), expected, rtol=0, atol=0.51)


def test_the_readmes_python_example_blurs(run_script: Callable[[str], str]) -> None:
    printed = run_script("\n".join([*examples(README, "python"), "print(blurred.mean(), blurred.std())"]))
    # Uniform noise has a deviation of 1/sqrt(12), and a Gaussian divides that by 2 sigma sqrt(pi).
    assert [float(value) for value in printed.split()] == pytest.approx([0.5, 0.0407], abs=0.003)


def test_the_guides_sharpen_their_files_and_keep_the_light(shell: Shell) -> None:
    shell(f"{sys.executable} {ROOT / 'examples/simulated.py'}")
    for page in GUIDES:
        Path("guide.py").write_text("".join(examples(page, "python")))
        shell(f"{sys.executable} guide.py")
    # Some of the light fell outside the frame, so the results are blurred again to compare it.
    shell("glconv filter sharp.tif again.tif -k bead.tif:pixel=file --normalize --border zero")
    shell("glconv filter sharp.fits again.fits -k moffat:fwhm=1arcsec --border zero")
    for read, names, level in [
        (tifffile.imread, ("cells.tif", "sharp.tif", "again.tif"), 100.0),
        (fits.getdata, ("mended.fits", "sharp.fits", "again.fits"), 200.0),
    ]:
        before, sharp, again = map(read, names)
        assert sharp.min() >= 0
        assert sharp.max() > 3 * (before.max() - level)
        assert again.sum(dtype=float) == pytest.approx((before - level).sum(dtype=float), rel=0.03)


def test_the_table_of_convolution_results_is_right(shell: Shell) -> None:
    rows = re.findall(r"^\| `(--.*)` \| `([\d ]+)` \|$", prose(ROOT / "docs/convolution.md"), re.MULTILINE)
    assert rows
    np.save("row.npy", np.array([[1, 2, 3, 4]], np.float32))
    for options, result in rows:
        shell(f"glconv filter row.npy result.npy -k '[1 10]' {options}")
        assert np.load("result.npy").tolist() == [[float(value) for value in result.split()]], options


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page: Path) -> None:
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
