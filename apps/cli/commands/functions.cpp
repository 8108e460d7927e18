#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "glconv/node.hpp"

namespace glconv::cli {
namespace {

std::string_view kind_of(const ParameterInfo& parameter) {
  constexpr std::array names = {"image", "images", "number",  "integer", "flag",
                                "word",  "kernel", "numbers", "shader"};
  return names.at(static_cast<std::size_t>(parameter.kind));
}

Json report_on(const FunctionInfo& function) {
  const auto bound = [](double value) { return std::isfinite(value) ? Json(value) : Json(); };
  Json::Array parameters;
  for (const ParameterInfo& parameter : function.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"kind", kind_of(parameter)},
                          {"default", text_or_null(std::string(parameter.default_value))},
                          {"low", bound(parameter.low)},
                          {"high", bound(parameter.high)},
                          {"summary", text_or_null(std::string(parameter.summary))}});
  }
  return {{"name", function.name},
          {"summary", function.summary},
          {"signature", function.signature()},
          {"parameters", parameters}};
}

void print_in_full(const FunctionInfo& function) {
  print(fmt::format("{}\n{}\n\n", function.signature(), function.summary));
  std::vector<Table::Row> rows;
  for (const ParameterInfo& parameter : function.parameters) {
    rows.push_back({std::string(parameter.name), std::string(kind_of(parameter)),
                    std::string(parameter.default_value), std::string(parameter.summary)});
  }
  Table({{"parameter"}, {"kind"}, {"default"}, {"meaning"}}).print_all(rows);
}

class Functions : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.option({"NAME", "", "Describe this function and its parameters"}, name_);
    define_json(arguments, json_);
  }

  int run() override {
    std::vector<FunctionInfo> chosen = functions();
    std::erase_if(chosen,
                  [&](const FunctionInfo& function) { return !name_.empty() && function.name != name_; });
    // This throws, and suggests the nearest name.
    if (chosen.empty()) call(name_, {});
    if (json_) {
      Json::Array reports(chosen.size());
      std::ranges::transform(chosen, reports.begin(), report_on);
      Json{{"functions", reports}}.print();
    } else if (name_.empty()) {
      std::vector<Table::Row> rows;
      rows.reserve(chosen.size());
      for (const FunctionInfo& function : chosen)
        rows.push_back({std::string(function.name), std::string(function.summary)});
      Table({{"function"}, {"result"}}).print_all(rows);
    } else {
      for (const FunctionInfo& function : chosen) {
        if (&function != &chosen.front()) print("\n");
        print_in_full(function);
      }
    }
    return exit_done;
  }

 private:
  std::string name_;
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 780,
    .name = "functions",
    .summary = "List the functions of formulas, or describe one",
    .details = R"(Examples:
  glconv functions
  glconv functions resize
  glconv functions --json)",
    .create = create<Functions>,
});

}  // namespace
}  // namespace glconv::cli
