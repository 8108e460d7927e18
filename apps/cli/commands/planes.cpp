#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"

namespace glconv::cli {
namespace {

Table::Row to_row(const Plane& plane) {
  const Meaning& meaning = plane.meaning;
  const Calibration& calibration = meaning.calibration;
  std::vector<std::string_view> roles;
  for (const Layer& layer : meaning.layers) roles.push_back(to_string(layer.role));
  if (roles.empty()) roles = {to_string(meaning.role)};
  std::vector<std::string> place;
  for (const Axis& axis : meaning.axes)
    place.push_back(fmt::format("{} {} of {}", to_string(axis.kind), axis.index, axis.length));
  return {plane.page ? std::to_string(*plane.page) : "",
          meaning.version == 1 ? meaning.name : fmt::format("{},{}", meaning.name, meaning.version),
          fmt::format("{}", fmt::join(roles, ", ")),
          to_string(plane.size),
          to_string(plane.format),
          std::to_string(meaning.series),
          fmt::format("{}", fmt::join(place, ", ")),
          calibration.pixel_width == 0 ? ""
                                       : fmt::format("{:.6g}x{:.6g} {}", calibration.pixel_width,
                                                     calibration.pixel_height, calibration.pixel_unit)};
}

Json report_on(const Plane& plane) {
  const Meaning& meaning = plane.meaning;
  const Calibration& calibration = meaning.calibration;
  const auto known = [](double length) { return length == 0 ? Json() : Json(length); };
  Json::Array axes;
  for (const Axis& axis : meaning.axes) {
    axes.push_back({{"kind", to_string(axis.kind)},
                    {"index", axis.index},
                    {"length", axis.length},
                    {"spacing", known(axis.spacing)},
                    {"unit", text_or_null(axis.unit)}});
  }
  Json::Array layers;
  for (const Layer& layer : meaning.layers) {
    layers.push_back({{"name", text_or_null(layer.name)},
                      {"role", to_string(layer.role)},
                      {"first", layer.first},
                      {"count", layer.count}});
  }
  return Json{{"page", plane.page},
              {"name", text_or_null(meaning.name)},
              {"version", meaning.version},
              {"role", to_string(meaning.role)}}
      .append(to_json(plane.size, plane.format))
      .append({{"series", meaning.series},
               {"axes", axes},
               {"layers", layers},
               {"mosaic", to_string(meaning.mosaic)},
               {"subsampling", to_string(meaning.subsampling)},
               {"scale", calibration.scale},
               {"offset", calibration.offset},
               {"unit", text_or_null(calibration.unit)},
               {"pixel_width", known(calibration.pixel_width)},
               {"pixel_height", known(calibration.pixel_height)},
               {"pixel_unit", text_or_null(calibration.pixel_unit)}});
}

class Planes : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.required("FILE", "An image file; - is a pipe", file_);
    define_page(arguments, read_);
    define_axes(arguments, read_);
    define_json(arguments, json_);
  }

  int run() override {
    Json::Array reports;
    std::vector<Table::Row> rows;
    for (const Plane& plane : list_planes(file_, read_)) {
      if (json_) reports.push_back(report_on(plane));
      if (!json_) rows.push_back(to_row(plane));
    }
    if (json_) {
      Json{{"planes", reports}}.print();
    } else {
      Table(
          {{"page", true}, {"name"}, {"role"}, {"size"}, {"format"}, {"series", true}, {"place"}, {"pixel"}})
          .print_all(rows);
    }
    return exit_done;
  }

 private:
  std::string file_;
  ReadOptions read_;
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 790,
    .name = "planes",
    .summary = "List a file's planes, and what each stands for",
    .details = R"(Only pictures are filtered. A plane's number or name is what --page takes.

Examples:
  glconv planes m31.fits
  glconv planes stack.ome.tif --json)",
    .create = create<Planes>,
});

}  // namespace
}  // namespace glconv::cli
