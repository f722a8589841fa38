// New code is built in the one block, in its final order, and the block is cut up last.
#include "fuzz/generate/branches.h"

#include "fuzz/generate/builder.h"
#include "fuzz/generate/flow.h"

typedef enum { SHAPE_TRIANGLE, SHAPE_DIAMOND, SHAPE_LOOP, SHAPE_COUNT } Shape;

enum { HEAD, ARM, MAX_CUTS = 4, MAX_ARM = 12, TRIES = 8, DIVERGENT_PERCENT = 40 };

typedef struct {
  Builder builder; // Its values are those of the head.
  Shape shape;
  bool is_divergent;
  MirInstr *first, *after;  // Of the arm.
  MirInstr *cuts[MAX_CUTS]; // The first instruction of each new block.
  uint32_t cut_count;
} Wrap;

static bool has_banks(const Wrap *wrap) { return wrap->builder.generator->stage == STAGE_BANKED; }

static MirOperand block_operand(uint32_t number) {
  return (MirOperand){.kind = MIR_BLOCK, .imm = number};
}

// Unlike builder_emit, it does not offer the result to what is built later.
static MirInstr *insert(Wrap *wrap, MirInstr *before, const char *opcode,
                        const MirOperand *operands, uint32_t count) {
  MirInstr *instr = mir_instr_new(wrap->builder.function, opcode, operands, count);
  mir_insert(wrap->builder.function, before->block, before, instr);
  return instr;
}

static void jump(Wrap *wrap, MirInstr *before, uint32_t to) {
  MirOperand operand = block_operand(to);
  insert(wrap, before, "G_BR", &operand, 1);
}

static void branch(Wrap *wrap, MirInstr *before, MirReg condition, uint32_t taken, uint32_t other) {
  MirOperand operands[] = {mir_use(condition), block_operand(taken)};
  insert(wrap, before, "G_BRCOND", operands, 2);
  jump(wrap, before, other);
}

static MirInstr *add_phi(Wrap *wrap, MirInstr *before, MirReg one, uint32_t from, MirReg other,
                         uint32_t other_from) {
  MirReg result = builder_add_reg(&wrap->builder, kind_of(wrap->builder.function, one));
  MirOperand operands[] = {mir_def(result), mir_use(one), block_operand(from), mir_use(other),
                           block_operand(other_from)};
  return insert(wrap, before, "G_PHI", operands, COUNT_OF(operands));
}

// ---- Choosing the arm ----

static bool reads(const MirOperand *operand, MirReg value) {
  return operand->kind == MIR_VREG && !mir_is_def(operand) && operand->reg == value;
}

static bool is_read_from(const MirInstr *instr, MirReg value) {
  for (; instr; instr = instr->next)
    for (uint32_t i = 0; i < instr->operand_count; i++)
      if (reads(&instr->operands[i], value))
        return true;
  return false;
}

// Phis of conditions and of parts of registers are lowered by passes that are not run here.
static bool suits_phi(const Wrap *wrap, MirReg value) {
  const MirFunction *function = wrap->builder.function;
  Kind kind = kind_of(function, value);
  return !reg_is_boolean(function, value) &&
         (kind.bank == BANK_NONE || mir_type_bits(kind.type) % 32 == 0) &&
         (kind.bank != BANK_SGPR || !wrap->is_divergent);
}

static bool results_suit_phis(const Wrap *wrap) {
  for (const MirInstr *instr = wrap->first; instr != wrap->after; instr = instr->next)
    for (uint32_t i = 0; i < mir_def_count(instr); i++)
      if (!suits_phi(wrap, instr->operands[i].reg) &&
          is_read_from(wrap->after, instr->operands[i].reg))
        return false;
  return true;
}

// Whether an instruction may give all lanes one value that differs between iterations. Lanes leave
// a loop one by one, and before there are banks only divergence lowering keeps that out of an SGPR.
static bool may_vary_uniformly(const Wrap *wrap) {
  for (const MirInstr *instr = wrap->first; instr != wrap->after; instr = instr->next)
    if (instr->memory || strstr(instr->opcode, "CONVERGENT") ||
        strstr(instr->opcode, "SIDE_EFFECTS") || string_ends_with(instr->opcode, "COUNTER"))
      return true;
  return false;
}

static bool suits_shape(const Wrap *wrap) {
  if (wrap->shape != SHAPE_LOOP)
    return results_suit_phis(wrap);
  return !wrap->is_divergent ||
         (results_suit_phis(wrap) && (has_banks(wrap) || !may_vary_uniformly(wrap)));
}

static bool choose_arm(Wrap *wrap, Random *random) {
  MirFunction *function = wrap->builder.function;
  MirInstr *top = function->blocks.items[0]->first;
  uint32_t count = mir_instr_count(function) - 1;
  for (; instr_is_input(top); count--)
    top = top->next;
  for (int attempt = 0; attempt < TRIES && count; attempt++) {
    wrap->first = top;
    for (uint32_t skip = random_below(random, count); skip; skip--)
      wrap->first = wrap->first->next;
    wrap->after = wrap->first->next;
    for (uint32_t more = random_below(random, MAX_ARM); more && wrap->after->next; more--)
      wrap->after = wrap->after->next;
    if (suits_shape(wrap))
      return true;
  }
  return false;
}

// ---- Conditions and phis ----

static Kind word_kind(const Builder *builder, bool divergent) {
  Bank bank = divergent ? BANK_VGPR : BANK_SGPR;
  return (Kind){mir_scalar(32), builder->generator->stage == STAGE_BANKED ? bank : BANK_NONE};
}

static MirReg uniform_condition(Builder *builder) {
  Kind word = word_kind(builder, false);
  return builder_add_reg(builder, word.bank ? word : (Kind){mir_scalar(1), BANK_NONE});
}

static void compare(Wrap *wrap, MirInstr *before, MirReg result, const char *predicate, MirReg left,
                    MirReg right) {
  MirOperand operands[] = {mir_def(result), mir_named(MIR_INTPRED, predicate), mir_use(left),
                           mir_use(right)};
  insert(wrap, before, "G_ICMP", operands, COUNT_OF(operands));
}

static void compare_input(Wrap *wrap, MirReg result) {
  static const char *const predicates[] = {"ult", "ne", "slt", "ugt", "eq"};
  Builder *builder = &wrap->builder;
  Kind word = word_kind(builder, wrap->is_divergent);
  MirReg input = builder_fresh_input(builder, word, wrap->is_divergent);
  MirReg bound = builder_constant(builder, word, builder_below(builder, 4));
  compare(wrap, wrap->first, result, predicates[builder_below(builder, COUNT_OF(predicates))],
          input, bound);
}

// For each result of the arm that is read after it: that, and its value on the other way.
typedef VEC(MirReg) RegVec;
static RegVec choose_other_values(Wrap *wrap, const MirInstr *end) {
  Builder *builder = &wrap->builder;
  RegVec pairs = {0};
  for (const MirInstr *instr = wrap->first; instr != end; instr = instr->next)
    for (uint32_t i = 0; i < mir_def_count(instr); i++)
      if (is_read_from(wrap->after, instr->operands[i].reg)) {
        VEC_PUSH(&builder->function->arena, &pairs, instr->operands[i].reg);
        VEC_PUSH(&builder->function->arena, &pairs, NO_REG);
      }
  for (uint32_t i = 0; i < pairs.count; i += 2) {
    Kind kind = kind_of(builder->function, pairs.items[i]);
    // Before there are banks, only a divergent operand makes the phi divergent.
    pairs.items[i + 1] =
        wrap->is_divergent && kind.bank == BANK_NONE ? builder_fresh_input(builder, kind, true)
        : builder_chance(builder, 30)
            ? builder_constant(builder, kind, builder_constant_value(builder, kind.type.bits))
            : builder_value(builder, kind);
  }
  return pairs;
}

static void replace_reads(MirFunction *function, MirInstr *from, MirReg old, MirReg value) {
  for (MirInstr *instr = from; instr; instr = instr->next) {
    for (uint32_t i = 0; i < instr->operand_count; i++) {
      MirOperand operand = instr->operands[i];
      operand.reg = value;
      if (reads(&instr->operands[i], old))
        mir_set_operand(function, instr, i, operand);
    }
  }
}

static void cut_before(Wrap *wrap, MirInstr *instr) { wrap->cuts[wrap->cut_count++] = instr; }

// Starts the block where the ways meet, and returns its first instruction.
static MirInstr *join(Wrap *wrap, RegVec pairs, uint32_t block, uint32_t other_block) {
  MirInstr *top = wrap->after;
  for (uint32_t i = 0; i < pairs.count; i += 2) {
    top = add_phi(wrap, top, pairs.items[i], block, pairs.items[i + 1], other_block);
    replace_reads(wrap->builder.function, wrap->after, pairs.items[i], top->operands[0].reg);
  }
  cut_before(wrap, top);
  return top;
}

// ---- Lane masks: intrinsics before there are banks, and what the legalizer makes of them after
// ----

static MirReg add_mask(Wrap *wrap, bool is_condition) {
  uint32_t size = wrap->builder.generator->subtarget->wave_size;
  const char *masks = !has_banks(wrap) ? NULL : size == 64 ? "sreg_64_xexec" : "sreg_32_xm0_xexec";
  return mir_add_reg(wrap->builder.function, mir_scalar(is_condition ? 1 : size), NULL, masks);
}

typedef struct {
  const char *intrinsic, *opcode;
  bool gives_mask;
} LaneBranch;

static const LaneBranch branch_if = {"llvm.amdgcn.if", "SI_IF", true},
                        branch_else = {"llvm.amdgcn.else", "SI_ELSE", true},
                        branch_loop = {"llvm.amdgcn.loop", "SI_LOOP", false};

// Goes on to the block `next`, or jumps to `target`. Returns the mask that it gives, if any.
static MirReg branch_by_lane(Wrap *wrap, MirInstr *before, const LaneBranch *kind, MirReg source,
                             uint32_t next, uint32_t target) {
  MirReg mask = kind->gives_mask ? add_mask(wrap, false) : NO_REG;
  if (has_banks(wrap)) {
    MirOperand operands[] = {mir_def(mask),
                             mir_use(source),
                             block_operand(target),
                             mir_physreg("exec", MIR_DEF | MIR_IMPLICIT),
                             mir_physreg("scc", MIR_DEF | MIR_IMPLICIT),
                             mir_physreg("exec", MIR_IMPLICIT)};
    uint32_t skipped = !kind->gives_mask;
    insert(wrap, before, kind->opcode, operands + skipped, COUNT_OF(operands) - skipped);
    jump(wrap, before, next);
    return mask;
  }
  MirReg goes_on = uniform_condition(&wrap->builder);
  MirOperand operands[4] = {mir_def(goes_on), mir_def(mask)};
  uint32_t count = 1 + kind->gives_mask;
  operands[count++] = mir_named(MIR_INTRINSIC, kind->intrinsic);
  operands[count++] = mir_use(source);
  insert(wrap, before, "G_INTRINSIC_W_SIDE_EFFECTS", operands, count);
  branch(wrap, before, goes_on, next, target);
  return mask;
}

// Returns the mask of the lanes that skip the arm for the block after it.
static MirReg enter_arm_by_lane(Wrap *wrap) {
  MirReg condition = add_mask(wrap, true);
  compare_input(wrap, condition);
  return branch_by_lane(wrap, wrap->first, &branch_if, condition, ARM, ARM + 1);
}

static void restore_lanes(Wrap *wrap, MirReg mask) {
  MirOperand operands[] = {mir_named(MIR_INTRINSIC, "llvm.amdgcn.end.cf"), mir_use(mask)};
  wrap->after = insert(wrap, wrap->after, "G_INTRINSIC_W_SIDE_EFFECTS", operands, 2);
}

// ---- Triangles and diamonds ----

static void make_triangle(Wrap *wrap) {
  RegVec pairs = choose_other_values(wrap, wrap->after);
  uint32_t end = ARM + 1;
  if (wrap->is_divergent) {
    restore_lanes(wrap, enter_arm_by_lane(wrap));
  } else {
    MirReg condition = uniform_condition(&wrap->builder);
    compare_input(wrap, condition);
    bool skips = builder_chance(&wrap->builder, 50);
    branch(wrap, wrap->first, condition, skips ? end : ARM, skips ? ARM : end);
  }
  cut_before(wrap, wrap->first);
  join(wrap, pairs, ARM, HEAD);
}

// Fills the block after `last` with other values for the results from `wrap->first` to there.
static RegVec make_other_arm(Wrap *wrap, const MirInstr *last, uint32_t end) {
  wrap->builder.before = wrap->after;
  RegVec pairs = choose_other_values(wrap, last);
  jump(wrap, wrap->after, end);
  cut_before(wrap, last->next);
  return pairs;
}

static void make_diamond(Wrap *wrap) {
  uint32_t other = ARM + 1, end = ARM + 2;
  MirReg condition = uniform_condition(&wrap->builder);
  compare_input(wrap, condition);
  branch(wrap, wrap->first, condition, ARM, other);
  cut_before(wrap, wrap->first);
  jump(wrap, wrap->after, end);
  join(wrap, make_other_arm(wrap, wrap->after->previous, end), ARM, other);
}

// As LLVM structures it: a triangle, at whose end the other lanes start a second one.
static void make_divergent_diamond(Wrap *wrap) {
  uint32_t flow = ARM + 1, other = ARM + 2, end = ARM + 3;
  RegVec pairs = choose_other_values(wrap, wrap->after);
  MirReg waiting = enter_arm_by_lane(wrap);
  cut_before(wrap, wrap->first);
  MirInstr *rest = wrap->after, *last_of_arm = rest->previous;
  MirReg done = branch_by_lane(wrap, rest, &branch_else, waiting, other, end);
  wrap->after = last_of_arm->next;
  wrap->first = join(wrap, pairs, ARM, HEAD);
  wrap->after = rest;
  pairs = make_other_arm(wrap, rest->previous, end);
  restore_lanes(wrap, done);
  join(wrap, pairs, flow, other);
}

// ---- Loops ----

static bool is_in_arm(const Wrap *wrap, const MirInstr *wanted) {
  const MirInstr *instr = wrap->first;
  while (instr != wrap->after && instr != wanted)
    instr = instr->next;
  return instr != wrap->after;
}

// Feeds an instruction's result back into one of its operands, if one suits.
static void carry_value(Wrap *wrap) {
  MirFunction *function = wrap->builder.function;
  for (MirInstr *instr = wrap->first; instr != wrap->after; instr = instr->next) {
    const Form *form = form_of_instr(wrap->builder.generator, function, instr);
    for (uint32_t i = 1; form && form->def_count == 1 && i < form->slot_count; i++) {
      MirReg start = instr->operands[i].reg, result = instr->operands[0].reg;
      if (!slot_is_value(&form->slots[i]) ||
          !kind_equal(form->slots[i].kind, form->slots[0].kind) || !suits_phi(wrap, result) ||
          is_in_arm(wrap, mir_reg(function, start)->def))
        continue;
      if (wrap->is_divergent && !has_banks(wrap))
        start = builder_fresh_input(&wrap->builder, form->slots[i].kind, true);
      const MirInstr *phi = add_phi(wrap, wrap->first, start, HEAD, result, ARM);
      mir_set_operand(function, instr, i, mir_use(phi->operands[0].reg));
      return;
    }
  }
}

// Returns the phi, which goes before `top` and stands for `value` in all that follows the loop.
static MirInstr *close_value(Wrap *wrap, MirInstr *top, MirReg value, Kind kind) {
  MirReg result = builder_add_reg(&wrap->builder, kind);
  replace_reads(wrap->builder.function, wrap->after, value, result);
  MirOperand operands[] = {mir_def(result), mir_use(value), block_operand(ARM)};
  return insert(wrap, top, "G_PHI", operands, COUNT_OF(operands));
}

// Each lane leaves when its `count` reaches its `limit`.
static void leave_loop_by_lane(Wrap *wrap, MirReg count, MirReg limit) {
  Builder *builder = &wrap->builder;
  Kind lanes = {mir_scalar(builder->generator->subtarget->wave_size),
                word_kind(builder, false).bank};
  MirReg gone = add_mask(wrap, false);
  const MirInstr *gone_before =
      add_phi(wrap, wrap->first, builder_constant(builder, lanes, 0), HEAD, gone, ARM);
  MirReg leaves =
      builder_add_reg(builder, (Kind){mir_scalar(1), has_banks(wrap) ? BANK_VCC : BANK_NONE});
  compare(wrap, wrap->after, leaves, "uge", count, limit);
  MirOperand operands[] = {mir_def(gone), mir_named(MIR_INTRINSIC, "llvm.amdgcn.if.break"),
                           mir_use(leaves), mir_use(gone_before->operands[0].reg)};
  insert(wrap, wrap->after, "G_INTRINSIC", operands, COUNT_OF(operands));
  branch_by_lane(wrap, wrap->after, &branch_loop, gone, ARM + 1, ARM);
  const MirInstr *last = wrap->after->previous;
  restore_lanes(wrap, gone);
  // Phis keep selection from folding a value of the loop into a use outside it.
  MirInstr *closed = close_value(wrap, wrap->after, gone, lanes);
  for (const MirInstr *instr = wrap->first; instr != last; instr = instr->next) {
    for (uint32_t i = 0; i < mir_def_count(instr); i++) {
      MirReg value = instr->operands[i].reg;
      if (is_read_from(wrap->after, value))
        closed = close_value(wrap, closed, value, kind_of(builder->function, value));
    }
  }
  wrap->after = closed;
}

static void make_loop(Wrap *wrap) {
  Builder *builder = &wrap->builder;
  Kind word = word_kind(builder, wrap->is_divergent);
  MirReg input = builder_fresh_input(builder, word, wrap->is_divergent);
  MirReg limit = builder_binary(builder, "G_AND", word, input, builder_constant(builder, word, 3));
  MirReg zero = builder_constant(builder, word, 0), one = builder_constant(builder, word, 1);
  MirReg next = builder_add_reg(builder, word);
  MirInstr *counter = add_phi(wrap, wrap->first, zero, HEAD, next, ARM);
  // What is built from here on belongs to the head too.
  builder->before = counter;
  carry_value(wrap);
  MirOperand operands[] = {mir_def(next), mir_use(counter->operands[0].reg), mir_use(one)};
  insert(wrap, wrap->after, "G_ADD", operands, COUNT_OF(operands));
  if (wrap->is_divergent) {
    leave_loop_by_lane(wrap, next, limit);
  } else {
    MirReg again = uniform_condition(builder);
    compare(wrap, wrap->after, again, "ult", next, limit);
    branch(wrap, wrap->after, again, ARM, ARM + 1);
  }
  cut_before(wrap, counter);
  cut_before(wrap, wrap->after);
}

// ---- Blocks ----

static void move_to(MirFunction *function, MirBlock *block, MirInstr *instr) {
  mir_remove(function, instr);
  mir_insert(function, block, NULL, instr);
}

// Without a list of successors, a block has those that it names, and the next unless it jumps.
static void cut_blocks(Wrap *wrap) {
  MirFunction *function = wrap->builder.function;
  MirBlock *block = NULL;
  uint32_t cut = 0;
  MIR_EACH_INSTR (instr, function->blocks.items[0]) {
    if (cut < wrap->cut_count && instr == wrap->cuts[cut]) {
      block = mir_add_block(function);
      cut++;
    }
    if (block)
      move_to(function, block, instr);
  }
}

void branches_add(const Generator *generator, Random *random, MirFunction *function,
                  unsigned percent) {
  if (!(generator->families & FAMILY_CONTROL_FLOW) || !random_chance(random, percent))
    return;
  if (generator->stage == STAGE_IR) {
    flow_add(generator, random, function);
    return;
  }
  Wrap wrap = {.builder = {.generator = generator, .function = function},
               .shape = (Shape)random_below(random, SHAPE_COUNT)};
  wrap.is_divergent = random_chance(random, DIVERGENT_PERCENT);
  if (!choose_arm(&wrap, random))
    return;
  builder_init(&wrap.builder, generator, random, function, wrap.first, false);
  if (wrap.shape == SHAPE_LOOP)
    make_loop(&wrap);
  else if (wrap.shape == SHAPE_TRIANGLE)
    make_triangle(&wrap);
  else if (wrap.is_divergent)
    make_divergent_diamond(&wrap);
  else
    make_diamond(&wrap);
  cut_blocks(&wrap);
  function_tidy(function);
}
