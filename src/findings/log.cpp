#include "findings/log.h"

#include <nlohmann/json.hpp>

#include "support/os.h"

namespace anywarp::findings {
namespace {

Json json_of(const Location& location) {
  constexpr std::array kRoles{"culprit", "context", "launch"};
  // The stack starts in the CPU device, which is never to blame.
  const std::string own_image = os::locate_code(reinterpret_cast<const void*>(&json_of)).image;
  Json host = Json::array();
  for (const void* return_address : location.host) {
    const os::CodePlace call = os::locate_code(static_cast<const char*>(return_address) - 1);
    if (call.image != own_image) host.push_back({{"image", call.image}, {"offset", call.offset}});
  }
  return {{"role", kRoles.at(static_cast<std::size_t>(location.role))},
          {"label", location.label},
          {"file", location.file},
          {"line", location.line},
          {"column", location.column},
          {"host", host}};
}

}  // namespace

std::size_t Log::add(const Finding& finding) {
  Json locations = Json::array();
  for (const Location& location : finding.locations) locations.push_back(json_of(location));
  file_.add({{"kind", kKindNames.at(static_cast<std::size_t>(finding.kind))},
             {"note", finding.is_note},
             {"kernel", finding.kernel},
             {"message", finding.message},
             {"advice", finding.advice},
             {"reach", finding.reach},
             {"locations", locations}});
  return added_++;
}

void Log::set_count(std::size_t number, std::uint64_t count) {
  file_.add({{"number", number}, {"count", count}});
}

}  // namespace anywarp::findings
