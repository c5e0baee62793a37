"""real_class.py DATA: grades 4,225 real submissions to five assignments, beside Hypothesis, which it needs.

DATA is the `data` folder in data.zip of githubhuyang/refactory, from Hu, Ahmed, Mechtaev, Leong and Roychoudhury
(ASE 2019). A file's name says whether it passed the course's own tests.
"""

from __future__ import annotations

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import ROOT, build, cost

LABS = ["search", "birthdays", "remove_extras", "sort_age", "top_k"]
BENCHES = ROOT / "benches"


def main(data: Path) -> None:
    samekey, seconds, peak = build(), 0.0, 0.0
    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number, lab in enumerate(LABS, 1):
            code, own = data / f"question_{number}" / "code", Path(folder, lab)
            own.mkdir()
            given = "".join(path.read_text() + "\n" for path in code.glob("global.py"))
            for path in [*code.glob("correct/*.py"), *code.glob("wrong/*.py")]:
                (own / path.name).write_text(given + path.read_text())
            options = ["--lab", str(BENCHES / "real_class" / lab), "--python", sys.executable]
            spent = cost([samekey, "grade-class", str(own), *options, "--report", f"json={own}.json"])
            seconds, peak = seconds + spent.seconds, max(peak, spent.peak_mib)
            for row in json.loads(own.with_suffix(".json").read_text())["submissions"]:
                counts[row["id"].split("_")[0], "loses marks" if row["score"] < row["max_score"] else "loses none"] += 1
        print(*(f"{kind}, {mark}: {count}" for (kind, mark), count in sorted(counts.items())), sep="\n")
        print(f"samekey {seconds:.0f} s, {peak:.0f} MiB")
        baseline = cost([sys.executable, str(BENCHES / "baselines" / "hypothesis_class.py"), folder]).seconds
    print(f"Hypothesis {baseline:.0f} s: samekey is {baseline / seconds:.1f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
