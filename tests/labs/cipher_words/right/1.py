from itertools import cycle, groupby
from string import ascii_letters, ascii_lowercase, ascii_uppercase


def vigenere(message, password, *, decrypt=False):
    shifts = cycle(ascii_lowercase.index(k) for k in password.lower())

    def one(c):
        for alphabet in (ascii_lowercase, ascii_uppercase):
            if c in alphabet:
                k = next(shifts)
                turned = alphabet[k:] + alphabet[:k]
                return alphabet[turned.index(c)] if decrypt else turned[alphabet.index(c)]
        return c

    return "".join([one(c) for c in message])


def top_words(document, k):
    words = sorted("".join(c if c in ascii_letters else " " for c in document).lower().split())
    pairs = [(w, len(list(g))) for w, g in groupby(words)]
    pairs.sort(key=lambda p: p[1], reverse=True)
    return pairs[:k]


def wrap(paragraph, columns):
    rows, row, size = [], [], 0
    for w in paragraph.split():
        if row and size + len(row) + len(w) > columns:
            rows.append(row)
            row, size = [], 0
        row.append(w)
        size += len(w)
    if row:
        rows.append(row)
    return [" ".join(r) for r in rows]
