"""own_labs.py [NAME...]: how labs that are folders mark known answers.

Each lab in `tests/labs` has right answers, and wrong ones that are named after the step which they get wrong.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, build, cost

FIRST_LAB = ROOT / "examples" / "labs" / "idempotency"
ANSWERS = ROOT / "tests" / "answers"


def losses(samekey: str, lab: Path, answers: dict[str, str]) -> dict[str, list[str]]:
    """The steps in which each answer loses marks."""
    with tempfile.TemporaryDirectory() as folder:
        for name, source in answers.items():
            Path(folder, f"{name}.py").write_text(source)
        command = [samekey, "grade-class", folder, "--lab", str(lab), "--format", "json"]
        rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["submissions"]
    return {row["id"]: [it["function"] for it in row["steps"] if it["score"] < it["max_score"]] for row in rows}


def other_labs(samekey: str, names: list[str]) -> None:
    fair = {"right": [0, 0], "wrong": [0, 0]}
    for folder in sorted(ROOT.glob("tests/labs/*")):
        if names and folder.name not in names:
            continue
        print(f"{folder.name:<20} hunt {cost([samekey, 'hunt', '--lab', str(folder / 'lab')]).seconds:.1f} s")
        answers = {f"{kind}-{it.stem}": it.read_text() for kind in fair for it in folder.glob(f"{kind}/*.py")}
        for name, lost in losses(samekey, folder / "lab", answers).items():
            kind, _, stem = name.partition("-")
            is_fair = lost == ([stem.split("__")[0]] if kind == "wrong" else [])
            fair[kind] = [fair[kind][0] + is_fair, fair[kind][1] + 1]
            if not is_fair:
                print(f"    {name} loses marks in {lost}")
    for kind, (count, of) in fair.items():
        print(f"{count} of {of} {kind} answers are marked as they should be")


def first_lab(samekey: str) -> None:
    for lab in sorted(FIRST_LAB.parent.iterdir()):
        print(f"{lab.name:<20} hunt {cost([samekey, 'hunt', '--lab', str(lab)]).seconds:.1f} s")
    correct = (ROOT / "src" / "labs" / "requests" / "python" / "lab.py").read_text()
    right = losses(samekey, FIRST_LAB, {it.stem: it.read_text() for it in ANSWERS.glob("right/*.py")})
    print("right answers that lose marks:", *(name for name, lost in right.items() if lost))
    wrong = losses(samekey, FIRST_LAB, {it.stem: f"{correct}\n{it.read_text()}" for it in ANSWERS.glob("wrong/*.py")})
    print("wrong answers that lose none:", *(name for name, lost in wrong.items() if not lost))
    print(f"{sum(map(bool, wrong.values()))} of {len(wrong)} wrong answers to the first lab lose marks")


if __name__ == "__main__":
    binary = build()
    other_labs(binary, sys.argv[1:])
    if not sys.argv[1:]:
        first_lab(binary)
