"""Runs the loader lab's cases on a Python answer."""

from __future__ import annotations

from samekey_worker import Run, observed, serve

TYPE_CHECKING = False  # Importing `typing` would cost a quarter of the start-up time.
if TYPE_CHECKING:
    from typing import Any


class LoaderRun(Run):
    @staticmethod
    def cannot_hold(lab: Any) -> list[str]:
        """The lesson's own `load` takes only the rows, and keeps what it has seen in the module."""
        try:
            signature = __import__("inspect").signature(lab.load)
            signature.bind([])
            # Behind a decorator, only a call can tell.
            if str(signature).startswith("(*"):
                lab.load([])
        except BaseException:
            return []
        return [] if "table" in signature.parameters else ["tables"]

    def fact_key(self, op: dict[str, Any]) -> Any:
        return observed(self.lab.key(op["row"]))

    def same_fact(self, op: dict[str, Any]) -> Any:
        return bool(self.lab.key(op["rows"][0]) == self.lab.key(op["rows"][1]))

    def load(self, op: dict[str, Any]) -> Any:
        if op.get("rows_only"):
            if op["store"] not in self.stores:
                self.stores[op["store"]] = self.reload()
            return observed(self.stores[op["store"]].load(op["rows"]))
        keep = [] if op["keep"] == "first" else [op["keep"]]
        return observed(self.lab.load(self.stores.setdefault(op["store"], []), op["rows"], *keep))

    def kept(self, op: dict[str, Any]) -> Any:
        return observed(sorted(str(row["event_id"]) for row in self.stores.get(op["store"], [])))


def main() -> None:
    serve("loader", ["key", "load"], LoaderRun)


if __name__ == "__main__":
    main()
