// Linux: protection keys, which only x86 has among the tested CPUs.
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/os.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace anywarp::os {
namespace {

#ifdef __x86_64__
// A thread's rights have two bits for each key, either of which forbids something.
[[gnu::target("pku")]] std::uint32_t rights() { return _rdpkru_u32(); }
[[gnu::target("pku")]] void set_rights(std::uint32_t bits) { _wrpkru(bits); }
#else
std::uint32_t rights() { return 0; }
void set_rights(std::uint32_t /*bits*/) {}
#endif

}  // namespace

Key Key::allocate() {
  Key key;
#ifdef __x86_64__
  key.number_ = std::max(pkey_alloc(0, PKEY_DISABLE_ACCESS), 0);
#endif
  return key;
}

void Key::protect(std::byte* start, std::size_t bytes, bool readable, bool writable) const {
  const int protection = (readable ? PROT_READ : 0) | (writable ? PROT_WRITE : 0);
  // Key 0 is that of ordinary pages, and a system with no keys refuses even that one.
  if (pkey_mprotect(start, bytes, protection, number_) != 0 &&
      (exists() || mprotect(start, bytes, protection) != 0))
    throw std::system_error(errno, std::generic_category(), "cannot protect memory");
}

OpenKeys::OpenKeys(KeySet keys) : keys_(keys) {
  if (keys_ == 0) return;
  saved_ = rights();
  set_rights(saved_ & ~keys_);
}

OpenKeys::~OpenKeys() {
  if (keys_ != 0) set_rights(saved_);
}

}  // namespace anywarp::os
