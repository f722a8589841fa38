// Gives each term its unsigned value as a polynomial, and a range.
#include "verify/solver/algebra.h"

#include "verify/solver/poly.h"

enum { MAX_CASE_BITS = 3 };

typedef struct {
  Poly poly;
  Range range; // unset until the term has a value
} Value;

typedef struct {
  Ring ring;
  TermList cone;
  Value *values; // by id
  size_t size;   // of the graph
  uint64_t next_tag;
} Algebra;

// ---- Arithmetic on values

static Value constant(Ring *ring, Int value) {
  return (Value){poly_const(ring, value), {value, value}};
}

static Value add_scaled(Ring *ring, Value a, Int factor, Value b) {
  return (Value){poly_add_scaled(ring, a.poly, factor, b.poly),
                 range_add(ring, a.range, range_mul(ring, (Range){factor, factor}, b.range))};
}

static Value add(Ring *ring, Value a, Value b) { return add_scaled(ring, a, ring->one, b); }
static Value subtract(Ring *ring, Value a, Value b) {
  return add_scaled(ring, a, int_small(ring, -1), b);
}
static Value negate(Ring *ring, Value a) { return subtract(ring, constant(ring, ring->zero), a); }

static Value multiply(Ring *ring, Value a, Value b) {
  return (Value){poly_mul(ring, a.poly, b.poly), range_mul(ring, a.range, b.range)};
}

static Value bounded(Value a, Range range) { return (Value){a.poly, range_meet(a.range, range)}; }

static Value divide(Ring *ring, Value a, Int divisor) {
  Poly quotient = poly_floor(ring, a.poly, a.range, divisor);
  return bounded((Value){quotient, poly_range(ring, quotient)}, range_div(ring, a.range, divisor));
}

static Value modulo(Ring *ring, Value a, Int divisor) {
  Value rest = add_scaled(ring, a, int_neg(ring, divisor), divide(ring, a, divisor));
  return bounded(rest, (Range){ring->zero, int_sub(ring, divisor, ring->one)});
}

static Value shift_down(Ring *ring, Value a, unsigned bits) {
  return bits ? divide(ring, a, int_power_of_two(ring, bits)) : a;
}

static Value wrap(Ring *ring, Value a, unsigned width) {
  return modulo(ring, a, int_power_of_two(ring, width));
}

static Int all_ones(Ring *ring, unsigned width) {
  return int_sub(ring, int_power_of_two(ring, width), ring->one);
}

static Value as_signed(Ring *ring, Value a, unsigned width) {
  Int half = int_power_of_two(ring, width - 1), back = int_neg(ring, int_add(ring, half, half));
  Value result = add_scaled(ring, a, back, divide(ring, a, half));
  return bounded(result, (Range){int_neg(ring, half), all_ones(ring, width - 1)});
}

static Value from_atom(Ring *ring, const Atom *atom) {
  Poly poly = poly_atom(ring, atom);
  return bounded((Value){poly, poly_range(ring, poly)}, atom->range);
}

static Value unknown(Algebra *algebra, Range range) {
  return from_atom(&algebra->ring, &(Atom){.tag = ++algebra->next_tag << 40, .range = range});
}

static Value unknown_bits(Algebra *algebra, unsigned width) {
  return unknown(algebra, (Range){algebra->ring.zero, all_ones(&algebra->ring, width)});
}

// The operator at this width, of which nothing is known but that its result is at most `high`.
// Each word is an atom, so that taking one out needs no floor.
static Value opaque(Ring *ring, TermOp op, unsigned width, Poly a, Poly b, Int high) {
  Value sum = constant(ring, ring->zero);
  Range word = {ring->zero, all_ones(ring, TERM_WORD_BITS)};
  for (unsigned low = 0; low < mpz_sizeinbase(high, 2); low += TERM_WORD_BITS) {
    Int scale = int_power_of_two(ring, low);
    Range range = range_meet(word, range_div(ring, (Range){ring->zero, high}, scale));
    Atom atom = {.tag = (uint64_t)low << 24 | width << 8 | op, .args = {a, b}, .range = range};
    sum = add_scaled(ring, sum, scale, from_atom(ring, &atom));
  }
  return sum;
}

// ---- Operators

static Value value_of(const Algebra *algebra, const Term *term) {
  return algebra->values[term->id];
}

// A variable is a sum of independent pieces, cut wherever a slice of it starts or ends.
static Value variable(Algebra *algebra, const Term *var) {
  Ring *ring = &algebra->ring;
  bool *is_cut = ARENA_ARRAY(&ring->arena, bool, var->width + 1);
  for (size_t i = 0; i < algebra->cone.count; i++) {
    const Term *slice = algebra->cone.items[i];
    if (slice->op == TERM_EXTRACT && slice->args[0] == var)
      is_cut[slice->low] = is_cut[slice->low + slice->width] = true;
  }
  Value sum = constant(ring, ring->zero);
  for (unsigned low = 0, top = 1; top <= var->width; top++)
    if (is_cut[top] || top == var->width) {
      sum = add_scaled(ring, sum, int_power_of_two(ring, low), unknown_bits(algebra, top - low));
      low = top;
    }
  return sum;
}

static Value conjunction(Algebra *algebra, const Term *term, Value a, Value b) {
  Ring *ring = &algebra->ring;
  if (term->width == 1)
    return multiply(ring, a, b);
  for (unsigned i = 0; i < 2; i++)
    if (term->args[i]->op == TERM_SEXT)
      return multiply(ring, value_of(algebra, term->args[i]->args[0]), i ? a : b);
  bool swap = poly_compare(a.poly, b.poly) > 0;
  return opaque(ring, TERM_AND, 0, swap ? b.poly : a.poly, swap ? a.poly : b.poly,
                range_meet(a.range, b.range).high);
}

// a | b = a + b - (a & b), and a ^ b = a + b - 2 (a & b).
static Value bitwise(Algebra *algebra, const Term *term, Value a, Value b) {
  Ring *ring = &algebra->ring;
  Value both = conjunction(algebra, term, a, b);
  if (term->op == TERM_AND)
    return both;
  return add_scaled(ring, add(ring, a, b), int_small(ring, term->op == TERM_OR ? -1 : -2), both);
}

// floor(d / m) - floor((d - 1) / m) is 1 just where m divides d.
static Value equality(Ring *ring, Value a, Value b, unsigned width) {
  Value difference = subtract(ring, a, b), at = shift_down(ring, difference, width);
  Value before = shift_down(ring, subtract(ring, difference, constant(ring, ring->one)), width);
  return subtract(ring, at, before);
}

// Values of this width differ by less than 2^width, so the floor is -1 or 0.
static Value less(Ring *ring, Value a, Value b, unsigned width) {
  return negate(ring, shift_down(ring, subtract(ring, a, b), width));
}

// Rounds towards zero, by adding |divisor| - 1 to a negative dividend.
static Value signed_division(Ring *ring, const Term *term, Value a, Value b) {
  Int divisor = as_signed(ring, b, term->width).range.low;
  Int size = mpz_sgn(divisor) < 0 ? int_neg(ring, divisor) : divisor;
  Value dividend = as_signed(ring, a, term->width), sign = shift_down(ring, a, term->width - 1);
  Value quotient =
      divide(ring, add_scaled(ring, dividend, int_sub(ring, size, ring->one), sign), size);
  if (term->op == TERM_SREM)
    return wrap(ring, add_scaled(ring, dividend, int_neg(ring, size), quotient), term->width);
  return wrap(ring, size == divisor ? quotient : negate(ring, quotient), term->width);
}

static bool is_signed_division(const Term *term) {
  return term->op == TERM_SDIV || term->op == TERM_SREM;
}

static bool divides_by_constant(const Term *term) {
  return term->op >= TERM_UDIV && term->op <= TERM_SREM && term_is_const(term->args[1]) &&
         !term_is_false(term->args[1]);
}

static Value division(Ring *ring, const Term *term, Value a, Value b) {
  bool is_signed = is_signed_division(term);
  if (divides_by_constant(term) && is_signed)
    return signed_division(ring, term, a, b);
  if (divides_by_constant(term))
    return (term->op == TERM_UDIV ? divide : modulo)(ring, a, b.range.low);
  Value quotient = opaque(ring, is_signed ? TERM_SDIV : TERM_UDIV, term->width, a.poly, b.poly,
                          all_ones(ring, term->width));
  if (term->op == TERM_UDIV || term->op == TERM_SDIV)
    return quotient;
  return wrap(ring, subtract(ring, a, multiply(ring, quotient, b)), term->width);
}

static Value binary(Algebra *algebra, const Term *term, Value a, Value b) {
  Ring *ring = &algebra->ring;
  unsigned width = term->args[0]->width;
  switch (term->op) {
  case TERM_AND:
  case TERM_OR:
  case TERM_XOR: return bitwise(algebra, term, a, b);
  case TERM_ADD: return wrap(ring, add(ring, a, b), width);
  case TERM_SUB: return wrap(ring, subtract(ring, a, b), width);
  case TERM_MUL: return wrap(ring, multiply(ring, a, b), width);
  case TERM_UDIV:
  case TERM_UREM:
  case TERM_SDIV:
  case TERM_SREM: return division(ring, term, a, b);
  case TERM_SHL: {
    Value power = opaque(ring, TERM_SHL, width, b.poly, (Poly){0}, all_ones(ring, width));
    return wrap(ring, multiply(ring, a, power), width);
  }
  case TERM_EQ: return equality(ring, a, b, width);
  case TERM_ULT: return less(ring, a, b, width);
  case TERM_SLT: return less(ring, as_signed(ring, a, width), as_signed(ring, b, width), width);
  default: return opaque(ring, term->op, width, a.poly, b.poly, all_ones(ring, term->width));
  }
}

static Value join(Algebra *algebra, const Term *term) {
  Ring *ring = &algebra->ring;
  Value sum = constant(ring, ring->zero);
  for (unsigned i = 0, low = 0; i < term->arity; low += term->args[i++]->width) {
    const Term *part = term->args[i];
    sum = add_scaled(ring, sum, int_power_of_two(ring, low), value_of(algebra, part));
    // Words put together again have the range of the whole, which is tighter than theirs.
    Value whole = part->op == TERM_EXTRACT && low ? value_of(algebra, part->args[0]) : sum;
    if (poly_compare(whole.poly, sum.poly) == 0)
      sum = bounded(sum, whole.range);
  }
  return sum;
}

static Value evaluate(Algebra *algebra, const Term *term) {
  Ring *ring = &algebra->ring;
  if (term->op == TERM_CONST) {
    term_const_value(term, ring->scratch);
    return constant(ring, int_copy(ring, ring->scratch));
  }
  if (term->op == TERM_VAR || term->op == TERM_APPLY)
    return variable(algebra, term);
  Value a = value_of(algebra, term->args[0]), last = value_of(algebra, term->args[term->arity - 1]);
  switch (term->op) {
  case TERM_CONCAT: return join(algebra, term);
  case TERM_EXTRACT: return wrap(ring, shift_down(ring, a, term->low), term->width);
  case TERM_SEXT: return multiply(ring, constant(ring, all_ones(ring, term->width)), a);
  case TERM_NOT: return subtract(ring, constant(ring, all_ones(ring, term->width)), a);
  case TERM_ITE: {
    Value then = value_of(algebra, term->args[1]);
    Value chosen = add(ring, last, multiply(ring, a, subtract(ring, then, last)));
    return bounded(chosen, range_join(then.range, last.range));
  }
  default: return binary(algebra, term, a, last);
  }
}

static void evaluate_all(Algebra *algebra) {
  Ring *ring = &algebra->ring;
  for (size_t i = 0; i < algebra->cone.count && !ring->failed; i++) {
    const Term *term = algebra->cone.items[i];
    if (algebra->values[term->id].range.low)
      continue;
    Value value = evaluate(algebra, term);
    value = bounded(value, (Range){ring->zero, all_ones(ring, term->active_bits)});
    algebra->values[term->id] =
        range_is_point(value.range) ? constant(ring, value.range.low) : value;
  }
}

// ---- Proofs

typedef struct {
  const Term *a, *b, *given;
} Equation;

static void begin(Algebra *algebra, TermGraph *graph, Equation equation) {
  const Term *roots[] = {equation.given, equation.a, equation.b};
  *algebra = (Algebra){.cone = term_cone(graph, roots, 3), .size = term_graph_size(graph)};
  ring_init(&algebra->ring);
  algebra->values = ARENA_ARRAY(&algebra->ring.arena, Value, algebra->size);
}

static bool sides_agree(Algebra *algebra, Equation equation) {
  Ring *ring = &algebra->ring;
  evaluate_all(algebra);
  if (ring->failed)
    return false;
  Poly difference =
      poly_sub(ring, value_of(algebra, equation.a).poly, value_of(algebra, equation.b).poly);
  difference = poly_reduce(ring, difference, int_power_of_two(ring, equation.a->width), NULL);
  return !difference.count && !ring->failed;
}

// Takes `zero` = 0 as the definition of its latest atom, if that stands alone with a unit factor.
static bool assume_zero(Ring *ring, Poly zero) {
  if (!zero.count)
    return false;
  const Monomial *last = &zero.items[zero.count - 1];
  if (!last->atoms[0] || last->atoms[1] || mpz_cmpabs_ui(last->coefficient, 1) != 0)
    return false;
  Poly value = poly_add_scaled(ring, (Poly){0}, int_neg(ring, last->coefficient),
                               (Poly){zero.items, zero.count - 1});
  ring_atom(ring, last->atoms[0])->value = arena_copy(&ring->arena, &value, sizeof value);
  return true;
}

// By id: 1 for the booleans that the hypothesis plainly says are true, -1 for false, otherwise 0.
static const int *find_truths(Algebra *algebra, const Term *given) {
  int *truth = ARENA_ARRAY(&algebra->ring.arena, int, algebra->size);
  truth[given->id] = 1;
  for (size_t i = algebra->cone.count; i-- > 0;) {
    const Term *term = algebra->cone.items[i];
    int own = truth[term->id];
    if (!own || (term->op != TERM_NOT && term->op != (own > 0 ? TERM_AND : TERM_OR)))
      continue;
    for (unsigned j = 0; j < term->arity; j++)
      truth[term->args[j]->id] = term->op == TERM_NOT ? -own : own;
    truth[term->id] = 0;
  }
  return truth;
}

// Learns from the conjuncts of the hypothesis, such as that a carry is zero.
static bool assume(Algebra *algebra, const Term *given) {
  Ring *ring = &algebra->ring;
  const int *truth = find_truths(algebra, given);
  bool learnt = false;
  for (size_t i = algebra->cone.count; i-- > 0;) {
    const Term *term = algebra->cone.items[i];
    bool holds = truth[term->id] > 0;
    if (!truth[term->id])
      continue;
    Value known = constant(ring, holds ? ring->one : ring->zero);
    learnt |= assume_zero(ring, poly_sub(ring, value_of(algebra, term).poly, known.poly));
    if (term->op == (holds ? TERM_EQ : TERM_XOR))
      learnt |= assume_zero(ring, poly_sub(ring, value_of(algebra, term->args[0]).poly,
                                           value_of(algebra, term->args[1]).poly));
  }
  return learnt;
}

static bool prove_directly(TermGraph *graph, Equation equation) {
  if (equation.a == equation.b || term_is_false(equation.given))
    return true;
  Algebra algebra;
  begin(&algebra, graph, equation);
  bool proved = sides_agree(&algebra, equation);
  if (!proved && !algebra.ring.failed && assume(&algebra, equation.given)) {
    // The same order gives the variables the same atoms again.
    algebra.values = ARENA_ARRAY(&algebra.ring.arena, Value, algebra.size);
    algebra.next_tag = 0;
    proved = sides_agree(&algebra, equation);
  }
  ring_free(&algebra.ring);
  return proved;
}

// ---- Division by a constant

// Whether the hypothesis says that the division leaves no remainder.
static bool is_exact(Algebra *algebra, const Term *given, const Term *division) {
  const int *truth = find_truths(algebra, given);
  for (size_t i = 0; i < algebra->cone.count; i++) {
    const Term *term = algebra->cone.items[i];
    if (truth[term->id] <= 0 || term->op != TERM_EQ || !term_is_false(term->args[1]))
      continue;
    const Term *rest = term->args[0];
    if (rest->op == TERM_EXTRACT && rest->low == 0 && rest->width >= rest->args[0]->active_bits)
      rest = rest->args[0];
    if (rest->op == (is_signed_division(division) ? TERM_SREM : TERM_UREM) &&
        rest->args[0] == division->args[0] && rest->args[1] == division->args[1])
      return true;
  }
  return false;
}

// The values in the range that are multiples of the divisor, as numbers of the division's kind.
static Value any_multiple(Algebra *algebra, const Term *division, Range range) {
  Ring *ring = &algebra->ring;
  Value divisor = evaluate(algebra, division->args[1]), wrapped = constant(ring, ring->zero);
  if (is_signed_division(division)) {
    divisor = as_signed(ring, divisor, division->width);
    divisor = mpz_sgn(divisor.range.low) < 0 ? negate(ring, divisor) : divisor;
    if (mpz_tstbit(range.low, division->width - 1))
      wrapped = constant(ring, int_power_of_two(ring, division->width));
  }
  Int size = divisor.range.low, offset = wrapped.range.low;
  Range times = {int_apply(ring, mpz_cdiv_q, int_sub(ring, range.low, offset), size),
                 int_div(ring, int_sub(ring, range.high, offset), size)};
  return add_scaled(ring, wrapped, size, unknown(algebra, times));
}

// The values in the range, as low + 2^low_bits x.
static Value any_value(Algebra *algebra, Range range, unsigned low_bits) {
  Ring *ring = &algebra->ring;
  Int scale = int_power_of_two(ring, low_bits);
  Value low = unknown_bits(algebra, low_bits);
  return add_scaled(ring, low, scale, unknown(algebra, range_div(ring, range, scale)));
}

// Any term may be given the value that it has by definition. What lies under it stays free.
static void bind_slice(Algebra *algebra, const Term *term, Value whole, unsigned low) {
  Ring *ring = &algebra->ring;
  if (!term_is_const(term) && !algebra->values[term->id].range.low)
    algebra->values[term->id] = wrap(ring, shift_down(ring, whole, low), term->width);
}

// Gives the dividend a value in one atom, and makes its parts, and slices within them, follow.
static void bind_dividend(Algebra *algebra, const Term *dividend, Value whole) {
  algebra->values[dividend->id] = whole;
  bool is_join = dividend->op == TERM_CONCAT;
  for (unsigned i = 0, low = 0; i < (is_join ? dividend->arity : 1); i++) {
    const Term *part = is_join ? dividend->args[i] : dividend;
    bind_slice(algebra, part, whole, low);
    for (size_t j = 0; j < algebra->cone.count && part->op == TERM_EXTRACT; j++) {
      const Term *slice = algebra->cone.items[j];
      if (slice->op == TERM_EXTRACT && slice->args[0] == part->args[0] && slice->low >= part->low &&
          slice->low + slice->width <= part->low + part->width)
        bind_slice(algebra, slice, whole, low + slice->low - part->low);
    }
    low += part->width;
  }
}

typedef enum { DIVIDEND_ANY, DIVIDEND_ZERO, DIVIDEND_POSITIVE, DIVIDEND_NEGATIVE } DividendCase;

static bool prove_in_case(TermGraph *graph, Equation equation, const Term *division,
                          DividendCase which, unsigned low_bits) {
  const Term *dividend = division->args[0];
  bool proved = false;
  for (unsigned way = 0; way < 2 && !proved; way++) {
    Algebra algebra;
    begin(&algebra, graph, equation);
    Ring *ring = &algebra.ring;
    ring->halves_by_subtracting = way;
    const Range ranges[] = {
        {ring->zero, all_ones(ring, dividend->active_bits)},
        {ring->zero, ring->zero},
        {ring->one, all_ones(ring, dividend->width - 1)},
        {int_power_of_two(ring, dividend->width - 1), all_ones(ring, dividend->width)},
    };
    bind_dividend(&algebra, dividend,
                  is_exact(&algebra, equation.given, division)
                      ? any_multiple(&algebra, division, ranges[which])
                      : any_value(&algebra, ranges[which], low_bits));
    proved = sides_agree(&algebra, equation);
    ring_free(ring);
  }
  return proved;
}

// Code shifts an even divisor's twos out first.
static bool prove_by_dividend(TermGraph *graph, Equation equation, const Term *division) {
  if (is_signed_division(division))
    return prove_in_case(graph, equation, division, DIVIDEND_POSITIVE, 0) &&
           prove_in_case(graph, equation, division, DIVIDEND_NEGATIVE, 0) &&
           prove_in_case(graph, equation, division, DIVIDEND_ZERO, 0);
  unsigned twos = mpn_scan1(division->args[1]->limbs, 0);
  return prove_in_case(graph, equation, division, DIVIDEND_ANY, 0) ||
         (twos && prove_in_case(graph, equation, division, DIVIDEND_ANY, twos));
}

// ---- Cases

static bool prove_by_cases(TermGraph *graph, Equation equation, const Term *const *bits,
                           unsigned count) {
  for (unsigned values = 0; values < 1U << count; values++) {
    const Term *roots[] = {equation.a, equation.b, equation.given}, *to[MAX_CASE_BITS];
    for (unsigned i = 0; i < count; i++)
      to[i] = term_bool(graph, values >> i & 1);
    term_substitute_all(graph, roots, 3, bits, to, count);
    for (unsigned i = 0; i < count; i++)
      roots[2] = term_and(graph, roots[2], term_eq(graph, bits[i], to[i]));
    if (!prove_directly(graph, (Equation){roots[0], roots[1], roots[2]}))
      return false;
  }
  return true;
}

bool algebra_prove_equal(TermGraph *graph, const Term *a, const Term *b, const Term *given) {
  Equation equation = {a, b, given ? given : term_bool(graph, true)};
  if (prove_directly(graph, equation))
    return true;
  const Term *sides[] = {a, b}, *bits[MAX_CASE_BITS + 1], *division = NULL;
  TermList cone = term_cone(graph, sides, 2);
  unsigned count = 0;
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    if (divides_by_constant(term) && (!division || term->width >= division->width))
      division = term;
    bool is_new = (term->op == TERM_ITE || term->op == TERM_SEXT) && count <= MAX_CASE_BITS;
    for (unsigned j = 0; j < count && is_new; j++)
      is_new = bits[j] != term->args[0];
    if (is_new)
      bits[count++] = term->args[0];
  }
  if (division && prove_by_dividend(graph, equation, division))
    return true;
  return count > 0 && count <= MAX_CASE_BITS && prove_by_cases(graph, equation, bits, count);
}
