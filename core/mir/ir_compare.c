// Whether two functions of LLVM IR promise the same.
#include "core/mir/ir_reader.h"

// A target may drop these, but not add or change them.
static const char *const promises[] = {"align",
                                       "amdgpu-flat-work-group-size",
                                       "amdgpu-unsafe-fp-atomics",
                                       "approx-func-fp-math",
                                       "dereferenceable",
                                       "less-precise-fpmad",
                                       "no-infs-fp-math",
                                       "no-nans-fp-math",
                                       "no-signed-zeros-fp-math",
                                       "noalias",
                                       "nofpclass",
                                       "nonnull",
                                       "noreturn",
                                       "noundef",
                                       "range",
                                       "unsafe-fp-math",
                                       NULL};

// The callers and the hardware's mode depend on these, so they must stay as they are.
static const char *const conventions[] = {"amdgpu-32bit-address-high-bits",
                                          "amdgpu-dx10-clamp",
                                          "amdgpu-ieee",
                                          "byref",
                                          "byval",
                                          "denormal-fp-math",
                                          "denormal-fp-math-f32",
                                          "denormal_fpenv",
                                          "signext",
                                          "zeroext",
                                          NULL};

static const char *changed_attribute(const IrAttributes *source, const IrAttributes *target) {
  for (const char *const *key = promises; *key; key++) {
    const char *value = ir_attribute(target, *key);
    if (value && !string_equal(value, "false") && !string_equal(value, ir_attribute(source, *key)))
      return *key;
  }
  for (const char *const *key = conventions; *key; key++)
    if (!string_equal(ir_attribute(source, *key), ir_attribute(target, *key)))
      return *key;
  return NULL;
}

const char *ir_changed_promise(const IrFunction *source, const IrFunction *target) {
  static const IrFunction plain = {.calling_convention = "ccc"};
  if (!target)
    return NULL;
  source = source ? source : &plain;
  if (!string_equal(source->calling_convention, target->calling_convention))
    return "calling convention";
  if (target->has_required_size &&
      (!source->has_required_size ||
       memcmp(source->workitem_limit, target->workitem_limit, sizeof target->workitem_limit) != 0))
    return "reqd_work_group_size";
  const char *key = changed_attribute(&source->attributes, &target->attributes);
  key = key ? key : changed_attribute(&source->return_attributes, &target->return_attributes);
  for (uint32_t i = 0; !key && i < source->arguments.count && i < target->arguments.count; i++)
    key = changed_attribute(&source->arguments.items[i].attributes,
                            &target->arguments.items[i].attributes);
  return key;
}

bool ir_same_node(const IrFunction *a, const IrFunction *b, const char *number) {
  if (!a || !b || a->module == b->module)
    return true;
  Arena arena = {0};
  StringVec pending = {0};
  Map seen = {0};
  bool same = true;
  VEC_PUSH(&arena, &pending, number);
  while (same && pending.count) {
    const char *name = VEC_POP(&pending);
    if (map_get(&seen, name))
      continue;
    map_put(&arena, &seen, name, name);
    const IrNode *one = map_get(&a->module->nodes, name), *other = map_get(&b->module->nodes, name);
    same = one && other ? one->count == other->count : one == other;
    for (uint32_t i = 0; same && one && i < one->count; i++) {
      // A node that is written inside another is read as an empty word.
      same = one->items[i].kind == other->items[i].kind &&
             (one->items[i].kind != IR_WORD || *one->items[i].text) &&
             string_equal(one->items[i].text, other->items[i].text);
      if (one->items[i].kind == '!')
        VEC_PUSH(&arena, &pending, one->items[i].text);
    }
  }
  arena_free(&arena);
  return same;
}

void ir_print_facts(Text *out, const IrFunction *function) {
  if (!function)
    return;
  text_append_n(out, function->start, (size_t)(function->body - function->start));
  VEC_EACH (attribute, &function->attributes)
    text_printf(out, "\"%s\"=\"%s\" ", attribute->key, attribute->value);
  for (size_t i = 0; i < COUNT_OF(function->ulps); i++)
    VEC_EACH (ulps, &function->ulps[i])
      text_printf(out, "%zu:%a ", i, *ulps);
  // MIR has only numbers for their scopes.
  for (const char *at = function->body;
       (at = memmem(at, (size_t)(function->end - at), " fence ", strlen(" fence "))); at++)
    text_append_n(out, at, strcspn(at, "\n"));
  text_printf(out, "%d %d %llx\n", function->mixes_undef_and_poison, function->is_stub,
              (unsigned long long)function->module->digest);
}
