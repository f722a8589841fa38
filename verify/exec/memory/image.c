// The image intrinsics and instructions. An intrinsic is first put as an instruction would have it.
#include "verify/exec/memory/memory.h"

#include <ctype.h>

enum {
  DWORD = 32,
  HALF = 16,
  RESOURCE = 256,
  SAMPLER = 128,
  MOST_ADDRESSES = 16,
  TFE = 1,
  LWE = 2
};

static const char PREFIX[] = "llvm.amdgcn.image.";

// In the order of their encodings.
static const struct {
  const char *name;
  unsigned gradients; // in each direction
  bool is_array;
} dimensions[] = {{"1d", 1, false},     {"2d", 2, false},        {"3d", 3, false},
                  {"cube", 2, true},    {"1darray", 1, true},    {"2darray", 2, true},
                  {"2dmsaa", 2, false}, {"2darraymsaa", 2, true}};

typedef struct {
  State *e;
  ImageOpcode image;
  Event *event;
  const MirOperand *descriptors;
  Lanes address; // poison where nothing reads it
  unsigned dmask;
  unsigned dimension; // before GFX10 the descriptor has it, and this only says if it is an array
  unsigned fails;     // TFE and LWE
  bool unorm, r128, a16, d16;
} Call;

static bool refuse(State *e, const char *name) {
  return state_fail(e, EXECUTION_UNSUPPORTED, "%s is not modelled with these operands", name);
}

static bool is_number(const MirOperand *operand, int64_t most) {
  return operand->kind == MIR_IMM && operand->imm >= 0 && operand->imm <= most;
}

static Components components_of(const Call *c, bool is_register) {
  bool is_unpacked =
      is_register && subtarget_has_feature(c->e->context->subtarget, "unpacked-d16-vmem");
  unsigned width = c->d16 ? HALF : DWORD;
  return (Components){c->image.gathers ? 0xf : c->dmask, width, is_unpacked ? DWORD : width,
                      .has_status = c->fails != 0};
}

static bool perform(Call *c, Components components, Lanes *loaded) {
  State *e = c->e;
  Event *event = c->event;
  Lanes parts[3] = {lanes_freeze(e, c->address)};
  if (!view_read_operand(e, c->descriptors, RESOURCE, &parts[1]) ||
      (c->image.has_sampler && !view_read_operand(e, c->descriptors + 1, SAMPLER, &parts[2])))
    return false;
  event->view.operands = lanes_without_poison(e, lanes_join(e, parts, 2 + c->image.has_sampler));
  if (c->image.derives) {
    event->view.coordinates = c->address;
    event->view.live = e->helpers ? pixel_live_lanes(e, e->wave->starts) : NULL;
  }
  event->promise.is_invariant |= c->image.is_pure;
  event->promise.is_dereferenceable |= c->image.is_pure;
  return view_perform(e, event,
                      arena_printf(e->arena, "%s %u %u %u %d %d %d", c->image.name, c->dimension,
                                   c->image.gathers ? c->dmask : 0, c->fails, c->unorm, c->r128,
                                   c->a16),
                      components, loaded);
}

// ---- Intrinsics

// The name after the prefix is that of the instruction, and then the dimension.
static bool read_name(const char *name, Call *c) {
  if (!string_starts_with(name, PREFIX))
    return false;
  const char *dimension = strrchr(name, '.');
  char upper[sizeof c->image.name];
  size_t length = 0;
  for (name += strlen(PREFIX); name < dimension && length + 1 < sizeof upper; name++) {
    upper[length++] = (char)(*name == '.' ? '_' : toupper((unsigned char)*name));
    if (length == 3 && strncmp(upper, "GET", length) == 0)
      upper[length++] = '_';
  }
  for (c->dimension = 0; c->dimension < COUNT_OF(dimensions); c->dimension++)
    if (string_equal(dimension + 1, dimensions[c->dimension].name))
      return name == dimension && memory_image_operation(upper, length, &c->image);
  return false;
}

static unsigned width_of(State *e, const MirOperand *operand) {
  return operand->kind == MIR_VREG ? mir_type_bits(mir_reg(e->function, operand->reg)->type) : 0;
}

// The offset, the bias and the value to compare with start a dword each, and so do the gradients of
// each direction and the coordinates. The legalizer packs them so, and says in `flags` what it
// found.
static bool pack_address(Call *c, const MirOperand *operands, unsigned count,
                         const MirOperand *flags) {
  State *e = c->e;
  ImageOpcode *image = &c->image;
  unsigned extras = memory_image_has(image, "O") + memory_image_has(image, "B") +
                    memory_image_has(image, "C"),
           gradients = memory_image_has(image, "D") || memory_image_has(image, "CD")
                           ? dimensions[c->dimension].gradients
                           : 0;
  if (count <= extras + 2 * gradients || count > MOST_ADDRESSES)
    return refuse(e, image->name);
  c->a16 = flags ? flags->imm & 1 : width_of(e, &operands[count - 1]) == HALF;
  bool g16 = gradients && (flags ? flags->imm & 2 : width_of(e, &operands[extras]) == HALF),
       has_g16 = subtarget_has_feature(e->context->subtarget, "g16");
  if (gradients && !has_g16 && g16 != c->a16)
    return refuse(e, image->name);
  size_t length = strlen(image->name);
  if (g16 && has_g16)
    snprintf(image->name + length, sizeof image->name - length, "_G16");
  Lanes parts[MOST_ADDRESSES],
      padding = lanes_uniform(e, term_zero(e->graph, HALF), term_bool(e->graph, true));
  unsigned used = 0;
  for (unsigned i = 0, end = 0; i < count; i++) {
    unsigned width = width_of(e, &operands[i]);
    if (flags && used && !width)
      continue;
    if (!width || width % HALF || !view_read_operand(e, &operands[i], width, &parts[used]))
      return refuse(e, image->name);
    bool is_last = i < extras || i + 1 == extras + gradients || i + 1 == extras + 2 * gradients ||
                   i + 1 == count;
    if ((is_last || flags) && (end + width) % DWORD)
      parts[used] = lanes_join(e, (Lanes[]){parts[used], padding}, 2);
    end += lanes_width(parts[used++]);
  }
  c->address = lanes_join(e, parts, used);
  return true;
}

// The legalizer joins the two values of a compare-and-swap.
static bool read_data(Call *c, const MirOperand *operands, unsigned count) {
  Lanes parts[2];
  count -= count == 2 && !width_of(c->e, &operands[1]);
  for (unsigned i = 0; i < count; i++)
    if (!registers_read_typed(c->e, &operands[i], &parts[i]))
      return false;
  if (count)
    c->event->data = lanes_join(c->e, parts, count);
  return true;
}

// Its operands are the data, dmask unless it is an atomic, the address, the resource, the sampler
// with unorm, TFE and LWE, and the cache policy. Once it is legalized, flags follow them, and its
// data and its result are the instruction's registers.
static bool step_intrinsic(Call *c, const char *name) {
  State *e = c->e;
  const MirInstr *instr = e->instr;
  EventKind kind = c->event->kind;
  bool is_atomic = kind == EVENT_ATOMIC, is_legal = string_starts_with(instr->opcode, "G_AMDGPU_");
  uint32_t defs = mir_def_count(instr), count = instr->operand_count - is_legal,
           data_count = (kind != EVENT_LOAD) + memory_image_has(&c->image, "CMPSWAP"),
           first = defs + 1 + data_count + !is_atomic, tail = c->image.has_sampler ? 5 : 3;
  const MirOperand *data = instr->operands + defs + 1, *end = instr->operands + count;
  if (count <= first + tail || !is_number(end - 2, kind == EVENT_LOAD ? TFE | LWE : 0) ||
      (!is_atomic && !is_number(data + data_count, 0xf)) || (is_legal && !is_number(end, 3)) ||
      (c->image.has_sampler && end[-3].kind != MIR_IMM) || width_of(e, end - tail) != RESOURCE)
    return refuse(e, name);
  c->descriptors = end - tail;
  c->fails = (unsigned)end[-2].imm;
  c->unorm = !c->image.has_sampler || end[-3].imm;
  // From GFX12 only what samples can warn of a level of detail.
  if (e->context->subtarget->generation >= GFX12 && c->fails == (TFE | LWE) &&
      !c->image.has_sampler && !c->image.gathers)
    c->fails = TFE;
  Place place;
  if (defs != (unsigned)(kind != EVENT_STORE) + (c->fails && !is_legal) ||
      !registers_place(e, defs ? instr->operands : data, &place))
    return refuse(e, name);
  unsigned width = place.shape.count * place.shape.width, dwords = data_count * width / DWORD;
  c->d16 =
      is_legal ? string_ends_with(instr->opcode, "_D16") : !is_atomic && place.shape.width == HALF;
  c->dmask = is_atomic ? (1U << dwords % 8) - 1 : (unsigned)data[data_count].imm;
  if ((is_atomic ? dwords > 4 : place.shape.width != DWORD && place.shape.width != HALF) ||
      (data_count && !c->dmask))
    return refuse(e, name);
  Components components = components_of(c, is_legal);
  Lanes loaded = {0};
  if (!read_data(c, data, data_count) || !view_read_policy(e, c->event, end - 1) ||
      !pack_address(c, instr->operands + first, count - tail - first, is_legal ? end : NULL))
    return false;
  if (e->context->subtarget->generation < GFX10)
    c->dimension = dimensions[c->dimension].is_array;
  if ((components.mask || c->fails) && !perform(c, components, &loaded))
    return false;
  if (!is_legal || !loaded.lanes)
    return !defs || view_write_results(e, components, loaded);
  loaded = lanes_resize(e, loaded, width, HOME_VECTOR);
  return !defs || registers_write(e, instr->operands, lanes_extract(e, loaded, 0, place.shape));
}

// ---- Instructions

// One that the encoding lacks has the value `absent`.
static int64_t modifier(const Call *c, const char *name, int64_t absent) {
  int index = memory_operand_index(&c->image.modifiers, name);
  return index < 0 ? absent : c->descriptors[1 + c->image.has_sampler + index].imm;
}

static bool read_address(Call *c, Lanes *address) {
  Lanes parts[MOST_ADDRESSES];
  unsigned count = c->image.address_count;
  for (unsigned i = 0; i < count; i++)
    if (!memory_read_operand(c->e, c->descriptors - count + i,
                             DWORD * (i + 1 < count ? 1 : c->image.address_dwords - i), &parts[i]))
      return false;
  *address = lanes_without_poison(c->e, lanes_join(c->e, parts, count));
  return true;
}

static bool read_modifiers(Call *c) {
  const Subtarget *subtarget = c->e->context->subtarget;
  for (unsigned i = 0; i < c->image.modifiers.count; i++) {
    const MirOperand *operand = &c->descriptors[1 + c->image.has_sampler + i];
    const char *name = c->image.modifiers.names[i];
    bool is_flag = strcmp(name, "dmask") && strcmp(name, "dim") && strcmp(name, "cpol");
    if (operand->kind != MIR_IMM || (is_flag && (operand->imm < -1 || operand->imm > 1)))
      return false;
  }
  c->dmask = (unsigned)modifier(c, "dmask", 0);
  c->dimension = (unsigned)modifier(c, "dim", modifier(c, "da", 0) & 1);
  c->fails = (modifier(c, "tfe", 0) & 1) * TFE | (modifier(c, "lwe", 0) & 1) * LWE;
  c->unorm = modifier(c, "unorm", 1) & 1;
  c->d16 = modifier(c, "d16", 0) & 1;
  bool r128 = modifier(c, "r128", 0) & 1, is_shared = subtarget_has_feature(subtarget, "r128-a16");
  c->r128 = r128 && !is_shared;
  c->a16 = is_shared ? r128 : modifier(c, "a16", 0) & 1;
  return c->dmask <= 0xf && (c->dmask || c->image.gathers) &&
         (c->event->kind == EVENT_LOAD || !c->fails) &&
         (c->event->kind != EVENT_ATOMIC || (modifier(c, "cpol", 0) & 1) == c->image.has_result);
}

static bool step_instruction(Call *c) {
  State *e = c->e;
  const MirInstr *instr = e->instr;
  const ImageOpcode *image = &c->image;
  Event *event = c->event;
  uint32_t first = image->has_result + (event->kind != EVENT_LOAD) + image->address_count;
  if (!memory_check_instr(e, image->has_result))
    return false;
  c->descriptors = instr->operands + first;
  if (mir_explicit_count(instr) != first + 1 + image->has_sampler + image->modifiers.count ||
      !read_modifiers(c))
    return refuse(e, instr->opcode);
  Components components = components_of(c, true);
  unsigned width = (unsigned)__builtin_popcount(components.mask) * components.stride;
  Place place;
  if (!registers_place(e, instr->operands, &place) ||
      place.width < width + components.has_status * DWORD)
    return refuse(e, instr->opcode);
  MirOperand policy = mir_imm(modifier(c, "cpol", 0));
  if (!view_read_policy(e, event, &policy) || !read_address(c, &c->address) ||
      (event->kind != EVENT_LOAD &&
       !memory_read_operand(e, instr->operands + image->has_result, width, &event->data)))
    return false;
  if (image->derives && !e->wave->state) {
    Predicate when = e->when;
    state_enter(e, predicate_all_lanes(e->wave, when));
    read_address(c, &event->view.everywhere);
    state_enter(e, when);
  }
  Lanes loaded;
  if (!perform(c, components, &loaded))
    return false;
  if (memory_image_has(image, "CMPSWAP"))
    loaded = lanes_slice(e, loaded, 0, width / 2);
  return !image->has_result || registers_write(e, instr->operands,
                                               lanes_resize(e, lanes_without_poison(e, loaded),
                                                            place.width, HOME_VECTOR));
}

bool image_is_access(const char *name) {
  Call c;
  return read_name(name, &c) || memory_image_opcode(name, &c.image);
}

bool step_image(State *e, const char *name) {
  Call c = {.e = e};
  bool is_intrinsic = read_name(name, &c);
  if (!is_intrinsic)
    memory_image_opcode(name, &c.image);
  c.event = event_new(e, c.image.kind, false);
  event_read_ordering(e, c.event);
  return is_intrinsic ? step_intrinsic(&c, name) : step_instruction(&c);
}
