#include "viewer/model/filter_job.hpp"

#include <algorithm>

#include "cli/formula.hpp"
#include "cli/output.hpp"
#include "glconv/kernels.hpp"
#include "graph/node.hpp"
#include "viewer/model/edits.hpp"

namespace glconv::viewer {
namespace {

namespace fs = std::filesystem;

/// So that it is not taken for an option.
std::string as_argument(const fs::path& path) { return path.string().starts_with('-') ? "." / path : path; }

/// For a POSIX shell.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("+,-./:=@_").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

bool is_tiff(const fs::path& file) { return extension_of(file) == ".tif" || extension_of(file) == ".tiff"; }

fs::path unused_name(fs::path input, std::string_view kind, std::string extension) {
  if (input.empty()) input = "chart";
  if (extension_of(input.stem()) == ".ome") {
    input = input.stem();
    if (extension == ".tif") extension = ".ome.tif";
  }
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}-{}{}{}", input.stem().string(), kind,
                                   number > 1 ? fmt::format("-{}", number) : "", extension);
    std::error_code unreadable;
    if (!fs::exists(name, unreadable)) return name;
  }
}

/// The command refuses a file for an input that the formula does not use.
Words input_words(const Design& design) {
  Words words;
  const std::vector<Node> nodes = graph::in_order(cli::Formula::from_text(design.formula).step.outputs());
  for (const auto& place : design.inputs.places()) {
    const auto is_it = [&](const Node& node) {
      return node.state().kind == graph::NodeKind::input && node.state().name == place.first;
    };
    if (std::ranges::any_of(nodes, is_it))
      words.insert(words.end(), {"--input", place.first + "=" + place.second});
  }
  return words;
}

}  // namespace

PixelType full_precision(PixelType input) {
  return input == PixelType::f64 || input == PixelType::i32 ? PixelType::f64 : PixelType::f32;
}

Content content_of(Format format, int pages) {
  const bool has_colors = format.color_channels() == 3;
  const bool is_picture = format.type == PixelType::u8 ? has_colors || format.color_channels() == 1
                                                       : format.type == PixelType::u16 && has_colors;
  return is_picture && pages == 1 ? Content::photograph : Content::measurements;
}

fs::path unused_output_name(const fs::path& input, Content content) {
  const Words own_formats = {".fits", ".fit", ".fts", ".exr", ".npy", ".y4m", ".raw", ".yuv", ".rgb"};
  std::string extension = extension_of(input);
  if (std::ranges::count(own_formats, extension) == 0)
    extension = content == Content::photograph && !is_tiff(input) ? ".png"
                : extension == ".fz"                              ? ".fits"
                                                                  : ".tif";
  return unused_name(input, "filtered", extension);
}

fs::path unused_formula_name(const fs::path& input) { return unused_name(input, "pipeline", ".txt"); }

std::optional<PixelType> type_to_save(const fs::path& output, PixelType input, Content content,
                                      std::optional<PixelType> chosen) {
  // Viewers take a float of 1 for white.
  const bool keeps_type = content == Content::video || (content == Content::photograph && is_tiff(output));
  const PixelType wanted = chosen.value_or(keeps_type ? input : full_precision(input));
  const PixelType stored = storable_type(output, wanted);
  return stored == wanted || !is_integer(stored) ? std::optional(stored) : std::nullopt;
}

PixelType most_precise_picture(const fs::path& file, const ReadOptions& read, PixelType shown) {
  for (const Plane& plane : list_planes(file, read)) {
    if (plane.meaning.role == Role::picture && full_precision(plane.format.type) > full_precision(shown))
      return plane.format.type;
  }
  return shown;
}

std::string FilterJob::command_line() const {
  Words words = {"glconv", "filter", as_argument(input), as_argument(output), "-e", design.formula};
  std::ranges::copy(input_words(design), std::back_inserter(words));
  const auto add = [&](const char* option, std::string_view value) {
    if (!value.empty()) words.insert(words.end(), {option, std::string(value)});
  };
  if (design.linear_light) words.emplace_back("--linear");
  add("--variant", design.variant);
  add("--page", read.page ? std::to_string(*read.page) : "");
  add("--axes", read.axes);
  add("--raw", read.raw);
  if (pixel_size.x.value != 0) {
    add("--pixel-size", to_string(pixel_size.x) + "," + to_string(pixel_size.y) +
                            (pixel_size.z.value != 0 ? "," + to_string(pixel_size.z) : ""));
  }
  add("--device", device == "auto" ? "" : device);
  add("--out-type", type ? to_string(*type) : "");
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::string FilterJob::run(const FileFilter::Progress& progress) const {
  spare_sources(output, input, design);
  Pipeline pipeline(Device(device), {.variants = design.variant});
  pipeline.pixel_size(pixel_size).linear_light(design.linear_light);
  pipeline.then(cli::Formula::from_text(design.formula).step);
  const FileFilter::FurtherInputs further = design.inputs.beside(input, pipeline, read);
  FileFilter filter(std::move(pipeline), {.read = read, .write = {.type = type}});
  const FileReport report = filter(as_argument(input), further, as_argument(output), progress);
  std::string message = fmt::format("Saved {}: {}{} {}", output.string(),
                                    report.pages > 1 ? fmt::format("{} images of ", report.pages) : "",
                                    to_string(report.size), to_string(report.format));
  for (const std::string& note : report.notes) message += "\n" + note;
  return message;
}

void spare_sources(const fs::path& output, const fs::path& original, const Design& design) {
  std::error_code missing;
  if (fs::equivalent(original, output, missing))
    cli::refuse("{} is the original; save under another name", output.string());
  Words sources = file_names_in(Outline(design.formula));
  for (const auto& [name, place] : design.inputs.places()) sources.push_back(place);
  for (const std::string& source : sources) {
    if (fs::equivalent(source, output, missing))
      cli::refuse("the formula reads {}; save under another name", output.string());
  }
}

}  // namespace glconv::viewer
