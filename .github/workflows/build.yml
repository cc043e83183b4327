name: Test, build and release

on:
  push:
    branches: [main]
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
        versions: [newest, oldest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && bash -c "$(grep -m1 '^sudo apt-get install' README.md) -y"
      - if: matrix.versions == 'oldest'
        run: python .ci/floors.py > floors.txt && python -m pip install -q -c floors.txt -e ".[test]"
      - if: matrix.versions == 'newest'
        run: python -m pip install -q -e ".[test]"
      - run: python -m pytest -q -n auto

  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle needs a C library as new as its builder's, and Debian 12's is older than any runner's.
          - { os: ubuntu-24.04, container: "python:3.11-bookworm" }
          - { os: windows-latest, container: "" }
          - { os: macos-latest, container: "" }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - if: runner.os == 'Linux'
        run: |
          apt-get update -qq
          bash -c "$(grep -m1 '^sudo apt-get install' README.md | cut -d' ' -f2-) xvfb xauth -y"
          xvfb-run python .ci/bundle/build.py
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - if: runner.os != 'Linux'
        run: python .ci/bundle/build.py
      - uses: actions/upload-artifact@v7
        with:
          name: Foldlab-${{ runner.os }}
          path: dist/*
          compression-level: 0
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, bundle]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - name: The tag is the program's version
        run: grep -qxF "__version__ = \"${GITHUB_REF_NAME#v}\"" engine/__init__.py
      - uses: actions/download-artifact@v8
        with:
          pattern: Foldlab-*
          path: dist
          merge-multiple: true
      - name: Publish the downloads with their checksums
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum Foldlab-windows-* Foldlab-macos-* Foldlab-linux-* > SHA256SUMS.txt
          docs="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/docs"
          gh release create "$GITHUB_REF_NAME" Foldlab-* SHA256SUMS.txt --verify-tag \
            --title "Foldlab ${GITHUB_REF_NAME#v}" \
            --notes "See [how to install it]($docs/installing.md) and [what has changed]($docs/changelog.md)."
