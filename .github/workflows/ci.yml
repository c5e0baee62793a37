name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/bin/cargo-mutants
            ~/.cargo/registry
            ~/.cache/samekey-ci
          key: tools-${{ hashFiles('Cargo.lock', '.ci/*') }}
      - run: .ci/run

  binaries:
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu, so that the binary runs on the older C library.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo run --release --locked -- hunt
      - uses: actions/upload-artifact@v4
        with:
          name: samekey-${{ matrix.os }}
          path: |
            target/release/samekey
            target/release/samekey.exe
