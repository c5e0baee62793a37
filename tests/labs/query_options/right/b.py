def configure(defaults, **kw):
    if kw.keys() - defaults.keys():
        raise KeyError("unknown option")
    return {k: kw.get(k, v) for k, v in defaults.items()}


def build_url(base, **kw):
    query = "&".join("%s=%s" % p for p in sorted(kw.items()) if p[1] is not None)
    return f"{base}?{query}" if query else base


def where(rows, **kw):
    return [i for i in range(len(rows)) if kw.items() <= rows[i].items()]
