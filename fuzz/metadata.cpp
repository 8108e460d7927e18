// The bytes are tried as each kind of metadata that has a parser, without a file around them.
#include "io/exif.hpp"
#include "io/formats.hpp"
#include "io/orientation.hpp"
#include "io/tiff/geo.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/shaped.hpp"
#include "io/tiff/tags.hpp"
#include "io/upkeep.hpp"
#include "target.hpp"

void fuzz(std::string_view bytes) {
  using namespace glconv;
  using namespace io;
  std::vector<Page> pages(1 + bytes.size() % 3,
                          {.size = {4, 4}, .format = {PixelType::u16}, .orientation = 6});
  for (std::size_t i = 0; i < pages.size(); ++i)
    pages[i].metadata.place = static_cast<std::int64_t>(i + bytes.size() % 2);
  Page& page = pages[0];
  page.metadata.source = "a";
  take_exif(std::string(bytes), page);
  for (const Kind kind : {Kind::xmp, Kind::iptc, Kind::description}) page.metadata.add(kind, bytes, "", true);
  constexpr int gdal_metadata_tag = 42112;
  tiff::keep(tiff::Entry::text(gdal_metadata_tag, bytes), page);
  if (tiff::shaped::is_description(bytes)) tiff::shaped::series_of(bytes, 16);
  if (tiff::imagej::is_description(bytes))
    page.meaning() = tiff::imagej::meaning_of(bytes, true, std::ssize(pages));
  describe_upright(page);
  page.metadata.described = {6, 6};
  page.metadata.gain = 2;

  Output output("/dev/null");
  const WriteOptions options{.keep_opaque = bytes.size() % 5 == 0};
  Notes notes;
  const Sink sink{output, options, notes, notes};
  fit_metadata(page, tiff_format(), sink);
  tiff::encode_directory(tiff::tags_for(pages, 0, sink), {}, 0);
}
