// nvJitLink. Without one of our own, clients would find NVIDIA's, and get a real cubin from it.
#include <fmt/format.h>
#include <nvJitLink.h>

#include <cerrno>
#include <span>
#include <system_error>
#include <utility>

#include "cc/architecture.h"
#include "cc/error.h"
#include "producers/images.h"
#include "rtc/results.h"
#include "support/files.h"

struct nvJitLink {  // NOLINT(readability-identifier-naming)
  anywarp::producers::ImageLinker linker{0};
  std::string ptx;
  std::string errors;
};

namespace anywarp::rtc {
namespace {

/// `body` returns whether its arguments were valid.
template <class Body>
nvJitLinkResult with_link(nvJitLinkHandle link, Body body,
                          nvJitLinkResult failure = NVJITLINK_ERROR_INVALID_INPUT) noexcept {
  try {
    return link != nullptr && body(*link) ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_INVALID_INPUT;
  } catch (const std::exception& error) {
    link->errors += fmt::format("error: {}\n", error.what());
    return failure;
  }
}

}  // namespace

extern "C" {

nvJitLinkResult nvJitLinkVersion(unsigned* major, unsigned* minor) {
  if (major == nullptr || minor == nullptr) return NVJITLINK_ERROR_INVALID_INPUT;
  *major = 13;
  *minor = 0;
  return NVJITLINK_SUCCESS;
}

// The options other than -arch tune the making of machine code.
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* handle, uint32_t count, const char** options) {
  if (handle == nullptr || (count > 0 && options == nullptr)) return NVJITLINK_ERROR_INVALID_INPUT;
  *handle = new nvJitLink;
  constexpr std::string_view kFlag = "-arch=";
  for (const char* option : std::span(options, count)) {
    if (option == nullptr || !std::string_view(option).starts_with(kFlag)) continue;
    const auto choose = [&](nvJitLink& link) {
      link.linker = producers::ImageLinker(cc::parse_architecture(option + kFlag.size()).number);
      return true;
    };
    return with_link(*handle, choose, NVJITLINK_ERROR_UNRECOGNIZED_OPTION);
  }
  return NVJITLINK_ERROR_MISSING_ARCH;
}

nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* link) {
  if (link == nullptr) return NVJITLINK_ERROR_INVALID_INPUT;
  delete std::exchange(*link, nullptr);
  return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle handle, nvJitLinkInputType /*type*/,
                                 const void* data, size_t bytes, const char* name) {
  return with_link(handle, [&](nvJitLink& link) {
    if (data == nullptr) return false;
    link.linker.add({static_cast<const char*>(data), bytes}, name != nullptr ? name : "<ptx>");
    return true;
  });
}

nvJitLinkResult nvJitLinkAddFile(nvJitLinkHandle handle, nvJitLinkInputType /*type*/,
                                 const char* path) {
  return with_link(handle, [&](nvJitLink& link) {
    if (path == nullptr) return false;
    const std::optional<std::string> bytes = support::read_file(path);
    if (!bytes) throw std::system_error(errno, std::generic_category(), path);
    link.linker.add(*bytes, path);
    return true;
  });
}

nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle handle) {
  const auto complete = [](nvJitLink& link) {
    link.ptx = link.linker.link();
    return true;
  };
  return with_link(handle, complete, NVJITLINK_ERROR_PTX_COMPILE);
}

nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle handle, size_t* bytes) {
  return with_link(handle, [&](const nvJitLink& link) { return give_size(link.ptx, bytes); });
}

nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle handle, void* code) {
  return with_link(handle, [&](const nvJitLink& link) { return give_text(link.ptx, code); });
}

nvJitLinkResult nvJitLinkGetLinkedPtxSize(nvJitLinkHandle link, size_t* bytes) {
  return nvJitLinkGetLinkedCubinSize(link, bytes);
}

nvJitLinkResult nvJitLinkGetLinkedPtx(nvJitLinkHandle link, char* code) {
  return nvJitLinkGetLinkedCubin(link, code);
}

nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle handle, size_t* bytes) {
  return with_link(handle, [&](const nvJitLink& link) { return give_size(link.errors, bytes); });
}

nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle handle, char* log) {
  return with_link(handle, [&](const nvJitLink& link) { return give_text(link.errors, log); });
}

nvJitLinkResult nvJitLinkGetInfoLogSize(nvJitLinkHandle handle, size_t* bytes) {
  return with_link(handle, [&](const nvJitLink& /*link*/) { return give_size("", bytes); });
}

nvJitLinkResult nvJitLinkGetInfoLog(nvJitLinkHandle handle, char* log) {
  return with_link(handle, [&](const nvJitLink& /*link*/) { return give_text("", log); });
}

}  // extern "C"
}  // namespace anywarp::rtc
