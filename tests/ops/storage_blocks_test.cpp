#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "core/text.hpp"
#include "ops/problems.hpp"
#include "support/devices.hpp"

namespace glconv::test {
namespace {

/// For each shader of a listing, the binding of each storage block, as it is spelt.
std::vector<std::multiset<std::string>> storage_bindings(const std::string& listing) {
  constexpr std::string_view start = "layout(std430, binding = ";
  std::vector<std::multiset<std::string>> shaders;
  for (const std::string_view line : split_words(listing, "\n")) {
    if (line.starts_with("#version")) shaders.emplace_back();
    const std::size_t at = line.find(start);
    if (at != line.npos)
      shaders.back().emplace(line.substr(at + start.size(), line.find(')', at) - at - start.size()));
  }
  return shaders;
}

}  // namespace

// GL promises no more blocks than that, and two `restrict` blocks on one buffer are undefined.
TEST_CASE("no shader declares more than eight storage blocks, or two for one binding") {
  for (const Device& device : {gl_device(), simulated_gpu(1)}) {
    for (const auto& problem : problems_of_every_operation()) {
      std::size_t blocks = 0;
      for (const tuner::Variant& variant : problem->shader_variants(context_of(device))) {
        if (std::isinf(variant.estimate) || variant.storage != Storage::buffer) continue;
        INFO(problem->key(), ": ", variant.name);
        for (const auto& bindings : storage_bindings(variant.build()->listing())) {
          CHECK(bindings.size() <= 8);
          CHECK(std::set(bindings.begin(), bindings.end()).size() == bindings.size());
          blocks += bindings.size();
        }
      }
      CHECK_MESSAGE(blocks > 0, problem->key());
    }
  }
}

}  // namespace glconv::test
