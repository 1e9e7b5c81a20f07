/* The checks of a tensor's maps, and what each function asks of its arguments. */
#ifndef SB_OPS_MAPS_H
#define SB_OPS_MAPS_H

#include "ops/map_steps.h"

/* Checks the shape, and the data if there is any, of a tensor that may have a map. */
sb_status check_stored(const char *name, const sb_tensor *tensor, bool takes_length, view *stored);

/* Appends the steps that give the tensor's values. */
sb_status push_tensor(step_list *l, const sb_tensor *tensor, const view *stored);

#endif
