// What the names of registers, register classes and subregisters in MIR stand for.
#ifndef GISELLE_CORE_ISA_REGISTERS_H
#define GISELLE_CORE_ISA_REGISTERS_H

#include <stdbool.h>

typedef enum {
  PHYS_SGPR,
  PHYS_VGPR,
  PHYS_AGPR,
  PHYS_TTMP,
  PHYS_VCC,  // dword 0 is vcc_lo, dword 1 is vcc_hi
  PHYS_EXEC, // likewise
  PHYS_M0,
  PHYS_SCC, // one bit
  PHYS_MODE,
  PHYS_NULL,    // reads as zero and drops what is written
  PHYS_SPECIAL, // flat_scr, sp_reg, src_shared_base and the like: scalar, each with its own `first`
} PhysKind;

// `width` bits of the register file `kind`, from bit `offset` (0 or 16) of dword `first`.
typedef struct {
  PhysKind kind;
  unsigned first;
  unsigned offset;
  unsigned width;
} PhysRegister;

// `name` is as MIR spells it, without the dollar: "vgpr2_vgpr3", "vgpr0_hi16", "exec_lo".
bool amdgpu_physical_register(const char *name, PhysRegister *reg);
static inline bool registers_overlap(PhysRegister a, PhysRegister b) {
  unsigned x = 32 * a.first + a.offset, y = 32 * b.first + b.offset;
  return a.kind == b.kind && x < y + b.width && y < x + a.width;
}

typedef enum {
  CLASS_SGPR,
  CLASS_VGPR,
  CLASS_AGPR,
  CLASS_VGPR_OR_AGPR, // av_32
  CLASS_VGPR_OR_SGPR, // vs_32: only an operand has such a class
  CLASS_LANE_MASK,    // sreg_1 and vreg_1, whose width is 0: it depends on the wave size
} ClassBank;

typedef struct {
  ClassBank bank;
  unsigned width;
  bool aligned; // starts at an even register
  bool may_be_exec, may_be_m0, may_be_exec_hi;
} ClassFacts;

// `name` is in either case: "sreg_32_xm0_xexec", "VReg_64_Align2". A bank ("vgpr") is no class.
bool amdgpu_class_facts(const char *name, ClassFacts *facts);

typedef struct {
  unsigned offset; // in bits
  unsigned width;
} SubregRange;

// "sub1", "sub2_sub3", "hi16", "sub1_lo16".
bool amdgpu_subregister(const char *name, SubregRange *range);

enum { AMDGPU_SUBREGISTER_NAME_SIZE = 192 };

// The inverse of amdgpu_subregister; false when no subregister covers exactly `range`.
bool amdgpu_subregister_name(SubregRange range, char name[AMDGPU_SUBREGISTER_NAME_SIZE]);

#endif
