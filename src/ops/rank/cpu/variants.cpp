#include "ops/rank/cpu/variants.hpp"

#include <array>
#include <cstring>
#include <deque>

#include <fmt/core.h>

#include "core/values.hpp"
#include "cpu/convert.hpp"
#include "ops/neighbourhood/blocks.hpp"
#include "ops/rank/cpu/block.hpp"
#include "ops/rank/cpu/coding.hpp"

namespace glconv::rank {
namespace {

/// For types that differ. Floats hold every value of the narrower types, and doubles those of the others.
template <class Real>
void convert(const std::byte* from, PixelType from_type, std::byte* to, PixelType to_type,
             std::ptrdiff_t count) {
  constexpr std::ptrdiff_t at_once = 1024;
  const cpu::Converter<Real> source = cpu::converter<Real>(from_type);
  const cpu::Converter<Real> target = cpu::converter<Real>(to_type);
  std::array<Real, at_once> values;
  for (std::ptrdiff_t i = 0; i < count; i += at_once) {
    source.load(from + i * size_of(from_type), values.data(), std::min(at_once, count - i));
    target.store(values.data(), to + i * size_of(to_type), std::min(at_once, count - i), 1, 0);
  }
}

void convert(const std::byte* from, PixelType from_type, std::byte* to, PixelType to_type,
             std::ptrdiff_t count) {
  const bool is_wide = std::max(arithmetic_type(from_type), arithmetic_type(to_type)) == PixelType::f64;
  (is_wide ? convert<double> : convert<float>)(from, from_type, to, to_type, count);
}

/// Turns blocks of the image into keys and back, and sees to the missing pixels that the method does not.
class CpuSolver final : public neighbourhood::Solver {
 public:
  /// With `seconds` for each value on one core.
  CpuSolver(SpecPtr spec, Approach approach, bool finds_maxima, double seconds)
      : spec_(std::move(spec)),
        approach_(std::move(approach)),
        finds_maxima_(finds_maxima),
        seconds_(seconds) {
    const auto highest = static_cast<std::int64_t>(~std::uint64_t{0} >> (65 - 8 * key_bytes(*spec_)));
    // A maximum meets the highest key wherever it is, and the lowest only where there is no other.
    gap_ = finds_maxima && !spreads() ? ~highest : highest;
    flip_ = finds_maxima && spec_->is_minimum() ? -1 : 0;
    const Border border = spec_->around.border;
    store_value(outside_.data(), values_, border.mode == BorderMode::constant ? border.value : 0);
    is_outside_missing_ = coding_.encode(outside_.data(), outside_.data(), 1, flip_, gap_);
  }

  std::string identity() const override { return fmt::format("{} on {}", spec_->text(), cpu::target().name); }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const MutableView output = outputs[0].host();
    const int workers = neighbourhood::workers_for(seconds_ * static_cast<double>(output.size().volume()) *
                                                   output.channels());
    while (std::ssize(workers_) < workers) workers_.emplace_back();
    neighbourhood::for_blocks(
        output.size(), approach_.block(output.size()), approach_.step, workers, [&](Rect block, int worker) {
          make(workers_[worker], inputs[0].host(), {block.x, block.y, block.z}, output.region(block));
        });
  }

 private:
  struct alignas(128) Worker {
    std::unique_ptr<Method> method;
    /// Finds the outputs that a missing pixel spreads to.
    std::unique_ptr<Method> spreader;
    cpu::Buffer<std::byte> source;
    cpu::Buffer<std::byte> result;
    cpu::Buffer<std::byte> marks;
  };

  bool spreads() const { return spec_->around.missing == Missing::spread; }

  static void for_rows(Size size, const auto& use) {
    for (int z = 0; z < size.depth; ++z) {
      for (int y = 0; y < size.height; ++y) use(glm::ivec3(0, y, z));
    }
  }

  /// Returns whether there may be gaps.
  bool load(ImageView input, glm::ivec3 corner, Size size, Block keys) const {
    bool has_gaps = is_outside_missing_;
    const auto encode = [&](const std::byte* from, std::byte* to, std::ptrdiff_t count) {
      if (input.type() != values_) convert(std::exchange(from, to), input.type(), to, values_, count);
      has_gaps |= coding_.encode(from, to, count, flip_, gap_);
    };
    const neighbourhood::RowSource rows(input, corner.x, size.width, spec_->around.border.mode,
                                        key_bytes(*spec_), outside_.data(), encode);
    for_rows(size, [&](glm::ivec3 row) { rows.read(corner.y + row.y, corner.z + row.z, keys.at(row)); });
    return has_gaps;
  }

  void make(Worker& worker, ImageView input, glm::ivec3 first, MutableView output) const {
    const Neighbourhood& around = spec_->around;
    const Size size = output.size();
    const Size room = size_with(round_up(sides_of(size), sides_of(approach_.step)));
    const Block source = Block::in(worker.source, around.source_size(room), pixel_bytes_);
    const Block result = Block::in(worker.result, room, pixel_bytes_);
    const bool has_gaps =
        load(input, first + shift() - around.footprint.anchor(), around.source_size(size), source);
    if (!worker.method) worker.method = approach_.make();
    worker.method->run(source, result, size, has_gaps && !spreads());

    const bool has_marks = has_gaps && (spreads() ? !finds_maxima_ : around.missing == Missing::keep);
    const Block marks = has_marks ? Block::in(worker.marks, size, pixel_bytes_) : Block();
    if (has_marks && spreads()) {
      if (!worker.spreader) worker.spreader = by_passes(spec_).make();
      worker.spreader->run(source, marks, size, false);
    } else if (has_marks) {
      load(input, first + shift(), size, marks);
    }
    const std::ptrdiff_t count = std::ptrdiff_t{size.width} * output.channels();
    for_rows(size, [&](glm::ivec3 row) {
      std::byte* const keys = result.at(row);
      std::byte* const to = output.plane(row.z).row(row.y);
      if (has_marks) coding_.copy_gaps(marks.at(row), keys, count, gap_);
      coding_.decode(keys, output.type() == values_ ? to : keys, count, flip_);
      if (output.type() != values_) convert(keys, values_, to, output.type(), count);
    });
  }

  SpecPtr spec_;
  Approach approach_;
  bool finds_maxima_;
  double seconds_;
  PixelType values_ = spec_->values();
  int pixel_bytes_ = pixel_bytes(*spec_);
  Coding coding_ = coding_for(values_);
  std::int64_t gap_ = 0;
  std::int64_t flip_ = 0;
  alignas(8) std::array<std::byte, 8> outside_{};
  bool is_outside_missing_ = false;
  std::deque<Worker> workers_;
};

tuner::Variant variant_for(const char* name, Approach (*approach_for)(const SpecPtr&), const SpecPtr& spec,
                           Size size) {
  constexpr double seconds_per_byte = 3e-11;
  try {
    Approach approach = approach_for(spec);
    const double each = approach.seconds + key_bytes(*spec) * seconds_per_byte;
    const double seconds = each * static_cast<double>(size.volume()) * spec->input.channels;
    const double setup_seconds = approach.setup_seconds;
    return {.name = name,
            .estimate = 1e-6 + seconds / neighbourhood::workers_for(seconds),
            .build_estimate = setup_seconds,
            .build = [spec, way = std::move(approach), finds_maxima = approach_for == by_passes, each] {
              return std::make_unique<CpuSolver>(spec, way, finds_maxima, each);
            }};
  } catch (const Unsupported& reason) {
    return tuner::unsupported(name, Storage::host, reason.what());
  }
}

}  // namespace

double vectors_per_group() { return group_bytes / 4.0 / cpu::target().float_lanes; }

std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size size) {
  if (spec->is_extreme()) return {variant_for("cpu/passes", by_passes, spec, size)};
  return {variant_for("cpu/network", by_network, spec, size),
          variant_for("cpu/histogram", by_histogram, spec, size),
          variant_for("cpu/sorted", by_sorting, spec, size)};
}

std::vector<tuner::Variant> likely_cpu_variants(const SpecPtr& spec, Size size) {
  if (spec->is_extreme()) return cpu_variants(spec, size);
  const Footprint& footprint = spec->around.footprint;
  std::vector<tuner::Variant> variants;
  if (footprint.count() <= 400) variants.push_back(variant_for("cpu/network", by_network, spec, size));
  if (has_compiled_network(*spec)) return variants;
  if (spec->values() == PixelType::u8 && footprint.is_box() && footprint.size().depth == 1)
    variants.push_back(variant_for("cpu/histogram", by_histogram, spec, size));
  variants.push_back(variant_for("cpu/sorted", by_sorting, spec, size));
  return variants;
}

std::string cpu_class_of(const Spec& spec) {
  // Sorting has other loops for these, and they take far longer than their validation.
  const Footprint& footprint = spec.around.footprint;
  if (!spec.is_extreme() &&
      (footprint.count() > 2500 || (!footprint.is_box() && footprint.chords().size() > 64)))
    return {};
  const auto digit = [](auto choice) { return static_cast<char>('0' + static_cast<int>(choice)); };
  return {'r',
          digit(spec.input.type),
          digit(spec.values()),
          digit(spec.output),
          digit(spec.around.missing),
          digit(has_compiled_network(spec) ? spec.count() : 0),
          digit(!spec.is_extreme() && spec.around.footprint.size().depth > 1)};
}

Spec specimen_of(const Spec& spec, std::string_view variant) {
  Spec small = spec;
  small.input = {spec.input.type};
  if (has_compiled_network(spec)) return small;
  const int planes = spec.around.footprint.size().depth > 1 ? 2 : 1;
  small.around.footprint = Footprint::box(variant == "cpu/passes" ? Size{5, 8} : Size{4, 3, planes});
  small.rank = variant == "cpu/passes" ? 0 : 4;
  return small;
}

}  // namespace glconv::rank
