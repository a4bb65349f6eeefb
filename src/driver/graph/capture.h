// Stream capture, as the functions that submit work, or wait for it, meet it.
#pragma once

#include "cpu/schedule/native_work.h"
#include "driver/core/context.h"

namespace anywarp::driver {

/// Whether work for this stream goes into a graph. Throws if its capture has been invalidated, or
/// if it is a legacy stream that would have to wait for a captured one.
bool is_captured(Stream& stream);
/// Puts a node after the last ones of a stream that is captured. Parameters may get results.
void capture_node(Stream& stream, CUgraphNodeParams& parameters,
                  const CUlaunchConfig* launch = nullptr);
/// The same for a library's work, which passes for a kernel.
void capture_native(Stream& stream, std::shared_ptr<const cpu::NativeCall> call);
/// Throws `code`, and makes the stream's capture fail.
[[noreturn]] void invalidate(Stream& stream, CUresult code);

/// These do the call and give true, unless capture has nothing to do with it.
bool capture_record(Stream& stream, const std::shared_ptr<Event>& event, bool is_external);
bool capture_wait(Stream& stream, const std::shared_ptr<Event>& event, bool is_external);

/// For a call whose effect a graph would not repeat. Throws if a capture's mode forbids that.
void forbid_during_capture();
/// These are for calls that would wait for captured work, and throw if there is any.
void forbid_captures_in(Context& context);
void forbid_captured(Event& event);

/// Ends the capture that began in a stream which is being destroyed.
void abandon_capture(Stream& stream);

}  // namespace anywarp::driver
