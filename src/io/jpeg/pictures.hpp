#pragma once

#include "io/codec.hpp"

namespace glconv::io::jpeg {

/// The pictures of a file that are pages: the first, the other views of a stereo or panorama file, and the
/// frames of a stream. Whatever else follows the first is reported on `rest`.
std::vector<std::string_view> find_pages(std::string_view file, Page& rest);

}  // namespace glconv::io::jpeg
