#include "verify/term/bdd.h"

#include "core/support/map.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 512, KEPT_CAPACITY = 1 << 17 };

// Node 0 is the constant, with rank 0. `low` is never a complement.
typedef struct {
  uint32_t rank;
  BddEdge low, high;
  uint32_t next; // in its bucket
} Node;

typedef struct {
  BddEdge condition, a, b, result;
} Memo;

struct Bdd {
  Node *nodes;
  uint32_t *buckets;
  Memo *memos;
  uint32_t count, capacity, allocated;
  uint32_t steps_left;
};

Bdd *bdd_new(void) { return checked_calloc(1, sizeof(Bdd)); }

void bdd_free(Bdd *bdd) {
  free(bdd->nodes);
  free(bdd->buckets);
  free(bdd->memos);
  free(bdd);
}

static uint32_t slot_of(const Bdd *bdd, uint32_t a, uint32_t b, uint32_t c) {
  uint64_t hash = a * 0x9e3779b97f4a7c15U + b * 0xc2b2ae3d27d4eb4fU + c * 0x165667b19e3779f9U;
  return (hash >> 36) & (bdd->capacity - 1);
}

static void link_node(Bdd *bdd, uint32_t index) {
  Node *node = &bdd->nodes[index];
  uint32_t *bucket = &bdd->buckets[slot_of(bdd, node->rank, node->low, node->high)];
  node->next = *bucket;
  *bucket = index;
}

static void set_capacity(Bdd *bdd, uint32_t capacity) {
  if (capacity > bdd->allocated) {
    bdd->nodes = checked_realloc(bdd->nodes, capacity * sizeof *bdd->nodes);
    bdd->buckets = checked_realloc(bdd->buckets, capacity * sizeof *bdd->buckets);
    bdd->memos = checked_realloc(bdd->memos, capacity * sizeof *bdd->memos);
    bdd->allocated = capacity;
  }
  bdd->capacity = capacity;
  memset(bdd->buckets, 0, capacity * sizeof *bdd->buckets);
  memset(bdd->memos, 0, capacity * sizeof *bdd->memos);
  for (uint32_t i = 1; i < bdd->count; i++)
    link_node(bdd, i);
}

void bdd_reset(Bdd *bdd, uint32_t steps) {
  // One hard function must not hold its hundreds of megabytes for the rest of a run.
  if (bdd->allocated > KEPT_CAPACITY)
    bdd->allocated = 0;
  bdd->count = 1;
  bdd->steps_left = steps;
  set_capacity(bdd, FIRST_CAPACITY);
  bdd->nodes[0] = (Node){0};
}

bool bdd_exhausted(const Bdd *bdd) { return bdd->steps_left == 0; }

static BddEdge make_node(Bdd *bdd, uint32_t rank, BddEdge low, BddEdge high) {
  if (low == high)
    return low;
  uint32_t complement = low & 1;
  low ^= complement;
  high ^= complement;
  for (uint32_t i = bdd->buckets[slot_of(bdd, rank, low, high)]; i; i = bdd->nodes[i].next)
    if (bdd->nodes[i].rank == rank && bdd->nodes[i].low == low && bdd->nodes[i].high == high)
      return 2 * i + complement;
  if (bdd->count == bdd->capacity)
    set_capacity(bdd, bdd->capacity * (bdd->capacity < KEPT_CAPACITY ? 4 : 2));
  bdd->nodes[bdd->count] = (Node){rank, low, high, 0};
  link_node(bdd, bdd->count);
  return 2 * bdd->count++ + complement;
}

BddEdge bdd_variable(Bdd *bdd, uint32_t rank) {
  return make_node(bdd, rank + 1, BDD_FALSE, BDD_TRUE);
}

static BddEdge cofactor(const Bdd *bdd, BddEdge edge, uint32_t rank, bool value) {
  const Node *node = &bdd->nodes[edge / 2];
  return node->rank == rank ? (value ? node->high : node->low) ^ (edge & 1) : edge;
}

uint32_t bdd_top_rank(const Bdd *bdd, BddEdge edge) { return bdd->nodes[edge / 2].rank - 1; }

BddEdge bdd_cofactor(const Bdd *bdd, BddEdge edge, uint32_t rank, bool value) {
  return cofactor(bdd, edge, rank + 1, value);
}

static BddEdge expand(Bdd *bdd, BddEdge condition, BddEdge a, BddEdge b) {
  const Memo *memo = &bdd->memos[slot_of(bdd, condition, a, b)];
  if (memo->condition == condition && memo->a == a && memo->b == b)
    return memo->result;
  if (bdd_exhausted(bdd))
    return BDD_FALSE;
  bdd->steps_left--;
  uint32_t rank = bdd->nodes[condition / 2].rank;
  rank = rank > bdd->nodes[a / 2].rank ? rank : bdd->nodes[a / 2].rank;
  rank = rank > bdd->nodes[b / 2].rank ? rank : bdd->nodes[b / 2].rank;
  BddEdge branches[2];
  for (unsigned value = 0; value < 2; value++)
    branches[value] = bdd_ite(bdd, cofactor(bdd, condition, rank, value),
                              cofactor(bdd, a, rank, value), cofactor(bdd, b, rank, value));
  BddEdge result = make_node(bdd, rank, branches[0], branches[1]);
  bdd->memos[slot_of(bdd, condition, a, b)] = (Memo){condition, a, b, result};
  return result;
}

BddEdge bdd_ite(Bdd *bdd, BddEdge condition, BddEdge a, BddEdge b) {
  if (condition <= BDD_TRUE)
    return condition ? a : b;
  if (a / 2 == condition / 2)
    a = a == condition;
  if (b / 2 == condition / 2)
    b = b != condition;
  if (a == b)
    return a;
  if (a <= BDD_TRUE && b <= BDD_TRUE)
    return condition ^ b;
  // One spelling for the four complemented forms, so that they share a memo.
  if (condition & 1) {
    BddEdge swapped = a;
    a = b;
    b = swapped;
    condition ^= 1;
  }
  uint32_t complement = b & 1;
  return expand(bdd, condition, a ^ complement, b ^ complement) ^ complement;
}

bool bdd_try_ite(Bdd *bdd, BddEdge condition, BddEdge a, BddEdge b, uint32_t steps,
                 BddEdge *result) {
  uint32_t held_back = bdd->steps_left > steps ? bdd->steps_left - steps : 0;
  bdd->steps_left -= held_back;
  *result = bdd_ite(bdd, condition, a, b);
  bool is_done = !bdd_exhausted(bdd);
  // What was remembered after the last step is wrong.
  if (!is_done)
    memset(bdd->memos, 0, bdd->capacity * sizeof *bdd->memos);
  bdd->steps_left += held_back;
  return is_done;
}
