#include "cli/support/options.h"
#include "commit.h"
#include "core/support/text.h"
#include "verify/solver/prover.h"

#include <signal.h>
#include <stdio.h>

// clang-format off
#define COMMANDS(COMMAND) \
  COMMAND(check) \
  COMMAND(verify) \
  COMMAND(select) \
  COMMAND(emit) \
  COMMAND(run) \
  COMMAND(generate) \
  COMMAND(fuzz) \
  COMMAND(reduce) \
  COMMAND(report)
// clang-format on

#define DECLARE_COMMAND(name) extern const Command name##_command;
COMMANDS(DECLARE_COMMAND)
#define POINT_AT_COMMAND(name) &name##_command,
static const Command *const commands[] = {COMMANDS(POINT_AT_COMMAND) NULL};

static void print_help(FILE *stream) {
  fputs("Giselle proves AMDGPU instruction selection right, or shows the input that breaks it.\n"
        "\nUsage:\n  giselle COMMAND [ARGUMENT...]\n  giselle COMMAND --help\n  giselle --version\n"
        "\nCommands:\n",
        stream);
  for (const Command *const *command = commands; *command; command++)
    fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
  fputs("\nExit status:\n  0 everything proved, 1 something refuted or the compiler crashed or "
        "hung,\n"
        "  2 bad usage or input, 3 something not proved or nothing judged.\n",
        stream);
}

static bool is_option(const char *argument, const char *name) {
  return argument[0] == '-' && string_equal(argument + (argument[1] == '-' ? 2 : 1), name);
}

static int dispatch(int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return STATUS_BAD_INPUT;
  }
  if (is_option(argv[1], "help") || is_option(argv[1], "h") || string_equal(argv[1], "help")) {
    print_help(stdout);
    return STATUS_OK;
  }
  if (is_option(argv[1], "version")) {
    char solver[64];
    prover_solver_version(solver, sizeof solver);
    printf("giselle %s (commit %s)\nZ3 %s\n", GISELLE_VERSION, GISELLE_COMMIT, solver);
    return STATUS_OK;
  }
  Suggestion suggestion = {.word = argv[1]};
  for (const Command *const *command = commands; *command; command++) {
    if (string_equal(argv[1], (*command)->name))
      return (*command)->run(argc - 1, argv + 1);
    suggestion_offer(&suggestion, (*command)->name);
  }
  if (suggestion.best)
    return usage_error("unknown command '%s'; did you mean '%s'?", argv[1], suggestion.best);
  return usage_error("unknown command '%s'; see 'giselle --help'", argv[1]);
}

int main(int argc, char **argv) {
  // A limit on file size is then an error to report, like a full disk.
  signal(SIGXFSZ, SIG_IGN);
  // If our parent left it ignored, every child would seem to have ended with status 0.
  signal(SIGCHLD, SIG_DFL);
  int status = dispatch(argc, argv);
  if ((fflush(stdout) != 0 || ferror(stdout)) && status != STATUS_BAD_INPUT)
    return usage_error("cannot write to standard output");
  return status;
}
