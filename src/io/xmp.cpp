#include "io/xmp.hpp"

#include <algorithm>
#include <array>

#include "io/opaque.hpp"
#include "io/orientation.hpp"
#include "io/xml.hpp"

namespace glconv::io {
namespace {

/// XMP allows an attribute or an element for it, and any prefix for its namespace.
struct Property {
  xml::Node owner;
  pugi::xml_attribute attribute;
  xml::Node element;

  std::string_view written_name() const { return attribute ? attribute.name() : element.name(); }
  std::string_view name() const { return xml::local_name(written_name()); }
  std::string_view space() const { return xml::namespace_of(attribute ? owner : element, written_name()); }
  const char* value() const { return attribute ? attribute.value() : element.child_value(); }
  void set(const std::string& value) {
    attribute ? attribute.set_value(value.c_str()) : element.text().set(value.c_str());
  }
  void remove() { attribute ? owner.remove_attribute(attribute) : owner.remove_child(element); }

  /// Every value within it.
  std::vector<std::string_view> texts() const {
    if (attribute) return {attribute.value()};
    std::vector<xml::Node> nodes = xml::descendants(element);
    nodes.push_back(element);
    std::vector<std::string_view> all;
    for (const xml::Node node : nodes) {
      for (const pugi::xml_attribute field : node.attributes()) all.emplace_back(field.value());
      for (const xml::Node child : node.children()) all.emplace_back(child.value());
    }
    return all;
  }
};

/// Properties whose namespace has this in it, and whose name begins so.
struct Pattern {
  std::string_view space;
  std::string_view name = "";

  bool operator()(const Property& property) const {
    return property.space().find(space) != std::string_view::npos && property.name().starts_with(name);
  }
};

constexpr std::string_view tiff_space = "ns.adobe.com/tiff/";
constexpr std::string_view exif_space = "ns.adobe.com/exif/";

constexpr std::array<Pattern, 5> pictures = {{{"ns.adobe.com/xap/1.0/", "Thumbnails"},
                                              {"ns.adobe.com/xap/1.0/", "PageInfo"},
                                              {"ns.adobe.com/xap/1.0/g/img/"},
                                              {"ns.google.com/photos/1.0/image/"},
                                              {"ns.google.com/photos/1.0/focus/"}}};
constexpr std::array<Pattern, 2> other_planes = {
    {{"ns.google.com/photos/1.0/depthmap/"}, {"ns.google.com/photos/1.0/audio/"}}};
/// They speak of videos, gain maps and further segments, which the output does not have.
constexpr std::array<Pattern, 8> claims = {{{"ns.google.com/photos/1.0/camera/", "MicroVideo"},
                                            {"ns.google.com/photos/1.0/camera/", "MotionPhoto"},
                                            {"ns.google.com/photos/1.0/container/"},
                                            {"ns.google.com/photos/dd/"},
                                            {"ns.adobe.com/hdr-gain-map/"},
                                            {"ns.apple.com/HDRGainMap/"},
                                            {"ns.apple.com/pixeldatainfo/"},
                                            {"ns.adobe.com/xmp/note/", "HasExtendedXMP"}}};
/// They repeat how the input was stored.
constexpr std::array<Pattern, 10> storage = {{{tiff_space, "BitsPerSample"},
                                              {tiff_space, "Compression"},
                                              {tiff_space, "PhotometricInterpretation"},
                                              {tiff_space, "SamplesPerPixel"},
                                              {tiff_space, "PlanarConfiguration"},
                                              {tiff_space, "YCbCr"},
                                              {tiff_space, "NativeDigest"},
                                              {exif_space, "NativeDigest"},
                                              {exif_space, "ComponentsConfiguration"},
                                              {exif_space, "CompressedBitsPerPixel"}}};
constexpr std::array<Pattern, 11> positions = {{{"metadataworkinggroup.com/schemas/regions/"},
                                                {"ns.microsoft.com/photo/1.2/", "RegionInfo"},
                                                {"iptc.org/std/Iptc4xmpExt/", "ImageRegion"},
                                                {"ns.google.com/photos/1.0/panorama/"},
                                                {"ns.adobe.com/camera-raw-settings/", "Crop"},
                                                {"ns.adobe.com/camera-raw-settings/", "HasCrop"},
                                                {"dji.com/drone-dji/", "CalibratedOpticalCenter"},
                                                {"dji.com/drone-dji/", "DewarpData"},
                                                {"pix4d.com/camera/", "PrincipalPoint"},
                                                {exif_space, "SubjectArea"},
                                                {exif_space, "SubjectLocation"}}};
constexpr std::array<Pattern, 5> pixel_sizes = {{{tiff_space, "XResolution"},
                                                 {tiff_space, "YResolution"},
                                                 {exif_space, "FocalPlaneXResolution"},
                                                 {exif_space, "FocalPlaneYResolution"},
                                                 {"dji.com/drone-dji/", "CalibratedFocalLength"}}};
/// Their specifications allow only text, of any length.
constexpr std::array<Pattern, 8> prose = {{{"purl.org/dc/"},
                                           {"ns.adobe.com/xap/1.0/"},
                                           {"ns.adobe.com/photoshop/"},
                                           {"ns.adobe.com/lightroom/"},
                                           {"iptc.org/std/"},
                                           {"ns.useplus.org/"},
                                           {tiff_space},
                                           {exif_space}}};

bool is_among(std::span<const Pattern> patterns, const Property& property) {
  return std::ranges::any_of(patterns, [&](const Pattern& matches) { return matches(property); });
}

std::vector<Property> properties_of(const pugi::xml_document& document) {
  std::vector<Property> all;
  for (const xml::Node rdf : xml::children(document.document_element(), "RDF")) {
    for (const xml::Node description : xml::children(rdf)) {
      for (const pugi::xml_attribute attribute : description.attributes()) {
        if (!std::string_view(attribute.name()).starts_with("xmlns"))
          all.push_back({description, attribute, {}});
      }
      for (const xml::Node element : xml::children(description)) all.push_back({description, {}, element});
    }
  }
  return all;
}

/// The wrapper around RDF is optional, and is added where it is missing.
bool parse(const std::string& packet, pugi::xml_document& document) {
  if (!xml::parse(packet, document)) return false;
  const xml::Node root = document.document_element();
  if (xml::local_name(root.name()) != "RDF") return true;
  xml::Node wrapper = document.insert_child_before("x:xmpmeta", root);
  xml::set(wrapper, "xmlns:x", "adobe:ns:meta/");
  wrapper.append_move(root);
  return true;
}

bool is_opaque(const Property& property) {
  constexpr std::size_t longest_unknown = 1024;
  const std::size_t longest = is_among(prose, property) ? SIZE_MAX : longest_unknown;
  std::string joined;
  for (const std::string_view text : property.texts()) {
    if (text.size() > longest) return true;
    joined.append(text).append("\n");
  }
  // Lists of identifiers, as in a document's history, would pass for lines of base64.
  return longest == SIZE_MAX ? std::ranges::any_of(property.texts(), looks_encoded) : looks_encoded(joined);
}

/// Says why, unless the reason is of no interest.
bool has_to_go(const Property& property, const Page& page, const Sink& sink) {
  if (is_among(pictures, property)) {
    note_preview(sink.notes);
  } else if (is_among(other_planes, property)) {
    sink.losses.emplace_back("the depth map or sound in its XMP data");
    sink.notes.push_back("left out: " + sink.losses.back());
  } else if (is_among(claims, property)) {
    sink.notes.emplace_back("left out: what XMP says of embedded videos and pictures");
  } else if (has_moved(page) && is_among(positions, property)) {
    sink.notes.emplace_back(
        "left out, since the picture was turned or changed size: XMP's regions and positions");
  } else if (is_resized(page) && is_among(pixel_sizes, property)) {
    sink.notes.emplace_back("left out, since the picture was resized: XMP's pixel sizes");
  } else {
    return is_among(storage, property) ||
           (is_opaque(property) && leaves_out_opaque("encoded or long unknown XMP properties", sink));
  }
  return true;
}

void update(std::vector<Property>& properties, const Page& page, std::string_view media_type) {
  const auto set = [&](const Pattern& matches, const std::string& value) {
    for (Property& property : properties) {
      if (matches(property)) property.set(value);
    }
  };
  for (const Pattern& width : {Pattern{tiff_space, "ImageWidth"}, {exif_space, "PixelXDimension"}})
    set(width, std::to_string(page.size.width));
  for (const Pattern& height : {Pattern{tiff_space, "ImageLength"}, {exif_space, "PixelYDimension"}})
    set(height, std::to_string(page.size.height));
  set({"purl.org/dc/", "format"}, std::string(media_type));
  if (!swaps_axes(page.metadata.turned)) return;
  const auto swap = [&](const Pattern& first, const Pattern& second) {
    const auto a = std::ranges::find_if(properties, first);
    const auto b = std::ranges::find_if(properties, second);
    if (a == properties.end() || b == properties.end()) return;
    const std::string value = a->value();
    a->set(b->value());
    b->set(value);
  };
  swap({tiff_space, "XResolution"}, {tiff_space, "YResolution"});
  swap({exif_space, "FocalPlaneXResolution"}, {exif_space, "FocalPlaneYResolution"});
}

}  // namespace

std::string upright_xmp(const std::string& packet) {
  pugi::xml_document document;
  if (!parse(packet, document)) return packet;
  for (Property& property : properties_of(document)) {
    if (Pattern{tiff_space, "Orientation"}(property)) property.set("1");
  }
  return xml::print(document);
}

std::string updated_xmp(const std::string& packet, const Page& page, std::string_view media_type,
                        const Sink& sink) {
  pugi::xml_document document;
  if (!parse(packet, document))
    return leaves_out_opaque("XMP data that is not well-formed", sink) ? "" : packet;
  const std::string before = xml::print(document);
  for (Property& property : properties_of(document)) {
    if (has_to_go(property, page, sink)) property.remove();
  }
  std::vector<Property> properties = properties_of(document);
  update(properties, page, media_type);
  const std::string after = xml::print(document);
  // What is left outside the properties, in comments for example.
  for (Property& property : properties) property.remove();
  if (looks_encoded(xml::print(document)) && leaves_out_opaque("XMP data of an unknown form", sink))
    return "";
  return after == before && xml::is_text(packet) ? packet : after;
}

}  // namespace glconv::io
