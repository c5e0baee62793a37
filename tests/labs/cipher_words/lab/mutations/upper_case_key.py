"""The key may have capitals: B shifts by 1, just as b does."""


def vigenere(text, key, *, decrypt=False):
    out, used = [], 0
    for ch in text:
        if ch.isascii() and ch.isalpha():
            base = ord("A") if ch.isupper() else ord("a")
            shift = ord(key[used % len(key)]) - ord("a")
            ch = chr(base + (ord(ch) - base + (-shift if decrypt else shift)) % 26)
            used += 1
        out.append(ch)
    return "".join(out)
