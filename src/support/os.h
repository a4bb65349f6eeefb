// What the runtime and the CPU device need of the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace anywarp::os {

// What the process may use (os_resources.cpp)

/// The cores that this process may use, under its affinity mask and its cgroup's quota.
unsigned usable_cores();
/// The machine's memory, or the cgroup's limit if that is less.
std::size_t total_memory();
/// What could be touched now, without swapping and without passing the cgroup's limit.
std::size_t available_memory();
/// How much more may be mapped under `ulimit -v` and `ulimit -d`.
std::size_t address_room();
/// The processor's name as its maker writes it, or nothing.
std::string processor_name();
std::size_t level2_cache_bytes();

// Memory that only some threads may touch, and only at times (os_keys.cpp)

/// The union of keys' `set()`.
using KeySet = std::uint32_t;

/// Pages that have a key fault, also in system calls, except in a thread that has opened it. A new
/// thread starts with its parent's open keys, and a signal handler with none.
class Key {
 public:
  /// For good. It does not exist if the CPU or the system has no keys, or none left, and then
  /// protects nothing.
  static Key allocate();

  [[nodiscard]] bool exists() const { return number_ != 0; }
  [[nodiscard]] KeySet set() const { return exists() ? KeySet{3} << (2 * number_) : 0; }
  /// Gives whole pages this key, and these rights for those who open it. Throws std::system_error.
  void protect(std::byte* start, std::size_t bytes, bool readable = true,
               bool writable = true) const;

  bool operator==(const Key&) const = default;

 private:
  int number_ = 0;
};

/// Opens keys for the calling thread while it lives. It must enclose `guarded`, since a fault
/// leaves all keys closed.
class OpenKeys {
 public:
  explicit OpenKeys(KeySet keys);
  OpenKeys(const OpenKeys&) = delete;
  OpenKeys& operator=(const OpenKeys&) = delete;
  ~OpenKeys();

 private:
  KeySet keys_;
  std::uint32_t saved_ = 0;
};

// Memory, libraries and threads (os.cpp)

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

/// Hands out inaccessible addresses.
class AddressSource {
 public:
  virtual ~AddressSource() = default;
  /// Throws std::bad_alloc.
  virtual std::byte* take(std::size_t bytes) = 0;
  /// Drops the pages that have been put there.
  virtual void give(std::byte* start, std::size_t bytes) = 0;
};

/// Where a Mapping goes, and who may touch it. By default that is anywhere, and anyone.
struct Placement {
  AddressSource* addresses = nullptr;
  Key key;

  bool operator==(const Placement&) const = default;
};

/// Zeroed memory with inaccessible pages on both sides.
class Mapping {
 public:
  enum class Pages : bool { kNormal, kHuge };

  Mapping() = default;
  /// Throws std::bad_alloc.
  Mapping(std::size_t bytes, Pages pages, Placement placement = {});
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Placement placement() const { return placement_; }
  [[nodiscard]] Key key() const { return placement_.key; }

 private:
  void release();

  Placement placement_;
  std::byte* reserved_ = nullptr;
  std::size_t reserved_size_ = 0;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Lets other processes of the same user map a Mapping's pages, for as long as this lives.
class SharedPages {
 public:
  struct Name {
    std::int32_t process, descriptor;
    std::uint64_t file, bytes;
    auto operator<=>(const Name&) const = default;
  };

  /// Keeps the address and the contents. Nothing may write them meanwhile. Throws
  /// std::system_error.
  explicit SharedPages(const Mapping& mapping);
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;
  ~SharedPages();

  [[nodiscard]] const Name& name() const { return name_; }
  static bool is_own(const Name& name);
  /// Nothing if they are gone, or out of this process's reach.
  static std::optional<Mapping> open(const Name& name, Placement placement = {});

 private:
  Name name_{};
};

/// Gives the whole pages in the range back to the system. Their contents are lost.
void discard_pages(std::byte* start, std::size_t bytes);
/// How much of the range lies on pages that have been touched, and so take up memory.
std::size_t resident_bytes(const std::byte* start, std::size_t bytes);
/// Whether every page of the range belongs to the process.
bool is_mapped(const void* start, std::size_t bytes);

/// Loads a library for good. On failure gives null and says why.
void* load_library(const char* name, std::string& error);
/// The same for one whose start-up code is to see `setting`, as NAME=VALUE, in the environment.
void* load_library_with(const char* name, const char* setting, std::string& error);
void* find_symbol(void* library, const char* name);
/// In the library that holds `address`.
void* find_symbol_beside(const void* address, const char* name);
/// The same for all addresses in one executable or shared library.
const void* image_of(const void* address);
/// The names of the libraries and symbols that the image at `address` needs or offers, each ended
/// by a null character. Empty if no image is there.
std::string_view linked_names(const void* address);

/// Starts a thread that nobody joins, and that takes none of the program's asynchronous signals.
/// Throws std::system_error.
void start_thread(const char* name, std::size_t stack_bytes, std::function<void()> body);
/// How much deeper the calling thread's stack may grow; 0 if unknown.
std::size_t stack_room();
/// This takes no lock, so a signal handler may use it.
void write_to_stderr(std::string_view text);
void on_fork_in_child(void (*handler)());
/// Runs the handler when this process exits, but not when a forked child does.
void at_exit(void (*handler)());

/// One step of a busy wait.
inline void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Addresses and pages that are managed apart (os_pages.cpp). Failures throw std::system_error.

/// At `wanted`, if that is free. Throws std::bad_alloc.
std::byte* reserve_addresses(std::byte* wanted, std::size_t bytes, std::size_t alignment);
void free_addresses(std::byte* start, std::size_t bytes);
/// The addresses stay reserved.
void unmap_pages(std::byte* start, std::size_t bytes);

/// Memory with no address, which lasts while any process has it open or mapped.
class PageFile {
 public:
  static PageFile create(std::size_t bytes);
  /// The descriptor stays the caller's.
  static PageFile from_descriptor(int descriptor);
  PageFile(PageFile&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), size_(other.size_) {}
  ~PageFile();

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] int new_descriptor() const;
  /// At reserved addresses, with no access yet.
  void map(std::byte* start, std::size_t bytes) const;

 private:
  PageFile(int descriptor, std::size_t size) : descriptor_(descriptor), size_(size) {}

  int descriptor_;
  std::size_t size_;
};

// For the tools that watch a program (os_tools.cpp)

/// Zeroed memory of any size, whose pages cost nothing until they are touched.
class Reservation {
 public:
  /// Throws std::bad_alloc.
  explicit Reservation(std::size_t bytes);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] bool holds(const void* address) const {
    return address >= data_ && address < data_ + size_;
  }
  /// Gives whole pages back, and so zeroes them.
  static void discard(std::byte* start, std::size_t bytes);

 private:
  std::byte* data_ = nullptr;
  std::size_t size_;
};

/// Whether the process is an interpreter, whose stacks and frees are not the user's own.
bool runs_python();
/// Return addresses, innermost first. Empty in Python.
std::vector<const void*> call_stack();

struct CodePlace {
  std::string image;       ///< the path of an executable or library; empty if there is none
  std::size_t offset = 0;  ///< the address as that file has it
};
CodePlace locate_code(const void* address);

// Surviving faults (os_faults.cpp)

struct Fault {
  enum class Kind : unsigned char { kBadAddress, kBadInstruction, kLeft };
  Kind kind = Kind::kLeft;
  std::optional<const void*> address;
  const void* instruction = nullptr;
  /// Inside the call of the function that faulted, if that keeps a frame pointer. Otherwise it may
  /// be any address.
  const void* call = nullptr;
};

/// Puts our handlers in front of the program's, which still get every fault outside `guarded`.
/// Call it again whenever the program may have set a handler; it costs one system call.
void watch_faults();
/// The filter sees each bad access first. If it gives true, the access is tried again.
using FaultFilter = bool (*)(const void* address, const void* instruction, bool is_guarded);
void filter_faults(FaultFilter filter);
/// This hears of a bad access outside `guarded`, in the signal handler, before the program does.
void announce_faults(void (*announcer)(const void* address));
/// Lets the calling thread, which must never end, survive the overflow of its stack.
void use_signal_stack();
/// Whether the calling thread had fault signals unblocked when first asked.
bool thread_receives_faults();

/// Calls `body`. A fault ends it on the spot, with no unwinding.
std::optional<Fault> guarded(void (*body)(void*), void* argument);
template <class Body>
std::optional<Fault> guarded(Body body) {
  return guarded([](void* argument) { (*static_cast<Body*>(argument))(); }, &body);
}
/// Ends the innermost `guarded` body as a fault of kind kLeft.
[[noreturn]] void leave_guarded();

}  // namespace anywarp::os
