def configure(defaults, **changes):
    out = defaults.copy()
    while changes:
        key, value = changes.popitem()
        del out[key]
        out[key] = value
    return out


def build_url(base, **params):
    sep = "?"
    for key in sorted(params):
        if params[key] is None:
            continue
        base += "{}{}={}".format(sep, key, params[key])
        sep = "&"
    return base


def where(rows, **wanted):
    left = list(range(len(rows)))
    for key in wanted:
        left = [i for i in left if key in rows[i] and rows[i][key] == wanted[key]]
    return left
