#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "glconv/kernel.hpp"

// What the readers of kernel text share.
namespace glconv::kernels {

/// A line without its comment.
struct Line {
  int number = 0;
  std::string text;
};

struct Row {
  int line = 0;
  std::vector<std::string> cells;
};

/// One kind of line end, and ASCII for what word processors and web pages put among numbers.
std::string plain(std::string_view text);

/// A decimal number, a fraction such as 1/16, or a percentage.
std::optional<double> parse_weight(std::string_view text);

/// Whether an argument is written as weights, and not as a name.
bool is_literal(std::string_view text);

/// The text, shortened and made safe for a one-line message.
std::string excerpt(std::string_view text);

/// Throws, naming the line, for a ragged row or a cell that is no finite number. The planes share the rows
/// equally.
Kernel to_kernel(std::span<const Row> rows, int planes = 1);

/// On one line: "[1 2; 3 4]", or several planes in nested brackets.
std::string to_literal(const Kernel& kernel);

/// The weights times `factor`, divided by `divisor`.
Kernel scaled(const Kernel& kernel, double factor, double divisor = 1);

/// A matrix in brackets, as source code has it. Empty if the lines hold none.
std::optional<Kernel> read_bracketed(std::span<const Line> lines);

/// Rows of values without brackets, as spreadsheets and savetxt write them.
Kernel read_delimited(std::span<const Line> lines);

}  // namespace glconv::kernels
