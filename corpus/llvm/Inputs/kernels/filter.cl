#include "kernels.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void filter(global half *out, global const half *in, constant float *weights, uint taps,
                   int rectifies) {
  float sum = 0;
  for (uint tap = 0; tap < taps; tap++)
    sum += weights[tap] * in[global_id() + tap];
  if (rectifies)
    sum = __builtin_fmaxf(sum, 0);
  out[global_id()] = sum;
}
