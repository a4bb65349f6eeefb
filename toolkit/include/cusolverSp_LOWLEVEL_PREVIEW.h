/* cuSOLVER's sparse factorisations, one step at a time. */
#pragma once

#include "cusolverSp.h"

typedef struct csrluInfoHost* csrluInfoHost_t;
typedef struct csrqrInfoHost* csrqrInfoHost_t;
typedef struct csrcholInfoHost* csrcholInfoHost_t;
typedef struct csrcholInfo* csrcholInfo_t;

#include <anywarp/cusolverSp_steps_functions.h>
