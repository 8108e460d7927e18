#include <fmt/format.h>

#include <cmath>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"

namespace glconv::cli {
namespace {

/// With the distance between planes, where that is known.
std::string pixel_of(const Meaning& meaning) {
  const Calibration& pixel = meaning.calibration;
  // Astronomers' pixels are stored in degrees, and spoken of in arcseconds.
  const bool is_tiny_angle = pixel.pixel_unit == "deg" && std::abs(pixel.pixel_width) < 1.0 / 60;
  const double scale = is_tiny_angle ? 3600 : 1;
  std::vector<std::string> parts;
  if (pixel.pixel_width != 0) {
    const std::string height =
        pixel.pixel_height != 0 ? fmt::format("{:.6g}", scale * pixel.pixel_height) : "?";
    parts.push_back(fmt::format("{:.6g}x{} {}", scale * pixel.pixel_width, height,
                                is_tiny_angle ? "arcsec" : pixel.pixel_unit));
  }
  for (const Axis& axis : meaning.axes) {
    if (axis.kind == Axis::Kind::z && axis.spacing != 0)
      parts.push_back(fmt::format("z {:.6g} {}", axis.spacing, axis.unit));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Table::Row to_row(const Plane& plane) {
  const Meaning& meaning = plane.meaning;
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
          pixel_of(meaning)};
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
