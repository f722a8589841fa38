#include "fuzz/reduce/cause.h"

#include "fuzz/generate/branches.h"
#include "fuzz/generate/forms.h"
#include "fuzz/reduce/reduce.h"

#include <glib.h>

// Opcodes that one piece of a compiler handles together.
static const char *operation_class(const char *name) {
  static const char *const classes[][2] = {
      {" G_AND G_OR G_XOR ", "logic"},
      {" G_UBFX G_SBFX llvm.amdgcn.ubfe llvm.amdgcn.sbfe ", "bit-field extract"},
      {" G_ADD G_PTR_ADD ", "add"},
      {" G_SHL G_LSHR G_ASHR ", "shift"},
      {" G_FSHL G_FSHR G_ROTL G_ROTR ", "funnel shift"},
      {" G_SMIN G_SMAX G_UMIN G_UMAX ", "min/max"},
      {" G_UADDO G_USUBO G_UADDE G_USUBE ", "carry"},
      {" G_UADDSAT G_USUBSAT G_SADDSAT G_SSUBSAT ", "saturating add"},
      {" G_USHLSAT G_SSHLSAT ", "saturating shift"},
      {" G_UDIV G_SDIV G_UREM G_SREM G_UDIVREM G_SDIVREM ", "division"},
      {" G_AMDGPU_MAD_U64_U32 G_AMDGPU_MAD_I64_I32 ", "mad_64_32"},
      {" llvm.amdgcn.mul.u24 llvm.amdgcn.mul.i24 ", "mul24"},
      {" G_FMINNUM G_FMAXNUM G_FMINNUM_IEEE G_FMAXNUM_IEEE G_AMDGPU_FMED3 llvm.amdgcn.fmed3 ",
       "float min/max"},
      {" G_FMINIMUM G_FMAXIMUM ", "minimum/maximum"},
      {" G_FMINIMUMNUM G_FMAXIMUMNUM ", "minimumnum/maximumnum"},
      {" G_FADD G_FSUB ", "float add"},
      {" G_FMA G_FMAD llvm.amdgcn.fmad.ftz ", "multiply-add"},
      {" G_FNEG G_FABS ", "float sign"},
      {" G_SITOFP G_UITOFP ", "integer to float"},
      {" G_FPTOSI G_FPTOUI ", "float to integer"},
      {" G_FFLOOR G_FCEIL G_FRINT G_FNEARBYINT G_INTRINSIC_TRUNC G_INTRINSIC_ROUND "
       "G_INTRINSIC_ROUNDEVEN ",
       "rounding"},
      {" G_AMDGPU_CVT_F32_UBYTE0 G_AMDGPU_CVT_F32_UBYTE1 G_AMDGPU_CVT_F32_UBYTE2 "
       "G_AMDGPU_CVT_F32_UBYTE3 ",
       "byte to float"},
      {" G_LROUND G_LLROUND G_INTRINSIC_LRINT G_INTRINSIC_LLRINT ", "rounding to an integer"},
      {" G_LOAD G_ZEXTLOAD G_SEXTLOAD ", "load"},
  };
  for (size_t i = 0; i < COUNT_OF(classes); i++)
    if (word_is_among(name, classes[i][0]))
      return classes[i][1];
  if (strstr(name, ".wave.reduce."))
    return "wave reduction";
  return strstr(name, "_ATOMIC") && string_starts_with(name, "G_") ? "atomic" : name;
}

// A whole pipeline has separate code for these.
static const char *class_in_pipeline(const char *name) {
  return word_is_among(name, " G_AMDGPU_FMED3 llvm.amdgcn.fmed3 ") ? "fmed3"
         : word_is_among(name, " G_SDIV G_SREM ")                  ? "signed division"
                                                                   : operation_class(name);
}

bool instr_is_constant(const MirInstr *instr) {
  return word_is_among(instr->opcode, " G_CONSTANT G_FCONSTANT ");
}

int instr_significance(const MirInstr *instr) {
  if (!mir_is_generic(instr) || instr_is_constant(instr))
    return 0;
  return word_is_among(instr->opcode, " G_TRUNC G_ZEXT G_SEXT G_ANYEXT G_BITCAST G_BUILD_VECTOR "
                                      "G_MERGE_VALUES G_INTTOPTR G_PTRTOINT ")
             ? 1
             : 2;
}

static int by_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool has_operation(const MirFunction *function, const char *name) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      if (string_equal(operation_name(instr), name))
        return true;
  return false;
}

bool instr_is_common(const MirInstr *instr) {
  return instr_significance(instr) < 2 ||
         word_is_among(instr->opcode,
                       " G_AND G_OR G_XOR G_SHL G_LSHR G_ASHR G_ADD G_SUB G_MUL G_ICMP G_SELECT "
                       "G_PTR_ADD G_LOAD G_STORE G_FNEG G_FABS G_UNMERGE_VALUES G_SHUFFLE_VECTOR "
                       "G_EXTRACT_VECTOR_ELT G_INSERT_VECTOR_ELT G_PHI G_BR G_BRCOND ");
}

// How likely the instruction is to be at fault.
static int suspicion(const Evidence *evidence, const MirInstr *instr, uint32_t position) {
  int level = instr_significance(instr);
  // Any shape of branches will do for a fault that needs two blocks.
  if (level && (branches_include(instr) || positions_have(evidence->incidental, position)))
    return 1;
  if (evidence->setting->selector && word_is_among(instr->opcode, " G_SEXT G_ZEXT "))
    return 2;
  if (level < 2 || string_equal(instr->opcode, "G_UNMERGE_VALUES"))
    return level;
  // Signs are what most faults around a less common operation are about.
  if (evidence->setting->selector)
    return instr_is_common(instr) && !word_is_among(instr->opcode, " G_FNEG G_FABS G_ASHR ") ? 3
                                                                                             : 4;
  // It works on one instruction at a time, and what it leaves alone only supplies operands.
  const MirFunction *output = evidence->examination->target;
  if (output && string_equal(evidence->pass, "legalizer"))
    return has_operation(output, operation_name(instr)) ? 3 : 4;
  // A combiner looks through these.
  return word_is_among(instr->opcode, " G_FPEXT G_FPTRUNC ") ? level : 3;
}

// Returns how suspect they are.
static int find_suspects(Arena *arena, const Evidence *evidence, const char *(*name)(const char *),
                         StringVec *names) {
  int wanted = 5;
  while (!names->count && --wanted) {
    uint32_t position = 0;
    VEC_EACH (block, &evidence->source->blocks)
      for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
        if (suspicion(evidence, instr, position++) == wanted)
          VEC_PUSH(arena, names, name(operation_name(instr)));
  }
  return wanted;
}

// In order, and each once. `lead` comes before the first.
static void append_names(Text *out, const char *lead, StringVec names) {
  if (names.count)
    qsort(names.items, names.count, sizeof *names.items, by_name);
  for (uint32_t i = 0; i < names.count; i++)
    if (!i || !string_equal(names.items[i], names.items[i - 1]))
      text_printf(out, "%s%s", i ? ", " : lead, names.items[i]);
}

int cause_print_operations(Text *out, const Evidence *evidence, const char *(*name)(const char *)) {
  Arena arena = {0};
  StringVec names = {0};
  int level = find_suspects(&arena, evidence, name, &names);
  append_names(out, "", names);
  if (!names.count)
    text_append(out, "copies and constants");
  arena_free(&arena);
  return level;
}

static void append_operations(Text *out, const Evidence *evidence) {
  cause_print_operations(out, evidence, operation_class);
}

const char *parting_instruction(const json_t *counterexample, const char *side) {
  const json_t *parting = json_object_get(counterexample, "parting");
  const char *text =
      json_string_value(json_object_get(json_object_get(parting, side), "instruction"));
  return text ? text : "";
}

static const MirInstr *last_flagged(const MirFunction *function) {
  const MirInstr *found = NULL;
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      found = instr->flags && mir_is_generic(instr) ? instr : found;
  return found;
}

// Whether the source, on the counterexample, has a vector of which only some elements are poison.
static bool has_partly_poison_vector(const Result *result) {
  const char *text = json_string_value(json_object_get(result->counterexample, "text"));
  const char *target = text ? strstr(text, "\nTarget:") : NULL;
  return target && (g_strstr_len(text, target - text, "<poison, ") ||
                    g_strstr_len(text, target - text, ", poison"));
}

const MirInstr *def_through_copies(const MirFunction *function, const MirOperand *operand) {
  const MirInstr *def = NULL;
  for (int depth = 0; depth < 4 && operand->kind == MIR_VREG; depth++) {
    def = mir_reg(function, operand->reg)->def;
    if (!def || def->operand_count != 2 || !string_equal(def->opcode, "COPY"))
      break;
    operand = &def->operands[1];
  }
  return def;
}

// One pattern serves floats of all widths, and minima as well as maxima.
static void generalise_float_opcode(Text *opcode) {
  const char *name = text_string(opcode);
  if (!string_ends_with(name, "_F16") && !string_ends_with(name, "_F32") &&
      !string_ends_with(name, "_F64"))
    return;
  bool orders = strstr(name, "_MIN") || strstr(name, "_MAX");
  text_truncate(opcode, orders ? strlen("V_") : opcode->length - strlen("_F32"));
  text_append(opcode, orders ? "MIN or MAX" : "");
}

static bool has_opcode_with(const MirFunction *function, const char *part) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      if (strstr(instr->opcode, part))
        return true;
  return false;
}

// Only an access or a division can be undefined. The rest of the source supplies its operand.
static void append_undefined_behaviour(Text *out, const MirFunction *source) {
  bool divides = has_opcode_with(source, "DIV") || has_opcode_with(source, "REM");
  bool accesses = false;
  VEC_EACH (block, &source->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      accesses |= instr->memory != NULL;
  text_printf(out, "a rewrite makes %s undefined",
              accesses  ? "a memory access"
              : divides ? "a division"
                        : "the behaviour");
}

// A message may name the subtarget, and one check serves all accesses of a kind.
static void append_general_message(Text *out, const char *message, const Subtarget *subtarget) {
  g_autoptr(GRegex) access = g_regex_new(
      "(?|(?<=offset of )([A-Z]+)_\\w+|^([A-Z]{2,})\\w*(?= needs a register that| does not exist))",
      0, 0, NULL);
  g_autofree char *shortened = g_regex_replace(access, message, -1, 0, "\\1_*", 0, NULL);
  g_autoptr(GString) general = g_string_new(shortened);
  g_string_replace(general, subtarget->cpu, "the subtarget", 0);
  text_append(out, general->str);
}

static bool is_incidental(const Evidence *evidence, const char *opcode) {
  uint32_t position = 0;
  bool found = false;
  MIR_EACH_INSTR (instr, evidence->source->blocks.items[0])
    found |=
        positions_have(evidence->incidental, position++) && string_equal(instr->opcode, opcode);
  return found;
}

// One faulty matcher shows in endless shapes of source, but they end in one instruction. False if
// there is no such instruction, or if many others would do in its place.
static bool append_wrong_selection(Text *out, const Evidence *evidence,
                                   const json_t *counterexample) {
  Text generic = {0}, selected = {0};
  text_append_opcode(&generic, parting_instruction(counterexample, "source"));
  text_append_opcode(&selected, parting_instruction(counterexample, "target"));
  generalise_float_opcode(&selected);
  bool is_telling = (string_starts_with(text_string(&selected), "V_") ||
                     string_starts_with(text_string(&selected), "S_")) &&
                    !is_incidental(evidence, text_string(&generic));
  // The class has both signs, and so must the opcode.
  const char *operation = operation_class(text_string(&generic));
  if (is_telling && string_equal(operation, "bit-field extract") &&
      string_starts_with(selected.bytes + 1, "_BFE_"))
    text_truncate(&selected, strlen("V_BFE"));
  if (is_telling && evidence->setting->selector)
    text_printf(out, "a wrong %s", selected.bytes);
  else if (is_telling)
    text_printf(out, "%s becomes a wrong %s", operation, selected.bytes);
  text_free(&generic);
  text_free(&selected);
  return is_telling;
}

static bool has_loop(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      for (uint32_t i = 0; i < instr->operand_count && !string_equal(instr->opcode, "G_PHI"); i++)
        if (instr->operands[i].kind == MIR_BLOCK && instr->operands[i].imm <= (*block)->number)
          return true;
  return false;
}

// Of the instructions that are not dead.
static StringVec opcode_stems(Arena *arena, const MirFunction *function) {
  StringVec stems = {0};
  MIR_EACH_INSTR (instr, function->blocks.items[0]) {
    if (mir_def_count(instr) == 1 && instr->operands[0].kind == MIR_VREG &&
        !mir_reg(function, instr->operands[0].reg)->use_count)
      continue;
    Text stem = {0};
    text_append_opcode(&stem, instr->opcode);
    VEC_PUSH(arena, &stems, text_finish(&stem, arena));
  }
  return stems;
}

// A pass on machine code mostly folds one instruction into any of many others, so the one that is
// gone tells its faults apart. False if only moves are.
static bool append_folded(Text *out, const WrongPass *wrong) {
  Arena arena = {0};
  StringVec before = opcode_stems(&arena, wrong->input), gone = {0};
  StringVec after = opcode_stems(&arena, wrong->output);
  VEC_EACH (stem, &before) {
    const char **kept = after.items;
    while (kept < after.items + after.count && !string_equal(*kept, *stem))
      kept++;
    if (kept < after.items + after.count)
      *kept = "";
    else if (g_regex_match_simple("^[SV]_(?!MOV_B\\d+$)", *stem, 0, 0))
      VEC_PUSH(&arena, &gone, *stem);
  }
  append_names(out, "wrong code in place of ", gone);
  arena_free(&arena);
  return gone.count;
}

// What reaches a late pass is often not what the IR has, so many programs meet one fault there.
// False if the pass's own input and output say nothing.
static bool append_wrong_pass(Text *out, const Evidence *evidence) {
  const WrongPass *wrong = &evidence->examination->wrong;
  if (!wrong->input)
    return false;
  if (!function_generic_count(wrong->input))
    return append_folded(out, wrong);
  if (wrong->output->selected && append_wrong_selection(out, evidence, wrong->counterexample))
    return true;
  Text before = {0}, after = {0};
  text_append_opcode(&before, parting_instruction(wrong->counterexample, "source"));
  text_append_opcode(&after, parting_instruction(wrong->counterexample, "target"));
  // An instruction that stays only passes on what it was given.
  bool is_replaced = string_starts_with(text_string(&before), "G_") &&
                     !string_starts_with(before.bytes, "G_INTRINSIC") &&
                     !string_equal(before.bytes, text_string(&after));
  if (is_replaced)
    text_printf(out, "wrong code for %s", class_in_pipeline(before.bytes));
  text_free(&before);
  text_free(&after);
  return is_replaced;
}

// Common operations are in every function, so what they were selected to says more than they do.
static void append_wrong_code(Text *out, const Evidence *evidence) {
  const char *observed =
      json_string_value(json_object_get(evidence->examination->result.counterexample, "observed"));
  if (observed && strstr(observed, "inactive lane")) {
    text_append(out, "a register's inactive lanes are not preserved");
    return;
  }
  if (evidence->source->blocks.count > 1) {
    text_printf(out, "wrong code for %s", has_loop(evidence->source) ? "a loop" : "branches");
    return;
  }
  if (append_wrong_pass(out, evidence))
    return;
  Text operations = {0};
  int level = cause_print_operations(&operations, evidence, class_in_pipeline);
  bool are_common = level < 4;
  bool selects = word_is_among(evidence->pass, " amdgpu-isel instruction-select ");
  if (evidence->incidental && level < 2)
    text_append(out, "wrong code for chains of many operations");
  else if (!are_common || !selects ||
           !append_wrong_selection(out, evidence, evidence->examination->result.counterexample))
    text_printf(out, "wrong code for %s", operations.bytes);
  text_free(&operations);
}

static void append_miscompile(Text *out, const Evidence *evidence) {
  const Examination *examination = evidence->examination;
  const Result *result = &examination->result;
  const char *got = json_string_value(json_object_get(result->counterexample, "got"));
  bool gives_poison = got && strstr(got, "poison");
  // A reduced source keeps a flag only if the fault needs it.
  const MirInstr *flagged = last_flagged(examination->target);
  if (strstr(result->reason, "behaviour is undefined")) {
    append_undefined_behaviour(out, evidence->source);
  } else if (gives_poison && has_partly_poison_vector(result)) {
    text_append(out, "poison spreads from one element of a vector to others");
  } else if (gives_poison && flagged && last_flagged(evidence->source)) {
    // Each rule of a combiner is code of its own. The other passes share theirs between opcodes.
    text_printf(out, "a rewrite leaves %sflags on %s that no longer hold",
                flagged->flags & FLAGS_FAST_MATH ? "fast-math " : "",
                strstr(evidence->pass, "combine") ? operation_class(flagged->opcode)
                                                  : "an instruction");
  } else if (!examination->target->selected ||
             !append_wrong_selection(out, evidence, result->counterexample)) {
    text_append(out, gives_poison ? "poison from " : "a wrong value from ");
    append_operations(out, evidence);
  }
}

// After selection little is left of the source's operations, but for the target's own.
static void append_crash_site(Text *out, const Evidence *evidence) {
  if (g_regex_match_simple("select|legaliz|combin|translat", evidence->pass, G_REGEX_CASELESS, 0)) {
    text_append(out, ", on ");
    append_operations(out, evidence);
    return;
  }
  Arena arena = {0};
  StringVec intrinsics = {0};
  uint32_t position = 0;
  MIR_EACH_INSTR (instr, evidence->source->blocks.items[0])
    if (!positions_have(evidence->incidental, position++) &&
        string_starts_with(operation_name(instr), "llvm."))
      VEC_PUSH(&arena, &intrinsics, operation_class(operation_name(instr)));
  append_names(out, ", on ", intrinsics);
  arena_free(&arena);
}

void cause_print(Text *out, const Evidence *evidence) {
  const Symptom *symptom = &evidence->examination->symptom;
  bool is_ir = evidence->setting->selector;
  text_printf(out, "%s: ", evidence->pass);
  if (symptom->kind == FAULT_MISCOMPILE) {
    (is_ir ? append_wrong_code : append_miscompile)(out, evidence);
    return;
  }
  if (symptom->kind == FAULT_HANG)
    text_append(out, "no end");
  else
    append_general_message(out, symptom->text, evidence->setting->subtarget);
  // In a whole pipeline the pass and the message say enough, unless that is only a signal.
  if (is_ir && symptom->kind >= FAULT_CRASH && evidence->source->blocks.count == 1)
    append_crash_site(out, evidence);
  if (!is_ir && !message_blames_opcode(symptom->kind, symptom->text)) {
    text_append(out, ", on ");
    append_operations(out, evidence);
  }
}
