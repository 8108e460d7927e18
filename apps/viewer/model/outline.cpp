#include "viewer/model/outline.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "core/numbers.hpp"
#include "glconv/error.hpp"
#include "graph/names.hpp"
#include "graph/tokens.hpp"

namespace glconv::viewer {
namespace {

using graph::Token;
using Kind = Token::Kind;
using Tokens = std::span<const Token>;

/// With each bracketed part as a whole, up to the first comma or closing bracket.
Tokens first_item(Tokens tokens) {
  int depth = 0;
  const auto ends = [&](const Token& token) {
    depth += token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
    return depth < 0 || (depth == 0 && token.is(","));
  };
  return {tokens.begin(), std::ranges::find_if(tokens, ends)};
}

bool starts_with_name(Tokens tokens, std::string_view then) {
  return tokens.size() > 1 && tokens[0].kind == Kind::name && tokens[1].is(then);
}

bool ends_value(const Token& token) {
  if (token.kind == Kind::name) return token.is("in") || !graph::is_reserved(token.text);
  return token.kind != Kind::symbol || token.is(")") || token.is("]");
}

class Outliner {
 public:
  explicit Outliner(Outline& outline) : outline_(outline) {}

  void add_statement(Tokens tokens) {
    const bool is_named = tokens.size() > 2 && starts_with_name(tokens, "=");
    const Tokens rest = tokens.subspan(is_named ? 2 : 0);
    const Tokens value = first_item(rest).empty() ? rest : first_item(rest);
    Outline::Statement statement{is_named ? std::string(tokens[0].text) : "", span_of(tokens), span_of(value),
                                 is_image(rest)};
    if (is_named) outline_.names.push_back(span_of(tokens.first(1)));
    const std::size_t first_number = outline_.numbers.size();
    for (std::size_t i = 0; i < rest.size(); ++i) add_token(rest, i, statement);

    const Outline::Call* call = statement.only_call();
    if (call != nullptr && call->function == "parameter" && !call->arguments.empty() &&
        first_number < outline_.numbers.size()) {
      Outline::Number& number = outline_.numbers[first_number];
      if (number.span == call->arguments[0].whole) number.parameter = statement.name;
    }
    statement.is_image ? void(images_.insert(statement.name)) : void(images_.erase(statement.name));
    outline_.statements.push_back(std::move(statement));
  }

 private:
  Span span_of(Tokens tokens) const {
    const auto offset = [&](const Token& token) -> std::size_t {
      return token.text.data() - outline_.text.data();
    };
    return {offset(tokens.front()), offset(tokens.back()) + tokens.back().text.size()};
  }

  bool is_image(Tokens tokens) const {
    for (; !tokens.empty(); tokens = tokens.subspan(1)) {
      if (tokens[0].kind != Kind::name || starts_with_name(tokens, "=")) continue;
      const bool is_call = starts_with_name(tokens, "(");
      if (is_call ? tokens[0].is("input") || tokens[0].is("image") : images_.contains(tokens[0].text))
        return true;
    }
    return false;
  }

  void add_token(Tokens all, std::size_t i, Outline::Statement& statement) {
    const Tokens rest = all.subspan(i);
    const Span span = span_of(rest.first(1));
    if (rest[0].kind == Kind::text) outline_.texts.push_back(span);
    if (rest[0].kind == Kind::matrix) outline_.numbers.push_back({.span = span, .is_matrix = true});
    if (rest[0].kind == Kind::number) {
      // A power binds tighter than a sign.
      const bool is_signed = i > 0 && all[i - 1].is("-") &&
                             all[i - 1].text.data() + 1 == rest[0].text.data() &&
                             (i == 1 || !ends_value(all[i - 2])) && !(rest.size() > 1 && rest[1].is("**"));
      outline_.numbers.push_back({is_signed ? span_of(all.subspan(i - 1, 2)) : span});
    }
    if (rest[0].kind != Kind::name || starts_with_name(rest, "=")) return;
    starts_with_name(rest, "(") ? statement.calls.push_back(call_at(rest)) : outline_.names.push_back(span);
  }

  Outline::Call call_at(Tokens tokens) const {
    Outline::Call call{std::string(tokens[0].text), {}};
    std::size_t last = 1;
    while (last + 1 < tokens.size() && (last == 1 || tokens[last].is(","))) {
      const Tokens item = first_item(tokens.subspan(last + 1));
      last = std::min(last + item.size() + 1, tokens.size() - 1);
      if (item.empty()) continue;
      const bool is_named = item.size() > 2 && starts_with_name(item, "=");
      const Tokens value = item.subspan(is_named ? 2 : 0);
      call.arguments.push_back(
          {is_named ? std::string(item[0].text) : "", span_of(item), span_of(value), is_image(value)});
    }
    call.span = span_of(tokens.first(last + 1));
    return call;
  }

  Outline& outline_;
  std::set<std::string, std::less<>> images_ = {"in", "x", "y", "width", "height"};
};

}  // namespace

Outline::Outline(std::string formula) : text(std::move(formula)) {
  std::vector<std::vector<Token>> lines(1);
  try {
    for (graph::Tokens tokens(text, ""); tokens.peek().kind != Kind::end;) {
      const Token token = tokens.take();
      token.kind == Kind::statement_end ? void(lines.emplace_back()) : lines.back().push_back(token);
    }
  } catch (const InvalidArgument&) {
    // The parser says what is wrong.
    return;
  }
  Outliner outliner(*this);
  for (const std::vector<Token>& line : lines) {
    if (!line.empty()) outliner.add_statement(line);
  }
}

std::string Outline::with(Span span, std::string_view replacement) const {
  return std::string(text).replace(span.begin, span.end - span.begin, replacement);
}

const Outline::Call* Outline::find_call(std::string_view function) const {
  for (const Statement& statement : statements) {
    const auto found = std::ranges::find(statement.calls, function, &Call::function);
    if (found != statement.calls.end()) return &*found;
  }
  return nullptr;
}

bool Outline::mentions(std::string_view name) const {
  return std::ranges::any_of(names, [&](Span span) { return at(span) == name; });
}

std::optional<double> number_in(std::string_view text) { return parse_number<double>(text); }

std::string unquoted(std::string_view text) {
  const Outline outline{std::string(text)};
  const bool is_quoted = !outline.texts.empty() && outline.texts[0] == Span{0, text.size()};
  return is_quoted ? graph::without_quotes(text) : outline.text;
}

std::string in_quotes(std::string_view text) { return graph::in_quotes(text); }

std::optional<Blame> Blame::in(const std::string& message) {
  std::istringstream stream(message);
  std::string source;
  Blame blame;
  char colon = 0;
  std::getline(stream, source, ':') >> blame.line >> colon >> blame.column >> colon >> std::ws;
  if (!stream || source != "formula") return std::nullopt;
  std::getline(stream, blame.cause, '\0');
  return blame;
}

}  // namespace glconv::viewer
