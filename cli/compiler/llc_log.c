#include "cli/compiler/llc_log.h"

#include <glib.h>
#include <signal.h>

const char *line_from(Arena *arena, const char *start) {
  return arena_strndup(arena, start, strcspn(start, "\n"));
}

const char *line_after(Arena *arena, const char *log, const char *marker) {
  const char *found = strstr(log, marker);
  return found ? line_from(arena, found + strlen(marker)) : NULL;
}

const char *line_holding(Arena *arena, const char *log, const char *marker) {
  const char *start = strstr(log, marker);
  while (start && start > log && start[-1] != '\n')
    start--;
  return start ? line_from(arena, start) : NULL;
}

const char *describe_end(Arena *arena, const ProcessResult *process) {
  return process->signal ? g_strsignal(process->signal)
                         : arena_printf(arena, "exit status %d", process->status);
}

bool broke_down(const ProcessResult *process) {
  // A wrapper script passes a signal on as a status above 128. A fatal error outside any pass is
  // about the options.
  const char *log = text_string(&process->log);
  return process->timed_out || ((process->signal || process->status > 128) &&
                                (!strcasestr(log, "error: ") || strstr(log, "Running pass '")));
}

static const char *describe_verifier_error(Arena *arena, const char *log) {
  const char *report = strstr(log, "*** Bad machine code: ") + strlen("*** Bad machine code: ");
  const char *instruction = line_after(arena, report, "- instruction: ");
  const char *line = line_from(arena, report), *end = strstr(line, "***");
  return arena_printf(arena, "%.*s%s%s", (int)(end ? (size_t)(end - line) : strlen(line)), line,
                      instruction ? "in " : "", instruction ? instruction : "");
}

// An error in a function is the compiler's own failure unless its words put it down to the input.
// One that lacks a place or a function is about the input, but for those listed.
static void classify_diagnostic(Arena *arena, const char *cause, LlcOutcome *outcome) {
  static const char refusals[] = "unsupported|(not|only) supported|exceeds limit|invalid|must |"
                                 "inline as|hsa|ds_ordered_count|not preloaded|non-kernel|printf";
  g_autoptr(GRegex) place = g_regex_new(
      "^.*?in function .*?\\): |^\\S*:\\d+:\\d+: | in function '.*'$", G_REGEX_RAW, 0, NULL);
  g_autofree char *words = g_regex_replace_literal(place, cause, -1, 0, "", 0, NULL);
  bool names_function = strstr(outcome->log, "in function ");
  bool is_fault =
      g_regex_match_simple(":\\d+:\\d+: .*in function ", cause, G_REGEX_RAW, 0)
          ? !g_regex_match_simple(refusals, words, G_REGEX_RAW | G_REGEX_CASELESS, 0)
          : g_regex_match_simple("^(ran out of registers|no registers from class|register "
                                 "(allocation|rewriting) failed|cannot find enough VGPRs|unhandled "
                                 "SGPR spill|Illegal instruction detected|illegal .*copy|"
                                 "AMDGPUMCInstLower::lower)",
                                 words, G_REGEX_RAW, 0);
  outcome->status = is_fault ? LLC_CRASHED : names_function ? LLC_DECLINED : LLC_REJECTED;
  outcome->message = is_fault ? arena_strdup(arena, words) : cause;
}

LlcOutcome classify_failure(Arena *arena, const ProcessResult *process) {
  const char *log = arena_strdup(arena, text_string(&process->log)), *cause;
  LlcOutcome outcome = {
      .status = LLC_CRASHED, .log = log, .was_killed = process->signal == SIGKILL};
  if (process->start_error) {
    outcome.status = LLC_REJECTED;
    outcome.message = arena_strdup(arena, process->start_error);
  } else if (process->timed_out) {
    outcome.status = LLC_HUNG;
    outcome.message = "no answer within the time limit";
  } else if (strstr(log, "*** Bad machine code: ")) {
    outcome.status = strstr(log, "# After ") ? LLC_VERIFIER_ERROR : LLC_REJECTED;
    outcome.message = describe_verifier_error(arena, log);
  } else if ((cause = line_after(arena, log, "LLVM ERROR: ")) ||
             (cause = line_after(arena, log, "error in backend: "))) {
    // GlobalISel's words. SelectionDAG has no fallback, so its "Cannot select" is a crash.
    // Others are "unable to" as well, but name no function.
    if (string_starts_with(cause, "cannot select") ||
        (string_starts_with(cause, "unable to") && strstr(log, "(in function: ")))
      outcome.status = LLC_DECLINED;
    outcome.message = cause;
  } else if (!process->signal && (cause = line_after(arena, log, "error: "))) {
    classify_diagnostic(arena, cause, &outcome);
  } else if (!(outcome.message = line_holding(arena, log, "Assertion ")) &&
             !(outcome.message = line_holding(arena, log, "UNREACHABLE"))) {
    const char *pass = g_strrstr(log, "Running pass '");
    pass = pass ? pass + strlen("Running pass '") : "llc";
    outcome.message = arena_printf(arena, "%s in %.*s", describe_end(arena, process),
                                   (int)strcspn(pass, "'\n"), pass);
  }
  return outcome;
}

char *llc_failure_signature(const LlcOutcome *outcome) {
  g_autoptr(GRegex) incidental =
      g_regex_new("^.*(?=Assertion )|\\S*/|:\\d+|(?<=[%!])\\d+|0x[0-9a-f]{8,}|\\bt\\d+\\b",
                  G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(incidental, outcome->message, -1, 0, "", 0, NULL);
}

static void note(Arena *arena, Map *outcomes, const char *name, size_t length, LlcOutcome outcome) {
  void **slot = map_slot_n(arena, outcomes, arena_strndup(arena, name, length), length);
  if (!*slot)
    *slot = arena_copy(arena, &outcome, sizeof outcome);
}

// From lines such as "BISECT: NOT running pass (1) localizer on function (f)".
static void read_skipped(Arena *arena, const char *log, Map *outcomes) {
  static const char marker[] = " on function (";
  for (const char *at = log; (at = strstr(at, "NOT running pass ")); at++) {
    const char *line = line_from(arena, at), *name = strstr(line, marker);
    if (name && string_ends_with(name, ")"))
      note(arena, outcomes, name + strlen(marker), strlen(name) - sizeof marker,
           (LlcOutcome){LLC_IDLE, .message = arena_strndup(arena, line, (size_t)(name - line))});
  }
}

// From lines such as "remark: <unknown>:0:0: cannot select: ... (in function: f)".
Map read_remarks(Arena *arena, const char *log) {
  static const char marker[] = " (in function: ";
  Map remarks = {0};
  read_skipped(arena, log, &remarks);
  for (const char *at = log; (at = strstr(at, "remark: ")); at++) {
    const char *line = line_from(arena, at + strlen("remark: "));
    const char *cause = strstr(line, ": "), *name = strstr(line, marker);
    if (!cause || !name || name < cause + 2 || !string_ends_with(name, ")"))
      continue;
    const char *message = arena_strndup(arena, cause + 2, (size_t)(name - cause - 2));
    note(arena, &remarks, name + strlen(marker), strlen(name) - sizeof marker,
         (LlcOutcome){LLC_DECLINED, .message = message});
  }
  return remarks;
}
