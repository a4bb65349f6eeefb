// validate, minify and get.
#include <anywarp/json/parser.cuh>
#include <anywarp/json/select.cuh>
#include <anywarp/json/write.cuh>

#include "json_tool/advice.h"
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

Fault fault_of(const json::parse_error& error) {
  using Remedy = Fault::Remedy;
  Fault fault{error.without_advice(), error.offset, error.line};
  if (error.remedy == json::remedy::allow_nan) fault.remedy = Remedy::kAllowNan;
  if (error.remedy == json::remedy::big_integers_as_doubles)
    fault.remedy = Remedy::kRoundBigIntegers;
  if (error.cause == json::cause::trailing_content) fault.remedy = Remedy::kOtherLayout;
  return fault;
}

/// Only validates, if there is no `write`. Returns the fault that stopped it, which a bad line does
/// if there is no `on_bad_line`.
std::optional<Fault> read_text(InputFile& file, const Dialect& dialect,
                               const json::parser::batch_handler& write = {},
                               const json::parser::error_handler& on_bad_line = {}) {
  const json::input text([&](char* to, std::size_t room) { return file.read(to, room); },
                         file.size());
  json::options settings;
  settings.big_integers_as_doubles = dialect.big_integers_as_doubles;
  settings.allow_nan = dialect.allow_nan;
  json::parser parser(settings);
  std::optional<json::parse_error> error;
  try {
    switch (dialect.layout) {
      case Layout::kSingle:
        if (write) {
          write(parser.parse(text));
        } else {
          error = parser.validate(text);
        }
        break;
      case Layout::kLines:
        if (write) {
          parser.parse_lines(text, write, on_bad_line);
        } else {
          parser.validate_lines(text, on_bad_line);
        }
        break;
      case Layout::kConcatenated:
        if (write) {
          parser.parse_concatenated(text, write);
        } else {
          error = parser.validate_concatenated(text);
        }
        break;
    }
  } catch (const json::parse_error& thrown) {
    error = thrown;
  }
  if (!error) return std::nullopt;
  return fault_of(*error);
}

/// Advice needs the text a second time. A single document has to be in memory anyway, and records
/// wait for their first megabyte.
void keep_for_advice(InputFile& file, Layout layout) {
  file.read_ahead(layout == Layout::kSingle ? json::kMostBytes + 1 : 1 << 20);
  if (layout == Layout::kSingle && file.size() < 0) {
    const json::parse_error error(json::cause::too_large, json::kMostBytes, 0);
    throw invalid_input(file.name() + ": " + error.what());
  }
}

}  // namespace

int carry_out(const Request& request) {
  const json::pointer path(request.pointer);
  InputFile file(request.path);
  keep_for_advice(file, request.dialect.layout);
  const bool can_reread = file.size() >= 0;
  const Trial trial = [&](const Dialect& dialect) {
    file.rewind();
    return read_text(file, dialect);
  };
  const auto say = [&](const char* label, const std::string& message) {
    file.erase_progress();
    std::fprintf(stderr, "anywarp: %s: %s: %s\n", label, file.name().c_str(), message.c_str());
  };

  bool has_bad_line = false;
  bool may_be_concatenated = false;
  const auto on_bad_line = [&](const json::parse_error& error) {
    const Fault fault = fault_of(error);
    say(request.skip_bad ? "skipped" : "error", fault.message + advise_on_token(fault));
    has_bad_line = true;
    if (error.cause == json::cause::trailing_content ||
        error.cause == json::cause::unexpected_end) {
      may_be_concatenated = true;
    }
  };
  const workspace work;
  json::parser::batch_handler write;
  if (request.command != Request::Command::kValidate) {
    write = [&](const json::document& parsed) {
      file.erase_progress();
      write_rows(parsed, path, work);
    };
  }

  if (const std::optional<Fault> fault = read_text(file, request.dialect, write, on_bad_line)) {
    say("error", fault->message + (can_reread ? advise_on_text(*fault, request.dialect, trial)
                                              : advise_on_token(*fault)));
    return 1;
  }
  if (!has_bad_line || request.skip_bad) return 0;
  if (may_be_concatenated && can_reread) {
    const std::string advice = advise_against_lines(request.dialect, trial);
    if (!advice.empty()) say("note", advice);
  }
  return 1;
}

}  // namespace anywarp::json_tool
