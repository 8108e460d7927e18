#include "reference/reduce.hpp"

#include <algorithm>

#include "core/accuracy.hpp"

namespace glconv::reference {
namespace {

using reduce::Statistic;

struct Tally {
  long double sum = 0;
  long double magnitude = 0;
  double least = INFINITY;
  double most = -INFINITY;
  std::int64_t numbers = 0;
};

/// By halves, so that rounding errors do not pile up.
Tally tally(ImageView image, int channel, std::int64_t first, std::int64_t end) {
  if (end - first == 1) {
    const double value =
        image.at(static_cast<int>(first % image.width()), static_cast<int>(first / image.width()), channel);
    return std::isnan(value) ? Tally{} : Tally{value, std::abs(value), value, value, 1};
  }
  const Tally a = tally(image, channel, first, (first + end) / 2);
  const Tally b = tally(image, channel, (first + end) / 2, end);
  return {a.sum + b.sum, a.magnitude + b.magnitude, std::min(a.least, b.least), std::max(a.most, b.most),
          a.numbers + b.numbers};
}

Answer answer(const reduce::Spec& spec, ImageView image, int channel) {
  const std::int64_t pixels = image.size().area();
  const Tally all = tally(image, channel, 0, pixels);
  if (all.numbers < pixels && !spec.skips_nan) return {NAN};
  if (all.numbers == 0) return {spec.statistic == Statistic::sum ? 0 : NAN};
  if (!spec.adds()) return {spec.statistic == Statistic::minimum ? all.least : all.most};

  const AccuracyRule rule = accuracy_rule(spec.output);
  const long double divisor = spec.statistic == Statistic::mean ? all.numbers : 1;
  const auto value = static_cast<double>(all.sum / divisor);
  if (divisor == 1 && is_integer(image.type()) && std::abs(value) <= rule.exact_below) return {value};
  const long double bound = (spec.output == PixelType::f64 ? 1e-14 : 1e-6) * all.magnitude +
                            (all.magnitude > 0 ? rule.smallest_normal * static_cast<double>(pixels) : 0);
  // A sum that overflows by less than the bound may also come out finite.
  const bool barely_overflows = std::isinf(value) && std::abs(all.sum) - bound < DBL_MAX * divisor;
  return {barely_overflows ? std::copysign(DBL_MAX, value) : value, static_cast<double>(bound / divisor)};
}

}  // namespace

std::vector<Answer> reduced(const reduce::Spec& spec, ImageView image) {
  std::vector<Answer> answers(image.channels());
  for (int channel = 0; channel < image.channels(); ++channel)
    answers[channel] = answer(spec, image, channel);
  return answers;
}

}  // namespace glconv::reference
