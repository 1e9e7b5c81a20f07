/* The operations as handlers of XLA's custom calls. Needs no Python.

   A call has row-major operands and results, and one attribute. That is an array of i64: whether a bad index on the CPU
   fails the call, the number of its dry run (xla_dry.h), and then a request's operation, limited, starts,
   parameter_count, how many words its steps (maps.h) have, its parameters, those words and the bits of its reals. Any
   other bad index is kept for poll_xla. */
#ifndef SB_PYTHON_XLA_H
#define SB_PYTHON_XLA_H

#include <samebits.h>

#include "xla_api.h"

xla_error *handle_on_cpu(xla_frame *frame);
xla_error *handle_on_cuda(xla_frame *frame);
xla_error *handle_on_rocm(xla_frame *frame);

enum { MESSAGE_BYTES = 512 };

/* Reports, once, a bad index that XLA's finished work has met, whichever thread queued it. */
sb_status poll_xla(char message[MESSAGE_BYTES]);

#endif
