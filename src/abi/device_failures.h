// How a library hears that a CPU device has failed. Such a device runs no more bodies, so the
// library could not otherwise tell those who wait for it.
#pragma once

/// The process has one listener. It is called on the thread that meets the failure, and must not
/// call the driver.
extern "C" [[gnu::visibility("default")]] void anywarp_cpu_listen_for_failures(
    void (*listener)(int ordinal));
