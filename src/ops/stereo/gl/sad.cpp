#include <algorithm>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "gl/store.hpp"
#include "ops/stereo/gl/shader_solver.hpp"

namespace glconv::stereo {
namespace {

class SadTile final : public ShaderSolver {
 public:
  SadTile(const Setting& setting, int rows)
      : ShaderSolver(setting),
        reach_(2 * options().window_radius()),
        tile_{(invocations - reach_) / rows * rows, rows} {
    // Beyond these, a column no longer fits the registers, and llvmpipe ends loops early.
    if (reach_ > 32) fail<Unsupported>("its tiles take a radius of at most 16");
    if (options().disparities() > 8192) fail<Unsupported>("it takes at most 8192 disparities");
    const int staged = round_up((rows + reach_) * (invocations + chunk), invocations);
    if (4 * (staged + rows * (invocations + 1)) > caps().info.limits.shared_memory_bytes)
      fail<Unsupported>("its tile is beyond the device's shared memory");

    shader::Code code = preamble();
    declare_pair(code);
    declare_disparities(code);
    code.define("INVOCATIONS", invocations);
    code.define("CHUNK", chunk);
    code.define("STAGED", staged);
    code.define("RADIUS", reach_ / 2);
    code.define("WIDTH", tile_.width);
    code.define("HEIGHT", rows);
    code.append(shader::unknown_zero(!caps().software() && (rows + reach_) * channels() > most_unpacked));
    define_unrolled(code, "ALONG_WINDOWS", rows + reach_);
    define_unrolled(code, "EACH_OUTPUT", rows);
    define_unrolled(code, "EACH_QUAD", rows / 4);
    add_pass(std::move(code), "stereo/sad_tile.comp");
  }

  double seconds(Size size) const override {
    const Size covered{round_up(size.width, tile_.width), round_up(size.height, tile_.height)};
    return estimate(covered, steps(), static_cast<double>(covered.area()) / tile_.height, 1);
  }

  gl::Work longest_pass() const override {
    return {.code_length = (tile_.height + reach_) * (15.0 + 10 * channels())};
  }

 private:
  static constexpr int invocations = 128;
  /// Disparities for which the right image is staged at once.
  static constexpr int chunk = 32;
  /// Values of the left column that a large GPU has registers for.
  static constexpr int most_unpacked = 96;

  double steps() const {
    const double overlap = 1 + static_cast<double>(reach_) / tile_.height;
    return (10 + overlap * (10 + 4 * channels())) * invocations / tile_.width;
  }

  void dispatch(const Operands& operands) override {
    start(0, operands).dispatch(operands.left.size(), tile_, steps() * options().disparities());
  }

  int reach_;
  Size tile_;
};

class SadPasses final : public ShaderSolver {
 public:
  // A run of at least the window's width bounds the share that starting it takes.
  SadPasses(const Setting& setting, int run)
      : ShaderSolver(setting),
        reach_(2 * options().window_radius()),
        run_(std::max(run, round_up(reach_, 4))) {
    shader::Code columns = preamble();
    declare_pair(columns);
    declare_scratch(columns, "sums", sums_binding, "writeonly", 4);
    add_pass(std::move(columns), "stereo/sad_columns.comp");

    shader::Code rows = preamble();
    declare_disparities(rows);
    declare_scratch(rows, "sums", sums_binding, "readonly", 4);
    declare_scratch(rows, "best", best_binding, "", 4);
    add_pass(std::move(rows), "stereo/sad_rows.comp");
  }

  double seconds(Size size) const override {
    gl::check_fits(caps(), Storage::buffer, {size.width + reach_, 1}, {PixelType::i32, 4});
    const int dispatches =
        2 * ceil_div(options().disparities(), 4) * ceil_div(size.height, band_height(size));
    // llvmpipe pays no more for these loads than for those from shared memory.
    return estimate(size, caps().software() ? steps() / 4 : steps(), static_cast<double>(size.area()) / run_,
                    dispatches);
  }

  gl::Work longest_pass() const override { return {.code_length = 200.0 * channels()}; }

 private:
  static constexpr int sums_binding = first_free_binding;
  static constexpr int best_binding = first_free_binding + 1;

  double steps() const { return (100 + 20 * channels()) * (1 + 0.5 * reach_ / run_); }

  /// As many rows as keep the columns' sums within one buffer of moderate size.
  int band_height(Size size) const {
    const std::int64_t room = std::min<std::int64_t>(caps().info.limits.buffer_bytes, 256 << 20);
    const std::int64_t pitch = 16 * round_up<std::int64_t>(size.width + reach_, 8);
    return static_cast<int>(std::clamp<std::int64_t>(room / pitch, 1, size.height));
  }

  void dispatch(const Operands& operands) override {
    const Size size = operands.left.size();
    const int most_rows = band_height(size);
    for (int top = 0; top < size.height; top += most_rows) {
      const Size band{size.width, std::min(most_rows, size.height - top)};
      const Surface sums = scratch(0, {band.width + reach_, band.height}, 4);
      const Surface best = scratch(1, band, 2);
      for (int index = 0; index < options().disparities(); index += 4) {
        const auto run_pass = [&](int pass, Size covered, Size tile) {
          gl::Launch launch = start(pass, operands);
          launch.image("sums", sums_binding, sums);
          launch.image("best", best_binding, best);
          launch.set("radius", reach_ / 2);
          launch.set("run", run_);
          launch.set("top", top);
          launch.set("first_index", index);
          launch.dispatch(covered, tile, 2 * steps());
        };
        run_pass(0, sums.size(), {64, run_});
        run_pass(1, band, {run_, 64});
      }
    }
  }

  int reach_;
  int run_;
};

}  // namespace

std::unique_ptr<ShaderSolver> make_sad_tile(const Setting& setting, int rows) {
  return std::make_unique<SadTile>(setting, rows);
}

std::unique_ptr<ShaderSolver> make_sad_passes(const Setting& setting, int run) {
  return std::make_unique<SadPasses>(setting, run);
}

}  // namespace glconv::stereo
