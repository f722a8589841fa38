// Lays rules out as blocks of steps, and optimises the layout.
//
// The optimiser makes two moves, neither of which can change the winner. Within a rule it reorders
// checks that only read. Among neighbouring rules whose next checks ask the same question, it
// sorts the rules by the answer that they want, and keeps their order where they want the same one.
#include "core/table/table.h"

// What is left of a rule to lay out.
typedef struct {
  const TableRule *rule;
  const Step *next, *end;
} Cursor;

typedef struct {
  Table *table;
  Arena scratch;
} Layout;

static uint32_t emit(Layout *layout, Step step) {
  step.fail = 0;
  VEC_PUSH(&layout->table->arena, &layout->table->steps, step);
  return layout->table->steps.count - 1;
}

// Failures from `start` on that no inner block caught go on after the last step.
static void close_block(Layout *layout, uint32_t start) {
  StepVec *steps = &layout->table->steps;
  for (uint32_t i = start; i < steps->count; i++)
    if (!steps->items[i].fail)
      steps->items[i].fail = steps->count;
}

static void emit_rule(Layout *layout, Cursor cursor) {
  uint32_t start =
      emit(layout, (Step){.kind = STEP_TRY, .value = cursor.rule->index, .rule = cursor.rule});
  for (const Step *step = cursor.next; step < cursor.end; step++)
    emit(layout, *step);
  close_block(layout, start);
}

// ---- Within a rule

enum { LAST_PASS = 5 };

// The checks that tell most rules apart come first, in passes; the rest keep their order.
static int pass_of(const Step *step) {
  if (step->kind == STEP_FEATURES)
    return 4;
  if (step->insn != 0)
    return LAST_PASS;
  switch (step->kind) {
  case STEP_OPCODE: return 0;
  case STEP_INTRINSIC:
  case STEP_COMPARISON: return 1;
  case STEP_TYPE: return step->type->is_recorded ? LAST_PASS : 2;
  case STEP_BANK: return step->operand == 0 ? 3 : LAST_PASS;
  default: return LAST_PASS;
  }
}

static bool is_redundant(const TableRule *rule, const Step *step) {
  if (step->kind != STEP_OPERAND_COUNT)
    return step->kind == STEP_NOTE;
  for (const Step *other = rule->steps; !step_is_action(other); other++)
    if (other->kind == STEP_OPCODE && other->insn == step->insn)
      return step_opcode_fixes_count(other->instr) &&
             (int64_t)other->instr->operand_count == step->value;
  return false;
}

static Cursor reorder(Layout *layout, const TableRule *rule) {
  Step *steps = ARENA_ARRAY(&layout->scratch, Step, rule->step_count), *end = steps;
  const Step *step = rule->steps;
  for (int pass = 0; pass <= LAST_PASS; pass++)
    for (step = rule->steps; !step_is_action(step); step++)
      if (pass_of(step) == pass && !is_redundant(rule, step))
        *end++ = *step;
  while (step < rule->steps + rule->step_count)
    *end++ = *step++;
  return (Cursor){rule, steps, end};
}

// ---- Among rules

// Whether at most one of several different checks of this kind can pass on the same operand.
// Not so for numbers: 255 and -1 are the same byte.
static bool has_one_answer(const Step *step) {
  switch (step->kind) {
  case STEP_OPCODE:
  case STEP_OPERAND_COUNT:
  case STEP_INTRINSIC:
  case STEP_COMPARISON: return true;
  case STEP_TYPE: return !step->type->is_recorded;
  default: return false;
  }
}

static bool same_answer(const Step *a, const Step *b) {
  return a->ref == b->ref && a->value == b->value;
}

static bool same_question(const Step *a, const Step *b) {
  return !step_is_action(a) && a->kind == b->kind && a->flags == b->flags && a->insn == b->insn &&
         a->operand == b->operand && a->other == b->other && a->other_operand == b->other_operand &&
         a->slot == b->slot && (same_answer(a, b) || (has_one_answer(a) && has_one_answer(b)));
}

// Moves the cursors that want the same answer as the first to the front, and counts them. Both
// parts keep their order. `spare` has room for `count`.
static size_t gather(Cursor *cursors, size_t count, Cursor *spare) {
  const Step *wanted = cursors[0].next;
  size_t same = 0, different = 0;
  for (size_t i = 0; i < count; i++) {
    if (same_answer(cursors[i].next, wanted))
      cursors[same++] = cursors[i];
    else
      spare[different++] = cursors[i];
  }
  memcpy(cursors + same, spare, different * sizeof *spare);
  return same;
}

static void advance(Cursor *cursors, size_t count) {
  for (size_t i = 0; i < count; i++)
    cursors[i].next++;
}

static bool share_next(const Cursor *cursors, size_t count) {
  for (size_t i = 1; i < count; i++)
    if (!same_question(cursors[0].next, cursors[i].next) ||
        !same_answer(cursors[0].next, cursors[i].next))
      return false;
  return true;
}

static void emit_rules(Layout *layout, Cursor *cursors, size_t count, Cursor *spare);

// The checks that all the rules start with, then the rules, then the way out of the block.
static void emit_body(Layout *layout, Cursor *cursors, size_t count, Cursor *spare) {
  while (count > 1 && share_next(cursors, count)) {
    emit(layout, *cursors[0].next);
    advance(cursors, count);
  }
  emit_rules(layout, cursors, count, spare);
  emit(layout, (Step){.kind = STEP_REJECT});
}

static void emit_switch(Layout *layout, Cursor *cursors, size_t count, Cursor *spare) {
  Arena *arena = &layout->table->arena;
  TableSwitch *cases = ARENA_NEW(arena, TableSwitch);
  Step step = *cursors[0].next;
  step.kind = step.kind == STEP_OPCODE ? STEP_SWITCH_OPCODE : STEP_SWITCH_TYPE;
  step.cases = cases;
  uint32_t start = emit(layout, step);
  for (size_t done = 0, size; done < count; done += size) {
    size = gather(cursors + done, count - done, spare);
    VEC_PUSH(arena, &cases->cases,
             (TableCase){cursors[done].next->ref, layout->table->steps.count});
    advance(cursors + done, size);
    emit_body(layout, cursors + done, size, spare);
  }
  close_block(layout, start);
  if (step.kind == STEP_SWITCH_OPCODE)
    VEC_EACH (each, &cases->cases)
      map_put(arena, &cases->by_opcode, ((const TargetInstr *)each->key)->name, each);
}

// Rules whose next checks all ask the same question.
static void emit_run(Layout *layout, Cursor *cursors, size_t count, Cursor *spare) {
  StepKind kind = cursors[0].next->kind;
  if ((kind == STEP_OPCODE || kind == STEP_TYPE) && !share_next(cursors, count)) {
    emit_switch(layout, cursors, count, spare);
    return;
  }
  for (size_t done = 0, size; done < count; done += size) {
    size = gather(cursors + done, count - done, spare);
    if (size == 1) {
      emit_rule(layout, cursors[done]);
      continue;
    }
    uint32_t start = emit(layout, (Step){.kind = STEP_TRY});
    emit_body(layout, cursors + done, size, spare);
    close_block(layout, start);
  }
}

// Each level of recursion uses up a check of every rule, so one rule's length bounds the depth.
static void emit_rules(Layout *layout, Cursor *cursors, size_t count, Cursor *spare) {
  for (size_t first = 0, end; first < count; first = end) {
    end = first + 1;
    while (end < count && same_question(cursors[first].next, cursors[end].next))
      end++;
    emit_run(layout, cursors + first, end - first, spare);
  }
}

void table_finish(Table *table, bool optimize) {
  Layout layout = {.table = table};
  size_t count = table->rules.count, step_count = 1;
  Cursor *cursors = ARENA_ARRAY(&layout.scratch, Cursor, 2 * count + 1);
  for (size_t i = 0; i < count; i++) {
    const TableRule *rule = table->rules.items[i];
    cursors[i] = optimize ? reorder(&layout, rule)
                          : (Cursor){rule, rule->steps, rule->steps + rule->step_count};
    step_count += (size_t)(cursors[i].end - cursors[i].next) + 1;
  }
  table->steps.count = 0;
  VEC_RESERVE(&table->arena, &table->steps, step_count);
  if (optimize)
    emit_rules(&layout, cursors, count, cursors + count);
  else
    for (size_t i = 0; i < count; i++)
      emit_rule(&layout, cursors[i]);
  emit(&layout, (Step){.kind = STEP_REJECT});
  close_block(&layout, 0);
  arena_free(&layout.scratch);
}
