"""Reversing a sorted list also reverses its ties."""


def best(names, count, score):
    return sorted(names, key=score)[::-1][:count]
