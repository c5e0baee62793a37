"""Writes bodies.jsonl, and what CPython makes of each line to canonical.txt and fingerprint.txt."""

import hashlib
import json
import math
import random
import struct

rng = random.Random(20250304)


def float_from(bits):
    return struct.unpack("<d", struct.pack("<Q", bits))[0]


def floats():
    for exponent in range(2047):
        yield [float_from(rng.getrandbits(1) << 63 | exponent << 52 | rng.getrandbits(52)) for _ in range(8)]
    for power in range(-1074, 1024):
        exact = math.ldexp(1, power)
        yield [exact, math.nextafter(exact, 0), math.nextafter(exact, math.inf), exact * 0.75]
    for power in range(-323, 307):
        yield [float(f"{digits}e{power}") for digits in (1, 5, rng.randrange(100))]
    # Few bits make ties between two shortest spellings likely.
    for _ in range(1000):
        yield [math.ldexp(rng.getrandbits(rng.randint(1, 53)), rng.randint(-70, 10)) for _ in range(8)]
    yield [0.0, -0.0]


def integers():
    for bits in [*range(130), 1000, 10000]:
        yield [2**bits - 1, 2**bits, 2**bits + 1, -(2**bits), rng.getrandbits(bits + 1)]


def character():
    point = rng.choice([rng.randrange(0x100), rng.randrange(0x10000), rng.randrange(0x110000)])
    return "a" if 0xD800 <= point < 0xE000 else chr(point)


def texts():
    for start in range(0, 0x110000, 0x800):
        if start != 0xD800:
            yield "".join(map(chr, range(start, start + 0x800)))
    for _ in range(500):
        yield {character() + character(): [character(), None, True, {character(): {}}] for _ in range(6)}


with open("bodies.jsonl", "wb") as bodies, open("canonical.txt", "wb") as out, open("fingerprint.txt", "wb") as sums:
    for value in [*floats(), *integers(), *texts()]:
        body = {"z": value, "a": 0}
        bodies.write(json.dumps(body, ensure_ascii=rng.random() < 0.5).encode() + b"\n")
        text = json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode()
        out.write(text + b"\n")
        sums.write(hashlib.sha256(text).hexdigest().encode() + b"\n")
