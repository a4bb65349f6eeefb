// The functions that the table names.
#pragma once

#include "libraries/nccl/communicator.h"

namespace anywarp::nccl {

// creation.cpp
void get_unique_id(ncclUniqueId* id);
ncclResult_t init_all(ncclComm_t* results, int count, const int* listed);
ncclResult_t init_rank_scalable(ncclComm_t* result, int ranks, int rank, int id_count,
                                const ncclUniqueId* ids, const ncclConfig_t* config);
inline ncclResult_t init_rank(ncclComm_t* result, int ranks, const ncclUniqueId& id, int rank,
                              const ncclConfig_t* config = nullptr) {
  return init_rank_scalable(result, ranks, rank, 1, &id, config);
}
ncclResult_t split(ncclComm_t handle, int color, int key, ncclComm_t* result,
                   const ncclConfig_t* config);

// communicator.cpp
ncclResult_t finalize(ncclComm_t handle);
ncclResult_t destroy(ncclComm_t handle);
void abort_communicator(ncclComm_t handle);
void get_async_error(ncclComm_t handle, ncclResult_t* state);

template <int Communicator::* kField>
void query(ncclComm_t handle, int* result) {
  require(result != nullptr, "the pointer for the result is null");
  *result = (*ready_communicator_of(handle)).*kField;
}

inline void get_version(int* version) {
  require(version != nullptr, "version is null");
  *version = NCCL_VERSION_CODE;
}

// group.cpp
void start_group();
ncclResult_t end_group();

// calls.cpp
ncclResult_t enqueue(Kind kind, const void* input, void* output, std::size_t count,
                     ncclDataType_t type, ncclRedOp_t reduction, int root, ncclComm_t handle,
                     CUstream stream);

template <Kind kKind>
ncclResult_t reduce_for_all(const void* input, void* output, std::size_t count, ncclDataType_t type,
                            ncclRedOp_t reduction, ncclComm_t handle, CUstream stream) {
  return enqueue(kKind, input, output, count, type, reduction, 0, handle, stream);
}
inline ncclResult_t reduce(const void* input, void* output, std::size_t count, ncclDataType_t type,
                           ncclRedOp_t reduction, int root, ncclComm_t handle, CUstream stream) {
  return enqueue(Kind::kReduce, input, output, count, type, reduction, root, handle, stream);
}
template <Kind kKind>
ncclResult_t copy_with_root(const void* input, void* output, std::size_t count, ncclDataType_t type,
                            int root, ncclComm_t handle, CUstream stream) {
  return enqueue(kKind, input, output, count, type, ncclSum, root, handle, stream);
}
template <Kind kKind>
ncclResult_t copy_for_all(const void* input, void* output, std::size_t count, ncclDataType_t type,
                          ncclComm_t handle, CUstream stream) {
  return copy_with_root<kKind>(input, output, count, type, 0, handle, stream);
}
inline ncclResult_t broadcast_in_place(void* buffer, std::size_t count, ncclDataType_t type,
                                       int root, ncclComm_t handle, CUstream stream) {
  return copy_with_root<Kind::kBroadcast>(buffer, buffer, count, type, root, handle, stream);
}
inline ncclResult_t send(const void* input, std::size_t count, ncclDataType_t type, int peer,
                         ncclComm_t handle, CUstream stream) {
  return copy_with_root<Kind::kSend>(input, nullptr, count, type, peer, handle, stream);
}
inline ncclResult_t receive(void* output, std::size_t count, ncclDataType_t type, int peer,
                            ncclComm_t handle, CUstream stream) {
  return copy_with_root<Kind::kRecv>(nullptr, output, count, type, peer, handle, stream);
}

void create_scaled_sum(ncclRedOp_t* result, const void* scalar, ncclDataType_t type,
                       ncclScalarResidence_t residence, ncclComm_t handle);
void destroy_scaled_sum(ncclRedOp_t reduction, ncclComm_t handle);

// buffers.cpp
void allocate(void** result, std::size_t bytes);
void free_allocation(void* start);
void register_buffer(ncclComm_t handle, const void* start, std::size_t bytes, void** result);
void register_window(ncclComm_t handle, const void* start, std::size_t bytes, ncclWindow_t* result,
                     int flags);
void deregister_buffer(ncclComm_t handle, const void* registration);

}  // namespace anywarp::nccl
