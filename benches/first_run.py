"""first_run.py REVISION: how long the README's first command takes from cold, here and at an earlier commit."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT


def first_run(checkout: Path) -> float:
    """Downloads are not timed."""
    subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=checkout, check=True)
    with tempfile.TemporaryDirectory() as target:
        variables = {**os.environ, "CARGO_TARGET_DIR": target}
        started = time.perf_counter()
        command = ["cargo", "run", "--quiet", "--release", "--", "hunt"]
        subprocess.run(command, cwd=checkout, env=variables, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started


def main(revision: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        then, now = first_run(Path(folder)), first_run(ROOT)
    print(f"{revision} {then:.0f} s  now {now:.0f} s  ratio {now / then:.2f}")


if __name__ == "__main__":
    main(sys.argv[1])
