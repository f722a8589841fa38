// A counterexample to a pattern: both sides with their values, and a function that shows it.
#include "verify/rules/pattern_internal.h"

#include <glib.h>

enum { VALUE_COLUMN = 44 };

static const char *watched_value(const Instance *instance, const Term *term) {
  Element value = {term_model_const(instance->watched, term), term_bool(instance->graph, false)};
  return instance_value_text(instance->arena, instance->graph, value, term->width);
}

static void append_label(Text *text, const PatternNode *node) {
  if (node->child_count == 0) {
    pattern_print_plain(text, node);
    return;
  }
  text_append(text, td_name(node->intrinsic ? node->intrinsic : node->record));
  for (size_t i = 0; i < node->child_count; i++) {
    const PatternNode *child = node->children[i];
    if (child->kind == PATTERN_LEAF && !child->name && !td_is_a(child->record, "Register"))
      text_printf(text, " %s", td_name(child->record));
  }
}

static void append_side(Text *text, const Instance *instance, Side side, bool has_values) {
  text_append(text, side == SOURCE ? "source " : "result ");
  pattern_print_plain(text, side == SOURCE ? instance->pattern->source : instance->pattern->result);
  text_append_char(text, '\n');
  VEC_EACH (trace, &instance->traces[side]) {
    if (!has_values || trace->node->kind == PATTERN_INT || (!trace->shown && !trace->operand.term))
      continue;
    size_t start = text->length;
    text_printf(text, "%*s", 2 * (int)trace->depth + 2, "");
    append_label(text, trace->node);
    size_t used = text->length - start;
    text_printf(text, "%*s = %s\n", used < VALUE_COLUMN ? (int)(VALUE_COLUMN - used) : 0, "",
                trace->shown ? trace->shown : watched_value(instance, trace->operand.term));
  }
}

// Booleans of the scalar unit have a shape of their own in MIR, so a rule with any is shown in
// VGPRs.
static const char *choose_bank(const Instance *instance) {
  VEC_EACH (trace, &instance->traces[SOURCE])
    if (mir_type_bits(trace->operand.type) == 1)
      return "vgpr";
  const PatternNode *node = instance->pattern->result;
  while (node->child_count > 1 && string_equal(td_name(node->record), "REG_SEQUENCE"))
    node = node->children[1];
  return node->record && string_starts_with(td_name(node->record), "S_") ? "sgpr" : "vgpr";
}

static void add_function(const Instance *instance, json_t *counterexample) {
  Cases none = {0};
  Instance shown = {instance->set,
                    instance->reader,
                    instance->parsed,
                    instance->arena,
                    instance->lasting,
                    instance->graph,
                    instance->pattern,
                    instance->subtarget,
                    .cases = &none,
                    .shown = instance,
                    .bank = choose_bank(instance)};
  if (instance_build(&shown)) {
    char attributes[SUBTARGET_TEXT_SIZE];
    subtarget_attributes(instance->subtarget, attributes);
    const char *options = arena_printf(instance->arena, "-mcpu=%s%s%s", instance->subtarget->cpu,
                                       *attributes ? " -mattr=" : "", attributes);
    Text mir = {0}, arguments = {0};
    text_printf(&mir, "# RUN: llc -mtriple=amdgcn %s -run-pass=instruction-select %%s -o -\n",
                options);
    mir_print_function(&mir, shown.functions[SOURCE]);
    VEC_EACH (input, &shown.variables)
      if ((*input)->fixed)
        text_printf(&arguments, " '$%s=%s'", (*input)->physical,
                    watched_value(instance, (*input)->fixed));
    json_object_set_new(counterexample, "mir", json_text(text_string(&mir)));
    json_object_set_new(counterexample, "options", json_text(options));
    json_object_set_new(counterexample, "arguments", json_text(text_string(&arguments)));
    text_free(&mir);
    text_free(&arguments);
  }
  instance_free(&shown);
}

static const char *string_at(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

// A single digit needs no prefix.
static const char *number_at(const json_t *object, const char *key) {
  const char *text = string_at(object, key);
  return text && strlen(text) == 3 && g_ascii_isdigit(text[2]) ? text + 2 : text;
}

// The bytes that a load or an atomic finds are the checker's inputs that are no registers.
static void append_memory(Text *text, json_t *inputs, json_t *counterexample) {
  const char *name;
  json_t *value;
  json_object_foreach(inputs, name, value) {
    if (*name == '$')
      continue;
    text_printf(text, ", where %s holds %s", name, json_string_value(value));
    if (!json_object_get(counterexample, "memory"))
      json_object_set(counterexample, "memory", value);
  }
}

json_t *witness_describe(Instance *instance, const json_t *checked) {
  char subtarget[SUBTARGET_TEXT_SIZE];
  subtarget_describe(instance->subtarget, subtarget);
  json_t *inputs = json_object();
  json_t *counterexample = json_pack("{ss so}", "subtarget", subtarget, "inputs", inputs);
  const char *exec = string_at(json_object_get(checked, "inputs"), "$exec");
  const char *expected = number_at(checked, "expected"), *actual = number_at(checked, "got");
  uint64_t lanes = exec ? strtoull(exec, NULL, 0) : 1;
  bool has_one_lane = !(lanes & (lanes - 1));
  Text text = {0};
  text_printf(&text, "On %s%s%s", subtarget, exec ? ", with exec " : "", exec ? exec : "");
  VEC_EACH (binding, &instance->bindings) {
    const char *value = watched_value(instance, binding->operand.term);
    if (has_one_lane)
      text_printf(&text, "%s $%s = %s", binding == instance->bindings.items ? ", with" : ",",
                  binding->name, value);
    json_object_set_new(inputs, binding->name, json_text(value));
  }
  append_memory(&text, json_object_get(checked, "inputs"), counterexample);
  text_append(&text, ":\n");
  append_side(&text, instance, SOURCE, expected && has_one_lane);
  append_side(&text, instance, TARGET, expected && has_one_lane);
  if (!has_one_lane)
    text_append(&text, string_at(checked, "text"));
  if (expected) {
    text_printf(&text, "The source gives %s and the result gives %s.\n", expected, actual);
    json_object_set_new(counterexample, "expected", json_text(expected));
    json_object_set_new(counterexample, "actual", json_text(actual));
  }
  json_object_set_new(counterexample, "text", json_text(text_string(&text)));
  text_free(&text);
  add_function(instance, counterexample);
  return counterexample;
}
