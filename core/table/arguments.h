// Prints the arguments of steps in either encoding, and measures them.
#ifndef GISELLE_CORE_TABLE_ARGUMENTS_H
#define GISELLE_CORE_TABLE_ARGUMENTS_H

#include "core/table/table.h"

typedef struct {
  Text *out;
  TableListing listing;
  uint32_t offset; // In bytes or words: how much of the table has been printed.
} Encoder;

// Each of these prints one value and its comma. A label may be NULL.
void encode_opcode(Encoder *encoder, const char *name);
void encode_number(Encoder *encoder, const char *label, unsigned bytes, int64_t value);

// The step's opcode and the arguments that its spelling lists.
void encode_step(Encoder *encoder, const Step *step);

#endif
