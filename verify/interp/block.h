// A block, compiled for the forms of the registers that it reads.
#ifndef GISELLE_VERIFY_INTERP_BLOCK_H
#define GISELLE_VERIFY_INTERP_BLOCK_H

#include "verify/exec/memory/memory.h"
#include "verify/interp/cell.h"

// One execution of an outermost loop.
typedef struct {
  State *e;
  uint64_t modelled; // the lanes
  Map cells;         // by slot
  bool folds_floats; // a run on terms may allow more results
  Bdd *bdd;          // for compiling
} Loop;

// The planes of a value. One that is always zero is NULL.
typedef struct {
  const uint64_t *planes[PLANES];
} Columns;

// A guard, which must not be unspecified.
typedef struct {
  Columns columns;
  bool is_exec;   // it says which lanes run, and not whether the wave does
  uint64_t lanes; // in the run in hand
} Condition;

typedef struct {
  Cell *cell;
  Form form;
  bool is_for_all; // the lanes, and not just those that enter the block
  Version *version;
  const Term *vars[PLANES];
  uint64_t *planes[PLANES];
} Read;

typedef struct {
  Cell *cell;
  Form form;
  Condition *when;
  Columns columns;
} Assignment;

typedef struct {
  Event *event;
  Event *concrete;     // its latest run, which the bytes that it touched point to
  uint32_t operations; // that come before it
  Condition *lanes, *runs;
  VEC(Columns) operands;      // see event_operand
  uint64_t **bytes, **poison; // for each byte that it loads
} Effect;

typedef struct {
  const Step *first;
  Condition *path;
  uint32_t count, listed;
} Steps;

typedef struct {
  uint32_t position;
  Condition *path, *lanes;
} Edge;

typedef struct Block {
  struct Block *next; // the same for other forms
  Wave wave;
  Guards guards;
  Execution out;
  Program program;
  bool lanes_had_parted, names_symbol;
  uint64_t *active;
  Map conditions; // by term
  VEC(Read) reads;
  VEC(Effect) effects;
  VEC(Assignment) assignments;
  VEC(Steps) steps;
  VEC(Edge) edges;
  Columns undefined, doubt;
} Block;

// The values that an event takes, by number; NULL past the last.
Lanes *event_operand(Event *event, uint32_t index);

// For the cells as they are, with those lanes active. NULL if that cannot be done; the execution
// has then failed if it needs more lanes.
Block *block_compile(Loop *loop, const CfgBlock *source, uint64_t lanes);

#endif
