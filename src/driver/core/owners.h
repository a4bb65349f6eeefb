// Pools, graphs and other processes own memory and objects too. This is what the rest asks of them.
#pragma once

#include "driver/core/context.h"

namespace anywarp::driver {

/// These free the allocation once `last_use`, which may be null, is done. False if it is not
/// theirs.
bool free_graph_memory(CUdeviceptr address, const cpu::TaskPtr& last_use);
bool free_pooled_memory(CUdeviceptr address);
/// Whether a pool has handed it out, and not got it back.
bool is_pooled_memory(CUdeviceptr address);
/// Gives back the idle memory that pools hold beyond their thresholds.
void trim_pools();
/// For a new managed allocation, which may lie where an old one did.
void forget_advice(CUdeviceptr address, std::size_t bytes);

/// What Event::last_record and Event::new_record give for an event that processes share.
cpu::TaskPtr last_record_of(const std::shared_ptr<SharedEvent>& event, cpu::Scheduler& scheduler);
cpu::TaskPtr new_record_of(const std::shared_ptr<SharedEvent>& event);

}  // namespace anywarp::driver
