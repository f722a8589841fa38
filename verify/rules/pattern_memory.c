// The load, store or atomic of a pattern. In the source, its node says what it does, and the
// fragments around the node say where and how wide.
#include "verify/rules/pattern_internal.h"

#include <ctype.h>
#include <glib.h>

typedef enum { EXTEND_UNSAID, EXTEND_NONE, EXTEND_ANY, EXTEND_ZERO, EXTEND_SIGN } Extension;

// The operands, in order: d data, c what to compare with, p pointer, t the vector that a half goes
// into; of a buffer r descriptor, i index, v lane offset, s wave offset, k constant offset, a cache
// policy, e whether the index counts.
typedef struct {
  const char *opcode, *operands;
  EventKind kind;
  unsigned bytes; // 0 if the fragments or the type say
  Extension extension;
  Half half;
} MemoryNode;

#define NARROW_LOADS(prefix, operands)                                                             \
  {prefix, operands, EVENT_LOAD, 0, EXTEND_NONE, HALF_NONE},                                       \
      {prefix "_UBYTE", operands, EVENT_LOAD, 1, EXTEND_ZERO, HALF_NONE},                          \
      {prefix "_BYTE", operands, EVENT_LOAD, 1, EXTEND_SIGN, HALF_NONE},                           \
      {prefix "_USHORT", operands, EVENT_LOAD, 2, EXTEND_ZERO, HALF_NONE}, {                       \
    prefix "_SHORT", operands, EVENT_LOAD, 2, EXTEND_SIGN, HALF_NONE                               \
  }
#define HALF_LOADS(prefix, half)                                                                   \
  {prefix, "pt", EVENT_LOAD, 2, EXTEND_ZERO, half},                                                \
      {prefix "_U8", "pt", EVENT_LOAD, 1, EXTEND_ZERO, half}, {                                    \
    prefix "_I8", "pt", EVENT_LOAD, 1, EXTEND_SIGN, half                                           \
  }

#define FORMATS(name, operands, kind)                                                              \
  {name "_FORMAT", operands, kind, 0, EXTEND_NONE, HALF_NONE}, {                                   \
    name "_FORMAT_D16", operands, kind, 0, EXTEND_NONE, HALF_NONE                                  \
  }

static const MemoryNode memory_nodes[] = {
    {"ISD::LOAD", "p", EVENT_LOAD, 0, EXTEND_UNSAID, HALF_NONE},
    {"ISD::ATOMIC_LOAD", "p", EVENT_LOAD, 0, EXTEND_UNSAID, HALF_NONE},
    {"ISD::STORE", "dp", EVENT_STORE, 0, EXTEND_UNSAID, HALF_NONE},
    {"ISD::ATOMIC_STORE", "dp", EVENT_STORE, 0, EXTEND_UNSAID, HALF_NONE},
    HALF_LOADS("AMDGPUISD::LOAD_D16_LO", HALF_LOW),
    HALF_LOADS("AMDGPUISD::LOAD_D16_HI", HALF_HIGH),
    NARROW_LOADS("AMDGPUISD::BUFFER_LOAD", "rivskae"),
    NARROW_LOADS("AMDGPUISD::SBUFFER_LOAD", "rsa"),
    FORMATS("AMDGPUISD::BUFFER_LOAD", "rivskae", EVENT_LOAD),
    FORMATS("AMDGPUISD::BUFFER_STORE", "drivskae", EVENT_STORE),
    FORMATS("AMDGPUISD::TBUFFER_LOAD", "rivskfae", EVENT_LOAD),
    FORMATS("AMDGPUISD::TBUFFER_STORE", "drivskfae", EVENT_STORE),
    {"AMDGPUISD::BUFFER_STORE", "drivskae", EVENT_STORE, 0, EXTEND_NONE, HALF_NONE},
    {"AMDGPUISD::BUFFER_STORE_BYTE", "drivskae", EVENT_STORE, 1, EXTEND_ANY, HALF_NONE},
    {"AMDGPUISD::BUFFER_STORE_SHORT", "drivskae", EVENT_STORE, 2, EXTEND_ANY, HALF_NONE},
};

// The name of an atomic node's operation in MemoryAtomics.td, or NULL.
static const char *atomic_name(Arena *arena, const char *opcode, const char **operands) {
  static const char plain[] = "ISD::ATOMIC_LOAD_", buffer[] = "AMDGPUISD::BUFFER_ATOMIC_";
  *operands = string_equal(opcode, "ISD::ATOMIC_CMP_SWAP") ? "pcd" : "pd";
  if (string_ends_with(opcode, "ISD::ATOMIC_CMP_SWAP"))
    return "cmpswap";
  if (string_equal(opcode, "ISD::ATOMIC_SWAP"))
    return "swap";
  if (string_starts_with(opcode, "llvm.amdgcn.") && string_ends_with(opcode, ".num"))
    return strstr(opcode, ".atomic.fmin.")   ? "fmin"
           : strstr(opcode, ".atomic.fmax.") ? "fmax"
                                             : NULL;
  if (string_starts_with(opcode, plain))
    return arena_printf(arena, "G_ATOMICRMW_%s", opcode + strlen(plain));
  if (!string_starts_with(opcode, buffer))
    return NULL;
  char *name = arena_strdup(arena, opcode + strlen(buffer));
  for (char *at = name; *at; at++)
    *at = (char)tolower(*at);
  *operands = string_equal(name, "cmpswap") ? "dcrivskae" : "drivskae";
  return name;
}

static bool find_node(Instance *instance, const PatternNode *node, MemoryNode *row,
                      const AtomicOperation **operation) {
  const char *opcode = rule_node_key(instance->arena, node);
  *operation = NULL;
  bool has_status = string_ends_with(opcode, "_TFE");
  const char *plain = arena_strndup(instance->arena, opcode, strlen(opcode) - (has_status ? 4 : 0));
  for (size_t i = 0; i < COUNT_OF(memory_nodes); i++)
    if (string_equal(plain, memory_nodes[i].opcode)) {
      *row = memory_nodes[i];
      row->opcode = opcode;
      return strlen(row->operands) == node->child_count;
    }
  *row = (MemoryNode){opcode, NULL, EVENT_ATOMIC, 0, EXTEND_NONE, HALF_NONE};
  const char *name = atomic_name(instance->arena, opcode, &row->operands);
  const ValueType *type = node->type_count ? node->types[0].type : NULL;
  if (!name || !type || strlen(row->operands) + !!node->intrinsic != node->child_count)
    return false;
  *operation = memory_isa_atomic(machine_memory(instance->set->machine), name);
  if (*operation && !(*operation)->semantics && (type->is_vector || type->bits < 32))
    *operation =
        memory_isa_atomic(machine_memory(instance->set->machine),
                          arena_printf(instance->arena, "%s_%s", (*operation)->name, type->name));
  return *operation;
}

bool source_is_access(Instance *instance, const PatternNode *node) {
  const AtomicOperation *operation;
  return find_node(instance, node, &(MemoryNode){0}, &operation);
}

// ---- What the fragments say

typedef struct {
  unsigned spaces; // one bit for each Space
  unsigned bits;   // in memory; 0 if they do not say
  Extension extension;
  bool is_contradictory;
} Tests;

static unsigned spaces_of(const TdValue *numbers) {
  // The last is for constants with short pointers, which are widened before selection.
  static const Space spaces[] = {SPACE_FLAT,   SPACE_GLOBAL,  SPACE_REGION, SPACE_LOCAL,
                                 SPACE_GLOBAL, SPACE_PRIVATE, SPACE_GLOBAL};
  unsigned set = 0;
  for (size_t i = 0; i < td_count(numbers); i++) {
    int64_t number = -1;
    td_as_int(td_item(numbers, i), &number);
    set |= 1U << ((uint64_t)number < COUNT_OF(spaces) ? spaces[number] : SPACE_BUFFER);
  }
  return set;
}

static void read_fragment(Instance *instance, const TdRecord *fragment, Tests *tests,
                          SourceAccess *access) {
  static const struct {
    const char *field;
    Extension extension;
  } kinds[] = {{"IsNonExtLoad", EXTEND_NONE},
               {"IsAnyExtLoad", EXTEND_ANY},
               {"IsZeroExtLoad", EXTEND_ZERO},
               {"IsSignExtLoad", EXTEND_SIGN}};
  Extension extension = EXTEND_UNSAID;
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (td_get_bit(fragment, kinds[i].field))
      extension = kinds[i].extension;
  if (td_is_set(fragment, "IsTruncStore"))
    extension = td_get_bit(fragment, "IsTruncStore") ? EXTEND_ANY : EXTEND_NONE;
  const ValueType *type =
      target_value_type(instance->set->target, td_get_def(fragment, "MemoryVT"), 0);
  tests->is_contradictory |= (extension && tests->extension && extension != tests->extension) ||
                             (type && tests->bits && type->bits != tests->bits);
  tests->extension = extension ? extension : tests->extension;
  tests->bits = type ? type->bits : tests->bits;
  if (td_count(td_get_list(fragment, "AddressSpaces")))
    tests->spaces &= spaces_of(td_get_list(fragment, "AddressSpaces"));
  unsigned align = (unsigned)td_get_int(fragment, "MinAlignment", 1);
  access->align = align > access->align ? align : access->align;
}

// One case for each space that the fragments admit and that has pointers of this width.
static bool choose_space(Instance *instance, unsigned spaces, unsigned pointer_bits,
                         SourceAccess *access) {
  unsigned wide = 1U << SPACE_FLAT | 1U << SPACE_GLOBAL;
  unsigned fitting = spaces & (pointer_bits == 64 ? wide : ~wide);
  spaces = (fitting ? fitting : spaces) & ~(1U << SPACE_BUFFER);
  if (!spaces)
    return instance_unsupported(instance, "its address spaces are not modelled");
  for (unsigned n = instance_split(instance, (unsigned)__builtin_popcount(spaces)); n; n--)
    spaces &= spaces - 1;
  access->space = (Space)__builtin_ctz(spaces);
  return true;
}

// One case for each size and extension that the fragments leave open.
static bool choose_size(Instance *instance, MirType type, Tests *tests, SourceAccess *access) {
  unsigned width = mir_type_bits(type);
  if (!tests->bits && tests->extension == EXTEND_UNSAID && width > 8 && !type.elements)
    tests->extension = instance_split(instance, 2) ? EXTEND_ANY : EXTEND_NONE;
  if (!tests->bits && tests->extension > EXTEND_NONE && width > 8)
    tests->bits = 8U << instance_split(instance, width > 32 ? 3 : width > 16 ? 2 : 1);
  unsigned bits = tests->bits ? tests->bits : width;
  if (tests->extension == EXTEND_UNSAID && bits < width && access->kind == EVENT_LOAD)
    tests->extension = access->is_atomic ? EXTEND_ANY : EXTEND_ANY + instance_split(instance, 3);
  if (tests->is_contradictory || bits > width)
    instance_assume(instance, term_bool(instance->graph, false), NULL);
  if (bits % 8 || bits > width || (bits < width && type.elements))
    return instance_unsupported(instance, "an access of %u bits to a value of %u is not modelled",
                                bits, width);
  access->bytes = bits / 8;
  return true;
}

// Whether the name of an instruction of the result holds `part`.
static bool selects(const PatternNode *node, const char *part) {
  bool has = td_is_a(node->record, "Instruction") && strstr(td_name(node->record), part);
  for (size_t i = 0; !has && i < node->child_count; i++)
    has = selects(node->children[i], part);
  return has;
}

// What LLVM's legalizers leave: anything less aligned is split. Sixteen bytes of LDS may be two
// halves of eight. GFX10.1 needs more only where a whole access lies in LDS. In unaligned mode
// they leave any access to LDS that the hardware can make.
static unsigned legal_alignment(const Instance *instance, const SourceAccess *access) {
  const PatternNode *result = instance->pattern->result;
  bool is_shared = access->space == SPACE_LOCAL || access->space == SPACE_REGION;
  bool has_bug = subtarget_has_feature(instance->subtarget, "lds-misaligned-bug") &&
                 (is_shared ? !selects(result, "2_B") : selects(result, "FLAT_"));
  if (is_shared && !access->is_atomic && !has_bug &&
      subtarget_has_feature(instance->subtarget, "unaligned-access-mode") &&
      subtarget_has_feature(instance->subtarget, "unaligned-ds-access"))
    return 1;
  if (access->is_atomic || access->bytes < 4 || has_bug || (is_shared && access->bytes == 12))
    return 1U << g_bit_storage(2 * access->bytes - 1) >> 1;
  return is_shared && access->bytes == 16 ? 8 : 4;
}

// ---- The generic instruction

typedef struct {
  Instance *instance;
  const PatternNode *node;
  const MemoryNode *row;
  Operand *given;
  SourceAccess *access;
  MirOperand operands[13];
  size_t count;
} Call;

// Zero if the node has no such operand.
static Operand operand_of(const Call *c, char letter) {
  const char *place = strchr(c->row->operands, letter);
  return place ? c->given[place - c->row->operands]
               : (Operand){term_zero(c->instance->graph, DWORD), .type = mir_scalar(DWORD)};
}

static void add_operand(Call *c, char letter, MirType type) {
  Operand operand = operand_of(c, letter);
  if (!operand.reg && operand.term->width == mir_type_bits(type))
    operand.type = type;
  c->operands[c->count++] =
      source_use(c->instance, source_convert(c->instance, operand, type, "G_ANYEXT"));
}

static const char *buffer_atomic(Arena *arena, const AtomicOperation *operation) {
  g_autofree char *name = g_ascii_strup(operation->name, -1);
  return arena_printf(arena, "G_AMDGPU_BUFFER_ATOMIC_%s", name);
}

// The node is only made with a constant that can be encoded.
static const char *add_buffer(Call *c, Extension extension, MirType type) {
  Instance *instance = c->instance;
  TermGraph *graph = instance->graph;
  SourceAccess *access = c->access;
  bool is_scalar = !strchr(c->row->operands, 'e');
  for (const char *letter = "dc"; *letter; letter++)
    if (strchr(c->row->operands, *letter))
      add_operand(c, *letter, type);
  add_operand(c, 'r', mir_vector(4, mir_scalar(DWORD)));
  for (const char *letter = is_scalar ? "s" : "ivs"; *letter; letter++)
    add_operand(c, *letter, mir_scalar(DWORD));
  const Term *constant = operand_of(c, 'k').term, *is_indexed = operand_of(c, 'e').term;
  if (!constant || !is_indexed || !term_is_const(is_indexed) || !operand_of(c, 'a').term)
    return NULL;
  constant = term_zext(graph, constant, DWORD);
  unsigned constant_bits = instance->subtarget->generation >= GFX12 ? 23 : 12;
  instance_assume(instance, term_ule(graph, constant, term_low_mask(graph, DWORD, constant_bits)),
                  NULL);
  access->policy = term_zext(graph, operand_of(c, 'a').term, DWORD);
  if (access->kind == EVENT_ATOMIC)
    instance_assume(instance, term_not(graph, term_bit(graph, access->policy, 0)), NULL);
  if (!is_scalar)
    c->operands[c->count++] = instance_immediate(instance, SOURCE, constant);
  if (strchr(c->row->operands, 'f') && !operand_of(c, 'f').term)
    return NULL;
  if (strchr(c->row->operands, 'f'))
    c->operands[c->count++] =
        instance_immediate(instance, SOURCE, term_zext(graph, operand_of(c, 'f').term, DWORD));
  c->operands[c->count++] = mir_imm(0);
  if (!is_scalar)
    c->operands[c->count++] = instance_immediate(instance, SOURCE, is_indexed);
  // A pattern that does not test the flag is meant for what those that do leave over.
  if (!is_scalar && c->node->children[c->node->child_count - 1]->kind != PATTERN_INT)
    instance_assume(instance, term_is_nonzero(graph, is_indexed), NULL);
  const char *size = access->bytes == 1 ? "BYTE" : "SHORT";
  if (access->kind == EVENT_ATOMIC)
    return buffer_atomic(instance->arena, access->operation);
  if (strstr(c->row->opcode, "_FORMAT"))
    return arena_printf(instance->arena, "G_AMDGPU_%s", strrchr(c->row->opcode, ':') + 1);
  return arena_printf(instance->arena, "G_AMDGPU_%sBUFFER_%s%s%s%s", is_scalar ? "S_" : "",
                      access->kind == EVENT_LOAD ? "LOAD" : "STORE",
                      access->bytes > 2            ? ""
                      : access->kind != EVENT_LOAD ? "_"
                      : extension == EXTEND_SIGN   ? "_S"
                                                   : "_U",
                      access->bytes > 2 ? "" : size, access->has_components ? "_TFE" : "");
}

static const char *add_pointer(Call *c, Extension extension, MirType type) {
  Instance *instance = c->instance;
  MirType pointer = mir_pointer(memory_space_number(c->access->space));
  Operand address = operand_of(c, 'p');
  if (mir_type_bits(address.type) != pointer.bits)
    return NULL;
  if (c->access->kind == EVENT_STORE)
    add_operand(c, 'd', type);
  c->operands[c->count++] =
      source_use(instance, source_apply(instance, "G_INTTOPTR", pointer, address, NULL));
  if (c->access->kind != EVENT_ATOMIC)
    return c->access->kind == EVENT_STORE                                 ? "G_STORE"
           : extension < EXTEND_ZERO || type.bits == 8 * c->access->bytes ? "G_LOAD"
           : extension == EXTEND_ZERO                                     ? "G_ZEXTLOAD"
                                                                          : "G_SEXTLOAD";
  bool compares = strchr(c->row->operands, 'c');
  if (compares)
    add_operand(c, 'c', type);
  // The target's own compare-and-swap has both values in one vector.
  MirType data = operand_of(c, 'd').type;
  bool is_packed = mir_type_bits(data) > mir_type_bits(type);
  add_operand(c, 'd', is_packed ? data : type);
  return is_packed ? "G_AMDGPU_ATOMIC_CMPXCHG" : c->access->operation->generic;
}

static const char *memory_operand(const Call *c, MirType type, const char *promise) {
  const SourceAccess *access = c->access;
  Text text = {0};
  text_printf(&text, "(%s%s%s (", promise,
              (const char *[]){"load", "store", "load store"}[access->kind],
              access->is_atomic ? " monotonic" : "");
  mir_print_type(&text,
                 mir_type_bits(type) == 8 * access->bytes ? type : mir_scalar(8 * access->bytes));
  text_printf(&text, "), align %u, addrspace %u)", access->align,
              access->space == SPACE_BUFFER ? 8 : memory_space_number(access->space));
  return text_finish(&text, c->instance->arena);
}

bool source_write_access(Instance *instance, const PatternNode *node, Operand *operands,
                         Operand *results) {
  if (instance->access || instance->shown)
    return instance_unsupported(instance, "a source with several accesses is not modelled");
  SourceAccess *access = instance->access = ARENA_NEW(instance->arena, SourceAccess);
  MemoryNode row;
  find_node(instance, node, &row, &access->operation);
  PatternNode unnumbered = *node;
  if (node->intrinsic) {
    unnumbered.children++;
    unnumbered.child_count--;
    operands++;
    node = &unnumbered;
  }
  *access = (SourceAccess){row.kind, access->operation, SPACE_BUFFER,
                           .policy = term_zero(instance->graph, DWORD),
                           .is_atomic = access->operation || strstr(row.opcode, "ATOMIC")};
  Tests tests = {.spaces = strstr(row.opcode, ".global.") ? 1U << SPACE_GLOBAL
                                                          : (1U << SPACE_BUFFER) - 1};
  for (size_t i = 0; i < node->predicate_count; i++)
    read_fragment(instance, node->predicates[i].fragment, &tests, access);
  tests.bits = row.bytes ? 8 * row.bytes : tests.bits;
  tests.extension = row.extension ? row.extension : tests.extension;
  for (size_t i = 0; i < node->child_count; i++) {
    if (!operands[i].type.bits)
      return instance_unsupported(instance, "an operand of its access is not modelled");
    access->is_by_contract |=
        !strchr("dct", row.operands[i]) && td_is_a(node->children[i]->record, "ComplexPattern");
  }
  Call c = {instance, node, &row, operands, .access = access};
  bool is_buffer = !strchr(row.operands, 'p');
  MirType whole;
  if (!source_type_of(instance, row.kind == EVENT_STORE ? node->children[0] : node, 0, &whole))
    return false;
  MirType type = row.half            ? mir_scalar(DWORD / 2)
                 : access->operation ? mir_scalar(mir_type_bits(whole))
                                     : whole;
  // Each element is a component, unless the fragments say that there are fewer.
  access->has_components = strstr(row.opcode, "_FORMAT") || strstr(row.opcode, "_TFE");
  if (access->has_components)
    access->bytes =
        tests.bits ? tests.bits / 8 : MAX(type.elements, 1U) * (strstr(row.opcode, "D16") ? 2 : 4);
  else if ((!is_buffer && !choose_space(instance, tests.spaces,
                                        mir_type_bits(operand_of(&c, 'p').type), access)) ||
           !choose_size(instance, type, &tests, access))
    return false;
  // llc 22 splits or widens three dwords: a scalar load before GFX12, and on GFX6 any access but a
  // buffer intrinsic's.
  bool is_scalar =
      is_buffer ? !strchr(row.operands, 'e') : selects(instance->pattern->result, "S_LOAD_DWORD");
  if (instance->set->own_target && access->bytes == 12 &&
      instance->subtarget->generation < (is_scalar   ? GFX12
                                         : is_buffer ? GFX6
                                                     : GFX7))
    instance_assume(instance, term_bool(instance->graph, false), NULL);
  access->align = MAX(access->align, legal_alignment(instance, access));
  MirType held = is_buffer && mir_type_bits(type) < DWORD ? mir_scalar(DWORD) : type;
  // A store has no result. A counterexample lists what it stores instead.
  *results = row.kind == EVENT_STORE ? operand_of(&c, 'd') : source_new(instance, held);
  if (row.kind != EVENT_STORE)
    c.operands[c.count++] = mir_def(results->reg - 1);
  const char *opcode = (is_buffer ? add_buffer : add_pointer)(&c, tests.extension, held);
  if (!opcode || (row.half && mir_type_bits(whole) != DWORD))
    return instance_unsupported(instance, "%s is not modelled on these types", row.opcode);
  access->instr = instance_emit(instance, SOURCE, opcode, c.operands, c.count);
  // C++ picks a scalar load only for memory that nothing has written.
  access->instr->memory =
      memory_operand(&c, type, selects(instance->pattern->result, "S_LOAD") ? "invariant " : "");
  access->data = operand_of(&c, 'd');
  *results = source_convert(instance, *results, row.half ? type : whole, NULL);
  if (!row.half)
    return true;
  MirOperand parts[] = {
      mir_imm(0),
      source_use(instance,
                 source_convert(instance, operand_of(&c, 't'), mir_vector(2, type), NULL)),
      source_use(instance, *results),
      source_use(instance, (Operand){term_const(instance->graph, DWORD, row.half == HALF_HIGH),
                                     .type = mir_scalar(DWORD)})};
  *results = source_new(instance, mir_vector(2, type));
  parts[0] = mir_def(results->reg - 1);
  instance_emit(instance, SOURCE, "G_INSERT_VECTOR_ELT", parts, COUNT_OF(parts));
  *results = source_convert(instance, *results, whole, NULL);
  return true;
}

// ---- The access of the result

static bool is_binary(const AtomicOperation *operation) {
  return operation->semantics && operation->semantics->input_count == 2;
}

static const Term *left_in_memory(Instance *instance, const AtomicOperation *operation,
                                  const Term *old, const Term *data) {
  SemanticsCall call = {instance->graph, .subtarget = instance->subtarget};
  SemanticsOutcome outcome;
  call.inputs[semantics_input_index(operation->semantics, "old")] = old;
  call.inputs[semantics_input_index(operation->semantics, "data")] = data;
  return semantics_apply(operation->semantics, &call, &outcome) ? outcome.results[0] : old;
}

// The checker pairs only like atomics. So the source makes the result's, with data that is poison,
// and what each would leave in memory becomes a further result.
static void compare_effects(Instance *instance, const AtomicOperation *made, Operand data) {
  SourceAccess *source = instance->access;
  MirFunction *function = instance->functions[SOURCE];
  unsigned width = 8 * source->bytes;
  const Term *old = instance_input(instance, width, NULL)->term;
  Variable *given = instance_input(instance, width, NULL);
  given->physical = NULL;
  given->regs[TARGET] = result_register(instance, data, width) + 1;
  const Term *effects[] = {
      left_in_memory(instance, source->operation, old, instance_term(instance, &source->data)),
      left_in_memory(instance, made, old, given->term)};
  for (Side side = SOURCE; side <= TARGET; side++) {
    instance->effects[side] = side == SOURCE
                                  ? source_new(instance, mir_scalar(width)).reg
                                  : mir_add_reg(instance->functions[side], (MirType){0}, NULL,
                                                width > DWORD ? "vreg_64_align2" : "vgpr_32") +
                                        1;
    instance_compute(instance, side, instance->effects[side] - 1, effects[side], NULL);
  }
  Operand size = {term_const(instance->graph, width, width), .type = mir_scalar(width)};
  MirBlock *block = source->instr->block;
  MirInstr *last = block->last;
  MirOperand count = source_use(instance, size);
  MirOperand poison =
      source_use(instance, source_apply(instance, "G_SHL", size.type, size, &count));
  for (MirInstr *moved; (moved = last->next);) {
    mir_remove(function, moved);
    mir_insert(function, block, source->instr, moved);
  }
  bool is_buffer = source->space == SPACE_BUFFER;
  source->instr->opcode = is_buffer ? buffer_atomic(instance->arena, made) : made->generic;
  mir_set_operand(function, source->instr, is_buffer ? 1 : 2, poison);
}

// Some of these no run would tell apart, such as a flat access that is made as a global one. A
// plain load may be narrowed, and widened as far as its alignment.
static void check_fit(Instance *instance, const char *opcode, const Access *made, Space space,
                      unsigned bytes) {
  static const char *const kinds[] = {"a load", "a store", "an atomic"};
  const SourceAccess *source = instance->access;
  bool is_plain = source->kind == EVENT_LOAD && !source->is_atomic && source->space != SPACE_BUFFER;
  if (made->kind != source->kind)
    instance_ill_formed(instance, "the source is %s, but %s is %s", kinds[source->kind], opcode,
                        kinds[made->kind]);
  else if (space != source->space && (space != SPACE_FLAT || source->space != SPACE_GLOBAL))
    instance_ill_formed(instance, "the source may be in %s memory, but %s accesses %s memory",
                        memory_space_name(source->space), opcode, memory_space_name(space));
  else if (source->has_components != (made->components.mask != 0))
    instance_ill_formed(instance, "only one of the source and %s has a format or a status", opcode);
  else if (!source->has_components && bytes != source->bytes &&
           !(is_plain && bytes <= MAX(source->bytes, source->align)))
    instance_ill_formed(instance, "the source accesses %u byte%s, but %s accesses %u",
                        source->bytes, source->bytes == 1 ? "" : "s", opcode, bytes);
  else if (made->operation != source->operation &&
           !(is_binary(made->operation) && is_binary(source->operation)))
    instance_ill_formed(instance, "the source's atomic is %s, but %s is %s",
                        source->operation->name, opcode, made->operation->name);
}

bool result_fit_access(Instance *instance, const TargetInstr *instr, const MemoryOpcode *opcode,
                       Operand *operands) {
  TermGraph *graph = instance->graph;
  SourceAccess *source = instance->access;
  if (source->is_made)
    return instance_unsupported(instance, "a result with several accesses is not modelled");
  source->is_made = instance->reads_features = true;
  // Each form is a true account of the instruction, but only one of them can fit the source.
  for (const MemoryOpcode *other = opcode; other && opcode->form->space != source->space;
       other = other->next)
    if (other->form->space == source->space || other->form->space != SPACE_BUFFER)
      opcode = other;
  const OperandNames *names = &opcode->form->operands;
  bool is_gfx12 = instance->subtarget->generation >= GFX12;
  // Bit 0 of an atomic's policy asks for its result.
  const Term *returns = term_const(graph, DWORD, source->kind == EVENT_ATOMIC && instr->def_count);
  const Term *policy =
      term_and(graph, source->policy, term_const(graph, DWORD, is_gfx12 ? 0x3f : 0x17));
  const Term *swizzles = term_zext(graph, term_bit(graph, source->policy, is_gfx12 ? 6 : 3), DWORD);
  Space space = opcode->form->space;
  for (size_t i = instr->def_count; i < instr->operand_count; i++) {
    const char *name = i < names->count ? names->names[i] : "swz";
    bool is_policy = string_equal(name, "cpol"), is_gds = string_equal(name, "gds");
    if (!is_policy && !is_gds && !string_equal(name, "swz"))
      continue;
    if (!operands[i].term || (is_gds && !term_is_const(operands[i].term)))
      return instance_unsupported(instance, "$%s of %s is not a constant", name, instr->name);
    if (is_gds) {
      space = term_is_false(operands[i].term) ? space : SPACE_REGION;
      continue;
    }
    Requirement same = {term_eq(graph, term_zext(graph, operands[i].term, DWORD),
                                is_policy ? term_or(graph, policy, returns) : swizzles),
                        arena_printf(instance->arena,
                                     is_policy
                                         ? "%s is given another cache policy than the source's"
                                         : "%s does not swizzle as the source does",
                                     instr->name)};
    VEC_PUSH(instance->arena, &instance->requirements, same);
    operands[i].term = is_policy ? returns : term_zero(graph, DWORD);
  }
  check_fit(instance, instr->name, opcode->access, space,
            opcode->access->bytes * (memory_operand_index(names, "offset1") < 0 ? 1 : 2));
  if (opcode->access->operation != source->operation && !instance->ill_formed)
    compare_effects(instance, opcode->access->operation,
                    operands[memory_operand_index(names, "data")]);
  // Selectors set M0 up in C++.
  if (space == SPACE_LOCAL || space == SPACE_REGION)
    instance_emit(instance, TARGET, "S_MOV_B32",
                  (MirOperand[]){mir_physreg("m0", MIR_DEF), mir_imm(-1)}, 2);
  return true;
}
