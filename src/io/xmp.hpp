#pragma once

#include "io/codec.hpp"

namespace glconv::io {

/// The same packet, saying that the picture needs no turning.
std::string upright_xmp(const std::string& packet);

/// The packet as it is true of this page in a file of this media type, with nothing that may show the
/// original. Empty if none of it can be kept.
std::string updated_xmp(const std::string& packet, const Page& page, std::string_view media_type,
                        const Sink& sink);

}  // namespace glconv::io
