// The walk that combines a function: top down, so that a rule sees operands that are already as
// simple as they get, and then again until a whole pass changes nothing.
#include "core/select/combiner.h"

#include "core/select/driver.h"

// Rules that make progress rewrite one instruction a few times, or once for each in a chain.
enum { SPARE_REWRITES = 512, REWRITES_PER_INSTRUCTION = 2, SPARE_PASSES = 64 };

typedef struct {
  const Table *table;
  MirFunction *function;
  Executor *executor;
  Arena arena;
  // One more than the register that has replaced each, or 0. Readers learn of it when the walk
  // reaches them, which keeps a pass linear.
  VEC(MirReg) successors;
  VEC(MirInstr *) dying;
  MirInstr *cursor, *boundary; // What to try next, and the next instruction that is not new.
  uint32_t budget;             // Of rewrites before the boundary moves.
  uint64_t rewrites;
  uint64_t *last_fired; // By TableRule.index: the value of `rewrites`.
  SourceLoc last_place;
} Combiner;

// ---- Replacing registers

static MirReg successor_of(Combiner *combiner, MirReg reg) {
  MirReg *successors = combiner->successors.items, last = reg;
  while (last < combiner->successors.count && successors[last])
    last = successors[last] - 1;
  while (reg != last) {
    MirRegInfo *info = mir_reg(combiner->function, reg);
    mir_reg(combiner->function, last)->use_count += info->use_count;
    info->use_count = 0;
    MirReg next = successors[reg] - 1;
    successors[reg] = last + 1;
    reg = next;
  }
  return last;
}

static void replace_uses(void *context, MirReg from, MirReg to) {
  Combiner *combiner = context;
  while (combiner->successors.count <= from)
    VEC_PUSH(&combiner->arena, &combiner->successors, 0);
  to = successor_of(combiner, to);
  if (to != from)
    combiner->successors.items[from] = to + 1;
  successor_of(combiner, from);
}

static void update_uses(Combiner *combiner, MirInstr *instr) {
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    MirOperand *operand = &instr->operands[i];
    if (operand->kind == MIR_VREG && !mir_is_def(operand))
      operand->reg = successor_of(combiner, operand->reg);
  }
}

// ---- Dead code

static void suspect_operands(Combiner *combiner, const MirInstr *instr) {
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    MirInstr *def =
        mir_is_def(&instr->operands[i]) ? NULL : exec_def(combiner->executor, &instr->operands[i]);
    if (def)
      VEC_PUSH(&combiner->arena, &combiner->dying, def);
  }
}

static void remove_dying(Combiner *combiner) {
  while (combiner->dying.count) {
    MirInstr *instr = VEC_POP(&combiner->dying);
    if (!instr->block || !driver_is_dead(combiner->table->target, combiner->function, instr))
      continue;
    if (combiner->cursor == instr)
      combiner->cursor = instr->next;
    if (combiner->boundary == instr)
      combiner->boundary = instr->next;
    update_uses(combiner, instr);
    mir_remove(combiner->function, instr);
    suspect_operands(combiner, instr);
  }
}

static void tidy(Combiner *combiner) {
  VEC_EACH (block, &combiner->function->blocks)
    MIR_EACH_INSTR (instr, *block) {
      update_uses(combiner, instr);
      VEC_PUSH(&combiner->arena, &combiner->dying, instr);
    }
  remove_dying(combiner);
}

// ---- Finishing what a rule built. Rules know nothing of register banks, so it gets the root's.

static const char *bank_of(const Combiner *combiner, const MirOperand *operand) {
  return operand->kind == MIR_VREG ? mir_reg(combiner->function, operand->reg)->bank : NULL;
}

static bool is_per_lane(const char *bank) { return bank && !string_equal(bank, "sgpr"); }

static const char *lane_bank(MirType type) { return mir_type_bits(type) == 1 ? "vcc" : "vgpr"; }

static void copy_to_lanes(Combiner *combiner, MirInstr *instr, uint32_t index) {
  MirFunction *function = combiner->function;
  MirOperand source = instr->operands[index];
  MirType type = mir_reg(function, source.reg)->type;
  MirReg copy = mir_add_reg(function, type, lane_bank(type), NULL);
  MirInstr *move = mir_instr_new(function, "COPY", (MirOperand[]){mir_def(copy), source}, 2);
  move->loc = instr->loc;
  mir_insert(function, instr->block, instr, move);
  mir_set_operand(function, instr, index, mir_use(copy));
}

static void assign_banks(Combiner *combiner, const MirInstr *root, MirInstr *instr) {
  bool in_lanes = root->operand_count && is_per_lane(bank_of(combiner, &root->operands[0]));
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    MirRegInfo *info = operand->kind == MIR_VREG ? mir_reg(combiner->function, operand->reg) : NULL;
    if (info && !info->bank && !info->reg_class)
      info->bank = in_lanes ? lane_bank(info->type) : "sgpr";
    else if (info && in_lanes && !mir_is_def(operand) && mir_is_generic(instr) &&
             string_equal(info->bank, "sgpr"))
      copy_to_lanes(combiner, instr, i);
  }
}

// A rule that leaves the type of its G_CONSTANT open means a splat for a vector.
static void make_splat(MirFunction *function, MirInstr *instr) {
  MirOperand vector = instr->operands[0];
  MirType type = vector.kind == MIR_VREG ? mir_reg(function, vector.reg)->type : (MirType){0};
  if (!type.elements)
    return;
  MirReg element = mir_add_reg(function, mir_element_type(type), NULL, NULL);
  mir_set_operand(function, instr, 0, mir_def(element));
  MirInstr *splat = mir_instr_new(function, "G_BUILD_VECTOR", NULL, type.elements + 1U);
  splat->loc = instr->loc;
  for (uint32_t i = 0; i <= type.elements; i++)
    splat->operands[i] = i == 0 ? vector : mir_use(element);
  mir_insert(function, instr->block, instr->next, splat);
}

// ---- The walk

// False if no rule applies at the cursor. Otherwise the cursor moves to what the rule built.
static bool rewrite(Combiner *combiner) {
  MirInstr *root = combiner->cursor, *above = root->previous, *below = root->next;
  MirBlock *block = root->block;
  update_uses(combiner, root);
  const TableRule *rule = exec_run(combiner->executor, root);
  if (!rule)
    return false;
  combiner->last_fired[rule->index] = ++combiner->rewrites;
  combiner->last_place = root->loc;
  for (MirInstr *built = above ? above->next : block->first; built != below; built = built->next) {
    if (string_equal(built->opcode, "G_CONSTANT"))
      make_splat(combiner->function, built);
    if (combiner->function->reg_bank_selected)
      assign_banks(combiner, root, built);
  }
  combiner->cursor = above ? above->next : block->first;
  suspect_operands(combiner, root);
  remove_dying(combiner);
  return true;
}

static bool combine_block(Combiner *combiner, MirBlock *block) {
  for (combiner->cursor = block->first; combiner->cursor;) {
    combiner->boundary = combiner->cursor->next;
    uint64_t start = combiner->rewrites;
    while (combiner->cursor != combiner->boundary) {
      if (combiner->rewrites - start > combiner->budget)
        return false;
      if (!rewrite(combiner))
        combiner->cursor = combiner->cursor->next;
    }
  }
  return true;
}

static bool combine_blocks(Combiner *combiner) {
  bool ended = true;
  for (uint32_t i = 0; ended && i < combiner->function->blocks.count; i++)
    ended = combine_block(combiner, combiner->function->blocks.items[i]);
  combiner->cursor = combiner->boundary = NULL;
  tidy(combiner);
  return ended;
}

// Names the rules that have fired since `rewrites` was `since`.
static void report_cycle(const Combiner *combiner, uint64_t since, Diagnostics *diagnostics) {
  Arena arena = {0};
  CombineRecords culprits = {0};
  Text names = {0};
  VEC_EACH (rule, &combiner->table->rules) {
    const TdRecord *record = (*rule)->record;
    if (combiner->last_fired[(*rule)->index] <= since ||
        (culprits.count && VEC_LAST(&culprits) == record))
      continue;
    text_printf(&names, "%s%s", culprits.count ? ", " : "", td_name(record));
    VEC_PUSH(&arena, &culprits, record);
  }
  diag_error(diagnostics, combiner->last_place,
             "combining '%s' does not end: a cycle of the rules %s", combiner->function->name,
             text_string(&names));
  VEC_EACH (record, &culprits)
    diag_note(diagnostics, td_location(*record), "'%s' is defined here", td_name(*record));
  text_free(&names);
  arena_free(&arena);
}

static bool reach_fixed_point(Combiner *combiner, Diagnostics *diagnostics) {
  tidy(combiner);
  uint64_t halfway = 0;
  uint32_t max_passes = SPARE_PASSES + combiner->function->blocks.count;
  for (uint32_t pass = 0; pass < max_passes; pass++) {
    uint64_t before = combiner->rewrites;
    if (!combine_blocks(combiner)) {
      report_cycle(combiner, combiner->rewrites - combiner->budget / 2, diagnostics);
      return false;
    }
    if (combiner->rewrites == before)
      return true;
    halfway = pass <= max_passes / 2 ? before : halfway;
  }
  report_cycle(combiner, halfway, diagnostics);
  return false;
}

bool combiner_run(const Table *table, const ExecPlan *plan, MirFunction *function,
                  const ExecOptions *options, Diagnostics *diagnostics) {
  Combiner combiner = {.table = table,
                       .function = function,
                       .budget =
                           SPARE_REWRITES + REWRITES_PER_INSTRUCTION * mir_instr_count(function)};
  ExecOptions own = options ? *options : (ExecOptions){0};
  own.replace_uses = replace_uses;
  own.context = &combiner;
  combiner.executor = exec_new(plan, function, &own);
  combiner.last_fired = ARENA_ARRAY(&combiner.arena, uint64_t, table->rules.count);
  bool ended = reach_fixed_point(&combiner, diagnostics);
  exec_free(combiner.executor);
  arena_free(&combiner.arena);
  return ended;
}
