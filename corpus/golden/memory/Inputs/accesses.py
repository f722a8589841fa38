"""Prints LLVM IR with a function for each kind of access in each address space."""
from collections.abc import Iterator

SPACES = {"flat": 0, "global": 1, "local": 3, "private": 5}
TYPES = {"i32": 4, "i64": 8, "<3 x i32>": 16, "<4 x i32>": 16}
ATOMICS = "xchg add sub and or xor min max umin umax uinc_wrap udec_wrap".split()
Case = tuple[str, str, str, str]  # name, result, parameter, body


def plain(pointer: str) -> Iterator[Case]:
    for index, (kind, align) in enumerate(TYPES.items()):
        yield f"load{index}", kind, "i32", f"%r = load {kind}, {pointer}, align {align}"
        yield f"store{index}", "void", kind, f"store {kind} %v, {pointer}, align {align}"
    yield "load_pair", "i64", "i32", f"%r = load i64, {pointer}, align 4"
    yield "store_pair", "void", "i64", f"store i64 %v, {pointer}, align 4"
    for kind in ("i8", "i16"):
        for how in ("zext", "sext"):
            yield (f"{how}_{kind}", "i32", "i32",
                   f"%n = load {kind}, {pointer}\n%r = {how} {kind} %n to i32")
        yield (f"store_{kind}", "void", "i32",
               f"%n = trunc i32 %v to {kind}\nstore {kind} %n, {pointer}")
    yield "volatile", "i32", "i32", f"%r = load volatile i32, {pointer}"


def atomic(pointer: str) -> Iterator[Case]:
    order = 'syncscope("agent") monotonic'
    hint = ", !noalias.addrspace !0, !amdgpu.no.fine.grained.memory !{}"
    for index, name in enumerate(ATOMICS):
        kind = "i64" if index % 3 == 2 else "i32"
        result = "void" if index % 4 == 1 else kind
        yield name, result, kind, f"%r = atomicrmw {name} {pointer}, {kind} %v {order}{hint}"
    yield ("cmpxchg", "i32", "i32", f"%c = cmpxchg {pointer}, i32 7, i32 %v {order} monotonic\n"
           "%r = extractvalue {i32, i1} %c, 0")


def buffers() -> Iterator[Case]:
    places = {"raw": "i32 %v, i32 %s", "struct": "i32 %v, i32 %o, i32 0"}
    for kind, place in places.items():
        start = "%o = add i32 %v, 48\n%s = call i32 @llvm.amdgcn.readfirstlane(i32 %v)\n"
        name = f"@llvm.amdgcn.{kind}.ptr.buffer"
        rest = f"ptr addrspace(8) %p, {place}, i32 0)"
        yield f"{kind}_load", "i64", "i32", f"{start}%r = call i64 {name}.load.i64({rest}"
        yield (f"{kind}_byte", "i32", "i32",
               f"{start}%n = call i8 {name}.load.i8({rest}\n%r = sext i8 %n to i32")
        yield f"{kind}_store", "void", "i32", f"{start}call void {name}.store.i32(i32 5, {rest}"
        yield (f"{kind}_cmpswap", "i32", "i32",
               f"{start}%r = call i32 {name}.atomic.cmpswap.i32(i32 5, i32 6, {rest}")
    yield ("scalar", "i32", "i32", "%i = ptrtoint ptr addrspace(8) %p to i128\n"
           "%d = bitcast i128 %i to <4 x i32>\n"
           "%r = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %d, i32 48, i32 0)")


def emit(space: str, number: int, case: Case, passing: str = "") -> None:
    name, result, parameter, body = case
    step = f"%q = getelementptr inbounds nuw i8, ptr addrspace({number}) %p, i32 48\n"
    print(f"define {result} @{space}_{name}(ptr addrspace({number}) {passing} %p, {parameter} %v)",
          f"{{\n{step if '%q' in body else ''}{body}",
          "\nret void\n}" if result == "void" else f"\nret {result} %r\n}}")


def main() -> None:
    for space, number in SPACES.items():
        pointer = f"ptr addrspace({number}) %q"
        for case in [*plain(pointer), *(atomic(pointer) if space != "private" else [])]:
            emit(space, number, case)
    for case in plain("ptr addrspace(1) %q"):
        emit("uniform", 1, case, "inreg")
    for case in plain("ptr addrspace(4) %q"):
        if case[0].startswith("load"):
            emit("constant", 4, case, "inreg")
    for case in buffers():
        emit("buffer", 8, case, "inreg")
    print("!0 = !{i32 5, i32 6}")


main()
