name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The `rust-version` of Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"
  CARGO_INCREMENTAL: "0"
  CARGO_PROFILE_DEV_DEBUG: "false"

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Run all checks
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Run the checks that depend on the system
        if: runner.os != 'Linux'
        run: |
          cargo clippy --locked --all-targets -- -D warnings
          cargo test --locked --no-fail-fast

  release:
    if: startsWith(github.ref, 'refs/tags/') || github.event_name == 'workflow_dispatch'
    needs: check
    strategy:
      matrix:
        # A Linux binary needs a C library as new as the one that it was built on.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo install --locked --path crates/ophan-cli --root dist --no-track
      - name: Play the sample game with it
        run: >-
          dist/bin/ophan play examples/henhouse --headless --input examples/henhouse/win.txt --frames 8000
          | diff - examples/henhouse/win.log
      # An artifact loses its files' permissions, and an archive keeps them.
      - name: Pack it with the manual and the sample games
        run: |
          mv dist/bin dist/ophan
          cp -R README.md SECURITY.md LICENSE-* docs examples dist/ophan
          tar -czf "ophan-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C dist ophan
      - uses: actions/upload-artifact@v4
        with:
          name: ophan-${{ runner.os }}-${{ runner.arch }}
          path: ophan-*.tar.gz
          if-no-files-found: error
