name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
        qt: ["PySide6-Essentials", "PySide6-Essentials==6.8.*"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && bash -c "$(grep -m1 '^sudo apt-get install' README.md) -y"
      - run: python -m pip install -q -e ".[test]" "${{ matrix.qt }}"
      - run: python -m pytest -q -n auto

  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs a C library as new as its builder's, so that is the oldest on offer.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq && bash -c "$(grep -m1 '^sudo apt-get install' README.md) xvfb -y"
          xvfb-run python .ci/bundle/build.py
      - if: runner.os != 'Linux'
        run: python .ci/bundle/build.py
      - uses: actions/upload-artifact@v4
        with:
          name: Foldlab-${{ runner.os }}
          path: dist/*
          compression-level: 0
