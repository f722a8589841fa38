#include "fuzz/generate/flow.h"

#include "fuzz/generate/builder.h"

enum { MOST_BLOCKS = 9, NO_BLOCK = FLOW_MAX_BLOCKS, REUSE_PERCENT = 40, VOTE_PERCENT = 8 };

typedef uint64_t BlockSet; // By number.

static BlockSet only(int64_t number) { return 1ULL << number; }
static bool is_phi(const MirInstr *instr) { return instr && string_equal(instr->opcode, "G_PHI"); }
static bool is_jump(const MirInstr *instr) { return instr && string_equal(instr->opcode, "G_BR"); }
static bool is_use(const MirOperand *operand) {
  return operand->kind == MIR_VREG && !mir_is_def(operand);
}
static MirOperand block_operand(uint32_t number) {
  return (MirOperand){.kind = MIR_BLOCK, .imm = number};
}

static MirInstr *branch_of(const MirBlock *block) {
  MirInstr *instr = block->last ? block->last->previous : NULL;
  return instr && string_equal(instr->opcode, "G_BRCOND") ? instr : NULL;
}

static BlockSet successors(const MirBlock *block) {
  const MirInstr *branch = branch_of(block);
  return (is_jump(block->last) ? only(block->last->operands[0].imm) : 0) |
         (branch ? only(branch->operands[1].imm) : 0);
}

static BlockSet predecessors(const MirFunction *function, const MirBlock *block) {
  BlockSet set = 0;
  VEC_EACH (other, &function->blocks)
    set |= successors(*other) & only(block->number) ? only((*other)->number) : 0;
  return set;
}

static MirBlock *block_numbered(const MirFunction *function, int64_t number) {
  VEC_EACH (block, &function->blocks)
    if ((*block)->number == number)
      return *block;
  return NULL;
}

// ---- Simplifying

static void remove_unreachable(MirFunction *function) {
  BlockSet reached = only(function->blocks.items[0]->number);
  for (BlockSet before = 0; before != reached;) {
    before = reached;
    VEC_EACH (block, &function->blocks)
      reached |= reached & only((*block)->number) ? successors(*block) : 0;
  }
  uint32_t kept = 0;
  VEC_EACH (block, &function->blocks) {
    if (reached & only((*block)->number))
      function->blocks.items[kept++] = *block;
    else
      MIR_EACH_INSTR (instr, *block)
        mir_remove(function, instr);
  }
  function->blocks.count = kept;
}

// Drops the operands of edges that are gone, and the phi if it then chooses nothing.
static bool simplify_phi(MirFunction *function, MirInstr *phi, BlockSet from) {
  MirReg result = phi->operands[0].reg, same = NO_REG;
  bool chooses = false;
  for (uint32_t i = phi->operand_count; i > 1; i -= 2) {
    MirReg value = phi->operands[i - 2].reg;
    if (!(from & only(phi->operands[i - 1].imm))) {
      instr_remove_operand(function, phi, i - 1);
      instr_remove_operand(function, phi, i - 2);
    } else if (value != result) {
      chooses |= same != NO_REG && same != value;
      same = value;
    }
  }
  if (chooses || same == NO_REG)
    return false;
  mir_remove(function, phi);
  mir_replace_uses(function, result, same);
  return true;
}

static bool absorb_successor(MirFunction *function, MirBlock *block) {
  if (!is_jump(block->last) || branch_of(block))
    return false;
  MirBlock *next = block_numbered(function, block->last->operands[0].imm);
  if (next == block || predecessors(function, next) != only(block->number) || is_phi(next->first))
    return false;
  mir_remove(function, block->last);
  MIR_EACH_INSTR (instr, next) {
    mir_remove(function, instr);
    mir_insert(function, block, NULL, instr);
  }
  VEC_EACH (other, &function->blocks)
    for (MirInstr *phi = (*other)->first; is_phi(phi); phi = phi->next)
      for (uint32_t i = 2; i < phi->operand_count; i += 2)
        if (phi->operands[i].imm == next->number)
          phi->operands[i].imm = block->number;
  return true;
}

static void simplify(MirFunction *function) {
  for (bool changed = true; changed;) {
    changed = false;
    remove_unreachable(function);
    VEC_EACH (block, &function->blocks) {
      BlockSet from = predecessors(function, *block);
      MIR_EACH_INSTR (instr, *block)
        changed |= is_phi(instr) && simplify_phi(function, instr, from);
    }
    for (uint32_t i = 0; i < function->blocks.count && !changed; i++)
      changed = absorb_successor(function, function->blocks.items[i]);
  }
}

void flow_fold_branch(MirFunction *function, MirInstr *branch, bool is_taken) {
  if (is_taken)
    branch->next->operands[0] = branch->operands[1];
  mir_remove(function, branch);
  simplify(function);
}

bool flow_skip_block(MirFunction *function, MirBlock *block) {
  if (block->first != block->last || !is_jump(block->last))
    return false;
  MirBlock *next = block_numbered(function, block->last->operands[0].imm);
  bool skipped = false;
  VEC_EACH (from, &function->blocks) {
    BlockSet goals = successors(*from);
    if (!(goals & only(block->number)) || (goals & only(next->number)))
      continue;
    MirOperand *edge = &(*from)->last->operands[0];
    edge = edge->imm == block->number ? edge : &branch_of(*from)->operands[1];
    edge->imm = next->number;
    for (MirInstr *phi = next->first; is_phi(phi); phi = phi->next) {
      uint32_t i = 1;
      while (phi->operands[i + 1].imm != block->number)
        i += 2;
      mir_append_operand(function, phi, phi->operands[i]);
      mir_append_operand(function, phi, block_operand((*from)->number));
    }
    skipped = true;
  }
  simplify(function);
  return skipped;
}

static bool has_form(const MirFunction *function) {
  unsigned ends = 0;
  VEC_EACH (block, &function->blocks) {
    const MirInstr *last = (*block)->last;
    if (!last || (*block)->number >= FLOW_MAX_BLOCKS ||
        !(is_jump(last) || string_equal(last->opcode, "S_ENDPGM")))
      return false;
    ends += !is_jump(last);
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      for (uint32_t i = 0; i < instr->operand_count; i++)
        if (instr->operands[i].kind == MIR_BLOCK &&
            !block_numbered(function, instr->operands[i].imm))
          return false;
  }
  return ends == 1 && !predecessors(function, function->blocks.items[0]);
}

bool flow_is_valid(const MirFunction *function) {
  if (!has_form(function))
    return false;
  BlockSet dominators[FLOW_MAX_BLOCKS];
  memset(dominators, 0xff, sizeof dominators);
  for (uint32_t round = 0; round < function->blocks.count; round++) {
    VEC_EACH (block, &function->blocks) {
      BlockSet from = predecessors(function, *block), common = from ? ~0ULL : 0;
      for (; from; from &= from - 1)
        common &= dominators[__builtin_ctzll(from)];
      dominators[(*block)->number] = common | only((*block)->number);
    }
  }
  VEC_EACH (block, &function->blocks) {
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next) {
      for (uint32_t i = 0; i < instr->operand_count; i++) {
        if (!is_use(&instr->operands[i]))
          continue;
        const MirInstr *def = mir_reg(function, instr->operands[i].reg)->def;
        int64_t place = is_phi(instr) ? instr->operands[i + 1].imm : (*block)->number;
        if (!def || !def->block || !(dominators[place] & only(def->block->number)))
          return false;
      }
    }
  }
  return true;
}

// ---- Making a graph
// The code is cut up as it stands. Each value is then taken for a variable, which may be assigned
// in several places, and SSA form is built again.

typedef struct {
  Builder builder;
  uint32_t count;               // Of blocks. The first holds only inputs and constants.
  MirInstr *jumps[MOST_BLOCKS]; // Which end all but the last.
  uint32_t others[MOST_BLOCKS]; // Where a branch before the jump goes, or NO_BLOCK.
  MirReg counters[MOST_BLOCKS]; // For a branch back: the value that counts its iterations.
  uint32_t variable_count;      // Later registers are not variables.
  MirReg *variables;            // The variable that each register is assigned to.
  MirReg *at_start, *at_end;    // By block and variable, or NO_REG.
} Graph;

static uint32_t some_later(Graph *graph, uint32_t block) {
  return block + 1 + builder_below(&graph->builder, graph->count - block - 1);
}

// LLVM IR does not say which lanes meet in a cross-lane operation, and only in triangles and simple
// loops is there no doubt.
static bool crosses_lanes(const MirFunction *function) {
  MIR_EACH_INSTR (instr, function->blocks.items[0])
    if (strstr(instr->opcode, "CONVERGENT"))
      return true;
  return false;
}

static void draw_structured_edges(Graph *graph, uint32_t goals[MOST_BLOCKS]) {
  for (uint32_t i = 0; i + 1 < graph->count; i++) {
    bool is_arm = i && graph->others[i - 1] == i + 1;
    goals[i] = i + 1;
    graph->others[i] = i && builder_chance(&graph->builder, 40) ? i
                       : !is_arm && i + 2 < graph->count        ? i + 2
                                                                : NO_BLOCK;
  }
}

static void draw_edges(Graph *graph, uint32_t goals[MOST_BLOCKS]) {
  Builder *builder = &graph->builder;
  uint32_t loop_percent = BUILDER_PICK(builder, 0, 0, 25, 50);
  BlockSet reached = 0;
  for (uint32_t i = 0; i + 1 < graph->count; i++) {
    uint32_t other = i && builder_chance(builder, loop_percent) ? 1 + builder_below(builder, i)
                     : builder_chance(builder, 75)              ? some_later(graph, i)
                                                                : NO_BLOCK;
    bool leads_on = other != i + 1 && (!(reached & only(i + 1)) || builder_chance(builder, 35));
    goals[i] = leads_on ? i + 1 : some_later(graph, i);
    graph->others[i] = other == goals[i] ? NO_BLOCK : other;
    reached |= only(goals[i]) | (other == NO_BLOCK ? 0 : only(other));
  }
}

static MirReg compare(Builder *builder, const char *predicate, MirReg left, MirReg right) {
  MirOperand operands[] = {mir_def(builder_add_reg(builder, (Kind){mir_scalar(1), BANK_NONE})),
                           mir_named(MIR_INTPRED, predicate), mir_use(left), mir_use(right)};
  return builder_emit(builder, "G_ICMP", operands, COUNT_OF(operands))->operands[0].reg;
}

static MirReg some_branch_condition(Graph *graph, uint32_t block, uint32_t divergent_percent) {
  static const char *const predicates[] = {"ult", "ne", "slt", "ugt", "eq"};
  Builder *builder = &graph->builder;
  Kind word = {mir_scalar(32), BANK_NONE};
  bool loops = graph->others[block] <= block;
  if (!loops && builder_chance(builder, 35))
    return builder_condition(builder, (Kind){mir_scalar(1), BANK_NONE});
  MirReg input = builder_fresh_input(builder, word, builder_chance(builder, divergent_percent));
  if (!loops)
    return compare(builder, predicates[builder_below(builder, COUNT_OF(predicates))], input,
                   builder_constant(builder, word, 1 + builder_below(builder, 8)));
  MirReg zero = builder_constant(builder, word, 0), one = builder_constant(builder, word, 1);
  graph->counters[block] = builder_binary(builder, "G_ADD", word, zero, one);
  return compare(builder, "ult", graph->counters[block],
                 builder_binary(builder, "G_AND", word, input, builder_constant(builder, word, 3)));
}

// Puts the jumps and branches into the one block.
static void place_branches(Graph *graph, const Generator *generator, Random *random) {
  Builder *builder = &graph->builder;
  MirFunction *function = builder->function;
  uint32_t goals[MOST_BLOCKS], divergent_percent = BUILDER_PICK(builder, 0, 60, 60, 100, 100);
  bool is_structured = crosses_lanes(function) || builder_chance(builder, VOTE_PERCENT);
  (is_structured ? draw_structured_edges : draw_edges)(graph, goals);
  MirInstr *cut = function->blocks.items[0]->first;
  uint32_t left = mir_instr_count(function) - 1;
  for (; instr_is_input(cut); left--)
    cut = cut->next;
  for (uint32_t i = 0; i + 1 < graph->count; i++) {
    uint32_t size = builder_below(builder, 2 + 2 * left / (graph->count - i));
    for (; size && left; size--, left--)
      cut = cut->next;
    builder_init(builder, generator, random, function, cut, false);
    graph->counters[i] = NO_REG;
    if (graph->others[i] != NO_BLOCK) {
      MirReg condition = some_branch_condition(graph, i, divergent_percent);
      if (is_structured && graph->others[i] > i && builder_chance(builder, 50))
        condition = builder_vote(builder, condition);
      MirOperand operands[] = {mir_use(condition), block_operand(graph->others[i])};
      builder_emit(builder, "G_BRCOND", operands, 2);
    }
    graph->jumps[i] = builder_emit(builder, "G_BR", (MirOperand[]){block_operand(goals[i])}, 1);
  }
}

static bool is_invariant(const MirFunction *function, const MirInstr *instr) {
  int64_t value;
  return instr_is_input(instr) || string_equal(instr->opcode, "G_FRAME_INDEX") ||
         (mir_def_count(instr) == 1 && instr->operands[1 % instr->operand_count].kind != MIR_VREG &&
          reg_constant(function, instr->operands[0].reg, &value));
}

static void cut_blocks(Graph *graph) {
  MirFunction *function = graph->builder.function;
  MirBlock *entry = function->blocks.items[0], *block = entry;
  MirInstr *branch = graph->jumps[0]->previous;
  graph->builder.before = graph->others[0] == NO_BLOCK ? graph->jumps[0] : branch;
  MIR_EACH_INSTR (instr, entry) {
    if (block != entry) {
      bool stays = is_invariant(function, instr);
      mir_remove(function, instr);
      mir_insert(function, stays ? entry : block, stays ? graph->builder.before : NULL, instr);
    }
    if (is_jump(instr))
      block = mir_add_block(function);
  }
}

// A counter is uniform within its loop, and after one that lanes leave at different times it is
// not. Only the first `own` registers are not for branches.
static void use_counters(Graph *graph, MirReg own) {
  MirFunction *function = graph->builder.function;
  for (uint32_t loop = 1; loop + 1 < graph->count; loop++) {
    if (graph->counters[loop] == NO_REG)
      continue;
    MirOperand counter = mir_reg(function, graph->counters[loop])->def->operands[1];
    for (uint32_t number = 1; number < graph->count; number++)
      for (MirInstr *instr = function->blocks.items[number]->first; instr; instr = instr->next)
        if (word_is_among(instr->opcode, " G_ADD G_SUB G_MUL G_AND G_OR G_XOR G_ICMP G_SELECT ") &&
            instr->operands[0].reg < own &&
            kind_equal(kind_of(function, instr->operands[2].reg), kind_of(function, counter.reg)) &&
            builder_chance(&graph->builder, 25))
          mir_set_operand(function, instr, 2, counter);
  }
}

// Some results go back into an operand's variable, which gives phis that matter and loops that
// carry a value.
static void assign_variables(Graph *graph) {
  MirFunction *function = graph->builder.function;
  for (MirReg reg = 0; reg < graph->variable_count; reg++)
    graph->variables[reg] = reg;
  bool is_pinned[MOST_BLOCKS] = {0};
  for (uint32_t number = 1; number < graph->count; number++) {
    for (MirInstr *instr = function->blocks.items[number]->first; instr; instr = instr->next) {
      if (mir_def_count(instr) != 1 || instr->operand_count < 2 || is_pinned[number])
        continue;
      MirReg result = instr->operands[0].reg;
      // From the counter on, a block only decides whether to go back.
      is_pinned[number] = number + 1 < graph->count && result == graph->counters[number];
      const MirOperand *operand =
          &instr->operands[is_pinned[number]
                               ? 1
                               : 1 + builder_below(&graph->builder, instr->operand_count - 1)];
      int64_t value;
      if (is_pinned[number] ||
          (is_use(operand) && !reg_constant(function, operand->reg, &value) &&
           kind_equal(kind_of(function, operand->reg), kind_of(function, result)) &&
           builder_chance(&graph->builder, REUSE_PERCENT)))
        graph->variables[result] = graph->variables[operand->reg];
    }
  }
}

static MirReg value_at_start(Graph *graph, uint32_t number, MirReg variable);

static MirReg value_at_end(Graph *graph, uint32_t block, MirReg variable) {
  MirReg value = graph->at_end[block * graph->variable_count + variable];
  return value != NO_REG ? value : value_at_start(graph, block, variable);
}

static MirReg value_at_start(Graph *graph, uint32_t number, MirReg variable) {
  Builder *builder = &graph->builder;
  MirFunction *function = builder->function;
  MirReg *value = &graph->at_start[number * graph->variable_count + variable];
  Kind kind = kind_of(function, variable);
  if (*value != NO_REG)
    return *value;
  if (!number)
    return *value = kind.type.kind == MIR_TYPE_SCALAR && builder_chance(builder, 50)
                        ? builder_constant(builder, kind,
                                           builder_constant_value(builder, kind.type.bits))
                        : builder_input(builder, kind);
  bool varies = false;
  for (uint32_t other = 1; other < graph->count; other++)
    varies |= graph->at_end[other * graph->variable_count + variable] != NO_REG;
  if (!varies)
    return value_at_end(graph, 0, variable);
  MirBlock *block = function->blocks.items[number];
  *value = builder_add_reg(builder, kind);
  MirInstr *phi = mir_instr_new(function, "G_PHI", (MirOperand[]){mir_def(*value)}, 1);
  mir_insert(function, block, block->first, phi);
  for (BlockSet from = predecessors(function, block); from; from &= from - 1) {
    uint32_t other = (uint32_t)__builtin_ctzll(from);
    mir_append_operand(function, phi, mir_use(value_at_end(graph, other, variable)));
    mir_append_operand(function, phi, block_operand(other));
  }
  return *value;
}

static void note_defs(const Graph *graph, const MirInstr *instr, MirReg *values) {
  for (uint32_t i = 0; i < mir_def_count(instr); i++)
    values[graph->variables[instr->operands[i].reg]] = instr->operands[i].reg;
}

static MirReg *no_values(Arena *arena, size_t count) {
  return memset(ARENA_UNSET(arena, MirReg, count), 0xff, count * sizeof(MirReg));
}

static void rebuild_ssa(Graph *graph) {
  MirFunction *function = graph->builder.function;
  Arena arena = {0};
  size_t count = graph->variable_count = function->regs.count;
  graph->variables = no_values(&arena, count);
  graph->at_start = no_values(&arena, count * graph->count);
  graph->at_end = no_values(&arena, count * graph->count);
  assign_variables(graph);
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      note_defs(graph, instr, graph->at_end + (*block)->number * count);
  for (uint32_t number = 1; number < graph->count; number++) {
    MirReg *current = no_values(&arena, count);
    for (MirInstr *instr = function->blocks.items[number]->first; instr; instr = instr->next) {
      if (is_phi(instr))
        continue;
      for (uint32_t i = 0; i < instr->operand_count; i++) {
        MirOperand operand = instr->operands[i];
        if (!is_use(&operand))
          continue;
        MirReg variable = graph->variables[operand.reg];
        operand.reg = current[variable] != NO_REG ? current[variable]
                                                  : value_at_start(graph, number, variable);
        mir_set_operand(function, instr, i, operand);
      }
      note_defs(graph, instr, current);
    }
  }
  arena_free(&arena);
}

void flow_add(const Generator *generator, Random *random, MirFunction *function) {
  Graph graph = {.builder = {.generator = generator, .random = random, .function = function},
                 .count = 3 + random_below(random, 1 + random_below(random, MOST_BLOCKS - 2))};
  MirReg own = function->regs.count;
  place_branches(&graph, generator, random);
  cut_blocks(&graph);
  use_counters(&graph, own);
  rebuild_ssa(&graph);
  simplify(function);
  function_tidy(function);
}
