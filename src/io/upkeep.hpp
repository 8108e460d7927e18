#pragma once

#include "io/codec.hpp"

namespace glconv::io {

/// Leaves the page with only the metadata that the format holds, and says what went. Kinds that several
/// formats hold are brought up to date here; the others are left to their own format's encoder.
void fit_metadata(Page& page, const FileFormat& format, const Sink& sink);

/// Gives a page the format of its result, without the metadata that fits only its old channels.
void change_format(Page& page, Format format);
/// Takes away all metadata that may hold positions, for a result that they cannot follow.
void forget_positions(Page& page);

}  // namespace glconv::io
