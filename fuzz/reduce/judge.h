// Decides whether the compiler under test got a function wrong, and in what way.
#ifndef GISELLE_FUZZ_JUDGE_H
#define GISELLE_FUZZ_JUDGE_H

#include "fuzz/reduce/compiler.h"
#include "verify/refine/refine.h"

// One thread's means of judging.
typedef struct {
  const Compiler *compiler;
  Refiner *refiner;
  Refiner *examiner;              // For judge_examine, which can afford longer proofs.
  Refiner *brief;                 // For LLVM IR, whose proofs must be cut short by the clock.
  Refiner *runner;                // For runs of LLVM IR, which give up if they need a real proof.
  const Checker *checker;         // For LLVM IR.
  Text *reason;                   // Optional: replaced by why a function is unsupported.
  bool (*stopped)(void *context); // Optional: asked before each long step.
  void *context;
  bool has_cause; // To doubt the function: a proof of LLVM IR then gets all of `brief`'s time.
} Judge;

static inline bool judge_stopped(const Judge *judge) {
  return judge->stopped && judge->stopped(judge->context);
}

enum { SYMPTOM_SIZE = 200 };

// Two failures with equal symptoms may have the same cause; with different ones, they do not.
typedef struct {
  FaultKind kind;
  char text[SYMPTOM_SIZE]; // The message without names and numbers. Empty for a miscompile.
  bool needs_prover;       // Samples do not show it.
  bool needs_printer;      // Only the run to assembly shows it.
  bool needs_confirming;   // A smaller function may only seem to have it.
  bool needs_effort;       // With no fault: the prover ran out of it.
} Symptom;

static inline bool symptom_equal(const Symptom *a, const Symptom *b) {
  return a->kind == b->kind && string_equal(a->text, b->text);
}
const char *fault_name(FaultKind kind);
// Whether the instruction that a message quotes says more of the fault than its source does.
static inline bool message_blames_opcode(FaultKind kind, const char *message) {
  return kind == FAULT_ILL_FORMED || strstr(message, "constant bus");
}
// The first word of an instruction's text, or of a message about one, that is an opcode.
void text_append_opcode(Text *out, const char *instruction);

typedef enum {
  JUDGED_DECLINED,
  JUDGED_UNSUPPORTED,
  JUDGED_SAME,
  JUDGED_PROVED,
  JUDGED_WRONG
} Judged;

// Compares on samples and, with `prove`, goes on to the prover. Sets `symptom` if it is wrong.
Judged judge_compiled(const Judge *judge, const Setting *setting, const MirFunction *source,
                      const Compiled *compiled, bool prove, Symptom *symptom);

// Everything about one run of the compiler on one function.
typedef struct {
  Symptom symptom;     // FAULT_NONE unless it is confirmed: a counterexample has been replayed.
  MirFunction *target; // Or NULL.
  MirFunction *source; // For LLVM IR, its translation; or NULL.
  Result result;       // Its commands name src.mir and tgt.mir.
  char *log;           // Or NULL.
  WrongPass wrong;     // Once a pipeline has been bisected.
} Examination;

Examination judge_examine(const Judge *judge, const Setting *setting, const MirFunction *source,
                          bool patient);
// Whether it has found a fault that can be reported.
bool examination_holds(const Examination *examination, const Setting *setting);
void examination_free(Examination *examination);
// Whether an examination of this output would hold.
bool judge_confirms(const Judge *judge, const Setting *setting, const MirFunction *source,
                    const Compiled *compiled);

#endif
