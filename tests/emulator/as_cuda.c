/* Makes the library that it is linked into find the emulator as "cuda", the one GPU name that Python's package uses. */
#include "emulator/emulator.h"

__attribute__((constructor)) static void stand_in_for_cuda(void) {
  static gpu_driver driver;
  driver = *emulator_driver("emu32");
  driver.name = "cuda";
  gpu_add_driver(&driver);
}
