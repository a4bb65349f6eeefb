// The C++ interface of NVTX, of which CUB carries a copy.
#pragma once

#include <cub/detail/nvtx3.hpp>
