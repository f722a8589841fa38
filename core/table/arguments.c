#include "core/table/arguments.h"

#include "core/table/spelling.h"

#include <inttypes.h>

static bool in_bytes(const Encoder *encoder) { return encoder->listing == LISTING_BYTES; }

static void put_label(Encoder *encoder, const char *label) {
  text_append_char(encoder->out, ' ');
  if (!label || !*label)
    return;
  text_append(encoder->out, "/*");
  text_append(encoder->out, label);
  text_append(encoder->out, "*/");
}

static void begin_value(Encoder *encoder, const char *label, unsigned bytes) {
  put_label(encoder, label);
  if (in_bytes(encoder) && bytes > 1) {
    text_append(encoder->out, "GIMT_Encode");
    text_append_int(encoder->out, bytes);
    text_append_char(encoder->out, '(');
  }
}

static void end_value(Encoder *encoder, unsigned bytes) {
  text_append(encoder->out, in_bytes(encoder) && bytes > 1 ? ")," : ",");
  encoder->offset += in_bytes(encoder) ? bytes : 1;
}

void encode_opcode(Encoder *encoder, const char *name) {
  text_append(encoder->out, name);
  end_value(encoder, 1);
}

void encode_number(Encoder *encoder, const char *label, unsigned bytes, int64_t value) {
  begin_value(encoder, label, bytes);
  if (in_bytes(encoder) && bytes < 8)
    text_append_int(encoder->out, (int64_t)((uint64_t)value & ((UINT64_C(1) << bytes * 8) - 1)));
  else if (in_bytes(encoder) && value < 0)
    text_printf(encoder->out, "%" PRIu64 "u", (uint64_t)value);
  else
    text_append_int(encoder->out, value);
  end_value(encoder, bytes);
}

static void encode_leb128(Encoder *encoder, const char *label, uint64_t value) {
  if (value < 0x80 || !in_bytes(encoder)) {
    encode_number(encoder, label, 1, (int64_t)value);
    return;
  }
  put_label(encoder, label);
  text_printf(encoder->out, "/* %" PRIu64 "(*/", value);
  for (; value >= 0x80; value >>= 7, encoder->offset++)
    text_printf(encoder->out, "0x%02X, ", (unsigned)(value & 0x7f) | 0x80);
  text_printf(encoder->out, "0x%02X/*)*/", (unsigned)value);
  end_value(encoder, 1);
}

// The three parts of a C++ name, one after the other.
static void encode_name(Encoder *encoder, const char *label, unsigned bytes, const char *first,
                        const char *second, const char *third) {
  begin_value(encoder, label, bytes);
  text_append(encoder->out, first);
  text_append(encoder->out, second);
  text_append(encoder->out, third);
  end_value(encoder, bytes);
}

// Leaves the `::` out with an empty namespace.
static void encode_scoped(Encoder *encoder, const char *label, const char *scope,
                          const char *name) {
  encode_name(encoder, label, 2, scope, *scope ? "::" : "", name);
}

static void encode_class(Encoder *encoder, const char *label, const RegClass *reg_class) {
  begin_value(encoder, label, 2);
  if (*reg_class->name_space) {
    text_append(encoder->out, reg_class->name_space);
    text_append(encoder->out, "::");
  }
  text_append(encoder->out, reg_class->name);
  text_append(encoder->out, "RegClassID");
  end_value(encoder, 2);
}

void table_print_type(Text *out, const TableType *type) {
  if (type->elements)
    text_printf(out, "%sv%u", type->is_scalable ? "nx" : "", type->elements);
  if (type->is_pointer)
    text_printf(out, "p%u", type->address_space);
  text_append_char(out, 's');
  text_append_int(out, type->bits);
}

// Recorded types are numbered from -1 down.
static void encode_recorded_type(Encoder *encoder, const char *label, unsigned slot) {
  encode_number(encoder, label, 1, -1 - (int64_t)slot);
}

static void encode_type(Encoder *encoder, const char *label, const TableType *type) {
  if (type->is_recorded) {
    encode_recorded_type(encoder, label, type->bits);
    return;
  }
  begin_value(encoder, label, 1);
  text_append(encoder->out, "GILLT_");
  table_print_type(encoder->out, type);
  end_value(encoder, 1);
}

static void encode_hook(Encoder *encoder, const char *label, const TableHook *hook) {
  const char *prefix = in_bytes(encoder) ? "GICXXPred_" : "GIPFP_";
  if (hook->kind == HOOK_COMPLEX)
    prefix = "GICP_";
  else if (hook->kind == HOOK_RENDERER)
    prefix = "GICR_";
  else if (hook->kind == HOOK_ACTION)
    prefix = "GICXXCustomAction_";
  encode_name(encoder, label, 2, prefix, hook->label, "");
}

static void encode_register_flags(Encoder *encoder, const char *label, unsigned flags) {
  static const char *const names[] = {"0", "RegState::Define", "RegState::Dead",
                                      "RegState::Define|RegState::Dead"};
  encode_name(encoder, label, 2, names[flags & (STEP_DEFINES | STEP_DEAD)], "", "");
}

static void encode_ordering(Encoder *encoder, const char *label, TableOrdering ordering) {
  static const char *const names[] = {"NotAtomic",
                                      "Unordered",
                                      "Monotonic",
                                      "Acquire",
                                      "Release",
                                      "AcquireRelease",
                                      "SequentiallyConsistent"};
  encode_name(encoder, label, 1, in_bytes(encoder) ? "(uint8_t)" : "(int64_t)",
              "AtomicOrdering::", names[ordering]);
}

static void encode_address_spaces(Encoder *encoder, const TdValue *list) {
  encode_number(encoder, "NumAddrSpace", 1, (int64_t)td_count(list));
  for (size_t i = 0; i < td_count(list); i++) {
    int64_t space = 0;
    td_as_int(td_item(list, i), &space);
    encode_leb128(encoder, "AddrSpace", (uint64_t)space);
  }
}

static void encode_merged(Encoder *encoder, int64_t count) {
  if (in_bytes(encoder))
    encode_number(encoder, "NumInsns", 1, count);
  for (int64_t i = 0; i < count; i++)
    encode_leb128(encoder, i == 0 ? "MergeInsnID's" : NULL, (uint64_t)i);
  if (!in_bytes(encoder))
    encode_name(encoder, NULL, 1, "GIU_MergeMemOperands_EndOfList", "", "");
}

static void encode_argument(Encoder *encoder, const Step *step, const char *label, char field) {
  int64_t value = step->kind == STEP_ADD_SUBREG_INDEX ? step->subreg->index + 1 : step->value;
  switch (field) {
  case 'i': encode_leb128(encoder, label, step->insn); break;
  case 'o': encode_leb128(encoder, label, step->operand); break;
  case 'j': encode_leb128(encoder, label, step->other); break;
  case 'p': encode_leb128(encoder, label, step->other_operand); break;
  case 's': encode_leb128(encoder, label, step->slot); break;
  case 'v': encode_leb128(encoder, label, (uint64_t)value); break;
  case '0': encode_leb128(encoder, label, 0); break;
  case 'b': encode_number(encoder, label, 1, value); break;
  case '4': encode_number(encoder, label, 4, value); break;
  case '8': encode_number(encoder, label, 8, value); break;
  case 'S': encode_number(encoder, label, 2, step->slot); break;
  case 't': encode_type(encoder, label, step->type); break;
  case 'T': encode_recorded_type(encoder, label, step->slot); break;
  case 'O': encode_ordering(encoder, label, (TableOrdering)value); break;
  case 'I': encode_name(encoder, label, 2, step->instr->name_space, "::", step->instr->name); break;
  case 'C': encode_class(encoder, label, step->reg_class); break;
  case 'r':
    encode_name(encoder, label, 2, step->reg ? step->reg->name_space : step->note,
                "::", step->reg ? step->reg->name : "NoRegister");
    break;
  case 'f': encode_register_flags(encoder, label, step->flags); break;
  case 'd': encode_register_flags(encoder, label, step->flags & STEP_DEAD); break;
  case 'x': encode_number(encoder, label, 2, step->subreg->index + 1); break;
  case 'X':
    encode_scoped(encoder, label, td_get_string(step->subreg->record, "Namespace"),
                  step->subreg->name);
    break;
  case 'h': encode_hook(encoder, label, step->hook); break;
  case 'F': encode_name(encoder, label, 2, "GIFBS_", step->features->name, ""); break;
  case 'n': encode_scoped(encoder, label, "Intrinsic", step->note); break;
  case 'c': encode_scoped(encoder, label, "CmpInst", step->name); break;
  case 'N': encode_name(encoder, label, 4, step->note ? step->note : "0", "", ""); break;
  case 'V':
    encode_scoped(encoder, NULL, "TargetOpcode", "G_BUILD_VECTOR");
    encode_scoped(encoder, NULL, "TargetOpcode", "G_BUILD_VECTOR_TRUNC");
    break;
  case 'A': encode_address_spaces(encoder, step->list); break;
  case 'M': encode_merged(encoder, value); break;
  default: break;
  }
}

void encode_step(Encoder *encoder, const Step *step) {
  const StepSpelling *spelling = step_spelling(step->kind);
  bool is_short = in_bytes(encoder) && spelling->is_short && spelling->is_short(step);
  const char *arguments = is_short ? spelling->short_arguments : spelling->arguments;
  if (!in_bytes(encoder) && spelling->word_arguments)
    arguments = spelling->word_arguments;
  encode_opcode(encoder, is_short ? spelling->short_name : spelling->name);
  while (*arguments) {
    size_t length = strcspn(arguments, ",");
    char label[32] = "";
    if (length > 1)
      memcpy(label, arguments, length - 2);
    encode_argument(encoder, step, label, arguments[length - 1]);
    arguments += length + (arguments[length] == ',');
  }
}

void table_print_step(Text *out, const Step *step) {
  encode_step(&(Encoder){.out = out, .listing = LISTING_WORDS}, step);
  text_truncate(out, out->length - 1);
}
