#include "emulator/fiber.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { GUARD_BYTES = 64 << 10, STACK_BYTES = 256 << 10 };

/* A saved frame has FRAME_WORDS words, of which RETURN_WORD says where to go on. */
#if defined(__x86_64__)
enum { FRAME_WORDS = 8, RETURN_WORD = 6 };
__asm__(
    ".pushsection .text\n"
    ".globl switch_fiber\n"
    ".type switch_fiber, @function\n"
    "switch_fiber:\n"
    "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "  mov %rsp, (%rdi)\n"
    "  mov (%rsi), %rsp\n"
    "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "  ret\n"
    ".popsection\n");
#elif defined(__aarch64__)
enum { FRAME_WORDS = 20, RETURN_WORD = 11 };
__asm__(
    ".pushsection .text\n"
    ".balign 4\n"
    ".globl switch_fiber\n"
    ".type switch_fiber, %function\n"
    "switch_fiber:\n"
    "  stp x19, x20, [sp, #-160]!; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
    "  stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
    "  stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
    "  mov x2, sp; str x2, [x0]\n"
    "  ldr x2, [x1]; mov sp, x2\n"
    "  ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n"
    "  ldp x25, x26, [sp, #48]; ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]\n"
    "  ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]; ldp x19, x20, [sp], #160\n"
    "  ret\n"
    ".popsection\n");
#else
#error "The emulator switches fibers on x86-64 and AArch64 only."
#endif

static char *map_stack(void) {
  char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (guard == MAP_FAILED || mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE)) return NULL;
  return guard + GUARD_BYTES;
}

bool prepare_fiber(fiber *f, void (*entry)(void)) {
  if (!f->stack) f->stack = map_stack();
  if (!f->stack) return false;
  /* Stacks that all began at the same offset in a page would fight over a few sets of the cache. */
  size_t stagger = (uintptr_t)f->stack / (GUARD_BYTES + STACK_BYTES) % 64 * 320;
  uintptr_t *frame = (uintptr_t *)(f->stack + STACK_BYTES - stagger) - FRAME_WORDS;
  memset(frame, 0, FRAME_WORDS * sizeof *frame);
  frame[RETURN_WORD] = (uintptr_t)entry;
  f->saved = frame;
  return true;
}

bool is_on_stack(const fiber *f, const void *at) { return (uintptr_t)at - (uintptr_t)f->stack < STACK_BYTES; }
