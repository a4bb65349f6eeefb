// Brackets and trees against plain loops with a stack.
#include <anywarp/tree.cuh>
#include <numeric>

#include "expect.cuh"

using anywarp::bracket_balance;
using anywarp::invalid_input;
using anywarp::tree;

struct Links {
  explicit Links(const std::string& text)
      : parent(text.size()), partner(text.size(), -1), depth(text.size()) {
    const anywarp::text_brackets classify;
    std::vector<int> stack;
    for (int i = 0; i < static_cast<int>(text.size()); ++i) {
      if (classify(text[i]) < 0) {
        if (balance.balanced() && stack.empty()) balance = {bracket_balance::stray_closer, i};
        if (!stack.empty()) {
          if (balance.balanced() && classify(text[stack.back()]) != -classify(text[i])) {
            balance = {bracket_balance::wrong_closer, i};
          }
          partner[partner[i] = stack.back()] = i;
          stack.pop_back();
        }
      }
      parent[i] = stack.empty() ? -1 : stack.back();
      depth[i] = static_cast<int>(stack.size());
      if (classify(text[i]) > 0) stack.push_back(i);
    }
    if (balance.balanced() && !stack.empty()) balance = {bracket_balance::never_closed, stack[0]};
  }

  std::vector<int> parent, partner, depth;
  bracket_balance balance;
};

buffer<char> upload(const std::string& text) {
  return buffer<char>(std::vector<char>(text.begin(), text.end()));
}

void check_brackets(const std::string& text) {
  const auto input = upload(text);
  const buffer<int> parent(input.size()), partner(input.size()), depth(input.size());
  const bracket_balance balance = anywarp::match_brackets(
      input.begin(), input.end(),
      anywarp::bracket_links<int>{parent.data(), partner.data(), depth.data()});
  const Links wanted(text);
  EXPECT_EQ(balance.message(), wanted.balance.message());
  EXPECT_TRUE(same(parent.to_host(), wanted.parent));
  EXPECT_TRUE(same(partner.to_host(), wanted.partner));
  EXPECT_TRUE(same(depth.to_host(), wanted.depth));
}

/// Balanced, from runs of openers, closers and letters that are up to `longest` long.
std::string random_brackets(std::size_t size, int longest, std::mt19937& random) {
  std::string text;
  std::string closers;
  while (text.size() < size) {
    const unsigned what = random() % 5;
    for (unsigned run = 1 + random() % longest; run > 0; --run) {
      if (what < 2) {
        const unsigned kind = random() % 3;
        text += "([{"[kind];
        closers += ")]}"[kind];
      } else if (what == 4) {
        text += 'x';
      } else if (!closers.empty()) {
        text += closers.back();
        closers.pop_back();
      }
    }
  }
  return text.append(closers.rbegin(), closers.rend());
}

void check_random_brackets(std::size_t size) {
  std::mt19937 random(size);
  for (const int longest : {1, 5, 70, 9000}) {
    SCOPED_TRACE(longest);
    std::string text = random_brackets(size, longest, random);
    check_brackets(text);
    check_brackets(text.substr(0, random() % text.size()));
    check_brackets(text.substr(random() % text.size()));
    text[random() % text.size()] = ']';
    check_brackets(text);
  }
}

TEST(Brackets, Small) {
  for (const char* text : {"", "x", "(", ")", "()", ")(", "(]", "a(b[c]{})d", "(()", "\xa8\xdb"}) {
    check_brackets(text);
  }
  for (const int size : {31, 32, 33, 8191, 8192, 8193}) {
    check_brackets(std::string(size, '(') + std::string(size, ')'));
    check_brackets(std::string(size, ')') + std::string(size, '(') + "x");
  }
}

TEST(Brackets, OnlySixCharactersCount) {
  for (int code = -128; code < 128; ++code) {
    const std::size_t place = std::string("([{)]}").find(static_cast<char>(code));
    const int kind = place == std::string::npos ? 0 : place < 3 ? place + 1 : 2 - place;
    EXPECT_EQ(anywarp::text_brackets{}(static_cast<char>(code)), kind);
  }
}

TEST(Brackets, Random) { check_random_brackets(20000); }
TEST(Brackets, LargeRandom) { check_random_brackets(2500000); }

TEST(Brackets, LargeStackFromManyTiles) {
  std::string text;
  for (int tile = 0; tile < 600; ++tile) text += "[" + std::string(8000, 'x');
  check_brackets(text + std::string(600, ']'));
}

/// A forest and what plain loops make of it.
struct Forest {
  explicit Forest(const std::vector<int>& parent_array)
      : parents(parent_array),
        children(parents.size()),
        depths(parents.size()),
        sizes(parents.size(), 1) {
    std::vector<int> stack;
    for (int node = 0; node < static_cast<int>(parents.size()); ++node) {
      (parents[node] < 0 ? stack : children[parents[node]]).push_back(node);
    }
    roots = static_cast<int>(stack.size());
    while (!stack.empty()) {
      top_down.push_back(stack.back());
      stack.pop_back();
      for (const int child : children[top_down.back()]) {
        depths[child] = depths[top_down.back()] + 1;
        stack.push_back(child);
      }
    }
    for (auto node = top_down.rbegin(); node != top_down.rend(); ++node) {
      if (parents[*node] >= 0) sizes[parents[*node]] += sizes[*node];
    }
  }

  std::vector<int> parents;
  std::vector<std::vector<int>> children;
  std::vector<int> depths, sizes, top_down;
  int roots;
};

/// A node's result is its shift plus its scale times the sum of its children's results.
void check_evaluation(const tree& built, const Forest& forest, const std::vector<Affine>& values,
                      const Affine* node_values) {
  std::vector<unsigned> wanted(values.size());
  for (auto node = forest.top_down.rbegin(); node != forest.top_down.rend(); ++node) {
    unsigned sum = 0;
    for (const int child : forest.children[*node]) sum += wanted[child];
    wanted[*node] = values[*node].scale * sum + values[*node].shift;
  }
  const auto nodes = built.view();
  const buffer<unsigned> folded(built.size()), contracted(built.size());
  unsigned* out = folded.data();
  anywarp::fold_up(built, out, [=] __device__(int node) -> unsigned {
    unsigned sum = 0;
    for (const int child : nodes.children(node)) sum += out[child];
    return node_values[node].scale * sum + node_values[node].shift;
  });
  EXPECT_TRUE(same(folded.to_host(), wanted));
  out = contracted.data();
  anywarp::contract<Affine>(
      built, out,
      [=] __device__(int node, int open) -> Affine {
        unsigned sum = 0;
        for (const int child : nodes.children(node)) sum += child == open ? 0 : out[child];
        return Then{}({open < 0 ? 0U : 1U, sum}, node_values[node]);
      },
      Then{}, [] __device__(Affine constant) -> unsigned { return constant.shift; });
  EXPECT_TRUE(same(contracted.to_host(), wanted));
}

void check_tree(const tree& built, const std::vector<int>& parents, std::mt19937& random) {
  const Forest forest(parents);
  EXPECT_TRUE(same(built.parents().to_host(), parents));
  EXPECT_TRUE(same(built.depths().to_host(), forest.depths));
  EXPECT_TRUE(same(built.subtree_sizes().to_host(), forest.sizes));
  EXPECT_TRUE(same(anywarp::collect(built.children()).to_host(), forest.children));
  EXPECT_EQ(built.root_count(), forest.roots);

  const std::vector<Affine> values = random_affines(built.size(), random);
  std::vector<Affine> paths = values;
  std::vector<Affine> subtrees = values;
  for (const int node : forest.top_down) {
    if (parents[node] >= 0) paths[node] = Then{}(paths[parents[node]], values[node]);
  }
  for (auto node = forest.top_down.rbegin(); node != forest.top_down.rend(); ++node) {
    for (const int child : forest.children[*node]) {
      subtrees[*node] = Then{}(subtrees[*node], subtrees[child]);
    }
  }
  const buffer<Affine> in(values), out(built.size());
  anywarp::scan_down(built, in.data(), out.data(), Then{});
  EXPECT_TRUE(same(out.to_host(), paths));
  check_evaluation(built, forest, values, in.data());
  anywarp::reduce_subtrees(built, in.data(), in.data(), Then{});
  EXPECT_TRUE(same(in.to_host(), subtrees));
}

tree from_parents(const std::vector<int>& parents) {
  const buffer<int> on_device(parents);
  return tree::from_parents(on_device.begin(), on_device.end());
}

void check_random_trees(int size) {
  std::mt19937 random(size);
  // A chain, a star, lone roots, a binary tree, a bush, a vine and a forest of vines.
  for (int shape = 0; shape < 7; ++shape) {
    SCOPED_TRACE("shape " + std::to_string(shape) + ", size " + std::to_string(size));
    std::vector<int> names(size);
    std::iota(names.begin(), names.end(), 0);
    std::shuffle(names.begin(), names.end(), random);
    std::vector<int> parents(size, -1);
    for (int node = 1; node < size; ++node) {
      const int near = node - 1 - static_cast<int>(random() % 4);
      const int choices[] = {node - 1,
                             0,
                             -1,
                             (node - 1) / 2,
                             static_cast<int>(random() % node),
                             near,
                             random() % 500 == 0 ? -1 : near};
      if (choices[shape] >= 0) parents[names[node]] = names[choices[shape]];
    }
    check_tree(from_parents(parents), parents, random);
  }
}

TEST(Tree, FromParents) {
  for (const int size : {0, 1, 2, 17, 700}) check_random_trees(size);
}
TEST(Tree, LargeFromParents) { check_random_trees(150000); }

TEST(Tree, FromBrackets) {
  std::mt19937 random(3);
  for (const int longest : {1, 300}) {
    const std::string text = random_brackets(9000, longest, random);
    const Links links(text);
    std::vector<int> node_at(text.size()), parents;
    std::vector<int64_t> positions;
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (anywarp::text_brackets{}(text[i]) < 0) continue;
      node_at[i] = static_cast<int>(parents.size());
      parents.push_back(links.parent[i] < 0 ? -1 : node_at[links.parent[i]]);
      positions.push_back(static_cast<int64_t>(i));
    }
    const auto input = upload(text);
    const tree built = tree::from_brackets(input.begin(), input.end());
    EXPECT_TRUE(same(built.positions().to_host(), positions));
    check_tree(built, parents, random);
  }
}

TEST(Tree, BadInputIsNamed) {
  const auto parents = [](const std::vector<int>& array) { return [=] { from_parents(array); }; };
  EXPECT_TRUE(throws<invalid_input>("parent of node 1 is neither", parents({-1, 2})));
  EXPECT_TRUE(throws<invalid_input>("parent of node 0 is neither", parents({-2})));
  EXPECT_TRUE(throws<invalid_input>("cycle: node 0", parents({0})));
  EXPECT_TRUE(throws<invalid_input>("cycle: node 2", parents({-1, 0, 4, 4, 3})));
  std::vector<int> ring(3000);
  std::iota(ring.begin(), ring.end(), 1);
  ring[0] = -1;
  ring.back() = 1;
  EXPECT_TRUE(throws<invalid_input>("cycle: node 1", parents(ring)));
  const auto input = upload("(x[x)");
  EXPECT_TRUE(throws<invalid_input>("position 4 closes one of another kind",
                                    [&] { tree::from_brackets(input.begin(), input.end()); }));
}
