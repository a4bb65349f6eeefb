#include "findings/log.h"

#include <llvm/Support/JSON.h>

#include "support/os.h"

namespace anywarp::findings {
namespace {

using llvm::json::OStream;

void write_location(OStream& json, const Location& location) {
  constexpr std::array kRoles{"culprit", "context", "launch"};
  json.attribute("role", kRoles.at(static_cast<std::size_t>(location.role)));
  write_text(json, "label", location.label);
  write_text(json, "file", location.file);
  json.attribute("line", location.line);
  json.attribute("column", location.column);
  json.attributeArray("host", [&] {
    for (const void* return_address : location.host) {
      const os::CodePlace call = os::locate_code(static_cast<const char*>(return_address) - 1);
      json.object([&] {
        write_text(json, "image", call.image);
        json.attribute("offset", call.offset);
      });
    }
  });
}

}  // namespace

std::size_t Log::add(const Finding& finding) {
  file_.add([&](OStream& json) {
    json.attribute("kind", kKindNames.at(static_cast<std::size_t>(finding.kind)));
    json.attribute("note", finding.is_note);
    write_text(json, "kernel", finding.kernel);
    write_text(json, "message", finding.message);
    write_text(json, "advice", finding.advice);
    json.attributeArray("locations", [&] {
      for (const Location& location : finding.locations)
        json.object([&] { write_location(json, location); });
    });
  });
  return added_++;
}

void Log::set_count(std::size_t number, std::uint64_t count) {
  file_.add([&](OStream& json) {
    json.attribute("number", number);
    json.attribute("count", count);
  });
}

}  // namespace anywarp::findings
