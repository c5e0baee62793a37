"""load.py [ROWS]: how fast the loader is, beside DuckDB. Needs `pip install duckdb`, and 15 GB of disk.

ROWS is the size of a last, larger load; 0 leaves it out. PostgreSQL is measured if SAMEKEY_POSTGRES names a
throwaway server, and a DuckDB target if DUCKDB_LIB_DIR names the library's folder.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from measure import ROOT, build, cost, race

BASELINES = ROOT / "benches" / "baselines"
HAS_DUCKDB = "DUCKDB_LIB_DIR" in os.environ
RECIPE = ["--key", "user_id,event_type,event_ts", "--time", "event_ts"]


def floor(program: str, events: str, target: str) -> list[float]:
    """The median seconds to read the file, to hash the keys, and to write the result."""
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(map(float, subprocess.check_output([program, events, target], cwd=folder).split()))
    return [statistics.median(part) for part in zip(*runs, strict=True)]


def main(larger: int) -> None:
    samekey = build("--bins", "--examples", *(["--features=duckdb"] if HAS_DUCKDB else []))
    least = str(Path(samekey).parent / "examples" / "load_floor")
    with tempfile.TemporaryDirectory() as folder:
        events = str(Path(folder, "events.csv"))

        def make(rows: int) -> None:
            subprocess.run(
                [sys.executable, BASELINES / "make_events.py", events, str(rows), str(rows // 20)], check=True
            )

        def load(target: str) -> list[str]:
            return [samekey, "load", events, *RECIPE, "--into", target]

        make(2_000_000)
        for target in ["facts.csv", "facts.db"]:
            peer = [sys.executable, str(BASELINES / "duckdb_load.py"), events, target]
            ours, theirs = race([load(target), peer])
            read, hashed, written = floor(least, events, target)
            print(f"{target:10} samekey {ours.seconds:.2f} s {ours.peak_mib:.0f} MiB", end="  ")
            print(f"floor {read:.2f} + {hashed:.2f} + {written:.2f} s", end="  ")
            print(f"DuckDB {theirs.seconds:.2f} s {theirs.peak_mib:.0f} MiB  ratio {ours.seconds / theirs.seconds:.2f}")
        servers = [os.environ["SAMEKEY_POSTGRES"]] if "SAMEKEY_POSTGRES" in os.environ else []
        files = ["csv", "jsonl", "db", *(["duckdb"] if HAS_DUCKDB else [])]
        for kind in [*files, *servers]:
            pairs = []
            for _ in range(3):
                with tempfile.TemporaryDirectory() as own:
                    table = ["--table", f"benchmark_{uuid.uuid4().hex}"]
                    command = [*load(kind if kind in servers else f"{own}/facts.{kind}"), *table]
                    pairs.append((cost(command), cost(command)))
            first, again = (statistics.median(run.seconds for run in runs) for runs in zip(*pairs, strict=True))
            peak = max(run.peak_mib for pair in pairs for run in pair)
            print(f"{kind.split(':')[0]:10} first {first:.2f} s  again {again:.2f} s", end="  ")
            print(f"ratio {again / first:.2f}  {peak:.0f} MiB")
        if not larger:
            return
        make(larger)
        for target in ["facts.csv", "facts.db"]:
            spent = cost(load(target))
            print(f"{target:10} {larger:,} rows {spent.seconds:.1f} s {spent.peak_mib:.0f} MiB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000_000)
