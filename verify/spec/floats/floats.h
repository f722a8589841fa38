// Floating-point operations as a function's mode and an instruction's flags make them. Generic
// opcodes and Semantics records share them. See docs/floating-point.md.
#ifndef GISELLE_VERIFY_SPEC_FLOATS_H
#define GISELLE_VERIFY_SPEC_FLOATS_H

#include "core/isa/subtarget.h"
#include "core/mir/mir.h"
#include "verify/spec/value.h"

// Conditions, so that a rule can be proved for every mode at once.
typedef struct {
  const Term *ieee, *dx10_clamp;
  const Term *flushes_inputs[2], *flushes_results[2]; // [1] is for 32 bits, [0] for 16 and 64
  bool is_dynamic;                                    // see floats_open_dynamic_mode
} FloatMode;

static inline bool floats_same_mode(const FloatMode *a, const FloatMode *b) {
  return memcmp(a, b, offsetof(FloatMode, is_dynamic)) == 0;
}

// A source may leave its choices to the target: it then does as an instruction would, and takes
// what is left unspecified from the target's operation on the same bits. That is one of the things
// that it may do, so a proof stands. Both sides are mostly one term then, and nothing has to be
// guessed. After floats_list_target, the source also fuses and expands as the target does.
typedef enum { FOLLOWS_NOTHING, FOLLOWS_GENERIC, FOLLOWS_MACHINE } Following;

enum { FLOATS_WHOLE_WAVE = 1 };

// One side of a proof.
typedef struct Floats {
  TermGraph *graph;
  Arena *arena;
  Generation generation;
  FloatMode mode, own_mode; // now, and that of the function
  uint32_t function_flags;  // what its attributes add to every generic operation
  bool is_target, awaits_legalizer;
  bool source_chooses; // a result that flags let a pass rewrite is the source's to choose
  Following follows;
  // NULL, or the unspecified bits that following shares: one table for both functions of a proof,
  // empty at first. Like an input register, an entry is made by whichever function asks for it
  // first.
  Map *shared;
  // Bits for the source to choose. `beside` is NULL, or what they replace where it is poison.
  const Term *(*choose)(void *context, unsigned width, const Element *beside);
  // Notes that a refutation must hold for every value of the bits, which matter only where they
  // are poison.
  void (*leave_unspecified)(void *context, Element unspecified, const char *what);
  const Term *(*fresh)(void *context, unsigned width);
  // NULL, or a number that tells apart the sets of lanes for which `fresh` makes variables. It is
  // FLOATS_WHOLE_WAVE for the whole wave, whose variables are those of term_fresh.
  unsigned (*lanes)(void *context);
  void *context;

  // Of the instruction in hand: see floats_begin.
  const MirInstr *instr; // NULL in a pattern
  bool is_machine, has_computed;
  uint32_t flags;           // MirInstr's; none for a machine instruction
  float ulps;               // as in MirInstr
  struct FloatTrial *trial; // NULL unless an expansion is being tried
  const Term *poison;       // NULL, or when its flags or operands make it poison

  // Of all so far.
  const char *licence;     // a fast-math flag that permits more than is modelled
  const char *approximate; // an operation whose value is not known
  const Term *scales; // NULL, or when a division scales its operands, in a way that is not known
  bool has_unknown;   // a result may be any value
  bool assumes_expansions; // that the usual sequences for division and the like are right
  Map results;
  Map unknowns; // a term -> one more than whether it depends on such a result
  VEC(const struct FloatRecord *) records; // of a target
  Map carried; // a value -> the flags of the instructions that compute it
} Floats;

enum {
  FLOATS_VALUE_FLAGS = MIR_NNAN | MIR_NINF | MIR_NSZ,
  FLOATS_FAST_MATH = FLOATS_VALUE_FLAGS | MIR_ARCP | MIR_CONTRACT | MIR_AFN | MIR_REASSOC,
};

// Once, when `mode` is set.
void floats_enter(Floats *floats, const MirFunction *function);
// Before each instruction that computes with floats or has one of FLOATS_FAST_MATH.
void floats_begin(Floats *floats, const MirInstr *instr);
// A result of the instruction in hand, whatever its opcode, with the instruction's flags applied.
// `has_type` says that its register has a type, and that `value` has that shape.
Value floats_flag_result(Floats *floats, Value value, bool has_type);

// Each is NULL or a reason.
typedef struct {
  const char *unsupported; // the functions cannot be compared
  const char *doubt;       // a counterexample counts, but a proof does not
} FloatsComparison;

// Compares two finished executions, both in the source's mode. `source` and `target` are NULL if
// the function needed none. Flags are promises to later passes, so they mean nothing if `is_final`.
FloatsComparison floats_compare(const MirFunction *source_function, const Floats *source,
                                const MirFunction *target_function, const Floats *target,
                                bool is_final);

// A result with unspecified bits. Floats.results leads to it from its magnitude.
typedef struct {
  const Term *bits, *plain; // equal, or both NaNs
  const Term *nan;          // what `bits` is where it is a NaN
  const Term *wish;         // the variable that says which NaN, or NULL
  // `plain` is the first option, unless bit i of the variable `pick` asks for option i + 1. One
  // more bit may flip the sign of a zero. `pick` is NULL if there is nothing to pick.
  const Term *pick;
  const Term **options;
  unsigned option_count;
  const Term *may_signal;
  bool is_quiet_in_ieee;
  const Term *factors[2];   // NULL unless it is a product that may be fused
  bool holds_product;       // such a product that was widened, or a sum that has one in it
  const Term *summands[2];  // NULL unless it is a sum that may be reassociated
  const Term *radicand;     // NULL unless it is a root
  bool is_loose;            // a root that may be fused with a division
  bool is_fusable;          // a multiply-add, or a sum that may become one
  bool adds_one;            // a sum with 1 or -1
  bool is_loosely_narrowed; // under `contract`
} FloatResult;

// The result that `a` is but for its sign, or NULL.
const FloatResult *floats_result(const Floats *floats, const Term *a);

// Enters in a new table for Floats.shared what an earlier execution of the target has computed from
// the same inputs. `target` may be NULL. It only guides the source's choices.
void floats_list_target(Arena *arena, Map *shared, const Floats *target);

// Unspecified bits about `subject`, which matter only where it is poison. A target gets the same
// ones as a source that follows it.
const Term *floats_leave_unsettled(Floats *floats, unsigned width, Element subject,
                                   const char *what);

// `results` holds the quotient and the remainder of two integers. A source that follows replaces
// them by the sequence that its target has for them, if any. It adds to `floats->poison`, which
// must be set, a condition that is assumed never to hold.
void floats_follow_division(Floats *floats, bool is_signed, const Term *a, const Term *b,
                            const Term **results);

// The mode of `function`, whose unstated parts are those of `fallback`, which may be NULL.
FloatMode floats_mode_of(TermGraph *graph, Generation generation, const MirFunction *function,
                         const MirFunction *fallback);
FloatMode floats_any_mode(TermGraph *graph, Generation generation);
// Makes variables of the denormal bits that the function's attributes call `dynamic`.
void floats_open_dynamic_mode(TermGraph *graph, const MirFunction *function, FloatMode *mode);
// Makes floats_mode_of answer with floats_any_mode.
void floats_leave_mode_open(MirFunction *function);

typedef struct FloatOperation FloatOperation;

// By its name in Semantics records, such as "fp_add"; NULL if there is none.
const FloatOperation *floats_find(const char *name);
// The width of the result, or 0 if the widths do not fit. `asked` counts for conversions only.
unsigned floats_result_width(const FloatOperation *operation, const unsigned *widths,
                             unsigned asked);
// The widths must fit. `text` names the function of fp_approximate and fp_opaque.
const Term *floats_apply(Floats *floats, const FloatOperation *operation, const Term *const *args,
                         unsigned width, const char *text);

#endif
