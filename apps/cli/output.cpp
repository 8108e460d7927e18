#include "cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "glconv/io.hpp"

namespace glconv::cli {
namespace {

std::atomic<bool> progress_is_showing = false;

void put_error_text(std::string_view text) noexcept { std::fwrite(text.data(), 1, text.size(), stderr); }

void clear_progress() noexcept {
  if (progress_is_showing.exchange(false)) put_error_text("\r\033[K");
}

}  // namespace

void print(std::string_view text) {
  clear_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

void say(std::string_view message) noexcept {
  clear_progress();
  std::fprintf(stderr, "glconv: %.*s\n", static_cast<int>(message.size()), message.data());
}

void print_log(std::string_view text) noexcept {
  clear_progress();
  put_error_text(text);
  if (!text.ends_with('\n')) put_error_text("\n");
}

std::string message_for(const std::exception& error) {
  const std::string message = error.what();
  if (dynamic_cast<const UnclearAxes*>(&error) != nullptr) return message + " (see --axes)";
  if (message.ends_with("through ffmpeg")) {
    return message +
           ", as in: ffmpeg -i in.mp4 -f yuv4mpegpipe - | glconv filter - - -k unsharp | ffmpeg -i - "
           "out.mp4; "
           "for a file, ffmpeg -i in.mp4 in.y4m";
  }
  const bool lacks_pixel_size = message.find("needs the image's pixel size") != message.npos;
  return message + (lacks_pixel_size ? " (see --pixel-size)" : "");
}

bool has_terminal() { return isatty(STDERR_FILENO) != 0; }

void show_progress(std::string_view text, bool always) {
  if (has_terminal()) {
    clear_progress();
    // A line that wrapped could not be taken back.
    put_error_text(text.substr(0, 79));
    progress_is_showing = true;
  } else if (always) {
    print_log(text);
  }
}

std::string format_time(std::optional<double> ms) {
  if (!ms) return "-";
  const auto with_unit = [](double value, std::string_view unit) {
    return fmt::format("{:.{}f} {}", value, value < 10 ? 2 : value < 100 ? 1 : 0, unit);
  };
  if (*ms < 1) return with_unit(*ms * 1000, "us");
  return *ms < 1000 ? with_unit(*ms, "ms") : with_unit(*ms / 1000, "s");
}

std::string format_gl_version(int version) {
  return version == 0 ? "" : fmt::format("{}.{}", version / 10, version % 10);
}

void Table::print_all(const std::vector<Row>& rows) {
  Row titles;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    titles.push_back(column.title);
    column.width = std::max(column.width, column.title.size());
    for (const Row& row : rows) column.width = std::max(column.width, row[i].size());
  }
  print_row(titles);
  for (const Row& row : rows) print_row(row);
}

void Table::print_row(const Row& row) const {
  std::string line;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    line += column.numeric ? fmt::format("{:>{}}  ", row[i], column.width)
                           : fmt::format("{:<{}}  ", row[i], column.width);
  }
  print(line.erase(line.find_last_not_of(' ') + 1) + '\n');
}

}  // namespace glconv::cli
