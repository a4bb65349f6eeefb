// A program that launches one of a module's kernels is likely to launch others soon. Their code
// depends on the block's shape, which has to be guessed: a kernel with launch bounds mostly gets
// just that many threads, and a file's other kernels mostly share one shape. A wrong guess wastes
// only a core that had nothing to do, since no compile is begun once the launch has its code.
#include "cpu/tiers/first_code.h"

#include <algorithm>
#include <atomic>

#include "cpu/tiers/compile_notice.h"
#include "cpu/tiers/compiler_threads.h"
#include "lower/texture_uses.h"
#include "ptx/layout.h"
#include "support/os.h"

namespace anywarp::cpu {
namespace {

/// An earlier run may have earned plain code.
const jit::KernelCode* stored_code(jit::KernelCache& cache, const ptx::Function& kernel,
                                   jit::Specialization specialization) {
  for (const jit::Tier tier : {jit::Tier::kPlain, jit::Tier::kFirst}) {
    specialization.tier = tier;
    if (const jit::KernelCode* code = cache.stored_kernel(kernel, specialization)) return code;
  }
  return nullptr;
}

void compile_by_guess(jit::KernelCache& cache, const ptx::Function& kernel,
                      jit::Specialization specialization) {
  // Which kinds of texture it meets cannot be guessed.
  if (lower::find_texture_uses(cache.module(), kernel).has_objects) return;
  const ptx::KernelLayout layout = ptx::kernel_layout(cache.module(), kernel);
  if (layout.max_threads < abi::kMaxBlockThreads)
    specialization.block = layout.required_shape.value_or(abi::BlockShape{layout.max_threads});
  specialization.textures = {};
  specialization.has_host_pointer = false;
  if (stored_code(cache, kernel, specialization) == nullptr) cache.kernel(kernel, specialization);
}

/// While it lives, other threads compile the kernels that follow `kernel` in its module.
class HeadStart {
 public:
  HeadStart(const std::shared_ptr<jit::KernelCache>& cache, const ptx::Function& kernel,
            const jit::Specialization& specialization) {
    const auto job = [cache, specialization, first = cache->module().index_of(kernel),
                      wanted = std::weak_ptr(next_)] {
      const std::vector<ptx::Function>& functions = cache->module().functions;
      for (std::size_t step = 0; (step = take(wanted)) < functions.size();) {
        const ptx::Function& other = functions[(first + step) % functions.size()];
        if (!other.is_kernel || !other.is_defined || cache->was_asked_for(other)) continue;
        try {
          compile_by_guess(*cache, other, specialization);
        } catch (const std::exception&) {
          continue;  // its own launch will report that, if there is one
        }
      }
    };
    const auto kernels =
        std::ranges::count_if(cache->module().functions, &ptx::Function::is_kernel);
    // Counting the cores reads several files.
    static const std::size_t most_helpers =
        std::min<std::size_t>(os::usable_cores() - 1, most_compiler_threads());
    for (std::size_t helper = 0; helper < std::min<std::size_t>(kernels - 1, most_helpers);
         ++helper)
      compile_in_background(job, kernel.name, {});
  }

 private:
  using Counter = std::atomic<std::size_t>;

  static std::size_t take(const std::weak_ptr<Counter>& wanted) {
    const std::shared_ptr<Counter> next = wanted.lock();
    return next != nullptr ? ++*next : SIZE_MAX;
  }

  const std::shared_ptr<Counter> next_ = std::make_shared<Counter>(0);
};

}  // namespace

const jit::KernelCode& first_code(const std::shared_ptr<jit::KernelCache>& cache,
                                  const ptx::Function& kernel, const std::string& readable_name,
                                  jit::Specialization specialization) {
  const jit::Options& options = cache->options();
  if (!options.only_tier) {
    if (const jit::KernelCode* code = stored_code(*cache, kernel, specialization)) return *code;
  }
  specialization.tier = std::min(options.only_tier.value_or(jit::Tier::kFirst), jit::Tier::kPlain);
  std::optional<HeadStart> head_start;
  if (!options.only_tier && options.dump_folder.empty())
    head_start.emplace(cache, kernel, specialization);
  const CompileNotice notice(readable_name);
  return cache->kernel(kernel, specialization);
}

}  // namespace anywarp::cpu
