#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "glconv/image.hpp"

namespace glconv {

/// Kinds of made-up data, for timing and testing. The time of a transform depends on the kind.
enum class Scene : std::uint8_t {
  noise,       ///< As noise_image().
  photograph,  ///< Overlapping objects in sun and shade, as whole levels from 0 to 255, with a gamma.
  light,       ///< The same in linear light, from about 0.001 to lamps of 30.
  sky,         ///< A noisy sky near 100, with stars that peak at up to 60,000.
  stars,       ///< The same stars on zero.
  mask,        ///< Shapes of 1 on 0.
};

constexpr std::array<Scene, 6> all_scenes = {Scene::noise, Scene::photograph, Scene::light,
                                             Scene::sky,   Scene::stars,      Scene::mask};

std::string_view to_string(Scene scene);

/// Equal arguments give equal images. Values round and saturate to the format's type.
Image scene_image(Scene scene, Size size, Format format, std::uint64_t seed = 1);

}  // namespace glconv
