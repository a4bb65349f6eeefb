// Ragged arrays and all their algorithms. Including only those that a file uses compiles faster.
#pragma once

#include "expand.cuh"
#include "filter.cuh"
#include "for_each.cuh"
#include "ragged_array.cuh"
#include "ragged_view.cuh"
#include "reduce.cuh"
#include "scan.cuh"
#include "sort.cuh"
