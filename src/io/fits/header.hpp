#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace glconv::io::fits {

constexpr std::size_t block_bytes = 2880;
constexpr std::size_t card_bytes = 80;

/// Cards of 80 characters. Those that are not changed stay as they were.
class Header {
 public:
  Header() = default;
  /// Takes cards up to END.
  explicit Header(std::string_view bytes);

  static std::string_view key_of(std::string_view card);
  std::vector<std::string> keys() const;
  bool has(std::string_view key) const;
  /// Empty or nothing if the key is missing, or its value is of another type.
  std::string text(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;

  /// These keep a card's place and comment, or else add one. `value` is spelt as FITS does.
  void set(std::string_view key, std::string_view value);
  void set_real(std::string_view key, double value);
  /// Removes the card if FITS cannot spell the text in one.
  void set_text(std::string_view key, std::string_view text);
  bool erase(std::string_view key);
  void add_history(std::string_view text);
  void append(const Header& other);

  std::string cards() const;
  /// With END, in whole blocks.
  std::string blocks() const;

  bool operator==(const Header&) const = default;

 private:
  std::size_t find(std::string_view key) const;
  std::string_view field(std::string_view key) const;
  std::size_t end_of_continued(std::size_t card) const;

  std::vector<std::string> cards_;
};

}  // namespace glconv::io::fits
