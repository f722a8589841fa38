# One campaign against the built-in selector and one against llc. Each resumes last night's folder.
name: nightly

on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  campaign:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        subject: [builtin, llc-22]
    env:
      SUBJECT: ${{ matrix.subject }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/install build llvm-22 && ci/build
      - uses: actions/cache/restore@v4
        with:
          path: campaign
          key: campaign-${{ matrix.subject }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: campaign-${{ matrix.subject }}-
      - name: Fuzz
        shell: bash
        run: |
          options=(--out=campaign --time=5h --markdown="$GITHUB_STEP_SUMMARY")
          [ "$SUBJECT" = builtin ] || options+=(--llc="$SUBJECT")
          build/giselle fuzz "${options[@]}"
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: campaign
          key: campaign-${{ matrix.subject }}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Write the page
        if: always()
        run: build/giselle report campaign -o report.html || [ $? = 1 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: findings-${{ matrix.subject }}
          path: |
            report.html
            campaign/findings
