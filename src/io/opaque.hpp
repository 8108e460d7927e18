#pragma once

#include <string_view>

#include "io/codec.hpp"

// Metadata that cannot be looked into may hold the picture that a blur was meant to hide.
namespace glconv::io {

/// Whether text is, or holds, data that is not for reading: binary, base64 or hexadecimal.
bool looks_encoded(std::string_view text);

/// Whether this piece of opaque metadata, as in "the maker's note", is to be left out. If so, it says so.
bool leaves_out_opaque(std::string_view what, const Sink& sink);
void note_preview(Notes& notes);

/// IPTC's datasets of text, without its preview and object data.
std::string clean_iptc(std::string_view datasets, const Sink& sink);

}  // namespace glconv::io
