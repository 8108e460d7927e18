#pragma once

#include <vector>

#include "core/reduction.hpp"
#include "glconv/image.hpp"
#include "reference/answer.hpp"

namespace glconv::reference {

/// The statistic of each channel.
std::vector<Answer> reduced(const reduce::Spec& spec, ImageView image);

}  // namespace glconv::reference
