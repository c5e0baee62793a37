"""What the benchmarks share: the release binary, and a stopwatch for whole processes."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HYPOTHESIS = [sys.executable, str(ROOT / "benches" / "baselines" / "hypothesis_hunt.py")]


@dataclass
class Cost:
    seconds: float
    peak_mib: float


def build(*options: str) -> str:
    subprocess.run(["cargo", "build", "--release", "--quiet", *options], cwd=ROOT, check=True)
    return str(ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "samekey")


def cost(command: Sequence[str], status: int = 0) -> Cost:
    """Runs a command in an empty folder. The peak is that of its largest process."""
    with tempfile.TemporaryDirectory() as folder:
        # GNU time, since a child forked from here would start out with this process's peak.
        peak = os.path.join(folder, "peak")
        start = time.perf_counter()
        ran = subprocess.run(["time", "-qf", "%M", "-o", peak, *command], cwd=folder, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if ran.returncode != status:
            sys.exit(f"{command} exited with {ran.returncode}\n{ran.stdout}{ran.stderr}")
        return Cost(seconds, int(Path(peak).read_text()) / 1024)


def race(commands: Sequence[Sequence[str]], rounds: int = 5) -> list[Cost]:
    """The median time and highest peak of each command. They take turns, so that they meet the same noise."""
    runs = [[cost(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(run.seconds for run in own), max(run.peak_mib for run in own))
        for own in zip(*runs, strict=True)
    ]
