"""Grades the answers in tests/answers/durable. A wrong one must lose marks in its own step alone."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, build

ANSWERS = ROOT / "tests/answers/durable"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="default: all")
    parser.add_argument("--binary", help="default: a release build")
    options = parser.parse_args()
    # A wrong answer holds only the functions that differ from base.py, and is named after its step.
    base = (ANSWERS / "base.py").read_text()
    sources = {path.stem: path.read_text() for path in ANSWERS.glob("right/*.py")}
    steps = {path.stem: [int(path.name[1])] for path in ANSWERS.glob("wrong/*.py")}
    sources |= {name: base + "\n" + (ANSWERS / f"wrong/{name}.py").read_text() for name in steps}
    with tempfile.TemporaryDirectory() as folder:
        for name in options.names or sources:
            Path(folder, name + ".py").write_text(sources[name])
        command = [options.binary or build(), "grade-class", folder, "--lab", "durable", "--format", "json"]
        rows = json.loads(subprocess.check_output(command))["submissions"]
    right = 0
    for row in rows:
        lost = [step["step"] for step in row["steps"] if step["score"] < step["max_score"]]
        laws = [finding["law"] for step in row["steps"] for finding in step["findings"] if finding["cost"]]
        is_right = lost == steps.get(row["id"], [])
        right += is_right
        print("ok   " if is_right else "WRONG", row["id"], row["score"], *laws, *row["notes"][:1])
    print(f"{right} of {len(rows)} answers were marked rightly")
    sys.exit(right != len(rows))


if __name__ == "__main__":
    main()
