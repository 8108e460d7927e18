// Kernels to and from text: lines, comments and numbers. The layouts are in bracketed.cpp and delimited.cpp.
#include "core/kernels/weights.hpp"

#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "core/kernels/limits.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "glconv/kernels.hpp"

namespace glconv {
namespace kernels {
namespace {

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool starts_comment(std::string_view line, std::size_t at) {
  const std::string_view rest = line.substr(at);
  if (rest[0] == '%') return at == 0 || !is_digit(line[at - 1]);
  if (rest[0] != '#') return rest.starts_with("//") || rest.starts_with("```");
  constexpr std::array spreadsheet_errors = {"#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"};
  return std::ranges::none_of(spreadsheet_errors, [&](const char* error) { return rest.starts_with(error); });
}

/// Octave's `save` says in comments how the numbers below are to be read.
void check_octave_header(std::string_view line, int number, int& variables) {
  if (line.starts_with("# name: ") && ++variables > 1) {
    fail("line {}: a second variable begins; save the kernel alone", number);
  }
  const bool packed = variables > 0 && (line.starts_with("# ndims: ") ||
                                        (line.starts_with("# type: ") && line != "# type: matrix" &&
                                         line != "# type: scalar" && line != "# type: float matrix" &&
                                         line != "# type: float scalar"));
  if (packed)
    fail("line {}: Octave does not store this ({}) row by row; use save -ascii", number, excerpt(line));
}

std::vector<Line> content_lines(std::string_view text) {
  std::vector<Line> lines;
  int variables = 0;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    check_octave_header(line, number, variables);
    std::size_t end = 0;
    while (end < line.size() && !starts_comment(line, end)) ++end;
    if (!trim(line.substr(0, end), " \t,;\"|").empty())
      lines.push_back({number, std::string(line.substr(0, end))});
  }
  return lines;
}

/// The weights with these texts between those of a row, between rows, and between planes.
std::string joined(const Kernel& kernel, std::string_view cells, std::string_view rows,
                   std::string_view planes) {
  std::string text;
  const std::vector<double> weights = kernel.weights();
  for (std::int64_t i = 0; i < std::ssize(weights); ++i) {
    if (i > 0) text += i % kernel.size().area() == 0 ? planes : i % kernel.width() == 0 ? rows : cells;
    // Adding zero turns -0 into 0.
    fmt::format_to(std::back_inserter(text), "{}", weights[i] + 0.0);
  }
  return text;
}

}  // namespace

std::string plain(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 2>, 6> spellings = {
      {{"\uFEFF", ""}, {"\r\n", "\n"}, {"\r", "\n"}, {"\u00A0", " "}, {"\u2212", "-"}, {"\u2013", "-"}}};
  std::string result(text);
  for (const auto& [from, to] : spellings) result = replaced(result, from, to);
  return result;
}

std::optional<double> parse_weight(std::string_view text) {
  const std::size_t slash = text.find('/');
  const bool percent = text.ends_with('%');
  if (slash == std::string_view::npos && !percent) return parse_number<double>(text);
  const auto above = parse_number<double>(text.substr(0, percent ? text.size() - 1 : slash));
  const auto below = percent ? 100.0 : parse_number<double>(text.substr(slash + 1));
  return above && below ? std::optional(*above / *below) : std::nullopt;
}

bool is_literal(std::string_view text) {
  return has_any(text, "[]") ||
         (has_any(text, "0123456789") && trim(text, "0123456789+-./eE,; \t\n").empty());
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 32;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

Kernel to_kernel(std::span<const Row> rows, int planes) {
  if (rows.empty()) fail("it holds no weights");
  const std::size_t width = rows[0].cells.size();
  std::vector<double> weights;
  for (const Row& row : rows) {
    for (const std::string& cell : row.cells) {
      if (cell.empty()) fail("line {}: a cell is empty; write 0 for no weight", row.line);
      const auto weight = parse_weight(cell);
      if (!weight || !std::isfinite(*weight))
        fail("line {}: {} is not a finite number", row.line, excerpt(cell));
      weights.push_back(*weight);
    }
    if (row.cells.size() != width) {
      fail("line {}: row {} has {} values, but row 1 (line {}) has {}", row.line, &row - rows.data() + 1,
           row.cells.size(), rows[0].line, width);
    }
  }
  return {checked_size(static_cast<double>(width), static_cast<double>(rows.size()) / planes, planes),
          std::move(weights)};
}

std::string to_literal(const Kernel& kernel) {
  if (kernel.depth() == 1) return "[" + joined(kernel, " ", "; ", "") + "]";
  return "[[[" + joined(kernel, " ", "], [", "]], [[") + "]]]";
}

Kernel scaled(const Kernel& kernel, double factor, double divisor) {
  std::vector<double> weights = kernel.weights();
  for (double& weight : weights) weight = weight * factor / divisor;
  return {kernel.size(), std::move(weights)};
}

}  // namespace kernels

Kernel parse_kernel_text(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    fail("it is not UTF-8 text; save a workbook, a MAT-file or UTF-16 text as CSV in UTF-8");
  }
  const auto lines = kernels::content_lines(kernels::plain(text));
  try {
    auto bracketed = kernels::read_bracketed(lines);
    return bracketed ? *std::move(bracketed) : kernels::read_delimited(lines);
  } catch (const InvalidArgument& error) {
    fail("{}", error.what());  // The fault lies in a file, not in the request.
  }
}

std::string format_kernel(const Kernel& kernel) {
  if (kernel.depth() == 1) return kernels::joined(kernel, " ", "\n", "") + "\n";
  return "[[[" + kernels::joined(kernel, ", ", "],\n  [", "]],\n\n [[") + "]]]\n";
}

}  // namespace glconv
