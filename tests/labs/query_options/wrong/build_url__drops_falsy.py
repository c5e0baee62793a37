def configure(defaults, **overrides):
    result = dict(defaults)
    for name, value in overrides.items():
        if name not in result:
            raise KeyError(name)
        result[name] = value
    return result


def build_url(base, **kwargs):
    parts = []
    for name in sorted(kwargs):
        if kwargs[name]:
            parts.append(name + "=" + str(kwargs[name]))
    if not parts:
        return base
    return base + "?" + "&".join(parts)


def where(rows, **criteria):
    found = []
    for i, row in enumerate(rows):
        if all(row.get(k) == v for k, v in criteria.items()):
            found.append(i)
    return found
