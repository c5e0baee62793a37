"""Starts the program that was installed with this package, which need not be on the PATH."""

import os
import signal
import subprocess
import sys
from importlib.metadata import files


def main() -> None:
    found = (file.locate() for file in files("samekey") or [] if file.name in ("samekey", "samekey.exe"))
    program = next((str(path) for path in found if os.path.isfile(str(path))), None)
    if program is None:
        print("error: the samekey program is not where it was installed; install the wheel again", file=sys.stderr)
        sys.exit(2)
    if os.name != "nt":
        os.execv(program, ["samekey", *sys.argv[1:]])
    # Windows has no exec. Ctrl-C reaches the program too, which must have time to save its marks.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([program, *sys.argv[1:]]))


if __name__ == "__main__":
    main()
