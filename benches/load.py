"""load.py [ROWS]: how fast the loader is, beside DuckDB. Needs `pip install duckdb`, and 15 GB of disk."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, build, cost, race

BASELINES = ROOT / "benches" / "baselines"
RECIPE = ["--key", "user_id,event_type,event_ts", "--time", "event_ts"]


def main(larger: int) -> None:
    samekey = build()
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
            ours, theirs = race([load(target), [sys.executable, str(BASELINES / "duckdb_load.py"), events, target]], 3)
            print(f"{target:10} samekey {ours.seconds:.2f} s {ours.peak_mib:.0f} MiB", end="  ")
            print(f"DuckDB {theirs.seconds:.2f} s {theirs.peak_mib:.0f} MiB  ratio {ours.seconds / theirs.seconds:.2f}")
        for target in ["facts.csv", "facts.db"]:
            again = load(str(Path(folder, target)))
            cost(again)
            spent = cost(again)
            print(f"{target:10} the same load again {spent.seconds:.1f} s {spent.peak_mib:.0f} MiB")
        make(larger)
        for target in ["facts.csv", "facts.db"]:
            spent = cost(load(target))
            print(f"{target:10} {larger:,} rows {spent.seconds:.1f} s {spent.peak_mib:.0f} MiB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000_000)
