#include "kernels.h"

kernel void stencil(global float *out, global const float *in, uint n) {
  uint i = global_id();
  if (i >= n)
    return;
  global const float *middle = in + i;
  if (i == 0 || i == n - 1)
    out[i] = -middle[0];
  else
    out[i] = __builtin_fabsf(middle[-1] - 2 * middle[0] + middle[1]);
}
