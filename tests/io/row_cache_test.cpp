#include "files/row_cache.hpp"

#include <array>

#include "io/fixture.hpp"

namespace glconv::test {

TEST_CASE_FIXTURE(Files, "rows that bands share are not read again") {
  const Image image = noise_image({3, 40}, {PixelType::u8});
  write_image(folder / "in.npy", image);
  io::Reader reader(folder / "in.npy", {});
  files::RowCache cache(reader, *reader.next_page());
  const std::array last = {Rect{0, 28, 3, 12}, Rect{0, 0, 3, 2}};
  cache.take(std::array{Rect{0, 38, 3, 2}, Rect{0, 0, 3, 12}}, last);
  cache.take(std::array{Rect{0, 8, 3, 24}}, last);

  // From now on the file gives only zeros.
  const std::string old = bytes("in.npy");
  save("in.npy", old.substr(0, old.size() - 120) + std::string(120, '\0'));
  const std::vector<files::Rows> rows = cache.take(last);
  Image expected(image.view());
  copy_pixels(Image({3, 6}, image.format()), expected.view().region({0, 32, 3, 6}));
  for (const std::size_t i : {0, 1})
    CHECK(values_of(rows[i].view(last[i])) == values_of(expected.view().region(last[i])));
}

}  // namespace glconv::test
