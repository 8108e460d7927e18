#pragma once

#include "io/tiff/directory.hpp"

namespace glconv::io {

/// Gives the page this EXIF block and its orientation. The block then says upright, and has no thumbnail,
/// which would go on showing what a filter was meant to hide.
void take_exif(std::string block, Page& page);
/// The block as it is true of this page, with nothing that may show the original. Empty if it is damaged.
std::string updated_exif(const std::string& block, const Page& page, const Sink& sink);

/// EXIF data as a TIFF file holds it: among the main tags, and in directories that those point to.
struct ExifTags {
  static constexpr int photo_tag = 34665;
  static constexpr int gps_tag = 34853;
  static constexpr int maker_note_tag = 37500;

  std::vector<tiff::Entry> main;
  std::vector<tiff::Entry> photo;
  std::vector<tiff::Entry> gps;
  /// It tells Adobe RGB from sRGB.
  std::vector<tiff::Entry> interoperability = {};

  /// Whether this tag of a main directory is about the photograph: its camera, date or author.
  static bool is_main(int tag);
  /// Takes only such tags of `main`.
  static ExifTags read(Input& input, tiff::Layout layout, const tiff::Directory& main);
  /// Takes all main tags that do not point elsewhere or say how pixels are stored.
  static ExifTags read(std::string_view block);
  /// Appends the linked directories to `bytes`, which will be stored at `offset`. Returns the main tags.
  std::vector<tiff::Entry> encode(tiff::Layout layout, std::uint64_t offset, std::string& bytes) const;
  std::string block(std::endian order = std::endian::little) const;
};

std::optional<Metadata::Resolution> resolution_of(const tiff::Directory& directory);

}  // namespace glconv::io
