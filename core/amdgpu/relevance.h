// Which built-in patterns can matter to one run. Typing and importing the others would be most of
// its start-up. Private to core/amdgpu.
#ifndef GISELLE_CORE_AMDGPU_RELEVANCE_H
#define GISELLE_CORE_AMDGPU_RELEVANCE_H

#include "core/amdgpu/amdgpu.h"

typedef struct Relevance Relevance;

// From `only_for` and `only_for_text`. The result lives in the arena.
Relevance *relevance_new(Arena *arena, const TdRecords *records, const AmdgpuOptions *options);

// A PatternFilter. A user's pattern always matters, so that its errors do not depend on the input.
bool relevance_of_pattern(void *relevance, const TdRecord *pattern);

#endif
