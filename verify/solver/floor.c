// One form for floor(P / d). Each step is an identity of the integers, stated where it is used.
#include "verify/solver/poly.h"

enum { MAX_DEPTH = 200, MAX_FACTORS_TRIED = 12 };

Poly poly_reduce(Ring *ring, Poly a, Int divisor, Poly *quotient) {
  Monomial *rests = ARENA_ARRAY(&ring->arena, Monomial, 2 * a.count), *wholes = rests + a.count;
  Poly rest = {rests, 0}, whole = {wholes, 0};
  Int half = int_div(ring, int_sub(ring, divisor, ring->one), int_small(ring, 2));
  for (unsigned i = 0; i < a.count; i++) {
    Monomial monomial = a.items[i];
    Int coefficient = monomial.coefficient, times = ring->zero;
    if (!monomial.atoms[0])
      times = int_div(ring, coefficient, divisor);
    else if (mpz_cmpabs(coefficient, half) > 0)
      times = int_div(ring, int_add(ring, coefficient, half), divisor);
    if (mpz_sgn(times)) {
      monomial.coefficient = times;
      wholes[whole.count++] = monomial;
      monomial.coefficient = int_sub(ring, coefficient, int_mul(ring, times, divisor));
    }
    if (mpz_sgn(monomial.coefficient))
      rests[rest.count++] = monomial;
  }
  if (quotient)
    *quotient = whole;
  return rest;
}

// Whether the first coefficient of a reduced polynomial that has a sign to choose is negative.
static bool leads_negative(Ring *ring, Poly rest, Int divisor) {
  rest = poly_varying_part(rest);
  for (unsigned i = 0; i < rest.count; i++) {
    Int coefficient = rest.items[i].coefficient;
    if (mpz_cmp(int_add(ring, coefficient, coefficient), divisor) != 0)
      return mpz_sgn(coefficient) < 0;
  }
  return false;
}

// floor(P / d) = -floor(mirror(P, d) / d)
static Poly mirror(Ring *ring, Poly a, Int divisor) {
  return poly_sub(ring, poly_const(ring, int_sub(ring, divisor, ring->one)), a);
}

// The floor with the greatest divisor among those that are added or subtracted just once.
static const Monomial *nested_floor(Ring *ring, Poly a) {
  const Monomial *best = NULL;
  for (size_t term = 0; term < a.count; term++) {
    const Monomial *monomial = &a.items[term];
    if (!monomial->atoms[0] || monomial->atoms[1] || mpz_cmpabs_ui(monomial->coefficient, 1) != 0)
      continue;
    Int divisor = ring_atom(ring, monomial->atoms[0])->divisor;
    if (divisor && (!best || mpz_cmp(divisor, ring_atom(ring, best->atoms[0])->divisor) > 0))
      best = monomial;
  }
  return best;
}

// floor((floor(P / e) + Q) / d) = floor((P + e Q) / (e d))
static Poly flatten(Ring *ring, Poly a, Range range, Int divisor, const Monomial *nested) {
  Atom inner = *ring_atom(ring, nested->atoms[0]);
  Poly numerator = inner.args[0], others = poly_sub(ring, a, (Poly){nested, 1});
  if (mpz_sgn(nested->coefficient) < 0)
    numerator = mirror(ring, numerator, inner.divisor);
  Range scaled = range_mul(ring, (Range){inner.divisor, inner.divisor}, range);
  scaled.high = int_add(ring, scaled.high, int_sub(ring, inner.divisor, ring->one));
  return poly_floor(ring, poly_add_scaled(ring, numerator, inner.divisor, others), scaled,
                    int_mul(ring, divisor, inner.divisor));
}

// floor((g Q + R) / (g d)) = floor((Q + floor(R / g)) / d), which helps if floor(R / g) is
// constant.
static bool drop_small_part(Ring *ring, Poly a, Range range, Int divisor, Poly *result) {
  Int tried[MAX_FACTORS_TRIED];
  unsigned tried_count = 0;
  Poly varying = poly_varying_part(a);
  for (unsigned i = 0; i < varying.count && tried_count < MAX_FACTORS_TRIED; i++) {
    Int factor = int_apply(ring, mpz_gcd, varying.items[i].coefficient, divisor);
    bool is_new = mpz_cmp_ui(factor, 1) > 0;
    for (unsigned j = 0; j < tried_count && is_new; j++)
      is_new = mpz_cmp(factor, tried[j]) != 0;
    if (!is_new)
      continue;
    tried[tried_count++] = factor;
    Poly large, small = poly_reduce(ring, a, factor, &large);
    Range carried = range_div(ring, poly_range(ring, small), factor);
    if (range_is_point(carried)) {
      *result = poly_floor(ring, poly_add(ring, large, poly_const(ring, carried.low)),
                           range_div(ring, range, factor), int_div(ring, divisor, factor));
      return true;
    }
  }
  return false;
}

// ---- Floors of one atom: division by a constant against multiplication by its reciprocal

// floor((slope x + offset) / divisor)
typedef struct {
  Int slope, offset, divisor;
} Line;

static bool as_line(Ring *ring, Poly a, Int divisor, unsigned *atom, Line *line) {
  Poly varying = poly_varying_part(a);
  if (!divisor || varying.count != 1 || varying.items[0].atoms[1])
    return false;
  *atom = varying.items[0].atoms[0];
  *line = (Line){varying.items[0].coefficient, poly_constant_part(ring, a), divisor};
  return true;
}

static Int numerator_at(Ring *ring, Line line, Int x) {
  return int_add(ring, int_mul(ring, line.slope, x), line.offset);
}

// The sum of the line's floors over low <= x < end, by counting lattice points as Euclid would.
static Int sum_of_floors(Ring *ring, Line line, Int low, Int end) {
  Int count = int_sub(ring, end, low), sum = ring->zero, two = int_small(ring, 2);
  line.offset = numerator_at(ring, line, low);
  while (mpz_sgn(count) > 0 && !ring->failed) {
    Int rise = int_div(ring, line.slope, line.divisor);
    Int base = int_div(ring, line.offset, line.divisor);
    Int pairs = int_div(ring, int_mul(ring, count, int_sub(ring, count, ring->one)), two);
    sum = int_add(ring, sum, int_add(ring, int_mul(ring, pairs, rise), int_mul(ring, count, base)));
    line.slope = int_apply(ring, mpz_fdiv_r, line.slope, line.divisor);
    line.offset = int_apply(ring, mpz_fdiv_r, line.offset, line.divisor);
    Int top = numerator_at(ring, line, count);
    count = int_div(ring, top, line.divisor);
    line = (Line){line.divisor, int_apply(ring, mpz_fdiv_r, top, line.divisor), line.slope};
  }
  return sum;
}

// On either side of their crossing one line is never below the other, so there the floors agree
// everywhere exactly if their sums do.
static bool floors_agree(Ring *ring, Line a, Line b, Range range) {
  Int slope = int_sub(ring, int_mul(ring, a.slope, b.divisor), int_mul(ring, b.slope, a.divisor));
  Int gap = int_sub(ring, int_mul(ring, b.offset, a.divisor), int_mul(ring, a.offset, b.divisor));
  Int end = int_add(ring, range.high, ring->one), crossing = end;
  if (mpz_sgn(slope))
    crossing = int_add(ring, int_div(ring, gap, slope), ring->one);
  if (mpz_cmp(crossing, range.low) < 0 || mpz_cmp(crossing, end) > 0)
    crossing = end;
  return mpz_cmp(sum_of_floors(ring, a, range.low, crossing),
                 sum_of_floors(ring, b, range.low, crossing)) == 0 &&
         mpz_cmp(sum_of_floors(ring, a, crossing, end), sum_of_floors(ring, b, crossing, end)) == 0;
}

static Int difference_at(Ring *ring, Line a, Line b, Int x) {
  return int_sub(ring, int_div(ring, numerator_at(ring, a, x), a.divisor),
                 int_div(ring, numerator_at(ring, b, x), b.divisor));
}

// Looks for an earlier floor that differs from this one by a constant.
static bool find_parallel(Ring *ring, Poly a, Int divisor, Poly *result) {
  unsigned atom, other_atom;
  Line line, other;
  if (!as_line(ring, a, divisor, &atom, &line))
    return false;
  Range range = ring_atom(ring, atom)->range;
  for (unsigned number = atom + 1; number <= ring->atoms.count; number++) {
    Atom earlier = *ring_atom(ring, number);
    if (!as_line(ring, earlier.args[0], earlier.divisor, &other_atom, &other) || other_atom != atom)
      continue;
    Int shift = difference_at(ring, line, other, range.low);
    if (mpz_cmp(shift, difference_at(ring, line, other, range.high)) != 0)
      continue;
    other.offset = int_add(ring, other.offset, int_mul(ring, shift, other.divisor));
    if (floors_agree(ring, line, other, range)) {
      *result = poly_add(ring, poly_atom(ring, &earlier), poly_const(ring, shift));
      return true;
    }
  }
  return false;
}

static Range range_shift(Ring *ring, Range range, Int amount) {
  return range_add(ring, range, (Range){amount, amount});
}

// A floor with the two values q - 1 and q only asks whether P < q d. It is q + floor((P - q d) / e)
// for every e that bounds P - q d, and the least power of two is the usual one.
static bool tighten_comparison(Ring *ring, Poly a, Range range, Int divisor, Poly *result) {
  Range quotient = range_div(ring, range, divisor);
  if (mpz_cmp(int_add(ring, quotient.low, ring->one), quotient.high) != 0)
    return false;
  Int back = int_neg(ring, int_mul(ring, quotient.high, divisor));
  range = range_shift(ring, range, back);
  Int below = int_sub(ring, int_neg(ring, range.low), ring->one);
  Int bound = int_power_of_two(
      ring, mpz_sizeinbase(mpz_cmp(below, range.high) > 0 ? below : range.high, 2));
  if (mpz_cmp(bound, divisor) >= 0)
    return false;
  *result = poly_add(ring, poly_const(ring, quotient.high),
                     poly_floor(ring, poly_add(ring, a, poly_const(ring, back)), range, bound));
  return true;
}

static Poly floor_of_rest(Ring *ring, Poly rest, Range range, Int divisor) {
  Range quotient = range_div(ring, range, divisor);
  const Monomial *nested = nested_floor(ring, rest);
  Poly result;
  if (nested)
    return flatten(ring, rest, range, divisor, nested);
  if (leads_negative(ring, rest, divisor)) {
    Int top = int_sub(ring, divisor, ring->one);
    Range mirrored = {int_sub(ring, top, range.high), int_sub(ring, top, range.low)};
    return poly_sub(ring, (Poly){0},
                    poly_floor(ring, mirror(ring, rest, divisor), mirrored, divisor));
  }
  if (drop_small_part(ring, rest, range, divisor, &result) ||
      tighten_comparison(ring, rest, range, divisor, &result) ||
      (!range_is_point(quotient) && find_parallel(ring, rest, divisor, &result)))
    return result;
  return poly_atom(ring, &(Atom){.divisor = divisor, .args = {rest}, .range = quotient});
}

// e floor(P / e) = P - r for some r in [0, e), which bounds the remainder of a division.
static Range range_of_remainder(Ring *ring, Poly a, Range range) {
  for (size_t term = 0; term < a.count; term++) {
    const Monomial *monomial = &a.items[term];
    if (!monomial->atoms[0] || monomial->atoms[1])
      continue;
    Atom atom = *ring_atom(ring, monomial->atoms[0]);
    if (!atom.divisor || mpz_popcount(atom.divisor) == 1 ||
        !mpz_divisible_p(monomial->coefficient, atom.divisor))
      continue;
    Int times = int_div(ring, monomial->coefficient, atom.divisor);
    Poly others = poly_sub(ring, a, (Poly){monomial, 1});
    Range lost = range_mul(ring, (Range){times, times},
                           (Range){int_sub(ring, ring->one, atom.divisor), ring->zero});
    Range kept = poly_range(ring, poly_add_scaled(ring, others, times, atom.args[0]));
    range = range_meet(range, range_add(ring, kept, lost));
  }
  return range;
}

// floor((d Q + R) / d) = Q + floor(R / d)
Poly poly_floor(Ring *ring, Poly a, Range range, Int divisor) {
  range = range_of_remainder(ring, a, range);
  Range known = range_div(ring, range, divisor);
  ring->failed |= ring->depth == MAX_DEPTH;
  if (ring->failed || range_is_point(known))
    return poly_const(ring, known.low);
  Poly whole, rest = poly_reduce(ring, a, divisor, &whole);
  const Monomial *nested = nested_floor(ring, rest);
  if (nested && ring->halves_by_subtracting && mpz_cmp_ui(divisor, 2) == 0) {
    whole = poly_add(ring, whole, (Poly){nested, 1});
    rest = poly_add_scaled(ring, rest, int_small(ring, -2), (Poly){nested, 1});
  }
  Int back = int_neg(ring, divisor);
  range = range_add(ring, range, range_mul(ring, (Range){back, back}, poly_range(ring, whole)));
  range = range_meet(range, poly_range(ring, rest));
  known = range_div(ring, range, divisor);
  if (range_is_point(known))
    return poly_add(ring, whole, poly_const(ring, known.low));
  ring->depth++;
  Poly result = poly_add(ring, whole, floor_of_rest(ring, rest, range, divisor));
  ring->depth--;
  return result;
}
