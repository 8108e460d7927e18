// The files that GIS programs keep beside a picture.
#include "io/fixture.hpp"
#include "io/made_files.hpp"

namespace glconv::test {
namespace {

using doctest::Contains;

struct Map : Files {
  const std::string world = "2\n0.5\n1\n-3\n100\n50\n";
  const Kernel wide{{5, 3}, Values(15, 1)};

  Map() { save("in.tif", tiff_file({{flat({9, 9}, {PixelType::u8}, 1)}})); }
  bool exists(const std::string& name) const { return std::filesystem::exists(folder / name); }
};

}  // namespace

TEST_CASE_FIXTURE(Map, "a world file follows a crop, to another format and in place") {
  save("in.tfw", world);
  const std::string moved = "2\n0.5\n1\n-3\n105\n48\n";
  filter("in.tif", "out.png", wide, valid);
  CHECK(bytes("out.pgw") == moved);
  CHECK(mentions(filter("in.tif", "out.npy").notes, "in.tfw"));
  CHECK_THROWS_WITH(filter("in.tif", "in.tiff", wide, valid), Contains("would share in.tfw"));
  write_image(folder / "in.tif", page("in.tif"));
  CHECK(bytes("in.tfw") == world);
  filter("in.tif", "in.tif", wide, valid);
  CHECK(bytes("in.tfw") == moved);
}

TEST_CASE_FIXTURE(Map, "GDAL's .aux.xml follows the result, without statistics, and the old pyramid goes") {
  save("in.tif.ovr", bytes("in.tif"));
  save("in.tif.aux.xml",
       R"(<PAMDataset><GeoTransform> 1.0e+02, 2, 1, 50, 0.5, -3</GeoTransform>)"
       R"(<GCPList><GCP Pixel="4" Line="4"/></GCPList><PAMRasterBand band="1"><Offset>2</Offset>)"
       R"(<Histograms><HistItem/></Histograms><Metadata><MDI key="STATISTICS_MEAN">1</MDI></Metadata>)"
       R"(</PAMRasterBand></PAMDataset>)");
  filter("in.tif", "out.tif", wide, valid);
  CHECK(exists("in.tif.ovr"));
  CHECK(!exists("out.tif.ovr"));
  CHECK(mentions(filter("in.tif", "in.tif", wide, valid).notes, "in.tif.ovr was removed"));
  CHECK(!exists("in.tif.ovr"));
  for (const char* name : {"in.tif.aux.xml", "out.tif.aux.xml"}) {
    CHECK(bytes(name) == R"(<PAMDataset><GeoTransform>105, 2, 1, 48, 0.5, -3</GeoTransform>)"
                         R"(<GCPList><GCP Pixel="2" Line="3"/></GCPList><PAMRasterBand band="1">)"
                         R"(<Offset>30</Offset></PAMRasterBand></PAMDataset>)");
  }
}

TEST_CASE_FIXTURE(Map, "an output that is overwritten takes its sidecars with it") {
  const auto names = {"out.tif.ovr", "out.tif.aux.xml", "out.tif.msk", "out.tfw"};
  save("out.tif", "old");
  for (const char* name : names) save(name, "old");
  const FileReport report = filter("in.tif", "out.tif");
  for (const char* name : names) {
    CHECK(!exists(name));
    CHECK(mentions(report.notes, name));
  }
  save("out.tif.ovr", bytes("in.tif"));
  filter("out.tif.ovr", "out.tif");
  CHECK(bytes("out.tif.ovr") == bytes("in.tif"));
}

TEST_CASE_FIXTURE(Map, "an input is not replaced if its mask or position cannot follow") {
  save("in.tif.msk", "mask");
  save("in.tif.ovr", "pyramid");
  filter("in.tif", "out.tif", mean3);
  CHECK(bytes("out.tif.msk") == "mask");
  CHECK_THROWS_WITH(filter("in.tif", "in.tif", mean3, valid), Contains("would lose the mask"));
  CHECK(bytes("in.tif.ovr") == "pyramid");
  save("in.RPB", "model");
  CHECK_THROWS_WITH(filter("in.tif", "in.tif", mean3, valid), Contains("in.RPB"));
  save("turned.tif", tiff_file({{flat({9, 9}, {PixelType::u8}, 1), {word_tag(274, 6)}}}));
  save("turned.tfw", world);
  check_kept("turned.tif", "the position in its world file");
}

}  // namespace glconv::test
