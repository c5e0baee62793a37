"""audit_python.py [LAB.py]: how many of mutmut's survivors are killed after `audit --write`.

It needs `pip install mutmut crosshair-tool pytest`. CrossHair is given a sample of the same survivors.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import ROOT, build

TOOLS = Path(sys.executable).parent
# Each with its module and its tests, which are put side by side.
PUBLISHED = {
    "inflection==0.5.1": ("inflection/__init__.py", "test_inflection.py"),
    "roman==4.2": ("src/roman.py", "src/tests.py"),
    "ordered-set==4.0.2": ("ordered_set.py", "test.py"),
}
SAMPLE, SECONDS_EACH = 20, 5
HAPPY_PATHS = """
import lab

def test_valid_key():
    assert lab.valid_key("order-1") == "order-1"

def test_canonical():
    assert lab.canonical({"amount": 5}) == '{"amount":5}'

def test_fingerprint():
    assert len(lab.fingerprint({"amount": 5})) == 64

def test_execute_then_resend():
    records = {}
    for _ in range(2):
        assert lab.execute(records, "shop", "POST", "/pay", "k1", {"amount": 5}, lambda: {"id": 1}) == {"id": 1}
"""


def timed(folder: Path, *command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True)
    return time.perf_counter() - start


def mutmut(folder: Path, name: str) -> tuple[float, set[str]]:
    """The time that it takes, and its survivors."""
    subprocess.run(["rm", "-rf", "mutants"], cwd=folder, check=True)
    tests = "".join(f"\n    {it.name}" for it in folder.glob("test_*.py"))
    (folder / "setup.cfg").write_text(f"[mutmut]\nsource_paths={name}.py\nalso_copy={tests}")
    seconds = timed(folder, TOOLS / "mutmut", "run")
    results = subprocess.check_output([TOOLS / "mutmut", "results"], cwd=folder, text=True)
    assert "not checked" not in results, f"mutmut cannot run the tests of {name}"
    return seconds, set(re.findall(r"(\S+): (?:survived|no tests)", results))


def crosshair_differs(folder: Path, mutant: str) -> bool:
    name = re.sub(r"\.(xǁ(\w+?)ǁ)", r".\2.\1", mutant)
    command = [str(TOOLS / "crosshair"), "diffbehavior", re.sub(r"\d+$", "orig", name), name]
    command += [f"--per_condition_timeout={SECONDS_EACH}"]
    try:
        return (
            "Given:"
            in subprocess.run(command, cwd=folder / "mutants", capture_output=True, text=True, timeout=60).stdout
        )
    except subprocess.TimeoutExpired:
        return False


def compare(samekey: str, name: str, module: str, tests: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / f"{name}.py").write_text(module)
        (folder / f"test_{name}.py").write_text(tests)
        theirs, before = mutmut(folder, name)
        ours = timed(folder, samekey, "audit", f"{name}.py", "--write", "--python", sys.executable)
        left = mutmut(folder, name)[1] & before
        sample = sorted(before)[:: -(-len(before) // SAMPLE)]
        with ThreadPoolExecutor(2) as pool:
            exposed = {
                it for it, differs in zip(sample, pool.map(lambda it: crosshair_differs(folder, it), sample)) if differs
            }
        print(f"{name}: {len(before - left)} of {len(before)} survivors are now killed")
        print(f"    the audit took {ours:.1f} s: {ours / theirs:.2f} of the {theirs:.1f} s of mutmut run")
        print(f"    of {len(sample)}, the tests kill {len(set(sample) - left)}, and CrossHair exposes {len(exposed)}")
        print(f"    only CrossHair: {sorted(exposed & left)}")
        print(f"    left, by function: {dict(Counter(it.partition('__mutmut')[0] for it in left))}")
        for mutant in sorted(left)[:40]:
            diff = subprocess.check_output([TOOLS / "mutmut", "show", mutant], cwd=folder, text=True)
            print("    left:", *(it[1:].strip() for it in diff.split("\n") if it.startswith("+ ")), flush=True)


def main(lab: Path) -> None:
    samekey = build()
    compare(samekey, "lab", lab.read_text(), HAPPY_PATHS)
    for package, files in PUBLISHED.items():
        with tempfile.TemporaryDirectory() as scratch:
            timed(Path(scratch), sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary=:all:", package)
            with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
                members = [archive.extractfile(f"{package.replace('==', '-')}/{it}") for it in files]
                module, tests = (it.read().decode() for it in members if it)
        compare(samekey, package.partition("=")[0].replace("-", "_"), module, tests)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "src" / "labs" / "requests" / "python" / "lab.py")
