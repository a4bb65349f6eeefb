// The calls that Clang makes for OpenMP, carried out by GCC's library.
//
// CUDA projects link libgomp, for which Clang writes only serial code. LLVM's library beside it
// would be a second set of threads, in which omp_get_thread_num() gives 0. So each object gets its
// own copy of what it uses of this file, and then needs what an object from g++ needs. A call that
// is missing here is an undefined symbol.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <utility>

#include "omp.h"

extern "C" {
void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned binding);
void GOMP_parallel_start(void (*body)(void*), void* data, unsigned threads);
void GOMP_parallel_end();
void GOMP_barrier();
void GOMP_critical_start();
void GOMP_critical_end();
void GOMP_critical_name_start(void** lock);
void GOMP_critical_name_end(void** lock);
bool GOMP_single_start();
void* GOMP_single_copy_start();
void GOMP_single_copy_end(void* data);
using LoopStart = bool(long begin, long end, long step, long schedule, long chunk, long* first,
                       long* limit, void* reductions, void* memory);
LoopStart GOMP_loop_start, GOMP_loop_ordered_start;
bool GOMP_loop_runtime_next(long* first, long* limit);
bool GOMP_loop_ordered_runtime_next(long* first, long* limit);
void GOMP_loop_end_nowait();
void GOMP_ordered_start();
void GOMP_ordered_end();
void GOMP_task(void (*body)(void*), void* data, void (*copy)(void*, void*), long size,
               long alignment, bool deferred, unsigned flags, void** dependences, int priority,
               void* detach);
void GOMP_taskwait();
void GOMP_taskyield();
void GOMP_taskgroup_start();
void GOMP_taskgroup_end();

/// Clang's lock for the critical sections that have no name.
[[gnu::weak]] extern void* unnamed_lock __asm__(".gomp_critical_user_.var");
}

namespace {

[[noreturn]] void refuse(const char* what) {
  fprintf(stderr, "anywarp: OpenMP: %s\n", what);
  abort();
}

// Parallel regions

constexpr int kMaxCaptures = 256;

struct Region {
  void (*body)();
  void* captures[kMaxCaptures];
};

/// The clauses of the region that this thread is about to start.
struct Clauses {
  unsigned threads;
  unsigned binding;
};
thread_local Clauses next_region;

template <size_t>
using Capture = void*;

/// The calling convention lets the body ignore the arguments that it does not take.
template <size_t... kIndex>
void call_body(const Region& region, std::index_sequence<kIndex...> /*indices*/) {
  int thread = omp_get_thread_num();
  reinterpret_cast<void (*)(int*, int*, Capture<kIndex>...)>(region.body)(
      &thread, &thread, region.captures[kIndex]...);
}

void run_region(void* region) {
  call_body(*static_cast<Region*>(region), std::make_index_sequence<kMaxCaptures>());
}

// Loops. Clang counts each from 0 in steps of 1, to an inclusive bound, and skips an empty one.

enum Schedule {
  kStaticChunked = 33,
  kStatic = 34,
  kDynamic = 35,
  kGuided = 36,
  kRuntime = 37,
  kAuto = 38,
  kStaticSimd = 45,
  kOrdered = 32,  ///< added to the first six
  kWithoutModifiers = 0xFF,
};

template <class Index>
void share_statically(int schedule, int* has_last, Index* first, Index* last, Index* stride,
                      Index chunk) {
  const Index count = *last + 1;
  const Index thread = omp_get_thread_num();
  const Index threads = omp_get_num_threads();
  Index size = 0;
  if ((schedule & kWithoutModifiers) == kStatic) {
    const Index longer = count % threads;
    size = count / threads + (thread < longer ? 1 : 0);
    *first = count / threads * thread + (thread < longer ? thread : longer);
    *stride = count;
    *has_last = size > 0 && *first + size == count;
  } else {
    chunk = chunk < 1 ? 1 : chunk < count ? chunk : count;
    const Index chunks = (count - 1) / chunk + 1;
    size = thread < chunks ? chunk : 0;
    *first = thread < chunks ? thread * chunk : count;
    *stride = chunk * (threads < chunks ? threads : chunks);
    *has_last = thread == (chunks - 1) % threads;
  }
  *last = *first + size - 1;
}

struct Loop {
  long first;
  long limit;
  long end;
  bool ordered;
  bool has_chunk;
  bool started;
};

Loop& current_loop() {
  constexpr int kMaxLevels = 16;
  thread_local Loop loops[kMaxLevels];
  const int level = omp_get_level();
  if (level >= kMaxLevels) refuse("parallel regions may nest 15 deep");
  return loops[level];
}

void start_loop(int schedule, long first, long last, long chunk) {
  Loop& loop = current_loop();
  schedule &= kWithoutModifiers;
  loop = {.end = last + 1, .ordered = schedule > kStaticSimd};
  if (loop.ordered) schedule -= kOrdered;
  const long kind = schedule == kRuntime   ? 0
                    : schedule == kDynamic ? omp_sched_dynamic
                    : schedule == kGuided  ? omp_sched_guided
                                           : omp_sched_static;
  if (schedule == kStatic || schedule == kAuto) chunk = 0;
  loop.has_chunk = (loop.ordered ? GOMP_loop_ordered_start : GOMP_loop_start)(
      first, loop.end, 1, kind | omp_sched_monotonic, chunk, &loop.first, &loop.limit, nullptr,
      nullptr);
}

template <class Index>
int next_chunk(int* has_last, Index* first, Index* last, Index* stride) {
  Loop& loop = current_loop();
  if (std::exchange(loop.started, true)) {
    loop.has_chunk = loop.ordered ? GOMP_loop_ordered_runtime_next(&loop.first, &loop.limit)
                                  : GOMP_loop_runtime_next(&loop.first, &loop.limit);
  }
  if (!loop.has_chunk) {
    GOMP_loop_end_nowait();
    return 0;
  }
  *first = loop.first;
  *last = loop.limit - 1;
  *stride = 1;
  *has_last = loop.limit == loop.end;
  return 1;
}

// Tasks

/// The start of Clang's record, which its private variables follow.
struct Task {
  using Step = int(int thread, Task*);
  void* shared;
  Step* body;
  int part;
  Step* destroy;
};

/// Ours, just before the task. Its size is the most that private variables may be aligned to.
struct alignas(128) TaskState {
  int flags;
  bool running;
  bool has_more;  ///< an untied task asks for its next part by submitting itself again
};

struct Dependence {
  void* address;
  size_t bytes;
  unsigned char kind;
};

constexpr int kFinal = 2;
constexpr int kHasDestructors = 8;
constexpr unsigned kGompHasDependences = 8;
constexpr unsigned char kReads = 1;
constexpr unsigned char kAllMemory = 0x80;

TaskState& state_of(Task* task) { return reinterpret_cast<TaskState*>(task)[-1]; }

void finish(Task* task) {
  TaskState& state = state_of(task);
  while (std::exchange(state.has_more, false)) task->body(0, task);
  if ((state.flags & kHasDestructors) != 0) task->destroy(0, task);
  free(&state);
}

int submit(Task* task, void** dependences) {
  TaskState& state = state_of(task);
  state.has_more = true;
  if (std::exchange(state.running, true)) return 0;
  GOMP_task([](void* data) { finish(*static_cast<Task**>(data)); }, &task, nullptr, sizeof(void*),
            alignof(void*), true,
            (state.flags & kFinal) | (dependences != nullptr ? kGompHasDependences : 0),
            dependences, 0, nullptr);
  return 0;
}

size_t round_up(size_t bytes) {
  return (bytes + sizeof(TaskState) - 1) / sizeof(TaskState) * sizeof(TaskState);
}

}  // namespace

// Most take a source location and a thread's number, which libgomp has no use for.
#define WHERE void*, int

extern "C" {

int __kmpc_global_thread_num(void*) { return 0; }
void __kmpc_push_num_threads(WHERE, int threads) { next_region.threads = threads; }
void __kmpc_push_proc_bind(WHERE, int binding) {
  next_region.binding = binding > omp_proc_bind_spread ? omp_proc_bind_primary : binding;
}

void __kmpc_fork_call(void*, int count, void (*body)(), ...) {
  if (count > kMaxCaptures) refuse("a parallel region may use 256 variables from outside it");
  Region region{.body = body};
  va_list captures;
  va_start(captures, body);
  for (int i = 0; i < count; ++i) region.captures[i] = va_arg(captures, void*);
  va_end(captures);
  const Clauses clauses = std::exchange(next_region, {});
  GOMP_parallel(run_region, &region, clauses.threads, clauses.binding);
}

void __kmpc_serialized_parallel(WHERE) {
  next_region = {};
  GOMP_parallel_start(nullptr, nullptr, 1);
}
void __kmpc_end_serialized_parallel(WHERE) { GOMP_parallel_end(); }

#define LOOPS(suffix, Index)                                                                      \
  void __kmpc_for_static_init_##suffix(WHERE, int schedule, int* has_last, Index* first,          \
                                       Index* last, Index* stride, Index, Index chunk) {          \
    share_statically(schedule, has_last, first, last, stride, chunk);                             \
  }                                                                                               \
  void __kmpc_dispatch_init_##suffix(WHERE, int schedule, Index first, Index last, Index,         \
                                     Index chunk) {                                               \
    start_loop(schedule, first, last, chunk);                                                     \
  }                                                                                               \
  int __kmpc_dispatch_next_##suffix(WHERE, int* has_last, Index* first, Index* last, Index* by) { \
    return next_chunk(has_last, first, last, by);                                                 \
  }                                                                                               \
  void __kmpc_dispatch_fini_##suffix(WHERE) {}
LOOPS(4, int)
LOOPS(4u, unsigned)
LOOPS(8, long)
LOOPS(8u, unsigned long)
void __kmpc_for_static_fini(WHERE) {}
void __kmpc_dispatch_deinit(WHERE) {}
void __kmpc_ordered(WHERE) { GOMP_ordered_start(); }
void __kmpc_end_ordered(WHERE) { GOMP_ordered_end(); }

void __kmpc_barrier(WHERE) { GOMP_barrier(); }
void __kmpc_flush(void*) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
int __kmpc_master(WHERE) { return omp_get_thread_num() == 0; }
void __kmpc_end_master(WHERE) {}
int __kmpc_masked(WHERE, int thread) { return omp_get_thread_num() == thread; }
void __kmpc_end_masked(WHERE) {}
int __kmpc_single(WHERE) { return GOMP_single_start(); }
void __kmpc_end_single(WHERE) {}

void __kmpc_copyprivate(WHERE, size_t, void* values, void (*copy)(void*, void*), int is_source) {
  void* own_slot = nullptr;
  auto* slot = static_cast<void**>(GOMP_single_copy_start());
  if (slot == nullptr) GOMP_single_copy_end(slot = &own_slot);
  if (is_source != 0) *slot = values;
  GOMP_barrier();
  if (is_source == 0) copy(values, *slot);
  GOMP_barrier();
}

void __kmpc_critical(WHERE, void** lock) {
  lock == &unnamed_lock ? GOMP_critical_start() : GOMP_critical_name_start(lock);
}
void __kmpc_critical_with_hint(WHERE, void** lock, unsigned) { __kmpc_critical(nullptr, 0, lock); }
void __kmpc_end_critical(WHERE, void** lock) {
  lock == &unnamed_lock ? GOMP_critical_end() : GOMP_critical_name_end(lock);
}

/// 1 tells each thread to add its own part, which it does under the reduction's lock.
int __kmpc_reduce_nowait(WHERE, int, size_t, void*, void*, void** lock) {
  GOMP_critical_name_start(lock);
  return 1;
}
int __kmpc_reduce(WHERE, int, size_t, void*, void*, void** lock) {
  GOMP_critical_name_start(lock);
  return 1;
}
void __kmpc_end_reduce_nowait(WHERE, void** lock) { GOMP_critical_name_end(lock); }
void __kmpc_end_reduce(WHERE, void** lock) {
  GOMP_critical_name_end(lock);
  GOMP_barrier();
}

Task* __kmpc_omp_task_alloc(WHERE, int flags, size_t bytes, size_t shared_bytes, Task::Step* body) {
  auto* state = static_cast<TaskState*>(aligned_alloc(
      alignof(TaskState), sizeof(TaskState) + round_up(bytes) + round_up(shared_bytes)));
  if (state == nullptr) refuse("there is no memory for a task");
  *state = {.flags = flags};
  auto* task = reinterpret_cast<Task*>(state + 1);
  *task = {.shared = reinterpret_cast<char*>(task) + round_up(bytes), .body = body};
  return task;
}

int __kmpc_omp_task(WHERE, Task* task) { return submit(task, nullptr); }

int __kmpc_omp_task_with_deps(WHERE, Task* task, int count, const Dependence* list, int, void*) {
  // libgomp wants their number, the number that write, and then those first.
  auto** addresses = static_cast<void**>(__builtin_alloca((count + 2) * sizeof(void*)));
  long writers = 0;
  long readers_start = count;
  for (int i = 0; i < count; ++i) {
    if (list[i].kind == kAllMemory) refuse("omp_all_memory is not supported");
    addresses[2 + (list[i].kind == kReads ? --readers_start : writers++)] = list[i].address;
  }
  addresses[0] = reinterpret_cast<void*>(long{count});
  addresses[1] = reinterpret_cast<void*>(writers);
  return submit(task, count > 0 ? addresses : nullptr);
}

void __kmpc_omp_task_begin_if0(WHERE, Task* task) { state_of(task).running = true; }
void __kmpc_omp_task_complete_if0(WHERE, Task* task) { finish(task); }
int __kmpc_omp_taskwait(WHERE) {
  GOMP_taskwait();
  return 0;
}
int __kmpc_omp_taskyield(WHERE, int) {
  GOMP_taskyield();
  return 0;
}
void __kmpc_taskgroup(WHERE) { GOMP_taskgroup_start(); }
void __kmpc_end_taskgroup(WHERE) { GOMP_taskgroup_end(); }
}
