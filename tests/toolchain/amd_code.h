/* What one of AMD's code objects says of its only kernel, and that kernel's instructions. */
#ifndef SB_TOOLCHAIN_AMD_CODE_H
#define SB_TOOLCHAIN_AMD_CODE_H

#include "gpu/driver.h"

/* The first bytes of the symbol NAME.kd, from which the chip starts a kernel. */
typedef struct amd_descriptor {
  uint32_t shared_bytes, private_bytes;
  uint32_t unread[10];
  uint32_t modes, more_modes; /* COMPUTE_PGM_RSRC1 and 2 */
  uint16_t properties;
} amd_descriptor;

enum { NO_INSTRUCTION = -1 };

typedef struct amd_instruction {
  char text[160]; /* "global_load_dword v1, v[2:3], off sc1" */
  uint64_t address, target_address;
  int next[2]; /* the one that follows and the target of a branch, or NO_INSTRUCTION */
} amd_instruction;

typedef struct amd_code {
  const char *architecture;
  amd_descriptor descriptor;
  int vector_spills, scalar_spills;
  amd_instruction *instructions; /* from malloc */
  int count;
} amd_code;

/* Disassembles with comgr, which comes with hiprtc. */
amd_code read_amd_code(const char *architecture, const blob *binary);

/* Whether the instruction's text matches any of the '|'-separated shell patterns, each of which begins with a letter.
 */
bool is_like(const amd_instruction *instruction, const char *patterns);
int count_like(const amd_code *code, const char *patterns);

#endif
