# Differs on:
#   vigenere('a a', 'ab')
# reference: 'a b'
# this answer: 'a a'
import re
from collections import Counter
from typing import List, Tuple


def vigenere(text: str, key: str, *, decrypt: bool = False) -> str:
    out, used = [], 0
    for ch in text:
        if ch.isascii() and ch.isalpha():
            base = ord("A") if ch.isupper() else ord("a")
            shift = ord(key[used % len(key)].lower()) - ord("a")
            if decrypt:
                shift = -shift
            ch = chr(base + (ord(ch) - base + shift) % 26)
        used += 1
        out.append(ch)
    return "".join(out)


def top_words(text: str, n: int) -> List[Tuple[str, int]]:
    counts = Counter(w.lower() for w in re.findall(r"[A-Za-z]+", text))
    return sorted(counts.items(), key=lambda p: (-p[1], p[0]))[:n]


def wrap(text: str, width: int) -> List[str]:
    lines = []
    for word in text.split():
        if lines and len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines
