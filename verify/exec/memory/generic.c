// G_LOAD, G_STORE and the generic atomics.
#include "verify/exec/memory/memory.h"

#include <glib.h>

typedef enum { EXTEND_ANY, EXTEND_ZERO, EXTEND_SIGN } Extension;

typedef struct {
  const char *opcode;
  EventKind kind;
  unsigned data_count; // operands
  Extension extension;
  const char *like; // the generic opcode that names its atomic operation
} GenericAccess;

enum { MAX_CHAIN = 32, FLAT = 0, CONSTANT = 4 };

static bool find_access(State *e, GenericAccess *access) {
  static const GenericAccess accesses[] = {
      {"G_LOAD", EVENT_LOAD, 0, EXTEND_ANY, NULL},
      {"G_ZEXTLOAD", EVENT_LOAD, 0, EXTEND_ZERO, NULL},
      {"G_SEXTLOAD", EVENT_LOAD, 0, EXTEND_SIGN, NULL},
      {"G_STORE", EVENT_STORE, 1, EXTEND_ANY, NULL},
      {"G_ATOMIC_CMPXCHG", EVENT_ATOMIC, 2, EXTEND_ANY, "G_ATOMIC_CMPXCHG"},
      {"G_AMDGPU_ATOMIC_CMPXCHG", EVENT_ATOMIC, 1, EXTEND_ANY, "G_ATOMIC_CMPXCHG"}};
  const char *opcode = e->instr->opcode;
  for (size_t i = 0; i < COUNT_OF(accesses); i++)
    if (string_equal(opcode, accesses[i].opcode)) {
      *access = accesses[i];
      return true;
    }
  *access = (GenericAccess){opcode, EVENT_ATOMIC, 1, EXTEND_ANY, opcode};
  return memory_isa_atomic(machine_memory(e->context->machine), opcode);
}

static MirType type_of(State *e, const MirOperand *operand) {
  return operand->kind == MIR_VREG ? mir_reg(e->function, operand->reg)->type : (MirType){0};
}

static bool read_space(State *e, MirType pointer, Event *event) {
  unsigned number = pointer.address_space, stated = event->promise.address_space;
  if (pointer.kind != MIR_TYPE_POINTER || pointer.elements ||
      !memory_space_of(number, &event->space))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s in address space %u", e->instr->opcode, number);
  // llc goes by the memory operand, which may know more than the pointer's type.
  if (stated != number && stated != FLAT &&
      (!memory_space_of(stated, &event->space) || event->space != SPACE_GLOBAL ||
       pointer.bits != 64))
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "%s through a pointer of address space %u into address space %u",
                      e->instr->opcode, number, stated);
  event->promise.is_invariant |= number == CONSTANT;
  return true;
}

static bool is_one_of(const MirInstr *instr, const char *const *opcodes) {
  return instr && g_strv_contains(opcodes, instr->opcode);
}

static const MirInstr *def_of(State *e, const MirOperand *operand) {
  return operand->kind == MIR_VREG ? mir_reg(e->function, operand->reg)->def : NULL;
}

// Whether the result is based on no other pointer of the function, unless that has escaped.
static bool is_origin(const MirInstr *def) {
  static const char *const opcodes[] = {
      "COPY",           "G_MERGE_VALUES", "G_LOAD",        "G_INTTOPTR",     "G_CONSTANT",
      "G_IMPLICIT_DEF", "G_POISON",       "G_FRAME_INDEX", "G_GLOBAL_VALUE", NULL};
  return is_one_of(def, opcodes) ||
         (def->operand_count == 2 && def->operands[1].kind == MIR_INTRINSIC);
}

// The operand that the result is based on, if there is just one.
static const MirOperand *based_on(State *e, const MirInstr *def) {
  static const char *const passing[] = {
      "G_PTR_ADD", "G_PTRMASK", "G_ADDRSPACE_CAST", "COPY", "G_ASSERT_ALIGN", "G_FREEZE", NULL};
  const MirInstr *other =
      string_equal(def->opcode, "G_SELECT") ? def_of(e, &def->operands[3]) : NULL;
  if (other && string_equal(other->opcode, "G_POISON"))
    return &def->operands[2];
  if (def->operand_count > 2 && def->operands[1].kind == MIR_INTRINSIC &&
      string_equal(def->operands[1].name, "llvm.amdgcn.make.buffer.rsrc"))
    return &def->operands[2];
  return is_one_of(def, passing) && def->operands[1].kind == MIR_VREG ? &def->operands[1] : NULL;
}

// The phi of a loop that only steps a pointer has the origin of its other operand.
static const MirInstr *origin_of(State *e, const MirOperand *pointer, const MirInstr *loop_phi,
                                 unsigned depth) {
  const MirInstr *def = def_of(e, pointer);
  for (; def && depth < MAX_CHAIN && (pointer = based_on(e, def)); depth++)
    def = def_of(e, pointer);
  if (!def || depth == MAX_CHAIN)
    return NULL;
  if (def == loop_phi || is_origin(def))
    return def;
  if (loop_phi || control_of(def).kind != CONTROL_PHI || def->operand_count != 5)
    return NULL;
  const MirInstr *a = origin_of(e, &def->operands[1], def, depth),
                 *b = origin_of(e, &def->operands[3], def, depth);
  return a == def ? (b == def ? NULL : b) : b == def || a == b ? a : NULL;
}

const MirInstr *memory_origin(State *e, const MirOperand *pointer) {
  return type_of(e, pointer).kind == MIR_TYPE_POINTER ? origin_of(e, pointer, NULL, 0) : NULL;
}

static void read_bases(State *e, const MirOperand *pointer, Event *event) {
  unsigned count = 0;
  event->bases[count++] = event->address;
  for (unsigned i = 0; i < MAX_CHAIN && count < MEMORY_MAX_BASES && pointer->kind == MIR_VREG;
       i++) {
    const MirInstr *def = mir_reg(e->function, pointer->reg)->def;
    bool adds = def && string_equal(def->opcode, "G_PTR_ADD") && (def->flags & MIR_INBOUNDS);
    if (!adds && !(def && string_equal(def->opcode, "COPY")))
      break;
    pointer = &def->operands[1];
    if (adds && pointer->kind == MIR_VREG && e->virtuals[pointer->reg].latest)
      event->bases[count++] = slot_read(e, &e->virtuals[pointer->reg], NULL);
  }
}

// No object wraps around the address space, and an access that is aligned to its size cannot.
static const Term *is_invalid(TermGraph *graph, const Term *address, const Event *event) {
  const Term *misaligned = memory_misaligned(graph, address, event->promise.align);
  if (event->promise.align >= event->bytes)
    return misaligned;
  const Term *last = term_const(graph, address->width, event->bytes - 1);
  return term_or(graph, misaligned, term_ult(graph, term_not(graph, last), address));
}

static void undefined_where(State *e, TermOp op, Lanes value, const Term *limit) {
  const Term *lanes[WAVE_MAX_LANES];
  lanes_terms(e, lanes_binary(e, op, value, lanes_uniform(e, limit, NULL)), lanes);
  state_undefined_if(e, value.spread, lanes);
}

// In LLVM IR a pointer reaches only the object that it comes from, and so only that one's address
// space. A flat pointer in constant memory, such as a kernel's argument, is a global one.
static void follow_provenance(State *e, const MirOperand *pointer, Event *event) {
  const MirInstr *def = mir_reg(e->function, pointer->reg)->def;
  while (def && (string_equal(def->opcode, "G_PTR_ADD") || string_equal(def->opcode, "COPY")) &&
         def->operands[1].kind == MIR_VREG)
    def = mir_reg(e->function, def->operands[1].reg)->def;
  const IrFunction *ir = e->function->ir;
  if (type_of(e, pointer).address_space == FLAT && ir &&
      !ir_attribute(&ir->attributes, "null_pointer_is_valid"))
    undefined_where(e, TERM_EQ, event->address, term_zero(e->graph, 64));
  Space space = SPACE_FLAT;
  if (def && string_equal(def->opcode, "G_ADDRSPACE_CAST"))
    memory_space_of(type_of(e, &def->operands[1]).address_space, &space);
  else if (def && string_equal(def->opcode, "G_LOAD") &&
           type_of(e, &def->operands[1]).address_space == CONSTANT)
    space = SPACE_GLOBAL;
  if (event->space == SPACE_FLAT && space >= SPACE_LOCAL) {
    undefined_where(e, TERM_NE, lanes_slice(e, event->address, 32, 32), symbol_aperture(e, space));
    event->address = lanes_slice(e, event->address, 0, 32);
  }
  event->space = event->space == SPACE_FLAT ? space : event->space;
  Object object;
  unsigned width = lanes_width(event->address);
  if (symbol_object(e, event->origin, &object) && object.address->width == width &&
      object.size >= event->bytes)
    undefined_where(
        e, TERM_UGT,
        lanes_binary(e, TERM_SUB, event->address, lanes_uniform(e, object.address, NULL)),
        term_const(e->graph, width, object.size - event->bytes));
}

// An address that is poison or invalid is undefined behaviour. An undefined pointer is spared:
// tests use one to keep a value alive, and the source could choose its way out of every claim.
static bool read_address(State *e, const MirOperand *pointer, Event *event) {
  Lanes content;
  e->keeps_undef = true;
  if (!registers_read_typed(e, pointer, &content))
    return false;
  e->keeps_undef = false;
  event->has_undef_address = e->drawn.count;
  undef_freeze(e);
  const Term *bad[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < e->wave->count; lane++) {
    Value value = lanes_at(content, lane);
    bad[lane] = term_or(e->graph, value_poison(e->graph, value),
                        event->has_undef_address
                            ? e->never
                            : is_invalid(e->graph, value_bits(e->graph, value), event));
  }
  state_undefined_if(e, content.spread, bad);
  event->address = lanes_without_poison(e, content);
  event->stated_align = event->promise.align;
  event->origin = origin_of(e, pointer, NULL, 0);
  if (event->space == SPACE_FLAT)
    read_bases(e, pointer, event);
  if (e->context->is_from_ir && !e->function->legalized)
    follow_provenance(e, pointer, event);
  undef_freeze(e);
  return true;
}

static bool read_data(State *e, const GenericAccess *access, Event *event) {
  const MirOperand *operands = e->instr->operands;
  if (access->kind == EVENT_STORE) {
    if (!registers_read_typed(e, &operands[0], &event->data))
      return false;
    event->has_undef_data = e->drawn.count;
    uint32_t first_choice = e->out->choices.count;
    event->data = lanes_width(event->data) < 8 * event->bytes
                      ? lanes_resize(e, event->data, 8 * event->bytes, HOME_VECTOR)
                      : lanes_slice(e, event->data, 0, 8 * event->bytes);
    undef_mark(e, first_choice);
    return true;
  }
  Lanes parts[2];
  for (unsigned i = 0; i < access->data_count; i++)
    if (!registers_read_typed(e, &operands[1 + access->data_count - i], &parts[i]))
      return false;
  event->data = lanes_join(e, parts, access->data_count);
  unsigned values = string_equal(access->like, "G_ATOMIC_CMPXCHG") ? 2 : 1;
  if (lanes_width(event->data) != values * 8 * event->bytes)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s on part of a register", access->opcode);
  event->operation = memory_isa_atomic(machine_memory(e->context->machine), access->like);
  return true;
}

// Vectors are not extended or truncated, but undefined bits fill their last byte. Only one atomic
// here works on their elements.
static bool check_size(State *e, const GenericAccess *access, MirType type, Event *event) {
  unsigned bits = event->promise.bits;
  bool is_vector = type.elements || event->promise.is_vector;
  if (!bits || (bits % 8 && !is_vector) || bits > mir_type_bits(type) ||
      (is_vector && bits < mir_type_bits(type)) ||
      (is_vector && string_starts_with(access->like ? access->like : "", "G_ATOMICRMW_F") &&
       !strstr(access->like, "_V2")))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s of %u bits with %s of %u", access->opcode, bits,
                      is_vector ? "a vector" : "a register", mir_type_bits(type));
  event->bytes = (bits + 7) / 8;
  return true;
}

// ---- One atomic for the wave

// How many active lanes come before this one.
static Lanes count_lanes_below(State *e) {
  const Term *count = term_zero(e->graph, 32);
  SemanticsWave wave = {.exec = e->when.exec, .lane = wave_lane_number(e->wave, 0)};
  for (unsigned low = 0; low < e->wave->size; low += 32) {
    const Semantics *semantics = machine_find_semantics(
        e->context->machine, low ? "llvm.amdgcn.mbcnt.hi" : "llvm.amdgcn.mbcnt.lo");
    SemanticsCall call = {e->graph,
                          e->context->subtarget,
                          {term_slice(e->graph, e->when.exec, low, 32), count},
                          .wave = &wave};
    SemanticsOutcome outcome;
    if (!semantics_apply(semantics, &call, &outcome))
      return (Lanes){0};
    count = outcome.results[0];
  }
  return lanes_of_terms(e, SPREAD_DIVERGENT, &count);
}

// Lanes that add one value at one address may go in order with nothing between them. That is the
// same as the first lane adding for all, which is what amdgpu-atomic-optimizer makes of it.
// Returns what each lane finds, which has no lanes if it does not apply.
static Lanes perform_for_wave(State *e, Event *event) {
  bool adds = string_equal(e->instr->opcode, "G_ATOMICRMW_ADD");
  if (!(adds || string_equal(e->instr->opcode, "G_ATOMICRMW_SUB")) || !e->wave->abstract_lane ||
      e->wave->state || e->helpers || e->context->is_target || event->address.spread ||
      event->data.spread || strstr(e->instr->memory, "volatile") ||
      (event->space != SPACE_GLOBAL && event->space != SPACE_LOCAL))
    return (Lanes){0};
  e->out->may_combine_atomics = true;
  Lanes below = e->context->combines_atomics ? count_lanes_below(e) : (Lanes){0},
        each = event->data;
  if (!below.lanes)
    return below;
  unsigned width = lanes_width(each);
  Lanes all = lanes_uniform(e, term_unary(e->graph, TERM_POPCOUNT, e->when.exec), NULL);
  Guard first = guard_and(e->guards, e->when.lanes[0],
                          guard_of(e->guards, term_is_zero(e->graph, below.lanes->elements->bits)));
  event->lanes = arena_copy(e->arena, &first, sizeof first);
  event->data = lanes_binary(e, TERM_MUL, each, lanes_zero_extend(e, all, width));
  event_perform(e, event);
  return lanes_binary(
      e, adds ? TERM_ADD : TERM_SUB, lanes_first(e, event->loaded),
      lanes_binary(e, TERM_MUL, lanes_without_poison(e, each), lanes_zero_extend(e, below, width)));
}

bool step_generic_access(State *e) {
  const MirInstr *instr = e->instr;
  GenericAccess access;
  if (!find_access(e, &access))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s has no semantics", instr->opcode);
  uint32_t defs = access.kind != EVENT_STORE;
  if (mir_def_count(instr) != defs || instr->operand_count != defs + 1 + access.data_count)
    return state_fail(e, EXECUTION_ILL_FORMED, "%s has the wrong operands", instr->opcode);
  const MirOperand *value = &instr->operands[0], *pointer = &instr->operands[1];
  Place place;
  if (!registers_place(e, value, &place))
    return false;
  Event *event = event_new(e, access.kind, access.kind == EVENT_LOAD && place.home == HOME_SCALAR);
  if (!instr->memory || !mir_read_memory_operand(e->arena, instr->memory, &event->promise))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s without exactly one memory operand",
                      instr->opcode);
  // Only the IR tells halves from bfloats, and it has refused those.
  MirType type = type_of(e, value);
  if (string_equal(access.opcode, "G_ATOMICRMW_FADD") && type.elements == 2 && type.bits == 16 &&
      e->context->is_from_ir && type.spelling != MIR_AS_BFLOAT)
    access.like = "G_ATOMICRMW_FADD_V2F16";
  if (!check_size(e, &access, type_of(e, value), event) ||
      !read_space(e, type_of(e, pointer), event) || !read_address(e, pointer, event) ||
      (access.data_count && !read_data(e, &access, event)))
    return false;
  Lanes found = perform_for_wave(e, event);
  if (found.lanes)
    return registers_write(e, value, lanes_extract(e, found, 0, place.shape));
  event_perform(e, event);
  if (!defs)
    return true;
  // LangRef defines such a load only after a store of its type, and LLVM stores zeros there.
  unsigned bits = event->promise.bits;
  for (unsigned lane = 0; e->wave->state && bits % 8 && lane < e->wave->count; lane++)
    if (!term_is_false(
            value_field(e->graph, lanes_at(event->loaded, lane), bits, 8 - bits % 8).bits))
      e->out->uncertainty = "the bits that fill the last byte of a value";
  unsigned width = place.shape.count * place.shape.width;
  uint32_t first_choice = e->out->choices.count;
  Lanes result = access.extension == EXTEND_ANY
                     ? lanes_resize(e, event->loaded, width, place.home)
                     : lanes_extend(e, event->loaded, width, access.extension == EXTEND_SIGN);
  undef_mark(e, first_choice);
  return registers_write(e, value, lanes_extract(e, result, 0, place.shape));
}
