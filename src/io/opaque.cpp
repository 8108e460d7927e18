#include "io/opaque.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace glconv::io {

bool looks_encoded(std::string_view text) {
  // Longer than any digest or identifier, and shorter than any picture that shows something.
  constexpr std::size_t longest_word = 160;
  // Encoded data is often broken into lines, but a list of words has shorter ones.
  constexpr std::size_t shortest_line = 32;
  constexpr std::size_t most_controls = 16;
  std::size_t word = 0;
  std::size_t lines_before = 0;
  std::size_t controls = 0;
  char previous = 0;
  for (const char c : text) {
    const bool follows_equals = std::exchange(previous, c) == '=';
    // These also draw rules.
    if (has_any({&c, 1}, "=_-")) continue;
    if (is_letter(c) || is_digit(c) || has_any({&c, 1}, "+/")) {
      // Base64 has an equals sign only at its end, so this is a setting's value.
      if (follows_equals) word = lines_before = 0;
      if (lines_before + ++word > longest_word) return true;
      continue;
    }
    const bool is_spacing = has_any({&c, 1}, " \t\r\n");
    if (c > 0 && c < ' ' && !is_spacing && ++controls > most_controls) return true;
    lines_before = is_spacing && (word == 0 || word >= shortest_line) ? lines_before + word : 0;
    word = 0;
  }
  return false;
}

bool leaves_out_opaque(std::string_view what, const Sink& sink) {
  if (sink.options.keep_opaque) return false;
  sink.notes.push_back(fmt::format("left out as opaque, since it may show the original: {}", what));
  return true;
}

void note_preview(Notes& notes) {
  notes.emplace_back("thumbnails, previews and pyramids were left out, since they show the original");
}

std::string clean_iptc(std::string_view datasets, const Sink& sink) {
  constexpr std::size_t head_bytes = 5;
  std::string kept;
  while (datasets.size() >= head_bytes && datasets[0] == '\x1C') {
    const unsigned char* head = as_unsigned(datasets);
    // A length with its top bit set is the length of a longer one, which only binary data needs.
    const std::size_t length = to_unsigned(datasets.substr(3, 2), std::endian::big);
    if (length > INT16_MAX || length > datasets.size() - head_bytes) break;
    const std::string_view dataset = take(datasets, head_bytes + length);
    constexpr int caption_bitmap = 125;
    constexpr int first_preview = 200;
    const bool is_text =
        head[1] == 1 || (head[1] == 2 && head[2] < first_preview && head[2] != caption_bitmap);
    if (head[1] == 2 && head[2] >= first_preview && head[2] <= first_preview + 2) {
      note_preview(sink.notes);
    } else if ((is_text && !looks_encoded(dataset.substr(head_bytes))) ||
               !leaves_out_opaque("IPTC data that is not text", sink)) {
      kept += dataset;
    }
  }
  if (is_more_than_padding(datasets) && !leaves_out_opaque("IPTC data that is not text", sink))
    kept += datasets;
  return kept;
}

}  // namespace glconv::io
