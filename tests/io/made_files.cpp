#include "io/made_files.hpp"

#include <fmt/core.h>

#include "io/deflate.hpp"

namespace glconv::test {

constexpr auto big = std::endian::big;

std::string tiff_file(const std::vector<TiffPage>& pages) {
  std::string pixels;
  std::vector<std::vector<Entry>> directories;
  for (const TiffPage& page : pages) {
    const Image& image = page.pixels;
    std::vector<Entry>& tags = directories.emplace_back(page.tags);
    const int kind = !is_integer(image.type()) ? 3 : lowest_value(image.type()) < 0 ? 2 : 1;
    tags.insert(tags.end(), {word_tag(256, image.width()), word_tag(257, image.height()),
                             word_tag(258, 8 * size_of(image.type())), word_tag(259, 1),
                             word_tag(262, image.channels() >= 3 ? 2 : 1), word_tag(273, 8 + pixels.size()),
                             word_tag(277, image.channels()), word_tag(279, io::bytes_of(image).size()),
                             word_tag(339, kind)});
    pixels += io::bytes_of(image);
    pixels.resize(pixels.size() + pixels.size() % 2);
  }
  std::string file = io::tiff::encode_header({{}, 8 + pixels.size()}) + pixels;
  for (std::size_t i = 0; i < pages.size(); ++i)
    file += io::tiff::encode_directory(directories[i], {}, file.size(), i + 1 < pages.size());
  return file;
}

io::tiff::Directory tiff_directory(const std::string& file, int page) {
  io::Input input = io::Input::in_memory(file);
  const io::tiff::Header header = io::tiff::read_header(input);
  io::tiff::Directory directory = io::tiff::read_sound_tags(input, header.layout, header.first_directory);
  while (page-- > 0) directory = io::tiff::read_sound_tags(input, header.layout, directory.next);
  return directory;
}

std::string fits_unit(const Cards& cards, std::string data) {
  std::string header;
  for (const auto& card : cards) {
    header += card.second.starts_with('\'') ? fmt::format("{:<8}= {:<70}", card.first, card.second)
                                            : fmt::format("{:<8}= {:>20}{:50}", card.first, card.second, "");
  }
  data.resize((data.size() + 2879) / 2880 * 2880);
  return fmt::format("{:<2880}", header + "END") + data;
}

std::string fits_image(const std::string& name, const Image& pixels, const Cards& cards) {
  const int bits = (is_integer(pixels.type()) ? 8 : -8) * static_cast<int>(size_of(pixels.type()));
  Cards all = {{"XTENSION", "'IMAGE   '"},
               {"BITPIX", std::to_string(bits)},
               {"NAXIS", "2"},
               {"NAXIS1", std::to_string(pixels.width())},
               {"NAXIS2", std::to_string(pixels.height())}};
  if (name.empty()) all[0] = {"SIMPLE", "T"};
  if (!name.empty()) all.insert(all.end(), {{"PCOUNT", "0"}, {"GCOUNT", "1"}, {"EXTNAME", "'" + name + "'"}});
  all.insert(all.end(), cards.begin(), cards.end());
  Image stored = pixels;
  io::reorder_bytes(stored, big);
  return fits_unit(all, std::string(io::bytes_of(stored)));
}

std::string fits_table(const std::string& name) {
  return fits_unit({{"XTENSION", "'BINTABLE'"},
                    {"BITPIX", "8"},
                    {"NAXIS", "2"},
                    {"NAXIS1", "4"},
                    {"NAXIS2", "1"},
                    {"PCOUNT", "0"},
                    {"GCOUNT", "1"},
                    {"TFIELDS", "1"},
                    {"TFORM1", "'4A'"},
                    {"EXTNAME", "'" + name + "'"}},
                   "rows");
}

std::string fits_primary(const Cards& cards) {
  Cards all = {{"SIMPLE", "T"}, {"BITPIX", "8"}, {"NAXIS", "0"}};
  all.insert(all.end(), cards.begin(), cards.end());
  return fits_unit(all);
}

std::string png_chunk(const std::string& type, const std::string& data) {
  return io::to_bytes(data.size(), 4, big) + type + data + io::to_bytes(io::crc32(type + data), 4, big);
}

std::string jpeg_segment(int marker, const std::string& data) {
  return io::to_bytes(0xFF00 + marker, 2, big) + io::to_bytes(data.size() + 2, 2, big) + data;
}

std::string xmp_packet(const std::string& attributes, const std::string& elements) {
  return fmt::format(
      R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
      R"(<rdf:Description {}>{}</rdf:Description></rdf:RDF></x:xmpmeta>)",
      attributes, elements);
}

}  // namespace glconv::test
