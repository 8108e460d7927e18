#include <algorithm>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/stereo_options.hpp"
#include "gl/store.hpp"
#include "ops/stereo/gl/shader_solver.hpp"

namespace glconv::stereo {
namespace {

/// The scratch images, which take the free bindings in this order. The picks take the greys' place, and the
/// filled disparities the left census's.
enum Slot : std::uint8_t { greys, left_census, right_census, penalties, claims, slots };
constexpr Slot picks = greys;
constexpr Slot filled = left_census;

enum Pass : std::uint8_t { grey_pass, census_pass, path_pass, pick_pass, fill_pass, median_pass };

struct Use {
  std::string_view name;
  Slot slot;
  std::string_view access;
};

class Sgm final : public ShaderSolver {
 public:
  Sgm(const Setting& setting, int lanes)
      : ShaderSolver(setting), lanes_(lanes), share_(round_up(ceil_div(options().disparities(), lanes), 4)) {
    // A share has to fit the registers.
    const int most = 32 * lanes;
    if (options().disparities() > most) fail<Unsupported>("it takes at most {} disparities", most);
    shader::Code grey = preamble();
    declare_pair(grey);
    add(std::move(grey), "grey", {{"greys", greys, "writeonly"}});
    add(preamble(), "census",
        {{"greys", greys, "readonly"},
         {"left_census", left_census, "writeonly"},
         {"right_census", right_census, "writeonly"},
         {"claims", claims, "writeonly"}});
    const Use left{"left_census", left_census, "readonly"};
    const Use right{"right_census", right_census, "readonly"};
    add(path_constants(), "paths", {left, right, {"penalties", penalties, ""}});
    add(preamble(), "pick",
        {left,
         right,
         {"penalties", penalties, "readonly"},
         {"picks", picks, "writeonly"},
         {"claims", claims, ""}});
    add(preamble(), "fill",
        {{"picks", picks, "readonly"}, {"claims", claims, "readonly"}, {"filled", filled, "writeonly"}});
    shader::Code median = preamble();
    declare_disparities(median);
    add(std::move(median), "median", {{"filled", filled, "readonly"}});
  }

  double seconds(Size size) const override {
    const double idle_lanes = static_cast<double>(lanes_ * share_) / options().disparities();
    check_limits(size);
    return estimate(size, 40 + 4 * path_steps() * idle_lanes,
                    2.0 * lanes_ * std::min(size.width, size.height), 7);
  }

  gl::Work longest_pass() const override {
    return {.registers = 3.25 * share_, .code_length = 30.0 * share_};
  }

 private:
  static constexpr int path_invocations = 64;
  static constexpr Size pixel_tile{32, 4};

  double path_steps() const { return 20 + (30.0 + 5 * lanes_) / share_; }
  int words() const { return ceil_div(options().disparities(), 4); }

  shader::Code path_constants() const {
    shader::Code code = preamble();
    code.define("INVOCATIONS", path_invocations);
    code.define("LANES", lanes_);
    code.define("SHARE", share_);
    define_unrolled(code, "EACH_LANE", lanes_);
    define_unrolled(code, "EACH_INDEX", share_);
    define_unrolled(code, "EACH_WORD", share_ / 4);
    return code;
  }

  void add(shader::Code code, std::string_view name, std::initializer_list<Use> uses) {
    code.define("EDGE_CONTRAST", edge_contrast);
    code.define("STEPS_PER_PIXEL", steps_per_pixel);
    code.define("UNSEEN_COST", unseen_cost);
    code.append(shader::embedded("stereo/sgm_cost.glsl"));
    for (const Use& use : uses) declare_scratch(code, use.name, first_free_binding + use.slot, use.access);
    add_pass(std::move(code), fmt::format("stereo/sgm_{}.comp", name));
    uses_.emplace_back(uses);
  }

  void check_limits(Size size) const {
    // A path is one loop, and llvmpipe ends a shader's loops after 65535 iterations.
    if (std::max(size.width, size.height) > 60000) fail<Unsupported>("its paths end at 60000 pixels");
    const std::int64_t bytes = 4 * std::int64_t{round_up(size.width * words(), 32)} * size.height;
    if (bytes > caps().info.limits.buffer_bytes) {
      fail<Unsupported>("{} with {} disparities is beyond the device's buffers, which end at {} bytes",
                        to_string(size), options().disparities(), caps().info.limits.buffer_bytes);
    }
    gl::check_fits(caps(), Storage::buffer, padded(size), {PixelType::i32});
  }

  /// Wide enough for every lane's indices.
  Size padded(Size size) const { return {size.width + lanes_ * share_, size.height}; }

  void dispatch(const Operands& operands) override {
    const Size size = operands.left.size();
    check_limits(size);
    const std::array<Surface, slots> images = {
        scratch(greys, size), scratch(left_census, size), scratch(right_census, padded(size)),
        scratch(penalties, {size.width * words(), size.height}), scratch(claims, size)};
    const auto launch = [&](Pass pass) {
      gl::Launch started = start(pass, operands);
      for (const Use& use : uses_[pass])
        started.image(use.name, first_free_binding + use.slot, images[use.slot]);
      return started;
    };
    const double per_index = 40.0 * options().disparities();
    launch(grey_pass).dispatch(size, pixel_tile, 100);
    gl::Launch census = launch(census_pass);
    census.set("radius", options().window_radius());
    census.dispatch(padded(size), pixel_tile, 1000);
    follow_paths(launch(path_pass), size);
    launch(pick_pass).dispatch(size, pixel_tile, per_index);
    launch(fill_pass).dispatch(size, pixel_tile, per_index);
    gl::Launch median = launch(median_pass);
    median.set("rejecting", options().left_right_check ? 1 : 0);
    median.dispatch(size, {4 * pixel_tile.width, pixel_tile.height}, 100);
  }

  /// The path down sets the penalties. The other three then add to them at the same time.
  void follow_paths(gl::Launch launch, Size size) const {
    const Size tile{path_invocations / lanes_, 1};
    const int longest = std::max(size.width, size.height);
    const double per_step = 2 * path_steps() * lanes_ * share_;
    launch.set("step_penalty", options().step_penalty);
    launch.set("jump_penalties", {options().jump_penalty, jump_penalty_at_edges(options())});
    launch.set("first_direction", 0);
    launch.dispatch({size.width, 1}, tile, per_step * size.height);
    launch.set("first_direction", 1);
    launch.dispatch({longest, 3}, tile, per_step * longest);
  }

  int lanes_;
  /// The disparities that one invocation of a path takes.
  int share_;
  std::vector<std::vector<Use>> uses_;
};

}  // namespace

std::unique_ptr<ShaderSolver> make_sgm(const Setting& setting, int lanes) {
  return std::make_unique<Sgm>(setting, lanes);
}

}  // namespace glconv::stereo
