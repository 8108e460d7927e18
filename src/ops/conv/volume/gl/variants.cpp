#include "ops/conv/volume/gl/variants.hpp"

namespace glconv::conv::volume {

std::vector<tuner::Variant> shader_variants(gl::Context&, const SpecPtr&, Size) {
  return {tuner::unsupported("compute/any", Storage::buffer, "no shader takes a 3-D kernel")};
}

}  // namespace glconv::conv::volume
