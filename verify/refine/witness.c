// Guesses what the source should choose for its unspecified bits so that it equals the target.
//
// Bits beside a narrow value are most likely those of the target's register that holds that value,
// which samples find. An undefined register is likely its namesake. Bits that reach an observation
// directly are read off the target's.
#include "verify/refine/pair.h"

#include "verify/exec/cut.h"

enum {
  SAMPLE_COUNT = 64,
  MAX_COMPARISONS = 1 << 20, // keeps the search linear in a large function
  MAX_CHAINED = 32,          // choices whose guesses are put into the values beside later ones
  CLOSING_ROUNDS = 3,        // each doubles the length of the chains of guesses that are resolved
  MAX_MATCH_DEPTH = 64,
};

typedef struct {
  Pair *pair;
  Arena *arena;
  TermGraph *graph;
  const Term **vars, **guesses;
  Map index_of; // variable -> one more than its index
  Map namesakes, matched, frozen;
  Map floats;          // see witness_guess_floats
  bool *is_held;       // by index: a value of the target bears the guess out
  unsigned conditions; // that the term being matched lies under
  TermSamples *samples;
  TermVec candidates[WAVE_MAX_LANES];
  unsigned comparisons;
} Search;

void witness_substitute(Wave *wave, const Term **roots, size_t count, TermVec choices,
                        TermVec values) {
  if (!choices.count)
    return;
  choices.capacity = values.capacity = 0; // so that a push copies them
  Map value_of = {0};
  for (uint32_t i = 0; i < choices.count; i++)
    map_put_ptr(wave->arena, &value_of, choices.items[i], values.items[i]);
  for (uint32_t i = 0, known = wave->stand_ins.entries.count; i < known; i++) {
    const Term *stand_in = wave->stand_ins.entries.items[i].key;
    const Term *value = map_get_ptr(&value_of, wave_stand_in_operand(wave, stand_in));
    if (!value || value->width != stand_in->width)
      continue;
    VEC_PUSH(wave->arena, &choices, stand_in);
    VEC_PUSH(wave->arena, &values,
             stand_in->op == TERM_APPLY ? wave_read_lane(wave, &value, stand_in->args[0])
                                        : wave_first_lane(wave, wave->exec, &value));
  }
  term_substitute_all(wave->graph, roots, count, choices.items, values.items, choices.count);
}

// ---- By the name of the register

typedef enum { NAMES_AS_WRITTEN, NAMES_RENUMBERED, NAMES_IGNORED, NAMES_POSITION } Naming;

static const char *name_of(Search *search, const MirFunction *function, const Write *write,
                           Naming naming) {
  return function_namesake(search->arena, function, &write->operand, naming == NAMES_RENUMBERED);
}

// Bits that are the whole of a result, such as G_IMPLICIT_DEF's, are sought in its namesake.
static const Term *guess_by_name(Search *search, const Choice *choice, Naming naming) {
  Pair *pair = search->pair;
  const Step *step = choice->step == NO_STEP ? NULL : &pair->source.steps.items[choice->step];
  if (naming >= NAMES_IGNORED || !step || step->writes.count != 1)
    return NULL;
  if (!search->namesakes.entries.count)
    VEC_EACH (other, &pair->target.steps)
      VEC_EACH (write, &other->writes)
        map_put(search->arena, &search->namesakes,
                name_of(search, pair->target.function, write, NAMES_AS_WRITTEN), write);
  const Write *own = step->writes.items;
  const Write *namesake =
      map_get(&search->namesakes, name_of(search, pair->source.function, own, naming));
  if (!namesake)
    return NULL;
  Value mine = lanes_at(own->content, choice->lane),
        theirs = lanes_at(namesake->content, choice->lane);
  if (own->content.is_lane_bits && value_width(theirs) == pair->wave.size &&
      choice->var->width == 1)
    return wave_lane_bit(&pair->wave, value_bits(search->graph, theirs), choice->lane);
  unsigned width = choice->var->width;
  for (unsigned i = 0; i < mine.count && (i + 1) * width <= value_width(theirs); i++)
    if (mine.elements[i].bits == choice->var)
      return value_field(search->graph, theirs, i * width, width).bits;
  return NULL;
}

// ---- By the value beside the bits

static void add_candidates(Search *search, unsigned lane) {
  TermVec *candidates = &search->candidates[lane];
  const Execution *target = &search->pair->target;
  VEC_EACH (choice, &target->choices) {
    if (!choice->beside.bits || (!choice->uniform && choice->lane != lane))
      continue;
    Element old = choice->beside;
    VEC_PUSH(search->arena, candidates,
             choice->extends ? term_concat(search->graph, choice->var, old.bits)
                             : term_ite(search->graph, old.poison, choice->var, old.bits));
  }
  VEC_EACH (step, &target->steps)
    VEC_EACH (write, &step->writes) {
      Value value = lanes_at(write->content, lane);
      Wave *wave = &search->pair->wave;
      if (write->content.from_mask && value_width(value) == wave->size)
        VEC_PUSH(search->arena, candidates,
                 wave_lane_bit(wave, value_bits(search->graph, value), lane));
      for (unsigned i = 0; i < value.count; i++)
        VEC_PUSH(search->arena, candidates, value.elements[i].bits);
    }
}

static uint64_t low_word(Search *search, const Term *term, unsigned sample) {
  return term_samples_values(search->samples, term)[(size_t)sample * ((term->width + 63) / 64)];
}

static bool holds_value(Search *search, const Term *candidate, Element value) {
  uint64_t mask = value.bits->width < 64 ? ((uint64_t)1 << value.bits->width) - 1 : UINT64_MAX;
  search->comparisons++;
  for (unsigned sample = 0; sample < SAMPLE_COUNT; sample++)
    if (((low_word(search, candidate, sample) ^ low_word(search, value.bits, sample)) & mask) &&
        !low_word(search, value.poison, sample))
      return false;
  return true;
}

static bool have_same_support(Search *search, const Term *a, const Term *b) {
  size_t both = term_support(search->graph, (const Term *[]){a, b}, 2).count;
  return term_support(search->graph, &a, 1).count == both &&
         term_support(search->graph, &b, 1).count == both;
}

// Samples cannot tell apart conditions that seldom hold.
static const Term *find_condition(Search *search, unsigned lane, Element value) {
  const Term *best = NULL;
  // Where both functions freeze a condition several times, each time goes with its like.
  VEC_EACH (choice, &search->pair->target.choices) {
    if (choice->beside.bits != value.bits || choice->extends ||
        (!choice->uniform && choice->lane != lane))
      continue;
    best = term_ite(search->graph, choice->beside.poison, choice->var, value.bits);
    if (!map_get_ptr(&search->frozen, choice)) {
      map_put_ptr(search->arena, &search->frozen, choice, choice);
      break;
    }
  }
  if (best)
    return best;
  VEC_EACH (each, &search->candidates[lane]) {
    const Term *candidate = *each;
    if (candidate == value.bits)
      return candidate;
    if (!best && candidate->width == 1 && search->comparisons <= MAX_COMPARISONS &&
        holds_value(search, candidate, value) && have_same_support(search, candidate, value.bits))
      best = candidate;
  }
  return best;
}

// The target's first value of `width` bits or more whose low bits are `value`; else a narrower one.
static const Term *find_holder(Search *search, unsigned lane, Element value, unsigned width) {
  if (!search->candidates[lane].count)
    add_candidates(search, lane);
  const Term *best = width == 1 ? find_condition(search, lane, value) : NULL;
  VEC_EACH (candidate, &search->candidates[lane]) {
    if (search->comparisons > MAX_COMPARISONS || (best && best->width >= width))
      break;
    if ((*candidate)->width >= value.bits->width && (!best || (*candidate)->width > best->width) &&
        holds_value(search, *candidate, value))
      best = *candidate;
  }
  return best;
}

static const Term *guess_beside(Search *search, uint32_t index) {
  const Choice *choice = search->pair->choices.items[index];
  const Term *value[] = {choice->beside.bits, choice->beside.poison};
  if (index && index <= MAX_CHAINED)
    term_substitute_all(search->graph, value, 2, search->vars, search->guesses, index);
  unsigned low = choice->extends ? value[0]->width : 0, width = low + choice->var->width;
  const Term *holder = find_holder(search, choice->lane, (Element){value[0], value[1]}, width);
  search->is_held[index] = holder && holder->width >= width;
  holder = term_zext(search->graph, holder ? holder : value[0], width);
  return term_slice(search->graph, holder, low, choice->var->width);
}

// The target's next unknown bits that are like these and stand beside nothing.
static const Term *guess_alone(Search *search, const Choice *choice, uint32_t *next) {
  const Execution *target = &search->pair->target;
  for (uint32_t i = *next; i < target->choices.count && search->comparisons++ < MAX_COMPARISONS;
       i++) {
    const Choice *unknown = &target->choices.items[i];
    if (!unknown->beside.bits && unknown->var->width >= choice->var->width &&
        (unknown->uniform || unknown->lane == choice->lane)) {
      *next = i + (unknown->uniform && choice->lane + 1 < search->pair->wave.count ? 0 : 1);
      return term_trunc(search->graph, unknown->var, choice->var->width);
    }
  }
  return term_zero(search->graph, choice->var->width);
}

// The nth use of an undefined value goes with the nth use of the target's that its first went with.
static const Term *guess_by_position(Search *search, const Choice *choice) {
  const Pair *pair = search->pair;
  uintptr_t first =
      choice->earlier ? (uintptr_t)map_get_ptr(&search->index_of, choice->earlier) : 0;
  const Term *root = first ? search->guesses[first - 1] : NULL;
  if (choice->earlier && !first) {
    uint32_t next = 0;
    Choice origin = *choice;
    origin.var = choice->earlier;
    root = choice->beside.bits ? NULL : guess_by_name(search, &origin, NAMES_AS_WRITTEN);
    root = root ? root : guess_alone(search, &origin, &next);
  }
  if (!root)
    return NULL;
  unsigned ordinal = 0;
  for (const Choice *other = pair->source.choices.items; other < choice; other++)
    ordinal += other->earlier == choice->earlier && other->lane == choice->lane;
  TermList support = term_support(search->graph, &root, 1);
  for (size_t i = 0; i < support.count; i++) {
    unsigned left = ordinal;
    VEC_EACH (other, &pair->target.choices)
      if (search->comparisons++ < MAX_COMPARISONS && other->earlier == support.items[i] &&
          (other->uniform || other->lane == choice->lane) && !left--)
        root = term_substitute(search->graph, root, &support.items[i], &other->var, 1);
  }
  return root;
}

// ---- By the shape of an observation

static const Term **guess_slot(Search *search, const Term *term) {
  uintptr_t number = (uintptr_t)map_get_ptr(&search->index_of, term);
  return number ? &search->guesses[number - 1] : NULL;
}

// Whether the term is only choices, so that it can be made to equal anything.
static bool is_free(Search *search, const Term *term) {
  return guess_slot(search, term->op == TERM_EXTRACT ? term->args[0] : term);
}

static void match(Search *search, const Term *source, const Term *target, unsigned depth);

static bool match_by_inverse(Search *search, const Term *source, const Term *target,
                             unsigned depth) {
  if (source->arity != 2)
    return false;
  unsigned side = is_free(search, source->args[1]);
  if (!is_free(search, source->args[side]))
    return false;
  const Term *other = source->args[1 - side];
  TermGraph *graph = search->graph;
  switch (source->op) {
  case TERM_XOR: target = term_xor(graph, target, other); break;
  case TERM_ADD: target = term_sub(graph, target, other); break;
  case TERM_SUB:
    target = side ? term_sub(graph, other, target) : term_add(graph, target, other);
    break;
  case TERM_AND:
  case TERM_OR: break;
  default: return false;
  }
  match(search, source->args[side], target, depth + 1);
  return true;
}

static void match(Search *search, const Term *source, const Term *target, unsigned depth) {
  TermGraph *graph = search->graph;
  if (source == target || depth > MAX_MATCH_DEPTH || map_get_ptr(&search->matched, source))
    return;
  map_put_ptr(search->arena, &search->matched, source, source);
  const Term *const *args = source->args;
  if (is_free(search, source)) {
    bool part = source->op == TERM_EXTRACT;
    const Term **guess = guess_slot(search, part ? args[0] : source);
    if (!search->conditions || !search->is_held[guess - search->guesses])
      *guess = term_insert(graph, *guess, part ? source->low : 0, target);
  } else if (source->op == TERM_CONCAT) {
    for (unsigned i = 0, low = 0; i < source->arity; low += args[i++]->width)
      match(search, args[i], term_slice(graph, target, low, args[i]->width), depth + 1);
  } else if (source->op == TERM_SEXT) {
    match(search, args[0], term_trunc(graph, target, args[0]->width), depth + 1);
  } else if (source->op == TERM_NOT || source->op == TERM_NEG) {
    match(search, args[0], term_unary(graph, source->op, target), depth + 1);
  } else if (source->op == TERM_ITE) {
    search->conditions++;
    match(search, args[1], target, depth + 1);
    match(search, args[2], target, depth + 1);
    search->conditions--;
  } else {
    match_by_inverse(search, source, target, depth);
  }
}

static void match_observations(Search *search) {
  Pair *pair = search->pair;
  VEC_EACH (observation, &pair->observations)
    for (unsigned lane = 0; lane < pair->wave.count; lane++) {
      Value source = lanes_at(observation->source.content, lane),
            target = lanes_at(observation->target.content, lane);
      unsigned width = value_shape(source).width;
      for (unsigned j = 0; j < source.count; j++)
        match(search, source.elements[j].bits,
              value_field(search->graph, target, j * width, width).bits, 0);
    }
}

// A guess may mention other choices. Each gets its own guess, or zero if that is circular.
static void close_guesses(Search *search, uint32_t count) {
  TermGraph *graph = search->graph;
  const Term **zeros = ARENA_ARRAY(search->arena, const Term *, count);
  for (uint32_t i = 0; i < count; i++)
    zeros[i] = term_zero(graph, search->vars[i]->width);
  for (unsigned round = 0; round < CLOSING_ROUNDS; round++) {
    const Term **guesses = arena_copy(search->arena, search->guesses, count * sizeof *guesses);
    term_substitute_all(graph, search->guesses, count, search->vars, guesses, count);
  }
  term_substitute_all(graph, search->guesses, count, search->vars, zeros, count);
}

// On the abstract lane, what other lanes make of a choice is a variable that does not mention it.
// A guess that used such a variable would be circular too.
static void drop_stand_ins_for_choices(Search *search, uint32_t count) {
  Wave *wave = &search->pair->wave;
  TermVec roots = {0}, dropped = {0}, zeros = {0};
  MAP_EACH (entry, &wave->stand_ins) {
    VEC_PUSH(search->arena, &roots, entry->key);
    VEC_PUSH(search->arena, &roots, entry->value);
  }
  TermList cone = term_cone(search->graph, roots.items, roots.count);
  term_list_sort(cone);
  bool *is_chosen = ARENA_ARRAY(search->arena, bool, term_graph_size(search->graph));
  VEC_EACH (choice, &search->pair->source.choices)
    is_chosen[choice->var->id] = !choice->dispute;
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i], *operand = wave_stand_in_operand(wave, term);
    for (unsigned j = 0; j < term->arity; j++)
      is_chosen[term->id] |= is_chosen[term->args[j]->id];
    if (operand && is_chosen[operand->id]) {
      is_chosen[term->id] = true;
      VEC_PUSH(search->arena, &dropped, term);
      VEC_PUSH(search->arena, &zeros, term_zero(search->graph, term->width));
    }
  }
  term_substitute_all(search->graph, search->guesses, count, dropped.items, zeros.items,
                      dropped.count);
}

// A choice that is made before a loop is one value for all its iterations.
static void drop_later_iterations(Search *search, uint32_t count) {
  const Execution *both[] = {&search->pair->source, &search->pair->target};
  for (uint32_t i = 0; i < count && both[0]->cuts.count; i++) {
    TermList support = term_cone(search->graph, &search->guesses[i], 1);
    for (size_t side = 0; side < COUNT_OF(both); side++)
      for (uint32_t loop = search->pair->choices.items[i]->loops_before;
           loop < both[side]->cuts.count; loop++)
        for (size_t j = 0; j < support.count; j++) {
          const Term *term = support.items[j];
          const Cut *cut = both[side]->cuts.items[loop];
          bool is_input = term->op == TERM_VAR && !term->low &&
                          !wave_stand_in_operand(&search->pair->wave, term);
          if (term->op == TERM_VAR && !is_input && cut->first_term <= term->id &&
              term->id < cut->end_term)
            search->guesses[i] = term_zero(search->graph, search->vars[i]->width);
        }
  }
}

// ---- Trying the guesses

static void guess_each(Search *search, Naming naming) {
  Pair *pair = search->pair;
  uint32_t next_unknown = 0;
  search->frozen = (Map){0};
  for (uint32_t i = 0; i < pair->choices.count; i++) {
    const Choice *choice = pair->choices.items[i];
    const Term *settled =
        naming == NAMES_POSITION ? guess_by_position(search, choice) : choice->earlier;
    settled = settled ? settled : map_get_ptr(&search->floats, choice->var);
    const Term *guess = settled               ? settled
                        : choice->beside.bits ? guess_beside(search, i)
                                              : guess_by_name(search, choice, naming);
    search->guesses[i] = guess ? guess : guess_alone(search, choice, &next_unknown);
  }
}

static bool guesses_pass(Search *search) {
  Pair *pair = search->pair;
  uint32_t count = pair->choices.count;
  close_guesses(search, count);
  if (pair->has_stand_ins)
    drop_stand_ins_for_choices(search, count);
  drop_later_iterations(search, count);
  const Term *fails =
      term_and(search->graph, pair->assumption, term_not(search->graph, pair->claim));
  witness_substitute(&pair->wave, &fails, 1, (TermVec){search->vars, count, 0},
                     (TermVec){search->guesses, count, 0});
  return term_is_false(fails) || term_samples_find(search->samples, fails, 0) < 0;
}

const Term **witness_guess(Pair *pair) {
  uint32_t count = pair->choices.count;
  if (!count)
    return NULL;
  Arena *arena = pair->wave.arena;
  Search search = {pair,
                   arena,
                   pair->wave.graph,
                   ARENA_ARRAY(arena, const Term *, count),
                   .guesses = ARENA_ARRAY(arena, const Term *, count),
                   .is_held = ARENA_ARRAY(arena, bool, count),
                   .samples = term_samples_new(pair->wave.graph, SAMPLE_COUNT, 1)};
  bool has_redraws = false;
  VEC_EACH (choice, &pair->target.choices)
    has_redraws |= choice->earlier != NULL;
  bool names_matter = false, passed = false;
  for (uint32_t i = 0; i < count; i++) {
    search.vars[i] = pair->choices.items[i]->var;
    map_put_ptr(arena, &search.index_of, search.vars[i], int_to_ptr(i + 1));
    names_matter |= !pair->choices.items[i]->beside.bits;
  }
  if (pair->source.floats)
    search.floats = witness_guess_floats(pair, search.samples);
  // The plainest guesses first: when they are right, both sides are often the same term.
  for (Naming naming = names_matter ? NAMES_AS_WRITTEN : NAMES_IGNORED;
       naming <= (has_redraws ? NAMES_POSITION : NAMES_IGNORED) && !passed; naming++) {
    guess_each(&search, naming);
    passed = guesses_pass(&search);
  }
  if (!passed) {
    match_observations(&search);
    guesses_pass(&search);
  }
  term_samples_free(search.samples);
  return search.guesses;
}
