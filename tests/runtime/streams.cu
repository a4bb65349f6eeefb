// The order of work: streams, events and host functions.
#include <thread>

#include "harness.h"

namespace {

/// Order shows in the digits.
__global__ void append_digit(int* number, int digit) { *number = *number * 10 + digit; }

__global__ void add_one(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

}  // namespace

TEST(stream_zero_waits_for_blocking_streams_and_they_for_it) {
  preload(append_digit);
  int* number = device_zeros();
  int* apart = mapped_zeros();
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  cudaStream_t independent = new_stream(cudaStreamNonBlocking);
  Gate gate(first);
  append_digit<<<1, 1, 0, first>>>(number, 1);
  EXPECT_ERROR(cudaErrorNotReady, cudaStreamQuery(nullptr));
  OK(cudaStreamQuery(second));
  append_digit<<<1, 1>>>(number, 2);
  append_digit<<<1, 1, 0, second>>>(number, 3);
  append_digit<<<1, 1, 0, cudaStreamLegacy>>>(number, 4);
  append_digit<<<1, 1, 0, cudaStreamPerThread>>>(number, 5);
  append_digit<<<1, 1, 0, independent>>>(apart, 9);
  OK(cudaStreamSynchronize(independent));
  EXPECT(*apart == 9);
  EXPECT_ERROR(cudaErrorNotReady, cudaStreamQuery(second));
  OK(cudaGetLastError());
  gate.open();
  EXPECT(download(number) == 12345);
}

TEST(stream_waits_for_the_record_that_an_event_had_at_the_time) {
  preload(append_digit);
  int* number = device_zeros();
  cudaStream_t producer = new_stream(cudaStreamNonBlocking);
  cudaStream_t consumer = new_stream(cudaStreamNonBlocking);
  cudaStream_t idle = new_stream(cudaStreamNonBlocking);
  cudaEvent_t event = new_event(cudaEventDisableTiming);
  OK(cudaEventQuery(event));
  OK(cudaEventSynchronize(event));
  OK(cudaStreamWaitEvent(consumer, event));
  Gate gate(producer);
  append_digit<<<1, 1, 0, producer>>>(number, 1);
  OK(cudaEventRecord(event, producer));
  EXPECT_ERROR(cudaErrorNotReady, cudaEventQuery(event));
  OK(cudaStreamWaitEvent(consumer, event));
  OK(cudaEventRecord(event, idle));
  OK(cudaEventSynchronize(event));
  append_digit<<<1, 1, 0, consumer>>>(number, 2);
  OK(cudaEventDestroy(event));
  OK(cudaStreamDestroy(producer));
  EXPECT_ERROR(cudaErrorNotReady, cudaStreamQuery(consumer));
  gate.open();
  OK(cudaStreamSynchronize(consumer));
  EXPECT(download(number) == 12);
}

TEST(stream_events_measure_time) {
  cudaEvent_t start = new_event();
  cudaEvent_t end = new_event(cudaEventBlockingSync);
  cudaEvent_t untimed = new_event(cudaEventDisableTiming);
  float milliseconds = -1;
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, end));
  OK(cudaEventRecord(start));
  OK(cudaEventRecord(untimed));
  OK(cudaEventSynchronize(start));
  Gate gate(nullptr);
  OK(cudaEventRecord(end));
  EXPECT_ERROR(cudaErrorNotReady, cudaEventElapsedTime(&milliseconds, start, end));
  std::this_thread::sleep_for(std::chrono::milliseconds(3));
  gate.open();
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds >= 2);
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, untimed, end));
  INVALID(cudaEventElapsedTime(nullptr, start, end));
}

TEST(stream_arguments_are_checked) {
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  INVALID(cudaStreamCreate(nullptr));
  INVALID(cudaStreamCreateWithFlags(&stream, 0x40));
  INVALID(cudaEventCreate(nullptr));
  INVALID(cudaEventCreateWithFlags(&event, 0x400));
  INVALID(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  INVALID(cudaLaunchHostFunc(nullptr, nullptr, nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaStreamDestroy(nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventDestroy(nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventRecord(nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaStreamWaitEvent(nullptr, nullptr));

  int least = -1;
  int greatest = 1;
  int priority = 1;
  unsigned flags = 0;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  OK(cudaStreamGetPriority(stream, &priority));
  OK(cudaStreamGetFlags(stream, &flags));
  EXPECT(least == 0 && greatest < 0 && priority == greatest && flags == cudaStreamNonBlocking);
}

TEST(stream_handles_that_were_destroyed_are_refused) {
  only_on_cpu();
  cudaStream_t stream = new_stream();
  cudaEvent_t event = new_event();
  OK(cudaStreamDestroy(stream));
  OK(cudaEventDestroy(event));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaStreamSynchronize(stream));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaStreamDestroy(stream));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventQuery(event));
  append_digit<<<1, 1, 0, stream>>>(nullptr, 1);
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaGetLastError());
}

TEST(stream_copies_are_done_with_pageable_memory_when_they_return) {
  int* device = device_zeros();
  cudaStream_t stream = new_stream();
  Gate gate(stream);
  int value = 7;
  OK(cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice, stream));
  value = 0;
  gate.open();
  append_digit<<<1, 1, 0, stream>>>(device, 1);
  OK(cudaMemcpyAsync(&value, device, sizeof value, cudaMemcpyDeviceToHost, stream));
  EXPECT(value == 71);
}

TEST(stream_host_functions_run_in_order_and_may_not_call_the_api) {
  int* number = mapped_zeros();
  cudaStream_t stream = new_stream();
  append_digit<<<1, 1, 0, stream>>>(number, 1);
  OK(cudaLaunchHostFunc(stream, [](void* data) { *static_cast<int*>(data) += 4; }, number));
  append_digit<<<1, 1, 0, stream>>>(number, 2);
  OK(cudaStreamAddCallback(
      stream,
      [](cudaStream_t /*stream*/, cudaError_t status, void* data) {
        OK(status);
        EXPECT_ERROR(cudaErrorNotPermitted, cudaDeviceSynchronize());
        *static_cast<int*>(data) *= 2;
      },
      number, 0));
  OK(cudaStreamSynchronize(stream));
  EXPECT(*number == 104);
}

TEST(stream_takes_more_launches_than_its_queue_holds) {
  constexpr int kLaunches = 40000;
  int* count = device_zeros();
  for (int i = 0; i < kLaunches; ++i) add_one<<<1, 1>>>(count);
  EXPECT(download(count) == kLaunches);
}

TEST(stream_work_from_many_threads_stays_in_order) {
  const auto work = [](int id) {
    constexpr int kCount = 37 * 64;
    constexpr int kRounds = 150;
    cudaStream_t own = id % 2 == 0 ? cudaStreamPerThread : new_stream(cudaStreamNonBlocking);
    cudaStream_t other = id == 0 ? nullptr : new_stream();
    cudaEvent_t event = new_event();
    int* values = device_zeros(kCount);
    for (int round = 0; round < kRounds; ++round) {
      add_one<<<37, 64, 0, own>>>(values);
      OK(cudaEventRecord(event, own));
      OK(cudaStreamWaitEvent(other, event));
      std::swap(own, other);
      if (round % 16 == id) OK(cudaStreamSynchronize(own));
      if (round % 50 == id) OK(cudaFree(device_zeros()));
    }
    OK(cudaEventSynchronize(event));
    EXPECT(download(values, kCount) == std::vector<int>(kCount, kRounds));
  };
  std::vector<std::thread> threads(6);
  for (int id = 0; id < 6; ++id) threads[id] = std::thread(work, id);
  for (std::thread& thread : threads) thread.join();
}
