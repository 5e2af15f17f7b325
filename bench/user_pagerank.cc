// PageRank as a user would write it against the public API, to compare with the built-in one.
#include <edgemill/program.h>

using namespace edgemill;

// The aggregate is the rank of the vertices that have no out-edge.
struct PageRank : Program<Nothing, double, double, double> {
  static constexpr double damping = 0.85;
  static constexpr int rounds = 20;

  void init(Context& context, const Request& /*request*/) const { spread(context, 1 / count(context)); }

  void compute(Context& context, Vertex /*vertex*/, Messages shares) const {
    const double received =
        (shares.empty() ? 0 : shares[0]) + context.aggregated().value_or(0) / count(context);
    const double rank = (1 - damping) / count(context) + damping * received;
    context.iteration() > rounds ? context.take_response(rank) : spread(context, rank);
  }

  double combine(double a, double b) const { return a + b; }
  double aggregate(double a, double b) const { return a + b; }

  static double count(const Context& context) { return static_cast<double>(context.graph().vertex_count()); }

  static void spread(Context& context, double rank) {
    const auto degree = static_cast<double>(context.edges().count());
    degree == 0 ? context.aggregate(rank) : context.send_to_neighbours(rank / degree);
    context.keep_active();
  }
};

EDGEMILL_EXPORT_PROGRAM(PageRank)
