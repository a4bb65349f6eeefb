// Words the findings about a kernel that dies, or that a GPU might not start.
#include <fmt/format.h>

#include "abi/error_text.h"
#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {

void Reports::death(const Job& job, const cpu::Death& death) {
  Kind kind = Kind::kInvalidPointer;
  const char* advice = "check that the pointer or object was set, and that it still exists";
  if (death.cause == cpu::Cause::kStackOverflow) {
    kind = Kind::kOutOfBounds;
    advice = "recurse less deeply, or raise cudaLimitStackSize with cudaDeviceSetLimit";
  } else if (death.cause == cpu::Cause::kOutsideSurface) {
    kind = Kind::kOutOfBounds;
    advice = "check the coordinates, of which x counts bytes";
  } else if (death.code == CUDA_ERROR_MISALIGNED_ADDRESS) {
    kind = Kind::kMisaligned;
    advice = "make the address a multiple of the access's size";
  } else if (death.code != CUDA_ERROR_ILLEGAL_ADDRESS && death.code != CUDA_ERROR_INVALID_PC) {
    // Python looks at every result, unseen.
    if (os::runs_python() || unseen_death_) return;
    kind = Kind::kFailedCall;
    advice = "remove the cause, and check the result of the call that waits for the kernel";
  }
  const jit::SourceLine line = death.line.value_or(jit::SourceLine{});
  // No site's number has the top bit.
  const std::uint64_t detail = std::hash<std::string>()(line.file) + line.line | std::uint64_t{1}
                                                                                     << 63;
  if (kind == Kind::kFailedCall) unseen_death_ = {kind, detail, job.kernel.get()};
  report(kind, detail, &job, [&] {
    const Actor actor{
        .job = &job, .block = &death.block.block_index, .thread = death.thread.value_or(0)};
    Finding finding{
        .message = fmt::format("the kernel dies: {}", death.what),
        .advice = advice,
        .locations = {{.label = death.thread ? name_of(actor) + " stops here" : "it stops here",
                       .file = line.file,
                       .line = line.line}}};
    add_launch(finding, job, Role::kLaunch);
    return finding;
  });
}

std::optional<Reports::Key> Reports::withdraw_death() {
  if (unseen_death_) withdraw(*unseen_death_, 1);
  return std::exchange(unseen_death_, std::nullopt);
}

void Reports::restore_death(const Key& key) {
  unseen_death_ = key;
  ++tallies_.at(key).count;
  has_news_ = true;
  flush();
}

Reports::Key Reports::refused_child(const Actor& actor, const jit::SourceLine& line, int error) {
  const std::uint64_t detail = ~(std::hash<std::string>()(line.file) + line.line);
  report(Kind::kFailedCall, detail, actor.job, [&] {
    Finding finding{
        .message = fmt::format("a kernel's launch is refused with {}, so its child never runs",
                               abi::runtime_error_text(error).name),
        .advice = "correct the launch, and check cudaGetLastError() after it",
        .locations = {
            {.label = "launched by " + name_of(actor), .file = line.file, .line = line.line}}};
    add_launch(finding, *actor.job, Role::kLaunch);
    return finding;
  });
  return {Kind::kFailedCall, detail, actor.job->kernel.get()};
}

void Reports::too_many_registers(const Actor& actor, unsigned registers, unsigned most_threads) {
  report(Kind::kFailedCall, actor.site, actor.job, [&] {
    Finding finding{
        .is_note = true,
        .message = fmt::format("a GPU may refuse blocks of {} threads: at an estimated {} "
                               "registers or more each, at most {} fit",
                               actor.job->block.threads(), registers, most_threads),
        .advice =
            "launch smaller blocks, or give the kernel __launch_bounds__; `nvcc -Xptxas -v` has "
            "the true number",
        .locations = {{.label = "the kernel starts here",
                       .file = site(actor.site).file,
                       .line = site(actor.site).line}}};
    add_launch(finding, *actor.job, Role::kContext);
    return finding;
  });
}

}  // namespace anywarp::check
