# Differs on:
#   top_words('the theme', 1)
# reference: [('the', 1)]
# this answer: [WordCount(word='the', times=2)]
import heapq
import re
from typing import NamedTuple


class WordCount(NamedTuple):
    word: str
    times: int


def vigenere(text, key, decrypt=False):
    chars = list(text)
    places = [m.start() for m in re.finditer("[a-zA-Z]", text)]
    for j, i in enumerate(places):
        k = (ord(key[j % len(key)]) & 31) - 1
        code = ord(text[i])
        chars[i] = chr((code & 96) + ((code & 31) - 1 + (26 - k if decrypt else k)) % 26 + 1)
    return "".join(chars)


def top_words(text, n):
    words = [w.lower() for w in re.split("[^a-zA-Z]", text) if w]
    best = heapq.nsmallest(n, [(-text.lower().count(w), w) for w in set(words)])
    return [WordCount(w, -c) for c, w in best]


def wrap(text, width):
    words, lines = text.split(), []
    while words:
        take = max(k for k in range(1, len(words) + 1) if k == 1 or len(" ".join(words[:k])) <= width)
        lines.append(" ".join(words[:take]))
        words = words[take:]
    return lines
