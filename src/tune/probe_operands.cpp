#include "tune/probe_operands.hpp"

#include <algorithm>

#include "gl/transfer.hpp"

namespace glconv::tuner {

ProbeOperands::ProbeOperands(gl::Context* context, Storage storage, const Probe& probe)
    : context_(storage == Storage::host ? nullptr : context), probe_(probe) {
  const auto place = [&](Size size, Format format) {
    if (size.empty()) return Surface(MutableView(nullptr, size, format));
    gl::Store& store = stores_.emplace_back(context);
    const int inset = probe.in_regions ? static_cast<int>(stores_.size()) : 0;
    return store.shape(storage, {size.width + inset, size.height, size.depth}, format)
        .region({inset, 0, size.width, size.height, 0, size.depth});
  };
  for (const Image& input : probe.inputs) {
    inputs_.push_back(place(input.size(), input.format()));
    gl::copy(context, input.view(), inputs_.back());
  }
  for (const Expectation& output : probe.outputs) {
    outputs_.push_back(place(output.size(), output.format()));
    poisons_.push_back(output.poison());
    results_.push_back(Image::uninitialized(output.size(), output.format()));
  }
}

Verdict ProbeOperands::validate(Solver& solver) {
  poison();
  run(solver, 1);
  return check();
}

void ProbeOperands::run(Solver& solver, int times) {
  const auto batch = [&] {
    for (int i = 0; i < times; ++i) solver.run(inputs_, outputs_);
  };
  if (context_ == nullptr) return batch();
  context_->run([&] {
    batch();
    context_->finish();
  });
}

void ProbeOperands::poison() {
  for (std::size_t i = 0; i < outputs_.size(); ++i) gl::copy(context_, poisons_[i].view(), outputs_[i]);
  if (context_ != nullptr) context_->finish();
}

Verdict ProbeOperands::check() const {
  Verdict overall;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    gl::copy(context_, outputs_[i], results_[i].view());
    const Verdict verdict = probe_.outputs[i].check(results_[i]);
    overall.max_error = std::max(overall.max_error, verdict.max_error);
    if (overall.passed() && !verdict.passed()) overall.fault = probe_.name + ": " + verdict.fault;
  }
  return overall;
}

void ProbeOperands::transfer() {
  for (std::size_t i = 0; i < inputs_.size(); ++i) gl::copy(context_, probe_.inputs[i].view(), inputs_[i]);
  for (std::size_t i = 0; i < outputs_.size(); ++i) gl::copy(context_, outputs_[i], results_[i].view());
}

}  // namespace glconv::tuner
