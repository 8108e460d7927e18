#pragma once

#include "value.hpp"

// The help texts in +glconv say what these take and give.
namespace glconv::octave {

Values conv2(Arguments arguments);
Values convn(Arguments arguments);
Values filter2(Arguments arguments);
Values imfilter(Arguments arguments);
Values imgaussfilt(Arguments arguments);
Values medfilt2(Arguments arguments);

Values tune(Arguments arguments);
Values devices(Arguments arguments);

/// Gives the handle that the others take first.
Values open_pipeline(Arguments arguments);
Values close_pipeline(Arguments arguments);
Values then(Arguments arguments);
Values then_convolve(Arguments arguments);
Values set(Arguments arguments);
Values get(Arguments arguments);
Values apply(Arguments arguments);
Values prepare(Arguments arguments);
Values transform(Arguments arguments);

}  // namespace glconv::octave
