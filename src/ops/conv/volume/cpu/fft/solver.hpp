#pragma once

#include "ops/conv/volume/spec.hpp"

namespace glconv::conv::volume {

tuner::Variant fft_variant(const SpecPtr& spec, Size output);

}  // namespace glconv::conv::volume
