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
    if (filter.fold != Code::add) continue;
    const Kernel& taps = filter.taps;
    if (taps.is_pair() && taps.size() == Size{3, 3} && taps.at(0, 0) != 0 && taps.at(2, 2) != 0) {
      sum.factors.emplace();
      std::ranges::copy(taps.column_factor(), sum.factors->front().begin());
      std::ranges::copy(taps.row_factor(), sum.factors->back().begin());
    } else if (std::ssize(sum.taps) > most_taps_at_once && std::ssize(sum.taps) == filter.taps.size().area())
      sum.blocks.emplace(filter.taps.size(), filter.taps.weights());
  }
  int ring_start = 0;
  for (const Stage& stage : stages_.list) {
    stage_loops_.push_back(stage.extra ? loops_.for_extra(*stage.extra)
                                       : loops_.for_code(stage.instruction.code));
    const program::Instruction& before = (&stage - (ring_starts_.empty() ? 0 : 1))->instruction;
    const bool is_loaded_with_last = !ring_starts_.empty() && stage.instruction.code == Code::pixel &&
                                     before.code == Code::pixel && before.index == stage.instruction.index;
    if (!stage.is_uniform && !is_loaded_with_last) running_.push_back(static_cast<int>(ring_starts_.size()));
    if (!stage.is_uniform && stage.rows > batch_rows)
      with_rings_.push_back(static_cast<int>(ring_starts_.size()));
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
  sole_outputs_.resize(stages_.list.size(), -1);
  for (int output = 0; output < std::ssize(program.outputs); ++output) {
    const int stage = stages_.outputs[output].front();
    if (program.outputs[output].format == Format{program.arithmetic} && stages_.list[stage].readers == 1 &&
        stage_loops_[stage] != nullptr)
      sole_outputs_[stage] = output;
  }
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
  plane_ = place.plane;
  std::size_t bytes = 0;
  for (const Surface& output : outputs) bytes += output.format().pixel_bytes() * size_.area();
  streams_ = bytes >= cpu::bytes_worth_streaming;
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
  if (width <= worker.width) return;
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
void Strips<T>::start_strip(Worker& worker, Rect strip, int top) const {
  worker.steps.resize(stages_.list.size());
  for (std::size_t i = 0; i < stages_.list.size(); ++i) {
    const Stage& stage = stages_.list[i];
    if (stage.is_uniform) continue;
    Step& step = worker.steps[i];
    step = {batch_for(stage), &worker.rings[ring_starts_[i]], 0,
            std::max(strip.y - stage.halo.y, 0) - stage.halo.y - batch_rows + 1, size_.height - stage.halo.y};
    const int first = -std::min(round_up(stage.halo.x, alignment), strip.x);
    step.batch.pitch = worker.rows.pitch();
    step.batch.count =
        round_up(std::min(strip.width + stage.halo.x, size_.width - strip.x) - first, run_length);
    step.batch.position = origin_ + glm::ivec2(strip.x + first, top + stage.halo.y);
    step.batch.plane = plane_;
    step.batch.first = first;
    for (Rows<T>& argument : step.batch.arguments) argument.first = argument.mask & first;
  }
}

template <class T>
T* const* Strips<T>::rows_of(const Worker& worker, int stage, int above) const {
  const Step& step = worker.steps[stage];
  return step.ring + step.place - above + (above > step.place ? stages_.list[stage].rows : 0);
}

template <class T>
bool Strips<T>::is_full(const Cursor& at) {
  return at.strip.width % run_length == 0 && at.top + batch_rows <= at.strip.y + at.strip.height;
}

template <class T>
void Strips<T>::load(const Cursor& at, int first_stage) const {
  const Stage& stage = stages_.list[first_stage];
  const int input = stage.instruction.index;
  const ImageView image = inputs_[input].host();
  // Filters write their borders beside the rows.
  if (program_.filters.empty() && image.channels() == 1 && image.type() == program_.arithmetic) {
    Step& step = at.worker.steps[first_stage];
    step.ring = is_full(at) ? step.in_place.data() : &at.worker.rings[ring_starts_[first_stage]];
    if (is_full(at)) {
      for (int y = 0; y < batch_rows; ++y)
        step.in_place[y] = inputs_[input].host().template row<T>(at.top + y) + at.strip.x;
      return;
    }
  }
  const int first = std::max(at.strip.x - stage.halo.x, 0);
  const int pixels = std::min(at.strip.x + at.strip.width + stage.halo.x, size_.width) - first;
  const int top = at.top + stage.halo.y;
  const int end = std::min({top + batch_rows, size_.height, at.strip.y + at.strip.height + stage.halo.y});
  for (int y = std::max({top, 0, at.strip.y - stage.halo.y}); y < end; ++y) {
    const auto row_of = [&](int channel_stage) {
      return rows_of(at.worker, channel_stage, 0)[y - top] + first - at.strip.x;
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
bool Strips<T>::writes_directly(const Cursor& at, int output) const {
  return !streams_ && is_full(at) && sole_outputs_[stages_.outputs[output].front()] == output;
}

template <class T>
void Strips<T>::compute(const Cursor& at, int index) const {
  const Stage& stage = stages_.list[index];
  Batch<T>& batch = at.worker.steps[index].batch;
  batch.results = *rows_of(at.worker, index, 0) + batch.first;
  batch.position.y = origin_.y + at.top + stage.halo.y;
  batch.fetcher = &at.fetcher;
  if (stage.instruction.code == Code::filter) return filter(at, stage, batch);
  for (std::size_t i = 0; i < batch.arguments.size(); ++i) {
    if (i >= stage.arguments.size()) {
      batch.arguments[i] = batch.arguments[0];
    } else if (batch.arguments[i].mask != 0) {
      batch.arguments[i].rows =
          rows_of(at.worker, stage.arguments[i], stages_.list[stage.arguments[i]].halo.y - stage.halo.y);
    }
  }
  if (const int output = sole_outputs_[index]; output >= 0) {
    const MutableView& image = outputs_[output].host();
    const bool is_direct = writes_directly(at, output);
    if (is_direct) batch.results = image.template row<T>(at.top) + at.strip.x;
    batch.pitch = is_direct ? image.strides().row / std::ptrdiff_t{sizeof(T)} : at.worker.rows.pitch();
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
  const int source = stage.arguments[0];
  const int latest = at.top + stages_.list[source].halo.y;
  if (first_row >= 0 && first_row + std::ssize(rows) <= size_.height) {
    std::copy_n(rows_of(at.worker, source, latest - first_row), rows.size(), rows.begin());
  } else {
    for (int i = 0; i < std::ssize(rows); ++i) {
      const int row = program::bordered(first_row + i, size_.height, mode);
      rows[i] = row < 0 ? at.worker.rings[at.worker.rings.size() - 1 - sums_.size() + index]
                        : *rows_of(at.worker, source,
                                   std::clamp(latest - row, 1 - batch_rows, stages_.list[source].rows));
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

  for (T*& row : rows) row += batch.first - kernel.origin.x;
  const Sum& sum = sums_[index];
  if (sum.blocks) {
    conv::Batch<T> sums{batch.results, batch.pitch, round_up(batch.count, conv::batch_pixels), 1};
    return sum.blocks->apply(rows.data(), sums, false, nullptr);
  }
  batch.arguments[0] = {rows.data()};
  if (kernel.fold != Code::add) return loops_.extreme_of_taps(batch, sum.taps, kernel.fold == Code::max);
  if (sum.factors) return loops_.sum_square(batch, sum.factors->front(), sum.factors->back());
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
    std::ranges::transform(channels, rows.begin(), [&](int stage) {
      return rows_of(at.worker, stage, stages_.list[stage].halo.y)[y - at.top];
    });
    if (rows.size() > 1) loops_.merge(rows, at.worker.interleaved.row(), at.strip.width);
    const T* const values = rows.size() > 1 ? at.worker.interleaved.row() : rows.front();
    const std::ptrdiff_t count = at.strip.width * std::ssize(rows);
    const cpu::Converter<T>& converter = converters_[inputs_.size() + output];
    if (streams_ && image.type() == program_.arithmetic) {
      converter.stream(values, reinterpret_cast<T*>(image.address(at.strip.x, y)), count);
    } else {
      converter.store(values, image.address(at.strip.x, y), count, 1, 0);
    }
  }
}

template <class T>
void Strips<T>::look_ahead(Worker& worker, Rect strip, int top) const {
  worker.ahead.clear();
  for (const Surface& output : outputs_) {
    if (!streams_ || output.host().type() != program_.arithmetic)
      worker.ahead.push_back(
          conv::lookahead(output.host(), {strip.x, top + batch_rows, strip.width, batch_rows}));
  }
  for (const int index : running_) {
    const Stage& stage = stages_.list[index];
    if (stage.instruction.code != Code::pixel) continue;
    worker.ahead.push_back(conv::lookahead(inputs_[stage.instruction.index].host(),
                                           {strip.x - stage.halo.x, top + batch_rows + stage.halo.y,
                                            strip.width + 2 * stage.halo.x, batch_rows}));
  }
}

template <class T>
void Strips<T>::run(Worker& worker, Rect strip) const {
  const int first_top = strip.y - round_up(2 * stages_.halo.y, batch_rows);
  start_strip(worker, strip, first_top);
  for (int top = first_top; top < strip.y + strip.height; top += batch_rows) {
    look_ahead(worker, strip, top);
    conv::Fetcher fetcher(worker.ahead, std::max(fetch_steps_, 1));
    const Cursor at{worker, strip, top, fetcher};
    for (const int index : running_) {
      if (top < worker.steps[index].first_top || top >= worker.steps[index].end_top) continue;
      stages_.list[index].instruction.code == Code::pixel ? load(at, index) : compute(at, index);
    }
    for (int output = 0; top >= strip.y && output < std::ssize(outputs_); ++output) {
      if (!writes_directly(at, output)) store(at, output);
    }
    for (const int index : with_rings_) {
      int& place = worker.steps[index].place;
      place = place + batch_rows == stages_.list[index].rows ? 0 : place + batch_rows;
    }
  }
  if (streams_) cpu::end_streaming();
}

template class Strips<float>;
template class Strips<double>;

}  // namespace glconv::fused
