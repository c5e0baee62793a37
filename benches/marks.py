"""marks.py [SEEDS]: whether marks agree with a reader's, and whether a seed or a busy machine moves them.

Every second seed is graded while the processors are oversubscribed.
"""

from __future__ import annotations

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from measure import ROOT, build

LAB = (ROOT / "src" / "labs" / "requests" / "python" / "lab.py").read_text()
ANSWERS = ROOT / "tests" / "answers"
# Submissions at a time for each core, when the machine is to be busy.
CROWDING = 4


def marks(samekey: str, folder: str, *options: str) -> dict[str, float]:
    graded = json.loads(subprocess.check_output([samekey, "grade-class", folder, "--format", "json", *options]))
    return {row["id"]: row["score"] for row in graded["submissions"]}


def ranks(values: Sequence[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def agreement(given: dict[str, float]) -> None:
    with open(ANSWERS / "whole" / "labels.csv") as file:
        labels = {Path(row["file"]).stem: float(row["mark"]) for row in csv.DictReader(file)}
    ours, theirs = [given[f"whole-{name}"] for name in labels], list(labels.values())
    gaps = [own - label for own, label in zip(ours, theirs)]
    print(f"Spearman {statistics.correlation(ranks(ours), ranks(theirs)):.3f} over {len(labels)} submissions")
    print(f"mean gap {statistics.mean(map(abs, gaps)):.1f}, from {min(gaps):+.1f} to {max(gaps):+.1f}", flush=True)


def main(seeds: str = "20") -> None:
    samekey, seen = build(), defaultdict(set)
    with tempfile.TemporaryDirectory() as folder:
        for path in ANSWERS.glob("*/*.py"):
            source = f"{LAB}\n{path.read_text()}" if path.parent.name == "wrong" else path.read_text()
            Path(folder, f"{path.parent.name}-{path.name}").write_text(source)
        for seed in range(1, int(seeds) + 1):
            jobs = (os.cpu_count() or 1) * (1 if seed % 2 else CROWDING)
            given = marks(samekey, folder, f"--seed={seed}", f"--jobs={jobs}")
            if seed == 1:
                agreement(given)
            for name, mark in given.items():
                seen[name].add(mark)
            unsteady = {name: sorted(own) for name, own in seen.items() if len(own) > 1}
            print(f"{len(seen) - len(unsteady)} of {len(seen)} have one mark over {seed} seeds", unsteady, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
