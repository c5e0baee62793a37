"""Working with text. A letter is one of A-Z and a-z, and nothing else."""
import re
from collections import Counter
from typing import List, Tuple


def vigenere(text: str, key: str, *, decrypt: bool = False) -> str:
    """Shift each letter by the key's next letter (a or A is 0), backwards to decrypt.
    Case is kept. Other characters are copied, and use up none of the key.

    >>> vigenere("Attack", "lemon")
    'Lxfopv'
    >>> vigenere("Lxfopv!", "lemon", decrypt=True)
    'Attack!'
    """
    assert key.isascii() and key.isalpha()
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
    """The n commonest words, in lower case, with their counts. Ties go alphabetically.
    A word is a run of letters.

    >>> top_words("The cat saw the dog.", 2)
    [('the', 2), ('cat', 1)]
    """
    assert n >= 0
    counts = Counter(w.lower() for w in re.findall(r"[A-Za-z]+", text))
    return sorted(counts.items(), key=lambda p: (-p[1], p[0]))[:n]


def wrap(text: str, width: int) -> List[str]:
    """Fill lines greedily with the pieces of text.split(), one space between them.
    A line is at most `width` long, but a longer piece gets a line to itself, unbroken.

    >>> wrap("the quick brown fox", 10)
    ['the quick', 'brown fox']
    """
    assert width >= 1
    lines = []
    for word in text.split():
        if lines and len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines
