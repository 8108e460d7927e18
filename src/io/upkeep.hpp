#pragma once

#include "io/codec.hpp"

namespace glconv::io {

/// Leaves the page with only the metadata that the format holds, and says what went. Kinds that several
/// formats hold are brought up to date here; the others are left to their own format's encoder.
void fit_metadata(Page& page, const FileFormat& format, const Sink& sink);

}  // namespace glconv::io
