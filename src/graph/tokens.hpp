#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace glconv::graph {

struct Token {
  /// A number may have a unit. A size is written as in 640x480. A matrix is all from a bracket to its
  /// partner.
  enum class Kind : std::uint8_t { name, number, size, text, matrix, symbol, statement_end, end };

  Kind kind = Kind::end;
  /// As written.
  std::string_view text;
  int line = 1;
  int column = 1;

  bool is(std::string_view word) const {
    return (kind == Kind::symbol || kind == Kind::name) && text == word;
  }
};

/// Cuts a formula into tokens, one at a time.
class Tokens {
 public:
  Tokens(std::string_view text, std::string_view source);

  const Token& peek() const { return next_; }
  Token take();
  /// The token after peek().
  Token second() const;

  /// As in "formula:2:7".
  std::string place_of(const Token& token) const;
  /// Throws InvalidArgument.
  [[noreturn]] void refuse(const Token& at, std::string_view message) const;

 private:
  Token scan();
  void skip_blanks();
  std::size_t length_of_number(Token& token) const;
  std::size_t length_of_text(const Token& token) const;
  std::size_t length_of_matrix(const Token& token) const;
  void advance(std::size_t length);

  std::string_view rest_;
  std::string_view source_;
  int line_ = 1;
  int column_ = 1;
  /// Inside brackets, a statement goes on past the end of a line.
  int depth_ = 0;
  /// After a value, a bracket picks a channel; elsewhere it opens a matrix.
  bool follows_value_ = false;
  Token next_;
};

/// What stands between a text's quotes, and the reverse.
std::string without_quotes(std::string_view text);
std::string in_quotes(std::string_view text);

}  // namespace glconv::graph
