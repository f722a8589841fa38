#include "kernels.h"

kernel void histogram(global uint *totals, global const ushort *samples, uint n) {
  local uint bins[GROUP_SIZE];
  bins[local_id()] = 0;
  sync_group();
  for (uint i = local_id(); i < n; i += GROUP_SIZE)
    __atomic_fetch_add(&bins[samples[i] % GROUP_SIZE], 1, __ATOMIC_RELAXED);
  sync_group();
  if (bins[local_id()])
    __atomic_fetch_add(&totals[local_id()], bins[local_id()], __ATOMIC_RELAXED);
}
