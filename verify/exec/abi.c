// What the registers hold when a function starts, and the intrinsics that read it.
#include "verify/exec/memory/memory.h"

#include <stdio.h>
#include <stdlib.h>

#include <glib.h>

enum {
  DWORD = 32,
  ID_BITS = 10,
  UNSET = 1 << 10, // added to the number of a register that a kernel's dispatch leaves alone
  DISPATCH_MEMORY = 0x7000,
  TTMP_GROUP_X = 9,
  TTMP_GROUP_YZ = 7,
};

// An argument of the dispatch, by its name in argumentInfo.
typedef struct {
  const char *key, *intrinsic;
  unsigned align_bits; // of a pointer
  int item, group;     // one more than the dimension of an id
} DispatchArgument;

static const DispatchArgument arguments[] = {
    {"kernargSegmentPtr", "kernarg.segment.ptr", .align_bits = 4},
    {"implicitArgPtr", "implicitarg.ptr", .align_bits = 2},
    {"dispatchPtr", "dispatch.ptr", .align_bits = 2},
    {"queuePtr", "queue.ptr", .align_bits = 2},
    {"implicitBufferPtr", "implicit.buffer.ptr", .align_bits = 2},
    {"dispatchID", .intrinsic = "dispatch.id"},
    {"LDSKernelId", .intrinsic = "lds.kernel.id"},
    {"workItemIDX", "workitem.id.x", .item = 1},
    {"workItemIDY", "workitem.id.y", .item = 2},
    {"workItemIDZ", "workitem.id.z", .item = 3},
    {"workGroupIDX", "workgroup.id.x", .group = 1},
    {"workGroupIDY", "workgroup.id.y", .group = 2},
    {"workGroupIDZ", "workgroup.id.z", .group = 3},
    {.key = "privateSegmentBuffer"},
    {.key = "flatScratchInit"},
    {.key = "privateSegmentSize"},
    {.key = "privateSegmentWaveByteOffset"},
    {.key = "workGroupInfo"},
};

// Where an argument arrives: the bits of `reg` from `low` up.
typedef struct {
  PhysRegister reg;
  unsigned low, width;
} Arrival;

static bool find_arrival(const MirFunction *function, const char *key, Arrival *arrival) {
  char path[64];
  snprintf(path, sizeof path, "argumentInfo.%s.reg", key);
  const char *name = map_get(&function->machine_info, path);
  if (!name || !*name || !amdgpu_physical_register(name + 1, &arrival->reg))
    return false;
  snprintf(path, sizeof path, "argumentInfo.%s.mask", key);
  uint32_t mask = (uint32_t)mir_info_number(function, path, 0);
  arrival->low = mask ? (unsigned)__builtin_ctz(mask) : 0;
  arrival->width = mask ? (unsigned)__builtin_popcount(mask) : arrival->reg.width;
  return true;
}

static unsigned item_limit(const MirFunction *function, int item) {
  return function->ir && function->ir->workitem_limit[item - 1]
             ? function->ir->workitem_limit[item - 1]
             : 1 << ID_BITS;
}

static Lanes raw_input(State *e, PhysKind kind, unsigned dword) {
  return lanes_of_terms(e, wave_is_per_lane(kind) ? SPREAD_DIVERGENT : SPREAD_UNIFORM,
                        wave_input(e->wave, kind, dword));
}

static Lanes keep_bits(State *e, Lanes content, uint32_t mask) {
  return lanes_binary(e, TERM_AND, content,
                      lanes_uniform(e, term_const(e->graph, DWORD, mask), NULL));
}

static Lanes shift(State *e, TermOp op, Lanes content, unsigned amount) {
  return lanes_binary(e, op, content, lanes_uniform(e, term_const(e->graph, DWORD, amount), NULL));
}

static bool is_kernel(const State *e) {
  return e->context->is_from_ir && e->function->ir && e->function->ir->is_kernel;
}

// ---- Inputs

// One register's worth of an argument. It is made of the inputs in which `convention` finds it.
static Lanes argument_part(State *e, const DispatchArgument *argument, unsigned part,
                           unsigned own_dword) {
  const MirFunction *convention = e->context->convention ? e->context->convention : e->function;
  Arrival given;
  if (!find_arrival(convention, argument->key, &given))
    given = (Arrival){
        {argument->item ? PHYS_VGPR : PHYS_SGPR, own_dword + UNSET - part, 0, DWORD}, 0, DWORD};
  Lanes content = raw_input(e, given.reg.kind, given.reg.first + part);
  // In a run each such pointer leads to memory of its own, and none is null.
  if (e->wave->state && part && argument->align_bits)
    return lanes_uniform(e, term_const(e->graph, DWORD, DISPATCH_MEMORY + (argument - arguments)),
                         NULL);
  unsigned limit = argument->item ? item_limit(convention, argument->item) : 0;
  if (limit)
    return keep_bits(e, shift(e, TERM_LSHR, content, given.low),
                     limit > 1 ? UINT32_MAX >> __builtin_clz(limit - 1) : 0);
  uint32_t align = 1U << argument->align_bits;
  if (argument == arguments)
    align = MAX(align, (uint32_t)mir_info_number(convention, "maxKernArgAlign", 0));
  return keep_bits(e, content, part ? UINT32_MAX : -align);
}

static Lanes kernel_input(State *e, PhysKind kind, unsigned dword) {
  Lanes content = {0};
  for (const DispatchArgument *argument = arguments; argument < arguments + COUNT_OF(arguments);
       argument++) {
    Arrival own;
    if (!find_arrival(e->function, argument->key, &own) || own.reg.kind != kind ||
        dword - own.reg.first >= own.reg.width / DWORD)
      continue;
    Lanes part =
        shift(e, TERM_SHL, argument_part(e, argument, dword - own.reg.first, dword), own.low);
    content = content.lanes ? lanes_binary(e, TERM_OR, content, part) : part;
  }
  return content.lanes ? content
                       : raw_input(e, kind, dword + (e->context->convention ? 2 * UNSET : 0));
}

static bool is_stack_pointer(const State *e, PhysKind kind, unsigned dword) {
  const char *name = map_get(&e->function->machine_info, "stackPtrOffsetReg");
  PhysRegister reg;
  return name && *name && amdgpu_physical_register(name + 1, &reg) && reg.kind == kind &&
         reg.first == dword;
}

// Through a buffer descriptor, the stack pointer counts the bytes of all lanes.
static unsigned stack_scale(const Subtarget *subtarget) {
  return subtarget_has_feature(subtarget, "enable-flat-scratch") ? 1 : subtarget->wave_size;
}

// An `inreg` argument is uniform, even where the SGPRs have run out.
static bool holds_uniform_argument(const State *e, unsigned vgpr) {
  const IrFunction *ir = (e->context->convention ? e->context->convention : e->function)->ir;
  PhysRegister reg;
  VEC_EACH (argument, &ir->arguments)
    VEC_EACH (name, &argument->registers)
      if (ir_attribute(&argument->attributes, "inreg") && amdgpu_physical_register(*name, &reg) &&
          reg.kind == PHYS_VGPR && reg.first == vgpr)
        return true;
  return false;
}

Lanes abi_input(State *e, PhysKind kind, unsigned dword) {
  const Subtarget *subtarget = e->context->subtarget;
  for (Space space = SPACE_LOCAL; kind == PHYS_SPECIAL && space <= SPACE_PRIVATE; space++) {
    PhysRegister base;
    amdgpu_physical_register(space == SPACE_LOCAL ? "src_shared_base" : "src_private_base", &base);
    if (dword - base.first < 2)
      return lanes_uniform(
          e, dword == base.first ? term_zero(e->graph, DWORD) : symbol_aperture(e, space), NULL);
  }
  if (is_kernel(e) && (kind == PHYS_SGPR || kind == PHYS_VGPR))
    return kernel_input(e, kind, dword);
  Lanes content = raw_input(e, kind, dword);
  if (e->context->is_from_ir && e->function->ir && kind == PHYS_VGPR &&
      holds_uniform_argument(e, dword))
    return lanes_uniform(
        e, wave_first_lane(e->wave, e->wave->exec, wave_input(e->wave, kind, dword)), NULL);
  // The dispatch leaves out the third id of a work-group unless the kernel asks for it.
  if (is_kernel(e) && kind == PHYS_TTMP && dword == TTMP_GROUP_YZ &&
      ir_attribute(&e->function->ir->attributes, "amdgpu-no-workgroup-id-z"))
    return keep_bits(e, content, UINT16_MAX);
  if (!(e->context->is_from_ir || e->context->has_frame) || !is_stack_pointer(e, kind, dword))
    return content;
  unsigned scale = stack_scale(subtarget);
  uint32_t limit = (1U << symbol_private_bits(subtarget)) / 2;
  // A run leaves room below it for what the caller's pointers lead to.
  if (e->wave->state && e->context->is_from_ir)
    content = lanes_binary(e, TERM_OR, content,
                           lanes_uniform(e, term_const(e->graph, DWORD, limit / 2 * scale), NULL));
  return keep_bits(e, content, (limit - STACK_ALIGN) * scale);
}

// ---- Calls

bool abi_preserves(const State *e, bool is_graphics, PhysKind kind, unsigned number) {
  const Subtarget *subtarget = e->context->subtarget;
  enum {
    STRIPE = 8,
    FIRST_VGPR = 40,
    FIRST_AGPR = 32,
    DESCRIPTOR = 4,
    FIRST_SGPR = 32,
    LAST_STRIPED = 96
  };
  if (kind == PHYS_VGPR)
    return number >= FIRST_VGPR && number / STRIPE % 2 == 1;
  if (kind == PHYS_AGPR)
    return number >= FIRST_AGPR && subtarget_has_feature(subtarget, "gfx90a-insts");
  if (number < DESCRIPTOR)
    return !subtarget_has_feature(subtarget, "enable-flat-scratch") &&
           (e->context->is_from_ir ||
            string_equal(map_get(&e->function->machine_info, "scratchRSrcReg"),
                         "$sgpr0_sgpr1_sgpr2_sgpr3"));
  if (is_graphics)
    return number < 30 || number / 2 == FIRST_SGPR / 2 || number >= 64;
  return number >= FIRST_SGPR && (number >= LAST_STRIPED || number / STRIPE % 2 == 0);
}

Lanes abi_stack_top(State *e) {
  const char *own = map_get(&e->function->machine_info, "stackPtrOffsetReg");
  MirOperand pointer = mir_physreg(string_equal(own, "$sp_reg") ? "sp_reg" : "sgpr32", 0);
  PhysRegister reg;
  registers_physical(e, &pointer, &reg);
  return shift(e, TERM_LSHR, registers_read_physical(e, reg),
               (unsigned)__builtin_ctz(stack_scale(e->context->subtarget)));
}

uint64_t abi_frame_align(const MirFunction *function) {
  int64_t align = mir_info_number(function, "frameInfo.maxAlignment", 0);
  return align > STACK_ALIGN ? (uint64_t)align : STACK_ALIGN;
}

uint64_t abi_frame_size(const MirFunction *function) {
  bool realigns =
      abi_frame_align(function) > STACK_ALIGN && !mir_info_is_true(function, "isEntryFunction");
  return mir_info_number(function, "frameInfo.stackSize", 0) +
         (realigns ? abi_frame_align(function) : 0);
}

int64_t abi_arguments_end(const MirFunction *function) {
  int64_t end = 0;
  MirStackObject argument;
  for (uint32_t position = 0; function && mir_stack_object(function, true, position, &argument);
       position++)
    end = MAX(end, argument.offset + (int64_t)argument.size);
  return end;
}

bool abi_has_room(const MirFunction *function, const MirFunction *source,
                  const MirStackObject *object) {
  MirStackObject other;
  if (object->offset < MAX(abi_arguments_end(function), abi_arguments_end(source)))
    return false;
  for (uint32_t position = 0; mir_stack_object(function, false, position, &other); position++)
    if (other.id != object->id && !other.is_in_lanes &&
        other.offset < object->offset + (int64_t)object->size &&
        object->offset < other.offset + (int64_t)other.size)
      return false;
  return !object->is_in_lanes && object->offset + (int64_t)object->size <=
                                     mir_info_number(function, "frameInfo.stackSize", 0);
}

void abi_check_scratch(State *e, PhysRegister reg) {
  Arrival buffer, offset;
  if (!is_kernel(e) || !e->context->is_lowered ||
      !find_arrival(e->function, "privateSegmentBuffer", &buffer) ||
      !find_arrival(e->function, "privateSegmentWaveByteOffset", &offset))
    return;
  Lanes parts[4];
  for (unsigned i = 0; i < COUNT_OF(parts); i++)
    parts[i] = slot_input(e, PHYS_SGPR, buffer.reg.first + i);
  parts[1] =
      lanes_binary(e, TERM_ADD, lanes_join(e, parts, 2),
                   lanes_zero_extend(e, slot_input(e, PHYS_SGPR, offset.reg.first), 2 * DWORD));
  state_doubt_if(
      e, lanes_binary(e, TERM_NE, lanes_join(e, parts + 1, 3), registers_read_physical(e, reg)),
      "the descriptor of the wave's scratch may not be built as the ABI says");
}

// Under PAL an entry point finds its scratch in a table, in the 4 GiB that hold its code.
bool abi_finds_scratch(const State *e) {
  const IrFunction *ir = e->function->ir;
  const MirInstr *at = e->instr, *load = at;
  for (unsigned i = 0; i < 2 && load && !string_starts_with(load->opcode, "S_LOAD_DWORDX"); i++)
    load = load->next;
  for (unsigned i = 0; i < 2 && at && !string_starts_with(at->opcode, "S_GETPC_B64"); i++)
    at = at->previous;
  return e->context->is_target && e->context->is_from_ir && ir && ir->module->triple &&
         strstr(ir->module->triple, "amdpal") && mir_info_is_true(e->function, "isEntryFunction") &&
         at && load && at->next && at->next->next == load && load->memory &&
         !strstr(load->memory, " from ") && e->instr != at->next &&
         string_starts_with(at->opcode, "S_GETPC_B64") &&
         string_starts_with(load->opcode, "S_LOAD_DWORDX") && !symbol_is_move(at);
}

static bool is_live_in(const MirFunction *function, PhysRegister reg) {
  PhysRegister live;
  VEC_EACH (name, &function->blocks.items[0]->liveins)
    if (amdgpu_physical_register(*name, &live) && registers_overlap(live, reg))
      return true;
  return false;
}

// The dispatch copies the first dwords of the kernarg segment to SGPRs, as scalar loads would.
bool abi_start(State *e) {
  int64_t count = mir_info_number(e->function, "numKernargPreloadSGPRs", 0);
  Arrival first, segment;
  if (count && (!find_arrival(e->function, "firstKernArgPreloadReg", &first) ||
                !find_arrival(e->function, arguments->key, &segment) || count > DWORD))
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "preloaded arguments, whose registers argumentInfo does not name");
  for (unsigned i = 0; i < count; i++) {
    if (!is_live_in(e->function, (PhysRegister){PHYS_SGPR, first.reg.first + i, 0, DWORD}))
      continue;
    MirOperand operands[] = {
        mir_physreg(arena_printf(e->arena, "sgpr%u", first.reg.first + i), MIR_DEF),
        mir_physreg(
            arena_printf(e->arena, "sgpr%u_sgpr%u", segment.reg.first, segment.reg.first + 1), 0),
        mir_imm(4 * (int64_t)i), mir_imm(0)};
    MirInstr load = {.block = e->function->blocks.items[0],
                     "S_LOAD_DWORD_IMM",
                     arena_copy(e->arena, operands, sizeof operands),
                     COUNT_OF(operands),
                     .memory = "(invariant load (s32), addrspace 4)",
                     .loc = e->function->loc};
    if (!step_next(e, arena_copy(e->arena, &load, sizeof load)))
      return false;
    VEC_LAST(&e->out->events)->cannot_fault = true;
  }
  return true;
}

bool abi_check(State *e) {
  return !e->outgoing.count ||
         state_fail(e, EXECUTION_UNSUPPORTED, "a store to the stack that no call follows");
}

// ---- Intrinsics

static const DispatchArgument *argument_of(const char *intrinsic) {
  static const char prefix[] = "llvm.amdgcn.";
  for (size_t i = 0; i < COUNT_OF(arguments) && string_starts_with(intrinsic, prefix); i++)
    if (string_equal(intrinsic + strlen(prefix), arguments[i].intrinsic))
      return &arguments[i];
  return NULL;
}

// The implicit arguments of a kernel follow the explicit ones.
static unsigned implicit_offset(const State *e) {
  enum { MESA_HEADER = 36 };
  const char *triple =
      e->function->ir && e->function->ir->module->triple ? e->function->ir->module->triple : "";
  unsigned align = strstr(triple, "amdhsa") ? 8 : 4;
  unsigned size = (unsigned)mir_info_number(e->function, "explicitKernArgSize", 0);
  bool has_header = align == 4 && !strstr(triple, "amdpal") && !strstr(triple, "mesa3d");
  return (size + align - 1) / align * align + (has_header ? MESA_HEADER : 0);
}

// The code reads a copy that was made on entry.
static Lanes on_entry(State *e, Arrival own) {
  Lanes parts[2];
  for (unsigned i = 0; i * DWORD < own.reg.width; i++)
    parts[i] = slot_input(e, own.reg.kind, own.reg.first + i);
  Lanes content = lanes_join(e, parts, own.reg.width / DWORD);
  return lanes_without_poison(
      e, lanes_zero_extend(e, lanes_slice(e, content, own.low, own.width), own.reg.width));
}

const Term *abi_loaded_aperture(State *e, const Event *load) {
  enum { IN_IMPLICIT_ARGUMENTS = 192, IN_QUEUE = 64 };
  bool is_entry = mir_info_is_true(e->function, "isEntryFunction");
  if (e->context->subtarget->generation >= GFX9 || !e->context->is_from_ir ||
      load->kind != EVENT_LOAD || load->space > SPACE_GLOBAL || *load->promise.ordering ||
      load->address.spread != SPREAD_UNIFORM)
    return NULL;
  const Term *address = value_bits(e->graph, load->address.lanes[0]);
  for (unsigned i = 0; i < 4; i++) {
    bool in_queue = i / 2, is_second = i % 2;
    Arrival base;
    uint64_t at = in_queue ? IN_QUEUE : IN_IMPLICIT_ARGUMENTS + (is_entry ? implicit_offset(e) : 0);
    if (!find_arrival(e->function, in_queue ? "queuePtr" : arguments[!is_entry].key, &base) ||
        base.reg.width != 2 * DWORD)
      continue;
    const Term *field = term_add(e->graph, value_bits(e->graph, on_entry(e, base).lanes[0]),
                                 term_const(e->graph, 64, at + 4U * is_second));
    const Term *halves[] = {symbol_aperture(e, in_queue != is_second ? SPACE_LOCAL : SPACE_PRIVATE),
                            symbol_aperture(e, in_queue ? SPACE_PRIVATE : SPACE_LOCAL)};
    if (address == field && (load->bytes == 4 || (load->bytes == 8 && !is_second)))
      return term_join(e->graph, halves, load->bytes / 4);
    if (term_as_u64(term_sub(e->graph, field, address), &at) && at + 3 < load->bytes + 3)
      e->out->uncertainty = "a load of an aperture among other things";
  }
  return NULL;
}

// ---- Clusters of work-groups, which gfx1250 may launch. A run has none.

static const Term *cluster_number(State *e) {
  return e->wave->state ? term_zero(e->graph, 4) : term_var(e->graph, 4, "cluster");
}

bool abi_reads_cluster(const MirInstr *instr) {
  enum { CLUSTER_FIELD = 28 | 6 << 6 | 3 << 11 }; // bits 6 to 9 of IB_STS2
  return string_equal(instr->opcode, "S_GETREG_B32_const") && mir_explicit_count(instr) == 2 &&
         instr->operands[1].kind == MIR_IMM && instr->operands[1].imm == CLUSTER_FIELD;
}

bool abi_step_cluster(State *e) {
  return registers_write(e, e->instr->operands,
                         lanes_uniform(e, term_zext(e->graph, cluster_number(e), DWORD), NULL));
}

// In a cluster the id that arrives is the cluster's. TTMP6 has four bits for each dimension of the
// group's place in it, and then of the greatest place. An attribute may promise the sizes.
static void count_in_cluster(State *e, unsigned dimension, Lanes *id) {
  enum { TTMP_CLUSTER = 6, ANY_SIZE = 1024 };
  const char *shape =
      e->function->ir ? ir_attribute(&e->function->ir->attributes, "amdgpu-cluster-dims") : NULL;
  const char *field = shape;
  for (unsigned i = 0; field && i < dimension; i++)
    field = strchr(field, ',') ? strchr(field, ',') + 1 : "";
  unsigned long size = field ? strtoul(field, NULL, 10) : ANY_SIZE;
  if (size <= 1)
    return;
  TermGraph *graph = e->graph;
  const Term *fields = value_bits(graph, slot_input(e, PHYS_TTMP, TTMP_CLUSTER).lanes[0]);
  const Term *outer = value_bits(graph, id->lanes[0]);
  const Term *place = term_zext(graph, term_slice(graph, fields, 4 * dimension, 4), DWORD);
  const Term *last =
      size != ANY_SIZE ? term_const(graph, DWORD, size - 1)
                       : term_zext(graph, term_slice(graph, fields, 12 + 4 * dimension, 4), DWORD);
  const Term *first = term_mul(graph, outer, term_add(graph, last, term_const(graph, DWORD, 1)));
  *id = lanes_uniform(e,
                      term_ite(graph, shape ? e->never : term_is_zero(graph, cluster_number(e)),
                               outer, term_add(graph, first, place)),
                      NULL);
}

static bool read_argument(State *e) {
  const MirInstr *instr = e->instr;
  const DispatchArgument *argument = argument_of(instr->operands[mir_def_count(instr)].name);
  bool is_entry = mir_info_is_true(e->function, "isEntryFunction");
  bool follows_kernargs = is_entry && argument == &arguments[1];
  unsigned limit = argument->item ? item_limit(e->function, argument->item) : 0;
  Arrival own;
  if (argument->group && e->context->subtarget->generation >= GFX12)
    own = (Arrival){{PHYS_TTMP, argument->group == 1 ? TTMP_GROUP_X : TTMP_GROUP_YZ, 0, DWORD},
                    argument->group == 3 ? 16 : 0,
                    argument->group == 1 ? DWORD : 16};
  else if (limit == 1)
    return registers_write(e, instr->operands, lanes_uniform(e, term_zero(e->graph, DWORD), NULL));
  else if (mir_def_count(instr) != 1 ||
           !find_arrival(e->function, arguments[follows_kernargs ? 0 : argument - arguments].key,
                         &own))
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "llvm.amdgcn.%s, whose register argumentInfo does not name",
                      argument->intrinsic);
  Lanes content = on_entry(e, own);
  if (argument->group && subtarget_has_feature(e->context->subtarget, "gfx1250-insts"))
    count_in_cluster(e, argument->group - 1, &content);
  if (follows_kernargs)
    content = lanes_binary(e, TERM_ADD, content,
                           lanes_uniform(e, term_const(e->graph, 64, implicit_offset(e)), NULL));
  if (limit) {
    const Term *beyond[WAVE_MAX_LANES];
    lanes_terms(e,
                lanes_binary(e, TERM_UGE, content,
                             lanes_uniform(e, term_const(e->graph, DWORD, limit), NULL)),
                beyond);
    state_undefined_if(e, content.spread, beyond);
  }
  return registers_write(e, instr->operands, content);
}

StepFunction *abi_find_intrinsic(const char *name) {
  return argument_of(name) ? read_argument : NULL;
}
