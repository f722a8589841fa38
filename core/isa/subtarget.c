#include "core/isa/subtarget.h"

#include "core/isa/cpus.h"
#include "core/support/text.h"

#include <stdio.h>
#include <string.h>

static bool spells(const char *name, const char *word, size_t length) {
  return *name == *word && strncmp(name, word, length) == 0 && name[length] == '\0';
}

static bool list_contains(const char *list, const char *word, size_t length) {
  while (*list) {
    size_t span = strcspn(list, " ");
    if (span == length && memcmp(list, word, length) == 0)
      return true;
    list += span + (list[span] == ' ');
  }
  return false;
}

static bool feature_bit(const Subtarget *subtarget, size_t index) {
  return subtarget->features[index / 64] >> index % 64 & 1;
}

static void set_feature_bit(Subtarget *subtarget, size_t index, bool on) {
  uint64_t bit = UINT64_C(1) << index % 64;
  subtarget->features[index / 64] = (subtarget->features[index / 64] & ~bit) | (on ? bit : 0);
}

static bool find_attribute(const char *word, size_t length, size_t *index) {
  CpuTables tables = cpu_tables();
  for (*index = 0; *index < tables.feature_count; ++*index) {
    const char *attribute = tables.features[*index].attribute;
    if (attribute && spells(attribute, word, length))
      return true;
  }
  return false;
}

bool subtarget_has_feature(const Subtarget *subtarget, const char *feature) {
  size_t index;
  if (find_attribute(feature, strlen(feature), &index))
    return feature_bit(subtarget, index);
  return strcmp(feature, subtarget->wave_size == 32 ? "wavefrontsize32" : "wavefrontsize64") == 0;
}

static void say_unknown(char *error, const char *what, const Suggestion *suggestion,
                        const char *otherwise) {
  int used = snprintf(error, SUBTARGET_TEXT_SIZE, "unknown %s '%.64s'", what, suggestion->word);
  if (suggestion->best)
    snprintf(error + used, SUBTARGET_TEXT_SIZE - used, "; did you mean '%s'?", suggestion->best);
  else
    snprintf(error + used, SUBTARGET_TEXT_SIZE - used, "; %s", otherwise);
}

// -mcpu and -mattr.

static void derive_true16_mode(Subtarget *subtarget) {
  subtarget->real_true16 =
      subtarget_has_feature(subtarget, "true16") && subtarget_has_feature(subtarget, "real-true16");
}

static Subtarget defaults_of(const char *name, unsigned family) {
  CpuTables tables = cpu_tables();
  Subtarget subtarget = {.cpu = name, .family = family};
  subtarget.generation = cpu_family_generation(family);
  subtarget.wave_size = subtarget.generation >= GFX10 ? 32 : 64;
  for (size_t i = 0; i < tables.feature_count; i++)
    set_feature_bit(&subtarget, i, tables.features[i].families >> family & 1);
  derive_true16_mode(&subtarget);
  return subtarget;
}

static SubtargetStatus choose_cpu(Subtarget *subtarget, const char *name, char *error) {
  CpuTables tables = cpu_tables();
  for (size_t i = 0; i < tables.cpu_count; i++) {
    if (strcmp(tables.cpus[i].name, name) == 0) {
      *subtarget = defaults_of(tables.cpus[i].name, tables.cpus[i].family);
      return SUBTARGET_OK;
    }
  }
  if (list_contains(tables.unmodelled_cpus, name, strlen(name))) {
    snprintf(error, SUBTARGET_TEXT_SIZE, "CPU '%s' is not modelled", name);
    return SUBTARGET_UNMODELLED_CPU;
  }
  Suggestion suggestion = {.word = name};
  for (size_t i = 0; i < tables.cpu_count; i++)
    suggestion_offer(&suggestion, tables.cpus[i].name);
  say_unknown(error, "CPU", &suggestion, "use one of llc's GCN names, such as 'gfx900'");
  return SUBTARGET_UNKNOWN_CPU;
}

typedef struct {
  bool wave32, wave64;
} WaveRequest;

// As in llc, a feature brings those that its instructions are encoded with.
static void add_implied(Subtarget *subtarget, const char *word, size_t length) {
  static const char *const implied[][2] = {
      {"flat-global-insts", "atomic-fadd-rtn-insts atomic-fadd-no-rtn-insts "
                            "atomic-buffer-global-pk-add-f16-no-rtn-insts "
                            "atomic-buffer-global-pk-add-f16-insts atomic-global-pk-add-bf16-inst"},
      {"flat-address-space", "flat-global-insts flat-scratch-insts flat-atomic-fadd-f32-inst "
                             "atomic-fmin-fmax-flat-f32 atomic-fmin-fmax-flat-f64"}};
  for (size_t i = 0, index; i < COUNT_OF(implied); i++)
    if (list_contains(implied[i][1], word, length) &&
        find_attribute(implied[i][0], strlen(implied[i][0]), &index)) {
      set_feature_bit(subtarget, index, true);
      add_implied(subtarget, implied[i][0], strlen(implied[i][0]));
    }
}

static bool apply_attribute(Subtarget *subtarget, WaveRequest *wave, const char *word,
                            size_t length, char *error) {
  CpuTables tables = cpu_tables();
  bool on = *word != '-';
  if (*word == '+' || *word == '-') {
    word++;
    length--;
  }
  size_t index;
  if (spells("wavefrontsize32", word, length)) {
    wave->wave32 = on;
  } else if (spells("wavefrontsize64", word, length)) {
    wave->wave64 = on;
  } else if (find_attribute(word, length, &index)) {
    set_feature_bit(subtarget, index, on);
    if (on)
      add_implied(subtarget, word, length);
  } else if (!list_contains(tables.ignored_attributes, word, length)) {
    char name[SUBTARGET_TEXT_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    Suggestion suggestion = {.word = name};
    suggestion_offer(&suggestion, "wavefrontsize32");
    suggestion_offer(&suggestion, "wavefrontsize64");
    for (size_t i = 0; i < tables.feature_count; i++)
      if (tables.features[i].attribute)
        suggestion_offer(&suggestion, tables.features[i].attribute);
    say_unknown(error, "feature", &suggestion, "-mattr takes llc's names, such as '+real-true16'");
    return false;
  }
  return true;
}

static bool apply_wave_size(Subtarget *subtarget, WaveRequest wave, char *error) {
  if (wave.wave32 && wave.wave64) {
    snprintf(error, SUBTARGET_TEXT_SIZE, "-mattr asks for both wave sizes");
    return false;
  }
  if (wave.wave32 && subtarget->generation < GFX10) {
    snprintf(error, SUBTARGET_TEXT_SIZE, "CPU '%s' has no 32-lane waves", subtarget->cpu);
    return false;
  }
  if (wave.wave64 && subtarget_has_feature(subtarget, "gfx1250-insts")) {
    snprintf(error, SUBTARGET_TEXT_SIZE, "CPU '%s' has no 64-lane waves", subtarget->cpu);
    return false;
  }
  if (wave.wave64)
    subtarget->wave_size = 64;
  return true;
}

SubtargetStatus subtarget_init(Subtarget *subtarget, const char *cpu, const char *attributes,
                               char error[SUBTARGET_TEXT_SIZE]) {
  SubtargetStatus status = choose_cpu(subtarget, cpu, error);
  if (status != SUBTARGET_OK)
    return status;
  WaveRequest wave = {0};
  for (const char *word = attributes ? attributes : ""; *word;) {
    size_t length = strcspn(word, ",");
    if (length && !apply_attribute(subtarget, &wave, word, length, error))
      return SUBTARGET_BAD_ATTRIBUTE;
    word += length + (word[length] == ',');
  }
  derive_true16_mode(subtarget);
  return apply_wave_size(subtarget, wave, error) ? SUBTARGET_OK : SUBTARGET_BAD_ATTRIBUTE;
}

const char *subtarget_default_cpu(const char *triple) {
  return triple && strstr(triple, "amdhsa") ? "generic-hsa" : "generic";
}

// Questions that rules ask.

unsigned subtarget_constant_bus_limit(const Subtarget *subtarget, const char *opcode) {
  static const char *const wide_shifts[] = {"V_LSHLREV_B64", "V_LSHRREV_B64", "V_ASHRREV_I64"};
  if (subtarget->generation < GFX10)
    return 1;
  for (size_t i = 0; opcode && i < COUNT_OF(wide_shifts); i++)
    if (strstr(opcode, wide_shifts[i]))
      return 1;
  return 2;
}

size_t subtarget_inline_floats(const Subtarget *subtarget, unsigned width,
                               uint64_t floats[SUBTARGET_INLINE_FLOATS]) {
  // 0.5 and the step to its doubles 1, 2 and 4; then 1/(2 pi).
  static const struct {
    uint64_t half, step, inverse_two_pi;
  } formats[] = {{0x3800, 0x400, 0x3118},
                 {0x3f000000, 0x800000, 0x3e22f983},
                 {0x3fe0000000000000, 0x10000000000000, 0x3fc45f306dc9c882}};
  size_t count = 0;
  for (uint64_t doublings = 0; doublings < 4; doublings++) {
    uint64_t magnitude = formats[width / 32].half + doublings * formats[width / 32].step;
    floats[count++] = magnitude;
    floats[count++] = magnitude | UINT64_C(1) << (width - 1);
  }
  if (subtarget->generation >= GFX8)
    floats[count++] = formats[width / 32].inverse_two_pi;
  return count;
}

bool subtarget_is_inline_constant(const Subtarget *subtarget, uint64_t bits, unsigned width) {
  uint64_t mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
  if (((bits + 16) & mask) <= 64 + 16)
    return true;
  uint64_t floats[SUBTARGET_INLINE_FLOATS];
  for (size_t i = subtarget_inline_floats(subtarget, width, floats); i-- > 0;)
    if (floats[i] == (bits & mask))
      return true;
  return false;
}

static bool computed_answer(const Subtarget *subtarget, const char *method, const char *argument,
                            int64_t *value) {
  if (strcmp(method, "getGeneration") == 0)
    *value = subtarget->generation;
  else if (strcmp(method, "isWave32") == 0)
    *value = subtarget->wave_size == 32;
  else if (strcmp(method, "isWave64") == 0)
    *value = subtarget->wave_size == 64;
  else if (strcmp(method, "getWavefrontSize") == 0)
    *value = subtarget->wave_size;
  else if (strcmp(method, "getWavefrontSizeLog2") == 0)
    *value = subtarget->wave_size == 32 ? 5 : 6;
  else if (strcmp(method, "useRealTrue16Insts") == 0)
    *value = subtarget->real_true16;
  else if (strcmp(method, "getConstantBusLimit") == 0)
    *value = subtarget_constant_bus_limit(subtarget, argument);
  else if (strcmp(method, "getLDSBankCount") == 0)
    *value = subtarget_has_feature(subtarget, "ldsbankcount16") ? 16 : 32;
  else if (strcmp(method, "d16PreservesUnusedBits") == 0)
    *value = subtarget->generation >= GFX9 && !subtarget_has_feature(subtarget, "sramecc");
  else
    return false;
  return true;
}

bool subtarget_call(const Subtarget *subtarget, const char *method, const char *argument,
                    int64_t *value) {
  if (computed_answer(subtarget, method, argument, value))
    return true;
  CpuTables tables = cpu_tables();
  size_t length = strlen(method);
  for (size_t i = 0; i < tables.feature_count; i++) {
    if (list_contains(tables.features[i].methods, method, length)) {
      *value = feature_bit(subtarget, i);
      return true;
    }
  }
  return false;
}

bool subtarget_named_constant(const char *name, int64_t *value) {
  static const char *const generations[] = {[2] = "R600",
                                            "R700",
                                            "EVERGREEN",
                                            "NORTHERN_ISLANDS",
                                            [GFX6] = "SOUTHERN_ISLANDS",
                                            "SEA_ISLANDS",
                                            "VOLCANIC_ISLANDS",
                                            "GFX9",
                                            "GFX10",
                                            "GFX11",
                                            "GFX12"};
  const char *scope_end = strstr(name, "Subtarget::");
  if (!scope_end)
    return false;
  for (size_t i = 0; i < COUNT_OF(generations); i++) {
    if (generations[i] && strcmp(scope_end + strlen("Subtarget::"), generations[i]) == 0) {
      *value = (int64_t)i;
      return true;
    }
  }
  return false;
}

// Configurations.

static bool family_has(unsigned family, const char *feature) {
  size_t index;
  return find_attribute(feature, strlen(feature), &index) &&
         (cpu_tables().features[index].families >> family & 1);
}

static size_t wave_sizes_of(unsigned family) {
  return 1 + (cpu_family_generation(family) >= GFX10 && !family_has(family, "gfx1250-insts"));
}

static size_t modes_of(unsigned family) {
  return wave_sizes_of(family) * (cpu_family_generation(family) >= GFX11 ? 2 : 1);
}

size_t subtarget_configuration_count(void) {
  size_t count = 0;
  for (unsigned family = 0; family < cpu_family_count(); family++)
    count += modes_of(family);
  return count;
}

Subtarget subtarget_configuration(size_t index) {
  unsigned family = 0;
  while (index >= modes_of(family))
    index -= modes_of(family++);
  const Cpu *cpu = cpu_tables().cpus;
  while (cpu->family != family)
    cpu++;
  Subtarget subtarget = defaults_of(cpu->name, family);
  size_t real_true16;
  if (index % wave_sizes_of(family))
    subtarget.wave_size = 64;
  if (index / wave_sizes_of(family) &&
      find_attribute("real-true16", strlen("real-true16"), &real_true16))
    set_feature_bit(&subtarget, real_true16, !subtarget.real_true16);
  derive_true16_mode(&subtarget);
  return subtarget;
}

static void append_attribute(char *text, bool on, const char *name) {
  size_t used = strlen(text);
  snprintf(text + used, SUBTARGET_TEXT_SIZE - used, "%s%c%s", used ? "," : "", on ? '+' : '-',
           name);
}

void subtarget_attributes(const Subtarget *subtarget, char text[SUBTARGET_TEXT_SIZE]) {
  CpuTables tables = cpu_tables();
  Subtarget defaults = defaults_of(subtarget->cpu, subtarget->family);
  text[0] = '\0';
  if (subtarget->wave_size != defaults.wave_size)
    append_attribute(text, true, "wavefrontsize64");
  for (size_t i = 0; i < tables.feature_count; i++)
    if (feature_bit(subtarget, i) != feature_bit(&defaults, i))
      append_attribute(text, feature_bit(subtarget, i), tables.features[i].attribute);
}

void subtarget_describe(const Subtarget *subtarget, char text[SUBTARGET_TEXT_SIZE]) {
  char attributes[SUBTARGET_TEXT_SIZE];
  subtarget_attributes(subtarget, attributes);
  snprintf(text, SUBTARGET_TEXT_SIZE, "%.32s%s%.220s", subtarget->cpu, *attributes ? " " : "",
           attributes);
}

bool subtarget_equal(const Subtarget *a, const Subtarget *b) {
  return a->family == b->family && a->wave_size == b->wave_size &&
         memcmp(a->features, b->features, sizeof a->features) == 0;
}
