#include "viewer/model/design.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "cli/formula.hpp"
#include "io/formats.hpp"
#include "viewer/model/edits.hpp"

namespace glconv::viewer {
namespace {

/// Outside its comments, a kernel's text has only numbers, and a formula has names.
bool holds_formula(const std::filesystem::path& file) {
  constexpr std::size_t most_looked_at = 1 << 16;
  std::ifstream stream(file);
  std::string head(most_looked_at, ' ');
  stream.read(head.data(), std::ssize(head));
  std::istringstream lines(head);
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find_first_of("#%"));
    if (line.find("in") != line.npos || line.find_first_of("(=") != line.npos) return true;
  }
  return false;
}

}  // namespace

void History::record(const Design& design) {
  if (design == designs_[present_]) return;
  designs_.resize(++present_);
  designs_.push_back(design);
}

const Design& History::move(int direction) {
  if (can_move(direction)) present_ += direction;
  return designs_[present_];
}

std::string extension_of(const std::filesystem::path& file) {
  return io::lower_case(file.extension().string());
}

FileKind kind_of_file(const std::filesystem::path& file) {
  const auto is_one_of = [&](const Words& some) { return std::ranges::count(some, extension_of(file)) > 0; };
  if (is_one_of({".txt"}) && holds_formula(file)) return FileKind::formula;
  if (is_one_of({".txt", ".csv", ".tsv", ".dat"})) return FileKind::kernel;
  return is_one_of({".glsl", ".frag"}) ? FileKind::shader : FileKind::image;
}

std::string read_formula(const std::filesystem::path& file) {
  const std::string stored = cli::read_formula_text(file);
  // No text box could show UTF-16, which the parser has words for.
  if (stored.find('\0') != stored.npos) Step::parse(stored, file.string());
  std::string_view rest = stored;
  io::take_prefix(rest, "\xEF\xBB\xBF");
  std::string text;
  for (; !rest.empty(); rest.remove_prefix(1)) {
    if (!rest.starts_with("\r\n")) text += rest[0] == '\r' ? '\n' : rest[0];
  }
  text.resize(text.find_last_not_of('\n') + 1);
  return rebased(text, file.parent_path(), "");
}

void write_formula(const std::filesystem::path& file, const Design& design, std::optional<double> white) {
  const std::string whole = design.linear_light ? in_linear_light(design.formula, white) : design.formula;
  const std::string text = rebased(whole, "", file.parent_path());
  io::naming("write", file, [&] { io::write_file(file, {text, text.ends_with('\n') ? "" : "\n"}); });
}

}  // namespace glconv::viewer
