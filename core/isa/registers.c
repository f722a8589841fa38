#include "core/isa/registers.h"

#include "core/support/text.h"

#include <stdio.h>
#include <string.h>

enum { MAX_TUPLE_DWORDS = 32 };

// Each of these moves `*text` past what it accepts.

static bool take_word(const char **text, const char *word) {
  const char *at = *text;
  for (; *word; word++, at++)
    if (*at != *word && (*at < 'A' || *at > 'Z' || *at - 'A' + 'a' != *word))
      return false;
  *text = at;
  return true;
}

static bool take_number(const char **text, unsigned *number) {
  const char *start = *text;
  for (*number = 0; **text >= '0' && **text <= '9' && *number < 100000; ++*text)
    *number = *number * 10 + (unsigned)(**text - '0');
  return *text != start && (*start != '0' || *text == start + 1);
}

// A run of consecutive numbers after a stem: "sub2_sub3", "vgpr4_vgpr5_vgpr6".
static bool take_run(const char **text, const char *stem, unsigned *first, unsigned *count) {
  const char *at = *text;
  if (!take_word(&at, stem) || !take_number(&at, first))
    return false;
  unsigned next;
  for (*count = 1, *text = at; take_word(&at, "_") && take_word(&at, stem) &&
                               take_number(&at, &next) && next == *first + *count;
       *text = at)
    ++*count;
  return *count <= MAX_TUPLE_DWORDS;
}

// What may end the name of a dword: nothing, or one of its halves.
static bool finish_with_half(const char *text, unsigned *offset, unsigned *width) {
  *offset = 0;
  if (*text == '\0')
    return true;
  if (*width != 32 || (strcmp(text, "_lo16") != 0 && strcmp(text, "_hi16") != 0))
    return false;
  *offset = text[1] == 'h' ? 16 : 0;
  *width = 16;
  return true;
}

static bool numbered_register(const char *name, PhysRegister *reg) {
  static const struct {
    const char *stem;
    PhysKind kind;
    unsigned size;
  } files[] = {{"vgpr", PHYS_VGPR, 1024},
               {"sgpr", PHYS_SGPR, 106},
               {"agpr", PHYS_AGPR, 256},
               {"ttmp", PHYS_TTMP, 16}};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    unsigned count;
    if (*name != *files[i].stem || !take_run(&name, files[i].stem, &reg->first, &count))
      continue;
    reg->kind = files[i].kind;
    reg->width = 32 * count;
    return reg->first + count <= files[i].size && finish_with_half(name, &reg->offset, &reg->width);
  }
  return false;
}

bool amdgpu_physical_register(const char *name, PhysRegister *reg) {
  static const struct {
    const char *name;
    PhysKind kind;
    unsigned first, width;
  } named[] = {
      {"exec", PHYS_EXEC, 0, 64},
      {"scc", PHYS_SCC, 0, 1},
      {"vcc", PHYS_VCC, 0, 64},
      {"mode", PHYS_MODE, 0, 32},
      {"m0", PHYS_M0, 0, 32},
      {"sgpr_null", PHYS_NULL, 0, 32},
      {"sgpr_null_hi", PHYS_NULL, 1, 32},
      {"sgpr_null64", PHYS_NULL, 0, 64},
      {"sgpr_null128", PHYS_NULL, 0, 128},
      {"sgpr_null256", PHYS_NULL, 0, 256},
      {"flat_scr", PHYS_SPECIAL, 0, 64},
      {"xnack_mask", PHYS_SPECIAL, 2, 64},
      {"tba", PHYS_SPECIAL, 4, 64},
      {"tma", PHYS_SPECIAL, 6, 64},
      {"src_shared_base", PHYS_SPECIAL, 8, 64},
      {"src_shared_limit", PHYS_SPECIAL, 10, 64},
      {"src_private_base", PHYS_SPECIAL, 12, 64},
      {"src_private_limit", PHYS_SPECIAL, 14, 64},
      {"private_rsrc_reg", PHYS_SPECIAL, 16, 128},
      {"pc_reg", PHYS_SPECIAL, 20, 64},
      {"sp_reg", PHYS_SPECIAL, 22, 32},
      {"fp_reg", PHYS_SPECIAL, 23, 32},
      {"src_pops_exiting_wave_id", PHYS_SPECIAL, 24, 32},
      {"src_flat_scratch_base", PHYS_SPECIAL, 26, 64},
  };
  if (numbered_register(name, reg))
    return true;
  for (size_t i = 0; i < COUNT_OF(named); i++) {
    const char *rest = name;
    if (!take_word(&rest, named[i].name))
      continue;
    *reg = (PhysRegister){named[i].kind, named[i].first, 0, named[i].width};
    if (reg->width == 64 && (take_word(&rest, "_lo") || take_word(&rest, "_hi"))) {
      reg->first += rest[-1] == 'i';
      reg->width = 32;
    }
    if (finish_with_half(rest, &reg->offset, &reg->width))
      return true;
  }
  return false;
}

static bool is_class_width(unsigned width) {
  return width == 16 || width == 512 || width == 1024 || (width && width % 32 == 0 && width <= 384);
}

// A suffix narrows a class (_xexec, _lo128, _with_sub0_in_...) and keeps its bank and width.
bool amdgpu_class_facts(const char *name, ClassFacts *facts) {
  static const struct {
    const char *prefix;
    ClassBank bank;
    unsigned width; // 0 when it follows the prefix
  } prefixes[] = {
      {"vgpr_", CLASS_VGPR, 0},         {"sreg_", CLASS_SGPR, 0},
      {"vreg_", CLASS_VGPR, 0},         {"sgpr_", CLASS_SGPR, 0},
      {"agpr_", CLASS_AGPR, 0},         {"areg_", CLASS_AGPR, 0},
      {"av_", CLASS_VGPR_OR_AGPR, 0},   {"vs_", CLASS_VGPR_OR_SGPR, 0},
      {"ttmp_", CLASS_SGPR, 0},         {"ccr_sgpr_", CLASS_SGPR, 0},
      {"gfx_ccr_sgpr_", CLASS_SGPR, 0}, {"pseudo_sreg_", CLASS_SGPR, 0},
      {"sregorlds_", CLASS_SGPR, 0},    {"vregorlds_", CLASS_VGPR, 0},
      {"vgpr_lo16", CLASS_VGPR, 16},    {"vgpr_hi16", CLASS_VGPR, 16},
      {"sgpr_lo16", CLASS_SGPR, 16},    {"sgpr_hi16", CLASS_SGPR, 16},
      {"sreg_lo16", CLASS_SGPR, 16},    {"agpr_lo16", CLASS_AGPR, 16},
      {"m0_class", CLASS_SGPR, 32},     {"scc_class", CLASS_SGPR, 1},
  };
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    const char *rest = name;
    if (!take_word(&rest, prefixes[i].prefix))
      continue;
    *facts = (ClassFacts){prefixes[i].bank, .width = prefixes[i].width};
    bool has_specials =
        (string_equal(prefixes[i].prefix, "sreg_") || prefixes[i].bank == CLASS_VGPR_OR_SGPR) &&
        !strstr(rest, "_and_") && !strstr(rest, "_with_");
    // "xexec_hi" still has the low half.
    facts->may_be_exec =
        has_specials && (!strcasestr(rest, "xexec") || strcasestr(rest, "xexec_hi"));
    facts->may_be_exec_hi = has_specials && !strcasestr(rest, "xexec");
    facts->may_be_m0 = has_specials && !strcasestr(rest, "xm0");
    if (facts->width)
      return *rest == '\0' || *rest == '_';
    if (*rest < '0' || *rest > '9')
      continue;
    if (!take_number(&rest, &facts->width) || (*rest != '\0' && *rest != '_'))
      return false;
    if (facts->width == 1) {
      *facts = (ClassFacts){CLASS_LANE_MASK, 0, false, facts->may_be_exec, .may_be_m0 = true};
      return true;
    }
    facts->aligned = *rest && strstr(rest, "lign2");
    return is_class_width(facts->width);
  }
  return false;
}

bool amdgpu_subregister(const char *name, SubregRange *range) {
  if (strcmp(name, "lo16") == 0 || strcmp(name, "hi16") == 0) {
    *range = (SubregRange){*name == 'h' ? 16 : 0, 16};
    return true;
  }
  unsigned first, count;
  if (!take_run(&name, "sub", &first, &count) || first + count > MAX_TUPLE_DWORDS)
    return false;
  range->width = 32 * count;
  if (!finish_with_half(name, &range->offset, &range->width))
    return false;
  range->offset += 32 * first;
  return true;
}

bool amdgpu_subregister_name(SubregRange range, char name[AMDGPU_SUBREGISTER_NAME_SIZE]) {
  const int size = AMDGPU_SUBREGISTER_NAME_SIZE;
  unsigned first = range.offset / 32, count = range.width / 32;
  if (range.offset + range.width > 32 * MAX_TUPLE_DWORDS)
    return false;
  if (range.width == 16 && range.offset % 16 == 0) {
    int used = first ? snprintf(name, size, "sub%u_", first) : 0;
    memcpy(name + used, range.offset % 32 ? "hi16" : "lo16", sizeof "lo16");
    return true;
  }
  if (range.offset % 32 || range.width % 32 || count == 0 || (count > 12 && count != 16))
    return false;
  for (unsigned dword = first; dword < first + count; dword++) {
    name = stpcpy(name, dword > first ? "_sub" : "sub");
    if (dword > 9)
      *name++ = (char)('0' + dword / 10);
    *name++ = (char)('0' + dword % 10);
  }
  *name = '\0';
  return true;
}
