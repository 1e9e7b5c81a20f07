#include "toolchain/amd_code.h"

#include <dlfcn.h>
#include <elf.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/rocm_locate.h"
#include "support/check.h"

typedef struct handle {
  uint64_t value;
} handle;

/* Each returns 0 for success. */
static struct {
  int (*create)(const char *target, uint64_t (*read)(uint64_t, char *, uint64_t, void *),
                void (*take_text)(const char *, void *), void (*take_target)(uint64_t, void *), handle *made);
  int (*disassemble)(handle disassembler, uint64_t address, void *user, uint64_t *size);
  int (*destroy)(handle disassembler);
} comgr;

static void load_comgr(void) {
  char path[PATH_MAX];
  if (!rocm_locate("libamd_comgr", path)) STOP("there is no libamd_comgr in ROCm's folder (see ROCM_PATH)");
  void *library = dlopen(path, RTLD_NOW);
  if (!library) STOP("%s", dlerror());
  *(void **)&comgr.create = dlsym(library, "amd_comgr_create_disassembly_info");
  *(void **)&comgr.disassemble = dlsym(library, "amd_comgr_disassemble_instruction");
  *(void **)&comgr.destroy = dlsym(library, "amd_comgr_destroy_disassembly_info");
  CHECK(comgr.create && comgr.disassemble && comgr.destroy);
}

/* A code object's one kernel has a symbol for its code, and one for its descriptor whose name ends in .kd. */
static blob find_symbol(const blob *binary, bool is_descriptor) {
  char *file = binary->data;
  const Elf64_Ehdr *header = binary->data;
  const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
    const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
    for (size_t i = 0; table->sh_type == SHT_DYNSYM && i < table->sh_size / sizeof *symbols; i++) {
      const char *name = file + sections[table->sh_link].sh_offset + symbols[i].st_name;
      if (is_descriptor ? !strstr(name, ".kd") : ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC) continue;
      const Elf64_Shdr *home = &sections[symbols[i].st_shndx];
      return (blob){file + home->sh_offset + (symbols[i].st_value - home->sh_addr), symbols[i].st_size};
    }
  }
  STOP("a code object has no symbol for its kernel's %s", is_descriptor ? "descriptor" : "code");
}

/* The metadata is MessagePack, in which a number follows its key. */
static int number_named(const blob *binary, const char *key) {
  const unsigned char *at = memmem(binary->data, binary->size, key, strlen(key));
  if (!at) STOP("a code object's metadata has no %s", key);
  at += strlen(key);
  CHECK(at[0] < 0x80 || at[0] == 0xcc || at[0] == 0xcd);
  return at[0] < 0x80 ? at[0] : at[0] == 0xcc ? at[1] : at[1] << 8 | at[2];
}

typedef struct reading {
  blob bytes;
  amd_instruction *into;
} reading;

static uint64_t read_bytes(uint64_t from, char *to, uint64_t size, void *user) {
  const blob *bytes = &((reading *)user)->bytes;
  if (size > bytes->size - from) size = bytes->size - from;
  memcpy(to, (const char *)bytes->data + from, size);
  return size;
}

static void take_text(const char *text, void *user) {
  amd_instruction *into = ((reading *)user)->into;
  snprintf(into->text, sizeof into->text, "%s", text + strspn(text, " \t"));
}

static void take_target(uint64_t address, void *user) { ((reading *)user)->into->target_address = address; }

static void disassemble(blob bytes, amd_code *code) {
  char target[64];
  snprintf(target, sizeof target, "amdgcn-amd-amdhsa--%s", code->architecture);
  if (!comgr.create) load_comgr();
  handle disassembler;
  CHECK_EQUAL(comgr.create(target, read_bytes, take_text, take_target, &disassembler), 0);
  code->instructions = zeroed(bytes.size / 4, sizeof *code->instructions);
  for (uint64_t address = 0, size = 0; address < bytes.size; address += size) {
    reading r = {bytes, &code->instructions[code->count++]};
    r.into->address = address;
    CHECK_EQUAL(comgr.disassemble(disassembler, address, &r, &size), 0);
  }
  CHECK_EQUAL(comgr.destroy(disassembler), 0);
}

static int instruction_at(const amd_code *code, uint64_t address) {
  for (int i = 0; i < code->count; i++) {
    if (code->instructions[i].address == address) return i;
  }
  STOP("a branch leads to no instruction");
}

amd_code read_amd_code(const char *architecture, const blob *binary) {
  amd_code code = {architecture, .vector_spills = number_named(binary, ".vgpr_spill_count"),
                   .scalar_spills = number_named(binary, ".sgpr_spill_count")};
  memcpy(&code.descriptor, find_symbol(binary, true).data, sizeof code.descriptor);
  disassemble(find_symbol(binary, false), &code);
  for (int i = 0; i < code.count; i++) {
    amd_instruction *in = &code.instructions[i];
    in->next[0] = i + 1 == code.count || is_like(in, "s_branch *|s_endpgm*|s_setpc*") ? NO_INSTRUCTION : i + 1;
    in->next[1] = is_like(in, "s_branch *|s_cbranch_*") ? instruction_at(&code, in->target_address) : NO_INSTRUCTION;
  }
  return code;
}

bool is_like(const amd_instruction *instruction, const char *patterns) {
  for (const char *at = patterns;; at++) {
    char pattern[64] = {0};
    size_t length = strcspn(at, "|");
    CHECK(length < sizeof pattern);
    if (*at == *instruction->text && fnmatch(memcpy(pattern, at, length), instruction->text, 0) == 0) return true;
    if (!*(at += length)) return false;
  }
}

int count_like(const amd_code *code, const char *patterns) {
  int count = 0;
  for (int i = 0; i < code->count; i++) count += is_like(&code->instructions[i], patterns);
  return count;
}
