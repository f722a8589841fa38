#include "kernels.h"

kernel void search(global int *places, global const int *keys, global const int *sorted, int n) {
  int key = keys[global_id()], low = 0, high = n - 1, place = -1;
  while (low <= high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] == key) {
      place = middle;
      break;
    }
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle - 1;
  }
  places[global_id()] = place;
}
