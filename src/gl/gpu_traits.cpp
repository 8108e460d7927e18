#include "gl/gpu_traits.hpp"

#include <algorithm>
#include <initializer_list>

namespace glconv::gl {
namespace {

constexpr ShaderBudget large_budget{.registers = 256, .code_length = 10000};
constexpr ShaderBudget amd_budget{
    .registers = 256, .code_length = 10000, .loads_early = true, .unrolls_early = true};
constexpr ShaderBudget small_budget{.registers = 128, .code_length = 4500, .unrolls_early = true};

bool mentions(std::string_view text, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return text.find(name) != text.npos; });
}

}  // namespace

bool renders_in_software(std::string_view renderer) {
  return mentions(renderer, {"llvmpipe", "softpipe", "SwiftShader", "Software Re", "Basic Render"});
}

// Zink and D3D12 give the GPU beneath them in their renderer's name.
GpuTraits traits_of(std::string_view vendor, std::string_view renderer) {
  const bool nvidia =
      mentions(vendor, {"NVIDIA"}) || mentions(renderer, {"NVIDIA"}) || renderer.starts_with("NV");
  // Radeons before GCN have the old kernel driver, and most of them no float64.
  const bool before_gcn = mentions(renderer, {"DRM 2."}) && !mentions(renderer, {"radeonsi"});
  const bool amd = mentions(renderer, {"AMD", "Radeon"}) && !before_gcn;
  if (nvidia || renders_in_software(renderer)) return {large_budget, true};
  if (amd) return {amd_budget, true};
  // Intel dropped float64 with Ice Lake, and brought it back with Meteor Lake.
  return {small_budget, mentions(renderer, {"(BDW", "(SKL", "(KBL", "(AML", "(CFL", "(WHL", "(CML", "(MTL",
                                            "(ARL", "(LNL", "(BMG"})};
}

}  // namespace glconv::gl
