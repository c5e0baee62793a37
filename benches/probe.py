"""Probes each design of the services in tests/services, and counts the right verdicts.

Needs Node with the package `stripe` on NODE_PATH, the packages of examples/shop, and `sqlite3`.
"""

from __future__ import annotations

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from measure import ROOT, build

SERVICES = ROOT / "tests/services"
ORDER = '{"amount": 500, "currency": "usd", "lines": [{"sku": "a1", "count": 2}, {"sku": "b2", "count": 1}]}'
LEDGER = ["--count", "sqlite3 -cmd '.timeout 5000' \"$STATE/service.db\" 'SELECT count(*) FROM ledger'"]
EFFECTS = ["--effects", "{provider}"]
ports = itertools.count(30_000 + os.getpid() % 5 * 500, 3)


class Design(NamedTuple):
    service: str
    name: str
    is_faulty: bool
    options: list[str]


def designs() -> Iterator[Design]:
    options = ["--start", 'node "$SERVICES/payments.js"', *EFFECTS, "--body", ORDER, "--fail-header", "X-Break: 1"]
    options += ["--tenant", "X-Api-Key: key-of-alpha", "--tenant", "X-Api-Key: key-of-bravo"]
    for other in ["POST {url}/payouts", "PUT {url}/charges", "POST {url}/charges?capture=false"]:
        options += ["--also", other]
    for line in subprocess.check_output(["node", SERVICES / "payments.js", "--list"], text=True).splitlines():
        yield Design("payments", line.split()[1], line.startswith("faulty"), options)

    usual = ["--tenant", "Authorization: Bearer a", "--tenant", "Authorization: Bearer b"]
    usual += ["--fail-header", "X-Fail: late", "--also", "POST {url}/refunds"]
    gunicorn = 'gunicorn --preload --workers 3 --threads 48 --chdir "$SERVICES" -b 127.0.0.1:$PORT stripe_service:app'
    options = [*usual, *EFFECTS, *LEDGER, "--body", ORDER, "--start", gunicorn]
    for name in ["sound", "reconnect", "stamped", "takeover", "early-ledger", "parked"]:
        yield Design("stripe-python", name, name != "sound", options)
    journal = """awk '/"booked":/ { n++ } END { print n + 0 }' "$STATE/journal.jsonl" """
    options = [*usual, *EFFECTS, "--count", journal, "--body", ORDER, "--start", 'node "$SERVICES/stripe_service.js"']
    for name in ["sound", "shared-promise", "cut-key", "replacer", "rotate", "heartbeat"]:
        yield Design("stripe-node", name, name != "sound", options)

    start, order = 'python3 "$SERVICES/shapes.py"', ["--body", ORDER]
    second = ["--instance", "http://127.0.0.1:{other}", "--start", "PORT={other} " + start]
    for shape, faults, options in [
        ("confirm", ["new-intent"], [*EFFECTS, *order]),
        ("renewal", ["untyped", "known-only"], [*EFFECTS, *order]),
        ("outbox", ["no-retry", "send-key"], [*EFFECTS, *LEDGER, *order]),
        ("webhook", ["seen-first"], [*EFFECTS, "--profile", "webhook", "--body", '{"id": "{key}", "amount": 500}']),
        ("ledger", ["two-commits"], [*LEDGER, *order, "--require", "resend-runs-once,failure-runs-once"]),
        ("pair", ["local-lock"], [*EFFECTS, *order, *second]),
    ]:
        for name in [shape, *(f"{shape}/{fault}" for fault in faults)]:
            yield Design("shapes", name, name != shape, ["--start", start, *usual, *options])


def probe(binary: str, design: Design) -> tuple[bool, float]:
    """Whether the verdict was right, and the seconds that it took."""
    port = next(ports)
    words = ["probe", "{url}/charges", "--lease", "1", *design.options]
    for name, value in {"url": f"http://127.0.0.1:{port}", "provider": port + 1, "other": port + 2}.items():
        words = [word.replace("{" + name + "}", str(value)) for word in words]
    with tempfile.TemporaryDirectory() as state:
        settings = {"PORT": str(port), "PROVIDER": f"http://127.0.0.1:{port + 1}", "DESIGN": design.name}
        # Stripe's libraries and gunicorn keep files of their own.
        settings |= {"SERVICES": str(SERVICES), "STATE": state, "HOME": state, "XDG_CONFIG_HOME": state}
        began = time.monotonic()
        ran = subprocess.run([binary, *words], env=os.environ | settings, capture_output=True, check=False)
    is_right = ran.returncode == int(design.is_faulty)
    if not is_right:
        print(f"{design.service}:{design.name}: exit status {ran.returncode}", (ran.stdout + ran.stderr).decode())
    return is_right, time.monotonic() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="SERVICE or SERVICE:DESIGN; default: all")
    parser.add_argument("--binary", help="default: a release build")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=3, help="a probe mostly waits")
    options = parser.parse_args()
    binary, names = options.binary or build(), set(options.names)
    chosen = [it for it in designs() if not names or names & {it.service, f"{it.service}:{it.name}"}]
    with ThreadPoolExecutor(options.at_once) as pool:
        results = list(pool.map(lambda design: probe(binary, design), chosen * options.runs))
    right, slowest = sum(is_right for is_right, _ in results), max(took for _, took in results)
    print(f"{right} of {len(results)} runs were right; the slowest took {slowest:.0f} s")
    sys.exit(right != len(results))


if __name__ == "__main__":
    main()
