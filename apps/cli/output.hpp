#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "glconv/error.hpp"

namespace glconv::cli {

/// Ends the command as wrongly used.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InvalidArgument(fmt::format(message, std::forward<Args>(args)...));
}

/// A result, on standard output. Throws if it cannot be written.
void print(std::string_view text);
/// A line for the user, on standard error.
void say(std::string_view message) noexcept;
/// Text on standard error, as it is, ending in a newline.
void print_log(std::string_view text) noexcept;
/// Its own, and the option that may help.
std::string message_for(const std::exception& error);
/// Whether standard error is one.
bool has_terminal();
/// On a terminal, a line that the next output replaces. Elsewhere nothing, unless `always`.
void show_progress(std::string_view text, bool always = false);

/// As in "48.2 us" or "1.25 ms", or "-".
std::string format_time(std::optional<double> ms);
/// "3.3" for 33, and nothing for 0.
std::string format_gl_version(int version);

class Table {
 public:
  using Row = std::vector<std::string>;
  struct Column {
    std::string title;
    bool numeric = false;
    std::size_t width = 0;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Prints the titles, then the rows, in columns that are wide enough for them.
  void print_all(const std::vector<Row>& rows);
  /// One more row, in the same columns.
  void print_row(const Row& row) const;

 private:
  std::vector<Column> columns_;
};

}  // namespace glconv::cli
