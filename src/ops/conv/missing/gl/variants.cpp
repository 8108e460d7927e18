#include "ops/conv/missing/variants.hpp"

namespace glconv::conv::missing {

std::vector<tuner::Variant> shader_variants(gl::Context&, const volume::SpecPtr&, Size) {
  return {tuner::unsupported("compute/any", Storage::buffer, "no shader reweights known pixels")};
}

}  // namespace glconv::conv::missing
