// A counterexample in the terms of the user's IR: arguments for registers, and places from
// pointers for addresses.
#include "cli/commands/check_function.h"

#include "cli/report/ir_value.h"
#include "cli/report/result_line.h"
#include "core/isa/registers.h"

enum { MOST_BYTES = 4096, MOST_LANES = 64, NEAR_POINTER = 1 << 20 };

typedef struct {
  const char *name;
  uint64_t address;
  bool is_wide; // Else it points into LDS or scratch.
} Pointer;

typedef struct {
  Arena arena;
  const Subject *subject;
  const IrFunction *ir; // As the user wrote it.
  const json_t *found;  // The counterexample in the machine's terms.
  uint64_t exec;
  Map bytes; // A byte's place, as text -> its value + 3.
  VEC(Pointer) pointers;
  Text text;
} Explanation;

// "global[0x100:4]".
typedef struct {
  char space[16];
  uint64_t address;
  unsigned count;
  const char *rest;
} Place;

static bool read_place(const char *name, Place *place) {
  size_t length = strcspn(name, "[");
  if (*name == '$' || length >= sizeof place->space || !string_starts_with(name + length, "[0x"))
    return false;
  g_strlcpy(place->space, name, length + 1);
  char *end;
  place->address = strtoull(name + length + 1, &end, 16);
  place->count = *end == ':' ? (unsigned)strtoul(end + 1, &end, 10) : 4;
  place->rest = end + 1;
  return *end == ']' && place->count && place->count <= MOST_BYTES;
}

// ---- The inputs, byte by byte

static const char *register_key(Explanation *why, PhysRegister reg, unsigned byte, int lane) {
  return arena_printf(&why->arena, "%d %u %d", reg.kind, 4 * reg.first + byte, lane);
}

static const char *memory_key(Explanation *why, const char *space, uint64_t address) {
  return arena_printf(&why->arena, "%s %llx", space, (unsigned long long)address);
}

static ShownByte byte_at(const Explanation *why, const char *key) {
  uintptr_t entry = (uintptr_t)map_get(&why->bytes, key);
  return (ShownByte)(entry ? (int)entry - 3 : BYTE_ANY);
}

static void index_input(Explanation *why, const char *name, const char *value) {
  ShownByte bytes[MOST_BYTES];
  const char *lane = strchr(name, '[');
  PhysRegister reg;
  Place place;
  bool is_memory = read_place(name, &place);
  if (!is_memory &&
      (*name != '$' || !amdgpu_physical_register(
                           arena_strndup(&why->arena, name + 1, strcspn(name + 1, "[")), &reg)))
    return;
  unsigned count = is_memory ? place.count : reg.width / 8;
  ir_value_read(value, bytes, count);
  for (unsigned i = 0; i < count; i++)
    map_put(&why->arena, &why->bytes,
            is_memory ? memory_key(why, place.space, place.address + i)
                      : register_key(why, reg, i, lane ? (int)strtol(lane + 1, NULL, 10) : -1),
            int_to_ptr((uintptr_t)bytes[i] + 3));
}

static void read_register(Explanation *why, const char *name, unsigned first, int lane,
                          ShownByte *bytes, size_t count) {
  PhysRegister reg;
  bool is_known = name && amdgpu_physical_register(name + (*name == '$'), &reg);
  for (unsigned i = 0; i < count; i++) {
    const char *own = is_known ? register_key(why, reg, first + i, lane) : NULL;
    bytes[i] = (ShownByte)(!own ? BYTE_ANY
                                : byte_at(why, map_get(&why->bytes, own)
                                                   ? own
                                                   : register_key(why, reg, first + i, -1)));
  }
}

static bool number_of(const ShownByte *bytes, size_t count, uint64_t *number) {
  bool is_known = true;
  for (*number = 0; count-- > 0; is_known &= bytes[count] >= 0)
    *number = *number << 8 | (uint8_t)bytes[count];
  return is_known;
}

static const char *abi_register(const Explanation *why, const char *name, const char *field) {
  g_autofree char *path = g_strdup_printf("argumentInfo.%s.%s", name, field);
  return map_get(&why->subject->source->machine_info, path);
}

static bool find_kernarg_segment(Explanation *why, uint64_t *address) {
  ShownByte bytes[8];
  read_register(why, abi_register(why, "kernargSegmentPtr", "reg"), 0, -1, bytes, 8);
  return why->ir->is_kernel && number_of(bytes, 8, address);
}

// ---- Arguments

// Each scalar takes whole registers, except that from GFX8 on a vector packs 16-bit elements.
static void gather(Explanation *why, const IrType *type, StringVec *registers, int lane,
                   ShownByte *bytes) {
  bool is_packed = type->kind == IR_VECTOR && type->element->bits == 16 &&
                   why->subject->subtarget.generation >= GFX8;
  if (type->kind == IR_VECTOR && type->element->bits != 8 * type->element->size)
    return;
  uint64_t count = is_packed ? 0 : type->element ? type->count : type->fields.count, offset = 0;
  for (uint64_t i = 0; i < count; i++) {
    const IrType *part = type->element ? type->element : type->fields.items[i];
    offset += type->is_packed ? 0 : -offset % part->alignment;
    gather(why, part, registers, lane, bytes + offset);
    offset += part->size;
  }
  uint64_t size = is_packed ? 2 * type->count : (type->bits + 7) / 8;
  for (; !count && offset < size && registers->count; offset += 4, registers->count--)
    read_register(why, *registers->items++, 0, lane, bytes + offset, MIN(size - offset, 4));
}

static const char *argument_value(Explanation *why, uint32_t index, int lane) {
  const IrArgument *argument = &why->ir->arguments.items[index];
  const IrArgument *translated = &why->subject->source->ir->arguments.items[index];
  const IrType *type = argument->byref ? argument->byref : argument->type;
  ShownByte bytes[MOST_BYTES];
  if (type->size > MOST_BYTES)
    return "...";
  ir_value_read("", bytes, type->size);
  uint64_t address;
  if (find_kernarg_segment(why, &address))
    for (uint64_t i = 0; i < type->size; i++)
      bytes[i] = byte_at(why, memory_key(why, "global", address + translated->kernarg_offset + i));
  else
    gather(why, type, &(StringVec[]){translated->registers}[0], lane, bytes);
  if (type->kind == IR_POINTER && type->size <= 8 && number_of(bytes, type->size, &address) &&
      lane == __builtin_ctzll(why->exec))
    VEC_PUSH(&why->arena, &why->pointers, (Pointer){argument->name, address, type->size == 8});
  Text text = {0};
  ir_value_print(&text, type, bytes);
  return text_finish(&text, &why->arena);
}

static const char *const ids[][2] = {
    {"workItemIDX", "workitem.id.x"},   {"workItemIDY", "workitem.id.y"},
    {"workItemIDZ", "workitem.id.z"},   {"workGroupIDX", "workgroup.id.x"},
    {"workGroupIDY", "workgroup.id.y"}, {"workGroupIDZ", "workgroup.id.z"}};

static const char *id_value(Explanation *why, uint32_t index, int lane) {
  ShownByte bytes[4];
  const char *field = abi_register(why, ids[index][0], "mask");
  uint64_t mask = field ? strtoull(field, NULL, 0) : 0, id;
  mask = mask ? mask : UINT32_MAX;
  read_register(why, abi_register(why, ids[index][0], "reg"), 0, lane, bytes, 4);
  return number_of(bytes, 4, &id)
             ? arena_printf(&why->arena, "%u", (unsigned)((id & mask) >> __builtin_ctzll(mask)))
             : "any";
}

// One value if the active lanes agree.
static const char *in_each_lane(Explanation *why, uint32_t index,
                                const char *(*value_in)(Explanation *, uint32_t, int)) {
  Text each = {0};
  const char *first = NULL;
  bool alike = true;
  for (int lane = 0; lane < MOST_LANES; lane++) {
    if (!(why->exec >> lane & 1))
      continue;
    const char *value = value_in(why, index, lane);
    text_printf(&each, "%s%s in lane %d", first ? "; " : "", value, lane);
    first = first ? first : value;
    alike &= string_equal(first, value);
  }
  const char *all = text_finish(&each, &why->arena);
  return alike ? first : all;
}

static bool body_mentions(const Explanation *why, const char *text) {
  return g_strstr_len(why->ir->body, why->ir->end - why->ir->body, text);
}

static json_t *explain_arguments(Explanation *why) {
  json_t *arguments = json_object();
  text_append(&why->text, "Arguments");
  if (why->exec != 1)
    text_printf(&why->text, " (the active lanes are 0x%llx)", (unsigned long long)why->exec);
  text_append(&why->text, ":\n");
  for (uint32_t i = 0; i < why->ir->arguments.count; i++) {
    const IrArgument *argument = &why->ir->arguments.items[i];
    const char *name = arena_printf(&why->arena, "%%%s", argument->name);
    const char *value = in_each_lane(why, i, argument_value);
    text_printf(&why->text, "  %s %s = %s\n",
                (argument->byref ? argument->byref : argument->type)->text, name, value);
    json_object_set_new_nocheck(arguments, g_utf8_validate(name, -1, NULL) ? name : "%?",
                                json_text(value));
  }
  for (uint32_t i = 0; i < COUNT_OF(ids); i++) {
    const char *value = body_mentions(why, ids[i][1]) ? in_each_lane(why, i, id_value) : "any";
    if (string_equal(value, "any"))
      continue;
    text_printf(&why->text, "  %s = %s\n", ids[i][1], value);
    json_object_set_new(arguments, ids[i][1], json_text(value));
  }
  text_append(&why->text, json_object_size(arguments) ? "" : "  none\n");
  return arguments;
}

// ---- Memory and the result

static const char *place_name(Explanation *why, const Place *place) {
  const Pointer *base = NULL;
  VEC_EACH (pointer, &why->pointers)
    if (pointer->is_wide == string_equal(place->space, "global") &&
        place->address - pointer->address < (base ? place->address - base->address : NEAR_POINTER))
      base = pointer;
  unsigned long long offset = place->address - (base ? base->address : 0);
  const char *where = !base ? arena_printf(&why->arena, "%s address 0x%llx", place->space, offset)
                      : offset ? arena_printf(&why->arena, "%%%s + %llu", base->name, offset)
                               : arena_printf(&why->arena, "%%%s", base->name);
  return arena_printf(&why->arena, "the %u byte%s at %s%s", place->count,
                      place->count == 1 ? "" : "s", where, place->rest);
}

static const char *as_type(Explanation *why, const IrType *type, const char *value, size_t size) {
  ShownByte bytes[MOST_BYTES];
  Text text = {0};
  ir_value_read(value, bytes, MAX(size, type->size));
  ir_value_print(&text, type, bytes);
  return text_finish(&text, &why->arena);
}

// Memory has no types, but a function that accesses floats of one size is likely to mean those.
static const char *memory_value(Explanation *why, const Place *place, const char *value) {
  static const IrType floats[] = {{IR_FLOAT, "double", .bits = 64, .size = 8, .alignment = 8},
                                  {IR_FLOAT, "float", .bits = 32, .size = 4, .alignment = 4},
                                  {IR_FLOAT, "half", .bits = 16, .size = 2, .alignment = 2}};
  for (const IrType *type = floats; type < floats + COUNT_OF(floats); type++) {
    const char *access = arena_printf(&why->arena, "(load|store) (<\\d+ x )?%s\\b", type->text);
    const char *body = arena_strndup(&why->arena, why->ir->body, why->ir->end - why->ir->body);
    IrType vector = {IR_VECTOR, .element = type, .count = place->count / type->size};
    if (place->count % type->size == 0 && g_regex_match_simple(access, body, G_REGEX_RAW, 0))
      return arena_printf(&why->arena, "%s (as %s, %s)", value, type->text,
                          as_type(why, vector.count > 1 ? &vector : type, value, place->count));
  }
  return value;
}

static json_t *explain_memory(Explanation *why) {
  json_t *memory = json_object(), *value;
  const IrFunction *translated = why->subject->source->ir;
  uint64_t kernargs, size = 0;
  if (find_kernarg_segment(why, &kernargs) && translated->arguments.count)
    size = VEC_LAST(&translated->arguments).kernarg_offset +
           VEC_LAST(&translated->arguments).kernarg_size;
  const char *key;
  json_object_foreach(json_object_get(why->found, "inputs"), key, value) {
    Place place;
    if (!read_place(key, &place) || (size && place.address - kernargs < size))
      continue;
    const char *name = place_name(why, &place);
    const char *shown = memory_value(why, &place, json_string_value(value));
    text_printf(&why->text, "%s  %s = %s\n", json_object_size(memory) ? "" : "Memory:\n", name,
                shown);
    json_object_set_new(memory, name, json_text(shown));
  }
  return memory;
}

// What differs, with the value that it should have and the one that it has.
typedef struct {
  const char *what, *expected, *actual;
} Difference;

// A result comes back in the registers that the return names, low part first.
static bool find_result_part(const Explanation *why, const char *name, unsigned *part) {
  VEC_EACH (block, &why->subject->source->blocks) {
    const MirInstr *last = (*block)->last;
    for (*part = 0;
         last && string_starts_with(last->opcode, "SI_RETURN") && *part < last->operand_count;
         ++*part)
      if (last->operands[*part].kind == MIR_PHYSREG &&
          string_equal(last->operands[*part].name, name + 1))
        return true;
  }
  return false;
}

// Where bits are unspecified, one of the values that they allow.
static const char *example_of(Explanation *why, const char *key) {
  const char *value = line_text(why->found, key);
  const char *example = line_text(why->found, arena_printf(&why->arena, "%s_example", key));
  return *example && !strstr(value, "poison") ? example : value;
}

static Difference explain_difference(Explanation *why) {
  static const IrType dword = {IR_POINTER, "", .bits = 32, .size = 4, .alignment = 4};
  Difference difference = {line_text(why->found, "observed"), example_of(why, "expected"),
                           example_of(why, "got")};
  Place place;
  unsigned part;
  if (read_place(difference.what, &place))
    return (Difference){place_name(why, &place), memory_value(why, &place, difference.expected),
                        memory_value(why, &place, difference.actual)};
  if (*difference.what != '$' || !find_result_part(why, difference.what, &part))
    return (Difference){0};
  const IrType *type = why->ir->return_type, *element = type->element;
  bool is_whole = type->size <= 4 && type->kind != IR_STRUCT && type->kind != IR_ARRAY &&
                  (!element || (element->bits == 16 && why->subject->subtarget.generation >= GFX8));
  bool is_element = type->kind == IR_VECTOR && element->size <= 4 && element->bits != 16;
  const char *what =
      arena_printf(&why->arena, "%s %u of the result", is_element ? "element" : "dword", part);
  if (is_whole || type->bits == 64)
    what = is_whole ? "the result" : part ? "the result's high half" : "the result's low half";
  // One of two packed elements may be poison, and the other wrong.
  IrType pair = {IR_VECTOR, .element = element, .count = 2, .size = 4};
  bool is_pair = element && element->bits == 16 && strstr(difference.expected, "poison");
  type = is_whole ? type : is_element ? element : is_pair ? &pair : &dword;
  const char *expected = as_type(why, type, difference.expected, 4);
  const char *actual = as_type(why, type, difference.actual, 4);
  // Then it is the extension of a narrow result that is wrong.
  bool is_register = string_equal(expected, actual);
  return (Difference){what, is_register ? difference.expected : expected,
                      is_register ? difference.actual : actual};
}

static void set_text(json_t *object, const char *key, const char *text) {
  json_object_set_new(object, key, json_text(text));
}

static void explain_inputs(Explanation *why, json_t *counterexample, Text *reason) {
  const json_t *inputs = json_object_get(why->found, "inputs"),
               *lane = json_object_get(why->found, "lane");
  const char *key;
  json_t *value;
  json_object_foreach((json_t *)inputs, key, value) index_input(why, key, json_string_value(value));
  why->exec = MAX(strtoull(line_text(inputs, "$exec"), NULL, 0), 1);
  json_object_set_new(counterexample, "arguments", explain_arguments(why));
  json_object_set_new(counterexample, "memory", explain_memory(why));
  Difference difference = explain_difference(why);
  if (!difference.what)
    return;
  if (why->exec & (why->exec - 1) && lane && strstr(difference.what, "result"))
    difference.what =
        arena_printf(&why->arena, "%s in lane %d", difference.what, (int)json_integer_value(lane));
  text_printf(reason, "%s should be %s, not %s", difference.what, difference.expected,
              difference.actual);
  text_printf(&why->text, "%c%s:\n  expected %s\n  actual   %s\n",
              g_ascii_toupper(*difference.what), difference.what + 1, difference.expected,
              difference.actual);
  json_object_set_new(counterexample, "result",
                      json_pack("{so so so}", "of", json_text(difference.what), "expected",
                                json_text(difference.expected), "actual",
                                json_text(difference.actual)));
}

Result check_explain(const Subject *subject, const Result *refutation, Blame blame) {
  const CheckFile *file = subject->batch->file;
  Explanation why = {.subject = subject,
                     .ir = map_get(&file->facts->functions, subject->source->name),
                     .found = refutation->counterexample};
  Result result = {.counterexample = why.found ? json_deep_copy(why.found) : json_object(),
                   .extra = json_deep_copy(refutation->extra)};
  Text reason = {0}, command = {0};
  const IrFunction *translated = subject->source->ir;
  if (why.ir && translated && translated->arguments.count >= why.ir->arguments.count &&
      json_object_get(why.found, "inputs"))
    explain_inputs(&why, result.counterexample, &reason);
  text_append(&reason, reason.length ? "" : refutation->reason);
  if (blame.pass && blame.undecided_from)
    text_printf(&reason, "; wrong after %s, and undecided from %s on", blame.pass,
                blame.undecided_from);
  else if (blame.pass)
    text_printf(&reason, "; first wrong after %s", blame.pass);
  result_set(&result, VERDICT_REFUTED, "%s", reason.bytes);
  if (blame.pass)
    result_add(&result, "pass", json_text(blame.pass));
  if (blame.undecided_from)
    result_add(&result, "undecided_from", json_text(blame.undecided_from));
  pipeline_print_command(&command, &subject->batch->configuration->llc, file->path);
  text_printf(&why.text, "To see the code:\n  %s\n\nIn the machine's terms:\n%s", command.bytes,
              line_text(why.found, "text"));
  set_text(result.counterexample, "compile_command", command.bytes);
  set_text(result.counterexample, "text", why.text.bytes);
  text_free(&reason);
  text_free(&command);
  text_free(&why.text);
  arena_free(&why.arena);
  return result;
}
