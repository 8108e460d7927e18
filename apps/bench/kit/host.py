"""Starts the kit's programs so that this machine's driver can load into them."""

import os
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

from kit.process import Child

LOADER = "ld-linux-x86-64.so.2"
# Folders of libraries that drivers use too. Each is one unit, since its members share private interfaces.
SPARES = ("glvnd", "zlib", "libgcc", "libstdc++", "glibc")
# Where containers and WSL mount a driver, at times without telling the loader.
DRIVER_FOLDERS = ("/usr/local/nvidia/lib64", "/usr/local/nvidia/lib", "/usr/lib/wsl/lib")
VENDOR_PARENTS = ("/etc", "/usr/share", "/usr/local/share", "/usr/local/nvidia/share")
NVIDIA_VENDOR_FILE = '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}'
CACHE_SETTINGS = (
    "XDG_CACHE_HOME",
    "MESA_SHADER_CACHE_DIR",
    "__GL_SHADER_DISK_CACHE_PATH",
    "CUDA_CACHE_PATH",
    "CUPY_CACHE_DIR",
)


def fewest_spares(starts_with: Callable[[tuple[str, ...]], bool]) -> tuple[str, ...]:
    """The machine's own library is used wherever it is new enough, since the driver may need all of it.

    One that is too old for us is older than our spare, which then serves the driver as well.
    """
    choices = (choice for count in range(len(SPARES)) for choice in combinations(SPARES, count))
    return next(filter(starts_with, choices), SPARES)


def vendor_files(parents: list[Path], scratch: Path) -> list[Path]:
    """Containers may get NVIDIA's library without its file. EGL skips a file whose library is absent."""
    files = {file.name: file for parent in parents[::-1] for file in parent.glob("glvnd/egl_vendor.d/*.json")}
    if not any("nvidia" in name for name in files):
        files["10_nvidia.json"] = scratch / "10_nvidia.json"
        files["10_nvidia.json"].write_text(NVIDIA_VENDOR_FILE)
    return [files[name] for name in sorted(files)]


class Host:
    def __init__(self, kit: Path, scratch: Path) -> None:
        self.kit = kit
        self.scratch = scratch
        # The tests look for it in the working folder.
        (scratch / "examples").symlink_to(kit / "examples")
        self.environment = {**os.environ, "TMPDIR": str(scratch), "PYTHONDONTWRITEBYTECODE": "1"}
        for setting in CACHE_SETTINGS:
            (scratch / setting).mkdir()
            self.environment[setting] = str(scratch / setting)
        if not {"__EGL_VENDOR_LIBRARY_FILENAMES", "__EGL_VENDOR_LIBRARY_DIRS"} & os.environ.keys():
            files = vendor_files(list(map(Path, VENDOR_PARENTS)), scratch)
            self.environment["__EGL_VENDOR_LIBRARY_FILENAMES"] = ":".join(map(str, files))
        self.spares = fewest_spares(self._starts_with)

    def command(self, program: str) -> list[str]:
        return self._command(program, self.spares)

    def start(self, program: str, arguments: list[str], seconds: float, **settings: str) -> Child:
        return Child(self.command(program) + arguments, self.environment | settings, self.scratch, seconds)

    def _command(self, program: str, spares: tuple[str, ...]) -> list[str]:
        """The path is the loader's argument, so that programs which a driver starts do not inherit it."""
        loader = (self.kit / "lib/glibc" if "glibc" in spares else Path("/lib64")) / LOADER
        folders = [str(self.kit / "lib" / name) for name in ("own", *spares)]
        folders += [*filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")), *DRIVER_FOLDERS]
        return [str(loader), "--library-path", ":".join(folders), str(self.kit / "bin" / program)]

    def _starts_with(self, spares: tuple[str, ...]) -> bool:
        environment = self.environment | {"LD_BIND_NOW": "1"}
        commands = ([*self._command(program, spares), "--version"] for program in ("glconv", "glconv_tests"))
        try:
            return all(Child(command, environment, self.scratch, 5).wait().code == 0 for command in commands)
        except FileNotFoundError:  # The machine has no loader in the usual place.
            return False
