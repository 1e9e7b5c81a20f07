/* The groups of the suite, one a file, and what all of them use. */
#ifndef SB_SUITE_GROUPS_H
#define SB_SUITE_GROUPS_H

#include "harness/cases.h"
#include "reference/number.h"
#include "support/check.h"
#include "support/runner.h"
#include "support/verify.h"

extern const test emulator_tests[];

#endif
