// Queries to Z3, within the limits of the goal.
#include "verify/solver/ladder.h"
#include "verify/solver/smtlib.h"

#include <glib.h>
#include <limits.h>
#include <stdlib.h>
#include <z3.h>

enum {
  DEFAULT_MEMORY_MB = 4096,
  // Z3 keeps some memory for every query, so a context is not kept for ever.
  QUERIES_PER_CONTEXT = 500,
  // Z3 takes at least this much for each gate, and looks at no limit while it builds a multiplier.
  BYTES_PER_GATE = 500,
  MAX_GATES_OF_ONE_TERM = 1 << 20,
};

struct Backend {
  Z3_context context;
  unsigned queries;
  bool failed;
};

void prover_solver_version(char *text, size_t size) {
  unsigned major, minor, build, revision;
  Z3_get_version(&major, &minor, &build, &revision);
  snprintf(text, size, "%u.%u.%u", major, minor, build);
}

void backend_free(Backend *backend) {
  if (backend)
    Z3_del_context(backend->context);
  free(backend);
}

// Z3's search depends on what its context has seen, so under a resource limit, where verdicts must
// repeat, every query has a new one.
static Backend *open_backend(Prover *prover) {
  Backend *backend = prover->backend;
  if (backend && !backend->failed && backend->queries < QUERIES_PER_CONTEXT &&
      !prover->options.resources)
    return backend;
  backend_free(backend);
  backend = prover->backend = checked_calloc(1, sizeof *backend);
  Z3_config config = Z3_mk_config();
  backend->context = Z3_mk_context_rc(config);
  Z3_del_config(config);
  Z3_set_error_handler(backend->context, NULL);
  return backend;
}

static bool went_well(Backend *backend) {
  backend->failed |= Z3_get_error_code(backend->context) != Z3_OK;
  return !backend->failed;
}

static unsigned memory_limit(const Attempt *attempt) {
  unsigned limit = attempt->prover->options.memory_mb;
  return limit ? limit : DEFAULT_MEMORY_MB;
}

static bool fits_in_memory(const Attempt *attempt, TermList cone, bool abstract) {
  uint64_t gates = 0;
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    uint64_t width = term->width, own = term_is_wiring(term) || !term->arity ? 0 : width;
    if (smtlib_is_costly(term) && !abstract)
      own = 3 * width * width;
    else if (term->op >= TERM_POPCOUNT && term->op <= TERM_CTZ)
      own = 16 * width;
    if (own > MAX_GATES_OF_ONE_TERM)
      return false;
    gates += own;
  }
  return gates * BYTES_PER_GATE <= (uint64_t)memory_limit(attempt) << 20;
}

static void set_limit(Z3_context context, Z3_params params, const char *name, uint64_t value) {
  Z3_params_set_uint(context, params, Z3_mk_string_symbol(context, name),
                     value < INT_MAX ? value : INT_MAX);
}

static void set_limits(const Attempt *attempt, const Query *query, Z3_context context,
                       Z3_solver solver) {
  Z3_params params = Z3_mk_params(context);
  Z3_params_inc_ref(context, params);
  unsigned share = query->share ? query->share : 1;
  uint64_t total = attempt->allowed, budget = query->budget;
  if (total && !budget)
    budget = (total - attempt->spent) / share + 1;
  if (budget)
    set_limit(context, params, "rlimit", budget);
  if (attempt->deadline) {
    double left = (attempt->deadline - attempt_now()) / (total ? 1 : share);
    set_limit(context, params, "timeout", (uint64_t)(CLAMP(left, 0, INT_MAX) * 1000) + 1);
  }
  set_limit(context, params, "max_memory", memory_limit(attempt));
  // Z3 would otherwise take over SIGINT, for every thread.
  Z3_params_set_bool(context, params, Z3_mk_string_symbol(context, "ctrl_c"), false);
  Z3_solver_set_params(context, solver, params);
  Z3_params_dec_ref(context, params);
}

static uint64_t resources_used(Z3_context context, Z3_solver solver) {
  Z3_stats stats = Z3_solver_get_statistics(context, solver);
  if (!stats)
    return 0;
  Z3_stats_inc_ref(context, stats);
  uint64_t used = 0;
  for (unsigned i = 0; i < Z3_stats_size(context, stats); i++)
    if (string_equal(Z3_stats_get_key(context, stats, i), "rlimit count"))
      used = Z3_stats_is_uint(context, stats, i)
                 ? Z3_stats_get_uint_value(context, stats, i)
                 : (uint64_t)Z3_stats_get_double_value(context, stats, i);
  Z3_stats_dec_ref(context, stats);
  return used;
}

// values[i] receives the value of t<i>, where the model has one.
static void read_values(Z3_context context, Z3_model found, TermGraph *graph, TermList cone,
                        const Term **values) {
  mpz_t number;
  mpz_init(number);
  for (unsigned i = 0; i < Z3_model_get_num_consts(context, found); i++) {
    Z3_func_decl decl = Z3_model_get_const_decl(context, found, i);
    const char *name = Z3_get_symbol_string(context, Z3_get_decl_name(context, decl));
    size_t index = *name == 't' ? strtoul(name + 1, NULL, 10) : cone.count;
    if (index >= cone.count)
      continue;
    Z3_ast constant = Z3_mk_app(context, decl, 0, NULL), value = NULL;
    Z3_inc_ref(context, constant);
    if (Z3_model_eval(context, found, constant, true, &value)) {
      Z3_inc_ref(context, value);
      if (cone.items[index]->width == 1)
        values[index] = term_bool(graph, Z3_get_bool_value(context, value) == Z3_L_TRUE);
      else if (mpz_set_str(number, Z3_get_numeral_string(context, value), 10) == 0)
        values[index] = term_const_mpz(graph, cone.items[index]->width, number);
      Z3_dec_ref(context, value);
    }
    Z3_dec_ref(context, constant);
  }
  mpz_clear(number);
}

static TermModel *read_model(Z3_context context, Z3_solver solver, TermGraph *graph,
                             TermList cone) {
  TermModel *model = term_model_new(graph);
  Z3_model found = Z3_solver_get_model(context, solver);
  if (!found)
    return model;
  const Term **values = checked_calloc(cone.count, sizeof *values);
  Z3_model_inc_ref(context, found);
  read_values(context, found, graph, cone, values);
  Z3_model_dec_ref(context, found);
  mpz_t number;
  mpz_init(number);
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    if (!values[i] || (term->op != TERM_VAR && term->op != TERM_APPLY))
      continue;
    term_const_value(values[i], number);
    (term->op == TERM_VAR ? term_model_set : term_model_set_point)(model, term, number);
  }
  mpz_clear(number);
  free(values);
  return model;
}

// Files are named by their contents, so threads need not agree on numbers and repeats cost nothing.
static void dump(Attempt *attempt, const char *logic, const char *text, ProverAnswer answer,
                 const char *method) {
  static const char *const statuses[] = {"unsat", "sat", "unknown"};
  char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  char *path =
      g_strdup_printf("%s/%s-%.16s.smt2", attempt->prover->options.dump_dir, method, checksum);
  char *contents = g_strdup_printf("(set-logic %s)\n(set-info :status %s)\n%s(check-sat)\n", logic,
                                   statuses[answer], text);
  if (!g_file_set_contents_full(path, contents, -1,
                                G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                0666, NULL))
    attempt->dump_failed = true;
  g_free(contents);
  g_free(path);
  g_free(checksum);
}

void backend_dump_lemma(Attempt *attempt, TermGraph *graph, const Term *claim, const char *method) {
  if (!attempt->prover->options.dump_dir)
    return;
  Text text = {0};
  const char *logic = smtlib_write(&text, graph, term_cone(graph, &claim, 1), false);
  dump(attempt, logic, text_string(&text), PROVER_VALID, method);
  text_free(&text);
}

static Z3_lbool run(Attempt *attempt, const Query *query, Backend *backend, Z3_solver solver,
                    const char *text) {
  Z3_context context = backend->context;
  set_limits(attempt, query, context, solver);
  if (went_well(backend))
    Z3_solver_from_string(context, solver, text);
  Z3_lbool result = went_well(backend) ? Z3_solver_check(context, solver) : Z3_L_UNDEF;
  bool out_of_memory = Z3_get_error_code(context) == Z3_MEMOUT_FAIL;
  if (!went_well(backend)) {
    attempt->reason = out_of_memory ? "the memory limit ran out" : "the solver failed";
    return Z3_L_UNDEF;
  }
  if (result == Z3_L_UNDEF) {
    bool memory = strstr(Z3_solver_get_reason_unknown(context, solver), "memory");
    attempt->reason = memory ? "the memory limit ran out" : "the solver gave up";
    backend->failed = memory;
  }
  if (attempt->prover->options.resources)
    attempt->spent += resources_used(context, solver);
  return result;
}

ProverAnswer backend_check(Attempt *attempt, const Query *query, TermModel **model) {
  if (attempt_is_over(attempt))
    return PROVER_UNKNOWN;
  TermList cone = term_cone(query->graph, &query->claim, 1);
  if (!fits_in_memory(attempt, cone, query->abstract)) {
    attempt->reason = "the query is too large for the memory limit";
    return PROVER_UNKNOWN;
  }
  Text text = {0};
  const char *logic = smtlib_write(&text, query->graph, cone, query->abstract);
  Backend *backend = open_backend(attempt->prover);
  Z3_context context = backend->context;
  backend->queries++;
  attempt->prover->stats.queries++;

  Z3_lbool result = Z3_L_UNDEF;
  Z3_solver solver = Z3_mk_solver_for_logic(context, Z3_mk_string_symbol(context, logic));
  if (went_well(backend)) {
    Z3_solver_inc_ref(context, solver);
    result = run(attempt, query, backend, solver, text_string(&text));
    if (result == Z3_L_TRUE && model)
      *model = read_model(context, solver, query->graph, cone);
    Z3_solver_dec_ref(context, solver);
  }
  ProverAnswer answer = result == Z3_L_FALSE  ? PROVER_VALID
                        : result == Z3_L_TRUE ? PROVER_INVALID
                                              : PROVER_UNKNOWN;
  if (attempt->prover->options.dump_dir)
    dump(attempt, logic, text_string(&text), answer, "z3");
  text_free(&text);
  return answer;
}
