"""self_audit.py K/N [ARGUMENT ...]: `cargo mutants` on shard K of N of our own laws, shrinker and scoring.

Needs cargo-mutants and cargo-nextest. Further arguments go to `cargo mutants`, such as `--in-place`.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from measure import ROOT

OUTCOMES = ["caught", "timeout", "unviable", "missed"]


@dataclass
class Part:
    name: str
    files: list[str]
    # The arguments of each pass. A later, slower one gets only what the one before it missed.
    passes: list[list[str]]


def among(targets: Sequence[str], tests: str) -> list[str]:
    built = [f"-C={target}" for target in targets]
    return ["--profile=mutants", "--test-tool=nextest", *built, "--", "--max-fail=1:immediate", f"-E{tests}"]


UNITS = among(["--lib"], "test(/^(law|hunt|grade)::/)")
HUNTS = among(["--tests"], "test(/^(law|hunt|replay)::/) | binary(mutants) | binary(contract)")
GRADES = among(["--lib", "--test=cli"], "test(/^(grade|blame|class|grade_tests|load_lab)::/)")
SCORING = ["src/grade/blame/**", "src/grade/**/marks.rs", "src/grade/points.rs", "src/grade/rubric.rs"]
TESTS = ["src/law/tests/**", "src/hunt/tests/**", "src/grade/checks/**"]
PARTS = [
    Part("laws", ["src/law/**"], [UNITS, HUNTS]),
    Part("shrinking", ["src/hunt/**"], [UNITS, HUNTS]),
    Part("scoring", SCORING, [UNITS, GRADES]),
]


def mutants(arguments: Sequence[str]) -> str:
    ran = subprocess.run(["cargo", "mutants", "--no-config", *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    # 2 is for a miss, and 3 for a timeout.
    if ran.returncode not in (0, 2, 3):
        sys.exit(ran.stdout)
    return ran.stdout


def audit(part: Part, shard: str, extra: Sequence[str]) -> dict[str, str]:
    """Each mutant's outcome, by its name."""
    files = [*(f"--file={glob}" for glob in part.files), *(f"--exclude={glob}" for glob in TESTS)]
    chosen = ["--sharding=round-robin", f"--shard={shard}"]
    outcomes = dict.fromkeys(mutants(["--list", *files, *chosen]).splitlines(), "missed")
    left = list(outcomes)
    for arguments in part.passes:
        mutants([*extra, *files, *chosen, *arguments])
        for outcome in OUTCOMES:
            found = (ROOT / "mutants.out" / f"{outcome}.txt").read_text().splitlines()
            outcomes.update((name, outcome) for name in found if name in left)
        left = [name for name in left if outcomes[name] == "missed"]
        if not left:
            break
        # This also lets in every mutant that deletes a field. Those are run, but not counted.
        chosen = [f"--re=^{re.escape(name)}$" for name in left]
    return outcomes


def main(shard: str, *extra: str) -> None:
    for part in PARTS:
        outcomes = audit(part, shard, extra)
        counts = Counter(outcomes.values())
        print(f"{part.name}: {len(outcomes)} mutants,", ", ".join(f"{counts[name]} {name}" for name in OUTCOMES))
        print(*(f"  {name}\n" for name, outcome in outcomes.items() if outcome == "missed"), sep="", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
