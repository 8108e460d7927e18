#include <fmt/format.h>

#include <set>

#include "cli/command.hpp"
#include "cli/destination.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"
#include "glconv/pixel.hpp"

namespace glconv::cli {
namespace {

/// A pipe cannot be looked at beforehand.
bool is_one_volume(const std::string& path, const ReadOptions& options) {
  if (options.page || !std::filesystem::is_regular_file(path)) return false;
  const std::vector<Plane> planes = list_planes(path, options);
  return planes.size() > 1 && std::ranges::any_of(planes[0].meaning.axes, [&](const Axis& axis) {
           return axis.kind == Axis::Kind::z && axis.length == std::ssize(planes);
         });
}

Image read_image_or_volume(const std::string& path, const ReadOptions& options = {},
                           Metadata* metadata = nullptr) {
  return is_one_volume(path, options) ? read_volume(path, options, metadata)
                                      : read_image(path, options, metadata);
}

/// Editors often save a grey mask as RGB, or with an alpha that is all opaque.
Image read_one_channel(const std::string& path) {
  Image file = read_image_or_volume(path);
  if (file.channels() == 1 || file.depth() > 1) return file;
  const Format format = file.format();
  const double opaque = is_integer(format.type) ? highest_value(format.type) : 1;
  for (int y = 0; y < file.height(); ++y) {
    for (int x = 0; x < file.width(); ++x) {
      for (int channel = 1; channel < format.channels; ++channel) {
        const double value = file.at(x, y, channel);
        const bool is_alpha = channel == format.color_channels();
        if (is_alpha ? value == opaque : (value != 0) == (file.at(x, y) != 0)) continue;
        throw Error(
            fmt::format("the mask {} {}; 'glconv split' gives the channel that you mean", path,
                        is_alpha ? "has transparent pixels" : "selects different pixels in each channel"));
      }
    }
  }
  return Image(file.view().channel_range(0, 1));
}

/// A mask of one plane serves each plane of a volume.
Image read_mask(const std::string& path, int depth) {
  Image mask = read_one_channel(path);
  if (mask.depth() > 1 || depth == 1) return mask;
  Image volume = Image::uninitialized({mask.width(), mask.height(), depth}, mask.format());
  for (int z = 0; z < depth; ++z) copy_pixels(mask, volume.view().plane(z));
  return volume;
}

/// What the five commands share: the device, the way results are stored, and the report.
class PixelCommand : public Command {
 public:
  void define(const Arguments& arguments) final {
    define_own(arguments);
    define_page(arguments, read_);
    define_axes(arguments, read_);
    destination_.define(arguments);
    define_verify(arguments, verify_);
    define_json(arguments, json_);
    run_.define(arguments);
  }

  int run() final {
    if (inputs.empty()) refuse("name an input file");
    if (outputs.empty()) refuse("name an output file");
    std::set<std::filesystem::path> seen;
    for (const std::string& output : outputs) {
      destination_.check(output);
      check_report_has_room(json_, output);
      if (!seen.insert(std::filesystem::absolute(output).lexically_normal()).second)
        refuse("{} is named twice", output_name(output));
    }
    PixelOps ops(run_.open_device(), run_.plan());
    const std::vector<Image> results = compute(ops.verify(verify_));
    run_.announce_fallback(ops.last_run());
    Json::Array reports;
    for (std::size_t i = 0; i < results.size(); ++i)
      reports.push_back(save(outputs[i], results[i], ops.last_run()));
    if (json_) Json{{"files", reports}}.print();
    return exit_done;
  }

 protected:
  virtual void define_own(const Arguments& arguments) = 0;
  /// One result for each output.
  virtual std::vector<Image> compute(PixelOps& ops) = 0;

  void define_in_and_out(const Arguments& arguments, const std::string& input_name) {
    arguments.required(input_name, "The input file; - is a pipe", inputs.emplace_back());
    arguments.required("OUT", "The output file", outputs.emplace_back());
  }

  /// Runs a call that can only be refused for what the files hold, or for a variant that was named.
  void blaming_files(std::initializer_list<std::string> others, const std::function<void()>& call) const {
    try {
      call();
    } catch (const InvalidArgument& error) {
      if (!run_.plan().variants.empty()) throw;
      Arguments::Values names = inputs;
      std::ranges::remove_copy(others, std::back_inserter(names), std::string());
      throw Error(fmt::format("{}: {}", fmt::join(names, ", "), error.what()));
    }
  }

  /// The results get the metadata of the file that was read last.
  Image read(const std::string& path, bool missing_as_nan = false) {
    ReadOptions options = read_;
    options.missing_as_nan = missing_as_nan;
    Image image = read_image_or_volume(path, options, &metadata);
    check_replacements();
    return image;
  }

  /// For results with other channels, which a colour profile or a description would not fit.
  Image read_with_only_pixel_size(const std::string& path) {
    Image image = read_image(path, read_, &metadata);
    if (!metadata.items.empty())
      metadata.remarks.emplace_back("left out, since the channels changed: all metadata but the pixel size");
    if (std::ranges::count(metadata.items, Metadata::Kind::fits_header, &Metadata::Item::kind) != 0)
      metadata.losses.emplace_back("its FITS header and any tables");
    metadata.items.clear();
    metadata.colors = Metadata::Colors::usual;
    metadata.meaning = {};
    metadata.gain.reset();
    check_replacements();
    return image;
  }

  PixelType type_for(PixelType input, PixelType result) const {
    return destination_.type_for(outputs.front(), input, result);
  }

  static std::vector<Image> only(Image result) {
    std::vector<Image> results;
    results.push_back(std::move(result));
    return results;
  }

  Arguments::Values inputs;
  Arguments::Values outputs;
  Metadata metadata;
  /// Values that compute() saturated.
  std::int64_t clipped = 0;
  /// For a result that stays in floats until its NaN have become the file's no-data value.
  std::optional<PixelType> stored_type;

 private:
  void check_replacements() const {
    for (const std::string& output : outputs) check_replacement(output, metadata);
  }

  Json save(const std::string& path, const Image& result, const StepReport& step) const {
    destination_.write(path, result, metadata, stored_type);
    const PixelType computed =
        stored_type.value_or(destination_.type_for(path, result.type(), result.type()));
    const Format format = result.format().with(storable_type(path, computed, destination_.options()));
    const RunReport run{{step}, clipped + (computed != result.type() ? count_clipped(result, computed) : 0)};
    say(fmt::format("{}: {} {}, by {}{}", output_name(path), to_string(result.size()), to_string(format),
                    describe(run), verify_ ? "; matches the reference" : ""));
    if (clipped > 0) {
      say(fmt::format("{}: {} value{} clipped to the range of {}", output_name(path), clipped,
                      clipped == 1 ? "" : "s", to_string(result.type())));
    }
    return Json{{"output", path}}.append(to_json(result.size(), format)).append(to_json(run));
  }

  ReadOptions read_;
  Destination destination_;
  RunOptions run_;
  bool verify_ = false;
  bool json_ = false;
};

class Merge : public PixelCommand {
  void define_own(const Arguments& arguments) override {
    arguments.required("OUT", "The output file", outputs.emplace_back());
    arguments.list("IN", "Files of one size and type, with up to four channels in all", inputs);
  }

  std::vector<Image> compute(PixelOps& ops) override {
    std::vector<Image> files;
    std::vector<Source> planes;
    for (const std::string& input : inputs) {
      const ImageView file = files.emplace_back(read_with_only_pixel_size(input));
      for (int channel = 0; channel < file.channels(); ++channel)
        planes.emplace_back(file.channel_range(channel, 1));
    }
    Image merged = Image::uninitialized(files[0].size(), {files[0].type(), static_cast<int>(planes.size())});
    blaming_files({}, [&] { ops.merge(planes, merged); });
    return only(std::move(merged));
  }
};

class Split : public PixelCommand {
  void define_own(const Arguments& arguments) override {
    arguments.required("IN", "The input file; - is a pipe", inputs.emplace_back());
    arguments.list("OUT", "One file for each channel", outputs);
  }

  std::vector<Image> compute(PixelOps& ops) override {
    const Image input = read_with_only_pixel_size(inputs[0]);
    if (input.channels() != std::ssize(outputs)) {
      refuse("{} is {}, so name {} output files, not {}", inputs[0], to_string(input.format()),
             input.channels(), outputs.size());
    }
    std::vector<Image> planes(outputs.size());
    for (Image& plane : planes) plane = Image::uninitialized(input.size(), {input.type()});
    blaming_files({}, [&] { ops.split(input, std::vector<Target>(planes.begin(), planes.end())); });
    return planes;
  }
};

const Usage mask_usage = {"--mask", "FILE", "Only the pixels where this image is not zero"};

class Fill : public PixelCommand {
  void define_own(const Arguments& arguments) override {
    define_in_and_out(arguments, "IN");
    arguments.option({"--value", "V[,V...]", "One value, or one for each channel"}, value_, to_reals);
    arguments.option(mask_usage, mask_);
  }

  std::vector<Image> compute(PixelOps& ops) override {
    if (value_.empty()) refuse("say what to fill in, as in --value 0 or --value 255,0,0");
    Image image = read(inputs[0]);
    const int count = static_cast<int>(value_.size());
    if (count != 1 && count != image.channels())
      refuse("{} is {}, but --value has {} values", inputs[0], to_string(image.format()), count);
    // The value is meant for the output's type. A conversion that loses values comes last, to be reported.
    const PixelType type = type_for(image.type(), image.type());
    const bool rounds = is_integer(type) && !is_integer(image.type());
    if (type != image.type() && !rounds && count_clipped(image, type) == 0) image = convert(image, type);
    if (count_clipped(ImageView(value_.data(), {count, 1}, {PixelType::f64}), image.type()) > 0)
      say(fmt::format("--value is clipped to the range of {}", to_string(image.type())));
    const Image mask = mask_.empty() ? Image() : read_mask(mask_, image.depth());
    blaming_files({mask_}, [&] { mask_.empty() ? ops.fill(image, value_) : ops.fill(image, value_, mask); });
    return only(std::move(image));
  }

  std::vector<double> value_;
  std::string mask_;
};

class Copy : public PixelCommand {
  void define_own(const Arguments& arguments) override {
    define_in_and_out(arguments, "SRC");
    arguments.option({"--onto", "FILE", "What the other pixels are (default: zero); it is only read"}, onto_);
    arguments.option(mask_usage, mask_);
  }

  std::vector<Image> compute(PixelOps& ops) override {
    const Image source = read(inputs[0]);
    Image result = onto_.empty() ? Image(source.size(), source.format()) : read(onto_);
    const Image mask = mask_.empty() ? Image() : read_mask(mask_, source.depth());
    blaming_files({onto_, mask_},
                  [&] { mask_.empty() ? ops.copy(source, result) : ops.copy(source, result, mask); });
    return only(std::move(result));
  }

  std::string onto_;
  std::string mask_;
};

class Convert : public PixelCommand {
  void define_own(const Arguments& arguments) override {
    define_in_and_out(arguments, "IN");
    arguments.option({"--scale", "A", "Multiply every value by A"}, scale_, to_real);
    arguments.option({"--offset", "B", "Then add B"}, offset_, to_real);
  }

  std::vector<Image> compute(PixelOps& ops) override {
    const Image input = read(inputs[0], true);
    const PixelType own = metadata.missing ? metadata.missing->type : input.type();
    const Image limits({{lowest_value(own), highest_value(own)}}, own);
    const PixelType type =
        type_for(own, count_clipped(limits, own, scale_, offset_) > 0 ? PixelType::f32 : own);
    if (metadata.missing && is_integer(type) && !is_integer(input.type())) stored_type = type;
    const PixelType wide =
        input.type() == PixelType::f64 || type == PixelType::i32 ? PixelType::f64 : PixelType::f32;
    Image result = Image::uninitialized(input.size(), input.format().with(stored_type ? wide : type));
    ops.convert(input, result, scale_, offset_);
    metadata.gain = scale_;
    if (stored_type) return only(std::move(result));
    clipped = count_clipped(input, type, scale_, offset_);
    if (scale_ == 1 && is_integer(type) && !is_integer(own))
      say(fmt::format("{} values were rounded to {}, not rescaled", to_string(own), to_string(type)));
    return only(std::move(result));
  }

  double scale_ = 1;
  double offset_ = 0;
};

const Registered<CommandInfo> merge_command({
    .place = 100,
    .name = "merge",
    .summary = "Make one image of up to four channels",
    .details = R"(Examples:
  glconv merge colour.png red.png green.png blue.png
  glconv merge cutout.png photo.png alpha.png)",
    .create = create<Merge>,
});

const Registered<CommandInfo> split_command({
    .place = 110,
    .name = "split",
    .summary = "Write each channel to a file of its own",
    .details = R"(Example:
  glconv split colour.png red.png green.png blue.png)",
    .create = create<Split>,
});

const Registered<CommandInfo> fill_command({
    .place = 120,
    .name = "fill",
    .summary = "Set all pixels, or those under a mask",
    .details = R"(Example:
  glconv fill in.png out.png --value 255,0,0 --mask mask.png)",
    .create = create<Fill>,
});

const Registered<CommandInfo> copy_command({
    .place = 130,
    .name = "copy",
    .summary = "Copy all pixels, or those under a mask",
    .details = R"(Example:
  glconv copy face.png out.png --onto background.png --mask oval.png)",
    .create = create<Copy>,
});

const Registered<CommandInfo> convert_command({
    .place = 140,
    .name = "convert",
    .summary = "Scale values, and change their type",
    .details = R"(Each value becomes A * value + B. Ranges are never rescaled unasked.

Examples:
  glconv convert in.png out.npy --out-type f32 --scale 0.00392156862745098
  glconv convert in.npy out.png --out-type u16 --scale 65535)",
    .create = create<Convert>,
});

}  // namespace
}  // namespace glconv::cli
