// The buffer intrinsics, the G_AMDGPU_*BUFFER_* opcodes that they are legalized to, and loads to
// LDS.
#include "verify/exec/memory/memory.h"

#include <ctype.h>
#include <glib.h>

enum { DWORD = 32, HALF = 16, DESCRIPTOR = 128, GLOBAL = 1 };

typedef struct {
  State *e;
  const char *name;
  const char *operation; // "load_format_d16", "atomic_add"
  // A letter for each operand after the results: data, compare, resource, pointer, LDS address,
  // bytes, index, voffset, soffset, constant (k), format, cache policy (a) and idxen (e).
  const char *layout;
  const MirOperand *operands;
  bool is_intrinsic, is_scalar;
} Call;

// ---- For machine instructions too

bool buffer_perform(State *e, Event *event, bool converts, Lanes format, Components components,
                    Lanes *loaded) {
  enum { FORMAT_BITS = 7 };
  Lanes parts[] = {event->address, event->view.operands, format};
  if (format.lanes)
    parts[2] = lanes_slice(e, format, 0, FORMAT_BITS);
  event->view.operands = lanes_join(e, parts, format.lanes ? 3 : 2);
  return view_perform(e, event,
                      converts ? "format" : arena_printf(e->arena, "dwords %u", components.mask),
                      components, loaded);
}

// Less than a dword is stored as one, and twelve bytes lie sixteen apart.
void buffer_perform_to_local(State *e, Event *event, Lanes start) {
  const Term *steps[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    steps[lane] = term_mul(e->graph, wave_lane_number(e->wave, lane),
                           term_const(e->graph, DWORD, event->bytes > 4 ? 16 : 4));
  Event *store = event_new(e, EVENT_STORE, false);
  // Its memory operand tells of one of the two places.
  store->promise.ordering = event->promise.ordering;
  store->promise.is_streaming = event->promise.is_streaming;
  event->promise = store->promise;
  event->stated_align = 0;
  event->is_ordered = store->is_ordered = true;
  event_perform(e, event);
  store->space = SPACE_LOCAL;
  store->bytes = event->bytes > 4 ? event->bytes : 4;
  store->address = lanes_binary(e, TERM_ADD, start, lanes_of_terms(e, SPREAD_DIVERGENT, steps));
  store->data = lanes_zero_extend(e, lanes_without_poison(e, event->loaded), 8 * store->bytes);
  event_perform(e, store);
  if (e->wave->state)
    e->out->uncertainty = "a load to LDS";
}

// ---- Names

static bool take(const char **name, const char *prefix) {
  bool found = string_starts_with(*name, prefix);
  *name += found ? strlen(prefix) : 0;
  return found;
}

// Leaves `operation` as the name spells it, and `layout` without the data.
static bool read_name(const char *name, Call *c) {
  c->is_intrinsic = take(&name, "llvm.amdgcn.");
  if (!c->is_intrinsic && !take(&name, "G_AMDGPU_"))
    return false;
  if (string_equal(name, "global.load.lds") || string_equal(name, "load.to.lds")) {
    c->operation = "load_lds";
    c->layout = "plbka";
    return true;
  }
  bool is_indexed = take(&name, "struct.");
  c->is_scalar = take(&name, "s.") || take(&name, "S_");
  if (c->is_intrinsic && !is_indexed && !c->is_scalar && !take(&name, "raw."))
    return false;
  take(&name, "ptr.");
  take(&name, "atomic.");
  bool is_typed = take(&name, "tbuffer.") || take(&name, "TBUFFER_");
  if (!is_typed && !take(&name, "buffer.") && !take(&name, "BUFFER_"))
    return false;
  static const char *const layouts[][3] = {
      {"rivskae", "rivskfae"}, {"rvsa", "rvsfa", "rlbvska"}, {"rivsa", "rivsfa", "rlbivska"}};
  c->layout = c->is_scalar
                  ? "rva"
                  : layouts[c->is_intrinsic + is_indexed]
                           [c->is_intrinsic && string_equal(name, "load.lds") ? 2 : is_typed];
  c->operation = name;
  return true;
}

static const char MAKE_DESCRIPTOR[] = "llvm.amdgcn.make.buffer.rsrc";

bool buffer_is_generic(const char *name) {
  return string_equal(name, MAKE_DESCRIPTOR) || read_name(name, &(Call){0});
}

static bool says(const Call *c, const char *word) { return strstr(c->operation, word); }

static bool refuse(const Call *c, const char *what) {
  return state_fail(c->e, EXECUTION_UNSUPPORTED, "%s %s", c->name, what);
}

// ---- Operands

static const MirOperand *operand_of(const Call *c, char letter) {
  const char *at = strchr(c->layout, letter);
  return at ? &c->operands[at - c->layout] : NULL;
}

// Zero if there is no such operand.
static bool read_part(const Call *c, char letter, unsigned width, Lanes *content) {
  const MirOperand *operand = operand_of(c, letter), zero = mir_imm(0);
  if (!view_read_operand(c->e, operand ? operand : &zero, width, content))
    return false;
  *content = lanes_without_poison(c->e, *content);
  return true;
}

static bool read_address(const Call *c, Event *event) {
  State *e = c->e;
  const MirOperand *flag = operand_of(c, 'e'), *pointer = operand_of(c, 'p');
  if ((flag && flag->kind != MIR_IMM) ||
      (pointer && (pointer->kind != MIR_VREG ||
                   mir_reg(e->function, pointer->reg)->type.address_space != GLOBAL)))
    return refuse(c, "with these operands");
  bool is_indexed = flag ? flag->imm : operand_of(c, 'i') != NULL;
  unsigned width = pointer ? 2 * DWORD : DWORD;
  // The same parts as in MemoryBuffers.td, the lowest first.
  Lanes parts[5] = {lanes_uniform(e, term_bool(e->graph, is_indexed), NULL)}, base, constant;
  if (!read_part(c, 'i', DWORD, &parts[1]) || !read_part(c, 's', DWORD, &parts[2]) ||
      !read_part(c, 'r', DESCRIPTOR, &parts[3]) ||
      !read_part(c, pointer ? 'p' : 'v', width, &base) || !read_part(c, 'k', width, &constant))
    return false;
  // The legalizer gives such an access the index 0, and patterns go by either.
  for (unsigned lane = 0; !is_indexed && lane < e->wave->count; lane++)
    if (!term_is_false(value_bits(e->graph, lanes_at(parts[1], lane))))
      return refuse(c, "with an index that is not 0 and is switched off");
  event->has_undef_address = e->drawn.count;
  event->address = lanes_binary(e, TERM_ADD, base, constant);
  event->space = pointer ? SPACE_GLOBAL : SPACE_BUFFER;
  if (pointer)
    return true;
  event->crosses = lanes_binary(e, TERM_UADDO, base, constant);
  parts[4] = view_is_wide(e) ? event->crosses : lanes_uniform(e, e->never, NULL);
  event->view.operands = lanes_join(e, parts, COUNT_OF(parts));
  event->origin = memory_origin(e, operand_of(c, 'r'));
  event->view.is_scalar = c->is_scalar;
  event->view.is_racing = strstr(c->name, "atomic.buffer.load");
  event->is_scalar =
      c->is_scalar && spread_join(base.spread, event->view.operands.spread) == SPREAD_UNIFORM;
  // The translator gives this intrinsic no memory operand.
  if (c->is_scalar && c->is_intrinsic) {
    event->promise.is_invariant = event->promise.is_dereferenceable = true;
    event->stated_align = 1U << 30;
  }
  return true;
}

static bool read_data(const Call *c, Event *event) {
  Lanes parts[2];
  unsigned count = (unsigned)strspn(c->layout, "dc");
  for (unsigned i = 0; i < count; i++)
    if (!registers_read_typed(c->e, &c->operands[i], &parts[i]))
      return false;
  if (count)
    event->data = lanes_join(c->e, parts, count);
  return true;
}

// ---- The kinds of access

static bool step_to_local(const Call *c, Event *event) {
  State *e = c->e;
  const MirOperand *size = operand_of(c, 'b');
  Lanes start, constant;
  if (size->kind != MIR_IMM || size->imm < 1 || size->imm > 16)
    return refuse(c, "of this size");
  if (!read_part(c, 'l', DWORD, &start) || !read_part(c, 'k', DWORD, &constant))
    return false;
  event->bytes = (unsigned)size->imm;
  buffer_perform_to_local(e, event, lanes_binary(e, TERM_ADD, lanes_first(e, start), constant));
  return true;
}

// The type gives the components. A legalized opcode has its status in the last element, and may
// have more room than its memory operand has halves.
static bool step_on_components(const Call *c, Event *event, Shape shape, bool has_status) {
  State *e = c->e;
  bool converts = says(c, "format") || operand_of(c, 'f');
  unsigned bits = shape.count * shape.width - (has_status && !c->is_intrinsic ? DWORD : 0),
           stride = MIN(converts ? shape.width : bits, DWORD), count = stride ? bits / stride : 0,
           width = says(c, "d16") || says(c, "short") ? HALF
                   : says(c, "byte")                  ? 8
                                                      : stride;
  if (says(c, "d16") && event->promise.bits)
    count = MIN(count, event->promise.bits / HALF);
  if (!count || count > 4 || bits % stride || width % (converts ? HALF : 8) || width > stride ||
      (converts && !c->is_intrinsic && width == HALF && !says(c, "d16")))
    return refuse(c, "of this type");
  Components components = {(1U << count) - 1, width, stride,
                           converts            ? 0
                           : says(c, "load_s") ? -1
                                               : 1,
                           has_status};
  Lanes format = {0}, loaded;
  if ((operand_of(c, 'f') && !read_part(c, 'f', DWORD, &format)) ||
      !buffer_perform(e, event, converts, format, components, &loaded))
    return false;
  if (event->kind == EVENT_STORE)
    return true;
  if (c->is_intrinsic)
    return view_write_results(e, components, loaded);
  loaded = lanes_resize(e, loaded, shape.count * shape.width, HOME_VECTOR);
  return registers_write(e, e->instr->operands, lanes_extract(e, loaded, 0, shape));
}

// Only in what was LLVM IR is a vector of 16 bits sure to hold halves.
static const AtomicOperation *find_atomic(const Call *c, Shape shape) {
  const char *name = c->operation + strlen("atomic_");
  if (shape.count == 2 && shape.width == HALF && c->e->context->is_from_ir &&
      !c->e->context->is_target)
    name = arena_printf(c->e->arena, "%s_v2f16", name);
  else if (shape.count > 1 || shape.width % DWORD)
    return NULL;
  return memory_isa_atomic(machine_memory(c->e->context->machine),
                           string_equal(name, "sub_clamp_u32") ? "csub" : name);
}

// What is left over after the dwords takes a short and a byte.
static Lanes perform_in_pieces(State *e, const Event *whole) {
  Lanes loaded[3];
  unsigned count = 0;
  for (unsigned at = 0; at < whole->bytes; count++) {
    Event *piece = arena_copy(e->arena, whole, sizeof *whole);
    unsigned left = whole->bytes - at;
    piece->bytes = left >= 4 ? left / 4 * 4 : MIN(left, 2);
    piece->address = lanes_binary(e, TERM_ADD, whole->address,
                                  lanes_uniform(e, term_const(e->graph, DWORD, at), NULL));
    if (whole->kind == EVENT_STORE)
      piece->data = lanes_slice(e, whole->data, 8 * at, 8 * piece->bytes);
    event_perform(e, piece);
    loaded[count] = piece->loaded;
    at += piece->bytes;
  }
  return whole->kind == EVENT_STORE ? (Lanes){0} : lanes_join(e, loaded, count);
}

static bool step_on_bytes(const Call *c, Event *event, Shape shape) {
  State *e = c->e;
  unsigned width = shape.count * shape.width;
  event->bytes = says(c, "byte") ? 1 : says(c, "short") ? 2 : width / 8;
  if (event->kind == EVENT_ATOMIC && !(event->operation = find_atomic(c, shape)))
    return refuse(c, "has no semantics");
  if (shape.width % 8 || width < 8 * event->bytes ||
      (event->kind == EVENT_ATOMIC && lanes_width(event->data) != strspn(c->layout, "dc") * width))
    return refuse(c, "of this type");
  Lanes loaded = perform_in_pieces(e, event);
  return event->kind == EVENT_STORE ||
         registers_write(
             e, e->instr->operands,
             lanes_extract(e, lanes_extend(e, loaded, width, says(c, "load_s")), 0, shape));
}

static bool make_descriptor(const Call *c) {
  State *e = c->e;
  Place place;
  if (!registers_place(e, e->instr->operands, &place))
    return false;
  if (place.shape.width != DESCRIPTOR)
    return refuse(c, "of this type");
  return step_generic_record(e, machine_find_semantics(e->context->machine, view_is_wide(e)
                                                                                ? "wide descriptor"
                                                                                : "descriptor"));
}

bool step_generic_buffer(State *e, const char *name) {
  const MirInstr *instr = e->instr;
  Call c = {e, .name = name};
  if (!read_name(name, &c))
    return make_descriptor(&c);
  char *operation = arena_strdup(e->arena, c.operation);
  for (char *at = operation; *at; at++)
    *at = (char)(*at == '.' ? '_' : tolower((unsigned char)*at));
  c.operation = operation;
  EventKind kind = says(&c, "load") ? EVENT_LOAD : says(&c, "store") ? EVENT_STORE : EVENT_ATOMIC;
  if (kind == EVENT_ATOMIC && !string_starts_with(operation, "atomic_"))
    return refuse(&c, "has no semantics");
  const char *data = kind == EVENT_LOAD ? "" : says(&c, "cmpswap") ? "dc" : "d";
  c.layout = arena_printf(e->arena, "%s%s", data, c.layout);
  uint32_t defs = mir_def_count(instr);
  bool is_to_local = strchr(c.layout, 'l'),
       has_status = c.is_intrinsic ? kind == EVENT_LOAD && defs == 2 : says(&c, "tfe");
  c.operands = instr->operands + defs + c.is_intrinsic;
  if (defs != (unsigned)(kind != EVENT_STORE && !is_to_local) + (has_status && c.is_intrinsic) ||
      instr->operand_count != defs + c.is_intrinsic + strlen(c.layout))
    return refuse(&c, "with these operands");
  Event *event = event_new(e, kind, false);
  event_read_ordering(e, event);
  if (!view_read_policy(e, event, operand_of(&c, 'a')) || !read_address(&c, event) ||
      !read_data(&c, event))
    return false;
  if (is_to_local)
    return step_to_local(&c, event);
  Place place;
  if (!registers_place(e, defs ? instr->operands : c.operands, &place))
    return false;
  if (!place.shape.width)
    return refuse(&c, "of this type");
  return has_status || says(&c, "format") || operand_of(&c, 'f')
             ? step_on_components(&c, event, place.shape, has_status)
             : step_on_bytes(&c, event, place.shape);
}
