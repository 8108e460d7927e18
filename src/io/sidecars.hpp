#pragma once

#include <map>

#include "io/codec.hpp"

namespace glconv::io {

/// The files in which GIS programs keep a picture's position, mask and pyramid, beside it. A result gets its
/// input's, made true of it, in place of those of the file that it replaces.
class Sidecars {
 public:
  /// For the first page written under this name. Changes no file yet.
  Sidecars(const std::filesystem::path& output, const Page& page, const FileFormat& format, const Sink& sink);
  /// Once the picture itself is in place.
  void commit() const;

 private:
  /// Empty for a file that is removed.
  std::map<std::filesystem::path, std::string> contents_;
};

}  // namespace glconv::io
