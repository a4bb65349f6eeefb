// The text that comes in, with its progress, and the text that goes out.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace anywarp::json_tool {

class InputFile {
 public:
  /// `-` is standard input.
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { erase_progress(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  /// -1 unless it is known beforehand.
  [[nodiscard]] std::int64_t size() const { return size_; }
  std::size_t read(char* to, std::size_t room);
  /// Before any `read`: takes up to `most` bytes of a pipe into memory. If that is all it has, its
  /// size is known from then on.
  void read_ahead(std::int64_t most);
  /// Only if the size is known.
  void rewind();
  /// Before anything else is written to the terminal.
  void erase_progress();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::size_t read_file(char* to, std::size_t room);
  void show_progress();

  std::string name_;
  std::unique_ptr<std::FILE, Close> opened_;
  std::int64_t size_ = -1;
  std::int64_t done_ = 0;
  std::string ahead_;
  std::size_t ahead_given_ = 0;
  bool all_ahead_ = false;
  std::chrono::steady_clock::time_point next_progress_;
  bool progress_stands_ = false;
};

void write_output(std::string_view text);

}  // namespace anywarp::json_tool
