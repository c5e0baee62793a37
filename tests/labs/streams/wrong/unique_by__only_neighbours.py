# Input: list(unique_by(["a", "bb", "c"], len))
# Reference: ['a', 'bb']
# This answer: ['a', 'bb', 'c']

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
        if i == 0 or keyfunc(data[i - 1]) != keyfunc(word):
            yield word


def moving_average(data, k):
    data = list(data)
    for start in range(len(data) - k + 1):
        yield sum(x for x in data[start:start + k]) / k
