// giselle generate: prints seeded generic MIR or LLVM IR.
#include "fuzz/generate/generate.h"
#include "cli/support/options.h"
#include "cli/support/output.h"
#include "fuzz/generate/branches.h"
#include "fuzz/generate/ir_program.h"

#include <inttypes.h>

enum { BRANCH_PERCENT = 50 };

extern const Command generate_command;

typedef struct {
  const char *cpu, *mattr, *stage, *ops, *output;
  uint64_t seed, count, size;
} Request;

// Each function has its own stream, so a shorter run is a prefix of a longer one.
static Random stream_of(const Request *request, uint64_t index) {
  return (Random){hash_combine(hash_combine(1, request->seed), index)};
}

// Without a triple, so that one module can hold kernels, shaders and functions.
static int print_ir(const Generator *generator, const Subtarget *subtarget,
                    const Request *request) {
  Arena arena = {0};
  IrWriter writer = {.subtarget = subtarget};
  for (uint64_t i = 0; i < request->count; i++) {
    Random random = stream_of(request, i);
    for (bool added = false; !added;) {
      MirFunction *function = generate_function(
          generator, &random, arena_printf(&arena, "f%" PRIu64, i), (unsigned)request->size);
      ir_program_finish(generator, &random, function, random_chance(&random, IR_SHADER_PERCENT),
                        BRANCH_PERCENT);
      added = ir_writer_add(&writer, function);
      mir_function_free(function);
    }
  }
  char *text = ir_writer_finish(&writer, &arena);
  bool written = output_write(request->output, &(Text){.bytes = text, .length = strlen(text)});
  arena_free(&arena);
  return written ? STATUS_OK : STATUS_BAD_INPUT;
}

static int print_functions(const Generator *generator, const Request *request) {
  Text text = {0}, name = {0};
  bool streams = !request->output || string_equal(request->output, "-"), written = true;
  for (uint64_t i = 0; i < request->count && written; i++) {
    Random random = stream_of(request, i);
    text_truncate(&name, 0);
    text_printf(&name, "f%" PRIu64, i);
    MirFunction *function =
        generate_function(generator, &random, text_string(&name), (unsigned)request->size);
    branches_add(generator, &random, function, BRANCH_PERCENT);
    mir_print_function(&text, function);
    mir_function_free(function);
    if (streams && text.length > 1 << 20) {
      written = output_write(NULL, &text);
      text_truncate(&text, 0);
    }
  }
  written = written && output_write(request->output, &text);
  text_free(&text);
  text_free(&name);
  return written ? STATUS_OK : STATUS_BAD_INPUT;
}

static int generate(const Request *request) {
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  if (subtarget_init(&subtarget, request->cpu, request->mattr, error) != SUBTARGET_OK)
    return usage_error("%s", error);
  static const char *const stages[] = {"generic", "banked", "ir"};
  Stage stage = STAGE_GENERIC;
  while (stage < STAGE_COUNT && !string_equal(request->stage, stages[stage]))
    stage++;
  if (stage == STAGE_COUNT)
    return usage_error("--stage is 'ir', 'generic' or 'banked', not '%s'", request->stage);
  if (request->size < 1 || request->size > GENERATE_MAX_SIZE)
    return usage_error("--size is from 1 to %d", GENERATE_MAX_SIZE);
  uint32_t families;
  Diagnostics diagnostics = {0};
  if (!families_parse(request->ops, &families, &diagnostics)) {
    diag_flush(&diagnostics, stderr);
    return STATUS_BAD_INPUT;
  }
  if (!output_check_kind(request->output, stage == STAGE_IR ? ".ll" : ".mir"))
    return STATUS_BAD_INPUT;
  Generator *generator = generator_new(&subtarget, stage, families);
  int status = !generator_has_operations(generator)
                   ? usage_error("--ops=%s has no operation at stage '%s' on %s", request->ops,
                                 request->stage, subtarget.cpu)
               : stage == STAGE_IR ? print_ir(generator, &subtarget, request)
                                   : print_functions(generator, request);
  generator_free(generator);
  return status;
}

static int run(int argc, char **argv) {
  Request request = {.cpu = "gfx900", .stage = "banked", .count = 1, .size = 20};
  Options options = {.command = &generate_command};
  StringVec mattrs = {0}, ops = {0};
  options_string(&options, "mcpu", "CPU", &request.cpu, "The subtarget (gfx900).");
  options_list(&options, "mattr", "FEATURES", &mattrs, "Features to turn on or off.");
  options_string(&options, "stage", "STAGE", &request.stage,
                 "'banked' for instruction-select (the default), 'generic' for earlier passes, "
                 "'ir' for LLVM IR.");
  options_list(
      &options, "ops", "FAMILY,...", &ops,
      "Families of operations, or 'all', 'integer', 'float', 'memory', 'selector' (the default).");
  options_number(&options, "seed", &request.seed, "The same seed gives the same functions (0).");
  options_number(&options, "count", &request.count, "How many functions (1).");
  options_number(&options, "size", &request.size, "About how many instructions in each (20).");
  options_output(&options, "o", ".mir .ll", &request.output, "Write here, not to standard output.");
  bool is_parsed = options_parse(&options, argc, argv);
  request.mattr = options_join(&options, &mattrs);
  request.ops = options_join(&options, &ops);
  if (!request.ops)
    request.ops = ops.count ? "" : "selector";
  int status = !is_parsed ? options.status
               : options.arguments.count
                   ? usage_error("unexpected argument '%s'", options.arguments.items[0])
                   : generate(&request);
  options_free(&options);
  return status;
}

const Command generate_command = {
    .name = "generate",
    .summary = "Print random, well-typed generic MIR or LLVM IR.",
    .usage = "giselle generate [-mcpu=CPU] [--stage=STAGE] [--ops=FAMILY,...] [--count=N]",
    .examples = "giselle generate -mcpu=gfx1100 --count=2000 --ops=mul-carry -o many.mir\n"
                "giselle generate --stage=ir --ops=all,no-divide --seed=7",
    .run = run,
};
