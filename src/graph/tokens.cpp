#include "graph/tokens.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/fail.hpp"
#include "core/kernels/lengths.hpp"
#include "graph/names.hpp"

namespace glconv::graph {
namespace {

using Kind = Token::Kind;

constexpr std::array<std::string_view, 24> symbols = {"**", "//", "<=", ">=", "==", "!=", "+", "-",
                                                      "*",  "/",  "%",  "<",  ">",  "=",  "(", ")",
                                                      "[",  "]",  ",",  "&",  "|",  "~",  "^", ";"};

/// What word processors put in place of a plain character.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> lookalikes = {{{"\u2212", "-"},
                                                                                      {"\u2013", "-"},
                                                                                      {"\u00d7", "*"},
                                                                                      {"\u00b7", "*"},
                                                                                      {"\u201c", "\""},
                                                                                      {"\u201d", "\""},
                                                                                      {"\u2018", "'"},
                                                                                      {"\u2019", "'"},
                                                                                      {"\u00b2", "**2"}}};

constexpr std::array<std::string_view, 2> micro_signs = {"\u00b5", "\u03bc"};
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\u00a0";

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

}  // namespace

Tokens::Tokens(std::string_view text, std::string_view source) : rest_(text), source_(source) {
  if (text.find('\0') != text.npos || text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail<InvalidArgument>("{}: it is not plain text; if it is in UTF-16, save it as UTF-8", source);
  next_ = scan();
}

Token Tokens::take() { return std::exchange(next_, scan()); }

Token Tokens::second() const { return Tokens(*this).scan(); }

std::string Tokens::place_of(const Token& token) const {
  return fmt::format("{}:{}:{}", source_, token.line, token.column);
}

void Tokens::refuse(const Token& at, std::string_view message) const {
  // It may quote any text of the formula.
  constexpr std::size_t longest = 500;
  std::string line(message.substr(0, longest));
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' '; }, ' ');
  fail<InvalidArgument>("{}: {}", place_of(at), line);
}

void Tokens::advance(std::size_t length) {
  for (std::size_t i = 0; i < length; ++i) {
    const bool ends_line = rest_[i] == '\n' || (rest_[i] == '\r' && !rest_.substr(i).starts_with("\r\n"));
    line_ += ends_line ? 1 : 0;
    // The further bytes of a character take no column.
    column_ = ends_line ? 1 : column_ + ((rest_[i] & 0xc0) == 0x80 ? 0 : 1);
  }
  rest_.remove_prefix(length);
}

void Tokens::skip_blanks() {
  while (!rest_.empty()) {
    const char first = rest_.front();
    const std::size_t after_backslash = first == '\\' ? rest_.find_first_not_of(" \t", 1) : rest_.npos;
    if (rest_.starts_with(byte_order_mark)) {
      rest_.remove_prefix(byte_order_mark.size());
    } else if (rest_.starts_with(no_break_space)) {
      advance(no_break_space.size());
    } else if (first == '#') {
      advance(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else if (after_backslash != rest_.npos && is_line_end(rest_[after_backslash])) {
      advance(after_backslash + (rest_.substr(after_backslash).starts_with("\r\n") ? 2 : 1));
    } else if (has_any({&first, 1}, " \t\f\x1a") || (is_line_end(first) && depth_ > 0)) {
      advance(1);
    } else {
      return;
    }
  }
}

std::size_t Tokens::length_of_number(Token& token) const {
  std::size_t length = 0;
  const auto continues = [&] {
    const char c = rest_[length];
    return continues_name(c) || c == '.' || ((c == '+' || c == '-') && (rest_[length - 1] | 0x20) == 'e');
  };
  for (length = 1; length < rest_.size();) {
    const bool is_micro = std::ranges::count(micro_signs, rest_.substr(length, 2)) > 0;
    if (!is_micro && !continues()) break;
    length += is_micro ? 2 : 1;
  }
  const auto sides = kernels::sides_in(rest_.substr(0, length));
  token.kind = sides.size() > 1 && kernels::length_in(sides.back()) ? Kind::size : Kind::number;
  return length;
}

std::size_t Tokens::length_of_text(const Token& token) const {
  const bool is_long = rest_.starts_with(R"(""")");
  const std::string_view quote = rest_.substr(0, is_long ? 3 : 1);
  for (std::size_t i = quote.size(); i < rest_.size() && (is_long || !is_line_end(rest_[i])); ++i) {
    if (rest_.substr(i).starts_with(quote)) return i + quote.size();
    if (rest_[i] == '\\') ++i;
  }
  refuse(token, "this quote is not closed");
}

std::size_t Tokens::length_of_matrix(const Token& token) const {
  int depth = 0;
  for (std::size_t i = 0; i < rest_.size(); ++i) {
    if (rest_[i] == '#') i = std::min(rest_.find_first_of("\r\n", i), rest_.size() - 1);
    depth += rest_[i] == '[' ? 1 : rest_[i] == ']' ? -1 : 0;
    if (depth == 0) return i + 1;
  }
  refuse(token, "this bracket is not closed");
}

Token Tokens::scan() {
  skip_blanks();
  Token token{Kind::end, {}, line_, column_};
  if (rest_.empty()) return token;
  const char first = rest_.front();
  const auto* symbol =
      std::ranges::find_if(symbols, [&](std::string_view one) { return rest_.starts_with(one); });
  std::size_t length = 1;
  if (is_line_end(first) || (first == ';' && depth_ == 0)) {
    token.kind = Kind::statement_end;
  } else if (starts_name(first)) {
    token.kind = Kind::name;
    length = std::ranges::find_if_not(rest_, continues_name) - rest_.begin();
  } else if (is_digit(first) || (first == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
    length = length_of_number(token);
  } else if (first == '"' || first == '\'') {
    token.kind = Kind::text;
    length = length_of_text(token);
  } else if (first == '[' && !follows_value_) {
    token.kind = Kind::matrix;
    length = length_of_matrix(token);
  } else if (symbol != symbols.end()) {
    token.kind = Kind::symbol;
    length = symbol->size();
    depth_ = std::max(depth_ + (first == '(' || first == '[' ? 1 : first == ')' || first == ']' ? -1 : 0), 0);
  } else {
    for (const auto& [fancy, plain] : lookalikes) {
      if (rest_.starts_with(fancy)) refuse(token, fmt::format("write {} in place of {}", plain, fancy));
    }
    refuse(token, first > ' ' && first < 0x7f ? fmt::format("'{}' has no meaning here", first)
                                              : "outside comments and quotes, a formula is plain ASCII");
  }
  token.text = rest_.substr(0, length);
  advance(length);
  follows_value_ = (token.kind == Kind::name && (token.is("in") || !is_reserved(token.text))) ||
                   token.is(")") || token.is("]");
  return token;
}

// A backslash before anything else stays, as in a Windows path.
std::string without_quotes(std::string_view text) {
  const std::size_t quote = text.starts_with(R"(""")") ? 3 : 1;
  text = text.substr(quote, text.size() - 2 * quote);
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 1 < text.size() && has_any(text.substr(i + 1, 1), "\\\"'")) ++i;
    plain += text[i];
  }
  return plain;
}

std::string in_quotes(std::string_view text) {
  const std::string quote = has_any(text, "\r\n") ? R"(""")" : "\"";
  std::string all = quote;
  for (const char c : text) {
    if (c == '\\' || c == '"') all += '\\';
    all += c;
  }
  return all + quote;
}

}  // namespace glconv::graph
