// Device printf: the host's printf formats one conversion at a time.
#include "cpu/kernel/console.h"

#include <cstdint>
#include <cstdio>
#include <cstring>

#include "cpu/memory/alignment.h"

namespace anywarp::cpu {
namespace {

class Arguments {
 public:
  explicit Arguments(const std::byte* bytes) : bytes_(bytes) {}

  template <class T>
  T next() {
    offset_ = round_up(offset_, sizeof(T));
    T value;
    std::memcpy(static_cast<void*>(&value), bytes_ + offset_, sizeof(T));
    offset_ += sizeof(T);
    ++count_;
    return value;
  }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool exist() const { return bytes_ != nullptr; }

 private:
  const std::byte* bytes_;
  std::size_t offset_ = 0;
  int count_ = 0;
};

template <class T>
void append(std::string& out, const std::string& conversion, T value) {
  const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
  if (length <= 0) return;
  const std::size_t start = out.size();
  out.resize(start + length);
  std::snprintf(&out[start], length + 1, conversion.c_str(), value);
}

std::string_view take_any_of(const char*& text, const char* characters) {
  const std::string_view taken(text, std::strspn(text, characters));
  text += taken.size();
  return taken;
}

/// A width or a precision.
std::string take_number(const char*& text, Arguments& arguments) {
  if (*text != '*') return std::string(take_any_of(text, "0123456789"));
  ++text;
  return std::to_string(arguments.next<int>());
}

/// `text` starts after a '%'. Gives the end of the conversion, or null if there is none.
const char* convert(std::string& out, const char* text, Arguments& arguments) {
  std::string conversion = "%";
  conversion += take_any_of(text, "#0- +");
  conversion += take_number(text, arguments);
  if (*text == '.') {
    const std::string precision = take_number(++text, arguments);
    if (!precision.starts_with('-')) conversion += "." + precision;
  }
  const std::string_view size = take_any_of(text, "hlzjt");
  const char type = *text;
  const auto is_any_of = [&](std::string_view types) {
    return types.find(type) != std::string_view::npos;
  };

  if (is_any_of("diouxX")) {
    if (size.empty() || size == "h" || size == "hh") {
      append(out, conversion.append(size) + type, arguments.next<int>());
    } else {
      append(out, conversion + "ll" + type, arguments.next<long long>());
    }
  } else if (is_any_of("aAeEfFgG")) {
    append(out, conversion + type, arguments.next<double>());
  } else if (type == 'c') {
    append(out, conversion + type, arguments.next<int>());
  } else if (type == 'p') {
    append(out, conversion + type, arguments.next<const void*>());
  } else if (type == 's') {
    const auto* string = arguments.next<const char*>();
    append(out, conversion + type, string != nullptr ? string : "(null)");
  } else {
    return nullptr;
  }
  return text + 1;
}

}  // namespace

int format_device_printf(std::string& out, const char* format, const std::byte* arguments) {
  Arguments remaining(arguments);
  while (const char* percent = std::strchr(format, '%')) {
    out.append(format, percent);
    format = remaining.exist() ? convert(out, percent + 1, remaining) : nullptr;
    if (format != nullptr) continue;
    out += '%';
    format = percent + (percent[1] == '%' ? 2 : 1);
  }
  out += format;
  return remaining.count();
}

void Console::print(std::string_view text, std::size_t capacity) {
  const std::scoped_lock lock(mutex_);
  output_ += text;
  holds_text_ = true;
  if (output_.size() > capacity) flush_locked();
}

void Console::print_error(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  errors_ += text;
  holds_text_ = true;
}

void Console::flush() {
  if (!holds_text_) return;
  const std::scoped_lock lock(mutex_);
  flush_locked();
}

void Console::flush_locked() {
  std::fwrite(output_.data(), 1, output_.size(), stdout);
  std::fflush(stdout);
  std::fwrite(errors_.data(), 1, errors_.size(), stderr);
  output_.clear();
  errors_.clear();
  holds_text_ = false;
}

}  // namespace anywarp::cpu
