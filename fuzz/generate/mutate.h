// Edits that keep a generated function well typed and legal for its generator.
#ifndef GISELLE_FUZZ_MUTATE_H
#define GISELLE_FUZZ_MUTATE_H

#include "core/table/table.h"
#include "fuzz/generate/generate.h"

// Whether the functions below can work on it: one block of generic code in SSA form at the
// generator's stage, which ends in S_ENDPGM.
bool mutate_accepts(const Generator *generator, const MirFunction *function);
// Whether that holds after branches_remove, if the generator has control flow.
bool mutate_accepts_path(const Generator *generator, const MirFunction *function);
// Whether, beyond that, each instruction is known to be legal on the generator's subtarget.
bool mutate_is_legal(const Generator *generator, const MirFunction *function);

// A clone that does not even point into the file that it was read from.
MirFunction *function_detach(const MirFunction *function);

// One edit, in place. It may come to nothing.
void mutate_function(const Generator *generator, Random *random, MirFunction *function);
// Grafts one of the donor's expressions onto `function`, over the values that it has.
void mutate_cross(const Generator *generator, Random *random, MirFunction *function,
                  const MirFunction *donor);
// Makes a small function of STAGE_IR the body of an unrolled loop. Each iteration takes new inputs,
// the next fields or elements of the old, or the last result; or else the results are reduced.
void mutate_unroll(const Generator *generator, Random *random, MirFunction *function);

// From now on the generator and the mutator also instantiate the source patterns of the table's
// rules. With `legal_only`, they leave out what the legalizer is not known to let through. Call it
// before sharing the generator. The table must outlive it.
void generator_add_rules(Generator *generator, const Table *table, bool legal_only);
// One of those rules that the subtarget enables, or NULL if there is none.
const TableRule *generator_some_rule(const Generator *generator, Random *random);
// A function around one rule's source pattern, or NULL if the generator cannot build that.
MirFunction *generate_from_rule(const Generator *generator, Random *random, const char *name,
                                const TableRule *rule);

#endif
