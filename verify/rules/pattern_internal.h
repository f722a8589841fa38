// One instance of a selection pattern as two functions for the checker: generic MIR for its source
// and machine instructions for its result.
//
// What the pattern's C++ computes is kept as terms over variables. Each variable is a register of
// the functions, and the checker gets the terms through PARAMETER instructions.
#ifndef GISELLE_VERIFY_RULES_PATTERN_INTERNAL_H
#define GISELLE_VERIFY_RULES_PATTERN_INTERNAL_H

#include "verify/rules/pattern_prove.h"

enum { MAX_RESULTS = 8, MAX_SPLITS = 32, DWORD = 32, EFFECT_BITS = 1024 };

typedef enum { SOURCE, TARGET } Side;

typedef struct {
  const Term *term;
  char *physical;    // The input that holds it, named last; NULL for an inner node of the source.
  bool is_uniform;   // In an SGPR, because something scalar reads it.
  bool is_constant;  // Known when the pattern is applied, so never poison.
  MirReg regs[3];    // One more than its register in the source, and in the target by bank.
  const Term *fixed; // NULL, or the constant that it is taken to be.
} Variable;

// A value of either side. It has a register, a term or both; an annotation of a node has neither.
typedef struct {
  const Term *term;
  MirReg reg;   // One more than its register, or 0.
  MirType type; // In the source.
  bool is_immediate;
} Operand;

typedef struct {
  const char *name;
  Operand operand;
} Binding;

// The first result of a node, for the counterexample.
typedef struct {
  const PatternNode *node;
  unsigned depth;
  Operand operand;
  const char *shown;
} Trace;

// What a PARAMETER instruction stands for.
typedef struct {
  const Term *term; // NULL for the instance's `condition`.
  VEC(Variable *) operands;
  bool is_test;
  const char *tester; // What a test of an inner node comes from.
  Trace *watched;     // If set, the instruction only reports its operand.
} Parameter;

// An operand of the result that holds a term.
typedef struct {
  MirOperand *operand;
  const Term *term;     // 64 bits.
  unsigned source_bits; // 0 unless the operand could be a register.
  bool has_halves;      // It takes the inline constants of 16 bits.
} Immediate;

typedef struct {
  const Term *holds;
  const char *fault;
} Requirement;

// Counts through the cases of the splits that an instance meets, like an odometer.
typedef struct {
  unsigned taken[MAX_SPLITS], sizes[MAX_SPLITS];
  unsigned count, position;
} Cases;

// The load, store or atomic of a source.
typedef struct {
  EventKind kind;
  const AtomicOperation *operation;
  Space space;
  unsigned bytes, align;
  const Term *policy; // The last operand of a buffer node, or zero.
  MirInstr *instr;
  Operand data;
  bool is_atomic;
  bool is_by_contract; // A complex pattern took its address apart.
  bool is_made;        // The result has an access too.
  bool has_components; // a format or a status
} SourceAccess;

typedef struct Instance {
  const RuleSet *set;
  PatternReader *reader;
  Map *parsed; // C++ text -> CxxCode, in `lasting`.
  Arena *arena, *lasting;
  TermGraph *graph;
  const Pattern *pattern;
  const Subtarget *subtarget;
  Cases *cases;
  bool opens_cases; // A contract's $case may be a variable.
  // NULL, or a refuted instance. Then this is its source alone, with the constants that were
  // watched and no PARAMETER, so that llc can select it.
  const struct Instance *shown;
  const char *bank;   // Of the source's registers.
  TermModel *watched; // See instance_watch.

  MirFunction *functions[2];
  VEC(Variable *) variables;
  VEC(Parameter) parameters;
  VEC(Binding) bindings;
  VEC(Trace) traces[2];
  VEC(Immediate) immediates;
  VEC(Requirement) requirements; // Of the constants, for the result to be well formed.
  SourceAccess *access;
  MirReg effects[2]; // One more than the registers of an $effect, or of what two atomics leave.
  Map constants;     // A constant node of the source -> its term.
  const Term *assumption; // The predicates hold.
  const Term *undefined;  // The C++ has undefined behaviour.
  Map *classes;
  const Term *condition; // What the checker is to assume in the run at hand.

  const char *inexact;     // Why no counterexample can be trusted, or NULL.
  const char *unsupported; // Why the instance could not be built, or NULL.
  const char *skeleton;    // A record to write that would lift either, or NULL.
  const char *ill_formed;  // Why the result is wrong whatever it computes, or NULL.
  unsigned depth;
  bool source_is_built, has_open_case, has_floats, multiplies;
  bool reads_features; // Of the subtarget, beyond its generation and wave size.
  bool matches_state;  // The source names a physical register.
} Instance;

// ---- pattern_instance.c

// These keep the first reason. instance_unsupported returns false.
bool instance_unsupported(Instance *instance, const char *format, ...) PRINTF_LIKE(2, 3);
void instance_inexact(Instance *instance, const char *format, ...) PRINTF_LIKE(2, 3);
void instance_ill_formed(Instance *instance, const char *format, ...) PRINTF_LIKE(2, 3);
// Which of `count` cases this instance is.
unsigned instance_split(Instance *instance, unsigned count);
// False once every case has been visited.
bool cases_advance(Cases *cases);

// A new input. `physical` is NULL, or the one register that holds it.
Variable *instance_input(Instance *instance, unsigned width, const char *physical);
// A constant for all of whose values the rule must hold.
const Term *instance_unknown(Instance *instance, unsigned width);
// NULL unless the term is a variable.
Variable *instance_variable(const Instance *instance, const Term *term);
// NULL for an annotation. The value of an inner node becomes a variable.
const Term *instance_term(Instance *instance, Operand *operand);
// Puts the inputs that the term reads in SGPRs.
void instance_make_uniform(Instance *instance, const Term *term);
bool instance_reads_inner_node(const Instance *instance, const Term *term);
// `tester` names what the condition comes from.
void instance_assume(Instance *instance, const Term *condition, const char *tester);
const Binding *instance_find_binding(const Instance *instance, const char *name);

MirInstr *instance_emit(Instance *instance, Side side, const char *opcode,
                        const MirOperand *operands, size_t count);
// Copies the input to `reg` at the start of the function.
void instance_copy_input(Instance *instance, Side side, const Variable *input, MirReg reg);
// Gives `reg` the value of the term. `poison` is NULL, or a variable whose poison it has as well.
void instance_compute(Instance *instance, Side side, MirReg reg, const Term *term,
                      const Term *poison);
// A constant, or else a parameter_immediate.
MirOperand instance_immediate(Instance *instance, Side side, const Term *term);

// Builds both functions, or the source alone if it is `shown`. False if that is unsupported.
bool instance_build(Instance *instance);
void instance_free(Instance *instance);
// From now on, each run gives the `model` the inputs and the traces the values that it replays.
void instance_watch(Instance *instance, TermModel *model);
Parameters instance_parameters(Instance *instance);
// A digit that depends on bits that are left open is a `?`.
const char *instance_value_text(Arena *arena, TermGraph *graph, Element value, unsigned width);

// ---- pattern_source.c, pattern_nodes.c, pattern_memory.c

// Each fills one operand per result of the node.
bool source_write(Instance *instance, const PatternNode *node, Operand *results);
// With no `operands`, only says whether the node has a meaning.
bool source_write_node(Instance *instance, const PatternNode *node, Operand *operands,
                       Operand *results);
// Fills results[0], even for a store.
bool source_write_access(Instance *instance, const PatternNode *node, Operand *operands,
                         Operand *results);

bool source_type_of(Instance *instance, const PatternNode *node, size_t result, MirType *type);
Operand source_new(Instance *instance, MirType type);
// The register of the operand, which is computed if it has only a term so far.
MirOperand source_use(Instance *instance, Operand operand);
// `result = opcode a, b`, where `b` may be NULL.
Operand source_apply(Instance *instance, const char *opcode, MirType type, Operand a,
                     const MirOperand *b);
// The same bits in another type, cut or extended by the opcode if the sizes differ.
Operand source_convert(Instance *instance, Operand operand, MirType type, const char *extension);
const Term *source_constant(Instance *instance, const PatternNode *node, unsigned width);
// Whether the node is an intrinsic whose child must be an immediate. Child 0 is its number.
bool source_takes_constant(const PatternNode *node, size_t child);
bool source_is_constant(const PatternNode *node);
bool source_is_access(Instance *instance, const PatternNode *node);

// ---- pattern_code.c

// False if only SelectionDAG can use the pattern.
bool code_is_in_gisel(const RuleSet *set, const Pattern *pattern);
// Assumes that a fragment's test holds of a node with this value and these operands.
void code_assume_fragment(Instance *instance, const TdRecord *fragment, const PatternNode *node,
                          Operand *value, Operand *operands);
bool code_apply_transform(Instance *instance, const TdRecord *transform, Operand operand,
                          const PatternNode *node, Operand *result);
// The value that a complex pattern matched, of any width if `width` is 0. It may fix some of
// `operands`, which start as variables.
const Term *code_apply_complex(Instance *instance, const PatternNode *complex, unsigned width,
                               Operand *operands, size_t count);

// ---- pattern_result.c

// Gives the register of each of the `count` results, in a class for the source's type.
bool result_write(Instance *instance, const Operand *sources, size_t count, MirReg *results);
// The operand in VGPRs.
MirReg result_register(Instance *instance, Operand operand, unsigned width);
// Fits the access of the result to the source's. Its cache policy, which the checker would refuse,
// is compared here and taken out of `operands`.
bool result_fit_access(Instance *instance, const TargetInstr *instr, const MemoryOpcode *opcode,
                       Operand *operands);

// ---- pattern_witness.c

// `checked` is the checker's counterexample, or NULL if the result is ill formed.
json_t *witness_describe(Instance *instance, const json_t *checked);

#endif
