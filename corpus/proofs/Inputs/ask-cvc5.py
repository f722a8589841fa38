#!/usr/bin/env python3
"""Gives dumped queries to cvc5 and fails if it contradicts one. Usage: ask-cvc5.py DIR COUNT."""

import re
import subprocess
import sys
from pathlib import Path

RESOURCE_LIMIT = 30000


def agrees(path: Path) -> bool:
    """False if cvc5 gives up. Exits if it cannot read the query or answers otherwise."""
    text = path.read_text()
    status = re.search(r"\(set-info :status (\w+)\)", text)
    assert status, f"{path} states no answer"
    done = subprocess.run(["cvc5", "--lang=smt2", f"--rlimit={RESOURCE_LIMIT}"],
                          input=text.replace(status[0], ""), capture_output=True, text=True)
    answer = done.stdout.strip()
    if answer not in ("sat", "unsat", "unknown") or {answer, status[1]} == {"sat", "unsat"}:
        sys.exit(f"{path}: expected {status[1]}, but cvc5 says {answer}{done.stderr}")
    return answer == status[1] != "unknown"


def main() -> None:
    folder, count = Path(sys.argv[1]), int(sys.argv[2])
    for method in ("algebra", "bdd", "z3"):
        # Names are checksums, so the first few are a fair sample.
        sample = sorted(folder.glob(f"{method}-*.smt2"))[:count]
        print(f"{method}: cvc5 agrees on {sum(map(agrees, sample))} of {len(sample)}")


if __name__ == "__main__":
    main()
