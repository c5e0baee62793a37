"""Probes each design of tests/services/payments.js, and counts the right verdicts."""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from measure import ROOT, build

SERVICE = ROOT / "tests/services/payments.js"
BODY = """{"amount": 1200, "currency": "eur",
    "lines": [{"sku": "a1", "count": 2}, {"sku": "b2", "count": 1}]}"""
# A probe mostly waits, so more run at once than there are cores.
AT_ONCE = 6
ports = itertools.count(30_000 + os.getpid() % 20 * 100, 2)


def probe(binary: str, design: str, is_faulty: bool) -> tuple[bool, float]:
    """Whether the verdict was right, and the seconds that it took."""
    port = next(ports)
    url = f"http://127.0.0.1:{port}"
    command = [binary, "probe", f"{url}/charges", "--profile", "any", "--body", BODY]
    command += ["--start", 'node "$SERVICE"', "--effects", str(port + 1), "--lease", "1"]
    command += ["--tenant", "X-Api-Key: key-of-alpha", "--tenant", "X-Api-Key: key-of-bravo"]
    command += ["--also", f"POST {url}/payouts", "--also", f"PUT {url}/charges"]
    command += ["--also", f"POST {url}/charges?capture=false", "--fail-header", "X-Break: 1"]
    with tempfile.TemporaryDirectory() as state:
        settings = {"PORT": str(port), "PROVIDER": f"http://127.0.0.1:{port + 1}"}
        settings |= {"SERVICE": str(SERVICE), "STATE": state, "DESIGN": design}
        began = time.monotonic()
        ran = subprocess.run(command, env=os.environ | settings, capture_output=True, check=False)
    is_right = ran.returncode == int(is_faulty)
    if not is_right:
        print(f"{design}: exit status {ran.returncode}", (ran.stdout + ran.stderr).decode())
    return is_right, time.monotonic() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", help="default: all")
    parser.add_argument("--binary", help="default: a release build")
    parser.add_argument("--runs", type=int, default=1)
    options = parser.parse_args()
    binary = options.binary or build()
    listed = subprocess.check_output(["node", SERVICE, "--list"], text=True).splitlines()
    is_faulty = {line.split()[1]: line.startswith("faulty") for line in listed}
    with ThreadPoolExecutor(AT_ONCE) as pool:
        designs = (options.designs or list(is_faulty)) * options.runs
        results = list(pool.map(lambda it: probe(binary, it, is_faulty[it]), designs))
    right, slowest = sum(is_right for is_right, _ in results), max(took for _, took in results)
    print(f"{right} of {len(results)} runs were right; the slowest took {slowest:.0f} s")
    sys.exit(right != len(results))


if __name__ == "__main__":
    main()
