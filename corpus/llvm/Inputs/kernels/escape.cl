#include "kernels.h"

kernel void escape(global uchar *counts, global const float2 *points, uint most) {
  float2 c = points[global_id()], z = 0;
  uint count = 0;
  for (; count < most && z.x * z.x + z.y * z.y < 4; count++)
    z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  counts[global_id()] = count;
}
