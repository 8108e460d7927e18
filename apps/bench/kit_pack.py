"""Packs the GPU kit on Debian or a relative, for scripts/gpu-kit: kit_pack.py PROGRAM_FOLDER ARCHIVE."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

from kit.host import LOADER

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parents[1]
LARGEST_BYTES = 50 << 20
PROGRAMS = ("glconv", "glconv_tests")
# The kit opens no window and no TIFF or FITS file. These would bring forty more libraries, among them
# libjbig, which is GPL, and several that would hide the driver's own.
LEFT_OUT = ("libtiff.", "libcfitsio.", "libglfw.")
# A driver that is older than our glibc asks for these, and must not get its own machine's.
GLIBC_PARTS = ("libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1", "libresolv.so.2", "libanl.so.1")
SPARE_PREFIXES = {
    "glibc": ("libc.", "libm.", "libmvec.", LOADER, *GLIBC_PARTS),
    "libstdc++": ("libstdc++.",),
    "libgcc": ("libgcc_s.",),
    "glvnd": ("libEGL.", "libGLdispatch."),
    "zlib": ("libz.",),
}
UNUSED_PYTHON = ("__pycache__", "*.so", "config-*", "test", "lib2to3", "pydoc_data", "sitecustomize.py")
PYTHON_EXTENSIONS = ("_contextvars", "resource")
REFUSAL = """
#include <stdio.h>
#include <unistd.h>
void refuse(void) { fputs("glconv: the GPU kit leaves out " LIBRARY "\\n", stderr); _exit(1); }
"""


def output_of(*command: str | Path, **settings: str) -> str:
    return subprocess.check_output(command, text=True, env=os.environ | {"LC_ALL": "C"} | settings)


def libraries_of(program: Path, first_folder: Path) -> dict[str, Path]:
    listing = output_of("ldd", program, LD_LIBRARY_PATH=str(first_folder))
    if "not found" in listing:
        sys.exit(f"{program} lacks a library:\n{listing}")
    return {Path(path).name: Path(path) for path in re.findall(r"(/.*) \(0x", listing)}


def symbols_of(file: Path, which: str) -> set[str]:
    """As NAME or NAME@VERSION."""
    return set(output_of("nm", "--dynamic", which, "--format=just-symbols", file).replace("@@", "@").split())


def write_refusing_library(library: Path, wanted: set[str], folder: Path) -> None:
    """It satisfies the loader, and each of its functions ends the program with a message."""
    versions = defaultdict(list)
    source = REFUSAL
    for symbol in sorted(wanted & symbols_of(library, "--defined-only")):
        name, _, version = symbol.partition("@")
        source += f'void {name}(void) __attribute__((alias("refuse")));\n'
        if version:
            versions[version].append(name)
    with tempfile.NamedTemporaryFile("w") as script:
        script.writelines(f"{version} {{ {'; '.join(names)}; }};\n" for version, names in versions.items())
        script.flush()
        command = ["cc", "-shared", "-fPIC", f'-DLIBRARY="{library.name}"', f"-Wl,-soname,{library.name}"]
        command += [f"-Wl,--version-script={script.name}"] * bool(versions)
        command += ["-o", str(folder / library.name), "-x", "c", "-"]
        subprocess.run(command, input=source, text=True, check=True)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def add_libraries(libraries: dict[str, Path], kit: Path, others: Path) -> set[Path]:
    """Returns where they came from."""
    for name, path in libraries.items():
        spare = next((spare for spare, prefixes in SPARE_PREFIXES.items() if name.startswith(prefixes)), None)
        copy(path, (kit / "lib" / spare if spare else others) / name)
    return set(libraries.values())


def add_programs(folder: Path, kit: Path) -> set[Path]:
    own = kit / "lib/own"
    own.mkdir(parents=True)
    (kit / "bin").mkdir()
    for name in PROGRAMS:
        output_of("strip", "-o", kit / "bin" / name, folder / name)
    # The tests hold the examples' absolute path. A relative one of the same length takes its place.
    tests = kit / "bin/glconv_tests"
    absolute = re.compile(rb"(?<=\0)/[^\0]*/examples(?=/shaders/)")
    tests.write_bytes(absolute.sub(lambda path: b"examples".ljust(len(path[0]), b"/"), tests.read_bytes()))
    shutil.copytree(ROOT / "examples/shaders", kit / "examples/shaders")

    def needed() -> dict[str, Path]:
        return {name: path for one in PROGRAMS for name, path in libraries_of(folder / one, own).items()}

    wanted = {symbol for name in PROGRAMS for symbol in symbols_of(folder / name, "--undefined-only")}
    for name, path in needed().items():
        if name.startswith(LEFT_OUT):
            write_refusing_library(path, wanted, own)
    libraries = {name: path for name, path in needed().items() if path.parent != own}
    libraries |= {name: libraries["libc.so.6"].with_name(name) for name in (*GLIBC_PARTS, "libmvec.so.1")}
    return add_libraries(libraries, kit, own)


def add_python(kit: Path) -> set[Path]:
    """The interpreter that runs this file, and the scripts for it."""
    program, modules = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    folder = kit / "python/lib"
    copy(program, kit / "python/bin/python3")
    shutil.copytree(modules, folder / modules.name, ignore=shutil.ignore_patterns(*UNUSED_PYTHON))
    for name in PYTHON_EXTENSIONS:
        for file in modules.glob(f"lib-dynload/{name}.*"):
            copy(file, folder / file.relative_to(modules.parent))
    for script in BENCH.rglob("*.py"):
        copy(script, kit / "bench" / script.relative_to(BENCH))
    copy(BENCH / "kit/run", kit / "run")
    return {program, modules / "os.py"} | add_libraries(libraries_of(program, folder), kit, folder)


def package_of(file: Path) -> str:
    """dpkg may know a file by its path from before /lib moved to /usr/lib."""
    return re.split(r"[:,]", output_of("dpkg", "--search", f"*{str(file.resolve()).removeprefix('/usr')}"))[0]


def add_notices(files: set[Path], kit: Path) -> None:
    """Also for the headers, static libraries and fonts that are compiled into the programs."""
    built_with = (ROOT / "scripts/packages").read_text().split()
    compiled_in = {name for name in built_with if re.search(r"-dev$|^fonts-|glad", name)}
    packages = sorted(compiled_in | set(map(package_of, files)))
    folder = kit / "licenses"
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package in packages:
        copy(Path("/usr/share/doc", package, "copyright"), folder / f"{package}.txt")
    sources = output_of("dpkg-query", "-Wf", "${Package}: ${source:Package}=${source:Version}\n", *packages)
    heading = "Each package's source comes from `apt-get source` with the name and version after the colon."
    (folder / "SOURCES").write_text(f"{heading}\n\n{sources}")
    copy(ROOT / "LICENSE", kit / "LICENSE")


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main(programs: Path, archive: Path) -> None:
    if missing := [name for name in PROGRAMS if not (programs / name).is_file()]:
        sys.exit(f"{programs} lacks {' and '.join(missing)}")
    with tempfile.TemporaryDirectory() as folder:
        kit = Path(folder, "glconv-gpu-kit")
        add_notices(add_programs(programs, kit) | add_python(kit), kit)
        copy(ROOT / "docs/gpu-kit.md", kit / "README.md")
        commit = subprocess.run(["git", "-C", ROOT, "describe", "--always", "--dirty"], capture_output=True)
        version = output_of(programs / "glconv", "--version").strip()
        (kit / "VERSION").write_text(f"{version} {commit.stdout.decode()}")
        output_of(kit / "run", "--help")  # It fails if a module is missing.
        archive.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(archive, "w:gz", compresslevel=6) as packed:
            packed.add(kit, kit.name, filter=anonymous)
    size = archive.stat().st_size
    print(f"{archive}: {size / 2**20:.1f} MiB")
    if size > LARGEST_BYTES:
        sys.exit(f"That is more than the {LARGEST_BYTES >> 20} MiB allowed.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
