// Binary decision diagrams. Sums, comparisons and shifts of a few words have small ones, so they
// settle most local queries in microseconds.
#ifndef GISELLE_VERIFY_TERM_BDD_H
#define GISELLE_VERIFY_TERM_BDD_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Bdd Bdd;

// A boolean function: twice a node's index, plus one for its complement.
typedef uint32_t BddEdge;
enum { BDD_FALSE = 0, BDD_TRUE = 1 };

Bdd *bdd_new(void);
void bdd_free(Bdd *bdd);
// Forgets every function and allows `steps` more steps.
void bdd_reset(Bdd *bdd, uint32_t steps);
// Once this is true, all results mean nothing.
bool bdd_exhausted(const Bdd *bdd);

// Variables of higher rank are tested first. The depth of recursion is their number.
BddEdge bdd_variable(Bdd *bdd, uint32_t rank);
BddEdge bdd_ite(Bdd *bdd, BddEdge condition, BddEdge a, BddEdge b);
// The same, but false, with all other functions intact, if it takes more than `steps`.
bool bdd_try_ite(Bdd *bdd, BddEdge condition, BddEdge a, BddEdge b, uint32_t steps,
                 BddEdge *result);
static inline BddEdge bdd_not(BddEdge a) { return a ^ 1; }
static inline BddEdge bdd_and(Bdd *bdd, BddEdge a, BddEdge b) {
  return bdd_ite(bdd, a, b, BDD_FALSE);
}
static inline BddEdge bdd_or(Bdd *bdd, BddEdge a, BddEdge b) {
  return bdd_ite(bdd, a, BDD_TRUE, b);
}
static inline BddEdge bdd_xor(Bdd *bdd, BddEdge a, BddEdge b) {
  return bdd_ite(bdd, a, bdd_not(b), b);
}

// The rank of the variable that a function other than a constant tests first, and what is left
// once a variable of that rank or above has a value.
uint32_t bdd_top_rank(const Bdd *bdd, BddEdge edge);
BddEdge bdd_cofactor(const Bdd *bdd, BddEdge edge, uint32_t rank, bool value);

#endif
