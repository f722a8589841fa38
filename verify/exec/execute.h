// Symbolic execution of one function: its final state, its effects, when it is undefined, and what
// it leaves unspecified.
#ifndef GISELLE_VERIFY_EXEC_EXECUTE_H
#define GISELLE_VERIFY_EXEC_EXECUTE_H

#include "core/isa/subtarget.h"
#include "core/mir/mir.h"
#include "verify/exec/parameters.h"
#include "verify/exec/wave/wave.h"
#include "verify/spec/floats/floats.h"
#include "verify/spec/machine.h"

// How a value varies over the lanes. An instruction's results vary as much as its operands do.
typedef enum {
  SPREAD_UNIFORM,
  SPREAD_LOOSE, // only in bits that were left unspecified
  SPREAD_DIVERGENT,
} Spread;

// What a register holds in the whole wave.
typedef struct {
  const Value *lanes; // one if uniform, else one for each modelled lane
  Spread spread;
  bool is_lane_bits; // a lane mask, held as one bit in each lane
  bool from_mask;    // computed from a lane mask by scalar instructions
  const Term *exec;  // for lane bits: the lanes that computed them, or NULL for those running now
} Lanes;

static inline Value lanes_at(Lanes content, unsigned lane) {
  return content.lanes[content.spread == SPREAD_UNIFORM ? 0 : lane];
}

typedef struct {
  MirOperand operand;
  Lanes content;
} Write;

// When an instruction runs. All blocks are executed in turn on one state, each under its predicate.
typedef struct {
  Guard path;         // the wave comes here
  Guard any;          // and has an active lane
  const Guard *lanes; // and this lane is active, for each modelled lane
  const Term *exec;
} Predicate;

// One instruction, executed.
typedef struct {
  const MirInstr *instr;
  Predicate when;
  VEC(Write) writes;
  VEC(uint32_t) reads; // the steps that wrote what it read
  bool is_hidden;      // the copy of an operand for a phi
} Step;

enum { NO_STEP = UINT32_MAX };

typedef enum { HOME_ANY, HOME_SCALAR, HOME_VECTOR } Home;

// What an operand's register, class, bank, type and subregister say about it.
typedef struct {
  Home home;
  Shape shape;       // of the type; the width is 0 if there is none
  unsigned width;    // of the register or subregister; that of the type if there is no class
  unsigned offset;   // of the subregister
  unsigned whole;    // the width of the register that holds the subregister
  bool is_condition; // one bit in each lane, in a lane mask
  bool is_physical;
  PhysRegister physical;
} Place;

// An operand of a return or of S_NOP, as it was read.
typedef struct {
  const MirOperand *operand;
  Place place;
  Lanes content;
  uint32_t step; // the one that wrote it, or NO_STEP
} Operand;

// An instruction that hands values to whoever is watching, or the end of a last block.
typedef struct {
  const MirInstr *instr; // NULL where a block ends without one
  unsigned traits;
  bool is_exit;
  Predicate when;
  VEC(Operand) operands;
  uint32_t explicit_count; // of those
} Use;

// Bits that an instruction leaves unspecified.
typedef struct {
  const Term *var;     // for a dispute, an uninterpreted function of the operands
  Element beside;      // what they extend or replace; `bits` is NULL if nothing
  const char *dispute; // not NULL when they are unspecified because the sources on the ISA disagree
  const Term *earlier; // NULL, or what the first use of this undefined value saw
  uint32_t step;
  uint32_t loops_before; // how many had been entered
  unsigned lane;
  bool uniform;
  bool extends; // they go above `beside`; else they replace it where it is poison
} Choice;

typedef enum {
  EXECUTION_DONE,
  EXECUTION_ILL_FORMED,
  EXECUTION_UNSUPPORTED,
  EXECUTION_NEEDS_ALL_LANES, // it reaches a lane that the wave does not model
  EXECUTION_ENDLESS,         // it has not ended within its steps
  EXECUTION_OUT_OF_BUDGET,
} ExecutionStatus;

typedef struct State State;
typedef struct Event Event;
typedef struct Cut Cut;
typedef struct CfgBlock CfgBlock;

// A case that is not modelled, which a proof must rule out.
typedef struct {
  const Term *condition;
  const char *reason;
} Doubt;

// A G_PTR_ADD that promises to stay within its object.
typedef struct {
  const MirInstr *instr;
  Lanes base, result;
} InBounds;

// All of it lives in the wave's arena and graph.
typedef struct {
  const MirFunction *function;
  ExecutionStatus status;
  const char *reason;      // unless done
  const MirInstr *culprit; // unless done; may be NULL
  State *state;            // at the end
  const Term *undefined;   // when the behaviour is undefined
  bool lanes_part;         // at a G_BRCOND, so that a path does not say whether any lane takes it
  Guard *killed;           // NULL, or for each modelled lane when it has been killed or demoted
  Guard is_looping;        // when a loop that is cut goes on
  Guard unfinished;        // when a loop needs more iterations than it was given
  // NULL, or the first write of a divergent value to an SGPR, which is undefined if it varies.
  const MirInstr *assumes_uniformity;
  MirOperand uniform_register;
  const char *uncertainty; // NULL, or why the run may not be one that the function can make
  VEC(Step) steps;
  uint32_t unlisted_steps; // that the environment has made
  Map visits;              // MirBlock -> the lanes that ran it last, as in a Predicate
  VEC(Use) uses;
  VEC(Choice) choices;
  VEC(Event *) events; // its memory accesses and signals
  VEC(Doubt) doubts;
  VEC(InBounds) in_bounds;
  VEC(Cut *) cuts;          // in the order in which the loops were entered
  Map bytes;                // on a concrete wave: the MemoryBytes that it touched
  uint32_t barriers;        // there: how many it has passed
  bool leaves_buffer;       // there: an access was out of its buffer's range
  bool accesses_overlap;    // there: accesses met that a pass may have known to be apart
  uint32_t lane_reads;      // of a virtual register in a lane that may be inactive
  bool may_combine_atomics; // see ExecutionContext
  bool needs_whole_wave;    // it has a matrix instruction
  struct Floats *floats;    // NULL if no instruction has needed it
} Execution;

// What a function cannot know by itself. A concrete wave needs neither `load` nor `cut`.
typedef struct {
  void *context;
  // Told of every event. Sets what it has loaded.
  void (*load)(void *context, State *e, Event *event);
  // NULL to unroll loops. Else it gives the state at the start of an arbitrary iteration: see Cut.
  void (*cut)(void *context, State *e, Cut *cut);
  // NULL, or it runs a whole loop in place of unrolling. `pending` is as for flow_run_block.
  bool (*loop)(State *e, const CfgBlock *header, Predicate *pending);
} Environment;

// Where an object lies, if that is not the function's own business.
typedef struct {
  const MirFunction *like; // NULL, or the function whose stack object of that `number` it is
  uint64_t align; // else of the frame, and `number` is its offset there; 0 if that is its address
  int64_t number;
} Placement;

typedef struct {
  const Machine *machine;
  const Subtarget *subtarget;
  Wave *wave;
  Environment environment;
  // Where LLVM leaves the meaning unclear, a target gets the worst reading and a source the best.
  bool is_target;
  bool is_final;             // no later pass will read its flags
  bool is_lowered;           // its frame is laid out, with its prologue
  bool is_from_ir;           // it was made from LLVM IR, so a block without a return is unreachable
  bool has_policies;         // any cache policy may be there, as verify/waits judges those
  bool has_frame;            // one of the functions has, so the stack pointer is a valid one
  bool has_banks;            // one of the functions is past the choice of register banks
  bool combines_atomics;     // a source leaves an atomic with uniform operands to its first lane
  bool runs_alone;           // nothing is compared with it, so unknown values may be made up
  bool keeps_conditions;     // a source freezes a poison condition to the bit that it hides
  bool source_chooses;       // see Floats
  const char *stack_pointer; // NULL, or the register that selection has put in place of $sp_reg
  const MirFunction *convention; // whose argumentInfo the wave's inputs follow; NULL for its own
  Map placements;                // "@g" or "%stack.0" -> Placement
  Following follows;
  FloatMode mode;
  const Parameters *parameters; // NULL unless the functions stand for a rule
  uint32_t max_steps;           // 0 for a few passes over the function
  unsigned max_iterations;      // of an unrolled loop, where it is not known whether they are made
  int64_t deadline;             // as g_get_monotonic_time; 0 for none
} ExecutionContext;

// False unless the status is done.
bool execute_function(const ExecutionContext *context, const MirFunction *function,
                      Execution *execution);

// Whether lanes other than those that start active, or not all of those, may matter.
bool function_changes_exec(const MirFunction *function);
// Whether the function is past the choice of register banks.
bool function_has_banks(const MirFunction *function);
// "%3", "%sum" or "$vgpr0".
const char *function_register_name(Arena *arena, const MirFunction *function,
                                   const MirOperand *operand);
// What a pass's output calls the register. llc has `renumbered` them in order of mention.
const char *function_namesake(Arena *arena, const MirFunction *function, const MirOperand *operand,
                              bool renumbered);

#endif
