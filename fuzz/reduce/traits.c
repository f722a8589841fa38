#include "fuzz/reduce/traits.h"

#include "fuzz/generate/builder.h"
#include "fuzz/reduce/cause.h"

static void add_trait(Traits *traits, uint64_t hash) {
  uint32_t trait = (uint32_t)hash, at = traits->count;
  while (at && traits->items[at - 1] > trait)
    at--;
  if (traits->count == MAX_TRAITS || (at && traits->items[at - 1] == trait))
    return;
  memmove(&traits->items[at + 1], &traits->items[at], (traits->count++ - at) * sizeof trait);
  traits->items[at] = trait;
}

static uint64_t operation_hash(const MirInstr *instr) {
  const char *name = operation_name(instr);
  return hash_bytes(name, strlen(name));
}

// Whatever its types, with the places of its constant operands.
static void add_operation(Traits *traits, const MirFunction *function, const MirInstr *instr) {
  uint64_t hash = hash_combine(operation_hash(instr), 1);
  int64_t value;
  add_trait(traits, hash);
  for (uint32_t i = mir_def_count(instr); i < instr->operand_count; i++)
    if (instr->operands[i].kind == MIR_VREG &&
        reg_constant(function, instr->operands[i].reg, &value))
      add_trait(traits, hash_combine(hash, i));
}

static void add_traits(Traits *traits, const MirFunction *function, const MirInstr *instr) {
  uint64_t hash = operation_hash(instr), typed = hash;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    if (operand->kind != MIR_VREG)
      continue;
    MirType type = mir_reg(function, operand->reg)->type;
    typed = hash_combine(typed, type.bits << 8 | type.elements);
    const MirInstr *def = mir_is_def(operand) ? NULL : def_through_copies(function, operand);
    if (def && (instr_significance(def) == 2 || instr_is_constant(def)))
      add_trait(traits, hash_combine(hash, operation_hash(def)));
  }
  add_trait(traits, typed);
  if (!instr_is_common(instr))
    add_operation(traits, function, instr);
  for (uint32_t flags = instr->flags; flags; flags &= flags - 1)
    add_trait(traits, hash_combine(~hash, flags & -flags));
}

void traits_of(const MirFunction *function, const Subtarget *subtarget, Traits *traits) {
  traits->count = 0;
  if (subtarget)
    add_trait(traits, hash_combine(1, subtarget->generation));
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      if (instr_significance(instr))
        add_traits(traits, function, instr);
}

void traits_of_core(const MirFunction *function, const Subtarget *subtarget, Positions incidental,
                    Traits *traits) {
  traits->count = 0;
  uint32_t position = 0;
  for (const MirInstr *instr = function->blocks.items[0]->first;
       instr && function->blocks.count == 1; instr = instr->next)
    if (!positions_have(incidental, position++) && !instr_is_common(instr))
      add_operation(traits, function, instr);
  if (!traits->count)
    traits_of(function, subtarget, traits);
}

void traits_of_code(const MirFunction *code, Traits *traits) {
  static const char *const fillers[] = {"S_WAIT",  "S_DELAY",  "S_NOP",    "S_MOV", "V_MOV_B32_e",
                                        "S_SETPC", "S_ENDPGM", "S_CLAUSE", "BUNDLE"};
  traits->count = 0;
  for (uint32_t i = 0; code && i < code->blocks.count; i++) {
    for (const MirInstr *instr = code->blocks.items[i]->first; instr; instr = instr->next) {
      bool tells = true;
      for (size_t j = 0; j < COUNT_OF(fillers); j++)
        tells &= !string_starts_with(instr->opcode, fillers[j]);
      const char *encoding = strstr(instr->opcode, "_e32");
      encoding = encoding ? encoding : strstr(instr->opcode, "_e64");
      if (tells)
        add_trait(traits, hash_bytes(instr->opcode, encoding ? (size_t)(encoding - instr->opcode)
                                                             : strlen(instr->opcode)));
    }
  }
}

bool traits_include(const Traits *whole, const Traits *part) {
  uint32_t found = 0;
  for (uint32_t i = 0; i < whole->count && found < part->count; i++)
    found += whole->items[i] == part->items[found];
  return found == part->count;
}
