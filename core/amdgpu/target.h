// What a loaded target holds. Private to core/amdgpu.
#ifndef GISELLE_CORE_AMDGPU_TARGET_H
#define GISELLE_CORE_AMDGPU_TARGET_H

#include "core/amdgpu/observe.h"

struct AmdgpuTarget {
  TdRecords *records;
  TargetDesc *description;
  PatternReader *reader; // NULL without a table.
  Table *table;
  Table *combine_table; // Or NULL.
};

#endif
