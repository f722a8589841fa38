#include "cli/compiler/passes.h"

#include "verify/waits/waits.h"

#include <glib.h>

bool passes_start_with(const char *passes, const char *pass) {
  for (;; passes++, pass++) {
    passes += strspn(passes, "-");
    pass += strspn(pass, "-");
    if (!*pass || *pass != *passes)
      return !*pass && (!*passes || *passes == ',');
  }
}

static bool matches(const char *pass, const char *const *patterns) {
  for (; *patterns; patterns++)
    if (g_pattern_match_simple(*patterns, pass) ||
        (*pass != '-' && passes_start_with(pass, *patterns)))
      return true;
  return false;
}

static bool is_analysis(const char *pass) {
  static const char *const patterns[] = {"none",
                                         "machineverifier",
                                         "verify",
                                         "liveintervals",
                                         "livevars",
                                         "livestacks",
                                         "virtregmap",
                                         "machine-loops",
                                         "amdgpu-resource-usage",
                                         "require<*",
                                         "slotindexes",
                                         "*-aa",
                                         "tbaa",
                                         NULL};
  return matches(pass, patterns);
}

static bool is_printer(const char *pass) {
  static const char *const patterns[] = {"*print*", "*dump*", "dot-*", "view-*", NULL};
  return matches(pass, patterns);
}

// A fork adds to these.
static bool is_targets_own(const char *pass) {
  return matches(pass, (const char *const[]){"amdgpu-*", "si-*", "gcn-*", NULL});
}

static bool is_transformation(const char *pass) {
  static const char *const patterns[] = {
      // GlobalISel, and the built-in combiner.
      "irtranslator", "legalizer", "regbankselect", "localizer", "instruction-select", "combine",
      // Before register allocation.
      "finalize-isel", "early-tailduplication", "opt-phis", "stack-coloring", "localstackalloc",
      "dead-mi-elimination", "early-ifcvt", "early-machinelicm", "machine-cse", "machine-sink",
      "peephole-opt", "detect-dead-lanes", "init-undef", "processimpdefs",
      "unreachable-mbb-elimination", "phi-node-elimination", "twoaddressinstruction",
      "register-coalescer", "simple-register-coalescing", "rename-independent-subregs",
      "machine-scheduler",
      // From there on.
      "greedy", "regallocbasic", "regallocfast", "virtregrewriter", "stack-slot-coloring",
      "machine-cp", "machinelicm", "postra-machine-sink", "shrink-wrap", "prologepilog",
      "machine-latecleanup", "branch-folder", "tailduplication", "postrapseudos", "postmisched",
      "post-RA-sched", "post-RA-hazard-rec", "block-placement", "branch-relaxation", NULL};
  return (is_targets_own(pass) || matches(pass, patterns)) && !is_analysis(pass) &&
         !is_printer(pass);
}

bool passes_may_dump_ir(const char *pass) {
  return is_analysis(pass) || is_printer(pass) ||
         matches(pass, (const char *const[]){"mir-*", "machine-*", NULL});
}

bool passes_end_on_generic_code(const char *passes) {
  static const char *const patterns[] = {"legalizer",
                                         "regbankselect",
                                         "localizer",
                                         "instruction-select",
                                         "amdgpu-*combiner",
                                         "amdgpu-regbankselect",
                                         "amdgpu-regbanklegalize",
                                         "amdgpu-global-isel-*",
                                         NULL};
  const char *last = strrchr(passes, ',');
  return matches(last ? last + 1 : passes, patterns);
}

bool passes_include(const char *passes, const char *pass) {
  g_auto(GStrv) list = g_strsplit(passes, ",", -1);
  for (char **each = list; *each; each++)
    if (passes_start_with(*each, pass))
      return true;
  return false;
}

const char *passes_refusal(Arena *arena, const char *passes, bool are_from_file) {
  g_auto(GStrv) list = g_strsplit(passes, ",", -1);
  bool changes_code = false;
  for (char **pass = list; *pass; pass++) {
    if (are_from_file && !is_transformation(*pass) && !is_analysis(*pass))
      return arena_printf(arena,
                          "'%s' is not a known transformation pass, so it is run only if the "
                          "command line names it",
                          *pass);
    changes_code |= !is_analysis(*pass) && !is_printer(*pass);
  }
  return changes_code
             ? NULL
             : arena_printf(arena, "-run-pass=%s changes no code, so there is nothing to prove",
                            passes);
}

const char *passes_first_undone(const char *passes, const MirFunction *output) {
  const struct {
    const char *pass;
    bool is_marked;
  } marks[] = {{"legalizer", output->legalized},
               {"regbankselect", output->reg_bank_selected},
               {"amdgpu-regbankselect", output->reg_bank_selected},
               {"instruction-select", output->selected}};
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (!marks[i].is_marked && passes_include(passes, marks[i].pass))
      return marks[i].pass;
  return NULL;
}

enum { EARLY, LEGALIZER, INSERTER, LATE };

// A pass of the target's that is not known here is EARLY too.
static int pass_rank(const char *pass) {
  static const char *const late[] = {
      "si-mode-register",         "si-insert-hard-clauses",     "si-late-branch-lowering",
      "amdgpu-set-wave-priority", "si-pre-emit-peephole",       "post-RA-hazard-rec",
      "amdgpu-wait-sgpr-hazards", "amdgpu-lower-vgpr-encoding", "amdgpu-insert-delay-alu",
      "amdgpu-release-vgprs",     "branch-relaxation",          NULL};
  g_autofree char *name = g_strndup(pass, strcspn(pass, ","));
  return string_equal(name, "si-memory-legalizer")  ? LEGALIZER
         : string_equal(name, "si-insert-waitcnts") ? INSERTER
         : matches(name, late)                      ? LATE
                                                    : EARLY;
}

unsigned passes_span(const Llc *llc) {
  unsigned span = SPAN_GUESS, ranks = 0;
  VEC_EACH (argument, &llc->extra_arguments)
    if (g_regex_match_simple("^--?amdgcn-skip-cache-invalidations(=(1|true))?$", *argument, 0, 0))
      span = SPAN_SKIPS_INVALIDATES;
  if (llc->is_pipeline) {
    int last = llc->stop ? pass_rank(strchr(llc->stop, '=') + 1) : LATE;
    last -= last && llc->stop && string_starts_with(llc->stop, "-stop-before");
    for (int rank = llc->passes ? pass_rank(llc->passes) : EARLY; rank <= last; rank++)
      ranks |= 1U << rank;
  }
  bool may_be_late = llc->is_pipeline;
  g_auto(GStrv) list = g_strsplit(llc->is_pipeline ? "" : llc->passes, ",", -1);
  for (char **pass = list; *pass; pass++) {
    ranks |= 1U << pass_rank(*pass);
    may_be_late |= is_targets_own(*pass) || !(is_transformation(*pass) || is_analysis(*pass));
  }
  if (ranks <= 1U << EARLY)
    return may_be_late ? span : span | SPAN_KNOWN;
  return span | SPAN_KNOWN | SPAN_IS_LATE | (ranks & 1U << LEGALIZER ? SPAN_LEGALIZES : 0) |
         (ranks & 1U << INSERTER ? SPAN_INSERTS : 0);
}
