# Input: list(moving_average([4], 2))
# Reference: []
# This answer: [4.0]

def chunks(data, k):
    data = list(data)
    for start in range(0, len(data), k):
        yield data[start:start + k]


def runs(data):
    data = list(data)
    i = 0
    while i < len(data):
        j = i
        while j < len(data) and data[j] == data[i]:
            j += 1
        yield (data[i], j - i)
        i = j


def unique_by(data, keyfunc):
    data = list(data)
    for i, word in enumerate(data):
        if all(keyfunc(earlier) != keyfunc(word) for earlier in data[:i]):
            yield word


def moving_average(data, k):
    data = list(data)
    if 0 < len(data) < k:
        yield sum(data) / len(data)
    for start in range(len(data) - k + 1):
        yield sum(x for x in data[start:start + k]) / k
