#pragma once

#include "io/codec.hpp"

namespace glconv::io::png {

constexpr std::string_view signature = "\x89PNG\r\n\x1A\n";
/// How an uncompressed iTXt chunk with no language goes on after its keyword.
constexpr std::string_view plain_text{"\0\0\0\0\0", 5};
constexpr std::string_view xmp_keyword = "XML:com.adobe.xmp";
constexpr std::string_view description_keyword = "Description";

struct Text {
  std::string_view keyword;
  std::string value;
};
inline bool is_text_chunk(std::string_view type) {
  return type == "tEXt" || type == "zTXt" || type == "iTXt";
}
/// Nothing if it is damaged, or too long to unpack.
std::optional<Text> text_in(std::string_view type, std::string_view data);

/// Gives the page what the file's chunks say, and returns the contents of those that hold its pixels.
std::vector<std::string_view> read_chunks(std::string_view file, Page& page);
/// A chunk that reading kept, as it is true of this page. Nothing if it has to go.
std::optional<std::string> updated_chunk(std::string_view type, const std::string& data, const Page& page,
                                         const Sink& sink);

std::unique_ptr<Decoder> open(Input& input);

}  // namespace glconv::io::png
