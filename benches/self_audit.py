"""self_audit.py K/N [K/N ...] [ARGUMENT ...]: `cargo mutants` on shards of the engine.

Needs cargo-mutants and cargo-nextest, which stops at the first test that fails.
Further arguments go to `cargo mutants`, such as `--in-place`.
"""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence

from measure import ROOT

OUTCOMES = ["caught", "timeout", "unviable", "missed"]
OUTPUT = ROOT / "mutants.out"
FILES = "--file=src/engine/**"
# Each pass is slower than the one before it, and gets only the mutants that it missed. Ignored tests are left out.
PASSES = [
    ["-C=--lib", "--", "--filterset=not test(/^load|real_targets/)"],
    ["-C=--test=cli", "--", "--filterset=not test(/^load|^probe|^roster/)"],
]


def mutants(arguments: Sequence[str]) -> str:
    command = ["cargo", "mutants", "--no-config", FILES, *arguments]
    ran = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    # 2 is for a miss, and 3 for a timeout.
    if ran.returncode not in (0, 2, 3):
        sys.exit(ran.stdout)
    return ran.stdout


def audit(shards: Sequence[str], extra: Sequence[str]) -> dict[str, str]:
    """Each mutant's outcome, by its name."""
    listed = (mutants(["--list", "--sharding=round-robin", f"--shard={shard}"]) for shard in shards)
    outcomes = dict.fromkeys("".join(listed).splitlines(), "missed")
    every = mutants(["--list"]).splitlines()
    for arguments in PASSES:
        left = [name for name, outcome in outcomes.items() if outcome == "missed"]
        if not left:
            break
        # `--re` would let in every mutant that deletes a field, so the others are passed off as caught.
        shutil.rmtree(OUTPUT, ignore_errors=True)
        OUTPUT.mkdir()
        (OUTPUT / "caught.txt").write_text("".join(f"{name}\n" for name in every if name not in left))
        mutants([*extra, "--iterate", "--test-tool=nextest", *arguments])
        for outcome in OUTCOMES:
            found = (OUTPUT / f"{outcome}.txt").read_text().splitlines()
            outcomes.update((name, outcome) for name in found if name in left)
    return outcomes


def main(arguments: Sequence[str]) -> None:
    shards = [word for word in arguments if re.fullmatch(r"\d+/\d+", word)]
    outcomes = audit(shards, [word for word in arguments if word not in shards])
    counts = Counter(outcomes.values())
    print(f"{len(outcomes)} mutants:", ", ".join(f"{counts[name]} {name}" for name in OUTCOMES))
    print(*(f"  {name}\n" for name, outcome in outcomes.items() if outcome == "missed"), sep="")


if __name__ == "__main__":
    main(sys.argv[1:])
