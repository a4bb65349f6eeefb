// The state of one kernel that is being written, and every kind of thing that can go into it.
//
// Results are defined because each value and each place in the code has a *level*: the threads
// that are sure to agree on it. A variable takes only values of its level, at places of its level.
// Barriers stand at block level, collectives where a mask of members is known, and each store has
// an area to itself, in which no two threads share an element.
#pragma once

#include "scribe.h"

namespace anywarp::random {

enum Level : std::uint8_t { kBlock, kWarp, kTile, kThread };
enum class Space : std::uint8_t { kGlobal, kShared };

struct Variable {
  Text name;
  Type type;
  Level level;
};

/// A signed 32-bit register, and bounds on its value.
struct Index {
  Text name;
  int low = 0, high = 0;
  Level level = kThread;
};

/// A label that code may jump to, leaving what it is in.
struct Escape {
  Text label;
  Level level;  ///< of the conditions that may decide to
};

struct Place {
  Level level = kBlock;
  Text members = "0xffffffff";  ///< the lanes that are sure to come here too; empty if unknown
  Level members_agree = kWarp;  ///< the values that they share
  bool is_ballot = false;       ///< the members are not whole tiles
  unsigned depth = 0;
  std::vector<Escape> escapes;
  std::vector<Index> counters;
};

struct Pointer {
  Text space;  ///< such as ".shared"; empty if generic
  Text address;
};

/// What one instruction loads or stores.
struct Element {
  int bytes = 4, count = 1;

  [[nodiscard]] int size() const { return bytes * count; }
};

class Writer : Scribe {
 public:
  explicit Writer(std::uint64_t seed);
  std::string module();

 private:
  using Statement = void (Writer::*)(const Place&);
  struct Kind {
    Statement write;
    int weight;
    Level level = kThread;  ///< the most divergent place where it may stand
    bool needs_members = false;
    bool nests = false;
  };
  /// The start of the output: words for atomics and locks. Shared memory starts with the same.
  static constexpr int kAtomicBytes = 256;

  // generator.cpp
  void copy(const Variable& to, const Text& from);
  void choose_block();
  void choose_kinds();
  void statements(const Place& place, int most = 3);
  void start_function(Level level);
  std::string finish_function(const Text& head);
  std::string device_function(int number);
  std::string kernel();
  void fold_variables();
  void write_result();
  [[nodiscard]] int threads() const { return block_[0] * block_[1] * block_[2]; }

  // values.cpp
  Text hidden(std::int64_t number);
  Index index_leaf(const Place& place, Level level);
  Index index(const Place& place, Level level, int depth = 2);
  Index index_below(const Place& place, Level level, int limit);
  Text read(const Variable& variable);
  Text value(const Place& place, Level level, int depth = 2);
  Text wide_value(const Place& place, Level level);
  Text condition(const Place& place, Level level);
  Text fold(const Text& doubleword);
  void update(const Variable& variable, const Text& with, const Text& guard = "");
  void keep(const Place& place, Level level, const Text& result);
  void mix(const Text& result);
  void assign(const Place& place);
  void observe(const Place& place);
  void divide(const Place& place);
  void carry(const Place& place);

  // control.cpp
  Level any_level();
  Place inside(const Place& place, Level level);
  void when(const Text& predicate, const std::function<void()>& then,
            const std::function<void()>& otherwise = {});
  void sometimes(const Place& place, const std::function<void()>& write);
  void branch(const Place& place);
  void loop(const Place& place);
  void loop_at(const Place& place, Level level, const std::function<void(const Place&)>& body);
  void barrier_loop(const Place& place);
  void tangle(const Place& place);
  void select_case(const Place& place);
  void escape(const Place& place);
  void exit_thread(const Place& place);
  void call(const Place& place);
  void emit_call(const Text& callee, const Text& depth, const Text& argument, const Text& pointer);

  // memory.cpp
  Element any_element();
  Space any_space() { return pick({Space::kGlobal, Space::kShared}); }
  Pointer area(Space space, int bytes);
  Pointer generic(const Pointer& pointer);
  Pointer element_at(const Pointer& start, const Index& index, int size);
  Index own_index();
  Pointer own_element(Space space, int size);
  Pointer local_element(const Place& place, int size);
  Text private_pointer(const Place& place);
  Text load(const Pointer& pointer, Element element);
  void store(const Pointer& pointer, Element element, const Text& data);
  void clear_shared();
  void read_input(const Place& place);
  void read_wrapping(const Place& place);
  void write_own(const Place& place);
  void use_local(const Place& place);
  void use_generic(const Place& place);
  void exchange(const Place& place);
  void stride_loop(const Place& place);

  // waits.cpp
  void sync_block();
  std::function<void(const Place&)> any_barrier(bool aligned);
  std::function<void(const Place&)> any_collective(const Place& place);
  std::function<void(const Place&)> any_shuffle(const Place& place);
  Pointer atomic_words(int offset);
  void barrier(const Place& place);
  void plain_barrier(const Place&) { sync_block(); }
  void named_barrier(const Place& place);
  void collective(const Place& place);
  void ballot_branch(const Place& place);
  void meet_apart(const Place& place);
  void atomic(const Place& place);
  void lock(const Place& place);
  void relay(const Place& place);

  bool is_tiled_;
  std::array<int, 3> block_{};
  int blocks_ = 1;
  int tile_ = 8;
  bool has_exits_ = false;
  std::vector<Kind> kinds_;
  std::vector<Level> levels_;     ///< to draw conditions from
  std::vector<Level> functions_;  ///< the places that each may be called from
  bool recursive_ = false;
  int output_bytes_ = kAtomicBytes;
  int shared_bytes_ = 0;

  // Of the function that is being written.
  int function_ = -1;  ///< -1 for the kernel
  int budget_ = 0;     ///< statements
  std::vector<Variable> variables_;
  int local_grain_ = 4;
  bool uses_local_ = false;
};

}  // namespace anywarp::random
