#include "glconv/gaze_trace.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/weights.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/reader.hpp"

namespace glconv {
namespace {

using kernels::Row;
using Names = std::initializer_list<std::string_view>;

std::vector<std::string> cells_of(std::string_view line, char delimiter) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char c : delimiter == ' ' ? trim(line) : line) {
    is_quoted ^= c == '"';
    if (c == delimiter && !is_quoted) {
      if (delimiter != ' ' || !cells.back().empty()) cells.emplace_back();
    } else if (c != '"') {
      cells.back() += c == ',' ? '.' : c;
    }
  }
  return cells;
}

/// The first line shows what separates cells. A comma inside a cell is a decimal one.
std::vector<Row> rows_of(std::string_view text) {
  std::vector<Row> rows;
  char delimiter = 0;
  int number = 0;
  for (std::string_view line; !text.empty(); text.remove_prefix(std::min(text.size(), line.size() + 1))) {
    line = text.substr(0, text.find('\n'));
    ++number;
    const bool is_blank = trim(line, delimiter == '\t' ? " " : " \t").empty();
    if (is_blank || trim(line).starts_with('#') || line.starts_with("sep=")) continue;
    for (const char candidate : std::string_view("\t;, ")) {
      if (delimiter == 0 && (candidate == ' ' || has_any(trim(line), {&candidate, 1}))) delimiter = candidate;
    }
    rows.push_back({number, cells_of(line, delimiter)});
  }
  return rows;
}

/// In lower case, and joined by underscores.
std::string words_of(std::string_view name) {
  std::string words;
  for (const char c : name) {
    if (is_letter(c) || !words.ends_with('_')) words += is_letter(c) ? static_cast<char>(c | ' ') : '_';
  }
  return std::string(trim(words, "_"));
}

std::optional<std::size_t> column_named(const Row& heading, Names names) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < heading.cells.size(); ++i) {
    if (std::ranges::count(names, words_of(heading.cells[i])) == 0) continue;
    if (found) fail("the columns {} and {} mean the same; keep one", heading.cells[*found], heading.cells[i]);
    found = i;
  }
  return found;
}

/// NaN for the ways in which trackers mark a blink.
double number_in(const Row& row, std::size_t column) {
  const std::string_view cell = column < row.cells.size() ? trim(row.cells[column]) : "";
  if (cell.empty() || cell == "." || words_of(cell) == "na" || words_of(cell) == "n_a") return NAN;
  const std::optional<double> value = parse_number<double>(cell);
  if (!value || std::abs(*value) > 1e18) fail("line {}: {} is no number", row.line, kernels::excerpt(cell));
  return *value;
}

struct Columns {
  std::size_t x = 0;
  std::size_t y = 1;
  std::optional<std::size_t> when = {};
  /// 0 for frames.
  double seconds_each = 0;
  bool states_unit = true;
};

/// Takes the heading off, if there is one.
Columns columns_of(std::vector<Row>& rows) {
  const auto is_word = [](const std::string& cell) {
    return has_any(words_of(cell), "xy") && !parse_number<double>(trim(cell));
  };
  if (std::ranges::none_of(rows.front().cells, is_word)) {
    if (rows.front().cells.size() != 2)
      fail("it needs a first line that names its columns, as in time_s,x,y");
    return {};
  }
  const Row heading = rows.front();
  rows.erase(rows.begin());
  const auto x = column_named(heading, {"x", "x_px", "gazex", "gaze_x", "gaze_x_px"});
  const auto y = column_named(heading, {"y", "y_px", "gazey", "gaze_y", "gaze_y_px"});
  if (!x || !y) fail("line {} names no columns x and y", heading.line);
  if (const auto frame = column_named(heading, {"frame"})) return {*x, *y, frame};
  if (const auto time = column_named(heading, {"time_s", "timestamp_s", "t_s", "seconds"}))
    return {*x, *y, time, 1};
  if (const auto time = column_named(heading, {"time_ms", "timestamp_ms", "t_ms", "ms"}))
    return {*x, *y, time, 1e-3};
  if (const auto time = column_named(heading, {"time", "times", "timestamp", "t", "ts", "onset"}))
    return {*x, *y, time, 1, false};
  for (const std::string& name : heading.cells) {
    if (std::ranges::any_of(Names{"time", "frame", "sample"}, [&](std::string_view word) {
          return words_of(name).find(word) != std::string::npos;
        }))
      fail("the column {} is not understood; call it time_s, time_ms or frame", kernels::excerpt(name));
  }
  return {*x, *y};
}

/// Some trackers mark one by -32768 or 1e8.
bool is_blink(const GazeTrace::Sample& sample) {
  return !(std::abs(sample.x) < 32767 && std::abs(sample.y) < 32767);
}

/// Each of these would leave the gaze all but still.
void refuse_other_units(std::span<const GazeTrace::Sample> all, const Columns& columns) {
  constexpr double latest_start = 10;
  const double start = all.front().when;
  if (!columns.states_unit && all.size() > 1 &&
      all.back().when - start >= 0.5 * static_cast<double>(all.size() - 1))
    fail("its times may be seconds or milliseconds; call their column time_s or time_ms");
  if (columns.seconds_each > 0 && start > latest_start)
    fail("its times start at {:g} s, but have to count from the video's first frame", start);
  // A tracker has its outliers.
  const auto is_small = [](const auto& one) { return std::abs(one.x) <= 1.5 && std::abs(one.y) <= 1.5; };
  const auto is_share = [&](const auto& one) { return is_small(one) && one.x != std::rint(one.x); };
  if (2 * std::ranges::count_if(all, is_small) > std::ranges::count_if(all, std::not_fn(is_blink)) &&
      std::ranges::any_of(all, is_share))
    fail("its positions look like shares of the picture; give them in pixels from the top left");
}

}  // namespace

GazeTrace::GazeTrace(const std::filesystem::path& file) {
  io::naming("read the gaze trace", file, [&] {
    io::Input input(file);
    if (input.all().find('\0') != std::string_view::npos)
      fail("it is not UTF-8 text; save it as CSV in UTF-8");
    std::vector<Row> rows = rows_of(kernels::plain(input.all()));
    const std::size_t width = rows.empty() ? 0 : rows.front().cells.size();
    const Columns columns = rows.empty() ? Columns() : columns_of(rows);
    if (rows.empty()) fail("it has no samples");
    has_times_ = columns.seconds_each > 0;
    const double first_frame =
        columns.when && !has_times_ && number_in(rows.front(), *columns.when) == 1 ? 1 : 0;
    for (const Row& row : rows) {
      if (std::ranges::all_of(row.cells, &std::string::empty) && columns.when) continue;
      if (std::any_of(row.cells.begin() + std::min(row.cells.size(), width), row.cells.end(),
                      std::not_fn(&std::string::empty)))
        fail("line {} has more cells than the first; with decimal commas, separate them by semicolons",
             row.line);
      const double given =
          columns.when ? number_in(row, *columns.when) : static_cast<double>(samples_.size());
      const double when = has_times_ ? given * columns.seconds_each : given - first_frame;
      if (std::isnan(when) || (!samples_.empty() && when < samples_.back().when))
        fail("line {}: its time or frame is missing, or before that of the line above", row.line);
      samples_.push_back({when, number_in(row, columns.x), number_in(row, columns.y)});
    }
    if (std::ranges::all_of(samples_, is_blink)) fail("none of its rows has a position");
    refuse_other_units(samples_, columns);
    end_ = samples_.back().when;
    std::erase_if(samples_, is_blink);
  });
}

double GazeTrace::step_for(double interval_seconds) const {
  if (has_times_ && !(interval_seconds > 0))
    fail("the gaze trace has times, but the input has no frame rate; give the trace a column called frame");
  return has_times_ ? interval_seconds : 1;
}

// A time that was rounded to the millisecond still belongs to its frame.
const GazeTrace::Sample& GazeTrace::at(std::int64_t frame, double interval_seconds) const {
  const double when = static_cast<double>(frame) * step_for(interval_seconds) + 0.5e-3;
  return *(std::ranges::upper_bound(samples_.begin() + 1, samples_.end(), when, {}, &Sample::when) - 1);
}

std::int64_t GazeTrace::frames(double interval_seconds) const {
  return static_cast<std::int64_t>(std::clamp((end_ + 0.5e-3) / step_for(interval_seconds) + 1, 0.0, 1e18));
}

}  // namespace glconv
