#pragma once

#include <ImfAttribute.h>
#include <ImfFrameBuffer.h>

#include "io/codec.hpp"

// OpenEXR through its own library. Each part is a page.
namespace glconv::io::exr {

struct NamedChannel {
  std::string name;
  Imf::PixelType type = Imf::HALF;

  bool operator==(const NamedChannel&) const = default;
};
using Channels = std::vector<NamedChannel>;

/// Those of a page that has no item to list them.
Channels usual_channels(Format format);
/// The other items are named by their attribute's type, a space, and its name.
void keep_channels(const Channels& channels, Metadata& metadata);
/// Empty if there is no list of as many channels as the page has.
Channels kept_channels(const Page& page);
constexpr std::string_view channels_item = "channels";

/// Sorts the channels into layers: R, G, B or Y and then A in each, and the unnamed layer first.
std::vector<Layer> arrange(Channels& channels, std::string_view part_name);

/// The type that they are read in. Integers are exact only in f64.
PixelType common_type(const Channels& channels);
/// A type of the same size, to move the values as.
PixelType carrier_of(Imf::PixelType type);
/// One channel, whose first pixel is at `origin`.
Imf::Slice slice_of(ImageView channel, Imf::PixelType type, const Imath::V2i& origin);

std::unique_ptr<Imf::Attribute> attribute_from(const std::string& type, const std::string& bytes);

/// Gives the library threads while any file is open, unless the host has. Left running, they would hang a
/// process that forks.
class Threads {
 public:
  Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();
};

std::unique_ptr<Decoder> open(Input& input);

}  // namespace glconv::io::exr
