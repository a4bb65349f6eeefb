// The JSON parser and all that works on its documents.
#pragma once

#include "json/arrow.cuh"
#include "json/column.cuh"
#include "json/parser.cuh"
#include "json/write.cuh"
