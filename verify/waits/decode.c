// Which counters an instruction waits for, which queues it enters and what it does to memory.
#include "verify/waits/code.h"

#include <stdlib.h>

#define BIT(number) (1U << (number))

// ---- Counters and waits

Counter queue_counter(const Model *model, Queue queue) {
  switch (queue) {
  case QUEUE_LOAD:
  case QUEUE_FLAT_GLOBAL: return COUNTER_LOAD;
  case QUEUE_STORE: return COUNTER_STORE;
  case QUEUE_SAMPLE: return COUNTER_SAMPLE;
  case QUEUE_BVH: return COUNTER_BVH;
  case QUEUE_FLAT_LDS:
  case QUEUE_LDS:
  case QUEUE_GDS: return COUNTER_DS;
  case QUEUE_SCALAR:
  case QUEUE_MESSAGE: return model->subtarget->generation >= GFX12 ? COUNTER_KM : COUNTER_DS;
  case QUEUE_NONE: return COUNTER_COUNT;
  default: return COUNTER_EXP;
  }
}

// The bits of the immediate that hold each count, from the generation `since` on.
static const struct {
  const char *opcode;
  Generation since;
  uint16_t fields[COUNTER_COUNT];
} wait_forms[] = {
    {"S_WAITCNT", GFX11, {[COUNTER_LOAD] = 0xfc00, [COUNTER_DS] = 0x3f0, [COUNTER_EXP] = 7}},
    {"S_WAITCNT", GFX10, {[COUNTER_LOAD] = 0xc00f, [COUNTER_DS] = 0x3f00, [COUNTER_EXP] = 0x70}},
    {"S_WAITCNT", GFX9, {[COUNTER_LOAD] = 0xc00f, [COUNTER_DS] = 0xf00, [COUNTER_EXP] = 0x70}},
    {"S_WAITCNT", GFX6, {[COUNTER_LOAD] = 0xf, [COUNTER_DS] = 0xf00, [COUNTER_EXP] = 0x70}},
    {"S_WAITCNT_VMCNT", GFX10, {[COUNTER_LOAD] = 0x3f}},
    {"S_WAITCNT_VSCNT", GFX10, {[COUNTER_STORE] = 0x3f}},
    {"S_WAITCNT_LGKMCNT", GFX10, {[COUNTER_DS] = 0x3f}},
    {"S_WAITCNT_EXPCNT", GFX10, {[COUNTER_EXP] = 7}},
    {"S_WAIT_LOADCNT", GFX12, {[COUNTER_LOAD] = 0x3f}},
    {"S_WAIT_STORECNT", GFX12, {[COUNTER_STORE] = 0x3f}},
    {"S_WAIT_SAMPLECNT", GFX12, {[COUNTER_SAMPLE] = 0x3f}},
    {"S_WAIT_BVHCNT", GFX12, {[COUNTER_BVH] = 7}},
    {"S_WAIT_DSCNT", GFX12, {[COUNTER_DS] = 0x3f}},
    {"S_WAIT_KMCNT", GFX12, {[COUNTER_KM] = 0x1f}},
    {"S_WAIT_EXPCNT", GFX12, {[COUNTER_EXP] = 7}},
    {"S_WAIT_LOADCNT_DSCNT", GFX12, {[COUNTER_LOAD] = 0x3f00, [COUNTER_DS] = 0x3f}},
    {"S_WAIT_STORECNT_DSCNT", GFX12, {[COUNTER_STORE] = 0x3f00, [COUNTER_DS] = 0x3f}},
};

static uint8_t field_value(int64_t immediate, unsigned field) {
  unsigned count = 0;
  for (unsigned bit = BIT(15); bit; bit >>= 1)
    count = field & bit ? 2 * count + !!(immediate & bit) : count;
  return (uint8_t)count;
}

// A field of all ones waits for nothing.
static uint8_t count_in(int64_t immediate, unsigned field) {
  return (immediate & field) == field ? NO_WAIT : field_value(immediate, field);
}

uint8_t counter_capacity(const Subtarget *subtarget, Counter counter) {
  for (size_t i = 0; i < COUNT_OF(wait_forms); i++)
    if (subtarget->generation >= wait_forms[i].since && wait_forms[i].fields[counter])
      return field_value(-1, wait_forms[i].fields[counter]);
  return NO_WAIT;
}

// The explicit operand so many from the last, if it is an immediate.
static int64_t immediate_from_end(const MirInstr *instr, uint32_t back, int64_t otherwise) {
  uint32_t count = mir_explicit_count(instr);
  const MirOperand *operand = count > back ? &instr->operands[count - 1 - back] : NULL;
  return operand && operand->kind == MIR_IMM ? operand->imm : otherwise;
}

// LLVM 23 spells the counts, as in `.Vmcnt_0_Lgkmcnt_1`, and leaves out those that wait for
// nothing.
static uint8_t count_named(const char *text, Counter counter) {
  static const char *const names[COUNTER_COUNT][2] = {[COUNTER_LOAD] = {"Vmcnt_", "Loadcnt_"},
                                                      [COUNTER_STORE] = {"Storecnt_"},
                                                      [COUNTER_DS] = {"Lgkmcnt_", "Dscnt_"},
                                                      [COUNTER_EXP] = {"Expcnt_"}};
  for (size_t i = 0; i < 2 && names[counter][i]; i++) {
    const char *at = strstr(text, names[counter][i]);
    if (at)
      return (uint8_t)strtoul(at + strlen(names[counter][i]), NULL, 10);
  }
  return NO_WAIT;
}

static void decode_wait(const Model *model, Step *step) {
  const MirInstr *instr = step->instr;
  step->kind = STEP_WAIT;
  step->awaits_fills = string_equal(instr->opcode, "S_WAITCNT_lds_direct");
  step->is_soft = wait_is_soft(instr);
  if (string_equal(instr->opcode, "S_WAIT_IDLE"))
    memset(step->counts, 0, sizeof step->counts);
  // A register adds to the count.
  if (mir_explicit_count(instr) > 1 &&
      (instr->operands->kind != MIR_PHYSREG || !string_equal(instr->operands->name, "sgpr_null")))
    return;
  for (size_t i = 0; i < COUNT_OF(wait_forms); i++) {
    const char *name = wait_forms[i].opcode;
    if (model->subtarget->generation < wait_forms[i].since ||
        !string_starts_with(instr->opcode, name) ||
        !string_equal(instr->opcode + strlen(name), step->is_soft ? "_soft" : ""))
      continue;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
      step->counts[counter] =
          instr->operand_count && instr->operands->kind == MIR_OTHER
              ? count_named(instr->operands->name, counter)
              : count_in(immediate_from_end(instr, 0, -1), wait_forms[i].fields[counter]);
    return;
  }
}

// ---- Caches

unsigned scope_caches(const Model *model, CacheScope scope) {
  const Subtarget *subtarget = model->subtarget;
  unsigned caches = scope == SCOPE_SYSTEM  ? DIRTY | STALE
                    : scope == SCOPE_AGENT ? DIRTY_AGENT | STALE_GROUP | STALE_AGENT
                                           : (scope == SCOPE_GROUP) * STALE_GROUP;
  if (!(caches & DIRTY) || subtarget_has_feature(subtarget, "gfx940-insts") || is_gfx1250(model))
    return caches;
  bool writes_back =
      subtarget->generation >= GFX12 || subtarget_has_feature(subtarget, "gfx90a-insts");
  return caches & ~(writes_back ? DIRTY_AGENT : DIRTY);
}

static Queue store_queue(const Model *model) {
  return model->subtarget->generation >= GFX10 ? QUEUE_STORE : QUEUE_LOAD;
}

static void decode_cache(const Model *model, Step *step) {
  static const struct {
    const char *prefix;
    unsigned effects;
    bool has_scope; // in a cache policy, except on gfx90a
  } forms[] = {
      {"BUFFER_WBINVL1", STALE, false},
      {"BUFFER_INVL2", STALE_SYSTEM, false},
      {"BUFFER_GL0_INV", STALE_GROUP, false},
      {"BUFFER_GL1_INV", STALE_AGENT | STALE_SYSTEM, false},
      {"BUFFER_INV", STALE, true},
      {"BUFFER_WBL2", DIRTY, true},
      {"GLOBAL_INV", STALE, true},
      {"GLOBAL_WBINV", DIRTY | STALE, true},
      {"GLOBAL_WB", DIRTY, true},
  };
  const Subtarget *subtarget = model->subtarget;
  bool is_gfx90a = subtarget_has_feature(subtarget, "gfx90a-insts") &&
                   !subtarget_has_feature(subtarget, "gfx940-insts");
  size_t i = 0;
  while (i < COUNT_OF(forms) && !string_starts_with(step->instr->opcode, forms[i].prefix))
    i++;
  if (i == COUNT_OF(forms))
    return;
  step->kind = STEP_CACHE;
  step->effects = (uint16_t)forms[i].effects;
  if (is_gfx90a && step->effects == STALE)
    step->effects &= ~STALE_SYSTEM;
  if (forms[i].has_scope && !is_gfx90a) {
    int64_t cpol = immediate_from_end(step->instr, 0, 0);
    step->effects &= scope_caches(
        model, memory_cache_policy(&(Access){.kind = EVENT_LOAD}, subtarget, cpol).scope);
  }
  if (forms[i].effects & DIRTY)
    step->queues = BIT(store_queue(model));
  else if (subtarget->generation >= GFX12)
    step->queues = BIT(QUEUE_LOAD);
}

// ---- Accesses

// The effects in the address space of a memory operand.
static unsigned space_effects(unsigned address_space) {
  enum { FLAT, REGION = 2, LOCAL, CONSTANT, PRIVATE, CONSTANT_32 };
  switch (address_space) {
  case FLAT: return GLOBAL | LDS;
  case REGION: return GDS_ACCESS;
  case LOCAL: return LDS;
  case PRIVATE: return SCRATCH_WRITE;
  case CONSTANT:
  case CONSTANT_32: return 0;
  default: return GLOBAL;
  }
}

// Sets the effects that the memory operands tell of, and returns all those of their spaces.
static unsigned read_memory(const Model *model, Step *step) {
  unsigned spaces = 0;
  for (const char *text = step->instr->memory, *end; text; text = end ? end + strlen("), ") : end) {
    end = strstr(text, "), (");
    MirMemoryOperand memory;
    mir_read_memory_operand(
        model->arena, end ? arena_strndup(model->arena, text, (size_t)(end - text) + 1) : text,
        &memory);
    unsigned space = space_effects(memory.address_space);
    if (memory.is_store)
      step->effects |= space & ~(GLOBAL_READ | LDS_READ);
    if (memory.is_load && !memory.is_invariant)
      step->effects |= space & (GLOBAL_READ | LDS_READ | GDS_ACCESS);
    if (!step->memory.ordering || space == LDS)
      step->memory = memory;
    spaces |= space;
  }
  return spaces;
}

typedef enum {
  FAMILY_NONE,
  FAMILY_VMEM,
  FAMILY_FLAT,
  FAMILY_DS,
  FAMILY_SCALAR,
  FAMILY_MESSAGE,
  FAMILY_INTERPOLANT,
  FAMILY_EXPORT,
} Family;

// An access that the opcode table lacks counts too, so the encoding is read off the name.
static Family family_of(const char *opcode) {
  static const char *const prefixes[][10] = {
      [FAMILY_VMEM] = {"GLOBAL_", "BUFFER_", "SCRATCH_", "TBUFFER_", "IMAGE_", "CLUSTER_"},
      [FAMILY_FLAT] = {"FLAT_"},
      [FAMILY_DS] = {"DS_"},
      [FAMILY_SCALAR] = {"S_LOAD_", "S_BUFFER_", "S_STORE_", "S_SCRATCH_", "S_ATOMIC_", "S_MEM",
                         "S_GET_WAVEID", "S_GET_BARRIER"},
      [FAMILY_MESSAGE] = {"S_SENDMSG"},
      [FAMILY_INTERPOLANT] = {"LDS_", "DS_PARAM_LOAD", "DS_DIRECT_LOAD"},
      [FAMILY_EXPORT] = {"EXP_", "EXP"},
  };
  for (Family family = FAMILY_EXPORT; family && *opcode != 'V'; family--)
    for (const char *const *prefix = prefixes[family]; *prefix; prefix++)
      if (string_starts_with(opcode, *prefix))
        return family;
  return FAMILY_NONE;
}

// The immediate of that name in an access that the opcode table has.
static int64_t named_immediate(const MemoryOpcode *known, const MirInstr *instr, const char *name,
                               int64_t otherwise) {
  int index = known ? memory_operand_index(&known->form->operands, name) : -1;
  return index >= 0 && (uint32_t)index < instr->operand_count ? instr->operands[index].imm
                                                              : otherwise;
}

static bool is_async(const Model *model, const MirInstr *instr) {
  const MemoryOpcode *known = strstr(instr->opcode, "_LDS")
                                  ? memory_isa_opcode(machine_memory(model->machine), instr->opcode)
                                  : NULL;
  const MirOperand *flag = known ? memory_async_flag(known->access, known->form, instr) : NULL;
  return (flag && flag->imm) || strstr(instr->opcode, "_ASYNC");
}

static void decode_vector_access(const Model *model, Step *step, unsigned spaces, bool is_flat) {
  const char *opcode = step->instr->opcode;
  Generation generation = model->subtarget->generation;
  bool is_image = *opcode == 'I', writes = strstr(opcode, "_STORE") || strstr(opcode, "_ATOMIC");
  bool fills = !writes && strstr(opcode, "_LDS");
  bool samples = is_image && (strstr(opcode, "_SAMPLE") || strstr(opcode, "_GATHER") ||
                              strstr(opcode, "_GET_LOD") || strstr(opcode, "_MSAA"));
  step->writer = samples ? WRITER_SAMPLER : strstr(opcode, "_BVH") ? WRITER_BVH : WRITER_VMEM;
  Queue queue = writes && !mir_def_count(step->instr)               ? store_queue(model)
                : generation < GFX12 || step->writer == WRITER_VMEM ? QUEUE_LOAD
                : samples                                           ? QUEUE_SAMPLE
                                                                    : QUEUE_BVH;
  bool in_lds = is_flat && (spaces & LDS) && !subtarget_has_feature(model->subtarget, "tgsplit");
  if (in_lds && generation < GFX10 && spaces != LDS)
    step->queues = BIT(QUEUE_FLAT_GLOBAL) | BIT(QUEUE_FLAT_LDS);
  else
    step->queues = (in_lds && spaces == LDS ? 0 : BIT(queue)) | in_lds << QUEUE_LDS;
  if (!in_lds)
    step->effects &= ~LDS;
  if (fills)
    step->effects |= LDS_FILL;
  // llc counts these on lgkmcnt too.
  if (fills && *opcode != 'B')
    step->queues |= BIT(QUEUE_LDS);
  if (writes && generation == GFX6)
    step->queues |= BIT(QUEUE_STORE_DATA);
}

static void decode_message(const Model *model, Step *step) {
  enum { GS_DONE = 3, DEALLOCATE_VGPRS = 3, OLD_ID = 15 };
  int64_t id = mir_def_count(step->instr) ? 0 : immediate_from_end(step->instr, 0, 0);
  step->queues = BIT(QUEUE_MESSAGE);
  if (model->subtarget->generation >= GFX11)
    step->frees_vgprs = id == DEALLOCATE_VGPRS;
  else if ((id & OLD_ID) == GS_DONE)
    step->drains = BIT(COUNTER_LOAD);
}

static void decode_export(Step *step) {
  enum { POSITIONS = 12, LAST_POSITION = 16, PARAMETERS = 32 };
  int64_t target = step->instr->operand_count ? step->instr->operands->imm : 0;
  step->queues = BIT(target >= PARAMETERS                             ? QUEUE_PARAMETER
                     : target >= POSITIONS && target <= LAST_POSITION ? QUEUE_POSITION
                                                                      : QUEUE_EXPORT);
}

static void decode_access(const Code *code, Step *step, Family family) {
  const Model *model = code->model;
  const MirInstr *instr = step->instr;
  const char *opcode = instr->opcode;
  const MemoryOpcode *known = memory_isa_opcode(machine_memory(model->machine), opcode);
  unsigned spaces = read_memory(model, step);
  if (!instr->memory) {
    // What the table lacks may do anything, but a DS instruction may only move lanes.
    unsigned traits = known && !known->access->is_to_local ? memory_traits(known->access->kind)
                                                           : TRAIT_LOAD | TRAIT_STORE;
    spaces = family == FAMILY_DS ? (known ? LDS : 0) : *opcode == 'S' ? 0 : GLOBAL | LDS;
    step->effects = spaces & ((traits & TRAIT_LOAD ? GLOBAL_READ | LDS_READ : 0) |
                              (traits & TRAIT_STORE ? GLOBAL_WRITE | LDS_WRITE : 0));
  }
  if (family == FAMILY_VMEM || family == FAMILY_FLAT) {
    decode_vector_access(model, step, spaces, family == FAMILY_FLAT);
  } else if (family == FAMILY_DS) {
    bool is_gds = named_immediate(known, instr, "gds", spaces == GDS_ACCESS) ||
                  strstr(opcode, "_GWS_") || strstr(opcode, "_ORDERED_") ||
                  strstr(opcode, "_GS_REG_");
    step->queues = is_gds ? BIT(QUEUE_GDS) | BIT(QUEUE_GDS_DATA) : BIT(QUEUE_LDS);
    // A test's memory operand may leave out the address space.
    spaces = is_gds ? GDS_ACCESS : LDS;
    step->effects = is_gds ? GDS_ACCESS : step->effects & LDS;
    step->writer = is_gds ? WRITER_ANY : WRITER_LDS;
  } else if (family == FAMILY_SCALAR) {
    // A scalar load reads only what nothing has written.
    step->queues = BIT(QUEUE_SCALAR);
    step->effects = 0;
    return;
  }
  step->kind = step->effects ? STEP_ACCESS : STEP_OTHER;
  step->policy = known && named_immediate(known, instr, "cpol", -1) >= 0
                     ? memory_cache_policy(known->access, model->subtarget,
                                           named_immediate(known, instr, "cpol", 0))
                           .scope
                     : SCOPE_SYSTEM;
  if (instr->memory && (step->effects & SHARED))
    ordering_decode(code, step, spaces);
}

// ---- Instructions

static const char *intrinsic_of(const MirInstr *instr) {
  uint32_t defs = mir_def_count(instr);
  return defs < instr->operand_count && instr->operands[defs].kind == MIR_INTRINSIC
             ? instr->operands[defs].name
             : instr->opcode;
}

static StepKind barrier_kind(const char *name) {
  if (string_equal(name, "S_BARRIER") || string_equal(name, "llvm.amdgcn.s.barrier"))
    return STEP_BARRIER;
  if (string_starts_with(name, "S_BARRIER_SIGNAL") ||
      string_starts_with(name, "llvm.amdgcn.s.barrier.signal"))
    return STEP_SIGNAL;
  return string_equal(name, "S_BARRIER_WAIT") || string_equal(name, "llvm.amdgcn.s.barrier.wait")
             ? STEP_ARRIVAL
             : STEP_OTHER;
}

static void decode_barrier(Code *code, Step *step, StepKind kind) {
  const Model *model = code->model;
  if (kind == STEP_BARRIER &&
      subtarget_has_feature(model->subtarget, "auto-waitcnt-before-barrier"))
    memset(step->counts, 0, sizeof step->counts);
  // An exception at such a barrier would hang the wave.
  if (kind == STEP_BARRIER && !subtarget_has_feature(model->subtarget, "back-off-barrier"))
    step->drains = BIT(COUNTER_COUNT) - 1;
  step->kind = model->is_one_wave ? STEP_OTHER : kind;
  if (step->kind == STEP_BARRIER && model->subtarget->generation >= GFX12) {
    step->kind = STEP_SIGNAL;
    VEC_PUSH(model->arena, &code->steps, *step);
    step->kind = STEP_ARRIVAL;
  }
}

// A shader whose return is not last jumps to an empty block, behind which the epilogue follows.
static bool jumps_to_epilogue(const Code *code, const MirInstr *instr) {
  const MirBlock *last = VEC_LAST(&code->function->blocks);
  const IrFunction *ir = code->function->ir;
  return !last->first && !last->label && control_of(instr).kind == CONTROL_JUMP &&
         instr->operands->imm == last->number && code->model->is_entry && ir &&
         ir->return_type->kind != IR_OTHER;
}

// False for an instruction that is not executed.
static bool decode(Code *code, Step *step) {
  const Model *model = code->model;
  const MirInstr *instr = step->instr;
  const char *opcode = instr->opcode;
  unsigned traits =
      jumps_to_epilogue(code, instr) ? TRAIT_RETURN : cfg_traits(model->machine, instr);
  Family family = family_of(opcode);
  StepKind barrier = barrier_kind(intrinsic_of(instr));
  if (traits & TRAIT_WAIT) {
    decode_wait(model, step);
  } else if (traits & TRAIT_CACHE) {
    decode_cache(model, step);
  } else if (traits & (TRAIT_CALL | TRAIT_RETURN)) {
    step->kind = traits & TRAIT_CALL           ? STEP_CALL
                 : traits & TRAIT_ENDS_PROGRAM ? STEP_END
                                               : STEP_RETURN;
    if (string_equal(opcode, "S_SETPC_B64") && instr->block->successors &&
        *instr->block->successors) {
      code->problem = "a long branch is not followed";
      step->kind = STEP_OTHER;
    }
    step->drains = step->kind == STEP_RETURN ? BIT(COUNTER_COUNT) - 1 - BIT(COUNTER_STORE) : 0;
  } else if (barrier) {
    decode_barrier(code, step, barrier);
  } else if (instr_is_fence(instr)) {
    step->kind = STEP_FENCE;
    ordering_decode(code, step, 0);
  } else if ((traits & TRAIT_NO_EFFECT) && family != FAMILY_DS) {
    return string_equal(opcode, "S_NOP"); // tests observe registers with it
  } else if (family ? is_async(model, instr) : string_starts_with(opcode, "TENSOR_")) {
    code->problem = "the counters of asynchronous copies are not modelled";
  } else if (family == FAMILY_MESSAGE) {
    decode_message(model, step);
  } else if (family == FAMILY_EXPORT) {
    decode_export(step);
  } else if (family == FAMILY_INTERPOLANT) {
    step->queues = BIT(QUEUE_INTERPOLANT);
  } else if (string_starts_with(opcode, "V_INTERP_") && strstr(opcode, "_inreg")) {
    step->counts[COUNTER_EXP] = count_in(immediate_from_end(instr, 0, -1), 7);
  } else if (family || instr->memory || string_starts_with(opcode, "G_INTRINSIC_W_")) {
    decode_access(code, step, family);
  }
  // These become no instruction.
  return !string_equal(opcode, "IMPLICIT_DEF") && !string_equal(opcode, "ARITH_FENCE");
}

static Step blank_step(const CfgBlock *block, const MirInstr *instr, StepKind kind) {
  Step step = {instr, block, .kind = kind};
  memset(step.counts, NO_WAIT, sizeof step.counts);
  return step;
}

bool code_decode(const Model *model, const MirFunction *function, Code *code) {
  *code = (Code){model, .function = function};
  if (!cfg_build(model->arena, model->machine, function, &code->cfg))
    return false;
  code->starts = ARENA_ARRAY(model->arena, uint32_t, code->cfg.order.count + 1);
  VEC_RESERVE(model->arena, &code->steps, mir_instr_count(function) + 1);
  VEC_PUSH(model->arena, &code->steps, blank_step(code->cfg.blocks, NULL, STEP_ENTRY));
  VEC_EACH (block, &code->cfg.order) {
    for (const MirInstr *instr = (*block)->mir->first; instr; instr = instr->next) {
      Step step = blank_step(*block, instr, STEP_OTHER);
      if (decode(code, &step))
        VEC_PUSH(model->arena, &code->steps, step);
    }
    code->starts[(*block)->position + 1] = code->steps.count;
  }
  return true;
}
