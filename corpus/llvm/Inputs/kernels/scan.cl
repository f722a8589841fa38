#include "kernels.h"

kernel void scan(global uint *data) {
  local uint sums[GROUP_SIZE];
  uint lane = local_id(), sum = data[global_id()];
#pragma nounroll
  for (uint step = 1; step < GROUP_SIZE; step *= 2) {
    sums[lane] = sum;
    sync_group();
    if (lane >= step)
      sum += sums[lane - step];
    sync_group();
  }
  data[global_id()] = sum;
}
