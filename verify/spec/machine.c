// The opcode table: a user's records over the built-in ones, fitted to each subtarget on demand.
#include "verify/spec/machine_form.h"
#include "verify/spec/table.h"

#include <assert.h>
#include <glib.h>
#include <stdlib.h>

typedef struct {
  Subtarget subtarget;
  Map forms; // opcode -> Form **
} Fitted;

// What grows after loading.
typedef struct {
  GMutex lock;
  Arena arena;
  VEC(Fitted *) fitted;
  AmdgpuTarget *target;
} Cache;

struct Machine {
  Image *table;
  SemanticsSet *semantics;
  MemoryIsa *memory;
  Map own_forms; // of the user's instructions
  Cache *cache;
};

// ---- Forms

static const Form *listed_forms(const Machine *machine, const char *opcode) {
  const Form *own = map_get(&machine->own_forms, opcode);
  return own ? own : image_get(machine->table, &table_forms, opcode);
}

// A predicate that cannot be read is taken to hold.
static void fit_to_subtarget(Form *form, const Subtarget *subtarget) {
  for (unsigned i = 0; i < form->condition_count; i++) {
    bool holds;
    if (amdgpu_evaluate_condition(subtarget, form->conditions[i].code, &holds))
      form_require(form, holds, form->conditions[i].name);
  }
  for (FormOperand *at = form->operands; at < form->operands + form->operand_count; at++) {
    if (at->takes_register && at->room == ROOM_LITERAL && form->encoding == ENCODING_VOP3 &&
        subtarget->generation < GFX10)
      at->room = ROOM_INLINE;
    // Integers are clamped from GFX8.
    if (subtarget->generation < GFX8 && string_equal(at->name, "clamp") && form->semantics &&
        !form->semantics->has_floats)
      at->lacked_bits = ~0U;
  }
}

static Form *make_forms(const FormMaker *maker, const char *opcode) {
  const Machine *machine = maker->machine;
  Form *first = NULL;
  bool is_users = map_get(&machine->own_forms, opcode);
  if (!is_users &&
      ((first = forms_derive(maker, opcode)) || (first = forms_of_memory(maker, opcode))))
    return first;
  for (const Form *listed = listed_forms(machine, opcode); listed; listed = listed->next) {
    Form *form = form_copy(maker->arena, listed);
    Text problem = {0};
    form->semantics = form->meaning ? semantics_find(machine->semantics, form->meaning) : NULL;
    // A user's record need only fit the newest form.
    if (form->semantics && !form_place_ports(form, &problem))
      form->semantics = NULL;
    text_free(&problem);
    fit_to_subtarget(form, maker->subtarget);
    form_append(&first, form);
  }
  return first;
}

static Map *fitted_forms(Cache *cache, const Subtarget *subtarget) {
  VEC_EACH (fitted, &cache->fitted)
    if (subtarget_equal(&(*fitted)->subtarget, subtarget) &&
        (*fitted)->subtarget.llvm_version == subtarget->llvm_version)
      return &(*fitted)->forms;
  VEC_PUSH(&cache->arena, &cache->fitted, ARENA_NEW(&cache->arena, Fitted));
  VEC_LAST(&cache->fitted)->subtarget = *subtarget;
  return &VEC_LAST(&cache->fitted)->forms;
}

const Form *machine_forms_within(const FormMaker *maker, const char *opcode) {
  Map *forms = fitted_forms(maker->machine->cache, maker->subtarget);
  const Form **entry = (const Form **)map_get(forms, opcode);
  if (!entry) {
    entry = ARENA_NEW(maker->arena, const Form *);
    opcode = arena_strdup(maker->arena, opcode);
    map_put(maker->arena, forms, opcode, (const void *)entry);
    *entry = make_forms(maker, opcode);
  }
  return *entry;
}

const Form *machine_forms(const Machine *machine, const Subtarget *subtarget, const char *opcode) {
  g_mutex_lock(&machine->cache->lock);
  const Form *forms =
      machine_forms_within(&(FormMaker){machine, subtarget, &machine->cache->arena}, opcode);
  g_mutex_unlock(&machine->cache->lock);
  return forms;
}

unsigned machine_traits(const Machine *machine, const char *opcode) {
  const Form *form = listed_forms(machine, opcode);
  if (form)
    return form->traits;
  const MemoryOpcode *access = memory_isa_opcode(machine->memory, opcode);
  ImageOpcode image;
  return access                                ? memory_traits(access->access->kind)
         : memory_image_opcode(opcode, &image) ? memory_traits(image.kind)
                                               : 0;
}

// ---- Loading

static AmdgpuTarget *load_target(Arena *arena, const AmdgpuOptions *user,
                                 Diagnostics *diagnostics) {
  AmdgpuOptions options = *user;
  TdInput *inputs = ARENA_ARRAY(arena, TdInput, options.input_count + 4);
  inputs[0] = (TdInput){.path = "RareInstrs.td", .folder = embedded_amdgpu};
  inputs[1] = (TdInput){.path = SEMANTICS_LANGUAGE_FILE, .folder = embedded_semantics};
  size_t count = options.input_count ? 2 : 1;
  // A user's file, which comes last, reads the same under every command.
  if (options.input_count && !options.inputs[options.input_count - 1].folder) {
    inputs[count++] = (TdInput){.path = "Contract.td", .folder = embedded_semantics};
    inputs[count++] = (TdInput){.path = "Vocabulary.td", .folder = embedded_semantics};
  }
  for (size_t i = 0; i < options.input_count; i++)
    inputs[count++] = options.inputs[i];
  options.inputs = inputs;
  options.input_count = count;
  return amdgpu_target_load(&options, diagnostics);
}

static bool has_other_layout(const Machine *machine, const TargetInstr *instr) {
  const Form *form = listed_forms(machine, instr->name);
  if (!form || !form->meaning || !semantics_find(machine->semantics, form->meaning))
    return false;
  for (bool fits; form; form = form->next) {
    fits = form->operand_count == instr->operand_count;
    for (size_t i = 0; fits && i < instr->operand_count; i++) {
      int index = form_operand_index(form, instr->operands[i].name);
      fits = index < 0 || (size_t)index == i;
    }
    if (fits)
      return false;
  }
  return true;
}

// A user's instruction is listed if it has a meaning, and so is one whose meaning the user gives.
// Another target's files describe the listed opcodes again, and count only where they differ.
static bool add_own_forms(Machine *machine, const TargetDesc *target, Diagnostics *diagnostics) {
  Arena *arena = &machine->cache->arena;
  const TdRecords *records = target_records(target);
  unsigned earlier_errors = diagnostics->error_count;
  Map culprits = {0}; // opcode -> the record to blame if its layout and meaning disagree
  for (size_t i = 0; i < target_instr_count(target); i++)
    if (machine->cache->target ? !td_is_built_in(target_instr_at(target, i)->record)
                               : has_other_layout(machine, target_instr_at(target, i)))
      map_put(arena, &culprits, target_instr_at(target, i)->name,
              target_instr_at(target, i)->record);
  TdRecordList meanings = td_derived(records, "Semantics");
  for (size_t i = 0; i < meanings.count; i++)
    map_put(arena, &culprits, td_get_string(meanings.items[i], "Opcode"), meanings.items[i]);
  MAP_EACH (entry, &culprits) {
    const TargetInstr *instr = target_find_instr(target, entry->key);
    const Form *listed = listed_forms(machine, entry->key);
    Form *form = instr ? form_of_instruction(arena, instr) : NULL;
    if (!form && listed && listed->meaning)
      form = form_copy(arena, listed);
    if (form && !td_is_a(entry->value, "Instruction"))
      form->meaning = entry->key;
    if (!form || !(form->semantics = semantics_find(machine->semantics, form->meaning)))
      continue;
    if (td_is_set(entry->value, "Exists"))
      form_add_condition(arena, form, td_get_def(entry->value, "Exists"));
    Text problem = {0};
    bool is_fault = machine->cache->target ||
                    !(td_is_a(entry->value, "Instruction") || td_is_built_in(entry->value));
    if (!form_place_ports(form, &problem) && is_fault)
      td_error(diagnostics, entry->value, "in the semantics of %s: %s", form->meaning,
               text_string(&problem));
    text_free(&problem);
    form->next = listed ? listed->next : NULL;
    map_put(arena, &machine->own_forms, entry->key, form);
  }
  return diagnostics->error_count == earlier_errors;
}

Machine *machine_load(const AmdgpuOptions *options, Diagnostics *diagnostics) {
  Machine *machine = checked_calloc(1, sizeof *machine);
  Cache *cache = checked_calloc(1, sizeof *cache);
  g_mutex_init(&cache->lock);
  *machine = (Machine){image_open(opcode_table), semantics_load_builtin(diagnostics),
                       memory_isa_new(), .cache = cache};
  if (!options || !(options->input_count || options->with_table || options->with_combiner))
    return machine;
  cache->target = load_target(&cache->arena, options, diagnostics);
  if (cache->target &&
      semantics_add_records(machine->semantics, amdgpu_target_records(cache->target),
                            diagnostics) &&
      add_own_forms(machine, amdgpu_target_description(cache->target), diagnostics))
    return machine;
  machine_free(machine);
  return NULL;
}

bool machine_extend(Machine *machine, const TargetDesc *target, Diagnostics *diagnostics) {
  return semantics_add_records(machine->semantics, target_records(target), diagnostics) &&
         add_own_forms(machine, target, diagnostics);
}

void machine_free(Machine *machine) {
  if (!machine)
    return;
  image_free(machine->table);
  memory_isa_free(machine->memory);
  semantics_free(machine->semantics);
  amdgpu_target_free(machine->cache->target);
  arena_free(&machine->cache->arena);
  g_mutex_clear(&machine->cache->lock);
  free(machine->cache);
  free(machine);
}

const AmdgpuTarget *machine_target(const Machine *machine) {
  Cache *cache = machine->cache;
  g_mutex_lock(&cache->lock);
  if (!cache->target)
    cache->target = load_target(&cache->arena, &(AmdgpuOptions){0}, &(Diagnostics){0});
  assert(cache->target); // the files are built in
  g_mutex_unlock(&cache->lock);
  return cache->target;
}

const SemanticsSet *machine_semantics(const Machine *machine) { return machine->semantics; }
MemoryIsa *machine_memory(const Machine *machine) { return machine->memory; }

const Semantics *machine_find_semantics(const Machine *machine, const char *opcode) {
  return semantics_find(machine->semantics, opcode);
}

bool machine_has_opcode(const Machine *machine, const Subtarget *subtarget, const char *opcode) {
  const Form *form = machine_forms(machine, subtarget, opcode);
  return form && form->encoding != ENCODING_UNLISTED && !form->lacks;
}

bool machine_lacks_opcode(const Machine *machine, const Subtarget *subtarget, const char *opcode) {
  const Form *form = machine_forms(machine, subtarget, opcode);
  bool lacks = form != NULL;
  for (; form; form = form->next)
    lacks &= form->lacks != NULL;
  return lacks;
}

const Semantics *machine_meaning(const Machine *machine, const Subtarget *subtarget,
                                 const char *opcode) {
  const Form *form = machine_forms(machine, subtarget, opcode);
  return form ? form->semantics : NULL;
}
