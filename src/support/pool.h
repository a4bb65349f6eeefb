// Objects that are dear to make, and so are used again.
#pragma once

#include <list>
#include <utility>
#include <vector>

namespace anywarp::support {

/// It owns the objects, which never move. It has no lock.
template <class T>
class Pool {
 public:
  /// A spare object as its last user left it, or else a new one that is made from the arguments.
  template <class... Arguments>
  T& take(Arguments&&... arguments) {
    if (spares_.empty()) return all_.emplace_back(std::forward<Arguments>(arguments)...);
    T& spare = *spares_.back();
    spares_.pop_back();
    return spare;
  }

  void give_back(T& object) { spares_.push_back(&object); }

  /// Those in use and the spare ones.
  std::list<T>& all() { return all_; }

 private:
  std::list<T> all_;
  std::vector<T*> spares_;
};

}  // namespace anywarp::support
