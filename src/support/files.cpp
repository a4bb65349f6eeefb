#include "support/files.h"

#include <cstdio>
#include <filesystem>

namespace anywarp::support {

std::optional<std::string> read_file(const std::string& path) {
  constexpr std::size_t kChunkBytes = 1 << 16;
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return std::nullopt;
  std::string bytes;
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    const std::size_t start = bytes.size();
    bytes.resize(start + kChunkBytes);
    bytes.resize(start + std::fread(&bytes[start], 1, kChunkBytes, file));
  }
  const bool complete = std::ferror(file) == 0;
  if (std::fclose(file) != 0 || !complete) return std::nullopt;
  return bytes;
}

bool write_file(const std::string& path, std::string_view bytes) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) return false;
  const bool complete = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && complete;
}

std::string short_path(const std::string& path) {
  namespace fs = std::filesystem;
  const fs::path normal = fs::path(path).lexically_normal();
  const fs::path relative = normal.lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? normal : relative;
}

}  // namespace anywarp::support
