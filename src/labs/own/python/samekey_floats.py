"""Tells whether code has rounded a float, and makes it round the other way."""

from __future__ import annotations

import ast
import contextlib
import math
import sys
from decimal import Decimal
from typing import Any

# The values of FE_UPWARD, FE_DOWNWARD and FE_INEXACT on x86, on Arm and on Windows.
PROCESSORS = [(0x800, 0x400, 0x20), (0x400000, 0x800000, 0x10), (0x200, 0x100, 0x01)]


class Floats:
    """Where the C library cannot be reached, it sees no rounding."""

    def __init__(self) -> None:
        self.library: Any = None
        # Upward, and then downward.
        self.other_modes: list[int] = []
        with contextlib.suppress(ImportError, OSError, AttributeError):
            library = __import__("ctypes").CDLL("ucrtbase" if sys.platform == "win32" else None)
            for *modes, inexact in PROCESSORS:
                if not self.library and not any(map(library.fesetround, modes)):
                    self.library, self.other_modes, self.inexact = library, modes, inexact
                library.fesetround(0)

    def begin(self, mode: int) -> None:
        """0 is the usual mode, which rounds to the nearest."""
        if self.library:
            self.library.fesetround(mode)
            self.library.feclearexcept(self.inexact)

    def end(self) -> bool:
        """Goes back to the usual mode, and says whether anything was rounded."""
        if not self.library:
            return False
        self.library.fesetround(0)
        return bool(self.library.fetestexcept(self.inexact))


class Nudged(ast.NodeTransformer):
    """Moves each literal that a float holds only nearly, such as 1.15, one step towards a limit."""

    def __init__(self, limit: float) -> None:
        self.limit = limit

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if type(node.value) is float and math.isfinite(node.value) and Decimal(repr(node.value)) != Decimal(node.value):
            node.value = math.nextafter(node.value, self.limit)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """A threshold stays, since an input may be just that."""
        node.left, *node.comparators = (
            it if isinstance(it, ast.Constant) else self.visit(it) for it in [node.left, *node.comparators]
        )
        return node
