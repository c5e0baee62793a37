# Input: average_without_lowest([])
# Reference: 0.0
# This answer: raises ValueError

def letter_grade(mark):
    if mark > 100 or mark < 0:
        raise ValueError("bad mark")
    elif mark >= 90:
        return "A"
    elif mark >= 80:
        return "B"
    elif mark >= 70:
        return "C"
    elif mark >= 60:
        return "D"
    else:
        return "F"


def average_without_lowest(marks):
    if len(marks) == 1:
        return float(marks[0])
    return (sum(marks) - min(marks)) / (len(marks) - 1)


def rank(d):
    rows = sorted(d.items())
    rows.sort(key=lambda row: row[1], reverse=True)
    table = []
    place = 0
    for i in range(len(rows)):
        if i == 0 or rows[i][1] != rows[i - 1][1]:
            place = i + 1
        table.append((place, rows[i][0]))
    return table


def best_attempts(pairs):
    d = {}
    for pair in pairs:
        d[pair[0]] = max(pair[1], d.get(pair[0], pair[1]))
    return d


if __name__ == "__main__":
    print(letter_grade(int(input("Score? "))))
