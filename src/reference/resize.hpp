#pragma once

#include <vector>

#include "core/resampling.hpp"
#include "glconv/image.hpp"
#include "reference/answer.hpp"

namespace glconv::reference {

/// Each channel of one pixel of the output window. `input` holds the input window.
std::vector<Answer> resized_at(const resize::Spec& spec, ImageView input, const resize::Place& place, int x,
                               int y);

}  // namespace glconv::reference
