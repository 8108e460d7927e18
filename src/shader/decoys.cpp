#include "shader/decoys.hpp"

#include <fmt/core.h>

namespace glconv::shader {

std::string with_decoy_uniforms(std::string_view text) {
  const std::size_t after_version = text.find('\n') + 1;
  return fmt::format(R"({}#define main glconv_main
{}
#undef main
uniform ivec4 glconv_decoys;
void main() {{
  if (glconv_decoys.x + glconv_decoys.y + glconv_decoys.z + glconv_decoys.w == 0) glconv_main();
}}
)",
                     text.substr(0, after_version), text.substr(after_version));
}

}  // namespace glconv::shader
