"""audit_rust.py [NAME=VERSION...]: how many of published crates' missed mutants are caught after `audit --write`."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import build

CRATES = ["lru-slab=0.1.2", "shlex=1.3.0", "version-compare=0.2.0", "urlencoding=2.1.3"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}


def run(folder: Path, *command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True)
    return time.perf_counter() - start


def fetch(folder: Path, name: str, version: str) -> Path:
    (folder / "src").mkdir()
    (folder / "src" / "lib.rs").touch()
    (folder / "Cargo.toml").write_text(f"[package]\nname = 'fetch'\n[dependencies]\n{name} = '={version}'")
    packages = json.loads(subprocess.check_output(["cargo", "metadata", "-q", "--format-version=1"], cwd=folder))
    manifest = next(Path(it["manifest_path"]) for it in packages["packages"] if it["name"] == name)
    (folder / "Cargo.toml").unlink()
    return Path(shutil.copytree(manifest.parent, folder / name))


def main(crates: list[str]) -> None:
    samekey = build()
    for name, version in (it.split("=") for it in crates):
        with tempfile.TemporaryDirectory() as scratch:
            crate, out = fetch(Path(scratch), name, version), Path(scratch, "mutants.out")
            theirs = run(crate, "cargo", "mutants", "--output", scratch)
            missed = (out / "missed.txt").read_text().splitlines()
            ours = run(crate, samekey, "audit", "--from", str(out), "--write")
            subprocess.run(["cargo", "test", "-q"], cwd=crate, env=ENVIRONMENT, capture_output=True, check=True)
            chosen = ("--re=^" + re.sub(r"[][\\.+*?(){}|^$]", r"\\\g<0>", it) + "$" for it in missed)
            run(crate, "cargo", "mutants", "--output", scratch, *chosen)
            caught, left = ((out / f"{it}.txt").read_text().splitlines() for it in ("caught", "missed"))
        print(f"{name} {version}: {len(set(caught) & set(missed))} of {len(missed)} are now caught")
        print(f"    the search took {ours:.1f} s: {ours / theirs:.2f} of the {theirs:.0f} s of cargo mutants")
        print(*(f"    still missed: {it}\n" for it in left), sep="", end="", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or CRATES)
