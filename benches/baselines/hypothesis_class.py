"""hypothesis_class.py FOLDER: what an instructor would write instead of a lab. FOLDER has one of answers for each lab.

Hypothesis compares each answer with the reference on 100 examples a function, and shrinks, on two processes.
"""

from __future__ import annotations

import contextlib
import copy
import io
import multiprocessing
import runpy
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

LABS = Path(__file__).resolve().parents[1] / "real_class"
numbers = st.integers(-20, 20)
months, days = st.sampled_from(["January", "February", "May", "June"]), st.sampled_from(["1", "2", "10", "15", "19"])
birthdays = st.lists(st.tuples(months, days), unique=True).map(tuple)
ordered = st.lists(numbers).map(sorted)
people = st.lists(st.tuples(st.sampled_from("FM"), st.integers(1, 99)), unique_by=lambda person: person[1])
ARGUMENTS: dict[str, Any] = {
    "search": st.tuples(numbers, ordered | ordered.map(tuple)),
    "unique_day": st.tuples(days, birthdays),
    "unique_month": st.tuples(months, birthdays),
    "contains_unique_day": st.tuples(months, birthdays),
    "remove_extras": st.tuples(st.lists(numbers)),
    "sort_age": st.tuples(people),
    "top_k": st.lists(numbers).flatmap(lambda values: st.tuples(st.just(values), st.integers(0, len(values)))),
}


class Hung(BaseException):
    pass


def hang(*_: object) -> None:
    raise Hung


def limited(call: Callable[[], Any]) -> Any:
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.3, 0.1)
    try:
        return call()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def compare(name: str, answer: dict[str, Any], reference: dict[str, Any]) -> None:
    unchecked = list(HealthCheck)

    @settings(
        database=None, deadline=None, derandomize=True, suppress_health_check=unchecked, report_multiple_bugs=False
    )
    @given(ARGUMENTS[name])
    def agrees(arguments: tuple[Any, ...]) -> None:
        assert limited(lambda: answer[name](*copy.deepcopy(arguments))) == reference[name](*arguments)

    agrees()


def fails(path: Path) -> bool:
    reference, answer = runpy.run_path(str(LABS / path.parent.name / "reference.py")), {"__name__": "lab"}
    signal.signal(signal.SIGVTALRM, hang)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            limited(lambda: exec(path.read_text(), answer))
            for name in reference.keys() & ARGUMENTS.keys():
                compare(name, answer, reference)
    except BaseException:
        return True
    return False


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        print(sum(pool.map(fails, sorted(Path(sys.argv[1]).glob("*/*.py")), chunksize=4)), "fail")
