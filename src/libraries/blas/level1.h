// Operations on vectors, with the arguments that the manual gives.
#pragma once

#include "libraries/blas/elements.h"

namespace anywarp::blas {

// level1_updates.cpp
void axpy(cublasHandle_t handle, Int n, Elements alpha, Elements x, Int incx, Elements y, Int incy);
void copy(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy);
void swap(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy);
void scal(cublasHandle_t handle, Int n, Elements alpha, Elements x, Int incx);
void rot(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy, Elements c,
         Elements s);
void rotm(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy, Elements param);
void rotg(cublasHandle_t handle, Elements a, Elements b, Elements c, Elements s);
void rotmg(cublasHandle_t handle, Elements d1, Elements d2, Elements x1, Elements y1,
           Elements param);

// level1_sums.cpp
void dot(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy, Elements result);
void dotc(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy,
          Elements result);
void nrm2(cublasHandle_t handle, Int n, Elements x, Int incx, Elements result);
void asum(cublasHandle_t handle, Int n, Elements x, Int incx, Elements result);
void iamax(cublasHandle_t handle, Int n, Elements x, Int incx, Elements result);
void iamin(cublasHandle_t handle, Int n, Elements x, Int incx, Elements result);

// level1_ex.cpp
void axpy_ex(cublasHandle_t handle, Int n, const void* alpha, cudaDataType alpha_type,
             const void* x, cudaDataType x_type, Int incx, void* y, cudaDataType y_type, Int incy,
             cudaDataType execution);
void copy_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx, void* y,
             cudaDataType y_type, Int incy);
void swap_ex(cublasHandle_t handle, Int n, void* x, cudaDataType x_type, Int incx, void* y,
             cudaDataType y_type, Int incy);
void scal_ex(cublasHandle_t handle, Int n, const void* alpha, cudaDataType alpha_type, void* x,
             cudaDataType x_type, Int incx, cudaDataType execution);
void rot_ex(cublasHandle_t handle, Int n, void* x, cudaDataType x_type, Int incx, void* y,
            cudaDataType y_type, Int incy, const void* c, const void* s, cudaDataType cs_type,
            cudaDataType execution);
void rotm_ex(cublasHandle_t handle, Int n, void* x, cudaDataType x_type, Int incx, void* y,
             cudaDataType y_type, Int incy, const void* param, cudaDataType param_type,
             cudaDataType execution);
void rotg_ex(cublasHandle_t handle, void* a, void* b, cudaDataType ab_type, void* c, void* s,
             cudaDataType cs_type, cudaDataType execution);
void rotmg_ex(cublasHandle_t handle, void* d1, cudaDataType d1_type, void* d2, cudaDataType d2_type,
              void* x1, cudaDataType x1_type, const void* y1, cudaDataType y1_type, void* param,
              cudaDataType param_type, cudaDataType execution);
void dot_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
            const void* y, cudaDataType y_type, Int incy, void* result, cudaDataType result_type,
            cudaDataType execution);
void dotc_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
             const void* y, cudaDataType y_type, Int incy, void* result, cudaDataType result_type,
             cudaDataType execution);
void nrm2_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
             void* result, cudaDataType result_type, cudaDataType execution);
void asum_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
             void* result, cudaDataType result_type, cudaDataType execution);
void iamax_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
              Elements result);
void iamin_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
              Elements result);

/// How many elements of two vectors OpenBLAS is given at a time. It is few enough to share long
/// vectors among threads, and for the offsets to fit 32 bits. Refuses steps that do not.
Int stretch_for(Int incx, Int incy);

}  // namespace anywarp::blas
