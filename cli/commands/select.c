// giselle select: runs the built-in selector and prints its output.
#include "cli/compiler/triple.h"
#include "cli/support/jobs.h"
#include "cli/support/output.h"
#include "core/amdgpu/combine.h"
#include "core/amdgpu/renamed.h"
#include "verify/spec/machine.h"

#include <glib.h>
#include <malloc.h>
#include <sys/mman.h>

// The first piece is read while the rules are loaded, which takes about as long.
enum { FIRST_PIECE_BYTES = 1 << 18, PIECE_BYTES = 1 << 15 };

extern const Command select_command;

// What to do about a function that cannot be selected, numbered as llc's -global-isel-abort.
typedef enum { GIVE_UP_QUIETLY, GIVE_UP_AS_ERROR, GIVE_UP_WITH_WARNING } GiveUp;

typedef struct {
  const char *input, *output, *cpu, *triple, *file_type;
  StringVec attributes, passes, rules, include_dirs;
  uint64_t give_up;
  bool trace;
} Request;

typedef struct {
  const char *name;
  SourceLoc loc;
} NamedPlace;

// Some functions that follow each other in the file, and what became of them.
typedef struct {
  size_t start, end;
  Arena arena;
  VEC(NamedPlace) names;
  Text out;
  Diagnostics diagnostics; // With the trace.
  size_t failure_count;
  bool is_bad_input;
} Piece;

typedef struct {
  const Request *request;
  Arena *arena;
  Subtarget subtarget;
  bool combines, selects, as_assembly;
  Machine *machine;           // With a user's rules, which may bring semantics along.
  AmdgpuTarget *plain_target; // Without them, less has to be read.
  const AmdgpuTarget *target;
  AmdgpuCombiner *combiner;
  AmdgpuSelector *selector;
  const MirModule *head;
  GOnce loading;
  VEC(Piece) pieces;
  // Of the pieces that are finished.
  Map names;
  Text out;
  size_t failure_count;
  _Atomic bool is_bad_input;
} Run;

static bool load_target(Run *run, Diagnostics *diagnostics) {
  const Request *request = run->request;
  g_autofree TdInput *inputs = g_new0(TdInput, request->rules.count + 1);
  for (uint32_t i = 0; i < request->rules.count; i++)
    inputs[i].path = request->rules.items[i];
  AmdgpuOptions options = {.inputs = inputs,
                           .input_count = request->rules.count,
                           .include_dirs = request->include_dirs.items,
                           .include_dir_count = request->include_dirs.count,
                           .with_table = run->selects,
                           .with_combiner = run->combines,
                           .unoptimised = request->trace,
                           .only_for = request->trace ? NULL : &run->subtarget,
                           .only_for_text =
                               request->trace || run->combines ? NULL : run->head->file->text};
  if (request->rules.count) {
    run->machine = machine_load(&options, diagnostics);
    run->target = run->machine ? machine_target(run->machine) : NULL;
  } else {
    run->target = run->plain_target = amdgpu_target_load(&options, diagnostics);
  }
  if (!run->target)
    return false;
  if (run->combines) {
    run->combiner = amdgpu_combiner_new(run->target, &run->subtarget);
    amdgpu_warn_of_skipped_combines(run->combiner, diagnostics);
  }
  if (run->selects) {
    run->selector = amdgpu_selector_new(run->target, &run->subtarget);
    amdgpu_warn_of_unusable_rules(run->selector, diagnostics);
  }
  return true;
}

// Returns NULL after an error.
static void *load_once(void *context) {
  Diagnostics diagnostics = {0};
  bool is_loaded = load_target(context, &diagnostics);
  diag_flush(&diagnostics, stderr);
  return is_loaded ? context : NULL;
}

static void report_failure(const Run *run, Piece *piece, const MirFunction *function,
                           const SelectFailure *failure) {
  piece->failure_count++;
  if (run->request->give_up == GIVE_UP_AS_ERROR)
    diag_error(&piece->diagnostics, failure->loc, "%s (in function: %s)", failure->reason,
               function->name);
  else if (run->request->give_up == GIVE_UP_WITH_WARNING)
    diag_warning(&piece->diagnostics, failure->loc, "%s (in function: %s)", failure->reason,
                 function->name);
}

static void print_trace(const Run *run, Piece *piece, const MirFunction *function, Text *trace) {
  if (run->request->trace) {
    text_append(&piece->diagnostics.text, "function ");
    text_append_visible(&piece->diagnostics.text, function->name);
    text_printf(&piece->diagnostics.text, "\n%s", text_string(trace));
  }
  text_free(trace);
}

static bool combine_function(const Run *run, Piece *piece, MirFunction *function) {
  if (!run->combines || function->selected || function->failed_isel)
    return true;
  Text trace = {0};
  mir_renumber(function);
  ExecOptions options = {.trace = run->request->trace ? &trace : NULL};
  bool ended = amdgpu_combine(run->combiner, function, &options, &piece->diagnostics);
  print_trace(run, piece, function, &trace);
  return ended;
}

static bool select_function(const Run *run, Piece *piece, MirFunction *function,
                            SelectFailure *failure) {
  if (function->failed_isel) {
    *failure = (SelectFailure){.loc = function->loc, .reason = "an earlier pass gave it up"};
    return false;
  }
  if (!run->selects || function->selected)
    return true;
  Text trace = {0};
  mir_renumber(function);
  bool selected =
      amdgpu_select(run->selector, function, run->request->trace ? &trace : NULL, failure);
  print_trace(run, piece, function, &trace);
  return selected;
}

// A function that is given up stays in MIR as it was, marked as llc marks it.
static void process_function(const Run *run, Piece *piece, MirFunction *source) {
  MirFunction *function = mir_function_borrow(source);
  SelectFailure failure;
  bool done = select_function(run, piece, function, &failure);
  if (done && run->as_assembly)
    done = amdgpu_print_assembly(&piece->out, run->target, &run->subtarget, function, &failure);
  if (!done) {
    report_failure(run, piece, source, &failure);
    source->failed_isel = true;
  }
  if (!run->as_assembly)
    mir_print_function(&piece->out, done ? function : source);
  mir_function_free(function);
}

static void *new_reader(void *context) { return mir_pieces_new(((Run *)context)->head); }

static void free_reader(void *reader) { mir_pieces_free(reader); }

// Job 0 only loads the rules, and job N does piece N - 1.
static void process_piece(void *context, void *reader, size_t job) {
  Run *run = context;
  Piece *piece = job ? &run->pieces.items[job - 1] : NULL;
  const MirModule *module =
      piece && !run->is_bad_input
          ? mir_read_piece(reader, piece->start, piece->end, &piece->diagnostics)
          : NULL;
  bool goes_on = g_once(&run->loading, load_once, run) && module;
  for (uint32_t i = 0; goes_on && i < module->functions.count; i++) {
    MirFunction *function = module->functions.items[i];
    VEC_PUSH(&piece->arena, &piece->names,
             (NamedPlace){arena_strdup(&piece->arena, function->name), function->loc});
    goes_on = amdgpu_check_function_opcode_names(function, &piece->diagnostics) &&
              combine_function(run, piece, function);
    if (goes_on)
      process_function(run, piece, function);
  }
  if (piece)
    piece->is_bad_input = !goes_on;
}

static void finish_piece(void *context, size_t job) {
  Run *run = context;
  if (!job)
    return;
  Piece *piece = &run->pieces.items[job - 1];
  VEC_EACH (function, &piece->names) {
    void **seen = map_slot_n(run->arena, &run->names, function->name, strlen(function->name));
    if (*seen && !piece->is_bad_input)
      piece->is_bad_input = !diag_error(&piece->diagnostics, function->loc,
                                        "there is already a function '%s'", function->name);
    *seen = run;
  }
  if (!run->is_bad_input)
    diag_flush(&piece->diagnostics, stderr);
  run->is_bad_input |= piece->is_bad_input;
  run->failure_count += piece->failure_count;
  text_append_n(&run->out, text_string(&piece->out), piece->out.length);
  text_free(&piece->out);
  diag_free(&piece->diagnostics);
}

// Page faults would otherwise take a fifth of a short run. This leaves the heap a free block of
// huge pages.
static void use_huge_pages(void) {
  enum { HUGE_PAGE = 2 << 20, BYTES = 8 * HUGE_PAGE };
  mallopt(M_MMAP_THRESHOLD, 2 * BYTES);
  mallopt(M_TRIM_THRESHOLD, 2 * BYTES);
  mallopt(M_ARENA_MAX, 1);
  char *block = checked_realloc(NULL, BYTES);
  madvise(block + -(uintptr_t)block % HUGE_PAGE, BYTES - HUGE_PAGE, MADV_HUGEPAGE);
  free(block);
}

static int process_file(Run *run) {
  use_huge_pages();
  const Request *request = run->request;
  Diagnostics diagnostics = {0};
  size_t start;
  MirModule *head = mir_read_head(request->input, &start, &diagnostics);
  diag_flush(&diagnostics, stderr);
  if (!head)
    return STATUS_BAD_INPUT;
  run->head = head;
  for (size_t size = FIRST_PIECE_BYTES; start < head->file->length; size = PIECE_BYTES) {
    VEC_PUSH(run->arena, &run->pieces,
             (Piece){start, .end = mir_next_document(head, start + size)});
    start = VEC_LAST(&run->pieces).end;
  }
  if (!run->as_assembly)
    mir_print_ir(&run->out, head);
  jobs_run(&(Jobs){run, run->pieces.count + 1, new_reader, free_reader, process_piece,
                   .finish = finish_piece},
           run->pieces.count > 1 ? g_get_num_processors() : 1);
  VEC_EACH (piece, &run->pieces)
    arena_free(&piece->arena);
  mir_module_free(head);
  if (run->is_bad_input || !output_write(request->output, &run->out))
    return STATUS_BAD_INPUT;
  return run->failure_count && request->give_up == GIVE_UP_AS_ERROR ? STATUS_UNDECIDED : STATUS_OK;
}

static int select_as_requested(const Request *request, Options *options) {
  Run run = {.request = request,
             .arena = &options->arena,
             .as_assembly = string_equal(request->file_type, "asm")};
  const char *passes = options_join(options, &request->passes);
  const char *cpu = request->cpu ? request->cpu : subtarget_default_cpu(request->triple);
  char error[SUBTARGET_TEXT_SIZE];
  VEC_EACH (given, &request->passes)
    if (!**given)
      return usage_error("-run-pass needs the name of a pass");
  if (!request->cpu && !request->triple)
    return usage_error("select needs -mcpu, such as -mcpu=gfx900");
  if (request->triple && !string_starts_with(request->triple, "amdgcn"))
    return usage_error("the triple is 'amdgcn', not '%s'", request->triple);
  if (subtarget_init(&run.subtarget, cpu, options_join(options, &request->attributes), error) !=
      SUBTARGET_OK)
    return usage_error("%s", error);
  bool runs_both = string_equal(passes, "combine,instruction-select");
  run.combines = runs_both || string_equal(passes, "combine");
  run.selects = runs_both || !passes || string_equal(passes, "instruction-select");
  if (!run.combines && !run.selects)
    return usage_error(
        "-run-pass is 'instruction-select', 'combine' or 'combine,instruction-select', not '%s'",
        passes);
  if (run.as_assembly && !run.selects)
    return usage_error("-filetype=asm needs the pass 'instruction-select'");
  if (!run.as_assembly && !string_equal(request->file_type, "mir"))
    return usage_error("-filetype is 'mir' or 'asm', not '%s'", request->file_type);
  if (request->give_up > GIVE_UP_WITH_WARNING)
    return usage_error("-global-isel-abort is 0, 1 or 2");
  if (!output_check_kind(request->output, run.as_assembly ? ".s" : ".mir"))
    return STATUS_BAD_INPUT;
  int status = process_file(&run);
  text_free(&run.out);
  amdgpu_combiner_free(run.combiner);
  amdgpu_selector_free(run.selector);
  amdgpu_target_free(run.plain_target);
  if (run.machine)
    machine_free(run.machine);
  return status;
}

static int run_select(int argc, char **argv) {
  Request request = {.file_type = "mir", .give_up = GIVE_UP_AS_ERROR};
  Options options = {.command = &select_command};
  options_string(&options, "mcpu", "CPU", &request.cpu, "The subtarget.");
  options_list(&options, "mattr", "FEATURES", &request.attributes, "Features to turn on or off.");
  options_list(&options, "rules", "FILE.td", &request.rules, "Add these to the built-in rules.");
  options_list(&options, "I", "DIR", &request.include_dirs, "Where the rules' includes are.");
  options_list(&options, "run-pass", "A,B", &request.passes,
               "'instruction-select' (the default), 'combine', or both.");
  options_string(&options, "filetype", "TYPE", &request.file_type, "'mir', the default, or 'asm'.");
  options_flag(&options, "trace", &request.trace,
               "Show on standard error each rule tried, and the check that failed.");
  options_number(&options, "global-isel-abort", &request.give_up,
                 "A function that is not selected is 1 an error, 2 a warning, 0 neither (1).");
  options_output(&options, "o", ".mir .s", &request.output, "Write here, not to standard output.");
  options_string(&options, "mtriple", "TRIPLE", &request.triple, NULL);
  options_string(&options, "march", "ARCH", &request.triple, NULL);
  options_ignore_llc(&options);
  int status;
  if (!options_parse(&options, argc, argv)) {
    status = options.status;
  } else if (options.arguments.count > 1 || (!options.arguments.count && !request.triple)) {
    status = usage_error("select takes one MIR file; '-' is standard input");
  } else {
    request.input = options.arguments.count ? options.arguments.items[0] : "-";
    triple_split(&options.arena, &request.triple, &request.cpu);
    status = select_as_requested(&request, &options);
  }
  options_free(&options);
  return status;
}

const Command select_command = {
    .name = "select",
    .summary = "Select instructions with the built-in rules, and print the result.",
    .usage = "giselle select FILE.mir -mcpu=CPU [--rules=FILE.td] [-filetype=asm] [--trace]\n",
    .examples = "giselle select add.mir -mcpu=gfx900\n"
                "giselle select add.mir -mcpu=gfx1100 -mattr=-real-true16 -filetype=asm\n"
                "giselle select add.mir -mcpu=gfx900 -run-pass=combine\n"
                "giselle select add.mir -mcpu=fiji --rules=mine.td --trace\n",
    .run = run_select,
};
