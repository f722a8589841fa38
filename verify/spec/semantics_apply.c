// Applies a record to terms. A node is built only when something asks for it, so that a clear
// `clamp` bit costs nothing and leaves no unspecified bits behind.
#include "verify/spec/floats/internal.h"

typedef struct {
  const SemanticsCall *call;
  TermGraph *graph;
  const Node *nodes;
  const uint16_t *widths;
  const Term **terms; // NULL until built
  SemanticsOutcome *outcome;
} Builder;

static const Term *build(Builder *b, size_t index);

static const Term *argument(Builder *b, const Node *node, size_t index) {
  return build(b, node->args[index]);
}

static int64_t number(const Builder *b, const Node *node, size_t index) {
  return b->nodes[node->args[index]].number;
}

static const Term *either(TermGraph *graph, const Term *earlier, const Term *condition) {
  if (term_is_false(condition))
    return earlier;
  return earlier ? term_or(graph, earlier, condition) : condition;
}

static const Term *unspecified(const Builder *b, unsigned width, bool disputed) {
  if (b->call->unspecified)
    return b->call->unspecified(b->call->context, width, disputed);
  return term_fresh(b->graph, width, disputed ? "disputed" : "unspecified");
}

static const Term *build_binary(Builder *b, const Node *node) {
  const Term *left = argument(b, node, 0);
  if (node->op->term_op == TERM_AND && term_is_false(left))
    return left;
  return term_binary(b->graph, node->op->term_op, left, argument(b, node, 1));
}

static const Term *build_shift(Builder *b, const Node *node) {
  const Term *value = argument(b, node, 0);
  const Term *amount = argument(b, node, 1);
  if (amount->active_bits > value->width)
    amount =
        term_binary(b->graph, TERM_UMIN, amount, term_const(b->graph, amount->width, value->width));
  return term_binary(b->graph, node->op->term_op, value, term_zext(b->graph, amount, value->width));
}

static const Term *build_ite(Builder *b, const Node *node) {
  const Term *condition = argument(b, node, 0);
  if (term_is_const(condition))
    return argument(b, node, term_is_true(condition) ? 1 : 2);
  const Term *chosen = argument(b, node, 1);
  return term_ite(b->graph, condition, chosen, argument(b, node, 2));
}

// `value` is signed, whichever range it is brought into.
static const Term *saturate(TermGraph *graph, const Term *value, unsigned width, bool is_signed) {
  value = term_sext(graph, value, value->width + (value->width == width));
  const Term *most = term_low_mask(graph, value->width, width - is_signed);
  const Term *least = is_signed ? term_not(graph, most) : term_zero(graph, value->width);
  value = term_binary(graph, TERM_SMIN, term_binary(graph, TERM_SMAX, value, least), most);
  return term_trunc(graph, value, width);
}

const Term *semantics_repeat(TermGraph *graph, const Term *element, unsigned width) {
  while (element->width < width)
    element = term_concat(graph, element, element);
  return term_trunc(graph, element, width);
}

static const Term *build_disputed(Builder *b, const Node *node) {
  const Term *condition = argument(b, node, 0);
  const Term *value = argument(b, node, 1);
  if (term_is_false(condition))
    return value;
  b->outcome->disputed = either(b->graph, b->outcome->disputed, condition);
  b->outcome->dispute = node->text;
  return term_ite(b->graph, condition, unspecified(b, value->width, true), value);
}

static const Term *build_other_lane(Builder *b, const Node *node, unsigned width) {
  const SemanticsWave *wave = b->call->wave;
  size_t input = (size_t)number(b, node, 0);
  if (!b->call->inputs[input])
    return term_zero(b->graph, width);
  if (node->op->kind == NODE_FIRST_LANE)
    return term_trunc(b->graph, wave->read_first_lane(wave->context, input), width);
  const Term *last = term_const(b->graph, 32, b->call->subtarget->wave_size - 1);
  const Term *lane = term_and(b->graph, argument(b, node, 1), last);
  return term_trunc(b->graph, wave->read_lane(wave->context, input, lane), width);
}

static const Term *build_float(Builder *b, const Node *node, unsigned width) {
  const FloatOperation *operation = (const FloatOperation *)node->op;
  const Term *args[NODE_MAX_ARGS] = {0};
  for (unsigned i = 0; i < float_operand_count(operation); i++)
    args[i] = argument(b, node, float_first_operand(operation) + i);
  Floats *floats = b->call->floats;
  floats->poison = b->outcome->poison;
  const Term *result = floats_apply(floats, operation, args, width, node->text);
  b->outcome->poison = floats->poison;
  return result;
}

static const Term *build_node(Builder *b, const Node *node, unsigned width) {
  TermGraph *graph = b->graph;
  const SemanticsCall *call = b->call;
  switch (node->op->kind) {
  case NODE_NUMBER: return term_const_signed(graph, width, node->number);
  case NODE_INPUT:
    return call->inputs[node->number] ? term_trunc(graph, call->inputs[node->number], width)
                                      : term_zero(graph, width);
  case NODE_UNARY: return term_unary(graph, node->op->term_op, argument(b, node, 0));
  case NODE_BINARY:
  case NODE_COMPARE: return build_binary(b, node);
  case NODE_SHIFT: return build_shift(b, node);
  case NODE_CONCAT: {
    const Term *high = argument(b, node, 0);
    return term_concat(graph, high, argument(b, node, 1));
  }
  case NODE_ITE: return build_ite(b, node);
  case NODE_CONSTANT: return argument(b, node, 1);
  case NODE_ZEXT:
  case NODE_TRUNC: return term_zext(graph, argument(b, node, 1), width);
  case NODE_SEXT: return term_sext(graph, argument(b, node, 1), width);
  case NODE_REPEAT: return semantics_repeat(graph, argument(b, node, 1), width);
  case NODE_USAT:
  case NODE_SSAT: return saturate(graph, argument(b, node, 1), width, node->op->kind == NODE_SSAT);
  case NODE_BIT:
  case NODE_SLICE:
    return term_slice(graph, argument(b, node, 0), (unsigned)number(b, node, 1), width);
  case NODE_WIDTH_OF: return term_const(graph, width, width);
  case NODE_UNSPECIFIED: return unspecified(b, width, false);
  case NODE_DISPUTED: return build_disputed(b, node);
  case NODE_DISPUTED_FACT: return b->outcome->fact = term_var(graph, 1, node->text);
  case NODE_FLOAT: return build_float(b, node, width);
  case NODE_GIVEN: return term_bool(graph, call->inputs[number(b, node, 0)] != NULL);
  case NODE_SINCE:
    return term_bool(graph, (int64_t)call->subtarget->generation >= number(b, node, 0));
  case NODE_HAS: return term_bool(graph, subtarget_has_feature(call->subtarget, node->text));
  case NODE_WAVE_SIZE: return term_const(graph, width, call->subtarget->wave_size);
  case NODE_LANE_NUMBER: return call->wave->lane;
  case NODE_EXEC_MASK: return term_zext(graph, call->wave->exec, width);
  case NODE_WAVE_FUNCTION: {
    const Term *shared = argument(b, node, 1);
    return call->wave->function(call->wave->context, node->text, width, shared,
                                argument(b, node, 2));
  }
  case NODE_READ_LANE:
  case NODE_FIRST_LANE: return build_other_lane(b, node, width);
  default: return argument(b, node, 0);
  }
}

// The depth is at most BODY_MAX_NODES.
static const Term *build(Builder *b, size_t index) {
  if (!b->terms[index])
    b->terms[index] = build_node(b, &b->nodes[index], b->widths[index]);
  return b->terms[index];
}

// From the results down. `used` has a condition for each node.
static void trace_uses(const Builder *b, const Semantics *semantics, const Term **used) {
  TermGraph *graph = b->graph;
  for (size_t i = 0; i < semantics->result_count; i++)
    used[semantics->body->results[i]] = term_bool(graph, true);
  for (size_t i = semantics->body->node_count; i-- > 0;) {
    const Node *node = &b->nodes[i];
    NodeKind kind = node->op->kind;
    if (!used[i] || !b->terms[i])
      continue;
    if (kind == NODE_INPUT)
      b->outcome->uses[node->number] = either(graph, b->outcome->uses[node->number], used[i]);
    if (kind == NODE_READ_LANE || kind == NODE_FIRST_LANE)
      b->outcome->uses_other_lanes = either(graph, b->outcome->uses_other_lanes, used[i]);
    size_t j = 0;
    for (const char *letter = node->op->arguments; *letter; j += *letter++ != 's') {
      if (*letter != 'v' && *letter != '+')
        continue;
      const Term *selects = kind == NODE_ITE && j ? b->terms[node->args[0]] : used[i];
      selects = kind == NODE_ITE && j == 2 ? term_not(graph, selects) : selects;
      used[node->args[j]] = either(graph, used[node->args[j]], term_and(graph, used[i], selects));
    }
  }
}

static PRINTF_LIKE(3, 4) bool refuse(const Semantics *semantics, SemanticsOutcome *outcome,
                                     const char *format, ...) {
  int used = snprintf(outcome->error, sizeof outcome->error, "%.80s", semantics->opcode);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(outcome->error + used, sizeof outcome->error - (size_t)used, format, arguments);
  va_end(arguments);
  return false;
}

static bool measure_inputs(const Semantics *semantics, const SemanticsCall *call, unsigned *widths,
                           SemanticsOutcome *outcome) {
  for (size_t i = 0; i < semantics->input_count; i++) {
    const SemanticsPort *port = &semantics->inputs[i];
    const Term *input = call->inputs[i];
    if (!input && !port->optional)
      return refuse(semantics, outcome, " has no operand $%s", port->name);
    if (input && input->width < port->bits)
      return refuse(semantics, outcome, " reads %u bits of $%s, which has %u", port->bits,
                    port->name, input->width);
    unsigned given = input ? input->width : 32;
    widths[i] = port->bits ? port->bits : given;
  }
  return true;
}

static bool build_conditions(Builder *b, const Semantics *semantics) {
  for (size_t i = 0; i < semantics->body->condition_count; i++) {
    const Node *node = &b->nodes[semantics->body->conditions[i]];
    const Term *condition = argument(b, node, 0);
    if (node->op->kind == NODE_POISON_IF) {
      b->outcome->poison = either(b->graph, b->outcome->poison, condition);
    } else if (node->op->kind == NODE_UNKNOWN_IF) {
      b->outcome->unknown = either(b->graph, b->outcome->unknown, condition);
      b->outcome->unknown_case = node->text;
    } else if (!term_is_true(condition)) {
      return refuse(semantics, b->outcome, " is not modelled with %s", node->text);
    }
  }
  return true;
}

bool semantics_apply(const Semantics *semantics, const SemanticsCall *call,
                     SemanticsOutcome *outcome) {
  *outcome = (SemanticsOutcome){0};
  const SemanticsBody *body = semantics->body;
  unsigned input_widths[SEMANTICS_MAX_INPUTS];
  if (!measure_inputs(semantics, call, input_widths, outcome))
    return false;
  if (semantics->cross_lane && !call->wave)
    return refuse(semantics, outcome, " depends on other lanes");
  if (semantics->has_floats && !call->floats)
    return refuse(semantics, outcome, " computes with floats, which are not modelled here");

  uint16_t widths[BODY_MAX_NODES];
  char error[SEMANTICS_ERROR_SIZE];
  if (!body->widths && !semantics_infer_widths(semantics, input_widths, widths, error))
    return refuse(semantics, outcome, " does not fit these operands: %s", error);

  const Term *terms[BODY_MAX_NODES];
  memset((void *)terms, 0, body->node_count * sizeof terms[0]);
  Builder builder = {call,  call->graph, body->nodes, body->widths ? body->widths : widths,
                     terms, outcome};
  if (!build_conditions(&builder, semantics))
    return false;
  for (size_t i = 0; i < semantics->result_count; i++)
    outcome->results[i] = build(&builder, body->results[i]);
  if (call->traces_uses)
    trace_uses(&builder, semantics, (const Term *[BODY_MAX_NODES]){0});
  return true;
}

const Term *semantics_result(const Semantics *semantics, const SemanticsOutcome *outcome,
                             const char *name) {
  for (size_t i = 0; i < semantics->result_count; i++)
    if (string_equal(semantics->results[i].name, name))
      return outcome->results[i];
  return NULL;
}
