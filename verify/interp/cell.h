// Where the contents of a Slot are kept while a loop runs: as words, not as terms.
#ifndef GISELLE_VERIFY_INTERP_CELL_H
#define GISELLE_VERIFY_INTERP_CELL_H

#include "verify/exec/state.h"
#include "verify/interp/program.h"

// Each is a column as wide as the value. Every bit has the poison of its element.
typedef enum {
  PLANE_BITS,
  PLANE_POISON,
  PLANE_UNSPECIFIED_BITS,
  PLANE_UNSPECIFIED_POISON,
  PLANES
} Plane;

// All that executing an instruction may ask about a value, other than its bits.
typedef struct {
  uint16_t width, element_width;
  uint8_t spread;
  uint8_t planes; // a bit for each that may not be zero
  bool is_lane_bits, is_dead;
  bool is_whole; // it was written for the wave, and not lane by lane
  bool is_input; // nothing has written the register
} Form;

// The lanes that still hold what one write left.
typedef struct {
  uint64_t lanes;
  Form form;
} Layer;

typedef struct {
  Slot *slot;
  Version *original;
  bool is_physical, is_written;
  unsigned size, limbs;
  uint64_t *planes[PLANES]; // NULL until it has a value
  uint64_t nonzero[PLANES]; // the lanes, for all but the bits
  unsigned layer_count;
  Layer layers[WAVE_MAX_LANES]; // the earliest first
} Cell;

// Of a version of the cell, in one lane of the state's wave: its form, its bits and its poison.
Form cell_flatten(State *e, const Cell *cell, Version *version, unsigned lane, const Term **planes);
// The reverse, with a term for each plane in each lane of the form's spread. The value goes to the
// lanes that are running.
Version *cell_assign(State *e, Cell *cell, Form form, const Term *(*planes)[PLANES]);

// What those lanes find.
Form cell_form(const Cell *cell, uint64_t lanes);
// A plane that is NULL is zero. False if the cell cannot hold that form beside what it has.
bool cell_write(Arena *arena, Cell *cell, Form form, uint64_t lanes, const uint64_t *const *planes);

// Between the slot, on a concrete wave, and the cell.
bool cell_import(State *e, Cell *cell);
void cell_export(State *e, Cell *cell);

// The lanes of a concrete wave in which the guard holds. False if that is unspecified.
bool guards_as_mask(const Wave *wave, const Guard *lanes, uint64_t *mask);
// Those of the mask that are modelled.
Predicate predicate_of_mask(Wave *wave, uint64_t mask);
// Of the value at `limbs`.
const Term *column_constant(TermGraph *graph, const uint64_t *limbs, unsigned width);

#endif
