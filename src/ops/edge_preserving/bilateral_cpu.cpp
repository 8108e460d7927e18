#include <deque>

#include <fmt/core.h>
#include <glm/ext/vector_double3.hpp>

#include "core/values.hpp"
#include "cpu/buffer.hpp"
#include "cpu/convert.hpp"
#include "ops/edge_preserving/bilateral_loops.hpp"
#include "ops/edge_preserving/spec.hpp"
#include "ops/fused/cpu/loops.hpp"
#include "ops/neighbourhood/blocks.hpp"

namespace glconv::edge_preserving {
namespace {

/// On one core.
double seconds_for(const Spec& spec, Size size) {
  const double vectors = static_cast<double>(size.volume()) *
                         static_cast<double>(size_of(spec.arithmetic())) / 4 / cpu::target().float_lanes;
  return vectors * (spec.around.footprint.count() + 3) * (3 + spec.colors()) * 0.2e-9;
}

template <class T>
class CpuSolver final : public neighbourhood::Solver {
 public:
  explicit CpuSolver(SpecPtr spec) : spec_(std::move(spec)) { find_half_footprint(); }

  std::string identity() const override { return fmt::format("{} on {}", spec_->text(), cpu::target().name); }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const MutableView output = outputs[0].host();
    const int workers = neighbourhood::workers_for(seconds_for(*spec_, output.size()));
    while (std::ssize(workers_) < workers) workers_.emplace_back();
    const Size most = neighbourhood::block_within(600e3, output.size(), spec_->around.footprint.size(),
                                                  static_cast<int>(sizeof(T)) * channels_);
    neighbourhood::for_blocks(output.size(), most, {pixels_at_once, 1}, workers, [&](Rect block, int worker) {
      make(workers_[worker], inputs[0].host(), {block.x, block.y, block.z}, output.region(block));
    });
  }

 private:
  struct alignas(128) Worker {
    /// The rows of a pixel's channels follow one another, with room at both ends.
    cpu::Buffer<T> source;
    cpu::Buffer<T> sums;
    cpu::Buffer<T> weights;
    cpu::Buffer<T> interleaved;
    std::vector<T*> channels;
    std::vector<Tap<T>> taps;
  };
  struct HalfChord {
    /// From the anchor.
    glm::ivec3 first;
    std::vector<T> exponents;
  };

  /// The pixels that come after the anchor. The others mirror them.
  void find_half_footprint() {
    const Footprint& footprint = spec_->around.footprint;
    const double across = Spec::scale_for(spec_->sigma.space);
    const glm::dvec3 scales(across, across, Spec::scale_for(spec_->sigma.space_z));
    for (const auto& [corner, length] : footprint.chords()) {
      glm::ivec3 step = corner - footprint.anchor();
      const int end = step.x + length;
      if (step.y == 0 && step.z == 0) step.x = 1;
      if (std::pair(step.z, step.y) < std::pair(0, 0) || step.x >= end) continue;
      for (half_.push_back({step, {}}); step.x < end; ++step.x) {
        const glm::dvec3 far = glm::dvec3(step) * scales;
        half_.back().exponents.push_back(static_cast<T>(-(far.x * far.x + far.y * far.y + far.z * far.z)));
      }
    }
  }

  /// Returns a bound on the values' magnitudes, which is NaN if there are gaps.
  T load(Worker& worker, ImageView input, glm::ivec3 corner, Size size) const {
    const auto outside =
        static_cast<T>(spec_->around.border.mode == BorderMode::constant ? spec_->around.border.value : 0);
    const auto convert = [&](const std::byte* from, std::byte* to, std::ptrdiff_t count) {
      loader_.load(from, reinterpret_cast<T*>(to), count);
    };
    const neighbourhood::RowSource rows(input, corner.x, size.width, spec_->around.border.mode, sizeof(T),
                                        reinterpret_cast<const std::byte*>(&outside), convert);
    T largest =
        std::abs(outside) + (is_integer(input.type()) ? static_cast<T>(highest_value(input.type())) : 0);
    for (int row = 0; row < size.height * size.depth; ++row) {
      for (int c = 0; c < channels_; ++c)
        worker.channels[c] = worker.source.row(row * channels_ + c) + lead_ - anchor_.x;
      T* const values = channels_ == 1 ? worker.channels[0] : worker.interleaved.row();
      rows.read(corner.y + row % size.height, corner.z + row / size.height,
                reinterpret_cast<std::byte*>(values));
      if (!is_integer(input.type()) && !std::isnan(largest))
        largest = std::max(loops_.largest_magnitude(values, std::ptrdiff_t{size.width} * channels_), largest);
      if (channels_ > 1) mover_.split(values, worker.channels, size.width);
    }
    return largest;
  }

  Summing summing_for(double largest) const {
    // Within these, squares neither overflow nor underflow, and the least weight makes any difference
    // harmless.
    const double sigma = spec_->sigma.range;
    if (!(sigma > 1e-9 && sigma < 1e9 && largest < 1e6 * sigma)) return Summing::guarded;
    // Sums of 8-bit values are then off by less than an integer result may be.
    constexpr int most_taps = 1000;
    const bool may_round =
        is_integer(spec_->output) && largest < 512 && spec_->around.footprint.count() < most_taps;
    return may_round ? Summing::values : Summing::differences;
  }

  void find_taps(Worker& worker, Size source) const {
    worker.taps.clear();
    for (const auto& [first, exponents] : half_) {
      std::ptrdiff_t offset =
          first.x + (first.y + first.z * source.height) * channels_ * worker.source.pitch();
      for (const T exponent : exponents) {
        worker.taps.push_back({-offset, exponent});
        worker.taps.push_back({offset++, exponent});
      }
    }
  }

  void store(Worker& worker, const Layout<T>& layout, Row<T> row, std::byte* to) const {
    for (int c = 0; c < channels_; ++c)
      worker.channels[c] = (c < layout.colors ? row.sums : row.source) + c * layout.channel_step;
    if (channels_ > 1) mover_.merge(worker.channels, worker.interleaved.row(), layout.pixels);
    storer_.store(channels_ > 1 ? worker.interleaved.row() : row.sums, to,
                  std::ptrdiff_t{layout.pixels} * channels_, 1, 0);
  }

  void make(Worker& worker, ImageView input, glm::ivec3 first, MutableView output) const {
    const Size source = spec_->around.source_size(output.size());
    const std::ptrdiff_t room = output.width() + 2 * lead_;
    // Only so many rows are ever unfinished.
    const int open_rows = anchor_.z * source.height + anchor_.y + 1;
    const int sum_rows = spec_->colors() + 1;
    worker.source.reshape(source.height * source.depth * channels_, room);
    worker.sums.reshape(open_rows * sum_rows, room);
    worker.weights.reshape(2 * anchor_.x + 1, room);
    worker.interleaved.reshape(1, room * channels_);
    worker.channels.resize(channels_);
    const T largest = load(worker, input, first + shift() - anchor_, source);
    const bool treats_gaps = std::isnan(largest) && spec_->around.missing != Missing::keep;
    if (treats_gaps) find_taps(worker, source);
    const Layout<T> layout{worker.source.pitch(), output.width(),
                           spec_->colors(),       static_cast<T>(Spec::scale_for(spec_->sigma.range)),
                           summing_for(largest),  worker.weights.row(),
                           worker.weights.pitch()};
    const auto row_at = [&](glm::ivec3 at) {
      const int index = (at.z + anchor_.z) * source.height + at.y + anchor_.y;
      return Row<T>{worker.source.row(index * channels_) + lead_,
                    worker.sums.row(index % open_rows * sum_rows) + lead_};
    };
    const auto is_wanted = [&](glm::ivec3 at) {
      return at.y >= 0 && at.y < output.height() && at.z >= 0 && at.z < output.depth();
    };
    std::fill_n(worker.sums.row(), open_rows * sum_rows * layout.channel_step, T{0});
    for (int index = 0; index < source.height * (anchor_.z + output.depth()); ++index) {
      const glm::ivec3 at = glm::ivec3(0, index % source.height, index / source.height) - anchor_;
      const Row<T> row = row_at(at);
      for (const auto& [step, exponents] : half_) {
        if (is_wanted(at) || is_wanted(at + step))
          loops_.add_pairs(layout, row, row_at(at + step), {step.x, exponents});
      }
      if (is_wanted(at)) {
        loops_.finish(layout, row);
        if (treats_gaps) loops_.treat_gaps(layout, row, worker.taps, spec_->around.missing);
        store(worker, layout, row, output.plane(at.z).row(at.y));
      }
      std::fill_n(row.sums - lead_, sum_rows * layout.channel_step, T{0});
    }
  }

  SpecPtr spec_;
  glm::ivec3 anchor_ = spec_->around.footprint.anchor();
  /// The room at each end of a row.
  int lead_ = round_up(2 * anchor_.x, 16) + pixels_at_once;
  std::vector<HalfChord> half_;
  int channels_ = spec_->input.channels;
  Loops<T> loops_ = bilateral_loops();
  fused::Loops<T> mover_ = fused::loops();
  cpu::Converter<T> loader_ = cpu::converter<T>(spec_->input.type);
  cpu::Converter<T> storer_ = cpu::converter<T>(spec_->output);
  std::deque<Worker> workers_;
};

}  // namespace

std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size size) {
  const double seconds = seconds_for(*spec, size);
  return {{.name = "cpu/direct",
           .estimate = 1e-6 + seconds / neighbourhood::workers_for(seconds),
           .build = [spec]() -> std::unique_ptr<tuner::Solver> {
             if (spec->arithmetic() == PixelType::f64) return std::make_unique<CpuSolver<double>>(spec);
             return std::make_unique<CpuSolver<float>>(spec);
           }}};
}

}  // namespace glconv::edge_preserving
