"""In each folder here, test.py must pass on the right lab.py and fail on the one beside it."""

import sys
import types
import unittest
from pathlib import Path


def passes(test, lab):
    sys.modules["lab"] = types.ModuleType("lab")
    exec(lab.read_text(encoding="utf-8"), vars(sys.modules["lab"]))
    module = types.ModuleType("test")
    exec(test.read_text(encoding="utf-8"), vars(module))
    result = unittest.defaultTestLoader.loadTestsFromModule(module).run(unittest.TestResult())
    assert result.testsRun == 1, test
    return result.wasSuccessful()


for folder in sorted(Path().iterdir()):
    assert passes(folder / "test.py", Path(sys.argv[1])), f"{folder} fails on the right answer"
    assert not passes(folder / "test.py", folder / "lab.py"), f"{folder} passes on its mutant"
    print(folder)
