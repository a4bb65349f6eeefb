#include "reference.h"

#include <simdjson.h>

namespace {

void append(std::string& out, simdjson::dom::element value) {
  using type = simdjson::dom::element_type;
  if (value.type() == type::ARRAY) {
    out += '[';
    for (const simdjson::dom::element child : simdjson::dom::array(value)) append(out, child);
    out += ']';
  } else if (value.type() == type::OBJECT) {
    out += '{';
    for (const auto member : simdjson::dom::object(value)) {
      out += dump_of(member.key);
      append(out, member.value);
    }
    out += '}';
  } else if (value.type() == type::INT64) {
    out += dump_of(value.get_int64().value());
  } else if (value.type() == type::UINT64) {
    out += dump_of(value.get_uint64().value());
  } else if (value.type() == type::DOUBLE) {
    out += dump_of(value.get_double().value());
  } else if (value.type() == type::STRING) {
    out += dump_of(value.get_string().value());
  } else if (value.type() == type::BOOL) {
    out += value.get_bool().value() ? 't' : 'f';
  } else {
    out += 'n';
  }
}

}  // namespace

std::optional<std::string> reference_dump(const std::string& text) {
  static simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.parse(simdjson::padded_string(text)).get(root) != simdjson::SUCCESS) return {};
  std::string out;
  append(out, root);
  return out;
}
