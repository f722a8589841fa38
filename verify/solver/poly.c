#include "verify/solver/poly.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ATOMS = 4000, MAX_MONOMIALS = 4000, MAX_INT_LIMBS = 1024, WORK = 2000000 };

void ring_init(Ring *ring) {
  *ring = (Ring){.work_left = WORK};
  mpz_init(ring->scratch);
  ring->zero = int_small(ring, 0);
  ring->one = int_small(ring, 1);
}

void ring_free(Ring *ring) {
  mpz_clear(ring->scratch);
  arena_free(&ring->arena);
}

static bool spend(Ring *ring, uint64_t work) {
  ring->failed |= work > ring->work_left;
  ring->work_left -= ring->failed ? 0 : work;
  return !ring->failed;
}

// ---- Integers

Int int_copy(Ring *ring, mpz_srcptr value) {
  size_t size = mpz_size(value);
  ring->failed |= size > MAX_INT_LIMBS;
  spend(ring, 1 + size / 4);
  mpz_ptr copy = arena_alloc(&ring->arena, sizeof(mpz_t) + (size + 1) * sizeof(mp_limb_t));
  mp_limb_t *limbs = memcpy(copy + 1, mpz_limbs_read(value), size * sizeof(mp_limb_t));
  return mpz_roinit_n(copy, limbs, mpz_sgn(value) * (mp_size_t)size);
}

Int int_apply(Ring *ring, IntOperation *operation, Int a, Int b) {
  operation(ring->scratch, a, b);
  return int_copy(ring, ring->scratch);
}

Int int_small(Ring *ring, long value) {
  mpz_set_si(ring->scratch, value);
  return int_copy(ring, ring->scratch);
}

Int int_power_of_two(Ring *ring, unsigned exponent) {
  mpz_mul_2exp(ring->scratch, ring->one, exponent);
  return int_copy(ring, ring->scratch);
}

static Int int_min(Int a, Int b) { return mpz_cmp(a, b) < 0 ? a : b; }
static Int int_max(Int a, Int b) { return mpz_cmp(a, b) > 0 ? a : b; }

// ---- Ranges

Range range_add(Ring *ring, Range a, Range b) {
  return (Range){int_add(ring, a.low, b.low), int_add(ring, a.high, b.high)};
}

Range range_join(Range a, Range b) {
  return (Range){int_min(a.low, b.low), int_max(a.high, b.high)};
}

Range range_meet(Range a, Range b) {
  return (Range){int_max(a.low, b.low), int_min(a.high, b.high)};
}

static Range range_scale(Ring *ring, Range a, Int factor) {
  Int low = int_mul(ring, a.low, factor), high = int_mul(ring, a.high, factor);
  return mpz_sgn(factor) < 0 ? (Range){high, low} : (Range){low, high};
}

Range range_mul(Ring *ring, Range a, Range b) {
  if (a.low == a.high)
    return range_scale(ring, b, a.low);
  return range_join(range_scale(ring, a, b.low), range_scale(ring, a, b.high));
}

Range range_div(Ring *ring, Range a, Int divisor) {
  return (Range){int_div(ring, a.low, divisor), int_div(ring, a.high, divisor)};
}

// ---- Polynomials

static int compare_monomials(const void *a, const void *b) {
  const Monomial *first = a, *second = b;
  for (unsigned i = 0; i < POLY_MAX_DEGREE; i++)
    if (first->atoms[i] != second->atoms[i] || !first->atoms[i])
      return first->atoms[i] - second->atoms[i];
  return 0;
}

int poly_compare(Poly a, Poly b) {
  int order = (a.count > b.count) - (a.count < b.count);
  for (unsigned i = 0; i < a.count && !order; i++) {
    order = compare_monomials(&a.items[i], &b.items[i]);
    order = order ? order : mpz_cmp(a.items[i].coefficient, b.items[i].coefficient);
  }
  return order;
}

static Poly single(Ring *ring, unsigned atom, Int coefficient) {
  Monomial monomial = {{atom}, coefficient};
  return (Poly){arena_copy(&ring->arena, &monomial, sizeof monomial), mpz_sgn(coefficient) != 0};
}

Poly poly_const(Ring *ring, Int value) { return single(ring, 0, value); }

static bool is_same_atom(const Atom *a, const Atom *b) {
  return a->tag == b->tag && !a->divisor == !b->divisor &&
         (!a->divisor || mpz_cmp(a->divisor, b->divisor) == 0) &&
         poly_compare(a->args[0], b->args[0]) == 0 && poly_compare(a->args[1], b->args[1]) == 0;
}

Poly poly_atom(Ring *ring, const Atom *atom) {
  unsigned number = 1;
  while (number <= ring->atoms.count && !is_same_atom(ring_atom(ring, number), atom))
    number++;
  ring->failed |= number > MAX_ATOMS;
  if (!spend(ring, number / 8))
    return (Poly){0};
  if (number > ring->atoms.count)
    VEC_PUSH(&ring->arena, &ring->atoms, *atom);
  Atom *found = ring_atom(ring, number);
  found->range = range_meet(found->range, atom->range);
  if (found->value)
    return *found->value;
  return range_is_point(found->range) ? poly_const(ring, found->range.low)
                                      : single(ring, number, ring->one);
}

Poly poly_add_scaled(Ring *ring, Poly a, Int factor, Poly b) {
  ring->failed |= a.count + b.count > MAX_MONOMIALS;
  if (!b.count || !mpz_sgn(factor) || !spend(ring, a.count + b.count))
    return a;
  Monomial *sum = ARENA_ARRAY(&ring->arena, Monomial, a.count + b.count);
  unsigned count = 0, i = 0;
  for (unsigned j = 0; j < b.count; j++) {
    while (i < a.count && compare_monomials(&a.items[i], &b.items[j]) < 0)
      sum[count++] = a.items[i++];
    Monomial next = b.items[j];
    if (factor != ring->one)
      next.coefficient = int_mul(ring, factor, next.coefficient);
    if (i < a.count && compare_monomials(&a.items[i], &next) == 0)
      next.coefficient = int_add(ring, next.coefficient, a.items[i++].coefficient);
    if (mpz_sgn(next.coefficient))
      sum[count++] = next;
  }
  while (i < a.count)
    sum[count++] = a.items[i++];
  return (Poly){sum, count};
}

// The square of an atom in [0, 1] is the atom, and of one in [-1, 0] its negation. Otherwise 0.
static int square_factor(const Atom *atom) {
  if (mpz_cmp_si(atom->range.low, 0) >= 0 && mpz_cmp_si(atom->range.high, 1) <= 0)
    return 1;
  return mpz_cmp_si(atom->range.low, -1) >= 0 && mpz_cmp_si(atom->range.high, 0) <= 0 ? -1 : 0;
}

static Monomial multiply_monomials(Ring *ring, const Monomial *a, const Monomial *b) {
  Monomial product = {.coefficient = int_mul(ring, a->coefficient, b->coefficient)};
  for (unsigned i = 0, j = 0, degree = 0;;) {
    unsigned first = i < POLY_MAX_DEGREE ? a->atoms[i] : 0;
    unsigned second = j < POLY_MAX_DEGREE ? b->atoms[j] : 0;
    unsigned atom = first > second ? first : second;
    ring->failed |= atom && degree == POLY_MAX_DEGREE;
    if (!atom || ring->failed)
      return product;
    int square = first == second ? square_factor(ring_atom(ring, atom)) : 0;
    if (square < 0)
      product.coefficient = int_neg(ring, product.coefficient);
    i += first >= second;
    j += first < second || square;
    product.atoms[degree++] = atom;
  }
}

Poly poly_mul(Ring *ring, Poly a, Poly b) {
  unsigned total = a.count * b.count, count = 0;
  ring->failed |= total > MAX_MONOMIALS;
  if (!total || !spend(ring, 4 * total))
    return (Poly){0};
  Monomial *products = ARENA_ARRAY(&ring->arena, Monomial, total);
  for (unsigned i = 0; i < total; i++)
    products[i] = multiply_monomials(ring, &a.items[i / b.count], &b.items[i % b.count]);
  qsort(products, total, sizeof *products, compare_monomials);
  for (unsigned i = 0; i < total;) {
    Monomial sum = products[i++];
    for (; i < total && compare_monomials(&sum, &products[i]) == 0; i++)
      sum.coefficient = int_add(ring, sum.coefficient, products[i].coefficient);
    if (mpz_sgn(sum.coefficient))
      products[count++] = sum;
  }
  return (Poly){products, count};
}

Range poly_range(Ring *ring, Poly a) {
  Range sum = {ring->zero, ring->zero};
  for (unsigned i = 0; i < a.count && !ring->failed; i++) {
    const Monomial *monomial = &a.items[i];
    Range product = {monomial->coefficient, monomial->coefficient};
    for (unsigned j = 0; j < POLY_MAX_DEGREE && monomial->atoms[j]; j++)
      product = range_mul(ring, product, ring_atom(ring, monomial->atoms[j])->range);
    sum = i ? range_add(ring, sum, product) : product;
  }
  return sum;
}
