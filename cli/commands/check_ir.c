// LLVM IR as the source of `giselle check`.
#include "cli/commands/check_function.h"

#include "cli/compiler/triple.h"
#include "core/support/file.h"

static void list_function(Arena *arena, CheckFile *file, const IrFunction *function,
                          uint32_t line) {
  const char *name = arena_strdup(arena, function->name);
  ItemDigest digest = digest_of_ir_function(function);
  map_put(arena, &file->ir_lines, name, int_to_ptr(line));
  map_put(arena, &file->ir_digests, name, arena_copy(arena, &digest, sizeof digest));
}

static void survey(Arena *arena, const SourceFile *ir, CheckFile *file) {
  IrModule *module = ir_read(ir->text);
  file->triple = module->triple ? arena_strdup(arena, module->triple) : NULL;
  MAP_EACH (entry, &module->functions) {
    const IrFunction *function = entry->value;
    SourceLoc loc = {ir, (uint32_t)(function->start - module->text)};
    list_function(arena, file, function, source_line(loc));
    if (function->cpu && !file->own_cpu)
      file->own_cpu = arena_strdup(arena, function->cpu);
  }
  triple_split(arena, &(const char *){file->triple}, &file->own_cpu);
  ir_release(module);
}

static bool is_bitcode(const Text *bytes) {
  return string_starts_with(text_string(bytes), "BC\xc0\xde") ||
         string_starts_with(text_string(bytes), "\xde\xc0\x17\x0b");
}

// By its name, or else by how it starts: MIR is YAML, whose comments start with `#`.
static bool is_ir(const char *path, const SourceFile *text) {
  g_autofree char *name = g_ascii_strdown(path, -1);
  if (string_ends_with(name, ".ll") || string_ends_with(name, ".mir"))
    return string_ends_with(name, ".ll");
  return g_regex_match_simple("\\A\\s*([;@!$]|%(?!YAML)|(define|declare|target|source_filename|"
                              "attributes|module)\\s)",
                              text->text, G_REGEX_RAW, 0);
}

// Only bitcode needs its own triple to be kept: that of text is known without the compiler.
static bool read_with_compiler(CheckPlan *plan, CheckFile *file, Diagnostics *diagnostics) {
  Llc llc = plan->options->llc;
  llc.triple = is_bitcode(&file->bytes) ? llc.triple : "amdgcn";
  Arena scratch = {0};
  const char *text =
      pipeline_read(&scratch, &llc, source_name(file->path), &file->bytes, diagnostics);
  if (text) {
    file->facts = ir_read(text);
    VEC_PUSH(&plan->arena, &plan->ir_modules, file->facts);
  }
  arena_free(&scratch);
  return file->facts;
}

// `text` is NULL for bitcode.
static const SourceFile *keep_ir(CheckPlan *plan, CheckFile *file, const SourceFile *text,
                                 const Text *bytes, Diagnostics *diagnostics) {
  size_t length = text ? text->length : bytes->length;
  file->bytes =
      (Text){arena_copy(&plan->arena, text ? text->text : bytes->bytes, length + 1), length, 0};
  if (!text && !read_with_compiler(plan, file, diagnostics))
    return NULL;
  const char *ir = text ? text->text : file->facts->text;
  return source_from_bytes(&plan->arena, source_name(file->path), ir, strlen(ir), diagnostics);
}

bool check_prepare_ir(CheckPlan *plan, CheckFile *file, Diagnostics *diagnostics) {
  if (file->digest)
    return true;
  if (!file->facts && !read_with_compiler(plan, file, diagnostics))
    return false;
  // An unusual layout may hide a function from our reader, but not from the compiler's.
  MAP_EACH (function, &file->facts->functions)
    if (!map_get(&file->ir_lines, function->key))
      list_function(&plan->arena, file, function->value, 1);
  file->input =
      pipeline_input(&plan->arena, &(Llc){.major_version = plan->major_version}, file->facts);
  file->input.whole = file->bytes;
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, file->facts->text, -1);
  file->digest = arena_printf(&plan->arena, "%s %s", digest, plan->options->llc.program);
  return true;
}

const SourceFile *check_read_source(CheckPlan *plan, CheckFile *file, Diagnostics *diagnostics) {
  const Llc *llc = &plan->options->llc;
  const char *name = source_name(file->path);
  Arena scratch = {0};
  Text bytes = {0};
  const SourceFile *text = NULL, *ir = NULL;
  bool is_read = source_read_bytes(file->path, &bytes, diagnostics);
  if (is_read && !is_bitcode(&bytes))
    is_read =
        (text = source_from_bytes(&scratch, name, text_string(&bytes), bytes.length, diagnostics));
  if (text && g_regex_match_simple("\\.(cl|hip|cu|c|cc|cpp)$", file->path, G_REGEX_RAW, 0))
    diag_file_error(
        diagnostics, name,
        "this is source code; check the LLVM IR that `clang -S -emit-llvm` makes of it");
  else if (text && !is_ir(file->path, text) && llc->is_clang)
    diag_file_error(diagnostics, name, "clang does not read MIR; give --llc=PROGRAM");
  else if (text && !is_ir(file->path, text) && plan->options->stop_after)
    diag_file_error(diagnostics, name, "-stop-after is for LLVM IR; for MIR, give -run-pass");
  else if (text && !is_ir(file->path, text))
    file->module = mir_parse_text(name, text->text, text->length, diagnostics);
  else if (is_read && !llc->program)
    diag_file_error(diagnostics, name, "LLVM IR needs --llc=PROGRAM or --clang=PROGRAM");
  else if (is_read)
    ir = keep_ir(plan, file, text, &bytes, diagnostics);
  text_free(&bytes);
  arena_free(&scratch);
  if (ir)
    survey(&plan->arena, ir, file);
  if (!ir || file->ir_lines.entries.count)
    return ir;
  diag_error(diagnostics, (SourceLoc){ir, 0}, "the file defines no function");
  return NULL;
}

// Named by its content, so that runs neither clash nor pile up copies.
const char *check_kept_path(Arena *arena, const char *key) {
  enum { NAME_DIGITS = 16 };
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  return arena_printf(arena, "%s/giselle/mir/%.*s", g_get_user_cache_dir(), NAME_DIGITS, digest);
}

// For the commands in counterexamples, which are all that is lost if it cannot be written.
void check_keep(const char *path, const Text *text) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0700);
  file_replace(path, text_string(text), text->length, 0);
}

void check_keep_function(const char *path, const MirFunction *function) {
  Text text = {0};
  mir_print_ir(&text, &(MirModule){.ir = function->ir ? function->ir->module->text : NULL});
  mir_print_function(&text, function);
  check_keep(path, &text);
  text_free(&text);
}

// The command line's options go before a RUN line's.
static void take_pipeline_options(CheckPlan *plan, Llc *llc) {
  const CheckOptions *options = plan->options;
  StringVec arguments = {0};
  llc->start = NULL; // The whole includes what a RUN line would start from.
  llc->global_isel = options->has_selector ? options->llc.global_isel : llc->global_isel;
  VEC_EACH (argument, &llc->extra_arguments) {
    // From LLVM 23 on there is no other.
    if (plan->major_version >= 23 && string_ends_with(*argument, "-new-reg-bank-select"))
      continue;
    if (g_regex_match_simple("^--?global-isel(=(1|true))?$", *argument, 0, 0))
      llc->global_isel = true;
    else
      VEC_PUSH(&plan->arena, &arguments, *argument);
  }
  llc->extra_arguments = arguments;
  if (options->stop_after) {
    llc->stop = pipeline_stop_after(&plan->arena, options->stop_after);
    llc->passes = NULL;
  }
}

void check_choose_span(CheckPlan *plan, Llc *llc) {
  take_pipeline_options(plan, llc);
  llc->is_ir = llc->tune_heap = llc->tries_printer = true;
  llc->major_version = plan->major_version;
  llc->is_pipeline = !llc->passes;
  if (llc->is_pipeline)
    return;
  llc->stop = NULL;
  llc->tune_heap = false;
  bool selects = string_equal(llc->passes, "instruction-select");
  llc->global_isel = llc->global_isel || selects || !pipeline_has_pass(llc, llc->passes);
  // Passes that cannot be run on MIR are judged where they stand in the pipeline.
  llc->is_pipeline = llc->is_clang || (!selects && pipeline_pass_takes_ir(llc, llc->passes));
  const char *last = strrchr(llc->passes, ',');
  if (llc->is_pipeline)
    llc->stop = pipeline_stop_after(&plan->arena, last ? last + 1 : llc->passes);
}

const char *check_describe_span(Arena *arena, const Llc *llc) {
  const char *selector = llc->global_isel ? "GlobalISel" : "SelectionDAG";
  if (llc->passes)
    return arena_printf(arena, "%s, only %s", selector, llc->passes);
  if (!llc->stop)
    return arena_printf(arena, "%s, IR to final code", selector);
  return arena_printf(arena, "%s, IR to %s%s", selector,
                      string_starts_with(llc->stop, "-stop-before") ? "before " : "",
                      strchr(llc->stop, '=') + 1);
}

void check_list_ir(CheckFile *file) {
  file->module = checked_calloc(1, sizeof *file->module);
  MAP_EACH (function, &file->ir_lines)
    mir_add_function(file->module, mir_function_new(function->key));
}

// GlobalISel in llc 22 gives up on some debug values. The lines stay, for the places of errors.
static const SourceFile *without_debug_values(Arena *arena, const SourceFile *ir,
                                              Diagnostics *diagnostics) {
  g_autoptr(GRegex) debug_value =
      g_regex_new("^[ \\t]*(#dbg_|(tail )?call void @llvm\\.dbg\\.).*[)\\d]$",
                  G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *text = g_regex_replace(debug_value, ir->text, ir->length, 0, "", 0, NULL);
  return source_from_bytes(arena, ir->path, text, strlen(text), diagnostics);
}

// Past the selector, a function that GlobalISel gave up has SelectionDAG's code, and no mark of it.
static void mark_fallbacks(Arena *arena, const Llc *llc, MirModule *module) {
  bool has_candidate = false;
  VEC_EACH (function, &module->functions)
    has_candidate |= !(*function)->legalized;
  Llc before = *llc;
  before.stop =
      arena_printf(arena, "-stop-before=%.*s", (int)strcspn(llc->passes, ","), llc->passes);
  if (has_candidate && pipeline_has_pass(&before, "instruction-select"))
    VEC_EACH (function, &module->functions)
      (*function)->failed_isel |= !(*function)->legalized;
}

bool check_translate_ir(CheckPlan *plan, const Llc *llc, const SourceFile *ir, CheckFile *file,
                        Diagnostics *diagnostics) {
  Text mir = {0};
  if (strstr(ir->text, "dbg"))
    ir = without_debug_values(&plan->arena, ir, diagnostics);
  if (llc_translate(&plan->arena, llc, ir, &mir, &file->failures, diagnostics)) {
    file->mir_path =
        arena_printf(&plan->arena, "%s.mir", check_kept_path(&plan->arena, text_string(&mir)));
    check_keep(file->mir_path, &mir);
    if (mir.length || !file->failures.entries.count)
      file->module = mir_parse_text(file->mir_path, text_string(&mir), mir.length, diagnostics);
    else
      check_list_ir(file);
  }
  if (file->module && llc->global_isel)
    mark_fallbacks(&plan->arena, llc, file->module);
  // A function that stopped llc, or that it removed, has no code but gets a verdict.
  static const LlcOutcome removed = {LLC_DECLINED, .message = "llc emits no code for it"};
  MAP_EACH (function, &file->ir_lines) {
    if (!file->module || map_get(&file->module->by_name, function->key))
      continue;
    mir_add_function(file->module, mir_function_new(function->key));
    if (!map_get(&file->failures, function->key))
      map_put(&plan->arena, &file->failures, function->key, &removed);
  }
  text_free(&mir);
  return file->module;
}
