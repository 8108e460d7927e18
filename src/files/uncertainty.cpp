#include "files/uncertainty.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "cpu/convert.hpp"
#include "glconv/pipeline.hpp"

namespace glconv::files {
namespace {

using Indices = std::vector<int>;

/// One step along one axis.
struct Course {
  int taps = 1;
  /// Output i reads the inputs source[i] to source[i + taps - 1]. A constant border is -1.
  Indices source;
};

/// Filtering a ramp shows which pixel the border puts where.
Course course_of(int length, int taps, int before, int growth, BorderMode mode) {
  Image ramp = Image::uninitialized({length, 1}, {PixelType::f64});
  for (int i = 0; i < length; ++i) ramp.set(i, 0, 0, i);
  std::vector<double> centre(2 * taps - 1);
  centre[taps - 1] = 1;
  const Image extended = reference::convolve(ramp, Kernel({2 * taps - 1, 1}, centre),
                                             {.border = {mode, -1}, .shape = Shape::full});
  Course course{taps, Indices(length + growth + taps - 1)};
  for (int i = 0; i < std::ssize(course.source); ++i)
    course.source[i] = static_cast<int>(extended.at(i - before + taps - 1, 0));
  return course;
}

/// What one output depends on along one axis, from the last step back to the input.
struct Trace {
  /// For each step, from the last: for each index after it and each tap, a place among the indices before it.
  std::vector<Indices> places;
  std::vector<std::size_t> counts;
  /// Of the input, ascending.
  Indices indices;

  Trace(std::span<const Course> courses, int output) : indices{output} {
    for (; !courses.empty(); courses = courses.first(courses.size() - 1)) {
      const Course& course = courses.back();
      Indices read;
      for (const int index : indices)
        read.insert(read.end(), course.source.begin() + index, course.source.begin() + index + course.taps);
      indices = read;
      std::ranges::sort(indices);
      indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
      std::erase(indices, -1);
      for (int& index : read)
        index = index < 0 ? -1 : static_cast<int>(std::ranges::lower_bound(indices, index) - indices.begin());
      places.push_back(std::move(read));
      counts.push_back(indices.size());
    }
  }
};

/// The squared weight of each input pixel in the two traces, row by row.
std::vector<double> squared_weights(std::span<const LinearStep> steps, const Trace& across,
                                    const Trace& down) {
  std::vector<double> weights = {1};
  for (std::size_t back = 0; back < steps.size(); ++back) {
    const Kernel& taps = steps[steps.size() - 1 - back].taps;
    const Indices& columns = across.places[back];
    const Indices& rows = down.places[back];
    const std::size_t width = columns.size() / taps.width();
    std::vector<double> before(across.counts[back] * down.counts[back]);
    for (std::size_t y = 0; y < rows.size(); ++y) {
      for (std::size_t x = 0; x < width && rows[y] >= 0; ++x) {
        const double weight = weights[y / taps.height() * width + x];
        for (int i = 0; i < taps.width() && weight != 0; ++i) {
          const int column = columns[x * taps.width() + i];
          if (column >= 0)
            before[rows[y] * across.counts[back] + column] +=
                weight * taps.at(i, static_cast<int>(y % taps.height()));
        }
      }
    }
    weights = std::move(before);
  }
  for (double& weight : weights) weight *= weight;
  return weights;
}

/// Outputs along one axis that share their weights: one near an edge, or all that meet no border.
struct Run {
  int first;
  int count;
  bool is_inner;
  Trace trace;
};

std::vector<Run> runs_along(std::span<const LinearStep> steps, bool across, int length) {
  std::vector<Course> courses;
  int inner_first = 0;
  int inner_count = length;
  for (const LinearStep& step : steps) {
    const int taps = across ? step.taps.width() : step.taps.height();
    const int growth = across ? step.growth.width : step.growth.height;
    courses.push_back(course_of(length, taps, across ? step.left : step.above, growth, step.border.mode));
    inner_first += across ? step.left : step.above;
    inner_count -= taps - 1;
    length += growth;
  }
  std::vector<Run> runs;
  for (int first = 0; first < length; first += runs.back().count) {
    const bool is_inner = first == inner_first && inner_count > 0;
    runs.push_back({first, is_inner ? inner_count : 1, is_inner, Trace(courses, first)});
  }
  return runs;
}

void add_up(const std::vector<double>& weights, const Run& across, const Run& down, ImageView variance,
            MutableView result) {
  const Indices& columns = across.trace.indices;
  for (int y = 0; y < down.count; ++y) {
    double* __restrict sums = result.row<double>(down.first + y) + across.first;
    std::fill_n(sums, across.count, 0.0);
    for (std::size_t j = 0; j < down.trace.indices.size(); ++j) {
      const auto* row = variance.row<double>(down.trace.indices[j] + y);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        // An infinite variance under no weight does not count.
        const double weight = weights[j * columns.size() + i];
        if (weight == 0) continue;
        for (int x = 0; x < across.count; ++x) sums[x] += weight * row[columns[i] + x];
      }
    }
  }
}

/// Takes variances of one size through the steps.
class Propagation {
 public:
  Propagation(std::span<const LinearStep> steps, Size input)
      : steps_(steps.begin(), steps.end()),
        columns_(runs_along(steps, true, input.width)),
        rows_(runs_along(steps, false, input.height)) {
    const auto across = std::ranges::find(columns_, true, &Run::is_inner);
    const auto down = std::ranges::find(rows_, true, &Run::is_inner);
    if (across == columns_.end() || down == rows_.end()) return;
    inner_ = {across->first, down->first, across->count, down->count};
    const Size size{static_cast<int>(across->trace.indices.size()),
                    static_cast<int>(down->trace.indices.size())};
    inner_sums_.convolve(Kernel(size, squared_weights(steps, across->trace, down->trace)),
                         {.shape = Shape::valid, .correlate = true});
  }

  void operator()(ImageView variance, MutableView result) {
    if (!inner_.size().empty()) inner_sums_(variance, result.region(inner_));
    parallel_for(static_cast<int>(rows_.size() * columns_.size()), [&](int i) {
      const Run& across = columns_[i % columns_.size()];
      const Run& down = rows_[i / columns_.size()];
      if (!across.is_inner || !down.is_inner)
        add_up(squared_weights(steps_, across.trace, down.trace), across, down, variance, result);
    });
  }

 private:
  std::vector<LinearStep> steps_;
  std::vector<Run> columns_;
  std::vector<Run> rows_;
  Rect inner_;
  Pipeline inner_sums_{Device("cpu")};
};

/// The row or column factors of steps that are all outer products.
std::vector<LinearStep> factors_of(std::span<const LinearStep> steps, bool across) {
  std::vector<LinearStep> factors;
  for (const LinearStep& step : steps) {
    const std::span<const double> factor = across ? step.taps.row_factor() : step.taps.column_factor();
    const int length = static_cast<int>(factor.size());
    const Kernel taps(across ? Size{length, 1} : Size{1, length}, {factor.begin(), factor.end()});
    factors.push_back(across ? LinearStep{taps, step.left, 0, {step.growth.width, 0}, step.border}
                             : LinearStep{taps, 0, step.above, {0, step.growth.height}, step.border});
  }
  return factors;
}

bool is_root(Uncertainty form) {
  return form == Uncertainty::deviation || form == Uncertainty::inverse_deviation;
}
bool is_inverse(Uncertainty form) {
  return form == Uncertainty::inverse_deviation || form == Uncertainty::inverse_variance;
}

/// In float64, since the square of a faint flux is below the range of float32.
Image to_variance(ImageView input, Uncertainty form) {
  if (!input.has_packed_rows()) return to_variance(Image(input), form);
  Image variance = Image::uninitialized(input.size(), {PixelType::f64});
  const auto load = cpu::converter<double>(input.type()).load;
  parallel_rows(input.height(), input.row_bytes(), [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      const std::span row(variance.view().row<double>(y), input.width());
      load(input.row(y), row.data(), input.width());
      if (is_root(form)) std::ranges::for_each(row, [](double& value) { value *= value; });
      if (is_inverse(form)) std::ranges::for_each(row, [](double& value) { value = 1 / value; });
    }
  });
  return variance;
}

/// Uses the variance up.
void from_variance(MutableView variance, Uncertainty form, MutableView output) {
  const auto store = cpu::converter<double>(output.type()).store;
  parallel_rows(output.height(), variance.row_bytes(), [&](int first, int end) {
    Image stored = Image::uninitialized({output.width(), 1}, output.format());
    for (int y = first; y < end; ++y) {
      const std::span row(variance.row<double>(y), output.width());
      if (is_inverse(form)) std::ranges::for_each(row, [](double& value) { value = 1 / value; });
      if (is_root(form))
        std::ranges::for_each(row, [](double& value) { value = std::sqrt(value < 0 ? 0 : value); });
      store(row.data(), stored.view().data(), output.width(), 1, 0);
      copy_pixels(stored, output.region({0, y, output.width(), 1}));
    }
  });
}

/// How many rows or columns of this length to take at once. Fresh memory costs more than the sums do, and
/// blocks this small are used again.
int strip_breadth(int length, int most) { return std::min(std::max((1 << 18) / length, 64), most); }

/// Along the rows and then down the columns, each in equal strips, of which the last may overlap.
void propagate_factors(std::span<const LinearStep> steps, Uncertainty form, ImageView input,
                       MutableView output) {
  Image halfway = Image::uninitialized({output.width(), input.height()}, {PixelType::f64});
  const int rows = strip_breadth(input.width(), input.height());
  Propagation across(factors_of(steps, true), {input.width(), rows});
  for (int next = 0; next < input.height(); next += rows) {
    const int y = std::min(next, input.height() - rows);
    across(to_variance(input.region({0, y, input.width(), rows}), form),
           halfway.view().region({0, y, output.width(), rows}));
  }
  const int columns = strip_breadth(input.height(), output.width());
  Propagation down(factors_of(steps, false), {columns, input.height()});
  Image variance = Image::uninitialized({columns, output.height()}, {PixelType::f64});
  for (int next = 0; next < output.width(); next += columns) {
    const int x = std::min(next, output.width() - columns);
    down(halfway.view().region({x, 0, columns, input.height()}), variance);
    from_variance(variance, form, output.region({x, 0, columns, output.height()}));
  }
}

/// The share of each output's weight that lies on known pixels. A constant border is known.
Image known_share(std::span<const LinearStep> steps, ImageView known) {
  Pipeline shares(Device("cpu"));
  shares.then(Node::input() > 0).output_type(PixelType::f64);
  const auto sizes = [](std::span<const double> weights) {
    std::vector<double> all(weights.size());
    std::ranges::transform(weights, all.begin(), [](double weight) { return std::abs(weight); });
    return all;
  };
  for (const LinearStep& step : steps) {
    const Kernel& taps = step.taps;
    const int growth = step.growth.width + step.growth.height;
    const Shape shape = growth > 0 ? Shape::full : growth < 0 ? Shape::valid : Shape::same;
    shares.convolve(taps.is_pair() ? Kernel::separable(sizes(taps.column_factor()), sizes(taps.row_factor()))
                                   : Kernel(taps.size(), sizes(taps.weights())),
                    {.border = {step.border.mode, 1},
                     .shape = shape,
                     .correlate = true,
                     .anchor = growth == 0 ? std::optional(glm::ivec2(step.left, step.above)) : std::nullopt,
                     .normalize = taps.abs_sum() > 0});
  }
  return shares(known);
}

}  // namespace

void propagate_around_gaps(std::span<const LinearStep> steps, Uncertainty form, ImageView input,
                           ImageView known, ImageView picture, MutableView output) {
  Image variance = to_variance(input, form);
  const Image mask(known);
  for (std::int64_t i = 0; i < input.size().area(); ++i) {
    if (mask.view().row<std::uint8_t>(0)[i] == 0) variance.view().row<double>(0)[i] = 0;
  }
  Image result = Image::uninitialized(output.size(), {PixelType::f64});
  propagate(steps, Uncertainty::variance, variance, result);
  const Image shares = known_share(steps, mask);
  const Image values(picture);
  // A weight of zero is how an inverse says that nothing is known.
  const double unknown = is_inverse(form) ? INFINITY : NAN;
  for (std::int64_t i = 0; i < output.size().area(); ++i) {
    const double share = shares.view().row<double>(0)[i];
    double& sum = result.view().row<double>(0)[i];
    sum = std::isnan(values.view().row<float>(0)[i]) ? unknown : share > 0 ? sum / (share * share) : sum;
  }
  from_variance(result, form, output);
}

void propagate(std::span<const LinearStep> steps, Uncertainty form, ImageView input, MutableView output) {
  if (std::ranges::all_of(steps, [](const LinearStep& step) { return step.taps.is_pair(); }))
    return propagate_factors(steps, form, input, output);
  Image variance = Image::uninitialized(output.size(), {PixelType::f64});
  Propagation(steps, input.size())(to_variance(input, form), variance);
  from_variance(variance, form, output);
}

}  // namespace glconv::files
