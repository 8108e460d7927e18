#include <ImfBoxAttribute.h>
#include <ImfChannelList.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOpaqueAttribute.h>
#include <ImfPartType.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>

#include <algorithm>
#include <array>

#include "io/conversion.hpp"
#include "io/exr/exr.hpp"
#include "io/opaque.hpp"

namespace glconv::io::exr {
namespace {

void describe(const Imf::Header& header, Page& page) {
  constexpr std::array storage = {"channels", "compression", "lineOrder", "tiles",
                                  "type",     "version",     "chunkCount"};
  const Imf::Header plain(page.size.width, page.size.height);
  const auto bytes_of = [](const Imf::Attribute& attribute) {
    Imf::StdOSStream stream;
    attribute.writeValueTo(stream, Imf::EXR_VERSION);
    return stream.str();
  };
  for (auto entry = header.begin(); entry != header.end(); ++entry) {
    const std::string_view name = entry.name();
    const std::string bytes = bytes_of(entry.attribute());
    const auto usual = plain.find(entry.name());
    if (std::ranges::count(storage, name) != 0 ||
        (usual != plain.end() && bytes_of(usual.attribute()) == bytes))
      continue;
    if (std::string_view(entry.attribute().typeName()) == "preview") {
      note_preview(page.metadata.remarks);
    } else {
      page.metadata.add(Kind::exr_attribute, bytes, fmt::format("{} {}", entry.attribute().typeName(), name));
    }
  }
}

class InputStream final : public Imf::IStream {
 public:
  explicit InputStream(Input& input) : Imf::IStream("OpenEXR"), input_(input) {}

  bool read(char* to, int count) override {
    input_.read(position_, to, count);
    return (position_ += count) < input_.size();
  }
  std::uint64_t tellg() override { return position_; }
  void seekg(std::uint64_t position) override { position_ = position; }

 private:
  Input& input_;
  std::uint64_t position_ = 0;
};

/// Each attribute is its name, its type, its length and its value. Returns where the header ends.
std::uint64_t check_header(Input& input, std::uint64_t at) {
  constexpr std::size_t longest_start = 2 * 256 + 4;
  for (std::string start; !(start = input.read_up_to(at, longest_start)).starts_with('\0');) {
    std::string_view rest = start;
    const std::string_view name = take_field(rest);
    const std::string type(take_field(rest));
    const std::uint64_t length = to_unsigned(take(rest, 4), std::endian::little);
    at += start.size() - rest.size();
    const auto attribute = attribute_from(type, input.read(at, length));
    at += length;
    if (const auto* box = dynamic_cast<const Imf::Box2iAttribute*>(attribute.get());
        box != nullptr && name == "dataWindow") {
      const Imath::Box2i window = box->value();
      checked_size(std::int64_t{window.max.x} - window.min.x + 1,
                   std::int64_t{window.max.y} - window.min.y + 1, input.size(), best_compression);
    }
  }
  return at + 1;
}

/// The library takes as much memory as a header claims, before anyone else can look at it.
Input& with_checked_header(Input& input) {
  const bool has_parts =
      Imf::isMultiPart(static_cast<int>(to_unsigned(input.read(4, 4), std::endian::little)));
  std::uint64_t at = check_header(input, 8);
  while (has_parts && input.read(at, 1)[0] != '\0') at = check_header(input, at);
  return input;
}

std::string_view name_of(const Imf::Header& header) {
  return header.hasName() ? std::string_view(header.name()) : "";
}

Channels channels_of(const Imf::Header& header) {
  Channels channels;
  for (auto entry = header.channels().begin(); entry != header.channels().end(); ++entry)
    channels.push_back({entry.name(), entry.channel().type});
  return channels;
}

void find_frame(const Imf::Header& header, Page& page) {
  const Imath::Box2i& shown = header.displayWindow();
  const Imath::Box2i& stored = header.dataWindow();
  if (shown == stored) return;
  // The library keeps corners within half the range of int. A frame is made of nothing, so it needs a limit.
  const Rect frame{shown.min.x - stored.min.x, shown.min.y - stored.min.y, shown.size().x + 1,
                   shown.size().y + 1};
  constexpr int longest = 1 << 16;
  if (std::max({frame.width, frame.height, std::abs(frame.x), std::abs(frame.y)}) <= longest)
    page.metadata.frame = frame;
}

class ExrDecoder final : public Decoder {
 public:
  explicit ExrDecoder(Input& input) : stream_(with_checked_header(input)), file_(stream_) {
    for (int part = 0; part < file_.parts(); ++part) {
      Channels channels = channels_of(file_.header(part));
      has_picture_ |=
          !channels.empty() && arrange(channels, name_of(file_.header(part)))[0].role == Role::picture;
    }
  }

  std::optional<Page> next_page() override {
    if (++part_ == file_.parts()) return std::nullopt;
    const Imf::Header& header = file_.header(part_);
    if (header.hasType() && Imf::isDeepData(header.type())) fail("it holds deep data; flatten it first");
    if (!file_.partComplete(part_)) fail_truncated();
    for (auto entry = header.channels().begin(); entry != header.channels().end(); ++entry) {
      if (entry.channel().xSampling != 1 || entry.channel().ySampling != 1)
        fail("its channel {} is subsampled; save it as RGB", entry.name());
    }
    const Imath::V2i size = header.dataWindow().size() + Imath::V2i(1);
    channels_ = channels_of(header);
    Page page{.size = {size.x, size.y},
              .format = {common_type(channels_), checked_channels(std::ssize(channels_), {size.x, size.y})},
              .count = file_.parts()};
    page.meaning() = {
        .name = std::string(name_of(header)), .series = part_, .layers = arrange(channels_, name_of(header))};
    settle_layers(page);
    if (channels_ != usual_channels(page.format)) keep_channels(channels_, page.metadata);
    if (header.hasTileDescription() && header.tileDescription().mode != Imf::ONE_LEVEL)
      note_preview(page.metadata.remarks);
    find_frame(header, page);
    describe(header, page);
    return page;
  }

  void read_rows(int first, MutableView rows) override {
    Imf::InputPart part(file_, part_);
    const Imath::V2i origin = part.header().dataWindow().min + Imath::V2i(0, first);
    // The library converts to half and float only, so for f64 each channel is read by itself.
    std::vector<Image> apart(rows.type() == PixelType::f64 ? channels_.size() : 0);
    Imf::FrameBuffer frame;
    for (int i = 0; i < rows.channels(); ++i) {
      const Imf::PixelType type = rows.type() == PixelType::f32 ? Imf::FLOAT : channels_[i].type;
      if (!apart.empty()) apart[i] = Image::uninitialized(rows.size(), {carrier_of(type)});
      frame.insert(channels_[i].name,
                   slice_of(apart.empty() ? rows.channel_range(i, 1) : apart[i].view(), type, origin));
    }
    part.setFrameBuffer(frame);
    part.readPixels(origin.y, origin.y + rows.height() - 1);
    for (int i = 0; i < std::ssize(apart); ++i) copy_pixels(widened(apart[i]), rows.channel_range(i, 1));
  }

 private:
  static Image widened(const Image& channel) {
    if (channel.type() != PixelType::i32) return with_type(channel, PixelType::f64);
    Image wide = Image::uninitialized(channel.size(), {PixelType::f64});
    SampleType::find("u4")->widen(channel, wide);
    return wide;
  }

  /// Layers are listed only where the format and the page's role do not say it all.
  void settle_layers(Page& page) const {
    std::vector<Layer>& layers = page.meaning().layers;
    // In a file of nothing but depth, that is what the user wants filtered.
    if (!has_picture_) layers[0].role = Role::picture;
    const int colors = layers[0].count;
    const bool is_color = colors == 1 || (colors == 3 && layers[0].role == Role::picture);
    page.meaning().role = layers[0].role;
    if (layers.size() == 2 && layers[0].alpha && is_color)
      page.format.alpha = page.format.premultiplied = true;
    if (layers.size() == 1 || page.format.alpha) return layers.clear();
    page.metadata.colors = colors == 3 && is_color ? Metadata::Colors::rgb_and_more : Metadata::Colors::bands;
  }

  Threads threads_;
  InputStream stream_;
  Imf::MultiPartInputFile file_;
  bool has_picture_ = false;
  int part_ = -1;
  Channels channels_;
};

}  // namespace

std::unique_ptr<Imf::Attribute> attribute_from(const std::string& type, const std::string& bytes) {
  Imf::staticInitialize();
  std::unique_ptr<Imf::Attribute> attribute(Imf::Attribute::knownType(type.c_str())
                                                ? Imf::Attribute::newAttribute(type.c_str())
                                                : new Imf::OpaqueAttribute(type.c_str()));
  Imf::StdISStream stream;
  stream.str(bytes);
  if (!bytes.empty()) attribute->readValueFrom(stream, static_cast<int>(bytes.size()), Imf::EXR_VERSION);
  const bool may_be_empty =
      type == "string" || type.ends_with("vector") || !Imf::Attribute::knownType(type.c_str());
  if (bytes.empty() ? !may_be_empty : stream.tellg() != bytes.size())
    fail("bad OpenEXR data: an attribute has the wrong length");
  return attribute;
}

std::unique_ptr<Decoder> open(Input& input) { return open_as<ExrDecoder>(input); }

}  // namespace glconv::io::exr
