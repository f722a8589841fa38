#include "cli/compiler/compiler_options.h"

#include "cli/compiler/triple.h"

#include <glib.h>

void compiler_declare_options(Options *options, CompilerOptions *given, Llc *llc) {
  options_string(options, "llc", "PROGRAM", &llc->program,
                 "Judge this llc, and not the built-in selector.");
  options_string(options, "clang", "PROGRAM", &given->clang, "The same with clang, for LLVM IR.");
  options_list(options, "llc-arg", "ARGUMENT", &llc->extra_arguments, "Pass this on to llc.");
  options_string(options, "mtriple", "TRIPLE", &llc->triple, "For llc. Default: amdgcn.");
  options_list(options, "mattr", "+A,-B", &given->mattrs, "Turn subtarget features on or off.");
}

const char *compiler_check_options(Options *options, const CompilerOptions *given, Llc *llc) {
  if (given->clang && llc->program)
    return "--clang cannot be used with --llc";
  VEC_EACH (passes, &given->passes)
    if (!**passes)
      return "-run-pass needs the name of a pass";
  llc->is_clang = given->clang;
  llc->program = given->clang ? given->clang : llc->program;
  llc->mattr = options_join(options, &given->mattrs);
  llc->passes = options_join(options, &given->passes);
  triple_split(&options->arena, &llc->triple, &llc->cpu);
  VEC_EACH (argument, &llc->extra_arguments) {
    if (g_regex_match_simple("^--?(stop-(after|before)|run-pass)(=|$)", *argument, 0, 0))
      return arena_printf(&options->arena,
                          "%s changes what is judged; use -stop-after or -run-pass, not --llc-arg",
                          *argument);
    if (g_regex_match_simple("^--?opt-(disable=|disable$|bisect-verbose=(0|false))", *argument,
                             G_REGEX_CASELESS, 0))
      return arena_printf(&options->arena, "%s lets the compiler skip passes without saying so",
                          *argument);
  }
  if (options_given(options, "verify-machineinstrs") && llc->verify_machine_code && !llc->program)
    return "-verify-machineinstrs needs --llc=PROGRAM or --clang=PROGRAM";
  return llc->extra_arguments.count && !llc->program
             ? "--llc-arg needs --llc=PROGRAM or --clang=PROGRAM"
             : NULL;
}
