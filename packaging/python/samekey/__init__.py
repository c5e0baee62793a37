"""The `samekey` command. This package only lets `python -m samekey` start it."""
