"""lit configuration. `--param build=DIR` picks the build to test."""

import os
import shlex
from pathlib import Path
from typing import Any

import lit.formats

# lit runs this file with both already defined.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

corpus = Path(__file__).resolve().parent
root = corpus.parent
build = Path(lit_config.params.get("build", root / "build")).resolve()
llvm = Path(os.environ.get("GISELLE_LLVM_PREFIX", "/usr/lib/llvm-22"))

config.name = "giselle"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mir", ".td", ".test"]
config.excludes = ["Inputs", "seeds", "examples"]
config.test_source_root = str(corpus)
config.test_exec_root = str(build / "lit")

config.environment["PATH"] = os.pathsep.join(
    [str(build), os.environ["PATH"], str(llvm / "bin")]
)
config.environment["XDG_CACHE_HOME"] = str(build / "lit" / "cache")
# A sanitizer's default status of 1 would pass for "refuted".
config.environment["ASAN_OPTIONS"] = "exitcode=99:malloc_context_size=6:quarantine_size_mb=32"
config.environment["UBSAN_OPTIONS"] = "exitcode=99:print_stacktrace=1"


def substitute(name: str, path: Path) -> None:
    config.substitutions.append((name, shlex.quote(str(path))))


def offer(feature: str, name: str, variable: str, below: str = "") -> None:
    """Material from outside the checkout. Tests that need it are skipped without it."""
    if os.environ.get(variable):
        config.available_features.add(feature)
        substitute(name, Path(os.environ[variable]).resolve() / below)
    else:
        lit_config.note(f"{variable} is unset: tests that require '{feature}' are skipped")


offer("shared", "%shared", "GISELLE_SHARED")
offer("llvm-tests", "%llvm_tests", "GISELLE_LLVM_TESTS", "test")
offer("llvm-tree", "%llvm_tree", "GISELLE_LLVM_TREE")
offer("tinygrad", "%tinygrad", "GISELLE_TINYGRAD")
substitute("%llvm_include", llvm / "include")
substitute("%exits", corpus / "Inputs" / "exits")
substitute("%root", root)
substitute("%build", build)

config.available_features.add("sanitizers" if lit_config.params.get("sanitizers") else "release")
if list(build.glob("giselle-fuzz-*")):
    config.available_features.add("fuzz-targets")
