"""grade.py [OPTION...]: how fast grading is, beside Hypothesis. Needs `pip install hypothesis`.

The options go to the two runs that compare a class of 3,000 with one of 300.
"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from measure import HYPOTHESIS, ROOT, build, cost, race

LAB = ROOT / "src" / "labs" / "requests" / "python" / "lab.py"
ANSWERS = ROOT / "tests" / "answers"


def make_class(folder: Path, size: int) -> None:
    """Every third answer is wrong."""
    right = [path.read_text() for path in sorted((ANSWERS / "right").glob("*.py"))]
    wrong = [f"{LAB.read_text()}\n{path.read_text()}" for path in sorted((ANSWERS / "wrong").glob("*.py"))]
    for number in range(size):
        pool = wrong if number % 3 == 0 else right
        (folder / f"s{number}.py").write_text(f"{pool[number // 3 % len(pool)]}\n# student {number}\n")


def rust(samekey: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        answer = shutil.copy(ROOT / "examples" / "audit" / "answer.rs", folder)
        cost([samekey, "grade", answer])
        print(f"a further Rust answer  {race([[samekey, 'grade', answer]])[0].seconds:.2f} s")


def main(options: list[str]) -> None:
    samekey, python = build(), ["--python", sys.executable]
    ours, baseline = race([[samekey, "grade", str(LAB), *python], [*HYPOTHESIS, "check"]], rounds=3)
    print(f"one answer  {ours.seconds:.2f} s; Hypothesis {baseline.seconds:.2f} s")
    print(f"{baseline.seconds / ours.seconds:.1f} times as fast")
    rust(samekey)
    for size, more in [(300, []), (300, options), (3000, options)]:
        with tempfile.TemporaryDirectory() as folder:
            make_class(Path(folder), size)
            spent = cost([samekey, "grade-class", folder, "--out", "out", *python, *more])
        times = spent.seconds / baseline.seconds
        print(size, *more, f" {spent.seconds:.1f} s  {spent.peak_mib:.0f} MiB  {times:.1f} times the baseline")


if __name__ == "__main__":
    main(sys.argv[1:])
