// GCC writes one statement on each line, so marks are added by putting text in front of lines.
#include "producers/gcc.h"

#include <algorithm>
#include <array>
#include <map>

#include "producers/marks.h"

namespace anywarp::producers::gcc {
namespace {

/// One function from each object file of libgomp that touches memory. A file that is missing here
/// is checked as if it were the user's, which can add a finding but never hide one.
constexpr auto kRuntimeFunctions = std::to_array<std::string_view>({
    "GOMP_alloc",
    "GOMP_atomic_start",
    "GOMP_barrier",
    "GOMP_critical_start",
    "GOMP_loop_runtime_start",
    "GOMP_loop_ull_runtime_start",
    "GOMP_ordered_start",
    "GOMP_parallel",
    "GOMP_scope_start",
    "GOMP_sections_start",
    "GOMP_single_start",
    "GOMP_target_ext",
    "GOMP_task",
    "GOMP_teams_reg",
    "acc_on_device",
    "acc_on_device_h_",
    "acc_prof_register",
    "gomp_barrier_wait",
    "gomp_dynamic_max_threads",
    "gomp_init_affinity",
    "gomp_iter_static_next",
    "gomp_iter_ull_static_next",
    "gomp_malloc",
    "gomp_set_affinity_format",
    "gomp_team_start",
    "gomp_vfatal",
    "gomp_work_share_start",
    "omp_get_wtime",
    "omp_init_lock",
    "omp_init_lock_",
    "omp_is_initial_device",
    "omp_set_num_threads",
    "priority_tree_next_task",
    "splay_tree_prefix_splay_tree_insert",
});

/// The user's unit has the kernels, so it is never the runtime's, whatever names it defines.
bool is_runtime(const ptx::Module& unit) {
  const auto is_exported = [](const ptx::Function& function) {
    return function.is_defined && function.linkage != ptx::Linkage::kInternal &&
           std::ranges::find(kRuntimeFunctions, function.name) != kRuntimeFunctions.end();
  };
  return std::ranges::none_of(unit.functions, &ptx::Function::is_kernel) &&
         std::ranges::any_of(unit.functions, is_exported);
}

/// GCC makes a function of each OpenMP region, and only the code around the region passes it on.
bool is_outlined_region(const ptx::Function& function) {
  return function.name.find("$_omp_fn$") != std::string_view::npos;
}

/// In OpenMP a warp is one thread, and these two arrays of GCC's ABI hold its state.
std::string_view mark_for(const ptx::Variable& variable) {
  if (variable.space != ptx::Space::kShared) return {};
  if (variable.name == "__nvptx_uni") return kWarpModesMark;
  return variable.name == "__nvptx_stacks" ? kWarpStacksMark : "";
}

/// The marks to put in front of each function's first instruction, by the number of its line.
std::map<std::uint32_t, std::string> marks_by_line(const ptx::Module& unit) {
  const bool is_trusted = is_runtime(unit);
  std::map<std::uint32_t, std::string> lines;
  for (const ptx::Function& function : unit.functions) {
    if (function.instructions.empty()) continue;
    std::string& marks = lines[function.instructions.front().line];
    if (is_trusted) marks += mark_text(kTrustedMark);
    if (is_outlined_region(function)) marks += mark_text(kPrivateAddressMark);
    // A mark names its variable, so it goes only where that is in use anyway.
    if (!function.is_kernel) continue;
    for (const ptx::Symbol symbol : function.references) {
      if (symbol.is_function) continue;
      const ptx::Variable& variable = unit.variables[symbol.index];
      if (const std::string_view mark = mark_for(variable); !mark.empty())
        marks += mark_text(mark, variable.name);
    }
  }
  return lines;
}

std::string_view trimmed(std::string_view line) {
  constexpr std::string_view kBlanks = " \t\r\n";
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  return line.substr(0, line.find_last_not_of(kBlanks) + 1);
}

}  // namespace

bool is_declared_by(std::string_view text) { return text.starts_with("// BEGIN PREAMBLE\n"); }

std::string with_marks(const ptx::Module& unit) {
  const std::map<std::uint32_t, std::string> marks = marks_by_line(unit);
  std::string text;
  bool in_users_asm = false;
  std::string_view rest = *unit.text;
  for (std::uint32_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    if (const auto found = marks.find(number); found != marks.end()) text += found->second;
    const std::string_view content = trimmed(line);
    if (content == "// #APP") in_users_asm = true;
    if (content == "// #NO_APP") in_users_asm = false;
    // An OpenACC vector loop ends in a barrier. GCC counts on the warp's lanes being in step, so it
    // writes its instruction for that as no more than a note.
    if (content == "// joining 4;" && !in_users_asm) text += "bar.warp.sync 0xffffffff; ";
    text += line;
  }
  return text;
}

}  // namespace anywarp::producers::gcc
