"""Follows a page: writes each block that starts with `// NAME.td`, and runs each console block.

The output must be what the page shows, in which `...` stands for any text.
"""

import re
import subprocess
import sys
from pathlib import Path


def run(command: str, shown: str) -> None:
    printed = subprocess.run(
        ["sh", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    pattern = ".*".join(re.escape(part) for part in shown.split("..."))
    if not re.fullmatch(pattern, printed, re.DOTALL):
        sys.exit(f"$ {command}\nprinted:\n{printed}\nbut the page shows:\n{shown}")


def main() -> None:
    commands = 0
    page = Path(sys.argv[1]).read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        name = re.match(r"// (\S+\.td)\n", block)
        if name:
            Path(name[1]).write_text(block, encoding="utf-8")
        elif language == "console":
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                run(command, shown)
                commands += 1
    if commands == 0:
        sys.exit("the page has no commands")


main()
