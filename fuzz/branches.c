// New code is built in the one block, in its final order, and the block is cut up last.
#include "fuzz/branches.h"

#include "fuzz/builder.h"

typedef enum { SHAPE_TRIANGLE, SHAPE_DIAMOND, SHAPE_DIVERGENT, SHAPE_LOOP, SHAPE_COUNT } Shape;

enum { HEAD, ARM, MAX_CUTS = 3, MAX_ARM = 12, TRIES = 8 };

typedef struct {
  Builder builder; // Its values are those of the head.
  Shape shape;
  MirInstr *first, *after;  // Of the arm.
  MirInstr *cuts[MAX_CUTS]; // The first instruction of each new block.
  uint32_t cut_count;
} Wrap;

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
         (kind.bank != BANK_SGPR || wrap->shape != SHAPE_DIVERGENT);
}

static bool results_suit_phis(const Wrap *wrap) {
  for (const MirInstr *instr = wrap->first; instr != wrap->after; instr = instr->next)
    for (uint32_t i = 0; i < mir_def_count(instr); i++)
      if (!suits_phi(wrap, instr->operands[i].reg) &&
          is_read_from(wrap->after, instr->operands[i].reg))
        return false;
  return true;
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
    if (wrap->shape == SHAPE_LOOP || results_suit_phis(wrap))
      return true;
  }
  return false;
}

// ---- Shapes ----

// A new input, in a VGPR or an SGPR even where there are no banks yet.
static MirReg fresh_input(Builder *builder, Kind kind, bool divergent) {
  builder->style.vector_percent = divergent ? 100 : 0;
  return builder_input(builder, kind);
}

static Kind word_kind(const Builder *builder, bool divergent) {
  Bank bank = divergent ? BANK_VGPR : BANK_SGPR;
  return (Kind){mir_scalar(32), builder->generator->stage == STAGE_BANKED ? bank : BANK_NONE};
}

static MirReg uniform_condition(Builder *builder) {
  Kind word = word_kind(builder, false);
  return builder_add_reg(builder, word.bank ? word : (Kind){mir_scalar(1), BANK_NONE});
}

static void compare(Wrap *wrap, MirInstr *before, MirReg result, MirReg left, MirReg right) {
  static const char *const names[] = {"ult", "ne", "slt", "ugt", "eq"};
  // A loop's counter must get there.
  uint32_t count = wrap->shape == SHAPE_LOOP ? 1 : COUNT_OF(names);
  MirOperand operands[] = {mir_def(result),
                           mir_named(MIR_INTPRED, names[builder_below(&wrap->builder, count)]),
                           mir_use(left), mir_use(right)};
  insert(wrap, before, "G_ICMP", operands, COUNT_OF(operands));
}

static void compare_input(Wrap *wrap, MirReg result, bool divergent) {
  Builder *builder = &wrap->builder;
  Kind word = word_kind(builder, divergent);
  MirReg input = fresh_input(builder, word, divergent);
  compare(wrap, wrap->first, result, input,
          builder_constant(builder, word, builder_below(builder, 4)));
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
        wrap->shape == SHAPE_DIVERGENT && kind.bank == BANK_NONE ? fresh_input(builder, kind, true)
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

// Returns the first instruction of the block where the ways meet.
static MirInstr *join(Wrap *wrap, RegVec pairs, uint32_t other_block) {
  MirInstr *top = wrap->after;
  for (uint32_t i = 0; i < pairs.count; i += 2) {
    top = add_phi(wrap, top, pairs.items[i], ARM, pairs.items[i + 1], other_block);
    replace_reads(wrap->builder.function, wrap->after, pairs.items[i], top->operands[0].reg);
  }
  return top;
}

// In the form that the pass expects. Returns the mask that the end of the arm restores.
static MirReg branch_by_lane(Wrap *wrap, uint32_t end) {
  Builder *builder = &wrap->builder;
  uint32_t size = builder->generator->subtarget->wave_size;
  bool is_banked = builder->generator->stage == STAGE_BANKED;
  const char *masks = !is_banked ? NULL : size == 64 ? "sreg_64_xexec" : "sreg_32_xm0_xexec";
  MirReg condition = mir_add_reg(builder->function, mir_scalar(1), NULL, masks);
  MirReg mask = mir_add_reg(builder->function, mir_scalar(size), NULL, masks);
  compare_input(wrap, condition, true);
  if (is_banked) {
    MirOperand operands[] = {mir_def(mask),
                             mir_use(condition),
                             block_operand(end),
                             mir_physreg("exec", MIR_DEF | MIR_IMPLICIT),
                             mir_physreg("scc", MIR_DEF | MIR_IMPLICIT),
                             mir_physreg("exec", MIR_IMPLICIT)};
    insert(wrap, wrap->first, "SI_IF", operands, COUNT_OF(operands));
    jump(wrap, wrap->first, ARM);
    return mask;
  }
  MirReg taken = uniform_condition(builder);
  MirOperand operands[] = {mir_def(taken), mir_def(mask),
                           mir_named(MIR_INTRINSIC, "llvm.amdgcn.if"), mir_use(condition)};
  insert(wrap, wrap->first, "G_INTRINSIC_W_SIDE_EFFECTS", operands, COUNT_OF(operands));
  branch(wrap, wrap->first, taken, ARM, end);
  return mask;
}

static void make_triangle(Wrap *wrap) {
  RegVec pairs = choose_other_values(wrap, wrap->after);
  uint32_t end = ARM + 1;
  if (wrap->shape == SHAPE_DIVERGENT) {
    MirOperand operands[] = {mir_named(MIR_INTRINSIC, "llvm.amdgcn.end.cf"),
                             mir_use(branch_by_lane(wrap, end))};
    wrap->after = insert(wrap, wrap->after, "G_INTRINSIC_W_SIDE_EFFECTS", operands, 2);
  } else {
    MirReg condition = uniform_condition(&wrap->builder);
    compare_input(wrap, condition, false);
    bool skips = builder_chance(&wrap->builder, 50);
    branch(wrap, wrap->first, condition, skips ? end : ARM, skips ? ARM : end);
  }
  wrap->cuts[wrap->cut_count++] = wrap->first;
  wrap->cuts[wrap->cut_count++] = join(wrap, pairs, HEAD);
}

static void make_diamond(Wrap *wrap) {
  uint32_t other = ARM + 1, end = ARM + 2;
  MirReg condition = uniform_condition(&wrap->builder);
  compare_input(wrap, condition, false);
  branch(wrap, wrap->first, condition, ARM, other);
  jump(wrap, wrap->after, end);
  const MirInstr *last = wrap->after->previous;
  wrap->builder.before = wrap->after;
  RegVec pairs = choose_other_values(wrap, last);
  jump(wrap, wrap->after, end);
  wrap->cuts[wrap->cut_count++] = wrap->first;
  wrap->cuts[wrap->cut_count++] = last->next;
  wrap->cuts[wrap->cut_count++] = join(wrap, pairs, other);
}

static bool is_in_arm(const Wrap *wrap, const MirInstr *wanted) {
  const MirInstr *instr = wrap->first;
  while (instr != wrap->after && instr != wanted)
    instr = instr->next;
  return instr != wrap->after;
}

// Feeds an instruction's result back into one of its operands. Returns the phi, or `top`.
static MirInstr *carry_value(Wrap *wrap, MirInstr *top) {
  MirFunction *function = wrap->builder.function;
  for (MirInstr *instr = wrap->first; instr != wrap->after; instr = instr->next) {
    const Form *form = form_of_instr(wrap->builder.generator, function, instr);
    for (uint32_t i = 1; form && form->def_count == 1 && i < form->slot_count; i++) {
      MirReg start = instr->operands[i].reg, result = instr->operands[0].reg;
      if (!slot_is_value(&form->slots[i]) ||
          !kind_equal(form->slots[i].kind, form->slots[0].kind) || !suits_phi(wrap, result) ||
          is_in_arm(wrap, mir_reg(function, start)->def))
        continue;
      top = add_phi(wrap, top, start, HEAD, result, ARM);
      mir_set_operand(function, instr, i, mir_use(top->operands[0].reg));
      return top;
    }
  }
  return top;
}

static void make_loop(Wrap *wrap) {
  Builder *builder = &wrap->builder;
  Kind word = word_kind(builder, false);
  MirReg input = fresh_input(builder, word, false);
  MirReg limit = builder_binary(builder, "G_AND", word, input, builder_constant(builder, word, 3));
  MirReg zero = builder_constant(builder, word, 0), one = builder_constant(builder, word, 1);
  MirReg next = builder_add_reg(builder, word), again = uniform_condition(builder);
  MirInstr *counter = add_phi(wrap, wrap->first, zero, HEAD, next, ARM);
  wrap->cuts[wrap->cut_count++] = carry_value(wrap, counter);
  MirOperand operands[] = {mir_def(next), mir_use(counter->operands[0].reg), mir_use(one)};
  insert(wrap, wrap->after, "G_ADD", operands, COUNT_OF(operands));
  compare(wrap, wrap->after, again, next, limit);
  branch(wrap, wrap->after, again, ARM, ARM + 1);
  wrap->cuts[wrap->cut_count++] = wrap->after;
}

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
  Wrap wrap = {.builder.function = function, .shape = (Shape)random_below(random, SHAPE_COUNT)};
  if (!choose_arm(&wrap, random))
    return;
  builder_init(&wrap.builder, generator, random, function, wrap.first, false);
  if (wrap.shape == SHAPE_LOOP)
    make_loop(&wrap);
  else if (wrap.shape == SHAPE_DIAMOND)
    make_diamond(&wrap);
  else
    make_triangle(&wrap);
  cut_blocks(&wrap);
  function_tidy(function);
}
