// A vertex program in Python, on the engine that runs those in C++. It holds the GIL, on one thread.
#include "edgemill/program.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <arrow/api.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "core/arrow_status.h"
#include "core/schema.h"
#include "native.h"

namespace edgemill::python {
namespace {

// The engine's own view ends with the run, and Python may keep a vertex for longer.
struct Shared {
  explicit Shared(const Graph& graph) : view(graph), info(graph.info()) {}

  template <class Element, class Label>
  nb::object get(const Element& element, const Label& label, const std::string& name) const {
    const auto value = [&]<class T>() { return nb::cast(view.get<T>(element, name)); };
    const PropertyInfo* property = find_named(label.properties, name);
    const std::string type = property != nullptr ? property->type : "";
    if (type == "bool") return value.template operator()<bool>();
    if (type.starts_with("int")) return value.template operator()<std::int64_t>();
    if (type.starts_with("float")) return value.template operator()<double>();
    return nb::module_::import_("edgemill._values")
        .attr("parse")(type, value.template operator()<std::string>());
  }

  GraphView view;
  GraphInfo info;
};

struct VertexHandle {
  std::shared_ptr<const Shared> graph;
  Vertex vertex;

  const VertexLabelInfo& label() const {
    return *find_named(graph->info.vertices, graph->view.label(vertex));
  }
  nb::object id() const {
    const auto& type = label().id_type;
    return nb::module_::import_("edgemill._values")
        .attr("parse")(type.size() > 1 ? "composite" : type[0], graph->view.id(vertex));
  }
};

struct EdgeHandle {
  VertexHandle other;
  Edge edge;
  const EdgeLabelInfo* label;
};

// A response in each type that holds it exactly. The column that holds them all is kept.
using Response = std::tuple<std::optional<bool>, std::optional<std::int64_t>, std::optional<double>,
                            std::optional<std::string>>;
using Base = Program<nb::object, nb::object, Response, nb::object>;

Response to_response(nb::object value) {
  // NumPy's numbers.
  if (nb::hasattr(value, "item")) value = value.attr("item")();
  if (value.is_none()) return {};
  Response response;
  auto& [truth, integer, real, text] = response;
  text = nb::cast<std::string>(nb::str(value));
  if (nb::isinstance<nb::bool_>(value)) {
    truth = nb::cast<bool>(value);
  } else if (std::int64_t whole = 0; nb::isinstance<nb::int_>(value) && nb::try_cast(value, whole)) {
    real = static_cast<double>(*(integer = whole));
  } else if (nb::isinstance<nb::float_>(value)) {
    real = nb::cast<double>(value);
  }
  return response;
}

Direction direction_named(std::string_view name) {
  if (name != "out" && name != "in" && name != "both")
    throw nb::value_error("a direction is 'out', 'in' or 'both'");
  return name == "out" ? Direction::out : name == "in" ? Direction::in : Direction::both;
}

struct ContextHandle {
  std::shared_ptr<const Shared> graph;
  Base::Context* current = nullptr;

  Base::Context& context() const {
    if (current == nullptr)
      throw std::runtime_error("a context can be used only in the call that it was given to");
    return *current;
  }

  nb::list edges(std::string_view direction, const std::optional<std::string>& label) const {
    nb::list all;
    for (const Edge& edge : context().edges(direction_named(direction), label.value_or("")))
      all.append(EdgeHandle{{graph, edge.other}, edge, find_named(graph->info.edges, edge.label)});
    return all;
  }
};

class PythonProgram : public Base {
 public:
  PythonProgram(nb::object hooks, const Graph& graph, std::exception_ptr& failure)
      : hooks_(std::move(hooks)), graph_(std::make_shared<Shared>(graph)), failure_(&failure) {}

  void init(Context& context, const Request& /*request*/) const { call("init", context); }
  void finish(Context& context, Vertex /*vertex*/) const { call("finish", context); }
  void compute(Context& context, Vertex /*vertex*/, Messages messages) const {
    nb::list all;
    for (const nb::object& message : messages) all.append(message);
    call("compute", context, all);
  }
  nb::object aggregate(const nb::object& a, const nb::object& b) const {
    return guarded([&] { return hooks_.attr("aggregate")(a, b); });
  }

 private:
  // The engine would keep only the text of Python's exception.
  template <class Call>
  nb::object guarded(Call work) const {
    if (*failure_) throw Cancelled();
    try {
      return work();
    } catch (const nb::python_error&) {
      *failure_ = std::current_exception();
      throw Cancelled();
    }
  }

  template <class... Arguments>
  void call(const char* hook, Context& context, const Arguments&... arguments) const {
    if (context.options().stop.stop_requested()) throw Cancelled();
    const nb::object handle = nb::cast(ContextHandle{graph_, &context});
    const std::unique_ptr<ContextHandle, void (*)(ContextHandle*)> expiry(
        nb::cast<ContextHandle*>(handle), [](ContextHandle* used) { used->current = nullptr; });
    guarded([&] { return hooks_.attr(hook)(handle, arguments...); });
  }

  nb::object hooks_;
  std::shared_ptr<const Shared> graph_;
  std::exception_ptr* failure_;
};

Table with_one_value(const Table& responses) {
  const auto all = require(responses->ToTable());
  int chosen = 2;
  while (all->column(chosen)->null_count() != all->columns().back()->null_count()) ++chosen;
  const auto kept =
      require(require(all->SelectColumns({0, 1, chosen}))->RenameColumns({"_label", "_id", "value"}));
  return std::make_shared<arrow::TableBatchReader>(kept);
}

Rows run_program(const nb::object& hooks, const Graph& graph, RunOptions options,
                 const std::stop_source& stop) {
  options.stop = stop.get_token();
  options.threads = 1;
  const auto top = std::exchange(options.top, {});
  std::exception_ptr failure;
  try {
    const Table rows =
        with_one_value(run(make_traversal(PythonProgram(hooks, graph, failure)), graph, options).rows);
    return hold(top ? top_rows(rows, *top) : rows, options.stop);
  } catch (const Error&) {
    if (failure) std::rethrow_exception(failure);
    throw;
  }
}

}  // namespace

void bind_program(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<VertexHandle>(module, "Vertex")
      .def_prop_ro("id", &VertexHandle::id)
      .def_prop_ro("label", [](const VertexHandle& self) { return self.label().name; })
      .def("get", [](const VertexHandle& self,
                     const std::string& name) { return self.graph->get(self.vertex, self.label(), name); })
      .def(
          "__eq__",
          [](const VertexHandle& self, const VertexHandle& other) { return self.vertex == other.vertex; },
          nb::is_operator())
      .def("__hash__", [](const VertexHandle& self) { return self.vertex.number; })
      .def("__repr__", [](const VertexHandle& self) {
        return self.label().name + ':' + self.graph->view.id(self.vertex);
      });
  nb::class_<EdgeHandle>(module, "Edge")
      .def_prop_ro("other", [](const EdgeHandle& self) { return self.other; })
      .def_prop_ro("label", [](const EdgeHandle& self) { return self.label->name; })
      .def("get", [](const EdgeHandle& self, const std::string& name) {
        return self.other.graph->get(self.edge, *self.label, name);
      });
  using Self = const ContextHandle&;
  nb::class_<ContextHandle>(module, "Context")
      .def_prop_ro("vertex", [](Self self) { return VertexHandle{self.graph, self.context().vertex()}; })
      .def_prop_ro("vertex_count", [](Self self) { return self.graph->view.vertex_count(); })
      .def_prop_ro("iteration", [](Self self) { return self.context().iteration(); })
      .def_prop_ro("aggregated", [](Self self) { return self.context().aggregated().value_or(nb::none()); })
      .def_prop_rw(
          "value",
          [](Self self) { return self.context().value().is_valid() ? self.context().value() : nb::none(); },
          [](Self self, nb::object value) { self.context().value() = std::move(value); },
          nb::for_setter(nb::arg().none()))
      .def("edges", &ContextHandle::edges, "direction"_a = "out", "label"_a = nb::none())
      .def(
          "send",
          [](Self self, const VertexHandle& to, const nb::object& message) {
            self.context().send(to.vertex, message);
          },
          "to"_a, "message"_a.none())
      .def(
          "send_to_neighbours",
          [](Self self, const nb::object& message, std::string_view direction) {
            self.context().send_to_neighbours(message, direction_named(direction));
          },
          "message"_a.none(), "direction"_a = "out")
      .def("keep_active", [](Self self) { self.context().keep_active(); })
      .def("aggregate", [](Self self, const nb::object& part) { self.context().aggregate(part); })
      .def(
          "respond",
          [](Self self, const nb::object& value) { self.context().take_response(to_response(value)); },
          "value"_a.none());
  module.def("run_program", run_program);
}

}  // namespace edgemill::python
