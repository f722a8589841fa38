// Seeded, well-typed generic MIR: one block of integer code. See docs/fuzzing.md.
#ifndef GISELLE_FUZZ_GENERATE_H
#define GISELLE_FUZZ_GENERATE_H

#include "core/amdgpu/subtarget.h"
#include "core/mir/mir.h"
#include "core/support/random.h"

typedef enum {
  STAGE_GENERIC, // No register banks, any type: input for the combiners and the legalizer.
  STAGE_BANKED,  // Legal on the subtarget, with register banks: input for instruction-select.
} Stage;

// What a function may hold, beside the copies, constants and conversions that join operations.
#define GENERATE_FAMILIES(FAMILY)                                                                  \
  FAMILY(ADD, "add")             /* add and sub, with and without carries */                       \
  FAMILY(SATURATE, "saturate")   /* saturating add and sub */                                      \
  FAMILY(MUL, "mul")             /* mul, mulh, mad_64_32 */                                        \
  FAMILY(LOGIC, "logic")         /* and, or, xor */                                                \
  FAMILY(SHIFT, "shift")         /* shifts, funnel shifts, rotates */                              \
  FAMILY(MINMAX, "minmax")       /* min, max, abs, med3 */                                         \
  FAMILY(COMPARE, "compare")     /* icmp, select */                                                \
  FAMILY(EXTEND, "extend")       /* extensions, truncation, sext_inreg */                          \
  FAMILY(BITFIELD, "bitfield")   /* ubfx, sbfx */                                                  \
  FAMILY(BITS, "bits")           /* bit counts, bswap, bitreverse */                               \
  FAMILY(MERGE, "merge")         /* merge, unmerge, build_vector, bitcast */                       \
  FAMILY(POINTER, "pointer")     /* ptr_add, and the pointer types */                              \
  FAMILY(UNDEF, "undef")         /* freeze, implicit_def */                                        \
  FAMILY(LOWERED, "lowered")     /* overflow forms, shlsat, ptrmask */                             \
  FAMILY(DIVIDE, "divide")       /* division and remainder */                                      \
  FAMILY(VECTOR, "vector")       /* insert, extract, shuffle */                                    \
  FAMILY(INTRINSIC, "intrinsic") /* mul24, bfe, perm, sad, dot and their like */                   \
  FAMILY(WAVE, "wave")           /* ballot, readfirstlane, mbcnt */                                \
  FAMILY(POISON, "poison")       /* nuw and the other flags; amounts beyond their limits */        \
  FAMILY(ODD, "odd-types")       /* s8, s24, s48, s128, more vector types */

#define FAMILY_INDEX(id, name) FAMILY_INDEX_##id,
enum { GENERATE_FAMILIES(FAMILY_INDEX) FAMILY_COUNT };
#define FAMILY_BIT(id, name) FAMILY_##id = 1 << FAMILY_INDEX_##id,
enum {
  GENERATE_FAMILIES(FAMILY_BIT) FAMILIES_ALL = (1 << FAMILY_COUNT) - 1,
  FAMILIES_SELECTOR = (FAMILY_UNDEF << 1) - 1, // What the built-in selector handles.
  FAMILIES_MUL_CARRY = FAMILY_MUL | FAMILY_ADD,
};

// Reads "logic,shift". The sets are "all", "selector" and "mul-carry"; "no-NAME" takes one away.
bool families_parse(const char *list, uint32_t *families, Diagnostics *diagnostics);

// Immutable, so threads may share one.
typedef struct Generator Generator;

// The subtarget must outlive the generator.
Generator *generator_new(const Subtarget *subtarget, Stage stage, uint32_t families);
void generator_free(Generator *generator);
// False if the families have no operation at this stage on this subtarget.
bool generator_has_operations(const Generator *generator);

enum { GENERATE_MAX_SIZE = 1000000 };

// A function of about `size` instructions beside the copies of its inputs, ending in an S_ENDPGM
// that observes its results. The caller frees it with mir_function_free.
MirFunction *generate_function(const Generator *generator, Random *random, const char *name,
                               unsigned size);

#endif
