#include <cstring>

#include "core/parallel.hpp"
#include "cpu/convert.hpp"
#include "ops/resize/cpu/loops.hpp"
#include "ops/resize/cpu/resampler.hpp"
#include "ops/resize/recent.hpp"

namespace glconv::resize {
namespace {

/// Which units of an input row make an output row.
struct Columns {
  std::vector<int> firsts;
  std::vector<Group> groups;
  cpu::Buffer<std::byte> indices;
  /// The units that the groups cover.
  std::size_t picked = 0;
};

class Nearest final : public Resampler {
 public:
  explicit Nearest(const Spec& spec) : spec_(spec) {}

  void prepare(const Place& place) override {
    const AxisWindow rows = down(spec_, place);
    const AxisWindow columns = across(spec_, place);
    rows_ = recent_rows_.get(rows, [&](Taps& taps) { taps = taps_of(rows); }).spans;
    columns_ = &recent_columns_.get(columns, [&](Columns& made) { fill(made, taps_of(columns)); });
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
  void fill(Columns& columns, const Taps& taps) const {
    auto& [firsts, groups, indices, picked] = columns;
    firsts = first_values(taps, static_cast<int>(spec_.input.pixel_bytes()) / picker_.unit_bytes);
    groups = groups_of(firsts, picker_.lanes, picker_.table);
    indices.reshape(1, std::ssize(groups) * picker_.lanes * picker_.unit_bytes);
    // Vectors must not reach beyond either row, so the last units go one by one.
    const int last_table = firsts.back() + 1 - picker_.table;
    std::size_t whole = 0;
    for (picked = 0; last_table >= 0 && picked + picker_.lanes <= firsts.size(); ++whole) {
      Group& group = groups[whole];
      group.from = std::min(group.from, last_table);
      for (int lane = 0; lane < group.lanes; ++lane) {
        store_value(indices.row() + (whole * picker_.lanes + lane) * picker_.unit_bytes,
                    picker_.unit_bytes == 1 ? PixelType::u8 : PixelType::i32, firsts[picked++] - group.from);
      }
    }
    groups.resize(whole);
  }

  void pick(const std::byte* from, std::byte* to) const {
    const auto& [firsts, groups, indices, picked] = *columns_;
    picker_.pick(groups, indices.row(), from, to);
    for (std::size_t i = picked; i < firsts.size(); ++i) {
      if (picker_.unit_bytes == 1) {
        to[i] = from[firsts[i]];
      } else {
        std::memcpy(to + 4 * i, from + std::ptrdiff_t{4} * firsts[i], 4);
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
  Recent<Taps> recent_rows_;
  Recent<Columns> recent_columns_;
  std::span<const Span> rows_;
  const Columns* columns_ = nullptr;
  std::vector<cpu::Buffer<double>> scratch_ = std::vector<cpu::Buffer<double>>(thread_count());
};

}  // namespace

std::unique_ptr<Resampler> make_nearest(const Spec& spec) { return std::make_unique<Nearest>(spec); }

}  // namespace glconv::resize
