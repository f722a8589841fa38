#include "fuzz/generate/document.h"

#include "fuzz/generate/forms.h"

static const char info_key[] = "machineFunctionInfo", scratch_key[] = "scratchRSrcReg";
static const char scratch_register[] = "$sgpr96_sgpr97_sgpr98_sgpr99"; // Above all inputs.
static const char stack_text[] = "stack:\n  - { id: 0, size: 8192, alignment: 16 }";

static const struct {
  const char *path;
  uint32_t bit;
} mode_keys[] = {
    {"mode.ieee", MODE_NO_IEEE},
    {"mode.dx10-clamp", MODE_NO_DX10_CLAMP},
    {"mode.fp32-input-denormals", MODE_FLUSHES_F32},
    {"mode.fp32-output-denormals", MODE_FLUSHES_F32},
    {"mode.fp64-fp16-input-denormals", MODE_FLUSHES_F16_F64},
    {"mode.fp64-fp16-output-denormals", MODE_FLUSHES_F16_F64},
    {"mode.not-a-kernel", MODE_KERNEL},
    {"mode.not-a-shader", MODE_SHADER},
    {"mode.all-registers", MODE_FEW_REGISTERS},
    {"mode.thin-pointers", MODE_FAT_POINTERS},
};

static const char *key_text(const MirFunction *function, const char *key) {
  VEC_EACH (extra, &function->extra_keys)
    if (string_equal(extra->key, key))
      return extra->text;
  return NULL;
}

// With no text the key goes.
static void set_key(MirFunction *function, const char *key, const char *text) {
  uint32_t kept = 0;
  VEC_EACH (extra, &function->extra_keys)
    if (!string_equal(extra->key, key))
      function->extra_keys.items[kept++] = *extra;
  function->extra_keys.count = kept;
  if (text)
    VEC_PUSH(&function->arena, &function->extra_keys, (MirExtraKey){key, text});
}

// Keeps the text that is printed and the map that the checker reads in step.
static void write_info(MirFunction *function, uint32_t mode, const char *scratch) {
  Arena *arena = &function->arena;
  function->machine_info = (Map){0};
  static const char *const stack_keys[][2] = {
      {"stack.0.id", "0"}, {"stack.0.size", "8192"}, {"stack.0.alignment", "16"}};
  bool has_stack = string_equal(key_text(function, "stack"), stack_text);
  for (size_t i = 0; has_stack && i < COUNT_OF(stack_keys); i++)
    map_put(arena, &function->machine_info, stack_keys[i][0], (void *)stack_keys[i][1]);
  const char *text = "machineFunctionInfo:";
  if (scratch) {
    text = arena_printf(arena, "%s\n  %s: '%s'", text, scratch_key, scratch);
    map_put(arena, &function->machine_info, scratch_key, (void *)scratch);
  }
  text = mode ? arena_printf(arena, "%s\n  mode:", text) : text;
  for (size_t i = 0; i < COUNT_OF(mode_keys); i++) {
    if (mode & mode_keys[i].bit) {
      text = arena_printf(arena, "%s\n    %s: false", text, mode_keys[i].path + strlen("mode."));
      map_put(arena, &function->machine_info, mode_keys[i].path, "false");
    }
  }
  set_key(function, info_key, mode || scratch ? text : NULL);
}

uint32_t document_mode(const MirFunction *function) {
  uint32_t mode = 0;
  for (size_t i = 0; i < COUNT_OF(mode_keys) && function->extra_keys.count; i++)
    if (string_equal(map_get(&function->machine_info, mode_keys[i].path), "false"))
      mode |= mode_keys[i].bit;
  return mode;
}

void document_set_mode(MirFunction *function, uint32_t mode) {
  write_info(function, mode, map_get(&function->machine_info, scratch_key));
}

void document_declare_scratch(MirFunction *function) {
  if (!map_get(&function->machine_info, scratch_key))
    write_info(function, document_mode(function), scratch_register);
}

MirOperand document_stack_object(MirFunction *function) {
  if (!key_text(function, "stack")) {
    set_key(function, "stack", stack_text);
    document_set_mode(function, document_mode(function));
  }
  return mir_named(MIR_OTHER, "%stack.0");
}

void document_drop_unused(MirFunction *function) {
  if (!function->extra_keys.count)
    return;
  bool uses_scratch = false, uses_stack = false;
  VEC_EACH (block, &function->blocks) {
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next) {
      for (uint32_t i = 0; i < instr->operand_count; i++) {
        const MirOperand *operand = &instr->operands[i];
        uses_stack |= operand->kind == MIR_OTHER;
        uses_scratch |= operand->kind == MIR_VREG &&
                        mir_reg(function, operand->reg)->type.address_space == SPACE_NUMBER_PRIVATE;
      }
    }
  }
  if (!uses_stack && string_equal(key_text(function, "stack"), stack_text)) {
    set_key(function, "stack", NULL);
    document_set_mode(function, document_mode(function));
  }
  if (!uses_scratch &&
      string_equal(map_get(&function->machine_info, scratch_key), scratch_register))
    write_info(function, document_mode(function), NULL);
}

void document_copy(MirFunction *function, const MirFunction *source) {
  Arena *arena = &function->arena;
  function->extra_keys.count = 0;
  function->machine_info = (Map){0};
  VEC_EACH (extra, &source->extra_keys)
    VEC_PUSH(arena, &function->extra_keys,
             (MirExtraKey){arena_strdup(arena, extra->key), arena_strdup(arena, extra->text)});
  MAP_EACH (entry, &source->machine_info)
    map_put(arena, &function->machine_info, arena_strdup(arena, entry->key),
            arena_strdup(arena, entry->value));
}
