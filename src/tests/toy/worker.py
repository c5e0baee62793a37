from samekey_worker import Run, serve


class ToyRun(Run):
    def observations(self):
        if "Add" in self.ops:
            return [{"Number": self.lab.add(*self.ops["Add"])}]
        account, told, case = [0], {}, self.ops["Deposits"]
        workers = [self.lab.deposit(account, amount) for amount in case["amounts"]]
        for worker in [turn % len(workers) for turn in case["turns"]] + sorted([*range(len(workers))] * 3):
            try:
                next(workers[worker])
            except StopIteration as end:
                told.setdefault(worker, {"Number": end.value})
        return [told[worker] for worker in range(len(workers))]


def main() -> None:
    serve("toy", ["add", "deposit"], ToyRun)


if __name__ == "__main__":
    main()
