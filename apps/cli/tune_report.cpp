#include "cli/tune_report.hpp"

#include <algorithm>

#include "cli/output.hpp"

namespace glconv::cli {
namespace {

/// Only the unsigned types have a white that 8-bit levels can be measured against.
std::optional<double> in_levels(std::optional<double> error, PixelType type) {
  if (!error || (type != PixelType::u8 && type != PixelType::u16)) return {};
  return *error * 255 / highest_value(type);
}

std::optional<double> rate(const TunedProblem& problem, std::optional<double> ms) {
  if (!ms) return {};
  return problem.rate.per_run / *ms * 1000;
}

std::string cell(fmt::format_string<const double&> pattern, const std::optional<double>& value) {
  return value ? fmt::format(pattern, *value) : "-";
}

std::string error_cell(std::optional<double> error, PixelType type) {
  const std::string stored = cell("{:.1e}", error);
  return error && type == PixelType::u16 ? stored + cell(" ({:.1e})", in_levels(error, type)) : stored;
}

std::string error_title(PixelType type) {
  if (type == PixelType::u8) return "error, levels";
  return type == PixelType::u16 ? "error (8-bit levels)" : "error";
}

void print_variants(const TunedProblem& problem, std::vector<VariantReport> variants) {
  std::ranges::stable_sort(
      variants, {}, [](const VariantReport& variant) { return std::pair(variant.status, variant.ms); });
  std::vector<Table::Row> rows;
  rows.reserve(variants.size());
  for (const VariantReport& variant : variants) {
    rows.push_back({variant.name, std::string(to_string(variant.status)),
                    error_cell(variant.max_error, problem.type), format_time(variant.ms),
                    cell("{:.1f}", rate(problem, variant.ms)), cell("{:.3f}x", variant.speedup),
                    variant.reason});
  }
  Table({{"variant"},
         {"status"},
         {error_title(problem.type), true},
         {"time", true},
         {problem.rate.title, true},
         {"speed-up", true},
         {"reason"}})
      .print_all(rows);
}

void print_recommendation(const TuneReport& report) {
  const auto best = std::ranges::find(report.variants, report.best, &VariantReport::name);
  if (best == report.variants.end()) return;
  print(fmt::format("\nRecommended: {}, {}\n", best->name, format_time(best->ms)));
  if (!report.cpu_ms || !best->ms || report.best == report.best_cpu) return;
  print(fmt::format("Speed-ups are against the fastest CPU variant: {}, {}\n", report.best_cpu,
                    format_time(report.cpu_ms)));
  if (!report.transfer_ms) return;
  const bool cpu_wins = *report.cpu_ms < *best->ms + *report.transfer_ms;
  print(fmt::format("Transfers add {}, so from host memory to host memory the {} is faster\n",
                    format_time(report.transfer_ms), cpu_wins ? "CPU variant" : "shader"));
}

Json as_json(const TunedProblem& problem, const TuneReport& report) {
  Json::Array variants;
  for (const VariantReport& variant : report.variants) {
    variants.push_back({{"name", variant.name},
                        {"status", to_string(variant.status)},
                        {"max_error", variant.max_error},
                        {"max_error_levels", in_levels(variant.max_error, problem.type)},
                        {"ms", variant.ms},
                        {problem.rate.json_name, rate(problem, variant.ms)},
                        {"speedup", variant.speedup},
                        {"reason", variant.reason}});
  }
  return Json{{"device", to_json(report.device)}}
      .append(problem.details)
      .append({{"best", text_or_null(report.best)},
               {"best_cpu", text_or_null(report.best_cpu)},
               {"cpu_ms", report.cpu_ms},
               {"transfer_ms", report.transfer_ms},
               {"variants", variants}});
}

}  // namespace

Rate pixel_rate(Size output) {
  return {"Mpixel/s", "mpixels_per_second", static_cast<double>(output.volume()) / 1e6};
}

void print_report(const TunedProblem& problem, const TuneReport& report, bool json) {
  if (json) {
    as_json(problem, report).print();
  } else {
    print(fmt::format("Device: {}\nInput:  {}\n\n", to_string(report.device), problem.description));
    print_variants(problem, report.variants);
    print_recommendation(report);
  }
  if (report.best.empty()) throw Error("no variant passed");
}

}  // namespace glconv::cli
