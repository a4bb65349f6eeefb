#include "libraries/common/work.h"

#include <exception>
#include <mutex>
#include <new>

#include "libraries/common/call.h"

namespace anywarp::libraries {
namespace {

/// Unwinds a body once the device has failed.
struct Abandoned {};

template <class Body>
bool run_body(void* state, abi::NativeRun& run) {
  try {
    Work work(run);
    if constexpr (std::is_void_v<std::invoke_result_t<Body, Work&>>) {
      (*static_cast<Body*>(state))(work);
    } else {
      return (*static_cast<Body*>(state))(work);
    }
  } catch (const Abandoned&) {
    return true;
  } catch (const std::bad_alloc&) {
    run.fail(CUDA_ERROR_LAUNCH_FAILED, "there is no memory for its temporary arrays");
  } catch (const std::exception& error) {
    run.fail(CUDA_ERROR_LAUNCH_FAILED, error.what());
  } catch (...) {
    run.fail(CUDA_ERROR_LAUNCH_FAILED, "it was refused after the call had returned");
  }
  return true;
}

template <class Body>
void hand_over(CUstream stream, Body body, bool is_awaited) {
  current_context();
  const abi::NativeWork work{.name = current_function(),
                             .body = run_body<Body>,
                             .release = [](void* state) { delete static_cast<Body*>(state); },
                             .state = new Body(std::move(body)),
                             .is_awaited = is_awaited};
  check(static_cast<CUresult>(anywarp_cpu_submit(stream, &work)));
}

}  // namespace

void Work::use(const Range& range, Use how, const char* argument) {
  if (!run_.use(range, how, argument)) throw Abandoned{};
}

void Work::fail(const char* what, CUresult code) {
  run_.fail(code, what);
  throw Abandoned{};
}

void Work::for_each(std::size_t count, const std::function<void(std::size_t)>& part) {
  if (count == 1) return part(0);
  std::mutex mutex;
  std::exception_ptr failure;
  auto call = [&](std::size_t index) {
    try {
      part(index);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = std::current_exception();
    }
  };
  const auto call_through = [](void* state, std::size_t index) {
    (*static_cast<decltype(call)*>(state))(index);
  };
  if (!run_.for_each(count, call_through, &call)) throw Abandoned{};
  if (failure) std::rethrow_exception(failure);
}

void Work::for_stretches(std::size_t count, std::size_t grain,
                         const std::function<void(std::size_t, std::size_t)>& part) {
  // Several for each thread, since some threads come late.
  constexpr std::size_t kStretchesPerThread = 4;
  if (count == 0) return;
  const std::size_t most = threads() == 1 ? 1 : kStretchesPerThread * threads();
  const std::size_t stretches =
      std::clamp<std::size_t>(count / std::max<std::size_t>(grain, 1), 1, most);
  for_each(stretches, [&](std::size_t index) {
    part(count * index / stretches, count * (index + 1) / stretches);
  });
}

void submit(CUstream stream, std::function<void(Work&)> body) {
  hand_over(stream, std::move(body), false);
}

void submit_polling(CUstream stream, std::function<bool(Work&)> body) {
  hand_over(stream, std::move(body), false);
}

void submit_and_wait(CUstream stream, const std::function<void(Work&)>& body) {
  std::exception_ptr failure;
  const auto keep_failure = [&, function = current_function()](Work& work) {
    try {
      enter(function);
      body(work);
    } catch (...) {
      failure = std::current_exception();
    }
  };
  // A device that has failed makes this throw, so Abandoned never goes further.
  hand_over(stream, keep_failure, true);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace anywarp::libraries
