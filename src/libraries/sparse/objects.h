// The objects behind descriptors, with the statuses that all of cuSPARSE's share.
#pragma once

#include <mutex>

#include "libraries/common/handles.h"
#include "libraries/sparse/handle.h"

namespace anywarp::sparse {

template <class Tag, class Object>
class Objects {
 public:
  static void create(Tag** result, Object object = {}) {
    require(result != nullptr);
    *result = Table::add(std::make_unique<Object>(std::move(object)));
  }
  static Object& find(const Tag* handle) {
    return Table::find(const_cast<Tag*>(handle), CUSPARSE_STATUS_INVALID_VALUE);
  }
  static void destroy(const Tag* handle) {
    if (handle != nullptr) Table::remove(const_cast<Tag*>(handle), CUSPARSE_STATUS_INVALID_VALUE);
  }

 private:
  using Table = libraries::Handles<Tag*, Object>;
};

/// What one body leaves for later ones. Its copies all share that, and any stream may use them.
template <class T>
class Kept {
 public:
  [[nodiscard]] std::shared_ptr<const T> get() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->value;
  }
  void set(T value) const {
    std::shared_ptr<const T> fresh = std::make_shared<T>(std::move(value));
    const std::scoped_lock lock(state_->mutex);
    state_->value.swap(fresh);
  }

 private:
  struct State {
    std::mutex mutex;
    std::shared_ptr<const T> value;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace anywarp::sparse
