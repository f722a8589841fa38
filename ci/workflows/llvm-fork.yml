# For a fork of llvm-project: proves the AMDGPU patterns and combine rules that a pull request
# changes, and checks the llc that it builds on the .mir and .ll tests that it touches and on LLVM's
# own selection tests.
#
# Copy this file to .github/workflows/, set the repository variable GISELLE_REPOSITORY to the
# owner/name of Giselle, and commit the two baselines: run each giselle command below once, with
# --update-baseline and without --changed-since. A pull request that adds or edits something that
# is not proved then updates them too.
name: giselle

on:
  pull_request:
    paths:
      # All that the rules include and that llc is built from.
      - llvm/include/**
      - llvm/lib/**
      - llvm/tools/llc/**
      - llvm/utils/TableGen/**
      - llvm/test/CodeGen/AMDGPU/**
      - giselle-*.baseline

permissions:
  contents: read

jobs:
  prove:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 240
    defaults:
      run:
        shell: bash
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates ccache python3
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # The merge commit and its base.
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.GISELLE_REPOSITORY }}
          path: giselle
      - name: Build Giselle
        run: |
          git config --global --add safe.directory "$PWD"
          giselle/ci/build
          echo "$PWD/giselle/build" >>"$GITHUB_PATH"

      - name: Prove the changed patterns
        run: |
          giselle verify llvm/lib/Target/AMDGPU/AMDGPUGISel.td \
            -I llvm/include -I llvm/lib/Target/AMDGPU --changed-since=HEAD^ \
            --baseline=giselle-patterns.baseline --quiet --json=patterns.jsonl

      - uses: actions/cache@v4
        if: ${{ !cancelled() }}
        with:
          path: ccache
          key: llc-${{ github.sha }}
          restore-keys: llc-
      - name: Build llc
        if: ${{ !cancelled() }}
        run: |
          export CCACHE_DIR=$PWD/ccache
          cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLLVM_ENABLE_ASSERTIONS=ON \
            -DLLVM_TARGETS_TO_BUILD=AMDGPU -DLLVM_CCACHE_BUILD=ON \
            -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
          cmake --build build --target llc
      - name: Check llc
        if: ${{ !cancelled() }}
        run: |
          folder=llvm/test/CodeGen/AMDGPU
          git diff -z --name-only --diff-filter=d HEAD^ -- "$folder/*.mir" "$folder/*.ll" >touched
          git ls-files -z "$folder/GlobalISel/inst-select-*.mir" >>touched
          tests=()
          while IFS= read -r -d '' test; do
            # These have no function, or are not one module as they stand.
            if ! grep -qE '^[^;#]*define|^[- ]*name:' "$test" || grep -q 'RUN:.*split-file' "$test"; then continue; fi
            # Other lines test opt or R600, expect an error, or edit the input first.
            others='r600|\b(not|sed)\b.*\bllc\b'
            if grep -qE 'RUN:.*\bsed\b' "$test"; then others+='|\bllc\b[^|]*< *%t'; fi
            lines=$(sed -z 's/\\\s*\n[^\n]*RUN://g' "$test" |
              sed -En "/$others/d; /(RUN|DEFINE):.*\bllc\b/p")
            if [[ $lines ]]; then tests+=("$test"); fi
          done < <(sort -zu touched)
          giselle check "${tests[@]}" --llc=build/bin/llc \
            --baseline=giselle-llc.baseline --quiet --json=llc.jsonl

      # It names both files, so that a step which wrote none is an error here too.
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          giselle report patterns.jsonl llc.jsonl --markdown="$GITHUB_STEP_SUMMARY" \
            --sarif=giselle.sarif --junit=giselle.xml --html=giselle.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: giselle
          path: giselle.*
