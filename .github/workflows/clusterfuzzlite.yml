# Runs the libFuzzer targets on each pull request.
name: clusterfuzzlite

on: pull_request

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: code-change
          fuzz-seconds: 600
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
