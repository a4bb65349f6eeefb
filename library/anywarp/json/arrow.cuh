// Hands a column to any library that speaks the Arrow C data interface.
#pragma once

#include <memory>

#include "column.cuh"

// The interface fixes these, and the guard by which its users avoid declaring them twice.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};
#endif

namespace anywarp::json {
namespace detail {

/// What one level of a schema or an array owns. A consumer may move its child out.
template <class Arrow>
struct arrow_level {
  arrow_level() = default;
  arrow_level(const arrow_level&) = delete;
  arrow_level& operator=(const arrow_level&) = delete;
  ~arrow_level() {
    if (child.release != nullptr) child.release(&child);
  }

  template <class T>
  void add(const buffer<T>& from) {
    // Never null, and aligned for any element.
    copies.emplace_back(from.size() * sizeof(T) / sizeof(int64_t) + 1);
    copy_async(reinterpret_cast<T*>(copies.back().data()), from.data(), from.size(), nullptr);
    wait_for(nullptr);
    buffers.push_back(copies.back().data());
  }
  void add(const ragged<char>& strings) {
    add(strings.offsets());
    add(strings.values());
  }

  static void release(Arrow* exported) {
    delete static_cast<arrow_level*>(exported->private_data);
    exported->release = nullptr;
  }

  Arrow child{};
  Arrow* children[1] = {&child};
  std::vector<std::vector<int64_t>> copies;
  std::vector<const void*> buffers;
};

template <class T>
void export_level(const column<T>& from, std::size_t depth, ArrowSchema* schema,
                  ArrowArray* array) {
  auto type = std::make_unique<arrow_level<ArrowSchema>>();
  auto data = std::make_unique<arrow_level<ArrowArray>>();
  const bool is_list = depth < from.lists.size();
  if (is_list) {
    data->add(from.lists[depth].validity);
    data->add(from.lists[depth].offsets);
    export_level(from, depth + 1, &type->child, &data->child);
  } else {
    data->add(from.validity);
    data->add(from.values);
  }
  constexpr int64_t kNotCounted = -1;
  *schema = {};
  schema->format = is_list ? "+L" : column_type<T>::kArrowFormat;
  schema->name = depth == 0 ? "" : "item";
  schema->flags = ARROW_FLAG_NULLABLE;
  schema->children = type->children;
  schema->release = arrow_level<ArrowSchema>::release;
  schema->private_data = type.release();
  *array = {};
  array->length = is_list ? from.lists[depth].size() : from.value_count;
  array->null_count = kNotCounted;
  array->n_buffers = static_cast<int64_t>(data->buffers.size());
  array->n_children = schema->n_children = is_list ? 1 : 0;
  array->buffers = data->buffers.data();
  array->children = data->children;
  array->release = arrow_level<ArrowArray>::release;
  array->private_data = data.release();
}

}  // namespace detail

/// Copies the column to the host. Lists and strings are Arrow's large ones, with 64-bit offsets.
template <class T>
void export_arrow(const column<T>& from, ArrowSchema* schema, ArrowArray* array) {
  detail::export_level(from, 0, schema, array);
}

}  // namespace anywarp::json
