#include "kernels.h"

kernel void hash(global ulong *hashes, global const uchar *text, global const uint *starts) {
  uint i = global_id();
  ulong h = 0xcbf29ce484222325;
  for (uint at = starts[i]; at < starts[i + 1]; at++)
    h = (h ^ text[at]) * 0x100000001b3;
  hashes[i] = h ^ h >> 29;
}
