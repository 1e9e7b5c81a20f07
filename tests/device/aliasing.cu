/* Elements beside the vectors that a block moves. The code is the same whether or not the compiler may assume that
   accesses of different types are to different memory. */
#include <samebits/device.h>

template <class Element, int Items>
__device__ void move(Element *tile, const Element *other, Element *seen) {
  using block = samebits::block<Element, 64, Items>;
  Element items[Items];
  for (Element &item : items) item = *other;
  if (threadIdx.y || threadIdx.z || threadIdx.x >= 64) return;
  tile = (Element *)__builtin_assume_aligned(tile, 16);
  Element *own = tile + threadIdx.x * Items;
  *own = 1;
  block::store(tile, items);
  Element stored = *own;
  *own = 3;
  block::load(items, tile);
  *own = 4;
  *seen = stored + items[0];
}

extern "C" __global__ void kernel(short *x, float *y) {
  move<short, 2>(x, x + 1000, x + 1001);
  move<float, 2>(y, y + 1000, y + 1001);
}
