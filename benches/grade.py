"""grade.py [SIZE...]: how fast grading is, beside Hypothesis. Needs `pip install hypothesis`."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from measure import HYPOTHESIS, ROOT, build, cost, race

LAB = ROOT / "mutations" / "lab.py"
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


def main(sizes: list[int]) -> None:
    samekey, python = build(), ["--python", sys.executable]
    ours, baseline = race([[samekey, "grade", str(LAB), *python], [*HYPOTHESIS, "check"]])
    print(f"one answer  {ours.seconds:.2f} s; Hypothesis {baseline.seconds:.2f} s")
    print(f"{baseline.seconds / ours.seconds:.1f} times as fast")
    rust(samekey)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            make_class(Path(folder), size)
            spent = cost([samekey, "grade-class", folder, "--out", "out", *python])
        times = spent.seconds / baseline.seconds
        print(f"a class of {size}  {spent.seconds:.0f} s  {spent.peak_mib:.0f} MiB  {times:.1f} times the baseline")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [300, 3000])
