#include "ops/deconv/wiener.hpp"

#include <mutex>
#include <optional>
#include <tuple>

#include "core/kernels/psf.hpp"
#include "glconv/kernels.hpp"
#include "ops/conv/operation.hpp"

namespace glconv::deconv {
namespace {

using ops::Kind;

/// The last is kept, since a pipeline asks for it several times.
Kernel wiener_kernel(const ops::Arguments& arguments) {
  using Key = std::tuple<Kernel, double, std::optional<double>>;
  static std::mutex mutex;
  static std::optional<std::pair<Key, Kernel>> last;
  const Key key(arguments.matrix("psf"), arguments.number("noise"), arguments.optional_number("tolerance"));
  if (const std::lock_guard lock(mutex); last && last->first == key) return last->second;
  Kernel kernel = std::apply(kernels::wiener, key);
  const std::lock_guard lock(mutex);
  last.emplace(key, kernel);
  return kernel;
}

ops::OperationPtr wiener(const ops::Arguments& arguments) {
  parse_missing(arguments.word("missing"));
  return conv::operation_for(wiener_kernel(arguments), {.border = arguments.border()});
}

ops::OperationPtr mean_of_known(Kernel weights, const ops::Arguments& arguments) {
  return conv::operation_for(
      std::move(weights),
      {.border = arguments.border(), .color = ColorMode::each, .missing = Missing::interpolate});
}

ops::OperationPtr under_psf(const ops::Arguments& arguments) {
  return mean_of_known(without_negatives(normalized_psf(arguments.matrix("psf"))), arguments);
}

ops::OperationPtr under_kernel(const ops::Arguments& arguments) {
  const Size size = wiener_kernel(arguments).size();
  const kernels::Widths sigma(size.width / 6.0, size.height / 6.0, size.depth > 1 ? size.depth / 6.0 : 0);
  return mean_of_known(kernels::gaussian(sigma, size), arguments);
}

FunctionInfo info() {
  return {"wiener",
          "Deconvolution in one step",
          {{"image"},
           {"psf", Kind::kernel, "", "The point-spread function: a matrix, a generator's text or a file"},
           {"noise", Kind::number, "0.01", "The noise's power over the signal's; less gives more of both"},
           {"border", Kind::word, "symmetric", ops::border_parameter.summary},
           {"missing", Kind::word, "auto",
            "Missing pixels are filled in first; keep makes them missing again, and spread leaves them"},
           {"tolerance", Kind::number, "none",
            "The gain's largest error, as a share of the largest gain; by default 0.001 if it can be had"}}};
}

}  // namespace

ops::Definitions wiener_definitions() { return {{info(), wiener}}; }

// Like the table, these are never destroyed.
const ops::Definition& near_mean() {
  static const auto* const row = new ops::Definition{info(), under_psf};
  return *row;
}

const ops::Definition& far_mean() {
  static const auto* const row = new ops::Definition{info(), under_kernel};
  return *row;
}

}  // namespace glconv::deconv
