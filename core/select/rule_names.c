#include "core/select/rule_names.h"

#include <strings.h>

uint32_t rule_flag_named(const char *name) {
  static const char prefix[] = "MachineInstr::";
  static const struct {
    const char *name;
    uint32_t flag;
  } rows[] = {
      {"NoUWrap", MIR_NUW},           {"NoSWrap", MIR_NSW},       {"NoUSWrap", MIR_NUSW},
      {"IsExact", MIR_EXACT},         {"NonNeg", MIR_NNEG},       {"Disjoint", MIR_DISJOINT},
      {"SameSign", MIR_SAMESIGN},     {"InBounds", MIR_INBOUNDS}, {"FmNoNans", MIR_NNAN},
      {"FmNoInfs", MIR_NINF},         {"FmNsz", MIR_NSZ},         {"FmArcp", MIR_ARCP},
      {"FmContract", MIR_CONTRACT},   {"FmAfn", MIR_AFN},         {"FmReassoc", MIR_REASSOC},
      {"NoFPExcept", MIR_NOFPEXCEPT},
  };
  for (size_t i = 0; string_starts_with(name, prefix) && i < COUNT_OF(rows); i++)
    if (string_equal(name + strlen(prefix), rows[i].name))
      return rows[i].flag;
  return 0;
}

bool rule_flags(const CombineRecords *records, uint32_t *flags) {
  bool all_known = true;
  *flags = 0;
  VEC_EACH (record, records) {
    uint32_t flag = rule_flag_named(td_get_string(*record, "EnumName"));
    all_known &= flag != 0;
    *flags |= flag;
  }
  return all_known;
}

const char *const rule_predicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                       "ule", "sgt", "sge", "slt", "sle"};

int rule_predicate_number(const char *spelling) {
  enum { FIRST_INTEGER_PREDICATE = 32 };
  for (int i = 0; i < RULE_PREDICATE_COUNT; i++)
    if (strcasecmp(spelling, rule_predicates[i]) == 0)
      return FIRST_INTEGER_PREDICATE + i;
  return 0;
}

bool rule_resolve_predicate(const CxxName *name, CxxValue *value) {
  const char *suffix = strstr(name->text, "CmpInst::") ? strstr(name->text, "::ICMP_") : NULL;
  *value = cxx_int(suffix ? rule_predicate_number(suffix + strlen("::ICMP_")) : 0);
  return value->bits != 0;
}

MirType rule_mir_type(const TdRecord *type) {
  int64_t size = td_get_int(type, "Size", 0), count = td_get_int(type, "nElem", 1);
  if (count < 1 || count > UINT16_MAX)
    count = 1;
  MirType element = mir_scalar((uint32_t)(size / count));
  if (td_is_a(type, "PtrValueType")) {
    element.kind = MIR_TYPE_POINTER;
    element.address_space = (uint32_t)td_get_int(type, "AddrSpace", 0);
  }
  return count > 1 ? mir_vector((uint32_t)count, element) : element;
}
