// Seeded, well-typed generic MIR: integers, floats and memory. See docs/generator.md.
#ifndef GISELLE_FUZZ_GENERATE_H
#define GISELLE_FUZZ_GENERATE_H

#include "core/isa/subtarget.h"
#include "core/mir/mir.h"
#include "core/support/random.h"

typedef enum {
  STAGE_GENERIC, // No register banks, any type: input for the combiners and the legalizer.
  STAGE_BANKED,  // Legal on the subtarget, with register banks: input for instruction-select.
  STAGE_IR,      // Generic, and only what LLVM IR can say: for ir_program.h.
  STAGE_COUNT
} Stage;

// What a function may hold, beside the copies, constants and conversions that join operations.
#define GENERATE_FAMILIES(FAMILY)                                                                  \
  FAMILY(ADD, "add")                 /* add and sub, with and without carries */                   \
  FAMILY(SATURATE, "saturate")       /* saturating add and sub */                                  \
  FAMILY(MUL, "mul")                 /* mul, mulh, mad_64_32 */                                    \
  FAMILY(LOGIC, "logic")             /* and, or, xor */                                            \
  FAMILY(SHIFT, "shift")             /* shifts, funnel shifts, rotates */                          \
  FAMILY(MINMAX, "minmax")           /* min, max, abs, med3 */                                     \
  FAMILY(COMPARE, "compare")         /* icmp, select */                                            \
  FAMILY(EXTEND, "extend")           /* extensions, truncation, sext_inreg */                      \
  FAMILY(BITFIELD, "bitfield")       /* ubfx, sbfx */                                              \
  FAMILY(BITS, "bits")               /* bit counts, bswap, bitreverse */                           \
  FAMILY(MERGE, "merge")             /* merge, unmerge, build_vector, bitcast */                   \
  FAMILY(POINTER, "pointer")         /* ptr_add, and the pointer types */                          \
  FAMILY(UNDEF, "undef")             /* freeze, implicit_def */                                    \
  FAMILY(LOWERED, "lowered")         /* overflow forms, shlsat, ptrmask */                         \
  FAMILY(DIVIDE, "divide")           /* division and remainder */                                  \
  FAMILY(VECTOR, "vector")           /* insert, extract, shuffle */                                \
  FAMILY(INTRINSIC, "intrinsic")     /* mul24, bfe, perm, sad, dot and their like */               \
  FAMILY(WAVE, "wave")               /* ballot, readfirstlane, mbcnt */                            \
  FAMILY(POISON, "poison")           /* nuw and the other flags; amounts beyond their limits */    \
  FAMILY(ODD, "odd-types")           /* s8, s24, s48, s128, more vector types */                   \
  FAMILY(RARE, "rare")               /* integer operations that llc seldom meets */                \
  FAMILY(FLOAT_ARITH, "float-arith") /* add, mul, fma, neg, abs, canonicalize */                   \
  FAMILY(FLOAT_CONVERT, "float-convert") /* conversions and rounding */                            \
  FAMILY(FLOAT_COMPARE, "float-compare") /* fcmp, class, min, max, med3, clamp */                  \
  FAMILY(APPROXIMATE, "approximate")     /* rcp, sqrt, division and their like */                  \
  FAMILY(FAST_MATH, "fast-math")         /* nnan and the other flags */                            \
  FAMILY(MODES, "modes")                 /* ieee, dx10-clamp and denormal modes */                 \
  FAMILY(LOAD_STORE, "load-store")       /* loads and stores */                                    \
  FAMILY(ATOMIC, "atomic")               /* atomics and fences */                                  \
  FAMILY(CONTROL_FLOW, "control-flow")   /* triangles, diamonds and loops */                       \
  FAMILY(EFFECT, "effect")               /* buffers, exports, messages, barriers, clocks */

#define FAMILY_INDEX(id, name) FAMILY_INDEX_##id,
enum { GENERATE_FAMILIES(FAMILY_INDEX) FAMILY_COUNT };
#define FAMILY_BIT(id, name) FAMILY_##id = 1 << FAMILY_INDEX_##id,
enum {
  GENERATE_FAMILIES(FAMILY_BIT) FAMILIES_ALL = (1U << FAMILY_COUNT) - 1,
  FAMILIES_SELECTOR = (FAMILY_UNDEF << 1) - 1, // What the built-in selector handles.
  FAMILIES_MUL_CARRY = FAMILY_MUL | FAMILY_ADD,
  FAMILIES_INTEGER = (FAMILY_ODD << 1) - 1,
  FAMILIES_FLOAT = (FAMILY_MODES << 1) - FAMILY_FLOAT_ARITH,
  FAMILIES_MEMORY = FAMILY_LOAD_STORE | FAMILY_ATOMIC,
};

// Reads "logic,shift". There are sets, such as "all" and "float"; "no-NAME" takes one away.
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
