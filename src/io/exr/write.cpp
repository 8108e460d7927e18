#include <ImfChannelList.h>
#include <ImfFloatAttribute.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStdIO.h>

#include <algorithm>

#include "io/conversion.hpp"
#include "io/exr/exr.hpp"
#include "io/formats.hpp"
#include "io/opaque.hpp"

namespace glconv::io {
namespace {

bool is_kept(std::string_view type, std::string_view name, const std::string& bytes, const Page& page,
             const Sink& sink) {
  // Both speak of the display window, which changes with the data window where the two are one.
  if ((name == "envmap" || name == "worldToNDC") && has_moved(page) && !page.metadata.frame) {
    sink.notes.push_back(fmt::format("left out, since the size changed: the OpenEXR attribute {}", name));
    return false;
  }
  if ((name == "originalDataWindow" || name == "sensorPhotositePitch") && is_resized(page)) {
    sink.notes.push_back(fmt::format("left out, since it was resized: the OpenEXR attribute {}", name));
    return false;
  }
  constexpr std::size_t longest_numbers = 1024;
  const bool opaque = type == "string" ? looks_encoded(bytes)
                      : type == "stringvector"
                          ? bytes.size() > longest_numbers
                          : !Imf::Attribute::knownType(std::string(type).c_str()) ||
                                (type == "floatvector" && bytes.size() > longest_numbers);
  return !opaque || !leaves_out_opaque(fmt::format("the OpenEXR attribute {}", name), sink);
}

void restore(const Metadata::Item& item, const Page& page, const Sink& sink, Imf::Header& header) {
  const std::size_t space = item.name.find(' ');
  const std::string type = item.name.substr(0, space);
  const std::string name = item.name.substr(space + 1);
  if (is_kept(type, name, item.bytes, page, sink))
    header.insert(name, *exr::attribute_from(type, item.bytes));
}

Role role_of(const Page& page, int channel) {
  for (const Layer& layer : page.meaning().layers) {
    if (channel < layer.first + layer.count) return layer.role;
  }
  return page.meaning().role;
}

/// Pictures take the type that is asked for, or that they were computed in. All else keeps its own.
exr::Channels channels_for(const Page& page, const WriteOptions& options) {
  exr::Channels channels = exr::kept_channels(page);
  if (channels.empty()) return exr::usual_channels(page.format);
  const bool is_wider = page.format.type > exr::common_type(channels);
  for (int i = 0; i < std::ssize(channels); ++i) {
    if (role_of(page, i) != Role::picture && role_of(page, i) != Role::alpha) continue;
    Imf::PixelType& type = channels[i].type;
    if (options.type) {
      type = options.type == PixelType::f16 ? Imf::HALF : Imf::FLOAT;
    } else if (type == Imf::UINT ? page.values != Values::unchanged : is_wider) {
      type = Imf::FLOAT;
    }
  }
  return channels;
}

/// All headers come before any pixels, so the pages wait in memory.
class ExrEncoder final : public Encoder {
 public:
  explicit ExrEncoder(const Sink& sink) : sink_(sink) {}

  void add_page(const Page& page) override {
    Imf::Header& header = headers_.emplace_back(page.size.width, page.size.height);
    const Part& part = parts_.emplace_back(
        Part{Image::uninitialized(page.size, page.format), channels_for(page, sink_.options)});
    if (page.count != 1) header.setName(fmt::format("page{}", parts_.size() - 1));
    for (const Metadata::Item& item : page.metadata.items) {
      if (item.name != exr::channels_item) restore(item, page, sink_, header);
    }
    const Placement placement = placement_of(page);
    header.pixelAspectRatio() *= static_cast<float>(placement.y.scale / placement.x.scale);
    if (auto* density = header.findTypedAttribute<Imf::FloatAttribute>("xDensity"))
      density->value() *= static_cast<float>(placement.x.scale);
    Imath::Box2i& window = header.dataWindow();
    const bool fills_display = window == header.displayWindow() && !page.metadata.frame;
    if (fills_display && window.min == Imath::V2i(0)) {
      header.displayWindow().max = Imath::V2i(page.size.width - 1, page.size.height - 1);
    } else {
      window.min = {placed_edge(window.min.x, {placement.x.scale}) - shift_of(placement.x),
                    placed_edge(window.min.y, {placement.y.scale}) - shift_of(placement.y)};
    }
    window.max = window.min + Imath::V2i(page.size.width - 1, page.size.height - 1);
    if (const std::optional<Rect> frame = frame_of(page)) {
      const Imath::V2i corner = window.min + Imath::V2i(frame->x, frame->y);
      header.displayWindow() = {corner, corner + Imath::V2i(frame->width - 1, frame->height - 1)};
    }
    header.setType(Imf::SCANLINEIMAGE);
    for (const exr::NamedChannel& channel : part.channels)
      header.channels().insert(channel.name, Imf::Channel(channel.type));
    filled_ = 0;
  }

  void write_rows(ImageView rows) override {
    copy_pixels(rows, parts_.back().image.view().region({0, filled_, rows.width(), rows.height()}));
    filled_ += rows.height();
  }

  void finish() override {
    const exr::Threads threads;
    Imf::StdOSStream stream;
    write_parts(stream);
    sink_.output.write(stream.str());
  }

 private:
  struct Part {
    Image image;
    exr::Channels channels;
  };

  static Image converted(ImageView channel, Imf::PixelType type) {
    if (type != Imf::UINT) return with_type(Image(channel), exr::carrier_of(type));
    return narrowed(with_type(Image(channel), PixelType::f64), {SampleType::find("u4")});
  }

  void write_parts(Imf::OStream& stream) const {
    Imf::MultiPartOutputFile file(stream, headers_.data(), static_cast<int>(headers_.size()), true);
    for (int number = 0; number < file.parts(); ++number) {
      const auto& [image, channels] = parts_[number];
      std::vector<Image> apart(channels.size());
      Imf::FrameBuffer frame;
      for (int i = 0; i < image.channels(); ++i) {
        ImageView values = image.view().channel_range(i, 1);
        if (channels[i].type == Imf::UINT || exr::carrier_of(channels[i].type) != image.type())
          values = apart[i] = converted(values, channels[i].type);
        frame.insert(channels[i].name,
                     exr::slice_of(values, channels[i].type, headers_[number].dataWindow().min));
      }
      Imf::OutputPart part(file, number);
      part.setFrameBuffer(frame);
      part.writePixels(image.height());
    }
  }

  Sink sink_;
  std::vector<Imf::Header> headers_;
  std::vector<Part> parts_;
  int filled_ = 0;
};

}  // namespace

const FileFormat& exr_format() {
  static const FileFormat format{
      .title = "OpenEXR",
      .extensions = {"exr"},
      .recognizes = [](std::string_view head) { return head.starts_with("v/1\x01"); },
      .open = exr::open,
      .create = create_as<ExrEncoder>,
      .holds = {.type = [](PixelType wanted) { return wanted == PixelType::f16 ? wanted : PixelType::f32; },
                .alpha = Alpha::premultiplied,
                .pages = true,
                .metadata = {Kind::exr_attribute}},
      .types_channels = [](const Page& page) { return !exr::kept_channels(page).empty(); }};
  return format;
}

}  // namespace glconv::io
