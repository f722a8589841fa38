#include "kernels.h"

kernel void reduce(global int *sums, global const int *values, uint n, uint stride) {
  local int partial[GROUP_SIZE];
  uint lane = local_id();
  int sum = 0;
  for (uint i = global_id(); i < n; i += stride)
    sum += values[i];
  partial[lane] = sum;
  sync_group();
#pragma nounroll
  for (uint half_size = GROUP_SIZE / 2; half_size; half_size /= 2) {
    if (lane < half_size)
      partial[lane] += partial[lane + half_size];
    sync_group();
  }
  if (lane == 0)
    sums[group_id()] = partial[0];
}
