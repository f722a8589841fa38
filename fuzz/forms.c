#include "fuzz/forms.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

// A signature is `defs=uses`, one letter an operand. T and U stand for the first and second type of
// an entry in the row's lists, a Role for itself, and a type's letter for that type:
//
//   b s1    y s8    h s16   t s24   w s32   f s48   d s64   q s128   p p1   l p3
//   v <2 x s16>   V <2 x s32>   B <4 x s8>   X <4 x s16>
//   c a condition   s an s32 in an SGPR   L one bit a lane in SGPRs
//
// An entry may end in the first generation that has it, or in `+` and a feature that it needs.
typedef struct {
  const char *name; // An opcode, or an intrinsic without "llvm.amdgcn.".
  uint32_t family, weight;
  const char *signature;
  const char *generic, *scalar, *vector; // Entries before register banks, for the SALU, the VALU.
  uint32_t flags;
} Row;

#define SCALARS "w d h y t f q"
#define INTEGERS SCALARS " v V B X"
#define NATIVE "w d h y v V"
#define SHIFTS "ww dw dd hh hw yy tw fw qw vv VV BB XX"
#define WIDENINGS "wb wh dw dh db hb wy hy dy wt df fw th qd qw Vv"
#define COUNTS "ww wd dd hh yy tt wq vv"
#define WRAP (MIR_NUW | MIR_NSW)

// clang-format off
static const Row rows[] = {
  {"G_ADD",      FAMILY_ADD, 6, "T=TT",   INTEGERS, "w d12", "w h8 v9 d+lshl-add-u64-inst", WRAP},
  {"G_SUB",      FAMILY_ADD, 4, "T=TT",   INTEGERS, "w d12", "w h8 v9", WRAP},
  {"G_UADDO",    FAMILY_ADD, 2, "Tc=TT",  "w d h y", "w", "w", 0},
  {"G_USUBO",    FAMILY_ADD, 2, "Tc=TT",  "w d h y", "w", "w", 0},
  {"G_UADDE",    FAMILY_ADD, 2, "Tc=TTc", "w d y", "w", "w", 0},
  {"G_USUBE",    FAMILY_ADD, 2, "Tc=TTc", "w d y", "w", "w", 0},

  {"G_UADDSAT",  FAMILY_SATURATE, 1, "T=TT", NATIVE " t", "", "w8 h8 v9", 0},
  {"G_USUBSAT",  FAMILY_SATURATE, 1, "T=TT", NATIVE " t", "", "w8 h8 v9", 0},
  {"G_SADDSAT",  FAMILY_SATURATE, 1, "T=TT", NATIVE " t", "", "w9 h9 v9", 0},
  {"G_SSUBSAT",  FAMILY_SATURATE, 1, "T=TT", NATIVE " t", "", "w9 h9 v9", 0},

  {"G_MUL",      FAMILY_MUL, 5, "T=TT", INTEGERS, "w d12", "w h8 v9", WRAP},
  {"G_UMULH",    FAMILY_MUL, 2, "T=TT", "w d h y", "w9", "w", 0},
  {"G_SMULH",    FAMILY_MUL, 1, "T=TT", "w h y", "w9", "w", 0},
  {"G_AMDGPU_MAD_U64_U32", FAMILY_MUL, 1, "Tc=wwT", "d7", "", "d7", 0},
  {"G_AMDGPU_MAD_I64_I32", FAMILY_MUL, 1, "Tc=wwT", "d7", "", "d7", 0},

  {"G_AND",      FAMILY_LOGIC, 6, "T=TT", INTEGERS " b", "w d v", "w h8 v c", 0},
  {"G_OR",       FAMILY_LOGIC, 6, "T=TT", INTEGERS " b", "w d v", "w h8 v c", MIR_DISJOINT},
  {"G_XOR",      FAMILY_LOGIC, 6, "T=TT", INTEGERS " b", "w d v", "w h8 v c", 0},

  {"G_SHL",      FAMILY_SHIFT, 4, "T=TA",  SHIFTS, "ww dw", "ww dw hh8 vv9", WRAP},
  {"G_LSHR",     FAMILY_SHIFT, 4, "T=TA",  SHIFTS, "ww dw", "ww dw hh8 vv9", MIR_EXACT},
  {"G_ASHR",     FAMILY_SHIFT, 3, "T=TA",  SHIFTS, "ww dw", "ww dw hh8 vv9", MIR_EXACT},
  {"G_FSHR",     FAMILY_SHIFT, 1, "T=TTR", NATIVE, "", "w", 0},
  {"G_FSHL",     FAMILY_SHIFT, 1, "T=TTR", NATIVE, "", "", 0},
  {"G_ROTR",     FAMILY_SHIFT, 1, "T=TR",  "w d h y", "", "", 0},
  {"G_ROTL",     FAMILY_SHIFT, 1, "T=TR",  "w d h y", "", "", 0},

  {"G_SMIN",     FAMILY_MINMAX, 2, "T=TT", INTEGERS, "w", "w h8 v9", 0},
  {"G_SMAX",     FAMILY_MINMAX, 2, "T=TT", INTEGERS, "w", "w h8 v9", 0},
  {"G_UMIN",     FAMILY_MINMAX, 2, "T=TT", INTEGERS, "w", "w h8 v9", 0},
  {"G_UMAX",     FAMILY_MINMAX, 2, "T=TT", INTEGERS, "w", "w h8 v9", 0},
  {"G_ABS",      FAMILY_MINMAX, 1, "T=T",  NATIVE " t", "w", "", 0},
  {"G_AMDGPU_SMED3", FAMILY_MINMAX, 1, "T=TTT", "", "", "w h9", 0},
  {"G_AMDGPU_UMED3", FAMILY_MINMAX, 1, "T=TTT", "", "", "w h9", 0},

  {"G_ICMP",     FAMILY_COMPARE, 5, "c=PTT", SCALARS " p l", "w l", "w d h8 p l", MIR_SAMESIGN},
  {"G_ICMP",     FAMILY_COMPARE, 1, "c=ETT", "", "d8 p8", "", 0},
  {"G_SELECT",   FAMILY_COMPARE, 5, "T=cTT", INTEGERS " b p l", "w d h v p l", "w h v l", 0},

  {"G_ZEXT",     FAMILY_EXTEND, 3, "T=U", WIDENINGS, "wb wh dw dh db", "wb wh", MIR_NNEG},
  {"G_SEXT",     FAMILY_EXTEND, 3, "T=U", WIDENINGS, "wb wh dw dh db", "wb wh", 0},
  {"G_ANYEXT",   FAMILY_EXTEND, 1, "T=U", WIDENINGS, "wb wh dw dh", "wb wh", 0},
  {"G_TRUNC",    FAMILY_EXTEND, 3, "U=T", WIDENINGS, "wb wh dw dh db hb", "wb wh dw dh db hb", WRAP},
  {"G_SEXT_INREG", FAMILY_EXTEND, 2, "T=TI", NATIVE, "w d", "w", 0},

  {"G_UBFX",     FAMILY_BITFIELD, 1, "T=TOW", "ww dw", "", "ww", 0},
  {"G_SBFX",     FAMILY_BITFIELD, 1, "T=TOW", "ww dw", "", "ww", 0},

  {"G_CTPOP",    FAMILY_BITS, 1, "T=U", COUNTS, "ww wd", "ww", 0},
  {"G_CTLZ",     FAMILY_BITS, 1, "T=U", COUNTS, "", "", 0},
  {"G_CTTZ",     FAMILY_BITS, 1, "T=U", COUNTS, "", "", 0},
  {"G_CTLZ_ZERO_UNDEF", FAMILY_BITS, 1, "T=U", COUNTS, "ww wd", "ww", 0},
  {"G_CTTZ_ZERO_UNDEF", FAMILY_BITS, 1, "T=U", COUNTS, "ww wd", "ww", 0},
  {"G_AMDGPU_FFBH_U32", FAMILY_BITS, 1, "T=U", "", "ww wd", "ww", 0},
  {"G_AMDGPU_FFBL_B32", FAMILY_BITS, 1, "T=U", "", "ww wd", "ww", 0},
  {"G_BSWAP",    FAMILY_BITS, 1, "T=T", "w d h f v V", "", "w h8 v8", 0},
  {"G_BITREVERSE", FAMILY_BITS, 1, "T=T", NATIVE " t", "w d", "w", 0},

  {"G_MERGE_VALUES",   FAMILY_MERGE, 2, "T=UU", "dw wh hy qd", "dw", "dw", 0},
  {"G_UNMERGE_VALUES", FAMILY_MERGE, 2, "UU=T", "dw wh hy qd vh Vw Xv", "dw", "dw", 0},
  {"G_BUILD_VECTOR",   FAMILY_MERGE, 2, "T=UU", "vh Vw", "vh9", "vh9", 0},
  {"G_BUILD_VECTOR",   FAMILY_MERGE, 1, "T=UUUU", "By Xh", "", "", 0},
  {"G_BUILD_VECTOR_TRUNC", FAMILY_MERGE, 1, "T=UU", "", "vw9", "vw9", 0},
  {"G_CONCAT_VECTORS", FAMILY_MERGE, 1, "T=UU", "Xv", "", "", 0},
  {"G_BITCAST",  FAMILY_MERGE, 2, "T=U", "wv vw dV Vd wB Bw dX Xd VX", "wv vw", "wv vw", 0},

  {"G_PTR_ADD",  FAMILY_POINTER, 3, "T=TU", "pd lw", "pd lw", "pd lw", MIR_NUW},
  {"G_INTTOPTR", FAMILY_POINTER, 1, "T=U", "pd lw", "pd lw", "pd lw", 0},
  {"G_PTRTOINT", FAMILY_POINTER, 1, "U=T", "pd lw", "pd lw", "pd lw", 0},

  {"G_FREEZE",   FAMILY_UNDEF, 2, "T=T", NATIVE " b", "w d h v", "w d h v c", 0},
  {"G_IMPLICIT_DEF", FAMILY_UNDEF, 1, "T=", NATIVE, "w d v", "w d v", 0},

  {"G_SADDO",    FAMILY_LOWERED, 1, "Tc=TT", "w d h y", "", "", 0},
  {"G_SSUBO",    FAMILY_LOWERED, 1, "Tc=TT", "w d h y", "", "", 0},
  {"G_UMULO",    FAMILY_LOWERED, 1, "Tc=TT", "w d h y t", "", "", 0},
  {"G_SMULO",    FAMILY_LOWERED, 1, "Tc=TT", "w d h y t", "", "", 0},
  {"G_USHLSAT",  FAMILY_LOWERED, 1, "T=TA", NATIVE, "", "", 0},
  {"G_SSHLSAT",  FAMILY_LOWERED, 1, "T=TA", NATIVE, "", "", 0},
  {"G_PTRMASK",  FAMILY_LOWERED, 1, "T=TU", "pd lw", "pd lw", "pd lw", 0},

  {"G_UDIV",     FAMILY_DIVIDE, 1, "T=TD", "w d h y v", "", "", MIR_EXACT},
  {"G_SDIV",     FAMILY_DIVIDE, 1, "T=TD", "w d h y v", "", "", MIR_EXACT},
  {"G_UREM",     FAMILY_DIVIDE, 1, "T=TD", "w d h y v", "", "", 0},
  {"G_SREM",     FAMILY_DIVIDE, 1, "T=TD", "w d h y v", "", "", 0},

  {"G_EXTRACT_VECTOR_ELT", FAMILY_VECTOR, 1, "U=TK",  "vh Vw By Xh", "", "", 0},
  {"G_INSERT_VECTOR_ELT",  FAMILY_VECTOR, 1, "T=TUK", "vh Vw By Xh", "", "", 0},
  {"G_SHUFFLE_VECTOR",     FAMILY_VECTOR, 1, "T=UUM", "vv VV BB XX Xv vX", "", "", 0},

  {"mul.u24",    FAMILY_INTRINSIC, 2, "T=@ww",  "w d", "", "w d", 0},
  {"mul.i24",    FAMILY_INTRINSIC, 2, "T=@ww",  "w d", "", "w d", 0},
  {"mulhi.u24",  FAMILY_INTRINSIC, 1, "T=@TT",  "w", "", "w", 0},
  {"mulhi.i24",  FAMILY_INTRINSIC, 1, "T=@TT",  "w", "", "w", 0},
  {"ubfe",       FAMILY_INTRINSIC, 1, "T=@TOW", "ww", "", "ww", 0},
  {"sbfe",       FAMILY_INTRINSIC, 1, "T=@TOW", "ww", "", "ww", 0},
  {"sffbh",      FAMILY_INTRINSIC, 1, "T=@T",   "w", "", "w", 0},
  {"perm",       FAMILY_INTRINSIC, 1, "T=@TTT", "w8", "", "w8", 0},
  {"alignbyte",  FAMILY_INTRINSIC, 1, "T=@TTR", "w", "", "w", 0},
  {"lerp",       FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"sad.u8",     FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"sad.hi.u8",  FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"sad.u16",    FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"msad.u8",    FAMILY_INTRINSIC, 1, "T=@TTT", "w", "", "w", 0},
  {"cvt.pk.u16", FAMILY_INTRINSIC, 1, "T=@ww",  "v", "", "v", 0},
  {"cvt.pk.i16", FAMILY_INTRINSIC, 1, "T=@ww",  "v", "", "v", 0},
  {"udot2",      FAMILY_INTRINSIC, 1, "T=@vvTZ", "w+dot2-insts", "", "w+dot2-insts", 0},
  {"sdot2",      FAMILY_INTRINSIC, 1, "T=@vvTZ", "w+dot2-insts", "", "w+dot2-insts", 0},
  {"udot4",      FAMILY_INTRINSIC, 1, "T=@TTTZ", "w+dot7-insts", "", "w+dot7-insts", 0},
  {"sdot4",      FAMILY_INTRINSIC, 1, "T=@TTTZ", "w+dot1-insts", "", "w+dot1-insts", 0},
  {"udot8",      FAMILY_INTRINSIC, 1, "T=@TTTZ", "w+dot7-insts", "", "w+dot7-insts", 0},
  {"bitop3",     FAMILY_INTRINSIC, 1, "T=@TTTY", "w+bitop3-insts h+bitop3-insts", "",
                                                 "w+bitop3-insts h+bitop3-insts", 0},

  {"ballot",        FAMILY_WAVE, 3, "L=@c",  "w", "", "w", 0},
  {"readfirstlane", FAMILY_WAVE, 2, "s=@T",  "w", "", "w", 0},
  {"mbcnt.lo",      FAMILY_WAVE, 1, "T=@TT", "w", "", "w", 0},
  {"mbcnt.hi",      FAMILY_WAVE, 1, "T=@TT", "w", "", "w", 0},
};
// clang-format on

_Static_assert(COUNT_OF(rows) <= MAX_OPERATIONS, "a palette holds every operation");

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
  case 'p': return mir_pointer(1);
  case 'l': return mir_pointer(3);
  case 'v': return mir_vector(2, mir_scalar(16));
  case 'V': return mir_vector(2, mir_scalar(32));
  case 'B': return mir_vector(4, mir_scalar(8));
  case 'X': return mir_vector(4, mir_scalar(16));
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
    entry.families |= strchr("ytfqVBX", word[i]) ? FAMILY_ODD
                      : strchr("pl", word[i])    ? FAMILY_POINTER
                                                 : 0;
  const char *rest = arena_strndup(&generator->arena, word + letters, length - letters);
  if (rest[0] == '+')
    entry.available = subtarget_has_feature(generator->subtarget, rest + 1);
  else if (rest[0])
    entry.available = generator->subtarget->generation >= strtoul(rest, NULL, 10);
  return entry;
}

static Slot make_slot(const Generator *generator, char letter, Entry entry, Bank bank) {
  Bank uniform = bank == BANK_NONE ? BANK_NONE : BANK_SGPR;
  switch (letter) {
  case 'T': return make_slot(generator, entry.first, entry, bank);
  case 'U': return make_slot(generator, entry.second, entry, bank);
  case 's': return (Slot){{mir_scalar(32), uniform}, ROLE_VALUE};
  case 'L': return (Slot){{mir_scalar(generator->subtarget->wave_size), uniform}, ROLE_VALUE};
  case ROLE_CONDITION:
    return (Slot){{mir_scalar(bank == BANK_SGPR ? 32 : 1), bank == BANK_VGPR ? BANK_VCC : bank},
                  ROLE_CONDITION};
  case ROLE_AMOUNT:
  case ROLE_ROTATION:
  case ROLE_OFFSET:
  case ROLE_WIDTH:
  case ROLE_DIVISOR: return (Slot){{letter_type(entry.second), bank}, (Role)letter};
  case ROLE_INDEX: return (Slot){{mir_scalar(32), bank}, ROLE_INDEX};
  default: break;
  }
  MirType type = letter_type(letter);
  return type.bits ? (Slot){{type, bank}, ROLE_VALUE} : (Slot){.role = (Role)letter};
}

static Form make_form(Generator *generator, const Row *row, Entry entry, Bank bank) {
  Form form = {.opcode = row->name, .flags = row->flags, .families = row->family | entry.families};
  if (!string_starts_with(row->name, "G_")) {
    bool convergent = row->signature[0] == 'L' || row->signature[0] == 's';
    form.opcode = convergent ? "G_INTRINSIC_CONVERGENT" : "G_INTRINSIC";
    form.intrinsic = arena_printf(&generator->arena, "llvm.amdgcn.%s", row->name);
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

static void index_form(Generator *generator, const Form *form) {
  Arena *arena = &generator->arena;
  void **slot = map_slot_n(arena, &generator->by_opcode, form->opcode, strlen(form->opcode));
  if (!*slot)
    *slot = ARENA_NEW(arena, FormList);
  FormList *list = *slot;
  VEC_PUSH(arena, list, (const Form *)arena_copy(arena, form, sizeof *form));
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
    index_form(generator, &form);
    if (!(form.families & ~generator->families))
      VEC_PUSH(&generator->arena, &operation->forms, form);
  }
}

Generator *generator_new(const Subtarget *subtarget, Stage stage, uint32_t families) {
  Generator *generator = checked_calloc(1, sizeof *generator);
  *generator = (Generator){.subtarget = subtarget, .stage = stage, .families = families};
  for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
    Operation operation = {.family = row->family, .weight = row->weight};
    if (stage == STAGE_GENERIC) {
      add_forms(generator, row, row->generic, BANK_NONE, &operation);
    } else {
      add_forms(generator, row, row->scalar, BANK_SGPR, &operation);
      add_forms(generator, row, row->vector, BANK_VGPR, &operation);
    }
    if (operation.forms.count)
      VEC_PUSH(&generator->arena, &generator->operations, operation);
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
static const FamilyName family_names[] = {{"all", FAMILIES_ALL},
                                          {"selector", FAMILIES_SELECTOR},
                                          {"mul-carry", FAMILIES_MUL_CARRY},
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
