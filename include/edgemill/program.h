// Vertex-centric programs; docs/traversals.md is the guide.
#pragma once

#include <memory>
#include <span>
#include <variant>

#include "edgemill/detail/engine.h"
#include "edgemill/version.h"

namespace edgemill {

// For a type that a program does not need.
using Nothing = std::monostate;

// Derive from this, and write any of these hooks, which are called in this order. The const ones run on many
// threads at once.
//
//   void open(Context&);                                 once
//   void evolve(Context&, Vertex, const Window&) const;  for each vertex that a window touched
//   void init(Context&, const Request&) const;           for each request
//   void compute(Context&, Vertex, Messages) const;      for each vertex that was sent messages
//   void after_iteration(Context&);                      after each iteration
//   void finish(Context&, Vertex) const;                 for each vertex that ran, once no messages are left
//   void finish(Context&, Vertex, GraphEdits&) const;    the same, in a program that has evolve()
//   void finish(Context&);                               after those
//   void close();                                        once
//
//   Message combine(const Message&, const Message&) const;            compute() then gets one message
//   Aggregate aggregate(const Aggregate&, const Aggregate&) const;    for Context::aggregate()
//   static constexpr std::array columns = {"a", "b"};                 names a response's columns
//
// The types must be copyable and have a default. Every vertex has its own Value, at first the default.
template <class V, class M, class R, class A = Nothing>
struct Program {
  using Value = V;
  using Message = M;
  using Response = R;
  using Aggregate = A;
  using Context = edgemill::Context<V, M, R, A>;
  using Messages = std::span<const M>;
};

// Runs a program. on_response(const GraphView&, Vertex, const Response&) is called from one thread at a time.
template <class P>
void traverse(P&& program, const Graph& graph, const RunOptions& options,
              detail::ResponseCallback<std::remove_cvref_t<P>> on_response) {
  using Plain = std::remove_cvref_t<P>;
  detail::Engine<Plain> engine(std::shared_ptr<Plain>(std::shared_ptr<void>(), &program),
                               std::move(on_response));
  detail::drive(engine, graph, options);
}

// For run(), which gives the responses as a table, or for a job's standing traversals. One run at a time.
template <class P>
std::shared_ptr<Traversal> make_traversal(P program, detail::ResponseCallback<P> on_response = {}) {
  return std::make_shared<detail::Engine<P>>(std::make_shared<P>(std::move(program)), std::move(on_response));
}

}  // namespace edgemill

// Put this once in a shared library, for `edgemill run ./mine.so GRAPH`.
#define EDGEMILL_EXPORT_PROGRAM(Type)                                                                        \
  static_assert(edgemill::detail::Tabular<Type::Response>, "its responses must fit the columns of a table"); \
  extern "C" [[gnu::visibility("default")]] int edgemill_program_interface() {                               \
    return edgemill::program_interface;                                                                      \
  }                                                                                                          \
  extern "C" [[gnu::visibility("default")]] void edgemill_make_program(                                      \
      std::shared_ptr<edgemill::Traversal>* made) {                                                          \
    *made = edgemill::make_traversal(Type());                                                                \
  }
