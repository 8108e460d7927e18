#include "gl/per_pixel.hpp"

#include <algorithm>

namespace glconv::per_pixel {

constexpr Size tile{32, 8};

gl::Work work_of(double loads) {
  return {.tile = tile,
          .invocations = static_cast<int>(tile.area() / 4),
          .multiply_adds = 4 * loads,
          .loads = loads};
}

Text::Text(Storage storage, PixelType arithmetic, Format result, std::string_view prologue)
    : stage_(storage == Storage::buffer ? shader::Stage::compute : shader::Stage::fragment),
      code_(shader::preamble(stage_, arithmetic)),
      access_(code_, arithmetic) {
  code_.append(prologue);
  access_.writable({"result_image", 0, storage, result});
  code_.append(shader::embedded("per_pixel.glsl", {{"compute", storage == Storage::buffer ? "1" : "0"},
                                                   {"quads", std::to_string(tile.width / 4)},
                                                   {"rows", std::to_string(tile.height)}}));
}

void run(gl::Launch& launch, const Surface& result, double loads, double least_work) {
  const double load = std::max(gl::watchdog_load(work_of(loads), PixelType::f32), least_work);
  if (result.storage() == Storage::texture) {
    launch.set("result_image_corner", {result.texture().x, result.texture().y});
    return launch.draw(result.texture(), load);
  }
  launch.image("result_image", 0, result);
  launch.dispatch(result.size(), tile, load);
}

}  // namespace glconv::per_pixel
