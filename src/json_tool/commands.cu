// validate, minify and get.
#include <anywarp/json/parser.cuh>
#include <anywarp/json/select.cuh>
#include <anywarp/json/write.cuh>

#include "json_tool/files.h"
#include "json_tool/request.h"

namespace anywarp::json_tool {
namespace {

/// What a pointer found, as JSON. Each `*` that makes no rows makes an array.
class Rows {
 public:
  Rows(const json::document& parsed, const json::matches& found)
      : document_(parsed.to_host()), ids_(found.ids.to_host()) {
    for (const json::list_level& level : found.lists) {
      lists_.push_back({level.offsets.to_host(), level.validity.to_host()});
    }
  }

  void append(std::string& out, int64_t index, std::size_t depth = 0) const {
    if (depth == lists_.size()) return json::append_text(out, document_.with_id(ids_[index]));
    const Lists& level = lists_[depth];
    if ((level.validity[index / 32] >> index % 32 & 1) == 0) {
      out += "null";
      return;
    }
    out += '[';
    for (int64_t element = level.offsets[index]; element < level.offsets[index + 1]; ++element) {
      if (element > level.offsets[index]) out += ',';
      append(out, element, depth + 1);
    }
    out += ']';
  }

 private:
  struct Lists {
    std::vector<int64_t> offsets;
    std::vector<unsigned> validity;
  };

  json::host_document document_;
  std::vector<int64_t> ids_;
  std::vector<Lists> lists_;
};

void write_rows(const json::document& parsed, const json::pointer& path, const workspace& work) {
  const json::matches found = json::select(parsed, path, json::on_mismatch::null, work);
  const bool has_star = std::any_of(path.steps().begin(), path.steps().end(),
                                    [](const json::pointer::step& step) { return step.every; });
  if (!parsed.is_lines() && !has_star && found.ids.to_host()[0] < 0) {
    throw invalid_input("there is nothing at '" + path.text() + "'");
  }
  const Rows rows(parsed, found);
  std::string out;
  for (int64_t row = 0; row < found.row_count(); ++row) {
    rows.append(out, row);
    out += '\n';
  }
  write_output(out);
}

std::string with_advice(const json::parse_error& error, const Request& request) {
  std::string message = error.what();
  if (error.cause == json::cause::trailing_content && error.line > 1 && !request.lines) {
    message += "; for JSON Lines, pass --lines";
  }
  if (error.cause == json::cause::number_out_of_range && !request.big_integers_as_doubles) {
    message += "; --round-big-integers reads long integers as doubles";
  }
  return message;
}

}  // namespace

int carry_out(const Request& request) {
  const json::pointer path(request.pointer);
  InputFile file(request.path);
  const json::input text([&](char* to, std::size_t room) { return file.read(to, room); },
                         file.size());
  json::options settings;
  settings.big_integers_as_doubles = request.big_integers_as_doubles;
  json::parser parser(settings);
  const workspace work;

  bool failed = false;
  const auto report = [&](const json::parse_error& error) {
    file.erase_progress();
    std::fprintf(stderr, "anywarp: %s: %s: %s\n", request.skip_bad ? "skipped" : "error",
                 file.name().c_str(), with_advice(error, request).c_str());
    failed = !request.skip_bad;
  };
  const auto write = [&](const json::document& parsed) {
    file.erase_progress();
    write_rows(parsed, path, work);
  };
  const bool validates = request.command == Request::Command::kValidate;
  try {
    if (request.lines && validates) {
      parser.validate_lines(text, report);
    } else if (request.lines) {
      parser.parse_lines(text, write, report);
    } else if (!validates) {
      write(parser.parse(text));
    } else if (const auto error = parser.validate(text)) {
      throw *error;
    }
  } catch (const json::parse_error& error) {
    throw invalid_input(file.name() + ": " + with_advice(error, request));
  }
  return failed ? 1 : 0;
}

}  // namespace anywarp::json_tool
