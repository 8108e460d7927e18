#include <array>
#include <bit>

#include "core/parallel.hpp"
#include "cpu/convert.hpp"
#include "ops/conv/cpu/pixel_loops.hpp"
#include "ops/resize/cpu/loops.hpp"
#include "ops/resize/cpu/resampler.hpp"
#include "ops/resize/recent.hpp"

namespace glconv::resize {
namespace {

/// Some columns of the operands, and the pass across them.
template <class T>
struct Strip {
  Span inputs;
  Span outputs;
  std::vector<Lookup<T>> steps = {};
  /// Values in the longest row that it works on.
  std::ptrdiff_t room = 0;
};

/// All that the tasks of a run share.
template <class T>
struct Job {
  Spec spec;
  PixelType real = arithmetic(spec);
  bool weighted = has_straight_alpha(spec);
  Loops<T> sums = loops();
  conv::PixelLoops<T> alpha = conv::pixel_loops();
  cpu::Converter<T> source = cpu::converter<T>(spec.input.type);
  cpu::Converter<T> target = cpu::converter<T>(spec.output);
  typename Loops<T>::Down among_reals = sums.down(real, real);
  /// Null unless the pass down can convert as it goes.
  typename Loops<T>::Down from_source = sums.down(spec.input.type, real);
  typename Loops<T>::Down to_target = sums.down(real, spec.output);

  bool down_first = true;
  const Taps* rows = nullptr;
  ImageView input = {};
  MutableView output = {};
};

/// Makes some rows of one strip.
template <class T>
class Task {
 public:
  Task(const Job<T>& job, const Strip<T>& strip, cpu::Buffer<T>& scratch)
      : job_(job), strip_(strip), scratch_(scratch) {
    const auto halvings = static_cast<int>(std::bit_width<unsigned>(job.rows->most / longest_sum));
    scratch.reshape(ring_rows + ring_ + halvings, strip.room);
    held_.fill(-1);
  }

  void down_then_across(Span rows) {
    for (int y = rows.first; y < rows.end; y += rows_at_once) {
      const int count = std::min(rows_at_once, rows.end - y);
      for (int i = 0; i < count; ++i) {
        const Span span = job_.rows->spans[y + i];
        const int advance = job_.rows->spans[std::min(y + i + 1, rows.end - 1)].end - span.end;
        sum_inputs(span, job_.rows->of(y + i), advance, scratch_.row(i), 0);
      }
      across(scratch_.row(ring_rows - rows_at_once));
      for (int i = 0; i < count; ++i) finish(scratch_.row(ring_rows - rows_at_once + i), y + i);
    }
  }

  void across_then_down(Span rows) {
    const int first = job_.rows->spans[rows.first].first;
    const auto filtered = [&](int y) { return scratch_.row(ring_rows + (y - first) % ring_); };
    int next = first;
    for (int y = rows.first; y < rows.end; ++y) {
      const Span span = job_.rows->spans[y];
      for (; next < span.end; next += rows_at_once) {
        for (int i = 0; i < rows_at_once && next + i < job_.input.height(); ++i)
          load(next + i, scratch_.row(i));
        across(filtered(next));
      }
      const Terms<T> terms = terms_of(span, job_.rows->of(y), filtered);
      if (job_.to_target != nullptr && !job_.weighted) {
        store(terms, y);
      } else {
        job_.among_reals(terms, scratch_.row(), outputs_, {});
        finish(scratch_.row(), y);
      }
    }
  }

 private:
  /// Scratch holds two blocks for the steps across, one for their result, the ring, and partial sums.
  static constexpr int ring_rows = 3 * rows_at_once;

  const std::byte* source(int y) const { return job_.input.address(strip_.inputs.first, y); }
  std::byte* target(int y) const { return job_.output.address(strip_.outputs.first, y); }

  static Terms<T> only(const void* row) {
    constexpr double one = 1;
    return terms_of({0, 1}, &one, [&](int) { return row; });
  }

  void load(int y, T* to) const {
    const int ahead = std::min(rows_at_once, job_.input.height() - 1 - y);
    if (job_.from_source != nullptr) {
      job_.from_source(only(source(y)), to, inputs_, {ahead * job_.input.strides().row, 1});
    } else {
      job_.source.load(source(y), to, inputs_);
    }
    if (job_.weighted) job_.alpha.premultiply(to, inputs_, job_.input.channels());
  }

  void store(const Terms<T>& terms, int y) const {
    job_.to_target(terms, target(y), outputs_,
                   {.target = y + 1 < job_.output.height() ? job_.output.strides().row : 0});
  }

  void finish(T* values, int y) const {
    if (job_.weighted) job_.alpha.unpremultiply(values, outputs_, job_.input.channels(), 1, 0);
    if (job_.to_target != nullptr) return store(only(values), y);
    job_.target.store(values, target(y), outputs_, 1, 0);
  }

  /// From the first block.
  void across(T* to) const {
    const auto block = [&](std::size_t step) {
      return scratch_.row(static_cast<int>(step % 2) * rows_at_once);
    };
    for (std::size_t i = 0; i < strip_.steps.size(); ++i)
      job_.sums.across(strip_.steps[i], block(i), i + 1 == strip_.steps.size() ? to : block(i + 1),
                       scratch_.pitch());
  }

  template <class Row>
  static Terms<T> terms_of(Span span, const double* weights, const Row& row) {
    Terms<T> terms;
    for (int k = 0; k < span.length(); ++k) {
      if (weights[k] == 0) continue;
      terms.rows[terms.count] = row(span.first + k);
      terms.weights[terms.count++] = static_cast<T>(weights[k]);
    }
    return terms;
  }

  const T* converted(int y) {
    T* row = scratch_.row(ring_rows + y % ring_);
    if (std::exchange(held_[y % ring_], y) != y) load(y, row);
    return row;
  }

  /// The next sum ends `advance` rows further down. Long sums go by halves.
  void sum_inputs(Span span, const double* weights, int advance, T* to, int depth) {
    if (span.length() > longest_sum) {
      const int half = span.length() / 2;
      T* rest = scratch_.row(ring_rows + ring_ + depth);
      sum_inputs({span.first, span.first + half}, weights, 0, to, depth + 1);
      sum_inputs({span.first + half, span.end}, weights + half, 0, rest, depth + 1);
      job_.alpha.add_scaled(to, rest, inputs_, 1);
    } else if (job_.from_source != nullptr && !job_.weighted) {
      const Terms<T> terms = terms_of(span, weights, [&](int y) { return source(y); });
      job_.from_source(terms, to, inputs_,
                       {advance * job_.input.strides().row, std::min(advance, terms.count)});
    } else {
      job_.among_reals(terms_of(span, weights, [&](int y) { return converted(y); }), to, inputs_, {});
    }
  }

  const Job<T>& job_;
  const Strip<T>& strip_;
  cpu::Buffer<T>& scratch_;
  std::ptrdiff_t inputs_ = std::ptrdiff_t{strip_.inputs.length()} * job_.input.channels();
  std::ptrdiff_t outputs_ = std::ptrdiff_t{strip_.outputs.length()} * job_.input.channels();
  int ring_ = job_.down_first ? std::min(job_.rows->most, longest_sum)
                              : round_up(job_.rows->most + rows_at_once - 1, rows_at_once);
  std::array<int, longest_sum> held_;
};

template <class T>
class Strips final : public Resampler {
 public:
  Strips(const Spec& spec, int strip_values) : job_{spec}, strip_values_(strip_values) {}

  void prepare(const Place& place) override {
    job_.down_first = goes_down_first(place);
    const AxisWindow rows = down(job_.spec, place);
    const AxisWindow columns = across(job_.spec, place);
    job_.rows = &recent_rows_.get(rows, [&](Taps& taps) { taps = taps_of(rows); });
    strips_ = recent_strips_.get(columns, [&](std::vector<Strip<T>>& strips) { strips = cut(columns); });
  }

  void run(ImageView input, MutableView output) override {
    constexpr std::int64_t values_worth_a_task = 1 << 16;
    job_.input = input;
    job_.output = output;
    const auto strips = static_cast<int>(strips_.size());
    const auto workers = static_cast<int>(scratch_.size());
    const std::int64_t worthwhile =
        (input.size().area() + output.size().area()) * input.channels() / values_worth_a_task;
    const int wanted = ceil_div(
        static_cast<int>(std::clamp<std::int64_t>(worthwhile, 1, std::int64_t{8} * workers)), strips);
    const int band_rows = round_up(ceil_div(output.height(), wanted), rows_at_once);
    parallel_tasks(strips * ceil_div(output.height(), band_rows), worthwhile < 2 ? 1 : workers,
                   [&](int index, int worker) {
                     const int first = index / strips * band_rows;
                     const Span rows{first, std::min(first + band_rows, output.height())};
                     Task<T> task(job_, strips_[index % strips], scratch_[worker]);
                     job_.down_first ? task.down_then_across(rows) : task.across_then_down(rows);
                   });
  }

 private:
  std::vector<Strip<T>> cut(const AxisWindow& columns) const {
    std::vector<Strip<T>> strips;
    const Axis& axis = columns.axis;
    const int channels = job_.spec.input.channels;
    const int outputs = columns.outputs.length();
    const std::int64_t longest = std::max(outputs, axis.reach(columns.outputs).length());
    int width =
        ceil_div(outputs, static_cast<int>(ceil_div<std::int64_t>(longest * channels, strip_values_)));
    // Strips that start on a cache line make aligned stores.
    if (width > 64) width = round_up(width, 64);
    for (int x = 0; x < outputs; x += width) {
      const Span own{columns.outputs.first + x, columns.outputs.first + std::min(x + width, outputs)};
      const Span reach = axis.reach(own);
      Strip<T>& strip = strips.emplace_back();
      strip.inputs = {reach.first - columns.first_input, reach.end - columns.first_input};
      strip.outputs = {x, x + own.length()};
      for (const Taps& step : in_short_sums(taps_of({axis, reach.first, own})))
        strip.room = std::max(strip.room, strip.steps.emplace_back(step, channels, job_.sums.lanes).room);
    }
    return strips;
  }

  Job<T> job_;
  int strip_values_;
  Recent<Taps> recent_rows_;
  Recent<std::vector<Strip<T>>> recent_strips_;
  std::span<const Strip<T>> strips_;
  std::vector<cpu::Buffer<T>> scratch_ = std::vector<cpu::Buffer<T>>(thread_count());
};

}  // namespace

std::unique_ptr<Resampler> make_strips(const Spec& spec, int strip_values) {
  if (arithmetic(spec) == PixelType::f64) return std::make_unique<Strips<double>>(spec, strip_values);
  return std::make_unique<Strips<float>>(spec, strip_values);
}

}  // namespace glconv::resize
