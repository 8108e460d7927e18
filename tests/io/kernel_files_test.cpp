// Volumes and measured point-spread functions in files.
#include "glconv/kernel_files.hpp"

#include <fmt/format.h>

#include "glconv/kernels.hpp"
#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {
namespace {

const PixelSize microscope{{0.1, "um"}, {0.1, "um"}, {0.5, "um"}};

/// Of bytes that count up from 1.
std::string npy_file(const std::string& shape, int count) {
  std::string header = fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}), }}\n", shape);
  std::string file = std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' + header;
  for (int i = 1; i <= count; ++i) file += static_cast<char>(i);
  return file;
}

Kernel counting(Size size) {
  std::vector<double> weights(size.volume());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<double>(i) + 1;
  return {size, weights};
}

/// Three planes of counting({2, 1, 3}).
std::string stack(const std::string& description, int pixels_per_unit = 1, int resolution_unit = 1) {
  std::vector<TiffPage> pages;
  for (const double first : {1, 3, 5}) {
    pages.push_back({Image({{first, first + 1}}, PixelType::u16), {word_tag(296, resolution_unit)}});
    for (const int tag : {282, 283}) pages.back().tags.push_back(Entry::fraction(tag, pixels_per_unit));
  }
  if (!description.empty()) pages[0].tags.push_back(description_tag(description));
  return tiff_file(pages);
}

struct KernelFiles : Files {
  Kernel load(const std::string& name, KernelUse use = KernelUse::filter,
              const PixelSize& size = microscope) const {
    return load_kernel((folder / name).string(), size, use);
  }
};

}  // namespace

TEST_CASE_FIXTURE(KernelFiles, "a volume in a file is a kernel of several planes") {
  for (const Size size : {Size{3, 3, 3}, Size{7, 3, 2}, Size{1, 1, 5}}) {
    save("k.npy", npy_file(fmt::format("{}, {}, {}", size.depth, size.height, size.width),
                           static_cast<int>(size.volume())));
    CHECK(load("k.npy") == counting(size));
  }
  save("k.tif", stack(""));
  save("k.fits", fits_unit({{"SIMPLE", "T"},
                            {"BITPIX", "8"},
                            {"NAXIS", "3"},
                            {"NAXIS1", "2"},
                            {"NAXIS2", "1"},
                            {"NAXIS3", "3"}},
                           "\1\2\3\4\5\6"));
  save("k.txt", format_kernel(counting({2, 1, 3})));
  for (const char* name : {"k.tif", "k.fits", "k.txt"}) CHECK(load(name) == counting({2, 1, 3}));

  save("channels.tif", stack("ImageJ=1.53\nimages=3\nchannels=3\n"));
  CHECK_THROWS_WITH(load("channels.tif"), doctest::Contains("its planes are channels"));
  const Image pair({{1, 2}}, PixelType::f32);
  save("two.fits", fits_primary() + fits_image("A", pair) + fits_image("B", pair));
  CHECK_THROWS_WITH(load("two.fits"), doctest::Contains("several images"));
}

TEST_CASE_FIXTURE(KernelFiles, "a PSF is resampled where its file and the image both state a pixel size") {
  const Kernel stored = counting({2, 1, 3});
  const std::string imagej = "ImageJ=1.53\nimages=3\nslices=3\nspacing=1.5\nunit=";
  save("psf.tif", stack(imagej + "micron\n", 5));
  const Kernel fitted = kernels::resampled(stored, {{2}, {2}, {3}});
  CHECK(load("psf.tif", KernelUse::psf) == fitted);
  CHECK(load("psf.tif:pixel=file") == fitted);
  CHECK(load("psf.tif") == stored);
  CHECK(load("psf.tif:pixel=image", KernelUse::psf) == stored);
  CHECK(load("psf.tif:pixel=0.3um,pixel_z=1px", KernelUse::psf) ==
        kernels::resampled(stored, {{3}, {3}, {1}}));
  CHECK(load("psf.tif", KernelUse::psf, {}) == stored);
  CHECK(load("psf.tif", KernelUse::psf, {{1 / 72.0, "inch"}, {1 / 72.0, "inch"}}) == stored);
  CHECK_THROWS_WITH(load("psf.tif:pixel=file", KernelUse::psf, {}),
                    doctest::Contains("needs the image's pixel size"));
  CHECK_THROWS_WITH(load("psf.tif", KernelUse::psf, {{1, "arcsec"}, {1, "arcsec"}}),
                    doctest::Contains("an angle"));

  save("dpi.tif", stack("", 72, 2));
  save("pixels.tif", stack(imagej + "pixel\n"));
  for (const char* name : {"dpi.tif", "pixels.tif"}) CHECK(load(name, KernelUse::psf) == stored);
  CHECK_THROWS_WITH(load("pixels.tif:pixel=file"), doctest::Contains("does not state its pixel size"));
}

}  // namespace glconv::test
