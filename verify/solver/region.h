// The part of a graph that a local query looks at. Below it, terms become fresh variables.
#ifndef GISELLE_VERIFY_SOLVER_REGION_H
#define GISELLE_VERIFY_SOLVER_REGION_H

#include "verify/solver/ladder.h"

typedef struct {
  const Term *term;
  const Term *image; // in the scratch graph
  unsigned depth;    // how many shared operations lie above it
  uint8_t sides;
  bool is_open; // its operator counts; otherwise it is a variable
  bool is_live;
} RegionNode;

typedef struct {
  Arena arena;
  const Lemma *lemma;
  Map index;               // from a term to its node
  VEC(RegionNode *) nodes; // users before their arguments
  Terms given;             // the lemma's hypotheses that bear on the region
  bool is_whole;           // a greater depth would add nothing
  // The query, in the scratch graph.
  const Term *a, *b, *hypothesis;
} Region;

// Takes what only one side of the lemma uses, and `depth` levels of what both use. Returns false
// if that is too much for a local query. Any depth but 0 also takes the operations that need no new
// variable, and depth 1 only those.
bool region_choose(Region *region, const Lemma *lemma, unsigned depth);
// Clears the scratch graph and builds the query in it.
void region_abstract(Region *region, TermGraph *scratch);
void region_free(Region *region);

#endif
