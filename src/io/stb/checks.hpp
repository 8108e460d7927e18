#pragma once

#include <string>
#include <string_view>

// What stb_image would misread, or crash on.
namespace glconv::io::stb {

inline bool is_gif(std::string_view bytes) { return bytes.starts_with("GIF8"); }
inline bool is_psd(std::string_view bytes) { return bytes.starts_with("8BPS"); }
inline bool is_hdr(std::string_view bytes) {
  return bytes.starts_with("#?RADIANCE") || bytes.starts_with("#?RGBE");
}
inline bool is_pic(std::string_view bytes) { return bytes.starts_with("\x53\x80\xF6\x34"); }
/// The length of its second header is below 256.
inline bool is_bmp(std::string_view bytes) {
  return bytes.starts_with("BM") && bytes.size() > 18 && bytes.substr(15, 3) == std::string_view("\0\0\0", 3);
}

struct Checked {
  /// What to give stb_image in place of the file, if anything.
  std::string simplified = {};
  /// As EXIF numbers it.
  int orientation = 1;
  bool may_have_alpha = true;
  bool has_layers = false;
};

/// Refuses, with its cause, a file that stb_image cannot read rightly.
Checked check(std::string_view bytes);

}  // namespace glconv::io::stb
