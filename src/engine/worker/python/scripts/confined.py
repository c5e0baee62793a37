"""What it takes to run a student's code: loading it, and keeping it off the parent's pipes."""

from __future__ import annotations

import json
import os
import site
import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO

MODULE = "submission"
folder = ""


def take_streams() -> tuple[BinaryIO, Callable[[object], None]]:
    """Gives the real input, and a way to send a line. The student's code gets the null device."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    sys.stdout = open(null, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    sys.stderr = open(os.dup(null), "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    # Python was started without `site`, which is slow, but code expects `exit` and its packages.
    site.setquit()
    sys.path += [path for path in os.environ.pop("SAMEKEY_PATH").split(os.pathsep) if path not in sys.path]
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode

    def send(message: object) -> None:
        replies.write(encode(message).encode("utf-8", "replace") + b"\n")
        replies.flush()

    return requests, send


def describe(error: BaseException, kind: str) -> dict[str, Any]:
    """An exception as the protocol has it, with the last of the student's own lines that it left."""
    place, trace = None, error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename.startswith(folder):
            place = trace.tb_frame.f_code.co_filename, trace.tb_lineno
        trace = trace.tb_next
    try:
        message = str(error)[:200]
    except BaseException:
        message = ""
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(folder):
        place, message = (error.filename or "", error.lineno or 1), error.msg
    at = place and f"{place[0][len(folder) + 1 :].replace(os.sep, '/')}:{place[1]}"
    return {"kind": kind, "name": type(error).__name__, "message": message.replace(folder + os.sep, ""), "at": at}


def link_files(source: str) -> None:
    """So that code which runs in its scratch folder finds its data by a bare name."""
    for entry in os.scandir(source):
        if not entry.name.endswith((".log", ".py")):
            try:  # noqa: SIM105
                os.symlink(entry.path, entry.name)
            except OSError:
                pass


class Answer:
    """A student's file or notebook, which can be loaded afresh any number of times."""

    def __init__(self, root: str, file: str) -> None:
        global folder
        folder, self.path = root, os.path.normpath(os.path.join(root, file))
        self.code: types.CodeType | None = None
        # Last, so that a file named json.py or copy.py does not hide the real one.
        sys.path += [os.path.dirname(self.path), root]
        link_files(os.path.dirname(self.path))
        sys.argv = [self.path]

    def load(self) -> tuple[types.ModuleType, list[str]]:
        for name, loaded in list(sys.modules.items()):
            if str(getattr(loaded, "__dict__", {}).get("__file__")).startswith(folder):
                del sys.modules[name]
        module = sys.modules[MODULE] = types.ModuleType(MODULE)
        module.__file__, module.__package__, module.__path__ = self.path, MODULE, [os.path.dirname(self.path)]
        with open(self.path, "rb") as file:
            source = file.read()
        if self.path.lower().endswith(".ipynb"):
            return module, self.run_cells(json.loads(source)["cells"], module)
        self.code = self.code or compile(source, self.path, "exec", dont_inherit=True)
        exec(self.code, vars(module))
        return module, []

    def run_cells(self, cells: list[dict[str, Any]], module: types.ModuleType) -> list[str]:
        """As in a notebook, a cell that fails does not stop the next."""
        notes = []
        for number, cell in enumerate(cells, 1):
            source = "".join(cell.get("source", ""))
            if cell.get("cell_type") != "code":
                continue
            try:
                exec(compile_cell(source, f"{self.path}, cell {number}"), vars(module))
            except (Exception, SystemExit) as error:
                notes.append(f"Cell {number} stopped with {type(error).__name__}; the other cells were run.")
        return notes


def compile_cell(source: str, name: str) -> types.CodeType:
    try:
        return compile(source, name, "exec", dont_inherit=True)
    except SyntaxError:
        lines = ["" if line.lstrip().startswith(("%", "!")) else line for line in source.split("\n")]
        return compile("\n".join(lines), name, "exec", dont_inherit=True)
