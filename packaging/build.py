"""build.py [TARGET ...] [-- ARGUMENT ...]: builds a wheel and a plain archive for each target, into dist/.

With no target, it builds those that this system is responsible for. Arguments after `--` go to maturin.
Needs `pip install -r packaging/requirements.txt`, and `rustup target add` for each target.
"""

from __future__ import annotations

import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGETS = {
    "Linux": ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"],
    "Darwin": ["aarch64-apple-darwin", "x86_64-apple-darwin"],
    "Windows": ["x86_64-pc-windows-msvc"],
}
# zig links against glibc 2.17, so the program also runs on Gradescope and on old clusters.
FOR_LINUX = ["--zig", "--compatibility", "manylinux2014"]
BESIDE_THE_PROGRAM = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]


def build_wheel(target: str, arguments: Sequence[str], out: Path) -> Path:
    with tempfile.TemporaryDirectory() as folder:
        own = FOR_LINUX if target.endswith("linux-gnu") else []
        command = [sys.executable, "-m", "maturin", "build", "--locked", "--target", target, "--out", folder]
        profile = [] if "--profile" in arguments else ["--release"]
        subprocess.run([*command, *own, *profile, *arguments], cwd=ROOT, check=True)
        [wheel] = Path(folder).glob("*.whl")
        return Path(shutil.move(wheel, out / wheel.name))


def build_archive(wheel: Path, target: str) -> str:
    """It holds the very program that the wheel does."""
    name = "-".join([*wheel.name.split("-")[:2], target])
    program, kind = ("samekey.exe", "zip") if "windows" in target else ("samekey", "gztar")
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(wheel) as files:
        inside = Path(folder, name)
        inside.mkdir()
        [packed] = (file for file in files.namelist() if file.endswith(f".data/scripts/{program}"))
        (inside / program).write_bytes(files.read(packed))
        (inside / program).chmod(0o755)
        for file in BESIDE_THE_PROGRAM:
            shutil.copy(ROOT / file, inside)
        return shutil.make_archive(str(wheel.with_name(name)), kind, folder, name)


def main(words: list[str]) -> None:
    end = words.index("--") if "--" in words else len(words)
    out = ROOT / "dist"
    out.mkdir(exist_ok=True)
    for target in words[:end] or TARGETS[platform.system()]:
        wheel = build_wheel(target, words[end + 1 :], out)
        print(wheel, build_archive(wheel, target), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
