#include "kernels.h"

#define TILE 8

kernel void tile(global float *c, global const float *a, global const float *b, uint n) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  uint x = local_id() % TILE, y = local_id() / TILE;
  uint column = group_id() * TILE + x, row = __builtin_amdgcn_workgroup_id_y() * TILE + y;
  float sum = 0;
  for (uint start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    sync_group();
    for (uint k = 0; k < TILE; k++)
      sum += a_tile[y][k] * b_tile[k][x];
    sync_group();
  }
  c[row * n + column] = sum;
}
