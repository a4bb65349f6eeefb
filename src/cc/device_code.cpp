#include "cc/device_code.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "cc/commands.h"
#include "cc/device_symbols.h"
#include "cc/interface.h"
#include "cc/ptx_header.h"
#include "ptx/requirements.h"

namespace anywarp::cc {

DeviceCode::DeviceCode(const Unit& unit)
    : unit_(unit), reading_mark_(unit.steps.temporary("reads-architecture")) {
  const std::vector<Image>& images = unit.options.images;
  jobs_.reserve(images.size());
  for (const Image& image : images) {
    if (!image.is_optional || unit.options.builds_optional_images)
      jobs_.push_back({.image = &image});
  }
  first_ = &*std::ranges::find(jobs_, &image_for_cpu(images), &Job::image);
  start(*first_, {"-mllvm", "-anywarp-mark-architecture-reading=" + reading_mark_});
}

void DeviceCode::start(Job& job, const Words& flags) {
  const Architecture& architecture = job.image->architecture;
  job.ptx_file = unit_.steps.temporary(architecture.name() + ".ptx");
  job.interface_file = unit_.steps.temporary("interface");
  Words goal = {"-mllvm", "-anywarp-interface=" + job.interface_file, "-S", "-o", job.ptx_file};
  append(goal, flags);
  job.pass.emplace(unit_, device_command(unit_.options, unit_.input, architecture), goal);
}

bool DeviceCode::source_reads_architecture() const {
  return unit_.steps.dry() || std::filesystem::exists(reading_mark_);
}

bool DeviceCode::needs_own_pass(const Job& job) const {
  const Architecture& architecture = job.image->architecture;
  constexpr unsigned kFirstWithBfloat16Sums = 90;
  // Our own headers choose other instructions below sm_80, and for bfloat16. A suffix defines
  // macros that source can test without expanding them, which the first pass would not notice.
  return first_->image->architecture != kCpuArchitecture || architecture < kTuring ||
         architecture.reach != abi::Reach::kAllLater || source_reads_architecture() ||
         (architecture == kTuring && first_needs_sm80_) ||
         (architecture.number >= kFirstWithBfloat16Sums && first_computes_in_bfloat16_);
}

void DeviceCode::run_passes() {
  constexpr std::chrono::milliseconds kPollingInterval(2);
  while (true) {
    const auto is_running = [](const Job& job) { return job.pass && !job.pass->has_ended(); };
    const auto running = static_cast<unsigned>(std::ranges::count_if(jobs_, is_running));
    const auto has_failed = [](Job& job) {
      return job.pass && job.pass->has_ended() && !job.image->is_optional && !job.pass->succeeds();
    };
    if (std::ranges::any_of(jobs_, has_failed)) return;
    if (!first_result_ && first_->pass->has_ended() && first_->pass->succeeds()) {
      first_result_ = result_of(*first_);
      first_needs_sm80_ = ptx::requirements_of(first_result_->ptx).needs_sm80;
      first_computes_in_bfloat16_ = first_result_->ptx.find("fma.rn.bf16") != std::string::npos;
    }
    const auto next = std::ranges::find_if(
        jobs_, [&](const Job& job) { return !job.pass && needs_own_pass(job); });
    if (next == jobs_.end() && running == 0) return;
    if (next != jobs_.end() && running < unit_.options.parallel_passes) {
      start(*next);
    } else {
      std::this_thread::sleep_for(kPollingInterval);
    }
  }
}

CompiledImage DeviceCode::result_of(const Job& job) const {
  return {job.image, read_ptx(unit_, job.ptx_file), unit_.steps.read(job.interface_file)};
}

bool DeviceCode::is_usable_on_turing(const CompiledImage& result) const {
  return !ptx::requirements_of(result.ptx).needs_sm80 && agree(result, *first_result_) &&
         (unit_.options.relocatable || describe_undefined(result.ptx, unit_.input.path).empty());
}

std::vector<CompiledImage> DeviceCode::compile() {
  run_passes();
  if (!std::ranges::all_of(passes(), &Pass::succeeds) || !first_result_) return {};
  std::vector<CompiledImage> results;
  for (Job& job : jobs_) {
    if (job.pass && !job.pass->succeeds()) continue;
    CompiledImage result = job.pass && &job != first_ ? result_of(job) : *first_result_;
    if (job.image->is_optional && !is_usable_on_turing(result)) continue;
    result.image = job.image;
    result.ptx = with_header_for(result.ptx, job.image->architecture);
    results.push_back(std::move(result));
  }
  return results;
}

std::vector<Pass*> DeviceCode::passes() {
  std::vector<Pass*> passes;
  for (Job& job : jobs_) {
    if (job.pass && !job.image->is_optional) passes.push_back(&*job.pass);
  }
  return passes;
}

std::string read_ptx(const Unit& unit, const std::string& path) {
  const std::string ptx = unit.steps.read(path);
  return unit.options.relocatable ? repair_static_names(ptx) : ptx;
}

}  // namespace anywarp::cc
