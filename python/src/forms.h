/* The tensors and the numbers that each operation takes. Needs no Python. */
#ifndef SB_PYTHON_FORMS_H
#define SB_PYTHON_FORMS_H

#include "operations.h"

/* Whether the operation exists, and has all that it reads. */
bool is_well_formed(const request *r);

bool has_sparse_values(const request *r);
int outputs_before_count(const request *r);

#endif
