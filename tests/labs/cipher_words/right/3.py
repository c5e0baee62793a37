def vigenere(text, key, *, decrypt=False):
    queue = [ord(k) - 65 for k in key.upper()]
    result = ""
    for c in text:
        if "a" <= c <= "z":
            low, high = 97, 122
        elif "A" <= c <= "Z":
            low, high = 65, 90
        else:
            result += c
            continue
        code = ord(c) - queue[0] if decrypt else ord(c) + queue[0]
        queue.append(queue.pop(0))
        if code > high:
            code -= 26
        elif code < low:
            code += 26
        result += chr(code)
    return result


def top_words(text, n):
    tally, word = {}, ""
    for c in text + " ":
        if "a" <= c <= "z" or "A" <= c <= "Z":
            word += c.lower()
        elif word:
            tally[word] = tally.get(word, 0) + 1
            word = ""
    top = []
    while tally and len(top) < n:
        w = max(sorted(tally), key=tally.get)
        top.append((w, tally.pop(w)))
    return top


def wrap(text, width):
    rest, lines = " ".join(text.split()), []
    while len(rest) > width:
        cut = rest.rfind(" ", 0, width + 1)
        if cut < 0:
            cut = rest.find(" ")
        if cut < 0:
            break
        lines.append(rest[:cut])
        rest = rest[cut + 1:]
    return lines + [rest] if rest else lines
