#include "fuzz/generate/forms.h"

#include "fuzz/generate/ir_spelling.h"
#include "fuzz/generate/rows.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

Kind kind_of(const MirFunction *function, MirReg reg) {
  const MirRegInfo *info = mir_reg(function, reg);
  Bank bank = !info->bank            ? BANK_NONE
              : info->bank[0] == 's' ? BANK_SGPR
              : info->bank[1] == 'c' ? BANK_VCC
                                     : BANK_VGPR;
  return (Kind){info->type, bank};
}

const char *kind_bank_name(Bank bank) {
  static const char *const names[] = {NULL, "sgpr", "vgpr", "vcc"};
  return names[bank];
}

const char *operation_name(const MirInstr *instr) {
  uint32_t index = mir_def_count(instr);
  bool calls = index < instr->operand_count && instr->operands[index].kind == MIR_INTRINSIC;
  return calls ? instr->operands[index].name : instr->opcode;
}

bool word_is_among(const char *word, const char *list) {
  size_t length = strlen(word);
  for (const char *at = list; length && (at = strstr(at, word)); at += length)
    if (at > list && at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

static MirType letter_type(char letter) {
  switch (letter) {
  case 'b': return mir_scalar(1);
  case 'y': return mir_scalar(8);
  case 'h': return mir_scalar(16);
  case 't': return mir_scalar(24);
  case 'w': return mir_scalar(32);
  case 'f': return mir_scalar(48);
  case 'd': return mir_scalar(64);
  case 'q': return mir_scalar(128);
  case 'g': return mir_pointer(SPACE_NUMBER_FLAT);
  case 'p': return mir_pointer(SPACE_NUMBER_GLOBAL);
  case 'l': return mir_pointer(SPACE_NUMBER_LOCAL);
  case 'k': return mir_pointer(SPACE_NUMBER_CONSTANT);
  case 'r': return mir_pointer(SPACE_NUMBER_PRIVATE);
  case 'u': return mir_vector(3, mir_scalar(32));
  case 'x': return mir_vector(4, mir_scalar(32));
  case 'v': return mir_vector(2, mir_scalar(16));
  case 'V': return mir_vector(2, mir_scalar(32));
  case 'B': return mir_vector(4, mir_scalar(8));
  case 'X': return mir_vector(4, mir_scalar(16));
  case 'n': return mir_vector(2, mir_scalar(1));
  case 'm': return mir_vector(2, mir_scalar(8));
  case 'D': return mir_vector(2, mir_scalar(64));
  case 'U': return mir_vector(3, mir_scalar(16));
  default: return (MirType){0};
  }
}

// One word of a row's list.
typedef struct {
  char first, second;
  uint32_t families; // Those that its types belong to.
  bool available;
} Entry;

static Entry read_entry(Generator *generator, const char *word, size_t length) {
  size_t letters = isalpha((unsigned char)word[1]) ? 2 : 1;
  Entry entry = {.first = word[0], .second = word[letters - 1], .available = true};
  for (size_t i = 0; i < letters; i++)
    entry.families |= strchr("ytfqVBXnmDU", word[i]) ? FAMILY_ODD
                      : strchr("pl", word[i])        ? FAMILY_POINTER
                                                     : 0;
  const char *rest = arena_strndup(&generator->arena, word + letters, length - letters);
  if (rest[0] == '*')
    entry.available = generator->stage == STAGE_IR;
  else if (rest[0] == '+')
    entry.available = subtarget_has_feature(generator->subtarget, rest + 1);
  else if (rest[0] == '<')
    entry.available = generator->subtarget->generation < strtoul(rest + 1, NULL, 10);
  else if (rest[0])
    entry.available = generator->subtarget->generation >= strtoul(rest, NULL, 10);
  return entry;
}

static Slot make_slot(const Generator *generator, char letter, Entry entry, Bank bank) {
  Bank uniform = bank == BANK_NONE ? BANK_NONE : BANK_SGPR;
  if (letter == 'T' || letter == 'U') {
    char type = (char)(letter == 'T' ? entry.first : entry.second);
    return type == ROLE_CONDITION ? make_slot(generator, type, entry, bank)
                                  : (Slot){{letter_type(type), bank}, .role = ROLE_VALUE};
  }
  switch (letter) {
  case ROLE_PREDICATE_NUMBER:
  case ROLE_FLOAT_PREDICATE_NUMBER: return (Slot){.role = (Role)letter};
  case ROLE_FLOAT: return (Slot){{letter_type(entry.first), bank}, .role = ROLE_FLOAT};
  case 'G': return (Slot){{letter_type(entry.second), bank}, .role = ROLE_FLOAT};
  case 's': return (Slot){{mir_scalar(32), uniform}, ROLE_VALUE, true};
  case '$': return (Slot){{letter_type('x'), uniform}, ROLE_VALUE, true};
  case '-': return (Slot){{mir_scalar(32), uniform}, .role = ROLE_BUFFER_PART};
  case 'L': return (Slot){{mir_scalar(generator->subtarget->wave_size), uniform}, ROLE_VALUE, true};
  case ROLE_CONDITION:
    return (Slot){{mir_scalar(bank == BANK_SGPR ? 32 : 1), bank == BANK_VGPR ? BANK_VCC : bank},
                  .role = ROLE_CONDITION};
  case ROLE_AMOUNT:
  case ROLE_ROTATION:
  case ROLE_OFFSET:
  case ROLE_WIDTH:
  case ROLE_EXPONENT:
  case ROLE_ADDRESS:
  case ROLE_DIVISOR: return (Slot){{letter_type(entry.second), bank}, .role = (Role)letter};
  case ROLE_CLASSES:
  case ROLE_BUFFER_PART:
  case ROLE_INDEX: return (Slot){{mir_scalar(32), bank}, .role = (Role)letter};
  default: break;
  }
  MirType type = letter_type(letter);
  return type.bits ? (Slot){{type, bank}, .role = ROLE_VALUE} : (Slot){.role = (Role)letter};
}

static Form make_form(Generator *generator, const Row *row, Entry entry, Bank bank) {
  Form form = {.opcode = row->name, .flags = row->flags, .families = row->family};
  // Floats and memory come with the types that they need.
  if (row->family & FAMILIES_INTEGER)
    form.families |= entry.families;
  if (!string_starts_with(row->name, "G_")) {
    form.opcode = arena_printf(&generator->arena, "G_INTRINSIC%s%s",
                               strchr(row->name, '~') ? "_CONVERGENT" : "",
                               strchr(row->name, '!') ? "_W_SIDE_EFFECTS" : "");
    form.intrinsic = arena_printf(&generator->arena, "llvm.amdgcn.%s", row_bare_name(row));
  }
  for (const char *letter = row->signature; *letter; letter++) {
    if (*letter == '=') {
      form.def_count = form.slot_count;
      continue;
    }
    assert(form.slot_count < FORM_MAX_SLOTS);
    form.slots[form.slot_count++] = make_slot(generator, *letter, entry, bank);
  }
  return form;
}

// Returns the generator's own copy.
static const Form *index_form(Generator *generator, const Form *form) {
  Arena *arena = &generator->arena;
  void **slot = map_slot_n(arena, &generator->by_opcode, form->opcode, strlen(form->opcode));
  if (!*slot)
    *slot = ARENA_NEW(arena, FormList);
  FormList *list = *slot;
  VEC_PUSH(arena, list, (const Form *)arena_copy(arena, form, sizeof *form));
  return VEC_LAST(list);
}

static void add_forms(Generator *generator, const Row *row, const char *list, Bank bank,
                      Operation *operation) {
  while (*list) {
    size_t length = strcspn(list, " ");
    Entry entry = read_entry(generator, list, length);
    list += length + (list[length] == ' ');
    if (!entry.available)
      continue;
    Form form = make_form(generator, row, entry, bank);
    const Form *kept = index_form(generator, &form);
    if (!(form.families & ~generator->families))
      VEC_PUSH(&generator->arena, &operation->forms, kept);
  }
}

Generator *generator_new(const Subtarget *subtarget, Stage stage, uint32_t families) {
  Generator *generator = checked_calloc(1, sizeof *generator);
  *generator = (Generator){.subtarget = subtarget, .stage = stage, .families = families};
  for (const Row *row = operation_rows; row->name; row++) {
    Operation operation = {.family = row->family, .weight = row->weight};
    if (stage == STAGE_IR && !ir_has_operation(row_bare_name(row)))
      continue;
    if (stage != STAGE_BANKED) {
      add_forms(generator, row, row->generic, BANK_NONE, &operation);
    } else {
      add_forms(generator, row, row->scalar, BANK_SGPR, &operation);
      add_forms(generator, row, row->vector, BANK_VGPR, &operation);
    }
    if (operation.forms.count && operation.weight) {
      VEC_PUSH(&generator->arena, &generator->operations, operation);
      generator->operation_families |= row->family;
    }
  }
  return generator;
}

void generator_free(Generator *generator) {
  if (!generator)
    return;
  arena_free(&generator->arena);
  free(generator);
}

bool generator_has_operations(const Generator *generator) { return generator->operations.count; }

const FormList *forms_of_opcode(const Generator *generator, const char *opcode) {
  return map_get(&generator->by_opcode, opcode);
}

static bool form_describes(const Form *form, const MirFunction *function, const MirInstr *instr) {
  if (form->slot_count != instr->operand_count)
    return false;
  for (uint32_t i = 0; i < form->slot_count; i++) {
    const Slot *slot = &form->slots[i];
    const MirOperand *operand = &instr->operands[i];
    if (slot_is_register(slot) != (operand->kind == MIR_VREG))
      return false;
    if (operand->kind == MIR_VREG && !kind_equal(slot->kind, kind_of(function, operand->reg)))
      return false;
    if (slot->role == ROLE_INTRINSIC &&
        (operand->kind != MIR_INTRINSIC || !string_equal(operand->name, form->intrinsic)))
      return false;
  }
  return true;
}

const Form *form_of_instr(const Generator *generator, const MirFunction *function,
                          const MirInstr *instr) {
  const FormList *forms = forms_of_opcode(generator, instr->opcode);
  for (uint32_t i = 0; forms && i < forms->count; i++)
    if (form_describes(forms->items[i], function, instr))
      return forms->items[i];
  return NULL;
}

typedef struct {
  const char *name;
  uint32_t families;
} FamilyName;

#define FAMILY_NAME(id, name) {name, FAMILY_##id},
static const FamilyName family_names[] = {
    {"all", FAMILIES_ALL},           {"integer", FAMILIES_INTEGER},
    {"float", FAMILIES_FLOAT},       {"memory", FAMILIES_MEMORY},
    {"selector", FAMILIES_SELECTOR}, {"mul-carry", FAMILIES_MUL_CARRY},
    GENERATE_FAMILIES(FAMILY_NAME)};

static uint32_t find_family(const char *word, size_t length) {
  for (size_t i = 0; i < COUNT_OF(family_names); i++)
    if (strlen(family_names[i].name) == length && !strncmp(family_names[i].name, word, length))
      return family_names[i].families;
  return 0;
}

bool families_parse(const char *list, uint32_t *families, Diagnostics *diagnostics) {
  *families = 0;
  for (const char *word = list;; word++) {
    bool removes = string_starts_with(word, "no-");
    word += removes ? 3 : 0;
    size_t length = strcspn(word, ",");
    uint32_t found = find_family(word, length);
    if (!found) {
      Text known = {0};
      for (size_t i = 0; i < COUNT_OF(family_names); i++)
        text_printf(&known, "%s%s", i ? ", " : "", family_names[i].name);
      diag_error(diagnostics, (SourceLoc){0}, "unknown family of operations '%.*s'; there are: %s",
                 (int)length, word, text_string(&known));
      text_free(&known);
      return false;
    }
    *families = removes ? *families & ~found : *families | found;
    word += length;
    if (!*word)
      return true;
  }
}
