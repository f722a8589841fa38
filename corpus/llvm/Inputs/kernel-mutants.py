"""kernel-mutants.py FOLDER EVERY: one in EVERY of the wrong changes to the selected kernels.

Reads each FOLDER/*.src.mir and *.tgt.mir, and writes FOLDER/sources and FOLDER/targets.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

INSTRUCTION = re.compile(r"(?P<head>.*?\b(?P<opcode>[A-Z][A-Za-z0-9_]+) )"
                         r"(?P<operands>.*?)(?P<tail>(, implicit.*| :: .*)?)$")
ACCESS = re.compile(r"(GLOBAL|DS|S_LOAD)_")
FLOAT = re.compile(r"V_(?!CVT_[UI]|PK).*_F(16|32|64).*_e64|V_FMA_MIX")
BRANCHES = [("SCC1", "SCC0"), ("VCCNZ", "VCCZ")]
WRONG = "%9999"
ODD = 0x40543210  # As a float too: a small integer is a denormal, which may round to the right 0.


def functions(path: Path) -> dict[str, str]:
    return dict(re.findall(r"^name: +(\S+)\n(.*?)^\.\.\.", path.read_text(), re.M | re.S))


def with_operand(found: re.Match[str], index: int, operand: str) -> str:
    operands = found["operands"].split(", ")
    operands[index] = operand
    return found["head"] + ", ".join(operands) + found["tail"]


def phi_changes(found: re.Match[str], text: str) -> Iterator[str]:
    """Each operand that is defined becomes a constant that the kernel does not have."""
    operands = found["operands"].split(", ")
    wide = re.search(r":[sv]reg_64", found["head"])
    first = re.search(r"^ +%\d+:.*\n", text[text.index("body:"):], re.M)
    assert first
    constant = f"    {WRONG}:sreg_{64 if wide else 32} = S_MOV_B{64 if wide else 32} {ODD}\n"
    for index in range(0, len(operands), 2):
        if not re.search(rf"{operands[index]}:\w+ = IMPLICIT_DEF", text):
            changed = text.replace(found.string, with_operand(found, index, WRONG))
            yield changed.replace(first[0], constant + first[0], 1)


def changes(line: str, text: str) -> Iterator[tuple[str, str]]:
    found = INSTRUCTION.match(line)
    if not found:
        return
    opcode, operands = found["opcode"], found["operands"].split(", ")
    if opcode == "PHI":
        yield from (("phi", changed) for changed in phi_changes(found, text))
    if ACCESS.match(opcode):
        yield "offset", text.replace(line, with_operand(found, -2, str(int(operands[-2]) + 4)))
    if FLOAT.match(opcode):
        for index, operand in enumerate(operands):
            if operand.isdigit() and index < 2 * found["operands"].count("%"):
                changed = with_operand(found, index, str(int(operand) ^ 1))
                yield "modifier", text.replace(line, changed)
    for old, new in BRANCHES:
        if old in opcode:
            yield "branch", text.replace(line, line.replace(old, new))
    if opcode in ("SI_IF", "SI_IF_BREAK"):
        always = "$exec_lo" if ":sreg_32" in line else "$exec"
        yield "condition", text.replace(line, with_operand(found, 0, always))


def main() -> None:
    folder, every, count = Path(sys.argv[1]), int(sys.argv[2]), 0
    with open(folder / "sources", "w") as sources, open(folder / "targets", "w") as targets:
        for path in sorted(folder.glob("*.src.mir")):
            name = path.name.split(".")[0]
            source = functions(path)[name]
            target = functions(path.with_name(path.name.replace(".src.", ".tgt.")))[name]
            for number, line in enumerate(target.split("\n")):
                for kind, mutant in changes(line, target):
                    count += 1
                    if count % every == 0:
                        heading = f"---\nname: {name}.{kind}.{number}.{count}\n"
                        sources.write(f"{heading}{source}...\n")
                        targets.write(f"{heading}{mutant}...\n")


main()
