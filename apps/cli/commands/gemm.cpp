#include "glconv/gemm.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/destination.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "cli/tune_report.hpp"

namespace glconv::cli {
namespace {

/// As in "2", "-1.5j" or "1e-3+2i".
std::complex<double> to_complex(const std::string& text) {
  if (!text.ends_with('j') && !text.ends_with('i')) return to_real(text);
  std::size_t sign = text.size() - 1;
  const auto starts_part = [&](std::size_t at) {
    return (text[at] == '+' || text[at] == '-') && text[at - 1] != 'e' && text[at - 1] != 'E';
  };
  while (sign > 0 && !starts_part(sign)) --sign;
  std::string imaginary = text.substr(sign, text.size() - 1 - sign);
  if (imaginary.empty() || imaginary == "+" || imaginary == "-") imaginary += '1';
  return {sign == 0 ? 0 : to_real(text.substr(0, sign)), to_real(imaginary)};
}

void define_transpose(const Arguments& arguments, std::string_view letters, GemmOptions& options) {
  const auto take = [letters, &options](const std::string& text) {
    for (const char letter : text) {
      if (letter != ',' && letters.find(letter) == std::string_view::npos)
        refuse("'{}' is not any of {}", text, letters);
      options.transpose_a |= letter == 'a';
      options.transpose_b |= letter == 'b';
      options.transpose_c |= letter == 'c';
    }
  };
  arguments.option({"--transpose", std::string(letters), "The matrices to transpose, without conjugating"},
                   take);
}

/// Integers are exact in f64, and f16 in f32.
Image read_operand(const std::string& path) {
  Image stored = read_matrix(path);
  if (stored.type() == PixelType::f32 || stored.type() == PixelType::f64) return stored;
  Image widened(stored.size(), {is_integer(stored.type()) ? PixelType::f64 : PixelType::f32});
  for (int y = 0; y < stored.height(); ++y) {
    for (int x = 0; x < stored.width(); ++x) widened.set(x, y, 0, stored.at(x, y));
  }
  return widened;
}

class Multiply : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.required("A", "The left factor, a .npy file", a_);
    arguments.required("B", "The right factor", b_);
    arguments.required("OUT", "The .npy file to write", output_);
    arguments.option({"--c", "C", "A matrix to add"}, c_, [](const std::string& path) { return path; });
    arguments.option({"--alpha", "X", "The factor of the product, as in 2 or 1-0.5j (default: 1)"},
                     options_.alpha, to_complex);
    arguments.option({"--beta", "Y", "The factor of C (default: 1); with 0, C's values are ignored"}, beta_,
                     to_complex);
    define_transpose(arguments, "a,b,c", options_);
    define_verify(arguments, verify_);
    define_json(arguments, json_);
    run_.define(arguments);
  }

  int run() override {
    check_usage();
    options_.beta = beta_.value_or(1);
    Gemm gemm(run_.open_device(), run_.plan());
    const Image d = multiply(gemm.verify(verify_));
    write_matrix(output_, d);

    const RunReport run{{gemm.last_run()}};
    const std::string_view type = matrix_type_name(d.format());
    run_.announce_fallback(gemm.last_run());
    say(fmt::format("{}: {} rows, {} columns, {}, by {}{}", output_name(output_), d.height(), d.width(), type,
                    describe(run), verify_ ? "; matches the reference" : ""));
    if (json_) {
      Json{{"output", output_}, {"rows", d.height()}, {"columns", d.width()}, {"type", type}}
          .append(to_json(run))
          .print();
    }
    return exit_done;
  }

 private:
  void check_usage() const {
    if (!c_ && beta_.value_or(0) != 0.0) refuse("--beta needs --c");
    const std::filesystem::path extension = std::filesystem::path(output_).extension();
    if (!extension.empty() && extension != ".npy" && extension != ".NPY")
      refuse("'{}' is not a .npy file, and matrices are written as no other", output_);
    check_report_has_room(json_, output_);
    if (std::ranges::count(std::array{a_, b_, c_.value_or("")}, "-") > 1)
      refuse("only one matrix can come from standard input");
  }

  Image multiply(Gemm& gemm) const {
    const Image a = read_operand(a_);
    const Image b = read_operand(b_);
    if (!c_) return gemm(a, b, {}, options_);
    return gemm(a, b, read_operand(*c_), options_);
  }

  std::string a_;
  std::string b_;
  std::string output_;
  std::optional<std::string> c_;
  std::optional<std::complex<double>> beta_;
  GemmOptions options_;
  RunOptions run_;
  bool verify_ = false;
  bool json_ = false;
};

GemmShape to_shape(const std::string& text) {
  if (text.find('x') == std::string::npos) return {to_count(text), to_count(text), to_count(text)};
  if (std::ranges::count(text, 'x') != 2) refuse("'{}' is not MxNxK", text);
  const std::size_t first = text.find('x');
  const std::size_t second = text.rfind('x');
  return {to_count(text.substr(0, first)), to_count(text.substr(first + 1, second - first - 1)),
          to_count(text.substr(second + 1))};
}

class TuneMultiply : public Command {
 public:
  void define(const Arguments& arguments) override {
    define_json(arguments, json_);
    const Arguments input = arguments.under("Input");
    input.option(
        {"--size", "MxNxK", "An MxK matrix times a KxN one; one number for all three (default: 512)"}, shape_,
        to_shape);
    input.option({"--type", "TYPE", "f32 (default), f64, c64 or c128"}, format_, parse_matrix_type);
    define_transpose(input, "a,b", options_);
    run_.define(arguments);
  }

  int run() override {
    const TuneReport report = tune_gemm(run_.open_device(), shape_, format_, options_, run_.plan(true));
    const std::string_view type = matrix_type_name(format_);
    const auto transposed = [](bool is) { return is ? " (transposed)" : ""; };
    const double operations = 2 * shape_.products() * format_.channels * format_.channels;
    print_report({.description = fmt::format("{}x{}{} times {}x{}{}, {}", shape_.m, shape_.k,
                                             transposed(options_.transpose_a), shape_.k, shape_.n,
                                             transposed(options_.transpose_b), type),
                  .details = {{"input",
                               {{"m", shape_.m},
                                {"n", shape_.n},
                                {"k", shape_.k},
                                {"type", type},
                                {"transpose_a", options_.transpose_a},
                                {"transpose_b", options_.transpose_b}}}},
                  .rate = {"GFLOP/s", "gflops", operations / 1e9}},
                 report, json_);
    return exit_done;
  }

 private:
  GemmShape shape_{512, 512, 512};
  Format format_;
  GemmOptions options_;
  RunOptions run_{Effort::measure, "gl"};
  bool json_ = false;
};

const Registered<CommandInfo> multiply({
    .place = 600,
    .name = "gemm",
    .summary = "Multiply matrices: alpha op(A) op(B) + beta op(C)",
    .details =
        R"(The matrices are all float32, float64, complex64 or complex128. Integers are read as float64.

Examples:
  glconv gemm a.npy b.npy product.npy
  glconv gemm a.npy b.npy c.npy --c c.npy --alpha 2 --beta=-1 --transpose a,c
  glconv gemm complex.npy complex.npy d.npy --alpha 0.5+2j --device gl --verify)",
    .create = create<Multiply>,
});

const Registered<CommandInfo> tune_multiply({
    .place = 601,
    .name = "gemm",
    .summary = "Tune the matrix product",
    .details = R"(Examples:
  glconv tune gemm --size 4096 --device gpu
  glconv tune gemm --size 16x16x100000 --type c64 --transpose a)",
    .create = create<TuneMultiply>,
    .parent = "tune",
});

}  // namespace
}  // namespace glconv::cli
