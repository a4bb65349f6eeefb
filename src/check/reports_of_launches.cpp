// Words the findings about a kernel that dies, or that a GPU might not start.
#include <fmt/format.h>

#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {

void Reports::death(const Job& job, const cpu::Death& death) {
  Kind kind = Kind::kInvalidPointer;
  const char* advice = "check that the pointer or object was set, and that it still exists";
  if (death.is_overrun) {
    kind = Kind::kOutOfBounds;
    advice = death.what.starts_with("stack")
                 ? "recurse less deeply, or raise cudaLimitStackSize with cudaDeviceSetLimit"
                 : "check the coordinates, of which x counts bytes";
  } else if (death.code == CUDA_ERROR_MISALIGNED_ADDRESS) {
    kind = Kind::kMisaligned;
    advice = "make the address a multiple of the access's size";
  } else if (death.code != CUDA_ERROR_ILLEGAL_ADDRESS && death.code != CUDA_ERROR_INVALID_PC) {
    return;
  }
  const jit::SourceLine line = death.line.value_or(jit::SourceLine{});
  // No site's number has the top bit.
  const std::uint64_t detail = std::hash<std::string>()(line.file) + line.line | std::uint64_t{1}
                                                                                     << 63;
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

void Reports::too_many_registers(const Actor& actor, unsigned registers, unsigned most_threads) {
  report(Kind::kFailedCall, actor.site, actor.job, [&] {
    Finding finding{
        .is_note = true,
        .message = fmt::format(
            "a GPU may refuse blocks of {} threads: at an estimated {} registers each, {} fit",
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
