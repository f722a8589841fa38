// What opcodes mean: `Semantics` records, checked once and then applied to terms.
// The language is described in docs/semantics.md. A loaded set is immutable and may be shared.
#ifndef GISELLE_VERIFY_SPEC_SEMANTICS_H
#define GISELLE_VERIFY_SPEC_SEMANTICS_H

#include <stdbool.h>
#include <stddef.h>

#include "core/isa/subtarget.h"
#include "core/tablegen/tablegen.h"
#include "verify/term/term.h"

// The file of embedded_semantics that declares the language. Read it after a target and before a
// user's file.
#define SEMANTICS_LANGUAGE_FILE "Semantics.td"

enum { SEMANTICS_FORMAT_VERSION = 1, SEMANTICS_MAX_INPUTS = 24, SEMANTICS_MAX_RESULTS = 8 };

typedef enum {
  // A value as one lane sees it: that lane's part of a VGPR, or all of an SGPR or immediate.
  PORT_VALUE,
  // The lane's own bit of a lane mask, one bit wide. As a result it is 0 in inactive lanes.
  PORT_LANE_BIT,
  // The same in all lanes, even in a vector instruction: readlane's result, mbcnt's whole mask.
  PORT_SCALAR,
} PortKind;

// A named input or result, without the dollar sign. The implicit ones are "scc", "vcc", "m0"
// and "exec".
typedef struct {
  const char *name;
  PortKind kind;
  unsigned bits;        // 0 if the record does not say: then width and kind are the operand's
  bool optional;        // a modifier that some layouts lack; it then reads as zero
  uint8_t element_bits; // if not 0, a constant stands for each element of that width
} SemanticsPort;

typedef struct SemanticsBody SemanticsBody;

// For generic opcodes, intrinsics and SelectionDAG nodes the ports are in operand order, without
// the intrinsic's name. For machine instructions they go by the instruction's operand names. An
// immediate operand that is no input must be zero, or else the instruction is not modelled.
typedef struct {
  const char *opcode; // "V_ADD_U32_e64", "G_AMDGPU_FFBH_U32", "llvm.amdgcn.perm", "AMDGPUISD::PERM"
  const SemanticsPort *inputs;
  size_t input_count;
  const SemanticsPort *results; // without `Outs`: $scc, $vcc, each $...dst..., each unread name
  size_t result_count;
  bool cross_lane;     // needs SemanticsWave
  bool whole_wave;     // and its `function`
  bool reads_features; // so it may differ within a generation
  bool has_floats;     // needs Floats
  const SemanticsBody *body;
} Semantics;

typedef struct SemanticsSet SemanticsSet;

// ---- Loading

SemanticsSet *semantics_new(void);
// The built-in records, which need no target.
SemanticsSet *semantics_load_builtin(Diagnostics *diagnostics);
// Adds the Semantics records of `records`, which may be freed afterwards. They replace built-in
// ones of the same opcode. False after reporting located errors.
bool semantics_add_records(SemanticsSet *set, const TdRecords *records, Diagnostics *diagnostics);
void semantics_free(SemanticsSet *set);

// NULL if the opcode has no record.
const Semantics *semantics_find(const SemanticsSet *set, const char *opcode);
size_t semantics_count(const SemanticsSet *set);
const Semantics *semantics_at(const SemanticsSet *set, size_t index);
// The position of the named input, or -1.
int semantics_input_index(const Semantics *semantics, const char *name);
// Changes whenever the record's meaning may have: for cache keys.
uint64_t semantics_hash(const Semantics *semantics);

// A record, with `to` in place of `from` at the start of its ports' names.
typedef struct {
  const Semantics *semantics;
  const char *from, *to; // NULL to rename none
  unsigned bits;         // of the inputs whose width it leaves open
} SemanticsStep;

// The steps in turn, each reading by name the results of those before it. The results are those
// that name a register. NULL if the steps do not fit together.
const Semantics *semantics_compose(Arena *arena, const char *opcode, const SemanticsStep *steps,
                                   size_t count);

enum { SEMANTICS_ERROR_SIZE = 200 };

// The widths of the results, given those of the inputs. False if they do not fit the record.
bool semantics_result_widths(const Semantics *semantics, const unsigned *input_widths,
                             unsigned *result_widths, char error[SEMANTICS_ERROR_SIZE]);

// ---- Applying

// The rest of the wave, as the lane being computed sees it. `input` indexes Semantics.inputs.
typedef struct {
  void *context;
  const Term *exec; // as wide as the wave
  const Term *lane; // this lane's number, 32 bits
  // The input in another lane, active or not. `lane` is 32 bits wide and below the wave size.
  const Term *(*read_lane)(void *context, size_t input, const Term *lane);
  // The input in the lowest active lane.
  const Term *(*read_first_lane)(void *context, size_t input);
  // An unknown function of `shared` in every lane, and of `own` in this one.
  const Term *(*function)(void *context, const char *name, unsigned width, const Term *shared,
                          const Term *own);
} SemanticsWave;

typedef struct {
  TermGraph *graph;
  const Subtarget *subtarget;
  // One for each of Semantics.inputs; NULL for an optional one that is absent. A term wider than
  // its port is truncated, so pass whole registers, and immediates sign-extended to 64 bits.
  // Where the port's `bits` is 0, pass the operand at its own width, and 1 bit of a lane mask.
  const Term *inputs[SEMANTICS_MAX_INPUTS];
  const SemanticsWave *wave; // may be NULL unless the record is cross_lane
  bool traces_uses;          // see SemanticsOutcome.uses
  // Makes the variables for unspecified bits. If NULL, term_fresh does.
  const Term *(*unspecified)(void *context, unsigned width, bool disputed);
  void *context;
  struct Floats *floats; // NULL if floating point is not modelled
} SemanticsCall;

// Unspecified bits are new variables, and a proof must hold for all their values. There are two
// sorts. Bits that the hardware leaves as they were may appear in a counterexample. Where the
// sources on an instruction disagree, `disputed` holds, and a counterexample that needs it to
// hold makes the verdict `unknown`. A result may be narrower than its register, whose other bits
// are then unspecified in the first sense. An intrinsic's may be wider than its type: truncate it.
typedef struct {
  const Term *results[SEMANTICS_MAX_RESULTS]; // one for each of Semantics.results
  const Term *poison;       // NULL, or when the results are poison although no input is
  const Term *unknown;      // NULL, or when it may have any effect at all
  const char *unknown_case; // what that case is; lives as long as the set
  const Term *disputed;     // NULL, or when a result is disputed
  const Term *fact;         // NULL, or the variable for a disputed fact, which is named after it
  const char *dispute;      // what is disputed; lives as long as the set
  // With `traces_uses`, when a result depends on an input in this lane, and on any in another lane.
  // An `ite` depends only on the operand that it selects. NULL is never.
  const Term *uses[SEMANTICS_MAX_INPUTS], *uses_other_lanes;
  char error[SEMANTICS_ERROR_SIZE]; // why the call failed
} SemanticsOutcome;

// False if these operands are not modelled or their widths do not fit the record: the verdict is
// `unsupported`, and `error` says why.
bool semantics_apply(const Semantics *semantics, const SemanticsCall *call,
                     SemanticsOutcome *outcome);
// Copies of `element`, side by side.
const Term *semantics_repeat(TermGraph *graph, const Term *element, unsigned width);
// The named result, or NULL.
const Term *semantics_result(const Semantics *semantics, const SemanticsOutcome *outcome,
                             const char *name);

#endif
