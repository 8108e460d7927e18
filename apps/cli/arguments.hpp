#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace CLI {
class App;
}

namespace glconv::cli {

/// How an argument is written and described, as in {"-k,--kernel", "KERNEL", "Convolve with this"}.
struct Usage {
  /// Without a leading dash, the argument is positional.
  std::string names;
  /// One word for each value that it takes.
  std::string values;
  std::string help;
};

/// One command's arguments. It keeps CLI11, which is slow to compile, in a single file.
class Arguments {
 public:
  using Values = std::vector<std::string>;

  explicit Arguments(CLI::App& command) : command_(&command) {}

  /// The same arguments, for adding under another heading of the help.
  Arguments under(std::string heading) const;

  void flag(const std::string& names, const std::string& help, bool& target) const;
  /// May be given once. `take` refuses a value by throwing InvalidArgument.
  void option(const Usage& usage, const std::function<void(const std::string&)>& take) const;
  void option(const Usage& usage, std::string& target) const;
  template <class Target, class Parse>
  void option(const Usage& usage, Target& target, Parse parse) const {
    option(usage, [&target, parse](const std::string& text) { target = parse(text); });
  }
  /// May be given many times. All such options are taken in the order of the command line.
  void repeated(const Usage& usage, const std::function<void(const Values&)>& take) const;

  void required(const std::string& name, const std::string& help, std::string& target) const;
  /// All remaining positional arguments.
  void list(const std::string& name, const std::string& help, Values& target) const;

 private:
  CLI::App* command_;
  std::string heading_ = "Options";
};

/// These throw InvalidArgument. to_real() takes finite numbers only; to_reals() takes any, between commas.
double to_real(const std::string& text);
double to_positive_real(const std::string& text);
int to_integer(const std::string& text);
int to_count(const std::string& text);
std::vector<double> to_reals(const std::string& text);
std::pair<int, int> to_integer_pair(const std::string& text);
/// Splits at the first equals sign. `usage` is as in "--set takes NAME=VALUE".
std::pair<std::string, std::string> to_assignment(const std::string& text, const std::string& usage);

/// Runs the command that the arguments name, and returns its exit status.
int dispatch(int argc, char** argv);

}  // namespace glconv::cli
