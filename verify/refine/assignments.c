// Reads the state of a wave from assignments such as `$vgpr0=1,2` and `global[0x1000:4]=7`.
#include "verify/refine/memory/accesses.h"

#include <ctype.h>
#include <glib.h>
#include <gmp.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Arena *arena;
  TermGraph *graph;
  WaveState state;
  unsigned wave_size;
  const char *text; // the assignment being read
  Text *error;
} Assigner;

static bool reject(Assigner *assigner, const char *cause) {
  text_printf(assigner->error, "cannot read '%s': %s", assigner->text, cause);
  return false;
}

// Decimal, or hexadecimal after 0x, or binary after 0b; negative values in two's complement.
static bool read_number(Assigner *assigner, const char *text, unsigned width, mpz_t value) {
  bool negative = *text == '-';
  text += negative;
  int base = text[0] != '0' ? 10 : tolower(text[1]) == 'x' ? 16 : tolower(text[1]) == 'b' ? 2 : 10;
  text += base == 10 ? 0 : 2;
  if (!*text || text[strspn(text, "0123456789abcdefABCDEF")] || mpz_set_str(value, text, base))
    return reject(assigner, "a value must be a decimal, 0x or 0b number");
  if (negative && mpz_sgn(value)) {
    mpz_sub_ui(value, value, 1);
    width--;
  } else {
    negative = false;
  }
  if (mpz_sgn(value) && mpz_sizeinbase(value, 2) > width)
    return reject(assigner, "the value does not fit its place");
  if (negative)
    mpz_com(value, value);
  return true;
}

// Sets the lanes from `first` up to `end`.
static bool assign(Assigner *assigner, PhysRegister reg, const char *number, unsigned first,
                   unsigned end) {
  mpz_t value;
  mpz_init(value);
  bool read = read_number(assigner, number, reg.width, value);
  for (unsigned bit = 0; read && bit < reg.width; bit++) {
    unsigned at = reg.offset + bit;
    RegisterValue *slot =
        wave_state_register(assigner->arena, &assigner->state, reg.kind, reg.first + at / 32);
    for (unsigned lane = first; lane < end; lane++)
      slot->lanes[lane] = (slot->lanes[lane] & ~(1U << at % 32)) | (uint32_t)mpz_tstbit(value, bit)
                                                                       << at % 32;
  }
  mpz_clear(value);
  return read;
}

static bool assign_memory(Assigner *assigner, ByteAddress at, unsigned count, const char *number) {
  TermGraph *graph = assigner->graph;
  if (!assigner->state.memory)
    assigner->state.memory = ARENA_NEW(assigner->arena, MemoryImage);
  mpz_t value;
  mpz_init(value);
  bool read = read_number(assigner, number, 8 * count, value);
  const Term *bits = term_const_mpz(graph, 8 * count, value);
  mpz_clear(value);
  for (unsigned i = 0; i < count; i++, at.address++)
    memory_byte(assigner->arena, &assigner->state.memory->bytes, at)->value =
        (Element){term_slice(graph, bits, 8 * i, 8), term_bool(graph, false)};
  return read;
}

static bool place_object(Assigner *assigner, const char *name, const char *number) {
  mpz_t value;
  mpz_init(value);
  bool read = read_number(assigner, number, 32, value);
  Placement placement = {.number = mpz_get_si(value)};
  mpz_clear(value);
  map_put(assigner->arena, &assigner->state.placements, name,
          arena_copy(assigner->arena, &placement, sizeof placement));
  return read;
}

static bool read_assignment(Assigner *assigner) {
  char *name = arena_strdup(assigner->arena, assigner->text + (assigner->text[0] == '$'));
  char *values = strchr(name, '=');
  if (!values)
    return reject(assigner, "expected $REGISTER=VALUE");
  *values++ = '\0';
  if (g_regex_match_simple("^%stack\\.(0|[1-9][0-9]*)$", name, 0, 0))
    return place_object(assigner, name, values);
  ByteAddress at;
  unsigned count;
  if (memory_read_place(name, &at, &count))
    return assign_memory(assigner, at, count, values);
  char *index = strchr(name, '[');
  if (index)
    *index++ = '\0';
  PhysRegister reg;
  if (!amdgpu_physical_register(name, &reg))
    return reject(assigner, index && !strchr(assigner->text, '$')
                                ? "there is no such register or place in memory"
                            : *name
                                ? "there is no such register"
                                : "no register is named; quote the argument, or the shell takes "
                                  "$vgpr0 for a variable");
  if (!index && !strchr(values, ','))
    return assign(assigner, reg, values, 0, assigner->wave_size);
  if (!wave_is_per_lane(reg.kind))
    return reject(assigner, "a scalar register has one value for all lanes");
  char *rest = NULL;
  unsigned long lane = index ? strtoul(index, &rest, 10) : 0;
  if (index && (!isdigit((unsigned char)*index) || !string_equal(rest, "]")))
    return reject(assigner, "expected a lane's number in brackets");
  for (const char *number; (number = strsep(&values, ",")); lane++) {
    if (lane >= assigner->wave_size)
      return reject(assigner, "the wave has no such lane");
    if (!assign(assigner, reg, number, lane, lane + 1))
      return false;
  }
  return true;
}

bool assignments_read(Refiner *refiner, unsigned wave_size, const char *const *texts, size_t count,
                      WaveState *state, Text *error) {
  Assigner assigner = {&refiner->arena, refiner->graph, .wave_size = wave_size, .error = error};
  wave_state_register(assigner.arena, &assigner.state, PHYS_EXEC, 0)->lanes[0] = 1;
  for (size_t i = 0; i < count; i++) {
    assigner.text = texts[i];
    if (!read_assignment(&assigner))
      return false;
  }
  *state = assigner.state;
  for (unsigned dword = 0; dword < wave_size / 32; dword++)
    state->exec |= (uint64_t)wave_state_register(assigner.arena, state, PHYS_EXEC, dword)->lanes[0]
                   << 32 * dword;
  if (!state->exec)
    text_append(error, "$exec must have a lane of the wave active");
  return state->exec;
}
