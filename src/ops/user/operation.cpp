#include "ops/user/operation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "ops/user/problem.hpp"
#include "tune/device_state.hpp"

namespace glconv {
namespace user {
namespace {

using ops::Arguments;
using ops::Kind;

void check_channels(std::string_view shader, Format format) {
  if (format.channels > tuner::most_shader_channels)
    fail("{}: a shader takes up to {} channels, not {}", shader, tuner::most_shader_channels,
         format.channels);
}

std::vector<std::string> image_names(const Arguments& arguments) {
  constexpr std::size_t longest_name = 32;
  std::vector<std::string> names = {"source"};
  const std::string given = arguments.has("names") ? arguments.word("names")
                            : arguments.images > 1 ? "second"
                                                   : "";
  for (const std::string_view name : split_words(given, ", ")) {
    const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
    if (name.size() > longest_name || !is_letter(name.front()) || !std::ranges::all_of(name, is_plain) ||
        std::ranges::count(names, name) > 0) {
      fail<InvalidArgument>("'{}' cannot name another image of a shader", name);
    }
    names.emplace_back(name);
  }
  if (std::ssize(names) != arguments.images) {
    fail<InvalidArgument>("its {} images after the first need as many names, as in names=\"flow, mask\"",
                          arguments.images - 1);
  }
  return names;
}

class Shader final : public ops::Operation {
 public:
  explicit Shader(const Arguments& arguments)
      : shader_(arguments.get_if<UserShader>("code")->state()),
        names_(image_names(arguments)),
        border_(arguments.border()) {
    for (const auto& [name, value] : arguments.values) {
      if (name != "code" && name != "names" && name != "border")
        uniforms_.emplace_back(name, arguments.numbers(name));
    }
    parameters();
  }

  Format format(std::span<const Format> inputs) const override {
    for (const Format input : inputs) check_channels(shader_->name(), input);
    return inputs.front();
  }
  bool runs_in_groups() const override { return false; }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    std::vector<Size> sizes(call.inputs.size());
    std::ranges::transform(call.inputs, sizes.begin(), &ops::Operand::size);
    return make_problem({shader_, names_, ops::formats_of(call.inputs), call.outputs[0].format.type, border_},
                        sizes);
  }
  const void* plan_identity() const override { return shader_.get(); }

  void check_on(detail::DeviceState& device) const override {
    constexpr Format any{PixelType::f32, 4};
    try {
      check_compiles(device.context_for_shaders(),
                     {shader_, names_, std::vector(names_.size(), any), any.type, border_});
    } catch (const Unsupported&) {
      throw;
    } catch (const Error&) {
      const int line =
          std::max(shader_->line_of_function("second"), shader_->line_of_function("second_size"));
      if (line == 0 || std::ranges::count(names_, "second") > 0) throw;
      fail<InvalidArgument>("{}:{}: it reads a second image, but none was given", shader_->name(), line);
    }
  }

  void prepare(tuner::Solver& solver, const ops::Call&) const override {
    Parameters all = parameters();
    for (const ShaderParameter& parameter : all) {
      if (parameter.value.empty())
        fail<InvalidArgument>("{}: the parameter {} has no default, and was not set", shader_->name(),
                              parameter.name);
    }
    static_cast<Solver&>(solver).set(std::move(all), border_.value);
  }
  bool has_live_values() const override { return true; }
  bool answers_for_pixels() const override { return false; }
  bool has_reference() const override { return false; }

 private:
  Parameters parameters() const {
    Parameters all = *shader_->parameters();
    for (const auto& [name, value] : uniforms_) shader_->set_in(all, name, value);
    return all;
  }

  std::shared_ptr<const ShaderState> shader_;
  std::vector<std::string> names_;
  Border border_;
  /// Those that the call sets.
  std::vector<std::pair<std::string, std::vector<double>>> uniforms_;
};

}  // namespace

ops::Definitions definitions() {
  return {{.info = {"shader",
                    "Your own GLSL, which is not validated; further arguments set its uniforms",
                    {{"image"},
                     {"more", Kind::images},
                     {"code", Kind::shader, "", "A file, or the text itself"},
                     {"names", Kind::word, "none",
                      "The functions that read the further images; by default, second"},
                     ops::border_parameter}},
           .make = [](const Arguments& arguments) { return std::make_shared<Shader>(arguments); },
           .takes_any_name = true}};
}

}  // namespace user

Step steps::shader(const UserShader& shader, const ShaderOptions& options) {
  std::vector<Argument> images = {Node::input()};
  std::vector<std::string> names;
  if (options.second) {
    user::check_channels(shader.name(), options.second->format());
    images.emplace_back(Node(*options.second));
    names.emplace_back("second");
  }
  for (const auto& [name, image] : options.images) {
    images.emplace_back(image);
    names.push_back(name);
  }
  NamedArguments named = {{"code", shader}};
  if (!options.images.empty()) named.emplace_back("names", fmt::format("{}", fmt::join(names, ", ")));
  if (options.border.mode != BorderMode::replicate)
    named.emplace_back("border", ops::argument_for(options.border));
  return call("shader", images, named);
}

}  // namespace glconv
