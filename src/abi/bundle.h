// The bundle: one translation unit's device code, which the compiler embeds and the runtime loads.
//
//     header    8 bytes of magic, u32 version, u32 section count, u64 size of the whole bundle
//     sections  each: u32 kind, u32 architecture, u8 flags, u8 reach, u8 purpose,
//               u8 register limit, u32 zero, u64 size, then the bytes, then 1 to 8 zeros, up to a
//               multiple of 8
//
// Numbers are little-endian. Readers skip sections of a kind that they do not know, and zero is
// every field's default, so a new kind or field needs no new version. In version 2 each PTX section
// is followed by its side table. Version 1 has none; see ptx/migration.h.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace anywarp::abi {

constexpr std::string_view kBundleMagic{"\177ANYWARP", 8};
constexpr std::uint32_t kBundleVersion = 2;

enum class SectionKind : std::uint32_t {
  kPtx = 1,
  /// Belongs to the PTX just before it, and outside this file shows only as Section::side_table.
  kSideTable = 2,
  /// Has no bytes. It says that nvcc would have turned the last PTX before it into machine code for
  /// this architecture, which NVIDIA's driver prefers to any PTX.
  kMachineCode = 3,
};

/// Which GPUs have an architecture's features, from the most to the fewest.
enum class Reach : std::uint8_t {
  kAllLater,  ///< sm_100
  kFamily,    ///< sm_100f: later ones of the same major version
  kExact,     ///< sm_100a
};

/// Why a bundle holds a PTX section.
enum class Purpose : std::uint8_t {
  kAskedFor,        ///< as with code=compute_80
  kForMachineCode,  ///< only as with code=sm_80
  kForCpu,          ///< the CPU device could run nothing that was asked for
};

struct Section {
  SectionKind kind = SectionKind::kPtx;
  std::uint32_t architecture = 80;  ///< as in sm_80
  bool relocatable = false;         ///< built with -rdc, so linked with the others when loaded
  std::string_view bytes;           ///< in a bundle that was read, followed by a zero
  Reach reach = Reach::kAllLater;
  Purpose purpose = Purpose::kAskedFor;
  std::uint8_t register_limit = 0;  ///< for each thread, from -maxrregcount; 0 if there is none
  /// Of PTX, in the form of side_table.h. Absent if the bundle that was read has version 1.
  std::optional<std::string_view> side_table = std::nullopt;
};

class BundleError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace bundle_format {

static_assert(std::endian::native == std::endian::little);

struct Header {
  std::uint64_t magic;
  std::uint32_t version;
  std::uint32_t section_count;
  std::uint64_t size;
};

struct SectionHeader {
  SectionKind kind;
  std::uint32_t architecture;
  std::uint8_t flags;
  Reach reach;
  Purpose purpose;
  std::uint8_t register_limit;
  std::uint32_t reserved;
  std::uint64_t size;
};

static_assert(sizeof(SectionHeader) == 24);

constexpr std::uint8_t kRelocatable = 1;
constexpr std::uint32_t kFirstVersionWithSideTables = 2;

constexpr std::uint64_t padded(std::uint64_t size) { return (size + 8) / 8 * 8; }

template <class T>
T load(std::string_view bytes) {
  if (bytes.size() < sizeof(T)) throw BundleError("the device code is cut short");
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Reads no further than the first byte that differs.
inline bool starts_with(const void* image, std::string_view magic) {
  return std::strncmp(static_cast<const char*>(image), magic.data(), magic.size()) == 0;
}

inline void append_section(std::string& body, const Section& section) {
  body += bytes_of(SectionHeader{
      section.kind, section.architecture, section.relocatable ? kRelocatable : std::uint8_t{0},
      section.reach, section.purpose, section.register_limit, 0, section.bytes.size()});
  body += section.bytes;
  body.resize(padded(body.size()));
}

inline Section take_section(std::string_view& body) {
  const auto header = load<SectionHeader>(body);
  body.remove_prefix(sizeof header);
  if (header.size >= body.size() || padded(header.size) > body.size() ||
      body[header.size] != '\0') {
    throw BundleError("the device code is damaged");
  }
  const std::string_view bytes = body.substr(0, header.size);
  body.remove_prefix(padded(header.size));
  return {
      header.kind,    header.architecture,  (header.flags & kRelocatable) != 0, bytes, header.reach,
      header.purpose, header.register_limit};
}

}  // namespace bundle_format

inline std::string write_bundle(const std::vector<Section>& sections) {
  using namespace bundle_format;
  std::string body;
  std::uint32_t count = 0;
  for (const Section& section : sections) {
    append_section(body, section);
    ++count;
    if (section.kind != SectionKind::kPtx) continue;
    append_section(body, {.kind = SectionKind::kSideTable,
                          .architecture = section.architecture,
                          .bytes = section.side_table.value_or("")});
    ++count;
  }
  const Header header{load<std::uint64_t>(kBundleMagic), kBundleVersion, count,
                      sizeof(Header) + body.size()};
  return std::string(bytes_of(header)) + body;
}

inline bool is_bundle(const void* image) { return bundle_format::starts_with(image, kBundleMagic); }

/// Throws if `image` is an ELF file (a cubin) or a fat binary, which anywarp does not read.
inline void reject_foreign_image(const void* image) {
  using bundle_format::starts_with;
  if (starts_with(image, "\177ELF") || starts_with(image, "\x50\xED\x55\xBA")) {
    throw BundleError(
        "the device code is a cubin or fat binary from NVIDIA's compiler; "
        "rebuild it from source with anywarp-cc");
  }
}

/// The sections point into `bytes`.
inline std::vector<Section> read_bundle(std::string_view bytes) {
  using namespace bundle_format;
  const auto header = load<Header>(bytes);
  reject_foreign_image(bytes.data());
  if (!bytes.starts_with(kBundleMagic)) {
    throw BundleError("the device code was not made by anywarp-cc; rebuild it from source");
  }
  if (header.version > kBundleVersion) {
    throw BundleError("the device code has format " + std::to_string(header.version) +
                      ", and this anywarp reads up to " + std::to_string(kBundleVersion) +
                      "; upgrade anywarp or rebuild the program");
  }
  if (header.size < sizeof header || header.size > bytes.size()) {
    throw BundleError("the device code is cut short");
  }
  bytes = bytes.substr(sizeof header, header.size - sizeof header);
  std::vector<Section> sections;
  for (std::uint32_t i = 0; i < header.section_count; ++i) {
    Section& section = sections.emplace_back(take_section(bytes));
    if (section.kind != SectionKind::kPtx || header.version < kFirstVersionWithSideTables) continue;
    const Section table = take_section(bytes);
    if (table.kind != SectionKind::kSideTable || ++i == header.section_count) {
      throw BundleError("the device code is damaged");
    }
    section.side_table = table.bytes;
  }
  return sections;
}

/// For a bundle inside a program, where only its header tells its size.
inline std::vector<Section> read_embedded_bundle(const void* image) {
  using bundle_format::Header;
  reject_foreign_image(image);
  if (!is_bundle(image)) {
    throw BundleError("the device code was not made by anywarp-cc; rebuild it from source");
  }
  const auto* bytes = static_cast<const char*>(image);
  return read_bundle({bytes, bundle_format::load<Header>({bytes, sizeof(Header)}).size});
}

}  // namespace anywarp::abi
