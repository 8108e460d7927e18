#include "tune/device_list.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "core/fail.hpp"
#include "core/host_cpu.hpp"
#include "core/numbers.hpp"
#include "gl/egl.hpp"

namespace glconv {
namespace tuner {
namespace {

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

/// Under WSL, Mesa offers the GPU as its software device, and only the renderer's name tells. Elsewhere that
/// device is not worth loading to find a GPU, unless GLCONV_GL_LIMITS may make it count as one.
bool software_device_may_be_gpu() {
  std::error_code error;
  return std::filesystem::exists("/dev/dxg", error) || std::getenv("GLCONV_GL_LIMITS") != nullptr;
}

/// Goes through the GL devices, and notes why some do not open.
class Finder {
 public:
  /// Opens them in turn, up to the first that is wanted.
  std::optional<Opened> first(FunctionRef<bool(Opened&)> wanted, bool with_software = true) {
    refusals_.clear();
    int index = 0;
    for (const gl::EglDevice& device : gl::egl_devices()) {
      if (device.software && !with_software) break;
      Opened opened;
      try {
        opened.context = std::make_unique<gl::Context>(gl::open_headless(device));
      } catch (const Unsupported& error) {
        const std::string name = device.software ? "the software renderer" : "a GPU";
        refusals_.push_back(fmt::format("{} does not open: {}",
                                        device.file.empty() ? name : "the GPU " + device.file, error.what()));
        continue;
      }
      opened.info = opened.context->caps().info;
      opened.info.index = index++;
      if (wanted(opened)) return opened;
    }
    return std::nullopt;
  }

  /// The first discrete GPU, or else the first GPU, or else software if that will do.
  std::optional<Opened> best(bool software_will_do) {
    std::optional<Opened> runner_up;
    auto found = first(
        [&](Opened& opened) {
          const bool is_gpu = opened.info.kind == DeviceKind::gpu;
          if (is_gpu && is_discrete(opened.info.renderer)) return true;
          if (is_gpu && !runner_up) runner_up = std::move(opened);
          return false;
        },
        software_device_may_be_gpu());
    if (!found) found = std::move(runner_up);
    return found || !software_will_do ? std::move(found) : first([](Opened&) { return true; });
  }

  const std::vector<std::string>& refusals() const { return refusals_; }

  [[noreturn]] void give_up(std::string message) const {
    for (const std::string& refusal : refusals_) message += "; " + refusal;
    throw Unsupported(message);
  }

 private:
  std::vector<std::string> refusals_;
};

bool selects(std::string_view selector, const DeviceInfo& info) {
  constexpr std::string_view platform = "platform:";
  if (selector == "software") return info.kind == DeviceKind::software;
  if (const auto index = parse_number<int>(selector)) return info.index == *index;
  if (selector.starts_with(platform))
    return contains_ignoring_case(info.platform, selector.substr(platform.size()));
  return contains_ignoring_case(info.renderer, selector);
}

}  // namespace

// Neither EGL nor GL says so.
bool is_discrete(std::string_view renderer) {
  constexpr std::array cards = {
      "NVIDIA",        "GeForce",    "Quadro",          "Tesla",       "Radeon RX",  "Radeon (TM) RX",
      "Radeon(TM) RX", "Radeon Pro", "Radeon (TM) Pro", "Radeon AI",   "Radeon VII", "Instinct",
      "FirePro",       "Arc(tm) A",  "Arc(tm) B",       "Arc(tm) Pro", "(DG1",       "(DG2",
      "(BMG",          "navi",       "polaris"};
  constexpr std::array built_in = {"Tegra", "RX Vega 10 Graphics", "RX Vega 11 Graphics"};
  const auto named = [&](const char* name) { return contains_ignoring_case(renderer, name); };
  return std::ranges::any_of(cards, named) && std::ranges::none_of(built_in, named);
}

std::optional<Opened> open_gpu() { return Finder().best(false); }

Opened open_selected(std::string_view selector) {
  gl::refuse_after_fork();
  Finder finder;
  if (selector == "gl" || selector == "gpu") {
    if (auto opened = finder.best(selector == "gl")) return std::move(*opened);
    finder.give_up(selector == "gl"
                       ? "no OpenGL driver could be opened through EGL, and only the CPU needs none"
                       : "there is no hardware GPU with a working OpenGL driver");
  }
  if (auto opened = finder.first([&](Opened& one) { return selects(selector, one.info); }))
    return std::move(*opened);
  const std::vector<DeviceInfo> devices = list_devices();
  if (selects(selector, devices.back())) return {nullptr, devices.back()};
  std::string message = fmt::format("no device matches '{}'", selector);
  for (const DeviceInfo& info : devices) message += fmt::format("; {} is {}", info.index, to_string(info));
  finder.give_up(message);
}

}  // namespace tuner

DeviceSurvey survey_devices() {
  DeviceSurvey survey;
  tuner::Finder finder;
  finder.first([&](tuner::Opened& opened) {
    survey.devices.push_back(opened.info);
    return false;
  });
  survey.refusals = finder.refusals();
  survey.devices.push_back(host_cpu());
  survey.devices.back().index = static_cast<int>(survey.devices.size()) - 1;
  return survey;
}

std::vector<DeviceInfo> list_devices() { return survey_devices().devices; }

}  // namespace glconv
