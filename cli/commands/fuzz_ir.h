// What a campaign needs of LLVM IR: whole pipelines as a compiler under test, and seeds.
#ifndef GISELLE_CLI_FUZZ_IR_H
#define GISELLE_CLI_FUZZ_IR_H

#include "cli/compiler/llc_compiler.h"

// Lets a result of llc_compiler compile LLVM IR, and finds the other versions of llc.
void compiler_add_ir(Arena *arena, Compiler *compiler);

typedef struct {
  Arena arena;
  VEC(const MirFunction *) functions; // Generic.
  StringVec paths;                    // For each of them, the one that was given.
} Seeds;

// Each path is a file of MIR or LLVM IR, or a folder of them. False after an error.
bool seeds_read(Seeds *seeds, StringVec paths, const Llc *llc, Diagnostics *diagnostics);
void seeds_free(Seeds *seeds);

#endif
