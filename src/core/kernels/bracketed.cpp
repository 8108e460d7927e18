// Matrices as source code has them: [1 2; 3 4], np.array([[1, 2], [3, 4]]) / 10, k = 1/4 * [1 2 1]'.
#include <utility>

#include "core/fail.hpp"
#include "core/kernels/weights.hpp"
#include "core/text.hpp"
#include "glconv/kernels.hpp"

namespace glconv::kernels {
namespace {

constexpr std::string_view openers = "[{";
constexpr std::string_view closers = "]}";
constexpr std::size_t npos = std::string_view::npos;

/// What follows "name =", or all of the line.
std::string_view right_hand_side(std::string_view line) {
  const std::size_t equals = line.find('=');
  return equals != npos && has_any(line.substr(equals), openers) ? line.substr(equals + 1) : line;
}

/// Whether a matrix begins here, and not a title such as "Weights [3x3]".
bool opens_matrix(std::string_view line) {
  const std::size_t open = line.find_first_of(openers);
  if (open == npos) return false;
  const auto words = split_words(line.substr(open), "[]{},; \t");
  return trim(line.substr(0, open)).empty() || words.empty() || parse_weight(words[0]);
}

/// What stands before the bracket: nothing, a call such as "np.array(", a sign, or a factor.
double leading_factor(std::string_view text, int line) {
  std::string_view rest = trim(text);
  if (rest.ends_with('(')) {
    rest.remove_suffix(1);
    rest = trim(rest);
    for (const std::string_view call :
         {"np.array", "numpy.array", "array", "np.float32", "torch.tensor", "tensor"}) {
      if (rest.ends_with(call)) rest = trim(rest.substr(0, rest.size() - call.size()));
    }
  }
  if (rest.empty()) return 1;
  if (rest == "-") return -1;
  const auto factor = rest.ends_with('*') ? parse_weight(trim(rest, " ()*")) : std::nullopt;
  if (!factor) fail("line {}: cannot understand {} before the matrix", line, excerpt(trim(text)));
  return *factor;
}

/// Applies what stands after the bracket: the end of a call, a transpose, a factor or a divisor.
Kernel with_suffix(Kernel kernel, std::string_view text, int line) {
  std::string_view rest = trim(text, " \t\n;");
  const std::size_t call_end = rest.find(')');
  if (call_end != npos && (call_end == 0 || rest[0] == ',')) rest = trim(rest.substr(call_end + 1));
  for (const std::string_view mark : {"'", ".'", ".T"}) {
    if (!rest.starts_with(mark)) continue;
    if (kernel.depth() > 1) fail("line {}: a kernel of several planes has no one transpose", line);
    kernel = transposed(kernel);
    rest = trim(rest.substr(mark.size()));
  }
  if (rest.empty()) return kernel;
  if (rest.starts_with('.')) rest.remove_prefix(1);
  const bool divides = rest.starts_with('/');
  // "/1/16" would not be a division by the fraction.
  if ((divides && !has_any(rest.substr(1), "/")) || rest.starts_with('*')) {
    const auto number = parse_weight(trim(rest.substr(1)));
    if (number) return divides ? scaled(kernel, 1, *number) : scaled(kernel, *number);
  }
  fail("line {}: cannot understand {} after the matrix", line, excerpt(trim(text)));
}

/// Collects rows from the first opening bracket to the last closing one. With one pair of brackets,
/// semicolons and line ends separate rows. With more, each inner pair is a row, however it is wrapped. With
/// three levels, the second holds planes.
class RowScanner {
 public:
  explicit RowScanner(bool nested) : nested_(nested) {}

  void scan(std::string_view text, int line) {
    line_ = line;
    text = trim(text);
    const bool continued = !nested_ && text.ends_with("...");
    if (continued) text.remove_suffix(3);
    for (const char c : text) take(c);
    end_cell();
    if (!nested_ && !continued) end_row();
  }

  Kernel finish() const {
    if (depth_ != 0) fail("line {}: a bracket is not closed", line_);
    return to_kernel(rows_, std::max(planes_, 1));
  }

 private:
  void take(char c) {
    if (!has_any("[]{},; \t", {&c, 1})) {
      cell_ += c;
      return;
    }
    end_cell();
    if (has_any(openers, {&c, 1})) {
      if (++depth_ == 3 && rows_.empty()) has_planes_ = true;
      if (depth_ > (has_planes_ ? 3 : 2) || !row_.cells.empty()) refuse_brackets();
    } else if (has_any(closers, {&c, 1})) {
      if (--depth_ < 0) fail("line {}: a bracket closes that was not opened", line_);
      end_row();
      if (has_planes_ && depth_ == 1) end_plane();
    } else if (c == ';') {
      if (nested_ && !row_.cells.empty()) fail("line {}: there is more than one matrix", line_);
      end_row();
    } else if (c == ',') {
      if (after_comma_ && !row_.cells.empty()) row_.cells.emplace_back();
      after_comma_ = true;
    }
  }

  void end_cell() {
    if (cell_.empty()) return;
    if (has_planes_ && depth_ != 3) refuse_brackets();
    if (row_.cells.empty()) row_.line = line_;
    row_.cells.push_back(std::exchange(cell_, {}));
    after_comma_ = false;
  }

  void end_row() {
    if (!row_.cells.empty()) rows_.push_back(std::exchange(row_, {}));
  }

  void end_plane() {
    if (++planes_ == 1) height_ = rows_.size();
    if (rows_.size() != planes_ * height_)
      fail("line {}: plane {} does not have the {} rows of plane 1", line_, planes_, height_);
  }

  [[noreturn]] void refuse_brackets() const {
    fail("line {}: the brackets do not make a 2-D matrix or a 3-D array", line_);
  }

  bool nested_;
  bool has_planes_ = false;
  int planes_ = 0;
  /// Of the first plane.
  std::size_t height_ = 0;
  int line_ = 0;
  int depth_ = 0;
  bool after_comma_ = false;
  std::string cell_;
  Row row_;
  std::vector<Row> rows_;
};

}  // namespace

std::optional<Kernel> read_bracketed(std::span<const Line> lines) {
  const auto first =
      std::ranges::find_if(lines, [](const Line& line) { return opens_matrix(right_hand_side(line.text)); });
  if (first == lines.end()) return std::nullopt;
  for (const Line& line : std::span(lines.begin(), first)) {
    const auto words = split_words(line.text, ",; \t");
    if (parse_weight(words.at(0))) fail("line {}: there are numbers before the matrix", line.number);
  }
  std::vector<Line> body(first, lines.end());
  const std::string_view opening = right_hand_side(first->text);
  const std::size_t open = opening.find_first_of(openers);
  const double factor = leading_factor(opening.substr(0, open), first->number);
  body[0].text = opening.substr(open);

  std::string suffix;
  for (; !body.empty() && !has_any(body.back().text, closers); body.pop_back())
    suffix.insert(0, body.back().text + "\n");
  if (body.empty()) fail("line {}: a bracket is not closed", first->number);
  const std::size_t end = body.back().text.find_last_of(closers) + 1;
  suffix.insert(0, body.back().text.substr(end) + "\n");
  body.back().text.resize(end);

  RowScanner scanner(has_any(body[0].text.substr(1), openers) ||
                     std::any_of(body.begin() + 1, body.end(),
                                 [](const Line& line) { return has_any(line.text, openers); }));
  for (const Line& line : body) scanner.scan(line.text, line.number);
  return with_suffix(scaled(scanner.finish(), factor), suffix, body.back().number);
}

}  // namespace glconv::kernels
