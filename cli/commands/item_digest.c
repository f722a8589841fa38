#include "cli/commands/item_digest.h"

#include <glib.h>

// Frees `text`.
static ItemDigest digest_of(Text *text) {
  g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text_string(text), -1);
  ItemDigest digest;
  g_strlcpy(digest.text, sum, sizeof digest.text);
  text_free(text);
  return digest;
}

// MIR or LLVM IR, without comments, blanks, and the numbers of metadata and attribute groups.
static void append_code(Text *out, const char *at, const char *end) {
  for (bool is_quoted = false; at < end; at++) {
    if (!is_quoted && *at == ';')
      at = strchrnul(at, '\n');
    else if (is_quoted || !g_ascii_isspace(*at))
      text_append_char(out, *at);
    is_quoted ^= *at == '"';
    if (!is_quoted && (*at == '!' || *at == '#'))
      at += strspn(at + 1, "0123456789");
  }
}

static void append_ir(Text *out, const IrFunction *function) {
  append_code(out, function->start, function->end);
  VEC_EACH (attribute, &function->attributes)
    text_printf(out, " %s=%s", attribute->key, attribute->value);
}

static void append_function(Text *out, const MirFunction *function) {
  Text printed = {0};
  if (function->error) {
    const char *start = function->loc.file->text + function->loc.offset, *end = start;
    while (*end && !string_starts_with(end, "\n---") && !string_starts_with(end, "\n..."))
      end = strchrnul(end + 1, '\n');
    text_append_n(&printed, start, (size_t)(end - start));
  } else {
    mir_print_function(&printed, function);
  }
  append_code(out, printed.bytes, printed.bytes + printed.length);
  text_free(&printed);
  if (function->ir)
    append_ir(out, function->ir);
}

ItemDigest digest_of_function(const MirFunction *source, const MirFunction *target) {
  Text text = {0};
  append_function(&text, source);
  if (target)
    append_function(&text, target);
  return digest_of(&text);
}

ItemDigest digest_of_ir_function(const IrFunction *function) {
  Text text = {0};
  append_ir(&text, function);
  return digest_of(&text);
}

ItemDigest digest_of_output(const MirFunction *function) {
  MirFunction *copy = mir_function_borrow(function);
  VEC_EACH (info, &copy->regs)
    info->written_number = 0;
  Text printed = {0}, text = {0};
  uint32_t mentioned = 0;
  VEC_EACH (block, &copy->blocks) {
    MIR_EACH_INSTR (instr, *block) {
      for (uint32_t i = 0; i < instr->operand_count; i++)
        if (instr->operands[i].kind == MIR_VREG &&
            !mir_reg(copy, instr->operands[i].reg)->written_number)
          mir_reg(copy, instr->operands[i].reg)->written_number = ++mentioned;
      mir_print_instr(&printed, copy, instr);
      text_append_char(&printed, '\n');
    }
  }
  append_code(&text, text_string(&printed), text_string(&printed) + printed.length);
  text_free(&printed);
  mir_function_free(copy);
  return digest_of(&text);
}

// ---- Rules ----

typedef struct {
  Arena arena;
  Text text;
  Map numbers; // Record -> one more than its place in `records`.
  VEC(const TdRecord *) records;
} RuleText;

static void append_record_name(RuleText *rule, const TdRecord *record) {
  void **number = map_slot_ptr(&rule->arena, &rule->numbers, record);
  if (!*number) {
    VEC_PUSH(&rule->arena, &rule->records, record);
    *number = int_to_ptr(rule->records.count);
  }
  if (string_starts_with(td_name(record), "anonymous_"))
    text_printf(&rule->text, "#%zu", (size_t)*number);
  else
    text_append(&rule->text, td_name(record));
}

static void append_value(RuleText *rule, const TdValue *value) {
  bool is_dag = td_kind(value) == TD_DAG;
  if (td_as_def(value)) {
    append_record_name(rule, td_as_def(value));
  } else if (is_dag || td_kind(value) == TD_LIST) {
    text_append_char(&rule->text, '(');
    if (is_dag) {
      append_value(rule, td_dag_operator(value));
      text_printf(&rule->text, ":%s", td_dag_name(value) ? td_dag_name(value) : "");
    }
    for (size_t i = 0; i < td_count(value); i++) {
      const char *name = is_dag ? td_dag_arg_name(value, i) : NULL;
      text_printf(&rule->text, " %s:", name ? name : "");
      append_value(rule, td_item(value, i));
    }
    text_append_char(&rule->text, ')');
  } else {
    td_value_print(value, &rule->text);
  }
}

static void append_field(RuleText *rule, uint32_t index, const char *field) {
  if (!td_is_set(rule->records.items[index], field))
    return;
  text_printf(&rule->text, "\n%u.%s ", index, field);
  append_value(rule, td_get(rule->records.items[index], field));
}

// Any field of these bears on what a rule matches or makes.
static bool is_fragment(const TdRecord *record) {
  return td_is_a(record, "PatFrags") || td_is_a(record, "SDNodeXForm") ||
         td_is_a(record, "ComplexPattern") || td_is_a(record, "GICombinePatFrag");
}

ItemDigest digest_of_rule(const TdRecord *record) {
  static const char *const own_fields[] = {
      "PatternToMatch",   "ResultInstrs", "Pattern", "InOperandList", "OutOperandList",
      "Predicates",       "Defs",         "Action0", "Action1",       "AddedComplexity",
      "GISelShouldIgnore"};
  RuleText rule = {0};
  append_record_name(&rule, record);
  for (size_t i = 0; i < COUNT_OF(own_fields); i++)
    append_field(&rule, 0, own_fields[i]);
  for (uint32_t i = 1; i < rule.records.count; i++) {
    const TdRecord *used = rule.records.items[i];
    if (!is_fragment(used))
      append_field(&rule, i, td_is_a(used, "SDNode") ? "Opcode" : "CondString");
    for (size_t j = 0; is_fragment(used) && j < td_field_count(used); j++)
      append_field(&rule, i, td_field_name(used, j));
  }
  arena_free(&rule.arena);
  return digest_of(&rule.text);
}
