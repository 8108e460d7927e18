#include <cstring>

#include "core/parallel.hpp"
#include "cpu/convert.hpp"
#include "ops/resize/cpu/loops.hpp"
#include "ops/resize/cpu/resampler.hpp"

namespace glconv::resize {
namespace {

class Nearest final : public Resampler {
 public:
  explicit Nearest(const Spec& spec) : spec_(spec) {}

  void prepare(const Place& place) override {
    rows_ = taps_of(down(spec_, place)).spans;
    const int units = static_cast<int>(spec_.input.pixel_bytes()) / picker_.unit_bytes;
    firsts_ = first_values(taps_of(across(spec_, place)), units);
    groups_ = groups_of(firsts_, picker_.lanes, picker_.table);
    indices_.reshape(1, std::ssize(groups_) * picker_.lanes * picker_.unit_bytes);
    // Vectors must not reach beyond either row, so the last units go one by one.
    const int last_table = place.input_window.width * units - picker_.table;
    std::size_t whole = 0;
    for (picked_ = 0; last_table >= 0 && picked_ + picker_.lanes <= firsts_.size(); ++whole) {
      Group& group = groups_[whole];
      group.from = std::min(group.from, last_table);
      for (int lane = 0; lane < group.lanes; ++lane) {
        store_value(indices_.row() + (whole * picker_.lanes + lane) * picker_.unit_bytes,
                    picker_.unit_bytes == 1 ? PixelType::u8 : PixelType::i32,
                    firsts_[picked_++] - group.from);
      }
    }
    groups_.resize(whole);
  }

  void run(ImageView input, MutableView output) override {
    const std::size_t traffic = output.row_bytes() + input.row_bytes();
    const int bands =
        static_cast<int>(std::clamp<std::size_t>(traffic * rows_.size() >> 17, 1, 4 * scratch_.size()));
    parallel_tasks(bands, static_cast<int>(scratch_.size()), [&](int band, int worker) {
      const auto first = static_cast<int>(rows_.size() * band / bands);
      for (int y = first; y < std::ssize(rows_) * (band + 1) / bands; ++y) {
        if (y > first && rows_[y] == rows_[y - 1]) {
          std::memcpy(output.row(y), output.row(y - 1), output.row_bytes());
        } else if (spec_.output == spec_.input.type) {
          pick(input.row(rows_[y].first), output.row(y));
        } else {
          pick_and_convert(input.row(rows_[y].first), output.region({0, y, output.width(), 1}),
                           scratch_[worker]);
        }
      }
    });
  }

 private:
  void pick(const std::byte* from, std::byte* to) const {
    picker_.pick(groups_, indices_.row(), from, to);
    for (std::size_t i = picked_; i < firsts_.size(); ++i) {
      if (picker_.unit_bytes == 1) {
        to[i] = from[firsts_[i]];
      } else {
        std::memcpy(to + 4 * i, from + std::ptrdiff_t{4} * firsts_[i], 4);
      }
    }
  }

  void pick_and_convert(const std::byte* from, MutableView to, cpu::Buffer<double>& scratch) const {
    const std::ptrdiff_t values = std::ptrdiff_t{to.width()} * to.channels();
    scratch.reshape(2, values);
    auto* picked = reinterpret_cast<std::byte*>(scratch.row(0));
    pick(from, picked);
    if (direct_ != nullptr) return direct_(picked, to.data(), values, 1, 0);
    cpu::converter<double>(spec_.input.type).load(picked, scratch.row(1), values);
    cpu::converter<double>(spec_.output).store(scratch.row(1), to.data(), values, 1, 0);
  }

  Spec spec_;
  Picker picker_ = picker(spec_.input.pixel_bytes());
  cpu::DirectConverter direct_ = cpu::direct_converter(spec_.input.type, spec_.output);
  std::vector<Span> rows_;
  std::vector<int> firsts_;
  std::vector<Group> groups_;
  cpu::Buffer<std::byte> indices_;
  /// The units that the groups cover.
  std::size_t picked_ = 0;
  std::vector<cpu::Buffer<double>> scratch_ = std::vector<cpu::Buffer<double>>(thread_count());
};

}  // namespace

std::unique_ptr<Resampler> make_nearest(const Spec& spec) { return std::make_unique<Nearest>(spec); }

}  // namespace glconv::resize
