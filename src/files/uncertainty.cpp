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

Image variance_after(std::span<const LinearStep> steps, const Image& variance) {
  const std::vector<Run> columns = runs_along(steps, true, variance.width());
  const std::vector<Run> rows = runs_along(steps, false, variance.height());
  Image result = Image::uninitialized(
      {columns.back().first + columns.back().count, rows.back().first + rows.back().count}, {PixelType::f64});
  const auto inner_columns = std::ranges::find(columns, true, &Run::is_inner);
  const auto inner_rows = std::ranges::find(rows, true, &Run::is_inner);
  if (inner_columns != columns.end() && inner_rows != rows.end()) {
    const Size size{static_cast<int>(inner_columns->trace.indices.size()),
                    static_cast<int>(inner_rows->trace.indices.size())};
    Pipeline(Device("cpu"))
        .convolve(Kernel(size, squared_weights(steps, inner_columns->trace, inner_rows->trace)),
                  {.shape = Shape::valid, .correlate = true})(
            variance, result.view().region({inner_columns->first, inner_rows->first, inner_columns->count,
                                            inner_rows->count}));
  }
  parallel_for(static_cast<int>(rows.size() * columns.size()), [&](int i) {
    const Run& across = columns[i % columns.size()];
    const Run& down = rows[i / columns.size()];
    if (!across.is_inner || !down.is_inner)
      add_up(squared_weights(steps, across.trace, down.trace), across, down, variance, result);
  });
  return result;
}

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

}  // namespace

void propagate(std::span<const LinearStep> steps, Uncertainty form, ImageView input, MutableView output) {
  Image variance = to_variance(input, form);
  if (std::ranges::all_of(steps, [](const LinearStep& step) { return step.taps.is_pair(); })) {
    for (const bool across : {true, false}) variance = variance_after(factors_of(steps, across), variance);
  } else {
    variance = variance_after(steps, variance);
  }
  from_variance(variance, form, output);
}

}  // namespace glconv::files
