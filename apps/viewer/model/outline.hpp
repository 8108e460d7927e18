#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace glconv::viewer {

/// Some bytes of a text.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator==(const Span&) const = default;
};

/// Where the parts of a formula stand in its text, so that one can be changed and the rest left as written.
/// It does not judge the formula, and is empty if that cannot be cut into tokens.
struct Outline {
  struct Term {
    /// Empty if it goes by position.
    std::string name;
    Span whole;
    Span value;
    bool is_image = false;
  };
  struct Call {
    std::string function;
    Span span;
    std::vector<Term> arguments = {};
  };
  struct Statement {
    /// Empty if it assigns to none.
    std::string name;
    Span span;
    /// The first, if it lists several outputs.
    Span value;
    bool is_image = false;
    /// In the order in which they begin.
    std::vector<Call> calls = {};

    /// Null unless the value is one call and nothing more.
    const Call* only_call() const {
      return !calls.empty() && calls[0].span == value ? calls.data() : nullptr;
    }
  };
  struct Number {
    /// With its sign and its unit.
    Span span;
    /// The parameter whose value it is, if any.
    std::string parameter = {};
    bool is_matrix = false;
  };

  explicit Outline(std::string formula);

  std::string at(Span span) const { return text.substr(span.begin, span.end - span.begin); }
  std::string with(Span span, std::string_view replacement) const;
  /// The first one, or null.
  const Call* find_call(std::string_view function) const;
  bool mentions(std::string_view name) const;

  std::string text;
  std::vector<Statement> statements;
  std::vector<Number> numbers;
  /// Wherever a name is used or assigned to. Those of functions and of their parameters are left out.
  std::vector<Span> names;
  /// With their quotes.
  std::vector<Span> texts;
};

/// Nothing unless all of the text is one number.
std::optional<double> number_in(std::string_view text);
/// What stands between the quotes, or all of a text that has none.
std::string unquoted(std::string_view text);
std::string in_quotes(std::string_view text);

/// The place that an error's message starts with, counted from 1, and the rest of the message.
struct Blame {
  static std::optional<Blame> in(const std::string& message);

  int line = 1;
  int column = 1;
  std::string cause = {};
};

}  // namespace glconv::viewer
