#pragma once

#include <map>

#include "io/conversion.hpp"

namespace glconv::io {

/// Writes the NaN of a file's pictures in the way in which that file says that a pixel is missing.
class Marker {
 public:
  /// Gives the page the marks that the format can hold, and the conversion its no-data value.
  void start(Page& page, const FileFormat& format, Conversion& conversion);
  /// Sees the page's next rows before their conversion, and says whether they need one for its sake. Where
  /// the page had no value to spare for missing pixels, it chooses one at the first.
  bool inspect(ImageView rows, Conversion& conversion, Encoder& encoder);
  /// Sees them after it.
  void note_stored(ImageView rows);
  /// After the page's last rows. Does nothing unless the page has a mask of this kind.
  void write_mask(Marks::Mask kind, Encoder& encoder) const;

  std::int64_t missing() const { return missing_; }
  /// Empty if there is nothing to say.
  std::string note() const;

 private:
  /// What a file's pictures of one type have in common, if they came with no no-data value.
  struct Spare {
    bool lowest_is_used = false;
    bool highest_is_used = false;
    std::optional<double> chosen = {};
  };

  double choose_value();
  void record_mask(ImageView rows);

  const FileFormat* format_ = nullptr;
  /// As it is stored.
  Page page_;
  bool may_choose_ = false;
  std::map<PixelType, Spare> spares_;
  /// For each pixel so far, if a mask is written.
  std::vector<bool> known_;
  std::int64_t missing_ = 0;
  std::int64_t values_ = 0;
  /// Of the first missing pixels.
  std::string stored_as_;
};

}  // namespace glconv::io
