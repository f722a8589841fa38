// The flags and types of MIR, by the names that rules use for them.
#ifndef GISELLE_CORE_SELECT_RULE_NAMES_H
#define GISELLE_CORE_SELECT_RULE_NAMES_H

#include "core/mir/mir.h"
#include "core/rules/combine.h"
#include "core/rules/cxx.h"

// The bit of MirInstr.flags for a name such as "MachineInstr::NoUWrap", or 0.
uint32_t rule_flag_named(const char *name);
// Of MIFlagEnum records. False if one of them is not known.
bool rule_flags(const CombineRecords *records, uint32_t *flags);

// The integer predicates as MIR spells them, in the order of CmpInst::Predicate.
enum { RULE_PREDICATE_COUNT = 10 };
extern const char *const rule_predicates[RULE_PREDICATE_COUNT];
// The CmpInst::Predicate for "eq" or "EQ", or 0.
int rule_predicate_number(const char *spelling);
// Answers `CmpInst::ICMP_EQ` and its like.
bool rule_resolve_predicate(const CxxName *name, CxxValue *value);

// Of a ValueType record.
MirType rule_mir_type(const TdRecord *type);

#endif
