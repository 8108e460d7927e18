#include "io/tiff/shaped.hpp"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "io/opaque.hpp"

namespace glconv::io::tiff::shaped {
namespace {

using Json = nlohmann::ordered_json;
using Shape = std::vector<std::int64_t>;

/// In the order of Axis::Kind.
constexpr std::string_view letters = "ZCTQ";
/// Python writes these for numbers that JSON lacks. In quotes, they pass through the parser.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> python_words = {
    {{"-Infinity", R"("\u0001-inf")"}, {"Infinity", R"("\u0001inf")"}, {"NaN", R"("\u0001nan")"}}};

std::string in_strict_json(std::string_view rest) {
  if (take_prefix(rest, "shape=(")) return fmt::format("{{\"shape\": [{}]}}", rest.substr(0, rest.find(')')));
  std::string strict;
  for (bool quoted = false; !rest.empty();) {
    const auto* word = std::ranges::find_if(
        python_words, [&](const auto& pair) { return !quoted && take_prefix(rest, pair.first); });
    if (word != python_words.end()) {
      strict += word->second;
      continue;
    }
    quoted ^= rest[0] == '"';
    strict += take(rest, rest[0] == '\\' && rest.size() > 1 ? 2 : 1);
  }
  return strict;
}

/// Discarded if it is no JSON.
Json parse(std::string_view description) {
  // Writing takes stack in proportion to the depth.
  constexpr int most_depth = 100;
  return Json::parse(
      in_strict_json(description), [](int depth, Json::parse_event_t, Json&) { return depth < most_depth; },
      false);
}

std::string print(const Json& json) {
  std::string text = json.dump(-1, ' ', true);
  for (const auto& [word, quoted] : python_words) {
    for (std::size_t at = 0; (at = text.find(quoted, at)) != text.npos;)
      text.replace(at, quoted.size(), word);
  }
  return text;
}

/// Empty unless it is positive lengths whose product is within reason.
Shape shape_in(const Json& json) {
  if (!json.is_object() || !json.contains("shape") || !json["shape"].is_array()) return {};
  Shape shape;
  double values = 1;
  for (const Json& length : json["shape"]) {
    if (!length.is_number_unsigned() || length == 0 || (values *= length.get<double>()) > 1e18) return {};
    shape.push_back(length);
  }
  return shape;
}

std::string text_in(const Json& json, const char* key) {
  return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
}

std::int64_t product(std::span<const std::int64_t> lengths) {
  std::int64_t all = 1;
  for (const std::int64_t length : lengths) all *= length;
  return all;
}

/// Gives the shape the page's size. False if it then differs from the pages as they are written.
bool resize(Shape& shape, const Page& page, std::int64_t pages) {
  if (page.has_new_channels) return false;
  const int last_channels = page.planar ? 1 : page.format.channels;
  const Size before = page.metadata.described.empty() ? page.size : page.metadata.described;
  const bool swapped = page.metadata.turned >= 5;
  const std::array<std::int64_t, 2> stored = {swapped ? before.width : before.height,
                                              swapped ? before.height : before.width};
  const double values = 1.0 * pages * page.size.area() * page.format.channels;
  for (std::size_t end = shape.size(); end >= 2; --end) {
    if (product(std::span(shape).subspan(end)) != last_channels || shape[end - 2] != stored[0] ||
        shape[end - 1] != stored[1])
      continue;
    if (1.0 * product(shape) / before.area() * page.size.area() != values) return false;
    shape[end - 2] = page.size.height;
    shape[end - 1] = page.size.width;
    return true;
  }
  return !has_moved(page) && page.size.height == 1 && product(shape) == values;
}

void describe_anew(Json& json, const Page& page, std::int64_t pages) {
  Shape shape;
  std::string axes;
  const auto add = [&](std::int64_t length, char letter) {
    shape.push_back(length);
    axes += letter;
  };
  const std::vector<Axis>& own = page.meaning().axes;
  std::for_each(own.rbegin(), own.rend(),
                [&](const Axis& axis) { add(axis.length, letters[static_cast<std::size_t>(axis.kind)]); });
  if (product(shape) != pages) {
    shape.clear();
    axes.clear();
    if (pages > 1) add(pages, 'Q');
  }
  const int channels = page.format.channels;
  const bool bands = page.metadata.colors == Metadata::Colors::bands && axes.find('C') == axes.npos;
  if (channels > 1 && page.planar) add(channels, bands ? 'C' : 'S');
  add(page.size.height, 'Y');
  add(page.size.width, 'X');
  if (channels > 1 && !page.planar) add(channels, bands && text_in(json, "axes").ends_with('C') ? 'C' : 'S');
  json["shape"] = shape;
  if (json.contains("axes")) json["axes"] = axes;
}

}  // namespace

std::optional<Series> series_of(std::string_view description, std::int64_t page_values) {
  const Json json = parse(description);
  const Shape shape = shape_in(json);
  if (shape.empty() || page_values <= 0 || product(shape) % page_values != 0) return std::nullopt;
  Series series{text_in(json, "name"),
                {},
                product(shape) / page_values,
                json.contains("truncated") && json["truncated"] == true};
  const std::string axes = text_in(json, "axes");
  std::int64_t pages = 1;
  for (std::size_t i = 0; pages < series.pages; pages *= shape[i++]) {
    const std::size_t kind = axes.size() == shape.size() ? letters.find(axes[i]) : letters.npos;
    if (shape[i] == 1) continue;
    series.axes.insert(series.axes.begin(),
                       {kind == letters.npos ? Axis::Kind::other : static_cast<Axis::Kind>(kind), shape[i]});
    if (axes.size() == shape.size() && (axes[i] == 'Y' || axes[i] == 'X')) series.sideways_axes = axes;
  }
  if (pages != series.pages) series.axes = {{Axis::Kind::other, series.pages}};
  return series;
}

std::string updated_description(std::string_view description, const Page& page, std::int64_t pages,
                                const Sink& sink) {
  const Json before = parse(description.empty() ? R"({"shape": [], "axes": ""})" : description);
  if (!before.is_object()) {
    sink.notes.emplace_back("left out: a description of the array's shape that is not well-formed");
    return "";
  }
  Json json = before;
  for (const auto& [key, value] : before.items()) {
    if (key == "truncated" ||
        (looks_encoded(value.dump()) && leaves_out_opaque("encoded values in the description", sink)))
      json.erase(key);
  }
  if (Shape shape = shape_in(json); !shape.empty() && resize(shape, page, pages)) {
    json["shape"] = shape;
  } else {
    describe_anew(json, page, pages);
  }
  return json == before ? std::string(description) : print(json);
}

}  // namespace glconv::io::tiff::shaped
