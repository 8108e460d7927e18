#pragma once

#include <doctest/doctest.h>

#include "glconv/file_filter.hpp"
#include "io/files.hpp"
#include "io/reader.hpp"

namespace glconv::test {

using Kind = Metadata::Kind;

inline const Kernel identity{{1.0}};
inline const Kernel mean3 = Kernel::separable({1.0 / 3, 1.0 / 3, 1.0 / 3}, {1.0 / 3, 1.0 / 3, 1.0 / 3});
inline const Kernel derivative{{1, 0, -1}};
inline const ConvOptions valid{.shape = Shape::valid};

inline Pipeline formula(const std::string& text) { return Pipeline::parse(text, Device("cpu")); }

inline bool has(std::string_view text, std::string_view words) { return text.find(words) != text.npos; }

inline Image flat(Size size, Format format, double value) {
  Image one({1, 1}, {format.type});
  one.set(0, 0, 0, value);
  return Image(ImageView(one.view().data(), size, format, Strides{}));
}

/// A folder of files, by their names.
struct Files {
  ScratchFolder folder;
  FileFilter::Options options;

  FileReport run(const Pipeline& pipeline, const std::string& from, const std::string& to) {
    return FileFilter(pipeline, options)(folder / from, folder / to);
  }
  FileReport filter(const std::string& from, const std::string& to, const Kernel& kernel = identity,
                    const ConvOptions& how = {}) {
    return run(Pipeline(Device("cpu")).convolve(kernel, how), from, to);
  }
  void save(const std::string& name, const std::string& contents) const { put(folder / name, contents); }
  std::string bytes(const std::string& name) const { return read_file(folder / name); }
  Image page(const std::string& name, int index = 0) const { return read_image(folder / name, {index}); }
  std::vector<Plane> planes(const std::string& name) const { return list_planes(folder / name); }
  Metadata metadata(const std::string& name) const {
    return io::Reader(folder / name, {}).next_page()->metadata;
  }
  std::string item(const std::string& name, Kind kind, const std::string& which = "") const {
    return std::string(metadata(name).find(kind, which));
  }

  /// Checks that the file is not replaced by its own result, and why.
  void check_kept(const std::string& name, const char* loss) {
    const std::string before = bytes(name);
    CHECK_THROWS_WITH(filter(name, name, mean3), doctest::Contains(loss));
    CHECK(bytes(name) == before);
  }
};

}  // namespace glconv::test
