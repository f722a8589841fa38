// Reads the form of an Instruction record, and joins a form's operands to the ports of its meaning.
#include "verify/spec/machine_form.h"

const char *const machine_state_names[] = {"scc", "vcc", "m0", "exec", "mode", "flat_scr"};

// ---- From a record

static OperandType type_of(const TargetInstr *instr, const char *kind, unsigned bits) {
  static const struct {
    const char *suffix;
    OperandType type;
  } types[] = {{"_b16", OPERAND_B16},     {"_f16", OPERAND_F16},     {"_v2b16", OPERAND_V2B16},
               {"_v2f16", OPERAND_V2F16}, {"_v2b32", OPERAND_V2B32}, {"_v2f32", OPERAND_V2B32},
               {"_f64", OPERAND_F64},     {"_bf16", OPERAND_BF16},   {"_v2bf16", OPERAND_V2BF16}};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    OperandType type = types[i].type;
    if (string_ends_with(kind, types[i].suffix))
      return type + (strstr(instr->name, "BF16") && (type == OPERAND_F16 || type == OPERAND_V2F16));
  }
  return bits != 64 || string_ends_with(kind, "_b32") ? OPERAND_B32
         : strstr(instr->name, "_I64")                ? OPERAND_I64
                                                      : OPERAND_B64;
}

// Member by member, so that the padding stays zero and two builds make the same table.
static void describe_operand(const TargetInstr *instr, const TargetOperand *operand,
                             FormOperand *result) {
  const char *kind = td_name(operand->record);
  ClassFacts facts = {0};
  result->name = operand->name;
  result->tied = operand->is_def ? 0 : (uint8_t)(operand->tied_to + 1);
  result->takes_register = operand->reg_class || string_equal(kind, "unknown");
  result->is_early_clobber = operand->is_early_clobber;
  result->is_literal = string_starts_with(kind, "KImm");
  result->is_signed = string_equal(kind, "s16imm");
  result->is_unsigned = td_get_bit(operand->record, "IsUnsigned");
  result->has_class = operand->reg_class && amdgpu_class_facts(operand->reg_class->name, &facts);
  result->facts.bank = facts.bank;
  result->facts.may_be_exec = facts.may_be_exec;
  result->facts.may_be_m0 = facts.may_be_m0;
  if (operand->reg_class) {
    result->bits = form_is_mask(result) ? 1 : (uint16_t)operand->reg_class->bits;
    if (string_starts_with(operand->operand_type, "OPERAND_REG_IMM"))
      result->room = ROOM_LITERAL;
    else if (string_starts_with(operand->operand_type, "OPERAND_REG_INLINE") ||
             (form_is_mask(result) && !operand->is_def))
      result->room = ROOM_INLINE;
  } else if (!result->takes_register) {
    result->room = ROOM_LITERAL;
    result->bits = (uint16_t)td_get_int(td_get_def(operand->record, "Type"), "Size", 0);
  }
  result->type = type_of(instr, kind, result->bits);
}

static Encoding encoding_of(const TdRecord *record) {
  static const struct {
    const char *name;
    Encoding encoding;
  } names[] = {{"SOP", ENCODING_SOP},    {"E32", ENCODING_E32},   {"VOP3", ENCODING_VOP3},
               {"VOP3P", ENCODING_VOP3}, {"SDWA", ENCODING_SDWA}, {"DPP", ENCODING_DPP},
               {"DS", ENCODING_MEMORY}};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (string_equal(names[i].name, td_get_string(record, "Encoding")))
      return names[i].encoding;
  return ENCODING_NONE;
}

unsigned form_states(const TdRecord *record, const char *field) {
  const TdValue *registers = td_get_list(record, field);
  unsigned states = 0;
  for (size_t i = 0; i < td_count(registers); i++)
    for (unsigned state = 0; state < STATE_COUNT && td_item_def(registers, i); state++)
      states |=
          (unsigned)!strncasecmp(td_name(td_item_def(registers, i)), machine_state_names[state],
                                 strlen(machine_state_names[state]))
          << state;
  return states;
}

// An addend in the result's register has no sign modifiers unless it is a matrix, and a second
// result takes the place of the bits for `abs`.
static void limit_modifiers(Form *form) {
  enum { NEG = 1, ABS = 2, OMODS = 3 };
  bool is_matrix = form->def_count && form->operands->is_early_clobber;
  for (unsigned i = 0; i < form->operand_count; i++) {
    FormOperand *operand = &form->operands[i];
    if (string_ends_with(operand->name, "_modifiers") && i + 1 < form->operand_count)
      operand->lacked_bits =
          (operand[1].tied && !is_matrix ? NEG | ABS : 0) | (form->def_count > 1 ? ABS : 0);
    else if (string_equal(operand->name, "omod"))
      operand->lacked_bits = ~(unsigned)OMODS;
  }
}

// MIR does not say in which True16 mode llc ran, and the default differs between versions. Both
// modes write instructions that the hardware has.
void form_add_condition(Arena *arena, Form *form, const TdRecord *predicate) {
  Condition condition = {td_name(predicate), td_get_string(predicate, "CondString")};
  if (string_equal(condition.name, "UseRealTrue16Insts") ||
      string_equal(condition.name, "UseFakeTrue16Insts"))
    condition = (Condition){"HasTrue16BitInsts", "Subtarget->hasTrue16BitInsts()"};
  if (!*condition.code)
    return;
  Condition *all = ARENA_ARRAY(arena, Condition, form->condition_count + 1);
  for (unsigned i = 0; i < form->condition_count; i++)
    all[i] = form->conditions[i];
  all[form->condition_count++] = condition;
  form->conditions = all;
}

Form *form_of_instruction(Arena *arena, const TargetInstr *instr) {
  if ((instr->flags & INSTR_GENERIC) || instr->operand_count > FORM_MAX_OPERANDS)
    return NULL;
  const char *meaning = td_get_string(instr->record, "Meaning");
  Form *form = ARENA_NEW(arena, Form);
  form->meaning = *meaning ? meaning : instr->name;
  form->operands = ARENA_ARRAY(arena, FormOperand, instr->operand_count);
  form->operand_count = (unsigned)instr->operand_count;
  form->def_count = (unsigned)instr->def_count;
  form->encoding = encoding_of(instr->record);
  form->uses = form_states(instr->record, "Uses");
  form->defs = form_states(instr->record, "Defs");
  form->vector = td_get_bit(instr->record, "VALU");
  for (size_t i = 0; i < instr->operand_count; i++) {
    FormOperand *operand = &form->operands[i];
    describe_operand(instr, &instr->operands[i], operand);
    // A user's Instruction need not derive from VectorInst.
    form->vector |= operand->has_class && operand->facts.bank != CLASS_SGPR;
    if (operand->tied)
      operand->room = ROOM_NONE;
    else if (operand->room && form->encoding == ENCODING_NONE)
      operand->room = ROOM_UNLIMITED;
  }
  limit_modifiers(form);
  for (size_t i = 0; i < instr->predicate_count; i++)
    form_add_condition(arena, form, instr->predicates[i]);
  return form;
}

// ---- Editing

Form *form_copy(Arena *arena, const Form *form) {
  Form *copy = arena_copy(arena, form, sizeof *form);
  copy->next = NULL;
  copy->operands = ARENA_ARRAY(arena, FormOperand, FORM_MAX_OPERANDS);
  for (unsigned i = 0; i < form->operand_count; i++)
    copy->operands[i] = form->operands[i];
  return copy;
}

void form_append(Form **first, Form *form) {
  while (*first)
    first = &(*first)->next;
  *first = form;
}

void form_require(Form *form, bool holds, const char *what) {
  if (!holds && !form->lacks)
    form->lacks = what;
}

int form_operand_index(const Form *form, const char *name) {
  for (unsigned i = 0; i < form->operand_count; i++)
    if (string_equal(form->operands[i].name, name))
      return (int)i;
  return -1;
}

// ---- Ports

static int place_of(const Form *form, const SemanticsPort *port, bool is_result) {
  for (unsigned i = is_result ? 0 : form->def_count;
       i < (is_result ? form->def_count : form->operand_count); i++)
    if (string_equal(form->operands[i].name, port->name))
      return (int)i;
  for (int state = 0; state <= STATE_EXEC; state++)
    if (string_equal(machine_state_names[state], port->name))
      return PLACE_STATE - state;
  if (!is_result && form->def_count && string_equal(port->name, "kept"))
    return 0;
  if (string_equal(port->name, is_result ? "implicit_dst" : "implicit") ||
      (is_result && string_equal(port->name, "effect")))
    return PLACE_IMPLICIT;
  // The short encodings keep in VCC the lane masks for which the long one has operands.
  if (port->kind == PORT_LANE_BIT && form->encoding != ENCODING_VOP3 &&
      string_ends_with(port->name, is_result ? "sdst" : "src2") &&
      (is_result ? form->defs : form->uses) >> STATE_VCC & 1)
    return PLACE_STATE - STATE_VCC;
  return !is_result && string_equal(port->name, "first") ? PLACE_FIRST : PLACE_NOWHERE;
}

static bool is_result(const Form *form, int place) {
  for (size_t i = 0; i < form->semantics->result_count; i++)
    if (form->results[i] == place)
      return true;
  return false;
}

static PRINTF_LIKE(2, 3) bool complain(Text *problem, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(problem, format, arguments);
  va_end(arguments);
  return false;
}

static bool place_inputs(Form *form, Text *problem) {
  for (size_t i = 0; i < form->semantics->input_count; i++) {
    const SemanticsPort *port = &form->semantics->inputs[i];
    int place = place_of(form, port, false);
    form->inputs[i] = (int8_t)place;
    if (place == PLACE_NOWHERE && !port->optional)
      return complain(problem, "$%s is neither bound nor a source of the instruction", port->name);
    if (place == PLACE_FIRST)
      place = form_operand_index(form, "subreg");
    else if (place >= 0 && !form->operands[place].bits)
      form->operands[place].bits = (uint16_t)port->bits;
    if (place >= 0)
      form->operands[place].is_read = true;
  }
  return true;
}

static bool place_results(Form *form, Text *problem) {
  for (size_t i = 0; i < form->semantics->result_count; i++) {
    const SemanticsPort *port = &form->semantics->results[i];
    int place = place_of(form, port, true);
    form->results[i] = (int8_t)place;
    if (place < 0)
      continue;
    FormOperand *operand = &form->operands[place];
    if (!operand->bits)
      operand->bits = (uint16_t)port->bits;
    if (port->kind == PORT_LANE_BIT && operand->facts.bank == CLASS_VGPR)
      return complain(problem, "$%s is a VGPR, but is bound to one bit of a lane mask", port->name);
  }
  for (unsigned i = 0; i < form->def_count; i++)
    if (!is_result(form, (int)i))
      return complain(problem, "the result $%s is never bound", form->operands[i].name);
  // Any other register that the record does not bind is clobbered.
  for (int state = STATE_SCC; state <= STATE_VCC; state++)
    if (form->defs >> state & 1 && !is_result(form, PLACE_STATE - state))
      return complain(problem, "the instruction writes %s, which is never bound",
                      state == STATE_SCC ? "SCC" : "VCC");
  return true;
}

static bool check_widths(const Form *form, Text *problem) {
  const Semantics *semantics = form->semantics;
  unsigned inputs[SEMANTICS_MAX_INPUTS], results[SEMANTICS_MAX_RESULTS];
  for (size_t i = 0; i < semantics->input_count; i++) {
    inputs[i] = semantics->inputs[i].bits;
    if (!inputs[i] && form->inputs[i] >= 0)
      inputs[i] = form->operands[form->inputs[i]].bits;
    if (!inputs[i])
      return true;
  }
  char error[SEMANTICS_ERROR_SIZE];
  if (!semantics_result_widths(semantics, inputs, results, error))
    return complain(problem, "%s", error);
  for (size_t i = 0; i < semantics->result_count; i++) {
    int place = (int)form->results[i];
    unsigned room = place >= 0 ? form->operands[place].bits : semantics->results[i].bits;
    if (room && results[i] > room)
      return complain(problem, "$%s has %u bit%s, but is bound to %u", semantics->results[i].name,
                      room, room == 1 ? "" : "s", results[i]);
  }
  return true;
}

bool form_place_ports(Form *form, Text *problem) {
  for (unsigned i = 0; i < form->operand_count; i++)
    form->operands[i].is_read = false;
  return place_inputs(form, problem) && place_results(form, problem) && check_widths(form, problem);
}
