// Trees and all their algorithms.
#pragma once

#include "tree_array.cuh"
#include "tree_folds.cuh"
#include "tree_scans.cuh"
