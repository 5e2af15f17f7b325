// The cheapest fare from the start to each airport.
#include <edgemill/program.h>

using namespace edgemill;

// Value: the best fare so far. Message: a fare that gets here. Response: the best fare.
struct Cheapest : Program<std::optional<double>, double, double> {
  void init(Context& context, const Request& /*request*/) const { offer(context, 0); }

  void compute(Context& context, Vertex /*vertex*/, Messages fares) const { offer(context, fares[0]); }

  double combine(double a, double b) const { return std::min(a, b); }

  void finish(Context& context, Vertex /*vertex*/) const { context.take_response(*context.value()); }

  static void offer(Context& context, double fare) {
    if (context.value() && *context.value() <= fare) return;
    context.value() = fare;
    for (const Edge& flight : context.edges(Direction::out, "flight")) {
      context.send(flight.other, fare + context.graph().get<double>(flight, "fare").value());
    }
  }
};

EDGEMILL_EXPORT_PROGRAM(Cheapest)
