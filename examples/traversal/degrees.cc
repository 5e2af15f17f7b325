// Builds a graph in memory and prints each vertex's in-degree.
#include <iostream>

#include <edgemill/load.h>
#include <edgemill/program.h>

using namespace edgemill;

struct InDegree : Program<Nothing, Nothing, std::int64_t> {
  void init(Context& context, const Request& /*request*/) const {
    context.take_response(context.edges(Direction::in).count());
  }
};

int main() try {
  GraphEdits roads;
  roads.put_edge("road", {"town", "Oslo"}, {"town", "Bergen"}, {{"km", 463}});
  roads.put_edge("road", {"town", "Voss"}, {"town", "Bergen"}, {{"km", 102}});
  traverse(InDegree(), load_in_memory(roads), {},
           [](const GraphView& graph, Vertex town, std::int64_t degree) {
             std::cout << graph.id(town) << ' ' << degree << '\n';
           });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
