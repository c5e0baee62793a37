"""Grades the right answers in tests/answers on one core, beside four busy loops, and pauses the grader for a minute."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT, build

FOLDERS = {"requests": "tests/answers/right", "durable": "tests/answers/durable/right"}


def signal_family(parent: int, number: int) -> None:
    """A worker has a process group of its own, so each is signalled by itself."""
    with contextlib.suppress(ProcessLookupError, FileNotFoundError):
        os.kill(parent, number)
        for children in Path(f"/proc/{parent}/task").glob("*/children"):
            for child in children.read_text().split():
                signal_family(int(child), number)


def grade_with_pause(binary: str, lab: str, rubric: str) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as file:
        print(f"lab = '{lab}'\n{rubric}", file=file, flush=True)
        command = [binary, "grade-class", FOLDERS[lab], "--rubric", file.name, "--format", "json"]
        grader = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        time.sleep(10)
        signal_family(grader.pid, signal.SIGSTOP)
        time.sleep(60)
        signal_family(grader.pid, signal.SIGCONT)
        rows = json.loads(grader.communicate()[0])["submissions"]
    unfair = [row for row in rows if row["score"] < row["max_score"] or row["notes"] or row["held"]]
    print(f"{lab}: {len(rows) - len(unfair)} of {len(rows)} have full marks and no note")
    for row in unfair:
        print("  ", row["id"], row["score"], row["held"], *row["notes"])
    return not unfair


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rubric", nargs="?", default="", help="such as `limits.total_seconds = 45`")
    parser.add_argument("--binary", help="default: a release build")
    options = parser.parse_args()
    binary = options.binary or build()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(4)]
    try:
        fair = [grade_with_pause(binary, lab, options.rubric) for lab in FOLDERS]
    finally:
        for loop in loops:
            loop.kill()
    sys.exit(not all(fair))


if __name__ == "__main__":
    main()
