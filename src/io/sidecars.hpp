#pragma once

#include <map>

#include "core/parallel.hpp"
#include "io/codec.hpp"

namespace glconv::io {

/// The files in which GIS programs keep a picture's position, mask and pyramid, beside it. A result gets its
/// input's, made true of it, in place of those of the file that it replaces.
class Sidecars {
 public:
  /// For the first page written under this name. Changes no file yet.
  Sidecars(const std::filesystem::path& output, const Page& page, const FileFormat& format, const Sink& sink);
  /// Once the picture itself is in place. `write_mask` is called if the page has a mask beside it.
  void commit(FunctionRef<void(Encoder&)> write_mask) const;

 private:
  /// Empty for a file that is removed.
  std::map<std::filesystem::path, std::string> contents_;
  std::vector<std::filesystem::path> masks_;
};

/// What the .aux.xml file beside this picture gives as the no-data value of all its bands.
std::optional<double> no_data_beside(const std::filesystem::path& picture);
/// Empty if it has no .msk file.
std::filesystem::path mask_beside(const std::filesystem::path& picture);

}  // namespace glconv::io
