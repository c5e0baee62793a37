def replaces(kept, newer, keep):
    return keep == "last"
