# Normalises the text before hashing, so NFC and NFD bodies share a digest.
import unicodedata


def fingerprint(body):
    text = unicodedata.normalize("NFC", canonical(body))
    return hashlib.sha256(text.encode("utf-8")).hexdigest()
