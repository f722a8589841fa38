#include "core/rules/pattern_internal.h"

static void print_head(Text *out, const PatternNode *node) {
  if (node->kind == PATTERN_INT)
    text_append_int(out, node->value);
  else
    text_append(out, node->record ? td_name(node->record) : "?");
}

static void print_annotations(Text *out, const PatternNode *node) {
  for (size_t i = 0; i < node->predicate_count; i++) {
    text_append(out, "<<P:");
    if (node->predicates[i].scope)
      text_printf(out, "%u:", node->predicates[i].scope);
    text_printf(out, "Predicate_%s>>", td_name(node->predicates[i].fragment));
  }
  if (node->transform)
    text_printf(out, "<<X:%s>>", td_name(node->transform));
  if (node->name)
    text_printf(out, ":$%s", node->name);
  for (size_t i = 0; i < node->argument_name_count; i++)
    text_printf(out, ":$pred:%u:%s", node->argument_names[i].scope, node->argument_names[i].name);
}

void pattern_print_node(Text *out, const PatternNode *node) {
  if (node->kind == PATTERN_OPERATOR)
    text_append_char(out, '(');
  print_head(out, node);
  for (size_t i = 0; i < node->type_count; i++) {
    if (node->types[i].type)
      text_printf(out, ":{ *:[%s] }", node->types[i].type->llvm_name);
    else
      text_append(out, ":{ }");
  }
  for (size_t i = 0; i < node->child_count; i++) {
    text_append(out, i ? ", " : " ");
    pattern_print_node(out, node->children[i]);
  }
  if (node->kind == PATTERN_OPERATOR)
    text_append_char(out, ')');
  print_annotations(out, node);
}

void pattern_print(Text *out, const Pattern *pattern) {
  pattern_print_node(out, pattern->source);
  text_append(out, "  =>  ");
  pattern_print_node(out, pattern->result);
}

void pattern_print_plain(Text *out, const PatternNode *node) {
  size_t first = node->intrinsic && node->child_count;
  bool has_parentheses = node->child_count || td_is_a(node->record, "Instruction");
  if (has_parentheses)
    text_append_char(out, '(');
  if (first)
    text_append(out, td_name(node->intrinsic));
  else if (!has_parentheses && node->predicate_count)
    text_append(out, td_name(node->predicates[node->predicate_count - 1].fragment));
  else if (node->kind != PATTERN_ANY)
    print_head(out, node);
  for (size_t i = first; i < node->child_count; i++) {
    text_append(out, i > first ? ", " : " ");
    pattern_print_plain(out, node->children[i]);
  }
  if (has_parentheses)
    text_append_char(out, ')');
  if (node->name)
    text_printf(out, node->kind == PATTERN_ANY && !node->predicate_count ? "$%s" : ":$%s",
                node->name);
}
