# Normalises line endings with splitlines, which also rewrites U+0085, U+2028 and U+2029.


def fingerprint(body):
    text = "\n".join(canonical(body).splitlines())
    return hashlib.sha256(text.encode("utf-8")).hexdigest()
