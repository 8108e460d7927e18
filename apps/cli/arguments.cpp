#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <climits>
#include <cmath>
#include <map>

#include "cli/command.hpp"
#include "cli/output.hpp"

namespace glconv::cli {
namespace {

constexpr const char* overview = R"(Examples:
  glconv filter in.png out.png -k gaussian:sigma=3
  glconv tune -k gaussian:size=9,sigma=2
  glconv view in.png -k sobel

'glconv help COMMAND' describes a command. Exit status: 0 done, 1 failed, 2 wrong usage.)";

/// Leaves out CLI11's notes on counts and repetition, which the value names already give.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(28);
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Arguments");
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_positional() || option->get_items_expected_max() == 0 ? ""
                                                                             : " " + option->get_type_name();
  }
};

double to_number(const std::string& text) {
  double value = 0;
  if (!CLI::detail::lexical_cast(text, value)) refuse("'{}' is not a number", text);
  return value;
}

const CLI::App& chosen_command(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app : chosen_command(*chosen.front());
}

/// As in "glconv tune gemm".
std::string spelling(const CLI::App& command) {
  const CLI::App* parent = command.get_parent();
  return (parent == nullptr ? "" : spelling(*parent) + " ") + command.get_name();
}

[[noreturn]] void refuse_command(const std::string& word) {
  refuse("'{}' is not a command; see 'glconv --help'", word);
}

[[noreturn]] void refuse_usage(const CLI::App& app, const std::string& complaint) {
  const CLI::App& chosen = chosen_command(app);
  if (&chosen != &app) refuse("{}; see '{} --help'", complaint, spelling(chosen));
  const auto words = app.remaining();
  if (words.empty()) refuse("{}; see 'glconv --help'", complaint);
  refuse_command(words.front());
}

}  // namespace

Arguments Arguments::under(std::string heading) const {
  Arguments other = *this;
  other.heading_ = std::move(heading);
  return other;
}

void Arguments::flag(const std::string& names, const std::string& help, bool& target) const {
  command_->add_flag(names, target, help)->group(heading_);
}

void Arguments::option(const Usage& usage, const std::function<void(const std::string&)>& take) const {
  const auto take_one = [take, names = usage.names](const CLI::results_t& values) {
    if (values.size() > 1) refuse("{} is given {} times; give it once", names, values.size());
    try {
      take(values.front());
    } catch (const InvalidArgument& error) {
      refuse("{}: {}", names, error.what());
    }
    return true;
  };
  command_->add_option(usage.names, CLI::callback_t(take_one), usage.help)
      ->type_name(usage.values)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group(heading_);
}

void Arguments::option(const Usage& usage, std::string& target) const {
  option(usage, [&target](const std::string& text) { target = text; });
}

void Arguments::repeated(const Usage& usage, const std::function<void(const Values&)>& take) const {
  const auto take_all = [take](const CLI::results_t& values) {
    take(values);
    return true;
  };
  command_->add_option(usage.names, CLI::callback_t(take_all), usage.help)
      ->type_name(usage.values)
      ->type_size(1 + static_cast<int>(std::ranges::count(usage.values, ' ')))
      ->trigger_on_parse()
      ->group(heading_);
}

void Arguments::required(const std::string& name, const std::string& help, std::string& target) const {
  command_->add_option(name, target, help)->required();
}

void Arguments::list(const std::string& name, const std::string& help, Values& target) const {
  command_->add_option(name, target, help);
}

double to_real(const std::string& text) {
  const double value = to_number(text);
  if (!std::isfinite(value)) refuse("'{}' is not a finite number", text);
  return value;
}

double to_positive_real(const std::string& text) {
  const double value = to_real(text);
  if (value <= 0) refuse("'{}' is not above zero", text);
  return value;
}

int to_integer(const std::string& text) {
  const double value = to_real(text);
  if (value != std::trunc(value)) refuse("'{}' is not a whole number", text);
  if (std::abs(value) > INT_MAX) refuse("'{}' is too large", text);
  return static_cast<int>(value);
}

int to_count(const std::string& text) {
  to_positive_real(text);
  return to_integer(text);
}

std::vector<double> to_reals(const std::string& text) {
  std::vector<double> values;
  for (const std::string& part : CLI::detail::split(text, ',')) values.push_back(to_number(part));
  return values;
}

std::pair<int, int> to_integer_pair(const std::string& text) {
  const auto parts = CLI::detail::split(text, ',');
  if (parts.size() != 2) refuse("'{}' is not two numbers with a comma between them", text);
  return {to_integer(parts[0]), to_integer(parts[1])};
}

std::pair<std::string, std::string> to_assignment(const std::string& text, const std::string& usage) {
  const std::size_t equals = text.find('=');
  if (equals == text.npos || equals == 0 || equals + 1 == text.size()) refuse("{}, not '{}'", usage, text);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

int dispatch(int argc, char** argv) {
  CLI::App app("Filters images with GLSL shaders that are checked against a CPU reference and tuned.",
               "glconv");
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_version_flag("--version", std::string("glconv " GLCONV_VERSION), "Print the version and exit");
  app.require_subcommand(1);

  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  for (const CommandInfo& info : Registered<CommandInfo>::all()) {
    CLI::App* parent = info.parent.empty() ? &app : app.get_subcommand(info.parent);
    CLI::App* parser = parent->add_subcommand(info.name, info.summary)->footer(info.details);
    parser->group(info.parent.empty() ? "Commands" : "Other operations");
    (commands[parser] = info.create())->define(Arguments(*parser));
  }
  app.footer(overview);

  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    if (!words.empty() && !words.front().starts_with('-') &&
        app.get_subcommands([&](const CLI::App* command) { return command->check_name(words.front()); })
            .empty())
      refuse_command(words.front());
    words.emplace_back("--help");
  }
  // CLI11 takes them from the last to the first.
  std::ranges::reverse(words);

  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    refuse_usage(app, argc == 1 ? "name a command" : error.what());
  }
  const CLI::App& chosen = chosen_command(app);
  if (chosen.get_parent() != &app && !chosen.get_parent()->parse_order().empty())
    refuse("options go after '{}'", spelling(chosen));
  return commands.at(&chosen)->run();
}

}  // namespace glconv::cli
