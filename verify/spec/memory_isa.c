// Questions about the instructions of Memory.td.
#include "verify/spec/machine.h"
#include "verify/spec/table.h"

#include <stdlib.h>

static const char *const space_names[] = {"flat", "global", "region", "local", "private", "buffer"};

const char *memory_space_name(Space space) { return space_names[space]; }

unsigned memory_space_number(Space space) {
  static const unsigned numbers[] = {0, 1, 2, 3, 5, 8};
  return numbers[space];
}

// A MemoryIsa is the table itself.
MemoryIsa *memory_isa_new(void) { return (MemoryIsa *)image_open(opcode_table); }
void memory_isa_free(MemoryIsa *isa) { image_free((Image *)isa); }

const MemoryOpcode *memory_isa_opcode(MemoryIsa *isa, const char *opcode) {
  // With all of its data in AGPRs, an instruction does the same.
  char plain[96];
  if (string_ends_with(opcode, "_agpr")) {
    snprintf(plain, sizeof plain, "%.*s", (int)(strlen(opcode) - strlen("_agpr")), opcode);
    opcode = plain;
  }
  return image_get((Image *)isa, &table_accesses, opcode);
}

const Signal *memory_isa_signal(MemoryIsa *isa, const char *opcode_or_intrinsic) {
  return image_get((Image *)isa, &table_signals, opcode_or_intrinsic);
}

const AtomicOperation *memory_isa_atomic(MemoryIsa *isa, const char *generic_opcode) {
  return image_get((Image *)isa, &table_atomics, generic_opcode);
}

const char *memory_lacks(const Availability *available, const Subtarget *subtarget) {
  int64_t has = 0;
  if (*available->needs && !(subtarget_call(subtarget, available->needs, NULL, &has) && has))
    return available->needs;
  if (subtarget->generation < available->since)
    return "a later generation";
  return subtarget->generation > available->until ? "an earlier generation" : NULL;
}

unsigned memory_traits(EventKind kind) {
  return (kind != EVENT_STORE ? TRAIT_LOAD : 0) | (kind != EVENT_LOAD ? TRAIT_STORE : 0);
}

int memory_operand_index(const OperandNames *operands, const char *name) {
  for (unsigned i = 0; i < operands->count; i++)
    if (string_equal(operands->names[i], name))
      return (int)i;
  return -1;
}

bool memory_form_has_result(const AccessForm *form) {
  return strstr(form->operands.names[0], "dst") || string_equal(form->operands.names[0], "inout");
}

int64_t memory_fixed_input(Arena *arena, const Subtarget *subtarget, const Access *access,
                           const char *name) {
  if (!string_starts_with(name, "has_"))
    return string_equal(name, "bytes") ? access->bytes : 0;
  char *feature = arena_strdup(arena, name + strlen("has_"));
  for (char *at = feature; (at = strchr(at, '_'));)
    *at = '-';
  return subtarget_has_feature(subtarget, feature);
}

unsigned memory_needed_alignment(const Access *access, const AccessForm *form,
                                 const Subtarget *subtarget) {
  if (form->space == SPACE_BUFFER || access->is_to_local)
    return 0;
  // In WGP mode GFX10.1 mishandles several dwords of LDS that are not aligned as a whole.
  bool is_natural =
      access->kind == EVENT_ATOMIC ||
      (access->bytes > 4 && (form->space == SPACE_LOCAL || form->space == SPACE_FLAT) &&
       subtarget_has_feature(subtarget, "lds-misaligned-bug") &&
       !subtarget_has_feature(subtarget, "cumode"));
  if (!is_natural && subtarget_has_feature(subtarget, form->unaligned_feature) &&
      subtarget_has_feature(subtarget, "unaligned-access-mode"))
    return 1;
  unsigned align = 1;
  while (align < access->bytes && (is_natural || align < form->alignment))
    align *= 2;
  return align;
}

CachePolicy memory_cache_policy(const Access *access, const Subtarget *subtarget, int64_t cpol) {
  enum { GLC = 1, SLC = 2, DLC = 4, SC1 = 16, HINT = 7, SCOPE_SHIFT = 3 };
  bool is_atomic = access->kind == EVENT_ATOMIC;
  CachePolicy policy = {.returns = is_atomic && (cpol & GLC), .is_streaming = cpol & SLC};
  if (subtarget->generation >= GFX12) {
    static const CacheScope scopes[] = {SCOPE_CU, SCOPE_GROUP, SCOPE_AGENT, SCOPE_SYSTEM};
    policy.scope = scopes[cpol >> SCOPE_SHIFT & 3];
    policy.is_streaming = is_atomic ? cpol & SLC : (cpol & HINT) == 1;
  } else if (subtarget_has_feature(subtarget, "gfx940-insts")) {
    policy.scope = (cpol & SC1 ? SCOPE_AGENT : SCOPE_CU) + (is_atomic ? 1 : cpol & GLC);
    policy.scope += is_atomic && !(cpol & SC1);
  } else if (access->kind != EVENT_LOAD || (cpol & GLC)) {
    // The nearest caches write through. On GFX10 a load needs DLC too to pass the second.
    bool stops = access->kind == EVENT_LOAD && subtarget->generation == GFX10 && !(cpol & DLC);
    policy.scope = stops ? SCOPE_GROUP : SCOPE_SYSTEM;
  }
  return policy;
}

// ---- Images

bool memory_image_has(const ImageOpcode *image, const char *word) {
  size_t length = strlen(word);
  for (const char *at = image->name; (at = strstr(at, word)); at++)
    if ((at == image->name || at[-1] == '_') && (!at[length] || at[length] == '_'))
      return true;
  return false;
}

bool memory_image_operation(const char *name, size_t length, ImageOpcode *image) {
  *image = (ImageOpcode){0};
  if (length >= sizeof image->name)
    return false;
  memcpy(image->name, name, length);
  name = image->name;
  bool gathers = string_starts_with(name, "GATHER4"), is_lod = string_equal(name, "GET_LOD");
  image->kind = memory_image_has(image, "STORE")    ? EVENT_STORE
                : memory_image_has(image, "ATOMIC") ? EVENT_ATOMIC
                                                    : EVENT_LOAD;
  image->has_sampler = gathers || is_lod || memory_image_has(image, "SAMPLE");
  image->gathers = gathers || string_equal(name, "MSAA_LOAD");
  image->derives = image->has_sampler && !memory_image_has(image, "L") &&
                   !memory_image_has(image, "LZ") && !memory_image_has(image, "D") &&
                   !memory_image_has(image, "CD");
  image->is_pure = memory_image_has(image, "GET");
  return !memory_image_has(image, "nortn") && (image->kind != EVENT_LOAD || image->has_sampler ||
                                               image->is_pure || memory_image_has(image, "LOAD"));
}

// IMAGE_, the name, _V and the dwords of data, _V and those of the address, and the encoding.
bool memory_image_opcode(const char *opcode, ImageOpcode *image) {
  enum { MOST_DWORDS = 16, MOST_NSA = 13 };
  static const OperandNames old = {{"dmask", "unorm", "cpol", "r128", "tfe", "lwe", "da"}, 7},
                            cdna = {{"dmask", "unorm", "cpol", "r128", "lwe", "da"}, 6},
                            rdna = {{"dmask", "dim", "unorm", "cpol", "r128", "a16", "tfe", "lwe"},
                                    8},
                            unsampled = {{"dmask", "dim", "cpol", "r128", "a16", "tfe"}, 6};
  static const struct {
    const char *suffix;
    Availability available;
    unsigned most_registers; // of the address; the last holds all that is left
    const OperandNames *modifiers;
  } encodings[] = {{"", {"", GFX6, GFX9}, 1, &old},
                   {"_si", {"", GFX6, GFX9}, 1, &old},
                   {"_vi", {"", GFX8, GFX9}, 1, &old},
                   {"_gfx90a", {"hasGFX90AInsts", GFX9, GFX9}, 1, &cdna},
                   {"_gfx10", {"", GFX10, GFX10}, 1, &rdna},
                   {"_nsa_gfx10", {"", GFX10, GFX10}, MOST_NSA, &rdna},
                   {"_gfx11", {"", GFX11, GFX11}, 1, &rdna},
                   {"_nsa_gfx11", {"", GFX11, GFX11}, 5, &rdna},
                   {"_gfx12", {"", GFX12, GFX12}, 5, &rdna}};
  char *rest = string_starts_with(opcode, "IMAGE_") ? strstr(opcode, "_V") : NULL;
  const char *name = opcode + strlen("IMAGE_"), *end = rest ? strstr(opcode, "_NORTN") : NULL;
  if (!rest || rest < name ||
      !memory_image_operation(name, (size_t)((end ? end : rest) - name), image))
    return false;
  image->has_result = !end && image->kind != EVENT_STORE;
  image->data_dwords = (unsigned)strtoul(rest + 2, &rest, 10);
  if (string_starts_with(rest, "_V"))
    image->address_dwords = (unsigned)strtoul(rest + 2, &rest, 10);
  for (size_t i = 0; i < COUNT_OF(encodings); i++) {
    if (!string_equal(rest, encodings[i].suffix))
      continue;
    bool is_gfx12 = encodings[i].available.since == GFX12,
         samples = image->has_sampler || image->gathers;
    unsigned most = encodings[i].most_registers - (is_gfx12 && samples);
    image->available = encodings[i].available;
    image->address_count = image->address_dwords < most ? image->address_dwords : most;
    image->modifiers = is_gfx12 && !samples ? unsampled : *encodings[i].modifiers;
    if (image->kind != EVENT_ATOMIC && !image->is_pure && !memory_image_has(image, "PCK"))
      image->modifiers.names[image->modifiers.count++] = "d16";
  }
  return image->address_count && image->address_dwords <= MOST_DWORDS && image->data_dwords &&
         image->data_dwords <= MOST_DWORDS;
}

const MirOperand *memory_async_flag(const Access *access, const AccessForm *form,
                                    const MirInstr *instr) {
  // A buffer's swizzle bit is not among the form's operands.
  uint32_t others = form->operands.count + (form->space == SPACE_BUFFER);
  return access->is_to_local && mir_explicit_count(instr) > others ? &instr->operands[others]
                                                                   : NULL;
}
