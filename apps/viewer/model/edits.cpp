#include "viewer/model/edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

namespace glconv::viewer {
namespace {

namespace fs = std::filesystem;

bool is_within(Span inner, Span outer) { return inner.begin >= outer.begin && inner.end <= outer.end; }

/// Of a part of the text, with `change` applied to those of the spans that lie in it.
std::string changed(const Outline& outline, Span part, const std::vector<Span>& spans,
                    const std::function<std::string(const std::string&)>& change) {
  std::string text = outline.at(part);
  for (std::size_t i = spans.size(); i-- > 0;) {
    const Span span = spans[i];
    if (is_within(span, part))
      text.replace(span.begin - part.begin, span.end - span.begin, change(outline.at(span)));
  }
  return text;
}

Span all_of(const Outline& outline) { return {0, outline.text.size()}; }

std::string renamed(const Outline& outline, Span part, const std::string& from, const std::string& to) {
  return changed(outline, part, outline.names,
                 [&](const std::string& name) { return name == from ? to : name; });
}

bool reads(const Outline& outline, Span part, const std::string& name) {
  return std::ranges::any_of(outline.names,
                             [&](Span span) { return is_within(span, part) && outline.at(span) == name; });
}

bool assigns(const Outline& outline, const std::string& name) {
  return std::ranges::count(outline.statements, name, &Outline::Statement::name) > 0;
}

std::string unused_name(const std::string& stem, std::size_t number, const Outline& one,
                        const Outline& other) {
  while (one.mentions(stem + std::to_string(number)) || other.mentions(stem + std::to_string(number)))
    ++number;
  return stem + std::to_string(number);
}

/// So that none of its names hides one that the other formula means. Inputs and parameters are shared.
Outline kept_apart(Outline first, const Outline& second) {
  for (std::size_t i = 0; i < first.statements.size(); ++i) {
    const Outline::Statement& statement = first.statements[i];
    const Outline::Call* call = statement.only_call();
    const bool is_shared = call != nullptr && (call->function == "input" || call->function == "parameter");
    if (is_shared || !second.mentions(statement.name)) continue;
    first =
        Outline(renamed(first, all_of(first), statement.name, unused_name(statement.name, 1, first, second)));
  }
  return first;
}

/// A kernel's file may be followed by its pixel size.
std::string file_part(const std::string& text) { return text.substr(0, text.rfind(":pixel")); }

}  // namespace

std::vector<std::size_t> steps_of(const Outline& outline) {
  std::vector<std::size_t> steps;
  for (std::size_t i = 0; i < outline.statements.size(); ++i) {
    if (outline.statements[i].is_image) steps.push_back(i);
  }
  return steps;
}

std::string input_of(const Outline& outline, std::size_t statement) {
  const std::span earlier = std::span(outline.statements).first(statement);
  for (const Span span : outline.names) {
    if (!is_within(span, outline.statements[statement].value)) continue;
    std::string name = outline.at(span);
    const auto gives_it = [&](const Outline::Statement& one) { return one.is_image && one.name == name; };
    if (name == "in" || std::ranges::any_of(earlier, gives_it)) return name;
  }
  return "in";
}

std::string chained(const std::string& first, const std::string& second) {
  if (first.empty()) return second;
  const Outline next(second);
  const Outline before = kept_apart(Outline(first), next);
  if (before.statements.empty()) return first + "\n" + second;
  const Outline::Statement& last = before.statements.back();
  const std::string result =
      last.name.empty() ? unused_name("step", steps_of(before).size(), before, next) : last.name;
  std::string text =
      last.name.empty() ? before.with({last.span.begin, last.span.begin}, result + " = ") : before.text;
  if (!text.ends_with('\n')) text += '\n';
  return text + changed(next, all_of(next), next.names, [&](const std::string& name) {
           const bool measures_input = name == "x" || name == "y" || name == "width" || name == "height";
           if (measures_input && !assigns(next, name)) return fmt::format("{}({})", name, result);
           return name == "in" ? result : name;
         });
}

std::string without_step(const Outline& outline, std::size_t statement) {
  const auto& all = outline.statements;
  const Outline::Statement& gone = all.at(statement);
  const std::string before = outline.at({0, gone.span.begin});
  if (statement + 1 == all.size()) {
    return statement > 0 && all[statement - 1].is_image
               ? before.substr(0, before.find_last_not_of(" ;\n") + 1)
               : before + input_of(outline, statement);
  }
  // From where the name is given anew, it means something else.
  const auto anew = std::find_if(all.begin() + statement + 1, all.end(),
                                 [&](const Outline::Statement& one) { return one.name == gone.name; });
  const std::size_t start = outline.text.find_first_not_of(" ;\n", gone.span.end);
  const std::string input = input_of(outline, statement);
  if (anew == all.end()) return before + renamed(outline, {start, outline.text.size()}, gone.name, input);
  return before + renamed(outline, {start, anew->span.begin}, gone.name, input) +
         outline.at({anew->span.begin, anew->value.begin}) + renamed(outline, anew->value, gone.name, input) +
         outline.text.substr(anew->value.end);
}

std::optional<std::string> swapped_with_next(const Outline& outline, std::size_t statement) {
  if (statement + 1 >= outline.statements.size()) return std::nullopt;
  const Outline::Statement& first = outline.statements[statement];
  const Outline::Statement& second = outline.statements[statement + 1];
  const std::string input = input_of(outline, statement);
  if (!reads(outline, first.value, input) || input_of(outline, statement + 1) != first.name ||
      (first.name != second.name && reads(outline, {second.value.end, outline.text.size()}, first.name)))
    return std::nullopt;
  return outline.at({0, first.value.begin}) + renamed(outline, second.value, first.name, input) +
         outline.at({first.value.end, second.value.begin}) +
         renamed(outline, first.value, input, first.name) + outline.text.substr(second.value.end);
}

std::string showing(const Outline& outline, std::string_view name) {
  const auto& all = outline.statements;
  const auto named = std::find_if(all.rbegin(), all.rend(), [&](const Outline::Statement& one) {
    return one.is_image && !name.empty() && one.name == name;
  });
  if (named != all.rend()) return outline.at({0, named->span.end});
  if (all.empty() || !all.back().name.empty()) return outline.text;
  const bool lists_outputs = outline.at({all.back().value.end, all.back().span.end}).find(',') < 2;
  return lists_outputs ? outline.at({0, all.back().value.end}) : outline.text;
}

std::string in_linear_light(const std::string& formula, std::optional<double> white) {
  const std::string arguments = white ? fmt::format("(in, white={})", *white) : "(in)";
  return chained(chained("linear = decode_srgb" + arguments, formula), "encode_srgb" + arguments);
}

std::vector<std::string> file_names_in(const Outline& outline) {
  std::vector<std::string> names;
  names.reserve(outline.texts.size());
  for (const Span span : outline.texts) names.push_back(file_part(unquoted(outline.at(span))));
  return names;
}

std::string rebased(const std::string& formula, const fs::path& from, const std::optional<fs::path>& to) {
  if (from == to) return formula;
  const Outline outline(formula);
  return changed(outline, all_of(outline), outline.texts, [&](const std::string& quoted) {
    const std::string text = unquoted(quoted);
    const fs::path name = file_part(text);
    std::error_code missing;
    if (name.is_absolute() || !fs::is_regular_file(from / name, missing)) return quoted;
    const fs::path whole = fs::absolute(from / name);
    // A link to the file stays a link.
    const fs::path moved =
        to ? (fs::proximate(whole.parent_path(), *to / ".") / whole.filename()).lexically_normal() : whole;
    return in_quotes(moved.string() + text.substr(name.string().size()));
  });
}

std::string dragged_number(const std::string& number, double pixels) {
  constexpr double pixels_per_step = 4;
  char* unit = nullptr;
  const double value = std::strtod(number.c_str(), &unit);
  if (!std::isfinite(value)) return number;
  // A whole number may have to stay one.
  const bool is_whole = number.find_first_of(".eE") >= static_cast<std::size_t>(unit - number.c_str());
  const int digits = value == 0 ? 1 : 1 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  const int decimals = is_whole ? std::min(digits, 0) : digits;
  const double moved = value + std::trunc(pixels / pixels_per_step) * std::pow(10, -decimals);
  if (moved == value) return number;
  if (std::abs(decimals) > 8) return fmt::format("{:.2e}{}", moved, unit);
  return fmt::format("{:.{}f}{}", moved, std::max(decimals, is_whole ? 0 : 1), unit);
}

}  // namespace glconv::viewer
