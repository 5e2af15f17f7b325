"""Copies the built program, with the libraries that it needs, to a prefix from which it runs anywhere."""

import argparse
import json
import platform
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from elftools.elf.elffile import ELFFile

ENV = Path(sys.prefix)
PROJECT = Path(__file__).resolve().parent.parent
STRIP = f"{platform.machine()}-conda-linux-gnu-strip"
TERMINALS = ("alacritty", "foot", "kitty", "linux", "rxvt", "screen", "tmux", "vt100", "vt220", "xterm")
HEADER_ONLY = {"cli11", "cpp-httplib", "nanobind", "nlohmann_json", "tzdata"}
# The libraries were built to find these in the environment. The longest comes first.
SYSTEM_PATHS = {
    "/ssl/cacert.pem": "/etc/ssl/certs/ca-certificates.crt",
    "/ssl": "/etc/ssl",
    "/etc": "/etc",
    "/var": "/var",
    "": "/usr",
}


def call(tool: str, *words: str | Path) -> None:
    subprocess.run([ENV / "bin" / tool, *words], check=True)


def needed_by(files: list[Path]) -> dict[str, Path]:
    """The environment's libraries, by the name under which they are asked for. glibc is the system's."""
    listing = subprocess.run(["ldd", *files], check=True, capture_output=True, text=True).stdout
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (.*) \(0x", listing)}
    return {name: path for name, path in found.items() if path.is_relative_to(ENV.resolve())}


def use_system_paths(data: bytes) -> bytes:
    """conda leaves zeros after each string that it puts its prefix in, so a string may grow."""

    def replace(match: re.Match[bytes]) -> bytes:
        text = match[0].rstrip(b"\0")
        for own, system in SYSTEM_PATHS.items():
            text = text.replace(bytes(ENV) + own.encode(), system.encode())
        return text.ljust(len(match[0]), b"\0") if len(text) < len(match[0]) else match[0]

    return re.sub(re.escape(bytes(ENV)) + rb"[^\0]*\0+", replace, data)


def unshare_symbols(file: Path) -> None:
    """The loader merges "unique" symbols across a process, even with those of another Arrow or libstdc++."""
    unique, weak = 10, 2
    data = bytearray(file.read_bytes())
    with file.open("rb") as stream:
        symbols = ELFFile(stream).get_section_by_name(".dynsym").header
    for info in range(symbols.sh_offset + 4, symbols.sh_offset + symbols.sh_size, symbols.sh_entsize):
        if data[info] >> 4 == unique:
            data[info] = weak << 4 | data[info] & 0xF
    file.write_bytes(data)


def install(source: Path, target: Path, libraries: Path, new_names: dict[str, str]) -> None:
    data = use_system_paths(source.read_bytes())
    target.parent.mkdir(parents=True, exist_ok=True)
    # A program that is running keeps the old file.
    target.unlink(missing_ok=True)
    target.write_bytes(data)
    target.chmod(0o755)
    call(STRIP, "--strip-unneeded", target)
    if new_names:
        unshare_symbols(target)
        call(
            "patchelf",
            *(word for names in new_names.items() for word in ("--replace-needed", *names)),
            target,
        )
    if target.name in new_names.values():
        call("patchelf", "--set-soname", target.name, target)
    # Unlike a RUNPATH, this comes before LD_LIBRARY_PATH, which may have other builds of the same libraries.
    call(
        "patchelf",
        "--force-rpath",
        "--set-rpath",
        f"$ORIGIN/{libraries.relative_to(target.parent, walk_up=True)}",
        target,
    )


def copy_licences(files: set[Path], build: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(PROJECT / "LICENSE", folder / "edgemill.txt")
    shutil.copy(build / "page/licences.txt", folder / "console.txt")
    own = {str(file.relative_to(ENV.resolve())) for file in files}
    lines = ["conda-forge's recipes name the sources of these builds. The folders here have their terms.\n"]
    for record in sorted((ENV / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if package["name"] not in HEADER_ONLY and own.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package['license']}")
        unpacked = Path(package["link"]["source"])
        if not unpacked.exists():
            sys.exit(f"conda's cache has lost the licence of {package['name']}. Remove .env, and make again.")
        if (unpacked / "info/licenses").exists():
            shutil.copytree(unpacked / "info/licenses", folder / package["name"], dirs_exist_ok=True)
    (folder / "README.txt").write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("prefix", type=Path)
    parser.add_argument(
        "--module", help="a Python module in the prefix; the libraries then get private names"
    )
    arguments = parser.parse_args()
    build, prefix = arguments.build, arguments.prefix.resolve()
    libraries = prefix / "lib/edgemill"

    files = {prefix / "bin/edgemill": build / "bin/edgemill"}
    files |= {libraries / name: build / "lib" / name for name in ("libedgemill.so", "edgemill_sqlite.so")}
    # MySQL's ways of logging in.
    files |= {libraries / "plugin" / file.name: file for file in (ENV / "lib/mariadb/plugin").glob("*.so")}
    needed = needed_by(list(files.values()))
    # A process has one library of a name, and pyarrow or the system may have loaded theirs.
    new_names = {name: name.replace(".so", "-edgemill.so") for name in needed} if arguments.module else {}
    files |= {libraries / new_names.get(name, name): path for name, path in needed.items()}
    if arguments.module:
        files[prefix / arguments.module] = prefix / arguments.module
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda target: install(files[target], target, libraries, new_names), files))
    shutil.copytree(
        ENV / "share/zoneinfo",
        libraries / "zoneinfo",
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("right", "posix", "build"),
    )
    for terminal in (ENV / "share/terminfo").glob("*/*"):
        if terminal.name.startswith(TERMINALS):
            folder = libraries / "terminfo" / terminal.parent.name
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(terminal, folder)
    copy_licences(set(needed.values()), build, prefix / "share/doc/edgemill/licences")


if __name__ == "__main__":
    main()
