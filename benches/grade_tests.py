"""grade_tests.py: how fast a suite is graded, beside one pytest process a variant. Needs `pip install pytest`."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT, build, cost


def one_process_each(suite: Path, variants: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, suite.name).write_text(suite.read_text())
        start = time.perf_counter()
        for source in variants:
            Path(folder, "lab.py").write_text(source)
            subprocess.run([sys.executable, "-B", "-m", "pytest", "-q", "--tb=no"], cwd=folder, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    samekey = build()

    def shown(mutant: str, what: str) -> str:
        return subprocess.check_output([samekey, "show", mutant, "--only", what], text=True)

    for sets in (["--set", "worksheet"], ["--set", "worksheet", "--set", "field"]):
        hunted = json.loads(subprocess.check_output([samekey, "hunt", "--format", "json", *sets]))["mutants"]
        variants = [
            (ROOT / "src" / "labs" / "requests" / "python" / "lab.py").read_text(),
            *(shown(each["id"], "python-lab") for each in hunted),
        ]
        for style, heading in [("unittest", ""), ("pytest", "import pytest\n")]:
            with tempfile.TemporaryDirectory() as folder:
                suite = Path(folder, "test_lab.py")
                suite.write_text(heading + "\n".join(shown(each["id"], "python-test") for each in hunted[:8]))
                command = [samekey, "grade-tests", str(suite), *sets, "--python", sys.executable]
                command += ["--hint", "fragment", "--fail-under", "0"]
                pairs = [
                    (cost(command).seconds, one_process_each(suite, variants))
                    for _ in range(3 if len(hunted) == 8 else 1)
                ]
            ours, theirs = map(statistics.median, zip(*pairs))
            print(f"{len(hunted)} mutants, {style:8}  {ours:.2f} s beside {theirs:.2f} s: {theirs / ours:.1f} times")


if __name__ == "__main__":
    main()
