// The program's own objects, which graphs keep alive by counting references.
#include "driver/graph/graph.h"

namespace anywarp::driver {

struct UserObject {
  UserObject(cpu::Scheduler& scheduler, CUhostFn destroy, void* data, std::uint64_t references)
      : scheduler(scheduler), destroy(destroy), data(data), references(references) {}
  UserObject(const UserObject&) = delete;
  UserObject& operator=(const UserObject&) = delete;
  ~UserObject() {
    guarded([&] {
      call_after(scheduler, nullptr, [destroy = destroy, data = data] { destroy(data); });
    });
  }

  cpu::Scheduler& scheduler;
  CUhostFn destroy;
  void* data;
  std::uint64_t references;  ///< the program's own
  std::shared_ptr<UserObject> while_referenced;
};

namespace {

std::map<CUuserObject, std::weak_ptr<UserObject>>& user_objects() {
  static auto& all = *new std::map<CUuserObject, std::weak_ptr<UserObject>>;
  return all;
}

std::shared_ptr<UserObject> user_object_of(CUuserObject handle, unsigned count) {
  const auto found = user_objects().find(handle);
  require(found != user_objects().end() && count > 0 && count <= INT32_MAX);
  std::shared_ptr<UserObject> object = found->second.lock();
  require(object != nullptr);
  return object;
}

void release(UserObject& object, unsigned count) {
  require(count <= object.references);
  object.references -= count;
  if (object.references == 0) object.while_referenced = nullptr;
}

}  // namespace

extern "C" {

CUresult cuUserObjectCreate(CUuserObject* handle, void* data, CUhostFn destroy, unsigned references,
                            unsigned flags) {
  return with_graphs([&](Context& context) {
    require(handle != nullptr && destroy != nullptr && references > 0 && references <= INT32_MAX &&
            flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    // Whenever the table has doubled, so that this costs little.
    static std::size_t sweep_at = 0;
    if (user_objects().size() >= sweep_at) {
      std::erase_if(user_objects(), [](const auto& entry) { return entry.second.expired(); });
      sweep_at = 2 * user_objects().size() + 1;
    }
    const auto object = std::make_shared<UserObject>(context.scheduler, destroy, data, references);
    object->while_referenced = object;
    *handle = reinterpret_cast<CUuserObject>(object.get());
    user_objects()[*handle] = object;
  });
}

CUresult cuUserObjectRetain(CUuserObject handle, unsigned count) {
  return with_graphs([&](Context& /*context*/) {
    const std::shared_ptr<UserObject> object = user_object_of(handle, count);
    object->references += count;
    object->while_referenced = object;
  });
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count) {
  return with_graphs([&](Context& /*context*/) { release(*user_object_of(handle, count), count); });
}

CUresult cuGraphRetainUserObject(CUgraph handle, CUuserObject retained, unsigned count,
                                 unsigned flags) {
  return with_graphs([&](Context& /*context*/) {
    require(flags <= CU_GRAPH_USER_OBJECT_MOVE);
    Graph& graph = graph_of(handle);
    const std::shared_ptr<UserObject> object = user_object_of(retained, count);
    if (flags == CU_GRAPH_USER_OBJECT_MOVE) release(*object, count);
    graph.user_objects[object] += count;
  });
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  return with_graphs([&](Context& /*context*/) {
    auto& held = graph_of(graph).user_objects;
    const auto found = held.find(user_object_of(object, count));
    require(found != held.end() && found->second >= count);
    found->second -= count;
    if (found->second == 0) held.erase(found);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
