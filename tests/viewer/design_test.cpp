#include <doctest/doctest.h>
#include <fmt/core.h>

#include "glconv/error.hpp"
#include "io/files.hpp"
#include "support/scratch_folder.hpp"
#include "viewer/model/edits.hpp"
#include "viewer/model/file_watch.hpp"
#include "viewer/model/filter_job.hpp"
#include "viewer/model/folder.hpp"
#include "viewer/model/statistics.hpp"
#include "viewer/work/reference.hpp"

namespace glconv::viewer {

TEST_CASE("a text file is a formula or a kernel, by what it holds") {
  const test::ScratchFolder folder;
  test::put(folder / "a.txt", "# in rows\n1 2e3\n");
  CHECK(kind_of_file(folder / "a.txt") == FileKind::kernel);
  test::put(folder / "a.txt", "255 - in\n");
  CHECK(kind_of_file(folder / "a.txt") == FileKind::formula);
  CHECK(kind_of_file("WEIGHTS.CSV") == FileKind::kernel);
  CHECK(kind_of_file("warp.glsl") == FileKind::shader);
  CHECK(kind_of_file("photo.png") == FileKind::image);
}

TEST_CASE("a formula that moves to another folder still names its files") {
  const test::ScratchFolder folder;
  std::filesystem::create_directory(folder / "sub");
  test::put(folder / "k.txt", "1");
  CHECK(rebased("wiener(in, 'k.txt:pixel=1um', border='wrap')", folder.path(), folder / "sub") ==
        "wiener(in, \"../k.txt:pixel=1um\", border='wrap')");
}

TEST_CASE("an edit after an undo takes the place of what could be redone") {
  History history({"a"});
  for (const char* formula : {"b", "b", "c"}) history.record({formula});
  CHECK(history.move(-1).formula == "b");
  CHECK(history.move(1).formula == "c");
  history.move(-1);
  history.record({"d"});
  CHECK(!history.can_move(1));
  for (const char* formula : {"b", "a", "a"}) CHECK(history.move(-1).formula == formula);
}

TEST_CASE("the command line has every option, and only the inputs that are used") {
  Design design{"b = input(); in - b", {}, true, "cpu/*"};
  design.inputs.places() = {{"b", "dark.fits"}, {"unused", "flat.fits"}};
  const FilterJob job{
      "-a.npy", "b c.npy", design, PixelType::f64, {.page = 2, .axes = "zyx"}, {{1, "um"}, {2, "um"}}, "cpu"};
  CHECK(job.command_line() ==
        "glconv filter ./-a.npy 'b c.npy' -e 'b = input(); in - b' --input b=dark.fits --linear --variant "
        "'cpu/*' "
        "--page 2 --axes zyx --pixel-size 1um,2um --device cpu --out-type f64");
}

TEST_CASE("a photograph is saved as whole numbers, and measurements at full precision") {
  CHECK(content_of({PixelType::u8, 3}, 1) == Content::photograph);
  CHECK(content_of({PixelType::u16, 1}, 1) == Content::measurements);
  CHECK(unused_output_name("a/b.JPG", Content::photograph) == "b-filtered.png");
  CHECK(unused_output_name("b.ome.tif", Content::measurements) == "b-filtered.ome.tif");
  CHECK(unused_output_name("b.fits", Content::measurements) == "b-filtered.fits");
  CHECK(type_to_save("b.tif", PixelType::u8, Content::photograph) == PixelType::u8);
  CHECK(type_to_save("b.tif", PixelType::u8, Content::photograph, PixelType::f32) == PixelType::f32);
  CHECK(type_to_save("b.npy", PixelType::u8, Content::photograph) == PixelType::f32);
  CHECK(type_to_save("b.tif", PixelType::u16, Content::measurements) == PixelType::f32);
  CHECK(!type_to_save("b.png", PixelType::u16, Content::measurements));
}

TEST_CASE("a float64 extension keeps its precision when an integer one is shown") {
  const auto unit = [](const std::string& first, int bits) {
    std::string cards;
    for (const std::string& card :
         {first, fmt::format("BITPIX  = {:20}", bits), fmt::format("NAXIS   = {:20}", 2),
          fmt::format("NAXIS1  = {:20}", 1), fmt::format("NAXIS2  = {:20}", 1)})
      cards += fmt::format("{:80}", card);
    if (first.starts_with('X'))
      cards += fmt::format("PCOUNT  = {:20}{:50}GCOUNT  = {:20}{:50}", 0, "", 1, "");
    return fmt::format("{:2880}", cards + "END") + std::string(2880, '\0');
  };
  const test::ScratchFolder folder;
  test::put(folder / "two.fits",
            unit(fmt::format("SIMPLE  = {:>20}", "T"), 16) + unit("XTENSION= 'IMAGE   '", -64));
  CHECK(most_precise_picture(folder / "two.fits", {}, PixelType::i16) == PixelType::f64);
}

TEST_CASE("saving says what is clipped, and spares the files that the result is made from") {
  const test::ScratchFolder folder;
  write_image(folder / "in.png", Image({{1, 255}}, PixelType::u8));
  write_image(folder / "k.npy", Image({{1.5}}, PixelType::f32));
  const auto save = [&](const std::string& name) {
    const Design design{"convolve(in, " + in_quotes((folder / "k.npy").string()) + ")"};
    return FilterJob{folder / "in.png", folder / name, design,
                     type_to_save(name, PixelType::u8, Content::photograph)}
        .run();
  };
  save("out.npy");
  CHECK(read_image(folder / "out.npy").at(1, 0) == 382.5);
  CHECK(save("out.png").find("clipped") != std::string::npos);
  CHECK_THROWS_AS(save("./in.png"), InvalidArgument);
  CHECK_THROWS_AS(save("k.npy"), InvalidArgument);
  CHECK(read_image(folder / "in.png").at(0, 0) == 1);
}

TEST_CASE("a folder lists its folders first, and numbers in their order") {
  const test::ScratchFolder folder;
  std::filesystem::create_directory(folder / "z");
  for (const char* name : {"t10.tif", "t2.tif", ".hidden"}) test::put(folder / name, "");
  Words names;
  for (const FolderEntry& entry : list_folder(folder.path())) names.push_back(entry.name);
  CHECK(names == Words{"z", "t2.tif", "t10.tif"});
  CHECK_THROWS_AS(list_folder(folder / "none"), Error);
}

TEST_CASE("the reference applies the steps in turn, however large they are") {
  const test::ScratchFolder folder;
  write_image(folder / "in.png", Image({{1, 2}, {3, 4}}, PixelType::u8));
  const Subject subject{std::make_shared<Original>(folder / "in.png", ReadOptions()),
                        {},
                        {"convolve(convolve(in, [1 1], border=zero), [1; 10], border=zero, scale=2)"}};
  const Image expected({{74, 48}, {140, 80}}, PixelType::f64);
  const Reference plain = reference_for(subject);
  CHECK(plain.source == "the float64 reference");
  CHECK(compare(plain.image, expected).worst_error == 0);
  const Reference quick = reference_for(subject, 0);
  CHECK(quick.source == "the CPU in float64");
  CHECK(compare(quick.image, expected).worst_error < 1e-10);
}

TEST_CASE("a saved file is reported once, after it has come to rest") {
  const test::ScratchFolder folder;
  const std::string name = folder / "weights.txt";
  FileWatch watch;
  watch.watch({name, "sobel"});
  CHECK(watch.changed().empty());
  test::put(name, "1");
  CHECK(watch.changed().empty());
  test::put(name, "1 2 1");
  CHECK(watch.changed().empty());
  CHECK(watch.changed() == Words{name});
  CHECK(watch.changed().empty());
}

}  // namespace glconv::viewer
