// Compiles one source file to PTX, and hands that to the CPU device's compiler.
#include "cli/explain.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "cc/error.h"
#include "cc/unit.h"
#include "runtime/backends.h"
#include "support/files.h"

namespace anywarp::cli {
namespace {

using cc::Words;

constexpr std::string_view kBlockFlag = "--block";
constexpr unsigned kMaxBlockDepth = 64;

abi::BlockShape parse_block(const std::string& text) {
  std::array<unsigned, 3> sizes{1, 1, 1};
  const char* next = text.data();
  const char* const end = next + text.size();
  for (unsigned& size : sizes) {
    const auto [rest, error] = std::from_chars(next, end, size);
    if (error != std::errc() || size == 0 || size > abi::kMaxBlockThreads) break;
    const abi::BlockShape block{sizes[0], sizes[1], sizes[2]};
    if (block.threads() > abi::kMaxBlockThreads || block.z > kMaxBlockDepth) break;
    if (rest == end) return block;
    if (*rest != ',') break;
    next = rest + 1;
  }
  throw cc::Error("--block is '{}'; it must be X[,Y[,Z]], with 1 to {} threads and Z at most {}",
                  text, abi::kMaxBlockThreads, kMaxBlockDepth);
}

/// Leaves the compiler's arguments.
std::optional<abi::BlockShape> take_block(Words& arguments) {
  std::optional<abi::BlockShape> block;
  Words others;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (*word == kBlockFlag) {
      block = parse_block(word + 1 == arguments.end() ? "" : *++word);
    } else if (word->starts_with(std::string(kBlockFlag) + "=")) {
      block = parse_block(word->substr(kBlockFlag.size() + 1));
    } else {
      others.push_back(*word);
    }
  }
  arguments = std::move(others);
  return block;
}

cc::Options source_options(const Words& arguments) {
  if (arguments.empty()) throw cc::Error("explain needs a CUDA source file");
  cc::Options options = cc::parse_options(arguments);
  if (options.goal != cc::Goal::kLink || options.dry_run || options.run || options.keep_ptx ||
      !options.output.empty() || options.dependencies.beside_output) {
    throw cc::Error("explain runs nothing and leaves no files, and takes no flag that asks for it");
  }
  if (options.inputs.size() != 1 || options.inputs.front().language != cc::Language::kCuda)
    throw cc::Error(
        "explain takes one CUDA source file; add -x cu if its name does not end in .cu");
  const std::string& path = options.inputs.front().path;
  if (!support::read_file(path)) {
    throw cc::Error("cannot read {}: {}", path, std::generic_category().message(errno));
  }
  options.images = {cc::image_for_cpu(options.images)};
  return options;
}

std::string ptx_of(const cc::Options& options) {
  cc::Steps steps(options);
  const std::string path = steps.temporary("explained.ptx");
  cc::compile_ptx({options, options.inputs.front(), steps}, path);
  return steps.read(path);
}

}  // namespace

int explain(const Words& arguments) {
  Words flags = arguments;
  const std::optional<abi::BlockShape> block = take_block(flags);
  const cc::Options options = source_options(flags);
  return runtime::explain_on_cpu(ptx_of(options), options.inputs.front().path, block) ? 0 : 1;
}

}  // namespace anywarp::cli
