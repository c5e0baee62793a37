"""Runs the scripts of a lab that is a folder on a Python answer."""

from __future__ import annotations

import os

from samekey_calls import Given, Script
from samekey_worker import Loader, Run, decode_plain, serve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

with open(os.path.join(os.path.dirname(__file__), "given.json"), encoding="utf-8") as file:
    given = Given(**decode_plain(file.read()))


class ScriptRun(Run):
    def __init__(self, lab: Any, line: bytes, loader: Loader) -> None:
        self.lab, self.request = lab, decode_plain(line.decode())

    def observations(self) -> Iterator[object]:
        return Script(self.lab, given).observations(self.request["ops"])


def main() -> None:
    serve(os.environ["SAMEKEY_LAB"], given.steps, ScriptRun, given.names)


if __name__ == "__main__":
    main()
