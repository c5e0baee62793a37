name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            targets: x86_64-unknown-linux-gnu,aarch64-unknown-linux-gnu
          - os: macos-latest
            targets: aarch64-apple-darwin,x86_64-apple-darwin
          - os: windows-latest
            targets: x86_64-pc-windows-msvc
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      # Students' machines may lack Visual C++'s runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.targets }} && rustup default 1.95
      - run: python -m pip install -r packaging/requirements.txt
      - run: python packaging/build.py
      - name: Install the wheel, and use it
        run: |
          python -m pip install --no-index --find-links dist samekey
          samekey hunt
          python -m samekey grade src/labs/requests/python/lab.py
          samekey load examples/events/lesson.csv --key user_id --into "$RUNNER_TEMP/facts.csv"
      - uses: actions/upload-artifact@v4
        with:
          name: samekey-${{ matrix.os }}
          path: dist
