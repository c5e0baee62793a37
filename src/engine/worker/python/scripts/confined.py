"""Keeps a student's code off the parent's pipes, and describes its errors."""

from __future__ import annotations

import json
import os
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO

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
                # On Windows a symbolic link needs a privilege, and a hard one does not.
                (os.link if os.name == "nt" else os.symlink)(entry.path, entry.name)
            except OSError:
                pass


def add_filter(library: Any, program: bytes) -> None:
    """Puts a seccomp filter on this process. `library` is the C library, from `ctypes`."""
    import ctypes
    import struct

    instructions = ctypes.create_string_buffer(program)
    set_seccomp, filter_mode = 22, ctypes.c_ulong(2)
    if library.prctl(set_seccomp, filter_mode, struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))):
        raise OSError("cannot add a seccomp filter")
