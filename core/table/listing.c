// Prints a finished table. A first pass with its text thrown away finds the offsets of the labels.
#include "core/table/arguments.h"

typedef struct {
  Encoder encoder;
  StepVec steps;
  Arena arena;
  bool measuring;
  uint32_t *offsets; // Of each step, and of the end.
  uint32_t *labels;  // One more than the number of the label at each step, or 0.
  int offset_width;
  VEC(uint32_t) block_ends;
  const TableRule *unannounced; // The rule whose pattern goes before its first action.
} Listing;

static bool in_bytes(const Listing *listing) { return listing->encoder.listing == LISTING_BYTES; }

static Text *begin_line(Listing *listing) {
  Text *out = listing->encoder.out;
  if (listing->measuring) {
    text_truncate(out, 0);
    return out;
  }
  if (in_bytes(listing))
    text_printf(out, "\n     /* %*u */ ", listing->offset_width, listing->encoder.offset);
  else
    text_append(out, "\n    ");
  for (uint32_t i = 0; i < listing->block_ends.count; i++)
    text_append(out, "  ");
  return out;
}

// ---- Jumps

static void number_label(Listing *listing, uint32_t target, uint32_t *count) {
  if (!listing->labels[target])
    listing->labels[target] = ++*count;
}

static void number_labels(Listing *listing) {
  uint32_t count = 0;
  VEC_EACH (step, &listing->steps) {
    if (step->kind == STEP_SWITCH_OPCODE || step->kind == STEP_SWITCH_TYPE)
      VEC_EACH (each, &step->cases->cases)
        number_label(listing, each->target, &count);
    if (step->kind < STEP_REJECT)
      number_label(listing, step->fail, &count);
  }
}

static void print_jump(Listing *listing, const char *comment, uint32_t target) {
  text_printf(listing->encoder.out, " /*%s*//*Label %u*/", comment, listing->labels[target] - 1);
  encode_number(&listing->encoder, NULL, 4, listing->offsets[target]);
}

static unsigned case_number(const Step *step, const TableCase *each) {
  return step->kind == STEP_SWITCH_OPCODE ? ((const TargetInstr *)each->key)->index
                                          : ((const TableType *)each->key)->index;
}

static void print_case(Listing *listing, const Step *step, const TableCase *each) {
  Text name = {0};
  if (step->kind == STEP_SWITCH_OPCODE) {
    const TargetInstr *instr = each->key;
    text_printf(&name, "%s::%s", instr->name_space, instr->name);
  } else {
    text_append(&name, "GILLT_");
    table_print_type(&name, each->key);
  }
  begin_line(listing);
  print_jump(listing, text_string(&name), each->target);
  text_free(&name);
}

// A jump table from the lowest case to the highest, with 0 for the numbers between them.
static void print_switch(Listing *listing, const Step *step) {
  unsigned low = UINT32_MAX, high = 0;
  VEC_EACH (each, &step->cases->cases) {
    unsigned number = case_number(step, each);
    low = number < low ? number : low;
    high = number >= high ? number + 1 : high;
  }
  const TableCase **by_number = ARENA_ARRAY(&listing->arena, const TableCase *, high - low);
  VEC_EACH (each, &step->cases->cases)
    by_number[case_number(step, each) - low] = each;
  encode_number(&listing->encoder, "[", 2, low);
  encode_number(&listing->encoder, NULL, 2, high);
  print_jump(listing, ")*//*default:", step->fail);
  for (unsigned i = 0; i < high - low; i++) {
    if (by_number[i])
      print_case(listing, step, by_number[i]);
    else
      encode_number(&listing->encoder, NULL, 4, 0);
  }
}

// ---- Comments

static void print_name(Listing *listing, const Step *step) {
  bool mangled = in_bytes(listing) && (step->flags & STEP_NAMES_RESULT);
  text_printf(listing->encoder.out, mangled ? "DstI[%s]" : "%s", step->note);
}

static void print_note(Listing *listing, const Step *step) {
  Text *out = begin_line(listing);
  text_printf(out, "// MIs[%u] ", step->insn);
  if (step->note)
    print_name(listing, step);
  else
    text_printf(out, "Operand %u", step->operand);
  if (step->value)
    text_append(begin_line(listing), "// No operand predicates");
}

static void print_trailing_comment(Listing *listing, const Step *step) {
  Text *out = listing->encoder.out;
  switch (step->kind) {
  case STEP_RECORD_INSN:
  case STEP_RECORD_INSN_THROUGH_COPIES: text_printf(out, " // MIs[%u]", step->other); break;
  case STEP_RECORD_OPERAND: text_printf(out, " // Name : %s", step->note); break;
  case STEP_ADD_REGISTER:
  case STEP_ADD_INTRINSIC: break;
  default:
    if (step->note && step_is_action(step) && step->kind <= STEP_LAST_OPERAND_ACTION) {
      text_append(out, " // ");
      print_name(listing, step);
    }
  }
}

static void announce_rule(Listing *listing) {
  const TableRule *rule = listing->unannounced;
  listing->unannounced = NULL;
  if (!rule || listing->measuring)
    return;
  Text *out = begin_line(listing);
  text_append(out, "// ");
  if (rule->pattern)
    pattern_print(out, rule->pattern);
  else if (rule->description)
    text_append(out, rule->description);
}

// ---- Steps

static void print_plain(Listing *listing, const Step *step) {
  Text *out = begin_line(listing);
  uint32_t offset = listing->encoder.offset;
  if (step->flags & STEP_UNLISTED)
    text_append(out, "// ");
  encode_step(&listing->encoder, step);
  if (step->flags & STEP_UNLISTED)
    listing->encoder.offset = offset;
  print_trailing_comment(listing, step);
}

static void print_try(Listing *listing, const Step *step) {
  print_plain(listing, step);
  print_jump(listing, "On fail goto", step->fail);
  if (step->rule)
    text_printf(listing->encoder.out, " // Rule ID %u //", step->rule->id);
  listing->unannounced = step->rule;
  VEC_PUSH(&listing->arena, &listing->block_ends, step->fail);
}

static bool erases_root_last(const Step *step) {
  return step[0].kind == STEP_ERASE && step[0].insn == 0 && step[1].kind == STEP_DONE;
}

static void print_done(Listing *listing, const Step *step) {
  if (step[-1].kind == STEP_CUSTOM_ACTION)
    return;
  text_printf(begin_line(listing), "// GIR_Coverage, %u,", step->rule->id);
  begin_line(listing);
  encode_opcode(&listing->encoder, in_bytes(listing) && erases_root_last(step - 1)
                                       ? "GIR_EraseRootFromParent_Done"
                                       : "GIR_Done");
}

// The steps that the word encoding had otherwise, or not at all. False for the rest.
static bool print_as_words(Listing *listing, const Step *step) {
  if (step->kind != STEP_SAFE_TO_FOLD)
    return step->kind == STEP_MARK_DEAD;
  for (Step one = {.kind = STEP_SAFE_TO_FOLD, .value = 1}; one.value <= step->value; one.value++)
    print_plain(listing, &one);
  return true;
}

static void print_step(Listing *listing, const Step *step) {
  if (step_is_action(step))
    announce_rule(listing);
  if (in_bytes(listing) ? erases_root_last(step) : print_as_words(listing, step))
    return;
  switch (step->kind) {
  case STEP_TRY: print_try(listing, step); break;
  case STEP_NOTE: print_note(listing, step); break;
  case STEP_DONE: print_done(listing, step); break;
  case STEP_SWITCH_OPCODE:
  case STEP_SWITCH_TYPE:
    print_plain(listing, step);
    print_switch(listing, step);
    break;
  default: print_plain(listing, step);
  }
}

static void print_steps(Listing *listing) {
  const StepVec *steps = &listing->steps;
  listing->encoder.offset = 0;
  for (uint32_t i = 0; i < steps->count; i++) {
    listing->offsets[i] = listing->encoder.offset;
    while (listing->block_ends.count && VEC_LAST(&listing->block_ends) <= i)
      listing->block_ends.count--;
    if (listing->labels[i])
      text_printf(begin_line(listing), "// Label %u: @%u", listing->labels[i] - 1,
                  listing->offsets[i]);
    print_step(listing, &steps->items[i]);
  }
}

// ---- The order of 2020. Steps only move within a straight run, so no jump changes.

static bool is_nested_temp(const Step *step) {
  return step[0].kind == STEP_MAKE_TEMP && step[1].kind == STEP_BUILD && step[1].insn != 0 &&
         step[2].kind == STEP_ADD_TEMP && step[2].slot == step[0].slot;
}

// Whether `step` went before `earlier`. The temporaries of nested instructions were made first, the
// root was erased before its successor was constrained, and atomicity was checked last.
static bool went_before(const Step *step, bool is_temp, const Step *earlier) {
  if (is_temp)
    return step_is_action(earlier) &&
           (earlier->kind != STEP_MAKE_TEMP || earlier->slot > step->slot ||
            (step_is_action(earlier - 1) && earlier[-1].kind != STEP_MAKE_TEMP));
  if (step->kind == STEP_ERASE)
    return earlier->insn == 0 &&
           (earlier->kind == STEP_CONSTRAIN || earlier->kind == STEP_CONSTRAIN_OPERAND);
  bool is_implied =
      (earlier->kind == STEP_ORDERING && earlier->value == ORDERING_NOT_ATOMIC) ||
      (earlier->kind == STEP_ORDERING_AT_LEAST && earlier->value == ORDERING_UNORDERED);
  return is_implied && step->insn == earlier->insn && step->kind >= STEP_ORDERING &&
         step->kind <= STEP_ALIGNMENT;
}

static void reorder_as_in_2020(Step *steps, uint32_t count) {
  for (uint32_t i = 1; i < count; i++) {
    Step step = steps[i];
    bool is_temp = is_nested_temp(&steps[i]);
    uint32_t place = i;
    for (; went_before(&step, is_temp, &steps[place - 1]); place--)
      steps[place] = steps[place - 1];
    steps[place] = step;
  }
}

void table_print(Text *out, const Table *table, TableListing kind) {
  Text discarded = {0};
  text_append_char(&discarded, ' ');
  Listing listing = {.encoder = {&discarded, kind, 0}, .steps = table->steps, .measuring = true};
  listing.offsets = ARENA_ARRAY(&listing.arena, uint32_t, table->steps.count + 1);
  listing.labels = ARENA_ARRAY(&listing.arena, uint32_t, table->steps.count + 1);
  if (kind == LISTING_WORDS) {
    listing.steps.items =
        arena_copy(&listing.arena, table->steps.items, table->steps.count * sizeof(Step));
    reorder_as_in_2020(listing.steps.items, listing.steps.count);
  }
  number_labels(&listing);
  print_steps(&listing);
  text_free(&discarded);

  for (uint32_t size = listing.encoder.offset; size; size /= 10)
    listing.offset_width++;
  listing.measuring = false;
  listing.encoder.out = out;
  text_printf(out, "  constexpr static %s MatchTable0[] = {",
              in_bytes(&listing) ? "uint8_t" : "int64_t");
  print_steps(&listing);
  text_append(begin_line(&listing), "};");
  if (in_bytes(&listing))
    text_printf(out, " // Size: %u bytes", listing.encoder.offset);
  text_append_char(out, '\n');
  arena_free(&listing.arena);
}
