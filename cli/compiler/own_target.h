// The subtarget that llc gives one function.
#ifndef GISELLE_CLI_OWN_TARGET_H
#define GISELLE_CLI_OWN_TARGET_H

#include "core/isa/subtarget.h"
#include "core/mir/ir.h"

// The function's own CPU goes before `cpu`. The features are those that the triple turns on, then
// its own, then `mattr`. `own`, `triple` and `mattr` may be NULL.
SubtargetStatus own_subtarget(Subtarget *subtarget, const IrFunction *own, const char *cpu,
                              const char *triple, const char *mattr,
                              char error[SUBTARGET_TEXT_SIZE]);
// Whether a function with its own features is as one word of -mattr asks, without being given it.
bool own_has_feature(const IrFunction *own, const char *cpu, const char *triple,
                     const char *feature);

#endif
