#include "gl/gpu_traits.hpp"

#include <doctest/doctest.h>

namespace glconv::test {

using gl::traits_of;

TEST_CASE("float64 counts as absent where a driver may emulate it") {
  CHECK_FALSE(traits_of("Intel", "Mesa Intel(R) Xe Graphics (TGL GT2)").native_float64);
  CHECK_FALSE(traits_of("Intel", "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)").native_float64);
  CHECK_FALSE(traits_of("Microsoft Corporation", "D3D12 (Intel(R) Iris(R) Xe Graphics)").native_float64);
  CHECK_FALSE(traits_of("Mesa", "AMD CAICOS (DRM 2.50.0 / 6.1.0, LLVM 15.0.6)").native_float64);
  CHECK_FALSE(traits_of("Somebody", "A GPU of the future").native_float64);

  CHECK(traits_of("Intel", "Mesa Intel(R) HD Graphics 630 (KBL GT2)").native_float64);
  CHECK(traits_of("AMD", "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6, DRM 3.49)").native_float64);
  CHECK(traits_of("NVIDIA Corporation", "Quadro P400/PCIe/SSE2").native_float64);
  CHECK(traits_of("Mesa", "NV162").native_float64);
  CHECK(traits_of("Mesa", "llvmpipe (LLVM 15.0.6, 256 bits)").native_float64);
}

TEST_CASE("a GPU that is not known gets Intel's small budget") {
  const gl::ShaderBudget intel = traits_of("Intel", "Mesa Intel(R) Xe Graphics (TGL GT2)").budget;
  const gl::ShaderBudget nvidia =
      traits_of("Microsoft Corporation", "D3D12 (NVIDIA GeForce RTX 3060)").budget;
  const gl::ShaderBudget amd = traits_of("AMD", "AMD Radeon Graphics (radeonsi, renoir, ACO)").budget;
  CHECK(traits_of("Somebody", "A GPU of the future").budget.registers == intel.registers);
  CHECK(intel.registers < nvidia.registers);
  CHECK(intel.code_length < nvidia.code_length);
  CHECK(amd.registers == nvidia.registers);
  CHECK(amd.loads_early);
  CHECK_FALSE(nvidia.loads_early);
}

TEST_CASE("software rendering is known by its name, beneath Zink and D3D12 too") {
  CHECK(gl::renders_in_software("zink (llvmpipe (LLVM 15.0.6, 256 bits))"));
  CHECK(gl::renders_in_software("D3D12 (Microsoft Basic Render Driver)"));
  CHECK_FALSE(gl::renders_in_software("D3D12 (NVIDIA GeForce RTX 3060)"));
}

}  // namespace glconv::test
