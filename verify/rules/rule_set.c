// Loads a file of rules, and lists and names them.
#include "verify/rules/rule_internal.h"

#include "core/support/embedded.h"

#include <glib.h>
#include <stdlib.h>

enum { MAX_SCANNED_FILES = 1024 };

// ---- Whether a file brings its own target. That decides what is read before it.

static const char *find_include(Arena *arena, const RuleOptions *options, const char *includer,
                                const char *name) {
  g_autofree char *folder = g_path_get_dirname(includer);
  for (size_t i = 0; i < options->include_dir_count + 2; i++) {
    const char *path =
        i == 0
            ? arena_strdup(arena, name)
            : arena_printf(arena, "%s/%s",
                           i <= options->include_dir_count ? options->include_dirs[i - 1] : folder,
                           name);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return path;
  }
  return NULL;
}

static bool defines_target(Arena *arena, const RuleOptions *options, const SourceFile *first) {
  g_autoptr(GRegex) clue =
      g_regex_new("//[^\\n]*|/\\*(?s:.*?)\\*/|\\binclude\\s*\"([^\"\\n]+)\"|\"[^\"\\n]*\"|"
                  "\\bdef\\s+\\w+\\s*:\\s*(Target)\\s*[{;,]",
                  G_REGEX_RAW, 0, NULL);
  VEC(const SourceFile *) files = {0};
  Map seen = {0};
  bool found = false;
  VEC_PUSH(arena, &files, first);
  for (uint32_t i = 0; !found && i < files.count && i < MAX_SCANNED_FILES; i++) {
    g_autoptr(GMatchInfo) match = NULL;
    const SourceFile *file = files.items[i];
    for (g_regex_match(clue, file->text, 0, &match); !found && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
      g_autofree char *name = g_match_info_fetch(match, 1);
      const char *path = name && *name ? find_include(arena, options, file->path, name) : NULL;
      // LLVM's own Target.td clashes with the prelude that the built-in target is written in.
      found = g_match_info_get_match_count(match) == 3 ||
              (path && string_equal(name, "llvm/Target/Target.td"));
      if (found || !path || map_get(&seen, path))
        continue;
      map_put(arena, &seen, path, path);
      Diagnostics ignored = {0};
      const SourceFile *included = source_read(arena, path, &ignored);
      diag_free(&ignored);
      if (included)
        VEC_PUSH(arena, &files, included);
    }
  }
  return found;
}

// ---- Reading

static TdInput semantics_file(const char *path) {
  return (TdInput){.path = path, .folder = embedded_semantics};
}

typedef VEC(TdInput) Inputs;

static void add_files(RuleSet *set, const RuleOptions *options, Inputs *inputs) {
  VEC_EACH (path, &options->additions)
    VEC_PUSH(&set->arena, inputs, (TdInput){.path = *path});
}

// `preamble` is read before the file.
static bool load_own_target(RuleSet *set, const RuleOptions *options, const char *preamble,
                            TdInput file, Diagnostics *diagnostics) {
  Inputs inputs = {0};
  VEC_PUSH(&set->arena, &inputs, semantics_file("Contract.td"));
  VEC_PUSH(&set->arena, &inputs,
           (TdInput){.path = file.path, .text = preamble, .length = strlen(preamble)});
  VEC_PUSH(&set->arena, &inputs, file);
  VEC_PUSH(&set->arena, &inputs, semantics_file("Contracts.td"));
  VEC_PUSH(&set->arena, &inputs, semantics_file("Unlisted.td"));
  add_files(set, options, &inputs);
  TdOptions reading = {.inputs = inputs.items,
                       .input_count = inputs.count,
                       .include_dirs = options->include_dirs,
                       .include_dir_count = options->include_dir_count,
                       .defines = options->defines,
                       .define_count = options->define_count,
                       .read_instead = options->read_instead,
                       .context = options->context};
  set->records = set->own_records = td_load(&reading, diagnostics);
  if (set->records)
    set->target = set->own_target = target_load(set->records, diagnostics);
  if (set->target)
    set->machine = machine_load(NULL, diagnostics);
  return set->machine && machine_extend(set->machine, set->target, diagnostics);
}

// LLVM's Combine.td includes nothing itself. The Target.td that it needs is in the folder above.
static bool load_combine_library(RuleSet *set, const RuleOptions *options, TdInput file,
                                 Diagnostics *diagnostics) {
  g_autofree char *folder = g_path_get_dirname(file.path);
  const char **dirs = ARENA_ARRAY(&set->arena, const char *, options->include_dir_count + 1);
  for (size_t i = 0; i < options->include_dir_count; i++)
    dirs[i] = options->include_dirs[i];
  dirs[options->include_dir_count] = arena_printf(&set->arena, "%s/../../..", folder);
  RuleOptions widened = *options;
  widened.include_dirs = dirs;
  widened.include_dir_count++;
  return load_own_target(set, &widened, "include \"llvm/Target/Target.td\"", file, diagnostics);
}

static bool load_built_in(RuleSet *set, const RuleOptions *options, const TdInput *file,
                          Diagnostics *diagnostics) {
  Inputs inputs = {0};
  VEC_PUSH(&set->arena, &inputs, semantics_file("Contracts.td"));
  for (size_t i = 0; i < options->define_count; i++) {
    const char *text = arena_printf(&set->arena, "#define %s\n", options->defines[i]);
    VEC_PUSH(&set->arena, &inputs, (TdInput){.path = "-D", .text = text, .length = strlen(text)});
  }
  if (file)
    VEC_PUSH(&set->arena, &inputs, *file);
  add_files(set, options, &inputs);
  AmdgpuOptions reading = {.inputs = inputs.items,
                           .input_count = inputs.count,
                           .include_dirs = options->include_dirs,
                           .include_dir_count = options->include_dir_count,
                           .read_instead = options->read_instead,
                           .context = options->context,
                           .with_combiner = !file};
  set->machine = machine_load(&reading, diagnostics);
  if (!set->machine)
    return false;
  set->records = amdgpu_target_records(machine_target(set->machine));
  set->target = amdgpu_target_description(machine_target(set->machine));
  set->is_extension = file != NULL;
  return true;
}

static bool load_records(RuleSet *set, const RuleOptions *options, Diagnostics *diagnostics) {
  if (!options->path)
    return load_built_in(set, options, NULL, diagnostics);
  Arena scratch = {0};
  const SourceFile *source = source_read(&scratch, options->path, diagnostics);
  bool good = source != NULL;
  if (good) {
    TdInput file = {.path = options->path};
    // A pipe cannot be read twice.
    if (!g_file_test(options->path, G_FILE_TEST_IS_REGULAR))
      file = (TdInput){.path = source->path, .text = source->text, .length = source->length};
    if (defines_target(&scratch, options, source))
      good = load_own_target(set, options, "", file, diagnostics);
    else if (strstr(source->text, "\nclass GICombineRule"))
      good = load_combine_library(set, options, file, diagnostics);
    else
      good = load_built_in(set, options, &file, diagnostics);
  }
  arena_free(&scratch);
  return good;
}

// ---- Listing

// The text of a rule, less the numbers of anonymous records, which change when others are added.
static const char *identity_of(Arena *arena, const TdRecord *record) {
  static const char *const fields[] = {"PatternToMatch", "ResultInstrs", "Pattern",
                                       "Action0",        "Action1",      "Predicates"};
  Text text = {0};
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (td_is_set(record, fields[i]))
      td_value_print(td_get(record, fields[i]), &text);
  char *identity = text_finish(&text, arena), *end = identity;
  for (const char *p = identity; *p;) {
    bool is_number = string_starts_with(p, "anonymous_");
    *end++ = *p++;
    if (is_number)
      p += strspn(p + strlen("nonymous_"), "0123456789") + strlen("nonymous_");
  }
  *end = '\0';
  return identity;
}

static void add_rule(RuleSet *set, const TdRecord *record, Map *uses) {
  Rule rule = {.record = record, .name = td_name(record), .loc = td_location(record)};
  if (rule.loc.file && (td_is_anonymous(record) || string_starts_with(rule.name, "anonymous_"))) {
    g_autofree char *file = g_path_get_basename(rule.loc.file->path);
    rule.name = arena_printf(&set->arena, "%s:%u", file, source_line(rule.loc));
    rule.identity = identity_of(&set->arena, record);
    void **count = map_slot_n(&set->arena, uses, rule.name, strlen(rule.name));
    *count = int_to_ptr((uintptr_t)*count + 1);
    if ((uintptr_t)*count > 1)
      rule.name = arena_printf(&set->arena, "%s#%zu", rule.name, (size_t)*count);
  }
  VEC_PUSH(&set->arena, &set->rules, rule);
}

static void list_rules(RuleSet *set) {
  TdRecordList defs = td_all_defs(set->records);
  const TdRecord *combine_rule = td_find_class(set->records, "GICombineRule");
  Map uses = {0};
  for (size_t i = 0; i < defs.count; i++) {
    const TdRecord *record = defs.items[i];
    if (!(set->is_extension && td_is_built_in(record)) &&
        (td_derives_from(record, combine_rule) || pattern_is_defined_by(record)))
      add_rule(set, record, &uses);
  }
}

// Each default subtarget with what users switch, where it has the hardware for that.
static void add_options(RuleSet *set) {
  static const char *const switches[][2] = {{"+unaligned-access-mode", "unaligned-buffer-access"},
                                            {"-sramecc", "sramecc"},
                                            {"+enable-flat-scratch", "flat-scratch-insts"},
                                            {"+atomic-csub-no-rtn-insts", "gfx10_b-encoding"},
                                            {"+safe-smem-prefetch", "gfx12-insts"}};
  for (size_t i = 0; i < COUNT_OF(switches); i++)
    for (uint32_t j = 0; j < set->default_count; j++) {
      Subtarget plain = set->subtargets.items[j], switched;
      char text[SUBTARGET_TEXT_SIZE];
      subtarget_attributes(&plain, text);
      subtarget_init(&switched, plain.cpu, arena_printf(&set->arena, "%s,%s", text, switches[i][0]),
                     text);
      if (subtarget_has_feature(&plain, switches[i][1]) && !subtarget_equal(&plain, &switched))
        VEC_PUSH(&set->arena, &set->subtargets, switched);
    }
}

// A bit for each family of CPUs. A tree's rules are not written for those that came after it.
static uint64_t defined_families(const RuleSet *set) {
  TdRecordList processors = td_derived(set->records, "Processor");
  uint64_t families = 0;
  for (size_t i = 0; i < processors.count; i++) {
    Subtarget subtarget;
    char error[SUBTARGET_TEXT_SIZE];
    const char *name = td_get_string(processors.items[i], "Name");
    if (name && subtarget_init(&subtarget, name, NULL, error) == SUBTARGET_OK)
      families |= 1ULL << subtarget.family;
  }
  return families ? families : UINT64_MAX;
}

static void add_defaults(RuleSet *set) {
  uint64_t families = defined_families(set);
  for (size_t i = 0; i < subtarget_configuration_count(); i++) {
    Subtarget subtarget = subtarget_configuration(i);
    if (families >> subtarget.family & 1)
      VEC_PUSH(&set->arena, &set->subtargets, subtarget);
  }
}

RuleSet *rule_set_load(const RuleOptions *options, Diagnostics *diagnostics) {
  RuleSet *set = checked_calloc(1, sizeof *set);
  if (!load_records(set, options, diagnostics) || !rule_load_contracts(set, options, diagnostics)) {
    rule_set_free(set);
    return NULL;
  }
  set->has_all_subtargets = !options->subtarget;
  if (options->subtarget)
    VEC_PUSH(&set->arena, &set->subtargets, *options->subtarget);
  else
    add_defaults(set);
  set->default_count = set->subtargets.count;
  if (set->has_all_subtargets && set->own_target)
    add_options(set);
  TdRecordList equivalents = td_derived(set->records, "GINodeEquiv");
  for (size_t i = 0; i < equivalents.count; i++)
    map_put_ptr(&set->arena, &set->generic_opcodes, td_get_def(equivalents.items[i], "Node"),
                td_get_def(equivalents.items[i], "I"));
  equivalents = td_derived(set->records, "GISDNodeXFormEquiv");
  for (size_t i = 0; i < equivalents.count; i++)
    map_put_ptr(&set->arena, &set->generic_opcodes,
                td_get_def(equivalents.items[i], "SelDAGEquivalent"), equivalents.items[i]);
  list_rules(set);
  return set;
}

void rule_set_free(RuleSet *set) {
  if (!set)
    return;
  machine_free(set->machine);
  target_free(set->own_target);
  td_free(set->own_records);
  arena_free(&set->arena);
  free(set);
}

size_t rule_set_count(const RuleSet *set) { return set->rules.count; }
const Rule *rule_set_at(const RuleSet *set, size_t index) { return &set->rules.items[index]; }
const TdRecords *rule_set_records(const RuleSet *set) { return set->records; }
bool rule_set_is_whole_target(const RuleSet *set) { return !set->is_extension; }
