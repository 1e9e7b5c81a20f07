/* The classifiers of one instruction set. */
#include "cpu/classifiers.h"

static const classifiers classifier_table = {VECTOR_BYTES};
