"""durable.py [SEEDS]: how fast and how surely the durable lab finds faults, beside a threaded stress test."""

from __future__ import annotations

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import types
import uuid
from collections import Counter, defaultdict
from typing import Any

from measure import HYPOTHESIS, ROOT, build, race

REFERENCE = ROOT / "src/labs/durable/python/durable.py"
SCHEMA = """PRAGMA journal_mode = WAL; CREATE TABLE effects (scope);
    CREATE TABLE records (scope TEXT PRIMARY KEY, fingerprint, owner, response, expires_at)"""
THREADS, FRAGMENTS = 8, 8


def stress(source: str, seconds: float) -> bool:
    """Threads send the same requests at once, and purge. Gives whether one failed, or an action ran twice."""
    lab: Any = types.ModuleType("durable")
    exec(source, vars(lab))
    runs: list[str] = []
    errors: list[Exception] = []
    end = time.monotonic() + seconds

    def work(file: str, seed: int) -> None:
        db, chance = sqlite3.connect(file, timeout=60, isolation_level=None), random.Random(seed)
        db.execute("PRAGMA synchronous = OFF")
        try:
            while not errors and (now := time.monotonic()) < end:
                scope, owner = str(int(now * 200)), uuid.uuid4().hex

                def action(*_: object, scope: str = scope) -> None:
                    runs.append(scope)

                if chance.random() < 0.5:
                    lab.execute(db, scope, "d", owner, action, lambda: int(time.time()))
                else:
                    lab.execute_atomic(db, scope, "d", owner, action, int(time.time()))
                lab.purge(db, int(time.time()))
        except sqlite3.Error as error:
            errors.append(error)

    with tempfile.TemporaryDirectory() as folder:
        file = os.path.join(folder, "records.db")
        sqlite3.connect(file).executescript(SCHEMA)
        threads = [threading.Thread(target=work, args=(file, seed)) for seed in range(THREADS)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    return bool(errors) or max(Counter(runs).values()) > 1


def main(seeds: str = "1000") -> None:
    samekey = build()
    hunt = [samekey, "hunt", "--set", "durable"]
    grading, hunting, baseline = race(
        [[samekey, "grade", str(REFERENCE), "--lab", "durable"], hunt, [*HYPOTHESIS, "check"]], 3
    )
    for name, own in [("grade", grading), ("hunt", hunting)]:
        print(f"{name} {own.seconds:.1f} s; Hypothesis {baseline.seconds:.1f} s; {own.seconds / baseline.seconds:.2f}")
    killed, witnesses = Counter[str](), defaultdict(set)
    for seed in range(int(seeds)):
        for row in json.loads(subprocess.check_output([*hunt, "--format=json", f"--seed={seed}"]))["mutants"]:
            killed[row["id"]] += row["status"] == "killed"
            witnesses[row["id"]].add(json.dumps(row["witness"]))
    worksheet = list(killed)[:FRAGMENTS]
    print(f"{sum(killed.values())} of {len(killed) * int(seeds)} killed")
    print("witnesses of each fragment:", *(len(witnesses[name]) for name in worksheet))
    sources = {
        name: subprocess.check_output([samekey, "show", name, "--only", "python-lab"], text=True) for name in worksheet
    }
    assert not stress(REFERENCE.read_text(), hunting.seconds)
    print("the stress test finds:", *(name for name, source in sources.items() if stress(source, hunting.seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
