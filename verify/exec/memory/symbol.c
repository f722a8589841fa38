// The addresses of stack objects and globals: variables, or on a concrete wave places that do not
// overlap. Also the casts between address spaces.
#include "verify/exec/memory/memory.h"

#include "verify/term/samples.h"

#include <stdlib.h>

#include <glib.h>

enum {
  DWORD = 32,
  FIRST_OBJECT = 0x1000,
  OBJECT_SPACING = 0x100,
  GLOBAL_SPACING_BITS = 16,
  LOCAL_ADDRESS_BITS = 18,
  CONCRETE_APERTURE = 0x7ffe,
  CONCRETE_PC = 0x40000,
};

static const char STACK[] = "%stack.", FIXED_STACK[] = "%fixed-stack.";

// A wave has less than 8 MiB of scratch, and from GFX12 64 MiB, which its lanes divide.
unsigned symbol_private_bits(const Subtarget *subtarget) {
  return (subtarget->generation >= GFX12 ? 26 : 23) - (subtarget->wave_size == 64 ? 6 : 5);
}

const Term *symbol_aperture(State *e, Space space) {
  if (e->wave->state)
    return term_const(e->graph, DWORD, CONCRETE_APERTURE + (space == SPACE_PRIVATE));
  // No aperture holds the null pointer.
  const Term *var =
      term_var(e->graph, DWORD, space == SPACE_PRIVATE ? "private aperture" : "local aperture");
  return term_ite(e->graph, term_is_zero(e->graph, var), term_ones(e->graph, DWORD), var);
}

const Term *symbol_frame_base(State *e) {
  const char *name = map_get(&e->function->machine_info, "stackPtrOffsetReg");
  PhysRegister reg;
  if (mir_info_is_true(e->function, "isEntryFunction") || !name || !*name ||
      !amdgpu_physical_register(name + 1, &reg))
    return term_zero(e->graph, DWORD);
  const Term *pointer = value_bits(e->graph, slot_input(e, reg.kind, reg.first).lanes[0]);
  bool is_flat = subtarget_has_feature(e->context->subtarget, "enable-flat-scratch");
  return term_binary(e->graph, TERM_UDIV, pointer,
                     term_const(e->graph, DWORD, is_flat ? 1 : e->wave->size));
}

const Term *symbol_aligned_frame_base(State *e, uint64_t align) {
  const Term *base = symbol_frame_base(e), *rest = term_const(e->graph, DWORD, align - 1);
  return align <= STACK_ALIGN
             ? base
             : term_and(e->graph, term_add(e->graph, base, rest), term_not(e->graph, rest));
}

// ---- Symbols

static const Term *aligned_variable(State *e, const char *name, unsigned bits, uint64_t align,
                                    unsigned width) {
  unsigned low = (unsigned)__builtin_ctzll(align | 1U << (bits - 1) % DWORD);
  return term_shl(e->graph, term_zext(e->graph, term_var(e->graph, bits - low, name), width),
                  term_const(e->graph, width, low));
}

static bool find_object(const MirFunction *function, bool is_fixed, uint64_t id,
                        MirStackObject *object, uint64_t *place) {
  *place = FIRST_OBJECT;
  for (uint32_t position = 0; mir_stack_object(function, is_fixed, position, object); position++) {
    uint64_t step = object->align > OBJECT_SPACING ? object->align : OBJECT_SPACING;
    *place = (*place + step - 1) / step * step;
    if (object->id == id)
      return true;
    *place += object->size + 1;
  }
  *object = (MirStackObject){(uint32_t)id, .align = 1};
  *place = FIRST_OBJECT * (id + 1);
  return false;
}

static const Term *stack_address(State *e, const MirFunction *function, uint64_t id) {
  enum { TARGET_OBJECTS = 0x4000 };
  bool is_own_of_target = function == e->function && e->context->is_target;
  MirStackObject object;
  uint64_t place;
  find_object(function, false, id, &object, &place);
  if (e->wave->state)
    return term_add(e->graph,
                    e->context->is_from_ir ? symbol_frame_base(e) : term_zero(e->graph, DWORD),
                    term_const(e->graph, DWORD, place + (is_own_of_target ? TARGET_OBJECTS : 0)));
  const char *name =
      arena_printf(e->arena, "%s%u%s", STACK, object.id, is_own_of_target ? " of the target" : "");
  return aligned_variable(e, name, symbol_private_bits(e->context->subtarget), object.align, DWORD);
}

// llc numbers these objects afresh each time that it prints them, so they go by their offsets.
static const Term *fixed_address(State *e, uint64_t id) {
  MirStackObject object;
  if (!find_object(e->function, true, id, &object, &(uint64_t){0}) || !object.size)
    return NULL;
  return term_add(e->graph, symbol_frame_base(e),
                  term_const_signed(e->graph, DWORD, object.offset));
}

static const Term *global_address(State *e, const char *name, unsigned width) {
  const IrFunction *ir = e->function->ir;
  const IrGlobal *global = ir && *name == '@' ? map_get(&ir->module->globals, name + 1) : NULL;
  if (global && global->has_address)
    return term_const(e->graph, width, global->address);
  if (!e->wave->state)
    return aligned_variable(e, name,
                            global && width == DWORD &&
                                    global->address_space == memory_space_number(SPACE_LOCAL)
                                ? LOCAL_ADDRESS_BITS
                                : width,
                            global ? global->alignment : 1, width);
  // A run knows nothing of a constant's value, nor where an object of unknown size ends.
  if (*name == '@' && (!global || global->is_constant ||
                       (global->size | global->alignment) >> GLOBAL_SPACING_BITS || width == DWORD))
    e->out->uncertainty = "the address or the value of a global";
  uint64_t number = global ? 0 : 0x4000 + g_str_hash(name) % 0x3fff;
  while (global && ir->module->globals.entries.items[number].value != global)
    number++;
  return term_const(e->graph, width, (number + 1) << GLOBAL_SPACING_BITS);
}

const Term *symbol_variable(State *e, const char *name, unsigned width) {
  const Placement *placed = map_get(&e->context->placements, name);
  if (placed && placed->like)
    return stack_address(e, placed->like, (uint64_t)placed->number);
  if (placed && width == DWORD)
    return term_add(e->graph,
                    placed->align ? symbol_aligned_frame_base(e, placed->align)
                                  : term_zero(e->graph, DWORD),
                    term_const_signed(e->graph, DWORD, placed->number));
  return *name == '%' ? stack_address(e, e->function, strtoull(name + strlen(STACK), NULL, 10))
                      : global_address(e, name, width);
}

bool symbol_object(State *e, const MirInstr *origin, Object *object) {
  const MirOperand *operand =
      origin && mir_is_generic(origin) && symbol_is_move(origin) ? &origin->operands[1] : NULL;
  const IrFunction *ir = e->function->ir;
  const IrGlobal *global = operand && ir && *operand->name == '@'
                               ? map_get(&ir->module->globals, operand->name + 1)
                               : NULL;
  MirStackObject local = {0};
  if (operand && string_starts_with(operand->name, STACK))
    find_object(e->function, false, strtoull(operand->name + strlen(STACK), NULL, 10), &local,
                &(uint64_t){0});
  *object = (Object){.size = global ? global->size : local.size, .is_on_stack = local.size};
  if (object->size)
    object->address =
        symbol_address(e, operand, mir_reg(e->function, origin->operands[0].reg)->type.bits);
  return object->address;
}

// `target-flags(amdgpu-rel32-lo) @g + 4`.
typedef struct {
  const char *name;
  int64_t addend;
  bool is_relative, is_table, is_high, is_half;
} Symbol;

static bool read_symbol(State *e, const char *text, Symbol *symbol) {
  static const char prefix[] = "target-flags(amdgpu-";
  *symbol = (Symbol){0};
  if (string_starts_with(text, prefix)) {
    const char *kind =
        arena_strndup(e->arena, text + strlen(prefix), strcspn(text + strlen(prefix), ")"));
    text += strlen(prefix) + strlen(kind) + strspn(text + strlen(prefix) + strlen(kind), ") ");
    symbol->is_table = string_starts_with(kind, "gotprel32-") || string_equal(kind, "gotprel64");
    symbol->is_relative =
        symbol->is_table || string_starts_with(kind, "rel32-") || string_equal(kind, "rel64");
    symbol->is_high = string_ends_with(kind, "-hi");
    symbol->is_half = !string_ends_with(kind, "64");
    if (!symbol->is_relative && !string_starts_with(kind, "abs32-") && !string_equal(kind, "abs64"))
      return false;
  }
  size_t length = text[0] && text[1] == '"' ? 3 + strcspn(text + 2, "\"") : strcspn(text, " ");
  length = length < strlen(text) ? length : strlen(text);
  symbol->name = arena_strndup(e->arena, text, length);
  const char *rest = text + length;
  symbol->addend = strlen(rest) > 3 ? (rest[1] == '-' ? -1 : 1) * strtoll(rest + 3, NULL, 10) : 0;
  return *text == '@' || *text == '&' ||
         ((string_starts_with(text, STACK) || string_starts_with(text, FIXED_STACK)) && !*rest);
}

static const Term *value_of(State *e, const Symbol *symbol, unsigned width) {
  const char *name = symbol->name;
  if (*name == '%' && width != DWORD)
    return NULL;
  if (string_starts_with(name, FIXED_STACK))
    return fixed_address(e, strtoull(name + strlen(FIXED_STACK), NULL, 10));
  if (*name == '%')
    name = arena_printf(e->arena, "%s%llu", STACK, strtoull(name + strlen(STACK), NULL, 10));
  const Term *address =
      symbol_variable(e, symbol->is_table ? arena_printf(e->arena, "table %s", name) : name, width);
  if (symbol->is_table)
    map_put_ptr(e->arena, &e->table_entries, address, name);
  return term_add(e->graph, address, term_const_signed(e->graph, width, symbol->addend));
}

// ---- Addresses relative to the program counter

static bool is_getpc(const MirInstr *instr) { return string_equal(instr->opcode, "S_GETPC_B64"); }

static const Term *program_counter(State *e) {
  const Term *pc =
      e->wave->state ? term_const(e->graph, 48, CONCRETE_PC) : term_var(e->graph, 48, "pc");
  return term_sext(e->graph, pc, 64);
}

// What starts with a dot is the immediate of a wait or a delay, spelt out.
static const MirOperand *symbol_operand(const MirInstr *instr) {
  for (uint32_t i = 0; i < instr->operand_count; i++)
    if (instr->operands[i].kind == MIR_OTHER && *instr->operands[i].name != '.')
      return &instr->operands[i];
  return NULL;
}

// Only what LLVM bundles with S_GETPC_B64 has a size here: one word, and another for a symbol.
static bool has_known_size(State *e, const MirInstr *instr) {
  bool has_literal = false;
  for (uint32_t i = 0; i < instr->operand_count; i++)
    has_literal |= instr->operands[i].kind == MIR_IMM;
  return string_starts_with(instr->opcode, "S_") &&
         (!has_literal || (machine_traits(e->context->machine, instr->opcode) & TRAIT_NO_EFFECT));
}

// Where the literal of the instruction in hand is.
static const Term *place_of_literal(State *e) {
  enum { WORD = 4, MAX_DISTANCE = 24 };
  unsigned distance = WORD;
  const MirInstr *instr = e->instr->previous;
  for (; instr && !is_getpc(instr) && distance < MAX_DISTANCE && has_known_size(e, instr);
       instr = instr->previous)
    distance += symbol_operand(instr) ? 2 * WORD : WORD;
  return instr && is_getpc(instr)
             ? term_add(e->graph, program_counter(e), term_const(e->graph, 64, distance))
             : NULL;
}

const Term *symbol_address(State *e, const MirOperand *operand, unsigned width) {
  Symbol symbol;
  if (operand->kind != MIR_OTHER || !read_symbol(e, operand->name, &symbol))
    return NULL;
  const IrFunction *ir = e->function->ir;
  const IrGlobal *global = ir ? map_get(&ir->module->globals, symbol.name + 1) : NULL;
  bool is_wide = symbol.is_relative || symbol.is_high ||
                 (global ? mir_pointer(global->address_space).bits > DWORD
                         : e->context->is_from_ir && *symbol.name == '@');
  // A literal of 64 bits holds no other kind of symbol.
  if (width > DWORD && !mir_is_generic(e->instr) && !strstr(operand->name, "64) "))
    return NULL;
  if (!symbol.is_relative && (!symbol.is_half || !is_wide))
    return value_of(e, &symbol, width);
  const Term *place = symbol.is_relative ? place_of_literal(e) : term_zero(e->graph, 64);
  const Term *address = value_of(e, &symbol, 64);
  if (!place || !address || width != (symbol.is_half ? DWORD : 64))
    return NULL;
  return term_slice(e->graph, term_sub(e->graph, address, place), symbol.is_high ? DWORD : 0,
                    width);
}

// The entry is guessed: a function that reads another one is undefined.
const Term *symbol_from_table(State *e, const Event *load) {
  if (load->kind != EVENT_LOAD || load->bytes > 8 || !string_equal(load->promise.pointer, "got") ||
      !e->table_entries.entries.count)
    return NULL;
  const Term *address = value_bits(e->graph, load->address.lanes[0]), *strays = NULL;
  TermSamples *samples = term_samples_new(e->graph, 1, 0);
  const char *name = NULL;
  MAP_EACH (entry, &e->table_entries) {
    const Term *differs = term_ne(e->graph, address, entry->key);
    if (!name || !*term_samples_values(samples, differs)) {
      name = entry->value;
      strays = differs;
    }
  }
  term_samples_free(samples);
  state_undefined_if(e, SPREAD_UNIFORM, &strays);
  return term_trunc(e->graph, symbol_variable(e, name, 64), 8 * load->bytes);
}

// ---- Instructions

static bool is_relative(const MirInstr *instr) {
  return string_starts_with(instr->opcode, "SI_PC_ADD_REL_OFFSET");
}

// GFX12 extends the sign first, and may wait for either.
static bool has_symbol_soon(const MirInstr *instr) {
  for (unsigned left = 2; left && (instr = instr->next);
       left -= !string_starts_with(instr->opcode, "S_WAIT"))
    if (symbol_operand(instr))
      return true;
  return false;
}

bool symbol_is_move(const MirInstr *instr) {
  static const char *const opcodes[] = {"G_FRAME_INDEX", "G_GLOBAL_VALUE", "S_MOV_B32",
                                        "V_MOV_B32_e32"};
  if (is_getpc(instr))
    return has_symbol_soon(instr);
  if (mir_def_count(instr) != 1 || instr->operand_count < 2 || instr->operands[1].kind != MIR_OTHER)
    return false;
  for (size_t i = 0; i < COUNT_OF(opcodes); i++)
    if (string_equal(instr->opcode, opcodes[i]))
      return mir_explicit_count(instr) == 2;
  return is_relative(instr) &&
         mir_explicit_count(instr) == 3U - string_ends_with(instr->opcode, "64");
}

// Up to llc 17 the operands hold their own distance from the program counter.
static const Term *relative_address(State *e) {
  enum { LOW_DISTANCE = 4, HIGH_DISTANCE = 12 };
  const MirOperand *upper = &e->instr->operands[2];
  Symbol low, high;
  if (!read_symbol(e, e->instr->operands[1].name, &low) || low.is_high)
    return NULL;
  if (mir_explicit_count(e->instr) == 2)
    return low.is_relative && !low.is_half ? value_of(e, &low, 64) : NULL;
  if (upper->kind != MIR_OTHER)
    return upper->kind == MIR_IMM && !upper->imm && !low.is_half ? value_of(e, &low, 64) : NULL;
  if (!read_symbol(e, upper->name, &high) || !string_equal(low.name, high.name) ||
      !low.is_relative || !high.is_relative || !high.is_high || low.is_table != high.is_table)
    return NULL;
  if (high.addend - low.addend == HIGH_DISTANCE - LOW_DISTANCE)
    low.addend -= LOW_DISTANCE;
  else if (high.addend != low.addend)
    return NULL;
  return value_of(e, &low, 64);
}

bool step_symbol_move(State *e) {
  const MirInstr *instr = e->instr;
  Place place;
  if (!registers_place(e, &instr->operands[0], &place))
    return false;
  // GFX12 before gfx1250 does not extend the sign.
  const Subtarget *subtarget = e->context->subtarget;
  unsigned pc_bits =
      subtarget->generation >= GFX12 && !subtarget_has_feature(subtarget, "gfx1250-insts") ? 48
                                                                                           : 64;
  const Term *address =
      is_getpc(instr) ? term_zext(e->graph, term_trunc(e->graph, program_counter(e), pc_bits), 64)
      : is_relative(instr)
          ? relative_address(e)
          : symbol_address(e, &instr->operands[1], mir_is_generic(instr) ? place.width : DWORD);
  if (!address)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s of %s is not modelled", instr->opcode,
                      instr->operands[1].name);
  MirOperand scc = mir_physreg("scc", MIR_DEF | MIR_IMPLICIT);
  if (is_relative(instr) && mir_explicit_count(instr) == 3 &&
      !registers_write(e, &scc, lanes_unspecified(e, (Shape){1, 1}, true)))
    return false;
  return registers_write(e, &instr->operands[0], lanes_uniform(e, address, NULL));
}

// Such an object follows the frame. A callee would have to find it below the stack pointer, which
// the source does not move.
bool step_dynamic_alloca(State *e) {
  const MirOperand *operands = e->instr->operands;
  if (e->instr->operand_count != 3 || operands[2].kind != MIR_IMM)
    return state_fail(e, EXECUTION_ILL_FORMED, "%s has the wrong operands", e->instr->opcode);
  if (!map_get(&e->context->placements, FRAME_TOP) ||
      e->instr->block != e->function->blocks.items[0] ||
      mir_count_of(e->function, e->instr->opcode) > 1 || mir_count_of(e->function, "G_SI_CALL"))
    return state_fail(
        e, EXECUTION_UNSUPPORTED,
        "only one alloca of variable size is modelled, from IR, in the first block of "
        "a function without calls");
  const Term *rest = term_const(e->graph, DWORD, MAX(operands[2].imm, 1) - 1),
             *past = term_add(e->graph, symbol_variable(e, FRAME_TOP, DWORD), rest);
  if (e->wave->state)
    e->out->uncertainty = "where an object of variable size lies";
  return registers_write(
      e, operands, lanes_uniform(e, term_and(e->graph, past, term_not(e->graph, rest)), NULL));
}

// The null pointer of local and private memory has all bits set.
bool step_address_cast(State *e) {
  const MirOperand *operands = e->instr->operands;
  TermGraph *graph = e->graph;
  MirType to = mir_reg(e->function, operands[0].reg)->type,
          from = mir_reg(e->function, operands[1].reg)->type;
  Space narrow = SPACE_FLAT, spaces[2];
  Lanes content;
  if (!memory_space_of(to.address_space, &spaces[0]) ||
      !memory_space_of(from.address_space, &spaces[1]))
    spaces[0] = spaces[1] = SPACE_REGION;
  bool is_known = spaces[0] <= SPACE_GLOBAL && spaces[1] <= SPACE_GLOBAL;
  for (int i = 0; i < 2; i++)
    if (spaces[i] == SPACE_FLAT && spaces[!i] >= SPACE_LOCAL)
      narrow = spaces[!i];
  // Before GFX9 the apertures are read from memory, where only the calling convention places them.
  if (!is_known && (!narrow || (spaces[0] == SPACE_FLAT && !e->context->is_from_ir &&
                                e->context->subtarget->generation < GFX9)))
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "G_ADDRSPACE_CAST from address space %u to %u on %s", from.address_space,
                      to.address_space, e->context->subtarget->cpu);
  if (!registers_read_typed(e, &operands[1], &content))
    return false;
  Value *lanes = ARENA_ARRAY(e->arena, Value, e->wave->count);
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++) {
    Value value = content.lanes[lane];
    Element *elements = arena_copy(e->arena, value.elements, value.count * sizeof(Element));
    for (Element *pointer = elements; narrow && pointer < elements + value.count; pointer++) {
      const Term *bits = pointer->bits, *null = term_ones(graph, DWORD);
      if (e->wave->state && spaces[1] == SPACE_FLAT && !term_is_false(bits) &&
          term_slice(graph, bits, DWORD, DWORD) != symbol_aperture(e, narrow))
        e->out->uncertainty = "a cast of a pointer that is not in that address space";
      pointer->bits =
          spaces[0] == SPACE_FLAT
              ? term_ite(graph, term_eq(graph, bits, null), term_zero(graph, 64),
                         term_concat(graph, symbol_aperture(e, narrow), bits))
              : term_ite(graph, term_is_zero(graph, bits), null, term_trunc(graph, bits, DWORD));
    }
    lanes[lane] = (Value){elements, value.count};
  }
  content.lanes = lanes;
  return registers_write(e, operands, content);
}
