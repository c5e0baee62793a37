def instant(text):
    return text
