#pragma once

#include "io/conversion.hpp"
#include "io/framing.hpp"
#include "io/marker.hpp"
#include "io/sidecars.hpp"

namespace glconv::io {

/// Pages into a file of any format, converted where they must be. Errors name the file, which appears only at
/// finish().
class Writer {
 public:
  Writer(std::filesystem::path path, WriteOptions options);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// The best type to hand this page's rows over in: the stored one, unless clipped values have to be
  /// counted. It may be called while another thread writes.
  PixelType row_type(const Page& page) const;

  /// Throws now what the first page would throw later, such as that the folder is not there.
  void prepare(const Page& first);
  /// Returns the page as it is stored.
  Page add_page(Page page);
  /// For a page that the output goes without.
  void skip_page(const Page& page);
  /// The next rows from the top, of any type.
  void write_rows(ImageView rows);
  /// Returns a line about each thing that the file could not hold.
  Notes finish();
  std::int64_t clipped() const { return clipped_; }
  std::int64_t missing() const { return marker_.missing(); }

 private:
  void open(const Page& first);
  Sink sink() { return {*output_, options_, notes_, losses_}; }
  void take_reports(const Metadata& metadata);
  void check_losses();
  void check_room(const Page& page) const;
  void encode(ImageView rows);

  std::filesystem::path path_;
  WriteOptions options_;
  const FileFormat* const named_;
  const FileFormat* format_ = nullptr;
  std::optional<Output> output_;
  Notes notes_;
  Notes losses_;
  std::optional<bool> replaces_source_;
  std::unique_ptr<Encoder> encoder_;
  std::optional<Sidecars> sidecars_;
  Framing framing_;
  Conversion conversion_;
  Marker marker_;
  std::int64_t clipped_ = 0;
};

}  // namespace glconv::io
