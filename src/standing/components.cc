// Repairs weak components, each named by its oldest vertex, after edges come and go.
//
// From the two ends of a removed edge, two searches take turns. If they meet, nothing has come apart; if one
// runs out, it has found a whole component, at about twice the cost of the smaller side. Searches that meet
// are joined and kept, so later ones soon run into ground that is already known. An added edge then spreads
// the lesser name of its two ends.
//
// S. Even and Y. Shiloach, "An on-line edge-deletion problem", J. ACM 28(1), 1981.
#include <deque>
#include <unordered_map>

#include "standing/vertex_state.h"

namespace edgemill::standing {
namespace {

using store::no_vertex;

class ComponentRepair : Repair {
 public:
  explicit ComponentRepair(const Repair& repair) : Repair(repair), links_(task.links(Direction::both)) {}

  bool run() {
    for (const VertexNumber vertex : delta.created_vertices) state.set(vertex, vertex);
    for (const traversal::EdgeChange& edge : delta.removed_edges) {
      if (edge.from != edge.to) examine(edge.from, edge.to);
    }
    // What is left of a component that has lost its oldest vertex needs a new name.
    for (const traversal::EdgeChange& edge : delta.removed_edges) {
      for (const VertexNumber end : {edge.from, edge.to}) {
        if (!is_in_whole(static_cast<VertexNumber>(state[end]))) continue;
        while (budget >= 0 && !search_of(end).is_whole()) step(search_of(end));
      }
    }
    if (budget < 0) return false;
    for (const Search& search : searches_) {
      if (search.joined != nullptr || !search.is_whole()) continue;
      const VertexNumber oldest = std::ranges::min(search.members);
      for (const VertexNumber vertex : search.members) state.set(vertex, oldest);
    }
    spread_names();
    return budget >= 0;
  }

 private:
  // A place in a vertex's edges.
  struct Bookmark {
    VertexNumber vertex;
    std::uint32_t part = 0;
    std::uint64_t passed = 0;
  };

  struct Search {
    std::vector<VertexNumber> members;
    std::deque<Bookmark> open;
    Search* joined = nullptr;
    // For a whole component: a vertex outside it that it used to be joined to. Any other such vertex must be
    // examined against that one, as the two may have been joined only through this component.
    VertexNumber stand_in = no_vertex;

    bool is_whole() const { return open.empty(); }
  };

  static Search& root(Search* search) {
    while (search->joined != nullptr) search = search->joined;
    return *search;
  }

  Search& search_of(VertexNumber vertex) {
    Search*& owner = owners_[vertex];
    if (owner == nullptr) owner = &searches_.emplace_back(Search{{vertex}, {{vertex}}});
    return root(owner);
  }

  bool is_in_whole(VertexNumber vertex) const {
    const auto found = owners_.find(vertex);
    return found != owners_.end() && root(found->second).is_whole();
  }

  static void join(Search& a, Search& b) {
    Search& larger = a.members.size() >= b.members.size() ? a : b;
    Search& smaller = &larger == &a ? b : a;
    larger.members.insert(larger.members.end(), smaller.members.begin(), smaller.members.end());
    larger.open.insert(larger.open.end(), smaller.open.begin(), smaller.open.end());
    smaller = {.joined = &larger};
  }

  // Follows a few edges, so that a hub does not hold the others up.
  void step(Search& search) {
    constexpr std::uint64_t edges_per_step = 8;
    constexpr std::int64_t cost_per_edge = 2;
    Bookmark at = search.open.front();
    search.open.pop_front();
    traversal::Positions rest;
    for (; at.part < links_.parts().size(); ++at.part, at.passed = 0) {
      rest = links_.parts()[at.part].positions(at.vertex);
      rest.begin += at.passed;
      if (rest.begin < rest.end) break;
    }
    if (rest.begin >= rest.end) return;
    rest.end = std::min(rest.end, rest.begin + edges_per_step);
    at.passed += rest.end - rest.begin;
    search.open.push_back(at);
    links_.parts()[at.part].any_of(rest, [&](VertexNumber other, EdgeNumber, std::uint64_t) {
      budget -= cost_per_edge;
      Search& own = root(&search);
      if (const auto [owner, is_new] = owners_.try_emplace(other, &own); is_new) {
        own.members.push_back(other);
        own.open.push_back({other});
      } else if (Search& met = root(owner->second); &met != &own) {
        join(own, met);
      }
      return false;
    });
  }

  void examine(VertexNumber a, VertexNumber b) {
    for (; budget >= 0; std::swap(a, b)) {
      for (VertexNumber* end : {&a, &b}) {
        while (search_of(*end).stand_in != no_vertex) *end = search_of(*end).stand_in;
      }
      Search& search = search_of(a);
      if (&search == &search_of(b)) return;
      if (!search.is_whole()) step(search);
      if (search.joined == nullptr && search.is_whole()) return void(search.stand_in = b);
    }
  }

  void spread_names() {
    std::vector<std::pair<double, VertexNumber>> offers;
    for (const traversal::EdgeChange& edge : delta.added_edges) {
      if (state[edge.from] < state[edge.to]) offers.emplace_back(state[edge.from], edge.to);
      if (state[edge.to] < state[edge.from]) offers.emplace_back(state[edge.to], edge.from);
    }
    // Least first, so that no vertex is renamed twice.
    std::ranges::sort(offers);
    std::vector<VertexNumber> renamed;
    for (const auto& [name, start] : offers) {
      const auto offer = [&](VertexNumber vertex, EdgeNumber) {
        --budget;
        if (state[vertex] <= name) return;
        state.set(vertex, name);
        renamed.push_back(vertex);
      };
      for (offer(start, 0); !renamed.empty() && budget >= 0;) {
        const VertexNumber vertex = renamed.back();
        renamed.pop_back();
        links_.for_each(vertex, offer);
      }
    }
  }

  traversal::Links links_;
  std::deque<Search> searches_;
  std::unordered_map<VertexNumber, Search*> owners_;
};

}  // namespace

bool repair_components(Repair repair) { return ComponentRepair(repair).run(); }

}  // namespace edgemill::standing
