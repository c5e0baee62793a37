"""answers.py: grades mutmut's mutants of the correct Python answer. Needs `pip install 'mutmut<3'`."""

from __future__ import annotations

import ast
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import mutmut
from measure import ROOT, build

LAB = (ROOT / "src" / "labs" / "requests" / "python" / "lab.py").read_text()
FUNCTIONS = [node for node in ast.parse(LAB).body if isinstance(node, ast.FunctionDef)]


def step_of(line: int) -> int:
    return sum(function.lineno <= line for function in FUNCTIONS)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        expected = {}
        for number, mutation in enumerate(mutmut.list_mutations(mutmut.Context(source=LAB))):
            source, _ = mutmut.mutate(mutmut.Context(source=LAB, mutation_id=mutation))
            Path(folder, f"m{number}.py").write_text(source)
            # Messages and annotations are not judged, and a JSON array has no colon to change.
            is_correct = mutation.line.strip().startswith(("raise ", "def ")) or '"XX:XX"))\n' in source
            expected[f"m{number}"] = [] if is_correct else [step_of(mutation.line_number + 1)]
        graded = json.loads(subprocess.check_output([build(), "grade-class", folder, "--format", "json"]))
    unfair = 0
    for grade in graded["submissions"]:
        lost = [step["step"] for step in grade["steps"] if step["score"] < 10 and not step["blocked_by"]]
        if lost != expected[grade["id"]]:
            unfair += 1
            print(grade["id"], "lost marks in", lost, "and not in", expected[grade["id"]])
    wrong = sum(map(bool, expected.values()))
    print(f"{len(expected) - unfair} of {len(expected)} marked as they should be; {wrong} are wrong answers")
    return 1 if unfair else 0


if __name__ == "__main__":
    sys.exit(main())
