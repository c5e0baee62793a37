"""hunt.py [SEEDS]: how surely and how fast the hunt kills, beside Hypothesis. Needs `pip install hypothesis`."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
from collections import defaultdict
from typing import Any

from measure import HYPOTHESIS, build, race

BASELINE_CASES = 8 * 256
# durable.py has the other.
SETS = ["worksheet", "field", "loader", "layer"]


def hunt(samekey: str, *arguments: str) -> Any:
    ran = subprocess.run([samekey, "hunt", "--format", "json", *arguments], capture_output=True, text=True)
    if ran.returncode not in (0, 1):
        sys.exit(f"a false alarm with {arguments}: {ran.stderr}")
    return json.loads(ran.stdout)


def speed(samekey: str) -> None:
    ours, theirs, checking = race(
        [[samekey, "hunt", "--set", "worksheet"], [*HYPOTHESIS, "hunt"], [*HYPOTHESIS, "check"]]
    )
    rate = hunt(samekey, "--set", "worksheet")["reference"]["cases"] / ours.seconds
    their_rate = BASELINE_CASES / checking.seconds
    print(f"samekey     {ours.seconds:.3f} s  {ours.peak_mib:.0f} MiB  {rate:,.0f} cases a second")
    print(f"Hypothesis  {theirs.seconds:.3f} s  {theirs.peak_mib:.0f} MiB  {their_rate:,.0f} cases a second")
    print(f"{theirs.seconds / ours.seconds:.1f} times as fast, at {rate / their_rate:.0f} times the cases a second")


def kills(samekey: str, seeds: int) -> bool:
    cases: dict[str, list[int]] = defaultdict(list)
    witnesses: dict[str, set[str]] = defaultdict(set)
    survivals, hunted = [], 0
    for seed in range(seeds):
        for mutant in hunt(samekey, "--seed", str(seed), *(f"--set={name}" for name in SETS))["mutants"]:
            hunted += 1
            if mutant["status"] != "killed":
                survivals.append((mutant["id"], seed))
            elif mutant["set"] == "worksheet":
                cases[mutant["id"]].append(mutant["cases_to_kill"])
                witnesses[mutant["id"]].add(json.dumps(mutant["witness"]))
    print(f"{hunted - len(survivals)} of {hunted} killed over {seeds} seeds, with no false alarm", *survivals)
    means = {name: statistics.mean(counts) for name, counts in cases.items()}
    for name, mean in means.items():
        print(f"{name:22} mean cases {mean:.2f}  distinct witnesses {len(witnesses[name])}")
    print(f"mean cases to kill {statistics.mean(means.values()):.2f}, worst mutant {max(means.values()):.2f}")
    return not survivals and all(len(forms) == 1 for forms in witnesses.values())


if __name__ == "__main__":
    binary = build()
    speed(binary)
    sys.exit(0 if kills(binary, int(sys.argv[1]) if sys.argv[1:] else 1000) else 1)
