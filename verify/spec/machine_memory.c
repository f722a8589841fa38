// The forms of memory instructions and signals, from the names of their operands.
#include "verify/spec/machine_form.h"

enum { DWORD = 32, HALF = 16 };

static FormOperand register_operand(const char *name, ClassBank bank, unsigned bits) {
  return (FormOperand){name, .facts = {bank, bits, .may_be_exec = true, .may_be_m0 = true},
                       .bits = (uint16_t)bits, .takes_register = true, .has_class = true};
}

static FormOperand number_operand(const char *name) {
  return (FormOperand){name, .room = ROOM_LITERAL};
}

static Form *new_form(const FormMaker *maker, const char *opcode, bool has_result) {
  Form *form = form_copy(maker->arena, &(Form){.encoding = ENCODING_MEMORY});
  form->def_count = has_result;
  form->vector = !string_starts_with(opcode, "S_");
  form->traits = machine_traits(maker->machine, opcode);
  return form;
}

static FormOperand access_operand(const MemoryOpcode *memory, const char *opcode,
                                  const char *name) {
  const Access *access = memory->access;
  const AccessForm *form = memory->form;
  if (string_equal(name, "srsrc"))
    return register_operand(name, CLASS_SGPR, 4 * DWORD);
  int port = semantics_input_index(form->addressing, name);
  if (port >= 0 && (*name == 's' || *name == 'v'))
    return register_operand(name, *name == 's' ? CLASS_SGPR : CLASS_VGPR,
                            form->addressing->inputs[port].bits);
  bool is_pair = memory_operand_index(&form->operands, "offset1") >= 0;
  bool swaps = access->operation && string_equal(access->operation->name, "cmpswap");
  unsigned bits = 8 * access->bytes;
  if (string_equal(name, "vdst"))
    bits <<= is_pair;
  else if (string_equal(name, "inout") || string_starts_with(name, "data"))
    bits <<= swaps && memory_operand_index(&form->operands, "data2") < 0;
  else if (!string_equal(name, "sdst") && !string_equal(name, "tied"))
    return number_operand(name);
  if (bits < DWORD)
    bits = strstr(opcode, "_t16") ? HALF : DWORD;
  FormOperand operand = register_operand(name,
                                         *name == 's'                        ? CLASS_SGPR
                                         : string_ends_with(opcode, "_agpr") ? CLASS_AGPR
                                                                             : CLASS_VGPR_OR_AGPR,
                                         bits);
  operand.facts.may_be_exec = operand.facts.may_be_m0 = false;
  operand.tied = string_equal(name, "tied") ||
                 (*name == 'd' && string_equal(form->operands.names[0], "inout"));
  operand.is_early_clobber = *name == 's' && string_ends_with(opcode, "_ec");
  return operand;
}

// Only an offset that is in a register of its own.
static bool can_scale(const AccessForm *form, const Subtarget *subtarget) {
  bool is_scalar = memory_operand_index(&form->operands, "sdst") >= 0;
  return subtarget_has_feature(subtarget, "gfx1250-insts") &&
         semantics_input_index(form->addressing, "cpol") >= 0 &&
         memory_operand_index(&form->operands, is_scalar ? "soffset" : "voffset") >= 0;
}

static Form *access_forms(const FormMaker *maker, const char *opcode, const MemoryOpcode *memory) {
  const Subtarget *subtarget = maker->subtarget;
  const OperandNames *names = &memory->form->operands;
  bool is_buffer = string_starts_with(opcode + (*opcode == 'T'), "BUFFER_");
  Form *form = new_form(maker, opcode, memory_form_has_result(memory->form));
  form->access = memory;
  form->lacks = memory_lacks(&memory->access->available, subtarget);
  if (!form->lacks)
    form->lacks = memory_lacks(&memory->form->available, subtarget);
  form->uses = (unsigned)form->vector << STATE_EXEC;
  if (memory->access->is_to_local) {
    form->uses |= 1 << STATE_M0;
    form->traits |= TRAIT_STORE;
  }
  if (string_starts_with(opcode, "FLAT_") || string_starts_with(opcode, "SCRATCH_"))
    form->uses |= 1 << STATE_FLAT_SCR;
  if (string_starts_with(opcode, "DS_") && !string_ends_with(opcode, "_agpr") &&
      memory->access->available.since < GFX9 && !*memory->access->available.needs &&
      memory->form->available.since < GFX9)
    form->uses |= 1 << STATE_M0;
  for (; form->operand_count < names->count; form->operand_count++) {
    const char *name = names->names[form->operand_count];
    FormOperand *operand = &form->operands[form->operand_count];
    *operand = access_operand(memory, opcode, name);
    if (string_equal(name, "soffset") && is_buffer && subtarget->generation < GFX12)
      operand->room = ROOM_INLINE;
    else if (string_equal(name, "soffset") && string_starts_with(opcode, "SCRATCH_"))
      operand->excludes_exec_hi = true;
    else if (string_equal(name, "saddr") && form->vector)
      operand->facts.may_be_exec = // LLVM gives these a wider class.
          memory->access->is_to_local || string_starts_with(opcode, "FLAT_ATOMIC");
    else if (string_equal(name, "gds") && !subtarget_has_feature(subtarget, "gds"))
      operand->lacked_bits = ~0U;
    else if (string_equal(name, "cpol") && !can_scale(memory->form, subtarget))
      operand->lacked_bits = SCALED_OFFSET;
  }
  if (is_buffer && memory->access->kind != EVENT_ATOMIC && memory_operand_index(names, "swz") < 0) {
    form->operands[form->operand_count++] = number_operand("swz");
    // Up to llc 15 there was an operand for TFE too.
    form->next = form_copy(maker->arena, form);
    form->next->operands[form->next->operand_count++] = number_operand("tfe");
  } else if (memory->access->is_to_local && !llvm_is_before(subtarget, 23)) {
    form->next = form_copy(maker->arena, form);
    form->next->operands[form->next->operand_count++] = number_operand("async");
  }
  return form;
}

static Form *signal_form(const FormMaker *maker, const char *opcode, const Signal *signal) {
  Form *form = new_form(maker, opcode, signal->result_bits);
  form->lacks = memory_lacks(&signal->available, maker->subtarget);
  bool is_message = semantics_input_index(signal->semantics, "m0") >= 0;
  form->uses = (signal->per_lane || is_message ? 1 << STATE_EXEC : 0) | is_message << STATE_M0;
  form->traits |= TRAIT_LOAD | TRAIT_STORE; // as far as memory operands go
  if (signal->result_bits)
    form->operands[form->operand_count++] =
        register_operand("sdst", CLASS_SGPR, (unsigned)signal->result_bits);
  for (unsigned i = 0; i < signal->operands.count; i++) {
    const char *name = signal->operands.names[i];
    FormOperand *operand = &form->operands[form->operand_count++];
    *operand = string_starts_with(name, "src") ? register_operand(name, CLASS_VGPR, DWORD)
                                               : number_operand(name);
    if (string_equal(name, "compr") && maker->subtarget->generation >= GFX11)
      operand->lacked_bits = ~0U;
  }
  return form;
}

// Earlier versions of llc have other modifiers and round the widths up, so it counts as a pseudo.
static Form *image_form(const FormMaker *maker, const char *opcode, const ImageOpcode *image) {
  Form *form = new_form(maker, opcode, image->has_result);
  FormOperand *next = form->operands;
  unsigned unit = llvm_is_before(maker->subtarget, 22) ? 0 : DWORD;
  ClassBank bank = string_ends_with(opcode, "_gfx90a") ? CLASS_VGPR_OR_AGPR : CLASS_VGPR;
  form->encoding = ENCODING_NONE;
  form->uses = 1 << STATE_EXEC;
  form->lacks = memory_lacks(&image->available, maker->subtarget);
  if (image->has_result)
    *next++ = register_operand("vdst", bank, unit * image->data_dwords);
  if (image->kind != EVENT_LOAD) {
    *next = register_operand("vdata", bank, unit * image->data_dwords);
    next++->tied = image->has_result;
  }
  for (unsigned i = 1; i <= image->address_count; i++)
    *next++ = register_operand(
        "vaddr", CLASS_VGPR, unit * (i < image->address_count ? 1 : image->address_dwords - i + 1));
  *next++ = register_operand("srsrc", CLASS_SGPR, 8 * DWORD);
  if (image->has_sampler)
    *next++ = register_operand("ssamp", CLASS_SGPR, 4 * DWORD);
  for (unsigned i = 0; i < image->modifiers.count; i++)
    *next++ = number_operand(image->modifiers.names[i]);
  form->operand_count = (unsigned)(next - form->operands);
  return form;
}

Form *forms_of_memory(const FormMaker *maker, const char *opcode) {
  MemoryIsa *isa = machine_memory(maker->machine);
  const Signal *signal = memory_isa_signal(isa, opcode);
  if (signal)
    return signal_form(maker, opcode, signal);
  ImageOpcode image;
  if (memory_image_opcode(opcode, &image))
    return image_form(maker, opcode, &image);
  // The accounts of one opcode differ in what its address means, and not in its operands.
  const MemoryOpcode *memory = memory_isa_opcode(isa, opcode);
  return memory ? access_forms(maker, opcode, memory) : NULL;
}
