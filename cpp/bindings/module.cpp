#include <map>

#include "common.h"
#include "shadefit/simd/isa.h"

namespace shadefit::bindings {
namespace {

std::map<std::string, Binder>& topics() {
  static std::map<std::string, Binder> binders;
  return binders;
}

}  // namespace

bool register_topic(const char* name, Binder binder) noexcept {
  return topics().emplace(name, binder).second;
}

LongCall::LongCall() : watcher_([this](double share) { poll(share); }), released_(std::in_place) {}

LongCall::~LongCall() {
  released_.reset();
  if (progress_) {
    // The C call reports a failure by its result; a destructor must not throw.
    const py::error_scope pending;
    Py_XDECREF(PyObject_CallMethod(progress_.ptr(), "close", nullptr));
  }
}

void LongCall::poll(double share) {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) {
    throw py::error_already_set();
  }
  if (!progress_) {
    progress_ = py::module_::import("shadefit._progress").attr("CallProgress")();
  }
  progress_.attr("show")(share);
}

}  // namespace shadefit::bindings

PYBIND11_MODULE(_core, m) {
  using namespace shadefit;
  m.attr("__version__") = SHADEFIT_VERSION;
  m.def("thread_count", parallel::thread_count, "How many threads a call may use.");
  m.def("set_thread_count", parallel::set_thread_count, "count"_a,
        "Limit the threads of later calls; 0 restores the default. Results do not depend on it.");
  m.def(
      "instruction_set", [] { return simd::name_of(simd::active_isa()); },
      "The SIMD instruction set in use: baseline, avx2 or avx512.");
  bindings::bind_tape(m);
  bindings::bind_formula(m);
  bindings::bind_header(m);
  bindings::bind_fit(m);
  bindings::bind_lut(m);
  bindings::bind_products(m);
  for (const auto& [name, bind] : bindings::topics()) {
    py::module_ topic = m.def_submodule(name.c_str());
    bind(topic);
  }
}
