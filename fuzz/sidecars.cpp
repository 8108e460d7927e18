// The bytes are tried as a picture's world file and as its .aux.xml file.
#include "io/sidecars.hpp"

#include <fstream>

#include "io/formats.hpp"
#include "target.hpp"

void fuzz(std::string_view bytes) {
  using namespace glconv;
  using namespace io;
  for (const char* name : {"fuzzed.tfw", "fuzzed.tif.aux.xml"})
    std::ofstream(name, std::ios::binary) << bytes;
  Page page{.size = {4, 4}, .format = {PixelType::u16}};
  page.metadata.source = "fuzzed.tif";
  page.metadata.described = {bytes.size() % 2 == 0 ? 4 : 6, 4};
  if (bytes.size() % 3 != 0) page.metadata.gain = 2;

  Output output("result.tif");
  const WriteOptions options;
  Notes notes;
  const Sink sink{output, options, notes, notes};
  const Sidecars planned("result.tif", page, tiff_format(), sink);
}
