// cuRAND's generators and distributions for kernels. They need no library, and all but MTGP32 also
// work in host code.
#pragma once

// Portable code tests this to learn whether the header has been read.
#define CURAND_KERNEL_H_

#ifndef __CUDACC_RTC__
#include <math.h>
#include <stdlib.h>
#include <string.h>
#endif

// PyCUDA puts a whole source file in extern "C".
extern "C++" {
#include "anywarp/rand/normal.h"
#include "anywarp/rand/poisson.h"
#include "anywarp/rand/uniform.h"
}
