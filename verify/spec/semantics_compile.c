// Turns one Semantics record into nodes, and finds its ports.
#include "verify/spec/semantics_body.h"

#include "core/support/map.h"
#include "verify/spec/floats/internal.h"

enum { MAX_BINDINGS = 256, MAX_NESTING = 200, NO_NODE = -1 };

static const Operator number_operator = {"a number", "", NODE_NUMBER, TERM_CONST};
static const Operator input_operator = {"an operand", "", NODE_INPUT, TERM_VAR};

static const Operator operators[] = {
    {"bvadd", "v+", NODE_BINARY, TERM_ADD},
    {"bvand", "v+", NODE_BINARY, TERM_AND},
    {"bvor", "v+", NODE_BINARY, TERM_OR},
    {"bvxor", "v+", NODE_BINARY, TERM_XOR},
    {"ite", "vvv", NODE_ITE, TERM_ITE},
    {"bit", "vn", NODE_BIT, TERM_EXTRACT},
    {"bvslice", "vnn", NODE_SLICE, TERM_EXTRACT},
    {"zext", "wv", NODE_ZEXT, TERM_CONCAT},
    {"sext", "wv", NODE_SEXT, TERM_SEXT},
    {"bvrepeat", "wv", NODE_REPEAT, TERM_CONCAT},
    {"trunc", "wv", NODE_TRUNC, TERM_EXTRACT},
    {"usat", "wv", NODE_USAT, TERM_SMIN},
    {"ssat", "wv", NODE_SSAT, TERM_SMIN},
    {"concat", "v+", NODE_CONCAT, TERM_CONCAT},
    {"bv", "wn", NODE_CONSTANT, TERM_CONST},
    {"width_of", "v", NODE_WIDTH_OF, TERM_CONST},
    {"bvmul", "v+", NODE_BINARY, TERM_MUL},
    {"bvumin", "v+", NODE_BINARY, TERM_UMIN},
    {"bvumax", "v+", NODE_BINARY, TERM_UMAX},
    {"bvsmin", "v+", NODE_BINARY, TERM_SMIN},
    {"bvsmax", "v+", NODE_BINARY, TERM_SMAX},
    {"bvsub", "vv", NODE_BINARY, TERM_SUB},
    {"bvumulh", "vv", NODE_BINARY, TERM_UMULH},
    {"bvsmulh", "vv", NODE_BINARY, TERM_SMULH},
    {"bvudiv", "vv", NODE_BINARY, TERM_UDIV},
    {"bvurem", "vv", NODE_BINARY, TERM_UREM},
    {"bvsdiv", "vv", NODE_BINARY, TERM_SDIV},
    {"bvsrem", "vv", NODE_BINARY, TERM_SREM},
    {"bvshl", "vv", NODE_SHIFT, TERM_SHL},
    {"bvlshr", "vv", NODE_SHIFT, TERM_LSHR},
    {"bvashr", "vv", NODE_SHIFT, TERM_ASHR},
    {"bvnot", "v", NODE_UNARY, TERM_NOT},
    {"bvneg", "v", NODE_UNARY, TERM_NEG},
    {"bvabs", "v", NODE_UNARY, TERM_ABS},
    {"bvpopcount", "v", NODE_UNARY, TERM_POPCOUNT},
    {"bvclz", "v", NODE_UNARY, TERM_CLZ},
    {"bvctz", "v", NODE_UNARY, TERM_CTZ},
    {"bvreverse", "v", NODE_UNARY, TERM_REVERSE},
    {"bveq", "vv", NODE_COMPARE, TERM_EQ},
    {"bvne", "vv", NODE_COMPARE, TERM_NE},
    {"bvult", "vv", NODE_COMPARE, TERM_ULT},
    {"bvule", "vv", NODE_COMPARE, TERM_ULE},
    {"bvugt", "vv", NODE_COMPARE, TERM_UGT},
    {"bvuge", "vv", NODE_COMPARE, TERM_UGE},
    {"bvslt", "vv", NODE_COMPARE, TERM_SLT},
    {"bvsle", "vv", NODE_COMPARE, TERM_SLE},
    {"bvsgt", "vv", NODE_COMPARE, TERM_SGT},
    {"bvsge", "vv", NODE_COMPARE, TERM_SGE},
    {"bvuaddo", "vv", NODE_COMPARE, TERM_UADDO},
    {"bvsaddo", "vv", NODE_COMPARE, TERM_SADDO},
    {"bvusubo", "vv", NODE_COMPARE, TERM_USUBO},
    {"bvssubo", "vv", NODE_COMPARE, TERM_SSUBO},
    {"unspecified", "w", NODE_UNSPECIFIED, TERM_VAR},
    {"disputed", "svv", NODE_DISPUTED, TERM_ITE},
    {"disputed_fact", "s", NODE_DISPUTED_FACT, TERM_VAR},
    {"given", "i", NODE_GIVEN, TERM_CONST},
    {"since", "n", NODE_SINCE, TERM_CONST},
    {"has", "s", NODE_HAS, TERM_CONST},
    {"wave_size", "", NODE_WAVE_SIZE, TERM_CONST},
    {"lane_number", "", NODE_LANE_NUMBER, TERM_VAR},
    {"exec_mask", "", NODE_EXEC_MASK, TERM_VAR},
    {"read_lane", "iv", NODE_READ_LANE, TERM_VAR},
    {"first_lane", "i", NODE_FIRST_LANE, TERM_VAR},
    {"wave_function", "swvv", NODE_WAVE_FUNCTION, TERM_APPLY},
    {"require", "vs", NODE_REQUIRE, TERM_CONST},
    {"poison_if", "v", NODE_POISON_IF, TERM_CONST},
    {"unknown_if", "vs", NODE_UNKNOWN_IF, TERM_CONST},
};

const Operator *semantics_operator(const char *name) {
  if (string_equal(name, number_operator.name))
    return &number_operator;
  if (string_equal(name, input_operator.name))
    return &input_operator;
  for (const Operator *op = operators; op < operators + COUNT_OF(operators); op++)
    if (string_equal(op->name, name))
      return op;
  const FloatOperation *operation = floats_find(name);
  return operation ? &operation->syntax : NULL;
}

// Names that mean the same in every record.
static const SemanticsPort standard_ports[] = {
    {"scc", PORT_SCALAR, 1, .optional = false},
    {"vcc", PORT_LANE_BIT, 1, .optional = false},
    {"m0", PORT_SCALAR, 32, .optional = false},
    {"clamp", PORT_VALUE, 1, .optional = true},
    {"src0_modifiers", PORT_VALUE, 32, .optional = true},
    {"src1_modifiers", PORT_VALUE, 32, .optional = true},
    {"src2_modifiers", PORT_VALUE, 32, .optional = true},
    {"implicit", PORT_VALUE, 0, .optional = true},
    {"omod", PORT_VALUE, 32, .optional = true},
    {"exec", PORT_SCALAR, 0, .optional = false},
    {"index_key", PORT_VALUE, 32, .optional = true},
};

typedef struct {
  const char *name;
  int node;
  bool read;
  PortKind kind; // when records are composed
} Binding;

typedef struct {
  Arena *arena;
  const char *opcode;
  const TdRecord *record; // NULL when records are composed, whose faults are not reported
  Diagnostics *diagnostics;
  unsigned source_bits;
  Node nodes[BODY_MAX_NODES];
  size_t node_count;
  Binding bindings[MAX_BINDINGS];
  size_t binding_count;
  uint16_t conditions[BODY_MAX_NODES];
  size_t condition_count;
  SemanticsPort inputs[SEMANTICS_MAX_INPUTS], results[SEMANTICS_MAX_RESULTS];
  int input_nodes[SEMANTICS_MAX_INPUTS];
  size_t input_count, result_count;
  uint16_t result_nodes[SEMANTICS_MAX_RESULTS];
  bool cross_lane, whole_wave, has_floats;
} Compiler;

// Always NO_NODE.
static PRINTF_LIKE(2, 3) int fail(Compiler *c, const char *format, ...) {
  if (!c->record)
    return NO_NODE;
  Text cause = {0};
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&cause, format, arguments);
  va_end(arguments);
  td_error(c->diagnostics, c->record, "in the semantics of %s: %s", c->opcode, text_string(&cause));
  text_free(&cause);
  return NO_NODE;
}

static int add_node(Compiler *c, Node node) {
  if (c->node_count == BODY_MAX_NODES)
    return fail(c, "more than %d operations; bind the values that repeat", BODY_MAX_NODES);
  c->nodes[c->node_count] = node;
  return (int)c->node_count++;
}

// ---- Ports

static SemanticsPort port_named(Compiler *c, const char *name, unsigned default_bits) {
  for (size_t i = 0; i < COUNT_OF(standard_ports); i++) {
    SemanticsPort port = standard_ports[i];
    if (string_equal(port.name, name)) {
      port.bits = port.bits ? port.bits : default_bits;
      return port;
    }
  }
  return (SemanticsPort){arena_strdup(c->arena, name), PORT_VALUE, .bits = default_bits};
}

static bool read_port(Compiler *c, const TdValue *list, size_t index, SemanticsPort *port) {
  const char *name = td_dag_arg_name(list, index);
  const TdRecord *type = td_item_def(list, index);
  int64_t bits = td_get_int(type, "Bits", -1);
  if (!type)
    td_as_int(td_item(list, index), &bits);
  if (!name || bits < 0 || bits > BODY_MAX_WIDTH) {
    fail(c, "a port is written 32:$name, LaneBit:$name or Uniform<32>:$name, with at most %d bits",
         BODY_MAX_WIDTH);
    return false;
  }
  *port = port_named(c, name, 0);
  port->bits = (unsigned)bits;
  if (type)
    port->kind =
        string_equal(td_get_string(type, "Kind"), "lane-bit") ? PORT_LANE_BIT : PORT_SCALAR;
  if (port->kind == PORT_LANE_BIT)
    port->bits = 1;
  return true;
}

static int add_input(Compiler *c, SemanticsPort port) {
  if (c->input_count == SEMANTICS_MAX_INPUTS)
    return fail(c, "more than %d inputs", SEMANTICS_MAX_INPUTS);
  int node = add_node(c, (Node){.op = &input_operator, .number = (int64_t)c->input_count});
  c->input_nodes[c->input_count] = node;
  c->inputs[c->input_count++] = port;
  return node;
}

static int find_input(const Compiler *c, const char *name) {
  for (size_t i = 0; i < c->input_count; i++)
    if (string_equal(c->inputs[i].name, name))
      return c->input_nodes[i];
  return NO_NODE;
}

static bool declare_inputs(Compiler *c) {
  const TdValue *list = td_get_dag(c->record, "Ins");
  for (size_t i = 0; i < td_count(list); i++) {
    SemanticsPort port;
    if (!read_port(c, list, i, &port))
      return false;
    int node = find_input(c, port.name) == NO_NODE ? add_input(c, port)
                                                   : fail(c, "$%s is listed twice", port.name);
    if (node == NO_NODE)
      return false;
  }
  return true;
}

static Binding *find_binding(Compiler *c, const char *name) {
  for (size_t i = 0; i < c->binding_count; i++)
    if (string_equal(c->bindings[i].name, name))
      return &c->bindings[i];
  return NULL;
}

static bool add_result(Compiler *c, SemanticsPort port) {
  const Binding *binding = find_binding(c, port.name);
  if (!binding)
    fail(c, "the result $%s is never bound", port.name);
  else if (c->result_count == SEMANTICS_MAX_RESULTS)
    fail(c, "more than %d results; is $%s meant to be read?", SEMANTICS_MAX_RESULTS, port.name);
  else {
    c->result_nodes[c->result_count] = (uint16_t)binding->node;
    c->results[c->result_count++] = port;
    return true;
  }
  return false;
}

static bool names_a_register(const char *name) {
  return strstr(name, "dst") || string_equal(name, "scc") || string_equal(name, "vcc") ||
         string_equal(name, "exec");
}

static bool find_results(Compiler *c) {
  const TdValue *list = td_get_dag(c->record, "Outs");
  for (size_t i = 0; i < td_count(list); i++) {
    SemanticsPort port;
    if (!read_port(c, list, i, &port) || !add_result(c, port))
      return false;
  }
  for (size_t i = 0; i < c->binding_count && td_count(list) == 0; i++) {
    const char *name = c->bindings[i].name;
    if ((names_a_register(name) || !c->bindings[i].read) && !add_result(c, port_named(c, name, 0)))
      return false;
  }
  return c->result_count > 0 || fail(c, "no result is bound") != NO_NODE;
}

// ---- Expressions

static int compile_dag(Compiler *c, const TdValue *dag, unsigned depth);

static int compile_name(Compiler *c, const char *name) {
  Binding *binding = find_binding(c, name);
  if (binding) {
    binding->read = true;
    return binding->node;
  }
  int input = find_input(c, name);
  return input != NO_NODE ? input : add_input(c, port_named(c, name, c->source_bits));
}

static int compile_value(Compiler *c, const TdValue *dag, size_t index, unsigned depth) {
  const TdValue *value = td_item(dag, index);
  const char *name = td_dag_arg_name(dag, index);
  int64_t number = 0;
  if (name && td_kind(value) == TD_UNSET)
    return compile_name(c, name);
  if (name)
    return fail(c, "$%s cannot name a part of an expression; use bind", name);
  if (td_as_int(value, &number))
    return add_node(c, (Node){.op = &number_operator, .number = number});
  if (td_kind(value) != TD_DAG)
    return fail(c, "argument %zu of %s is not a $name, a number or an operation", index + 1,
                td_name(td_dag_operator_def(dag)));
  int node = compile_dag(c, value, depth + 1);
  if (node != NO_NODE && c->nodes[node].op->kind >= NODE_REQUIRE)
    return fail(c, "%s is a statement, not a value", c->nodes[node].op->name);
  return node;
}

// What an argument should have been, or NULL if it suits its letter.
static const char *expected_instead(char letter, NodeKind kind) {
  if (letter == 'n' && kind != NODE_NUMBER)
    return "a number";
  if (letter == 'w' && kind != NODE_NUMBER && kind != NODE_WIDTH_OF)
    return "a width";
  if (letter == 'i' && kind != NODE_INPUT)
    return "an operand";
  return NULL;
}

static int compile_fixed(Compiler *c, const Operator *op, const TdValue *dag, unsigned depth) {
  size_t count = strlen(op->arguments);
  if (td_count(dag) != count)
    return fail(c, "%s takes %zu argument%s, not %zu", op->name, count, count == 1 ? "" : "s",
                td_count(dag));
  Node node = {.op = op};
  size_t filled = 0;
  for (size_t i = 0; i < count; i++) {
    if (op->arguments[i] == 's') {
      const char *text = td_as_string(td_item(dag, i));
      if (!text)
        return fail(c, "argument %zu of %s must be a string", i + 1, op->name);
      node.text = arena_strdup(c->arena, text);
      continue;
    }
    int argument = compile_value(c, dag, i, depth);
    if (argument == NO_NODE)
      return NO_NODE;
    const char *expected = expected_instead(op->arguments[i], c->nodes[argument].op->kind);
    if (expected)
      return fail(c, "argument %zu of %s must be %s", i + 1, op->name, expected);
    node.args[filled++] = (uint16_t)argument;
  }
  if (op->kind == NODE_WAVE_FUNCTION && c->whole_wave)
    return fail(c, "only one wave_function is allowed; bind its value");
  c->whole_wave |= op->kind == NODE_WAVE_FUNCTION;
  c->cross_lane |= op->kind >= NODE_LANE_NUMBER && op->kind <= NODE_FIRST_LANE;
  return add_node(c, node);
}

static int compile_chain(Compiler *c, const Operator *op, const TdValue *dag, unsigned depth) {
  if (td_count(dag) == 0)
    return fail(c, "%s takes at least one argument", op->name);
  int left = compile_value(c, dag, 0, depth);
  for (size_t i = 1; i < td_count(dag) && left != NO_NODE; i++) {
    int right = compile_value(c, dag, i, depth);
    if (right == NO_NODE)
      return NO_NODE;
    left = add_node(c, (Node){.op = op, .args = {(uint16_t)left, (uint16_t)right}});
  }
  return left;
}

static int compile_dag(Compiler *c, const TdValue *dag, unsigned depth) {
  if (depth > MAX_NESTING)
    return fail(c, "operations are nested more than %d deep", MAX_NESTING);
  const TdRecord *record = td_dag_operator_def(dag);
  const char *name = record ? td_name(record) : "?";
  const Operator *op = semantics_operator(name);
  c->has_floats |= op && op->kind == NODE_FLOAT;
  if (op)
    return strchr(op->arguments, '+') ? compile_chain(c, op, dag, depth)
                                      : compile_fixed(c, op, dag, depth);
  Suggestion suggestion = {.word = name};
  for (size_t i = 0; i < COUNT_OF(operators); i++)
    suggestion_offer(&suggestion, operators[i].name);
  if (suggestion.best)
    return fail(c, "'%s' is not an operator on bit vectors; did you mean '%s'?", name,
                suggestion.best);
  return fail(c, "'%s' is not an operator on bit vectors", name);
}

// ---- Statements

static int compile_bind(Compiler *c, const TdValue *dag) {
  const char *name = td_dag_arg_name(dag, 0);
  if (td_count(dag) != 2 || !name || td_kind(td_item(dag, 0)) != TD_UNSET)
    return fail(c, "bind takes a $name and a value");
  int node = compile_value(c, dag, 1, 0);
  if (node == NO_NODE)
    return NO_NODE;
  if (c->nodes[node].op->kind == NODE_NUMBER)
    return fail(c, "the number bound to $%s has no width; write (bv WIDTH, NUMBER)", name);
  Binding *binding = find_binding(c, name);
  if (!binding && c->binding_count == MAX_BINDINGS)
    return fail(c, "more than %d names are bound", MAX_BINDINGS);
  if (!binding)
    binding = &c->bindings[c->binding_count++];
  *binding = (Binding){name, .node = node};
  return node;
}

static int compile_statement(Compiler *c, const TdValue *dag) {
  const TdRecord *op = td_dag_operator_def(dag);
  if (op && string_equal(td_name(op), "bind"))
    return compile_bind(c, dag);
  int node = compile_dag(c, dag, 0);
  if (node == NO_NODE)
    return NO_NODE;
  if (c->nodes[node].op->kind < NODE_REQUIRE)
    return fail(c, "a statement is bind, require, poison_if or unknown_if, not %s", td_name(op));
  c->conditions[c->condition_count++] = (uint16_t)node;
  return node;
}

static bool compile_record(Compiler *c) {
  int64_t version = td_get_int(c->record, "Version", 0);
  int64_t source_bits = td_get_int(c->record, "SourceBits", 0);
  if (version != SEMANTICS_FORMAT_VERSION)
    return fail(c, "version %lld of the format is not known; this program reads version %d",
                (long long)version, SEMANTICS_FORMAT_VERSION) != NO_NODE;
  if (source_bits < 0 || source_bits > BODY_MAX_WIDTH)
    return fail(c, "SourceBits must be between 0 and %d", BODY_MAX_WIDTH) != NO_NODE;
  c->source_bits = (unsigned)source_bits;
  if (!declare_inputs(c))
    return false;
  const TdValue *body = td_get_list(c->record, "Body");
  for (size_t i = 0; i < td_count(body); i++)
    if (compile_statement(c, td_item(body, i)) == NO_NODE)
      return false;
  return find_results(c);
}

// ---- The finished record

static uint64_t hash_string(uint64_t hash, const char *string) {
  return hash_combine(hash, string ? hash_bytes(string, strlen(string)) : 0);
}

static uint64_t hash_ports(uint64_t hash, const SemanticsPort *ports, size_t count) {
  for (size_t i = 0; i < count; i++)
    hash = hash_combine(hash_string(hash, ports[i].name), ports[i].bits * 4U + ports[i].kind);
  return hash_combine(hash, count);
}

static uint64_t hash_record(const Compiler *c) {
  uint64_t hash = hash_ports(SEMANTICS_FORMAT_VERSION, c->inputs, c->input_count);
  hash = hash_ports(hash, c->results, c->result_count);
  hash = hash_combine(hash, hash_bytes(c->result_nodes, sizeof c->result_nodes));
  for (const Node *node = c->nodes; node < c->nodes + c->node_count; node++) {
    hash = hash_string(hash_string(hash, node->op->name), node->text);
    hash = hash_combine(hash, hash_bytes(node->args, sizeof node->args));
    hash = hash_combine(hash, (uint64_t)node->number);
  }
  return hash;
}

// Where the record gives every input a width, the rest follow now and not at each use.
static bool fix_widths(Compiler *c, const Semantics *semantics, SemanticsBody *body,
                       SemanticsPort *results) {
  unsigned input_widths[SEMANTICS_MAX_INPUTS];
  for (size_t i = 0; i < c->input_count; i++) {
    input_widths[i] = c->inputs[i].bits;
    if (!input_widths[i])
      return true;
  }
  uint16_t *widths = ARENA_ARRAY(c->arena, uint16_t, c->node_count);
  char error[SEMANTICS_ERROR_SIZE];
  if (!semantics_infer_widths(semantics, input_widths, widths, error))
    return fail(c, "%s", error) != NO_NODE;
  body->widths = widths;
  bool inferred = td_count(td_get_dag(c->record, "Outs")) == 0;
  for (size_t i = 0; i < c->result_count && inferred; i++) {
    results[i].bits = widths[c->result_nodes[i]];
    if (results[i].bits == 1 && results[i].kind == PORT_VALUE)
      results[i].kind = PORT_LANE_BIT;
  }
  return true;
}

static const Semantics *finish(Compiler *c) {
  Arena *arena = c->arena;
  SemanticsBody *body = ARENA_NEW(arena, SemanticsBody);
  *body = (SemanticsBody){
      .nodes = arena_copy(arena, c->nodes, c->node_count * sizeof(Node)),
      .node_count = c->node_count,
      .conditions = arena_copy(arena, c->conditions, c->condition_count * sizeof(uint16_t)),
      .condition_count = c->condition_count,
      .hash = hash_record(c)};
  memcpy(body->results, c->result_nodes, sizeof body->results);
  SemanticsPort *results = arena_copy(arena, c->results, c->result_count * sizeof *results);
  Semantics *semantics = ARENA_NEW(arena, Semantics);
  *semantics =
      (Semantics){.opcode = arena_strdup(arena, c->opcode),
                  .inputs = arena_copy(arena, c->inputs, c->input_count * sizeof(SemanticsPort)),
                  .input_count = c->input_count,
                  .results = results,
                  .result_count = c->result_count,
                  .cross_lane = c->cross_lane,
                  .whole_wave = c->whole_wave,
                  .has_floats = c->has_floats,
                  .body = body};
  for (size_t i = 0; i < c->node_count; i++)
    semantics->reads_features |= c->nodes[i].op->kind == NODE_HAS;
  return fix_widths(c, semantics, body, results) ? semantics : NULL;
}

const Semantics *semantics_compile(Arena *arena, const TdRecord *record, Diagnostics *diagnostics) {
  Compiler compiler = {arena, td_get_string(record, "Opcode"), record, .diagnostics = diagnostics};
  return compile_record(&compiler) ? finish(&compiler) : NULL;
}

// ---- Composition

static const char *renamed(const Compiler *c, const SemanticsStep *step, const char *name) {
  if (!step->from || !string_starts_with(name, step->from))
    return name;
  return arena_printf(c->arena, "%s%s", step->to, name + strlen(step->from));
}

// What an earlier step has bound to the port, or else an input, at the port's width.
static int connect(Compiler *c, const SemanticsStep *step, SemanticsPort port) {
  port.name = renamed(c, step, port.name);
  const Binding *binding = find_binding(c, port.name);
  int node = binding ? binding->node : find_input(c, port.name);
  if (node == NO_NODE) {
    port.bits = port.bits ? port.bits : step->bits;
    return add_input(c, port);
  }
  int width = port.bits ? add_node(c, (Node){&number_operator, .number = port.bits}) : NO_NODE;
  return width == NO_NODE ? node
                          : add_node(c, (Node){semantics_operator("zext"), .args = {width, node}});
}

static bool append_step(Compiler *c, const SemanticsStep *step) {
  const Semantics *semantics = step->semantics;
  const SemanticsBody *body = semantics->body;
  uint16_t moved[BODY_MAX_NODES];
  for (size_t i = 0; i < body->node_count; i++) {
    Node node = body->nodes[i];
    for (size_t arg = 0; arg < NODE_MAX_ARGS; arg++)
      node.args[arg] = i ? moved[node.args[arg]] : 0;
    int added = node.op->kind == NODE_INPUT ? connect(c, step, semantics->inputs[node.number])
                                            : add_node(c, node);
    if (added == NO_NODE ||
        (node.op->arguments[0] == 'i' && c->nodes[node.args[0]].op->kind != NODE_INPUT))
      return false;
    moved[i] = (uint16_t)added;
  }
  for (size_t i = 0; i < body->condition_count; i++)
    c->conditions[c->condition_count++] = moved[body->conditions[i]];
  for (size_t i = 0; i < semantics->result_count; i++) {
    const char *name = renamed(c, step, semantics->results[i].name);
    Binding *binding = find_binding(c, name);
    *(binding ? binding : &c->bindings[c->binding_count++]) =
        (Binding){name, moved[body->results[i]], .kind = semantics->results[i].kind};
  }
  c->cross_lane |= semantics->cross_lane;
  c->whole_wave |= semantics->whole_wave;
  c->has_floats |= semantics->has_floats;
  return true;
}

const Semantics *semantics_compose(Arena *arena, const char *opcode, const SemanticsStep *steps,
                                   size_t count) {
  Compiler c = {arena, .opcode = opcode};
  for (size_t i = 0; i < count; i++)
    if (!append_step(&c, &steps[i]))
      return NULL;
  for (const Binding *at = c.bindings; at < c.bindings + c.binding_count; at++)
    if (names_a_register(at->name) && !add_result(&c, (SemanticsPort){at->name, .kind = at->kind}))
      return NULL;
  return finish(&c);
}
