#pragma once

#include "ops/table.hpp"

namespace glconv::deconv {

/// The function `wiener` is a convolution. The graph puts these two before it, with its arguments: the means
/// of the known pixels under the PSF, and under all of the Wiener kernel for holes that are wider.
ops::Definitions wiener_definitions();
const ops::Definition& near_mean();
const ops::Definition& far_mean();

}  // namespace glconv::deconv
