"""Loads a lab's worker once, and forks it for each answer. `forker.rs` is the other end of its standard input.

It is sent 0 with four descriptors, and answers with a new worker's id. Or it is sent an id, and answers with that
worker's status. A worker confines itself before it reads anything of the student's, and ends if it cannot.
"""

from __future__ import annotations

import _socket
import ctypes
import gc
import importlib
import json
import os
import struct
import sys

from confined import add_filter

SET_PARENT_DEATH_SIGNAL, KILL = 1, 9
# Its number is the same on every processor that samekey confines code on.
LANDLOCK_RESTRICT_SELF = 446
# Answers often import these, and each worker then finds them loaded.
COMMON = ["copy", "hashlib", "heapq", "math", "typing"]


def serve() -> list[int]:
    """Returns only in a new worker, with its three streams and its Landlock ruleset."""
    parent = _socket.socket(fileno=os.dup(0))
    while True:
        message, control, _, _ = parent.recvmsg(4, _socket.CMSG_SPACE(16))
        if not message:
            sys.exit()
        (worker,) = struct.unpack("i", message)
        if worker:
            parent.sendall(struct.pack("i", os.waitpid(worker, 0)[1]))
            continue
        descriptors = list(struct.unpack("4i", control[0][2]))
        worker = os.fork()
        if not worker:
            parent.close()
            return descriptors
        os.setpgid(worker, worker)
        for descriptor in descriptors:
            os.close(descriptor)
        parent.sendall(struct.pack("i", worker))


def read_exactly(count: int) -> bytes:
    read = b""
    while len(read) < count:
        read += os.read(0, count - len(read)) or sys.exit()
    return read


def confine(library: ctypes.CDLL, descriptors: list[int]) -> None:
    for stream in range(3):
        os.dup2(descriptors[stream], stream)
    is_bound = library.prctl(SET_PARENT_DEATH_SIGNAL, ctypes.c_ulong(KILL)) == 0
    if not is_bound or library.syscall(LANDLOCK_RESTRICT_SELF, descriptors[3], 0):
        raise OSError("cannot confine the worker")
    for descriptor in descriptors:
        os.close(descriptor)
    program, words, variables, folder = json.loads(read_exactly(struct.unpack("I", read_exactly(4))[0]))
    add_filter(library, bytes.fromhex(program))
    sys.argv[1:] = [os.fsdecode(bytes.fromhex(word)) for word in words]
    os.environb.update((bytes.fromhex(name), bytes.fromhex(value)) for name, value in variables)
    os.chdir(bytes.fromhex(folder))


def main() -> None:
    worker, library = importlib.import_module("worker"), ctypes.CDLL(None)
    for name in COMMON:
        importlib.import_module(name)
    # Otherwise each worker's first collection would copy every page.
    gc.freeze()
    confine(library, serve())
    worker.main()


if __name__ == "__main__":
    main()
