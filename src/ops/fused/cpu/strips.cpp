#include "ops/fused/cpu/strips.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace glconv::fused {
namespace {

using program::Code;

/// Rows are aligned at every this many values.
constexpr int alignment = 16;

}  // namespace

template <class T>
Strips<T>::Strips(const program::Program& program) : program_(program), tables_(program.inputs.size()) {
  for (const program::Filter& filter : program.filters) {
    Sum& sum = sums_.emplace_back();
    for (int y = 0; y < filter.taps.height(); ++y) {
      for (int x = 0; x < filter.taps.width(); ++x) {
        if (filter.taps.at(x, y) != 0) sum.taps.push_back({x, y, static_cast<T>(filter.taps.at(x, y))});
      }
    }
    if (std::ssize(sum.taps) > most_taps_at_once && std::ssize(sum.taps) == filter.taps.size().area())
      sum.blocks.emplace(filter.taps.size(), filter.taps.weights());
  }
  int ring_start = 0;
  for (const Stage& stage : stages_.list) {
    stage_loops_.push_back(stage.extra ? loops_.for_extra(*stage.extra)
                                       : loops_.for_code(stage.instruction.code));
    ring_starts_.push_back(ring_start);
    ring_start += stage.is_uniform ? 0 : 2 * stage.rows;
    const bool is_short_filter =
        stage.instruction.code == Code::filter && !sums_[stage.instruction.index].blocks;
    if (!stage.is_uniform && (stage_loops_.back() != nullptr || is_short_filter)) fetch_steps_ += batch_rows;
  }
  for (const program::Input& input : program.inputs)
    converters_.push_back(cpu::converter<T>(input.format.type));
  for (const program::Output& output : program.outputs)
    converters_.push_back(cpu::converter<T>(output.format.type));
  uniforms_.reshape(stages_.uniform_rows, run_length);
  uniform_rows_.resize(stages_.uniform_rows);
  for (int i = 0; i < stages_.uniform_rows; ++i) uniform_rows_[i].fill(uniforms_.row(i));
}

template <class T>
void Strips<T>::open(std::span<const Surface> inputs, std::span<const Surface> outputs,
                     const program::Place& place) {
  inputs_ = inputs;
  outputs_ = outputs;
  size_ = outputs.front().size();
  origin_ = place.origin;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (program_.inputs[i].is_table) convert_table(i);
  }
  for (std::size_t i = 0; i < stages_.list.size(); ++i) {
    if (stages_.list[i].is_uniform) compute_uniform(stages_.list[i], stage_loops_[i], place);
  }
}

template <class T>
void Strips<T>::convert_table(std::size_t input) {
  const ImageView table = inputs_[input].host();
  const std::ptrdiff_t per_row = std::ptrdiff_t{table.width()} * table.channels();
  if (per_row * table.height() > INT32_MAX || std::max(table.width(), table.height()) > 1 << 24)
    fail<Unsupported>("an image of {} is too large to be a table", to_string(table.size()));
  tables_[input].resize(per_row * table.height());
  parallel_rows(table.height(), per_row * sizeof(T), [&](int first, int end) {
    for (int y = first; y < end; ++y)
      converters_[input].load(table.row(y), &tables_[input][y * per_row], per_row);
  });
}

template <class T>
Batch<T> Strips<T>::batch_for(const Stage& stage) const {
  Batch<T> batch;
  batch.instruction = &stage.instruction;
  for (std::size_t i = 0; i < stage.arguments.size(); ++i) {
    const Stage& argument = stages_.list[stage.arguments[i]];
    if (argument.is_uniform) batch.arguments[i] = {uniform_rows_[argument.first_row].data(), 0, 0};
  }
  if (stage.instruction.code == Code::fetch) {
    batch.table = tables_[stage.instruction.index].data();
    batch.table_size = inputs_[stage.instruction.index].size();
    batch.table_channels = program_.inputs[stage.instruction.index].format.channels;
  }
  return batch;
}

template <class T>
void Strips<T>::compute_uniform(const Stage& stage, Loop<T> loop, const program::Place& place) {
  const program::Instruction& one = stage.instruction;
  T* const results = uniforms_.row(stage.first_row);
  if (loop == nullptr) {
    const Size size = one.code == Code::length && one.index >= 0 ? inputs_[one.index].size() : place.whole;
    const double value = one.code == Code::constant    ? one.value
                         : one.code == Code::parameter ? place.parameters[one.index]
                         : one.channel == 0            ? size.width
                                                       : size.height;
    std::fill_n(results, run_length, static_cast<T>(value));
    return;
  }
  conv::Fetcher idle({}, 1);
  Batch<T> batch = batch_for(stage);
  std::fill(batch.arguments.begin() + stage.arguments.size(), batch.arguments.end(), batch.arguments.front());
  batch.results = results;
  batch.count = run_length;
  batch.fetcher = &idle;
  loop(batch);
}

template <class T>
void Strips<T>::equip(Worker& worker, int width) const {
  if (width == worker.width) return;
  worker.width = width;
  const int margin = round_up(stages_.halo.x, alignment) + round_up(stages_.reach.x, alignment);
  const int length = width + 2 * margin + conv::batch_pixels;
  const auto filters = static_cast<int>(program_.filters.size());
  worker.rows.reshape(stages_.rows + filters + 1, length);
  int channels = 1;
  for (const program::Input& input : program_.inputs) channels = std::max(channels, input.format.channels);
  for (const program::Output& output : program_.outputs)
    channels = std::max(channels, output.format.channels);
  worker.interleaved.reshape(1, std::ptrdiff_t{length} * channels);
  worker.window.resize(std::max(channels, 2 * stages_.reach.y + batch_rows));

  worker.rings.clear();
  for (const Stage& stage : stages_.list) {
    for (int i = 0; !stage.is_uniform && i < 2 * stage.rows; ++i)
      worker.rings.push_back(worker.rows.row(stage.first_row + i % stage.rows) + margin);
  }
  for (int i = 0; i <= filters; ++i) {
    T* const row = worker.rows.row(stages_.rows + i);
    if (i < filters) std::fill_n(row, length, static_cast<T>(program_.filters[i].border.value));
    worker.rings.push_back(row + margin);
  }
}

/// A stage's batches start `halo.y` rows after those of the output.
template <class T>
T* const* Strips<T>::rows_from(const Cursor& at, int stage, int row) const {
  const Stage& own = stages_.list[stage];
  const int since_start = row - own.halo.y - at.strip.y;
  const int place =
      own.rows == batch_rows ? since_start & (batch_rows - 1) : floor_mod(since_start, own.rows);
  return &at.worker.rings[ring_starts_[stage] + place];
}

template <class T>
void Strips<T>::load(const Cursor& at, int first_stage) const {
  const Stage& stage = stages_.list[first_stage];
  const int input = stage.instruction.index;
  const ImageView image = inputs_[input].host();
  const int first = std::max(at.strip.x - stage.halo.x, 0);
  const int pixels = std::min(at.strip.x + at.strip.width + stage.halo.x, size_.width) - first;
  const int top = at.top + stage.halo.y;
  const int end = std::min({top + batch_rows, size_.height, at.strip.y + at.strip.height + stage.halo.y});
  for (int y = std::max({top, 0, at.strip.y - stage.halo.y}); y < end; ++y) {
    const auto row_of = [&](int channel_stage) {
      return *rows_from(at, channel_stage, y) + first - at.strip.x;
    };
    if (image.channels() == 1) {
      converters_[input].load(image.address(first, y), row_of(first_stage), pixels);
      continue;
    }
    const std::span rows(at.worker.window.data(), image.channels());
    std::ranges::fill(rows, at.worker.rings.back() + first - at.strip.x);
    for (int i = first_stage; i < std::ssize(stages_.list); ++i) {
      const program::Instruction& one = stages_.list[i].instruction;
      if (one.code != Code::pixel || one.index != input) break;
      rows[one.channel] = row_of(i);
    }
    converters_[input].load(image.address(first, y), at.worker.interleaved.row(),
                            std::ptrdiff_t{pixels} * image.channels());
    loops_.split(at.worker.interleaved.row(), rows, pixels);
  }
}

template <class T>
void Strips<T>::compute(const Cursor& at, int index) const {
  const Stage& stage = stages_.list[index];
  const int top = at.top + stage.halo.y;
  const int first = -std::min(round_up(stage.halo.x, alignment), at.strip.x);
  Batch<T> batch = batch_for(stage);
  batch.results = *rows_from(at, index, top) + first;
  batch.pitch = at.worker.rows.pitch();
  batch.count =
      round_up(std::min(at.strip.width + stage.halo.x, size_.width - at.strip.x) - first, run_length);
  batch.position = origin_ + glm::ivec2(at.strip.x + first, top);
  batch.fetcher = &at.fetcher;
  if (stage.instruction.code == Code::filter) {
    batch.arguments[0].first = first;
    return filter(at, stage, batch);
  }
  for (std::size_t i = 0; i < batch.arguments.size(); ++i) {
    if (i >= stage.arguments.size()) {
      batch.arguments[i] = batch.arguments[0];
    } else if (batch.arguments[i].rows == nullptr) {
      batch.arguments[i] = {rows_from(at, stage.arguments[i], top), first};
    }
  }
  stage_loops_[index](batch);
}

template <class T>
void Strips<T>::filter(const Cursor& at, const Stage& stage, Batch<T>& batch) const {
  const int index = stage.instruction.index;
  const program::Filter& kernel = program_.filters[index];
  const BorderMode mode = kernel.border.mode;
  const int first_row = at.top + stage.halo.y - kernel.origin.y;
  const std::span rows(at.worker.window.data(), kernel.taps.height() + batch_rows - 1);
  if (first_row >= 0 && first_row + std::ssize(rows) <= size_.height) {
    std::copy_n(rows_from(at, stage.arguments[0], first_row), rows.size(), rows.begin());
  } else {
    for (int i = 0; i < std::ssize(rows); ++i) {
      const int row = program::bordered(first_row + i, size_.height, mode);
      rows[i] = row < 0 ? at.worker.rings[at.worker.rings.size() - 1 - sums_.size() + index]
                        : *rows_from(at, stage.arguments[0], row);
    }
  }

  // Each filter puts its own border beside the rows, since another may have a different one.
  const auto extend = [&](int column) {
    const int shown = program::bordered(column, size_.width, mode);
    for (T* row : rows)
      row[column - at.strip.x] = shown < 0 ? static_cast<T>(kernel.border.value) : row[shown - at.strip.x];
  };
  const int last = at.strip.x + at.strip.width - 1 + stage.halo.x;
  const int after = kernel.taps.width() - 1 - kernel.origin.x;
  for (int column = std::max(at.strip.x - stage.halo.x, 0) - kernel.origin.x; column < 0; ++column)
    extend(column);
  for (int column = size_.width; column <= std::min(last, size_.width - 1) + after; ++column) extend(column);

  for (T*& row : rows) row += batch.arguments[0].first - kernel.origin.x;
  const Sum& sum = sums_[index];
  if (sum.blocks) {
    conv::Batch<T> sums{batch.results, batch.pitch, round_up(batch.count, conv::batch_pixels), 1};
    return sum.blocks->apply(rows.data(), sums, false, nullptr);
  }
  batch.arguments[0] = {rows.data()};
  for (std::size_t done = 0; done < sum.taps.size(); done += most_taps_at_once)
    loops_.sum_taps(
        batch,
        std::span(sum.taps).subspan(done, std::min<std::size_t>(most_taps_at_once, sum.taps.size() - done)),
        done > 0);
}

template <class T>
void Strips<T>::store(const Cursor& at, int output) const {
  const MutableView image = outputs_[output].host();
  const std::vector<int>& channels = stages_.outputs[output];
  const std::span rows(at.worker.window.data(), channels.size());
  for (int y = at.top; y < std::min(at.top + batch_rows, at.strip.y + at.strip.height); ++y) {
    std::ranges::transform(channels, rows.begin(), [&](int stage) { return *rows_from(at, stage, y); });
    if (rows.size() > 1) loops_.merge(rows, at.worker.interleaved.row(), at.strip.width);
    converters_[inputs_.size() + output].store(rows.size() > 1 ? at.worker.interleaved.row() : rows.front(),
                                               image.address(at.strip.x, y),
                                               at.strip.width * std::ssize(rows), 1, 0);
  }
}

template <class T>
void Strips<T>::look_ahead(Worker& worker, Rect strip, int top) const {
  worker.ahead.clear();
  for (const Surface& output : outputs_)
    worker.ahead.push_back(conv::lookahead(output.host(), {strip.x, top, strip.width, batch_rows}));
  int previous = -1;
  for (const Stage& stage : stages_.list) {
    if (stage.instruction.code != Code::pixel ||
        std::exchange(previous, stage.instruction.index) == stage.instruction.index)
      continue;
    worker.ahead.push_back(
        conv::lookahead(inputs_[previous].host(), {strip.x - stage.halo.x, top + batch_rows + stage.halo.y,
                                                   strip.width + 2 * stage.halo.x, batch_rows}));
  }
}

template <class T>
void Strips<T>::run(Worker& worker, Rect strip) const {
  const int end = strip.y + strip.height;
  for (int top = strip.y - round_up(2 * stages_.halo.y, batch_rows); top < end; top += batch_rows) {
    look_ahead(worker, strip, top);
    conv::Fetcher fetcher(worker.ahead, std::max(fetch_steps_, 1));
    const Cursor at{worker, strip, top, fetcher};
    int loaded = -1;
    for (int i = 0; i < std::ssize(stages_.list); ++i) {
      const Stage& stage = stages_.list[i];
      const int first = top + stage.halo.y;
      if (stage.is_uniform || first + batch_rows <= std::max(strip.y - stage.halo.y, 0) ||
          first >= size_.height)
        continue;
      if (stage.instruction.code != Code::pixel) {
        compute(at, i);
      } else if (std::exchange(loaded, stage.instruction.index) != stage.instruction.index) {
        load(at, i);
      }
    }
    for (int output = 0; top >= strip.y && output < std::ssize(outputs_); ++output) store(at, output);
  }
}

template class Strips<float>;
template class Strips<double>;

}  // namespace glconv::fused
