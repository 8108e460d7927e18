#pragma once

#include <string>
#include <string_view>

namespace glconv::shader {

/// The same compute shader behind a branch on four uniforms that are never set.
///
/// Zink on a CPU builds the first four uniforms that decide a branch into the program, and Mesa 22.3 fails to
/// renew them if the previous program's had the same values. An image's size is then that of an earlier run.
/// The decoys take those four places.
std::string with_decoy_uniforms(std::string_view text);

}  // namespace glconv::shader
