#include <doctest/doctest.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <csignal>

#include "glconv/error.hpp"
#include "glconv/kernels.hpp"
#include "io/file.hpp"
#include "io/files.hpp"

namespace glconv::test {
namespace {

namespace fs = std::filesystem;
using doctest::Contains;

Image small() { return {{{1, 2, 3}}, PixelType::u8}; }

std::ptrdiff_t files_in(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

/// Makes writes fail part of the way through, as a full disk does.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

/// Whether the argument fails as a file does, and not as wrong usage.
bool fails_as_file(const std::string& argument) {
  try {
    load_kernel(argument);
  } catch (const InvalidArgument&) {
    return false;
  } catch (const Error& error) {
    return std::string(error.what()).find(argument) != std::string::npos;
  }
  return false;
}

}  // namespace

TEST_CASE("the destination decides what can be stored") {
  CHECK(storable_type("a.png", PixelType::u16) == PixelType::u16);
  CHECK(storable_type("a.png", PixelType::i32) == PixelType::u16);
  CHECK(storable_type("a.png", PixelType::f32) == PixelType::u8);
  CHECK(storable_type("a.png", PixelType::f32, {"npy"}) == PixelType::f32);
  CHECK(storable_type("-", PixelType::f64) == PixelType::f64);
  CHECK_THROWS_WITH_AS(storable_type("a.gif", PixelType::u8), Contains("png, jpg, tif"), InvalidArgument);

  const ScratchFolder folder;
  write_image(folder / "bytes", small());
  write_image(folder / "floats", Image({{0.5}}, PixelType::f32));
  CHECK(read_file(folder / "bytes").starts_with("\x89PNG"));
  CHECK(read_file(folder / "floats").starts_with("\x93NUMPY"));
}

TEST_CASE("whatever a format cannot hold is reported") {
  const ScratchFolder folder;
  CHECK(write_image(folder / "a.png", small()).empty());
  const auto notes = write_image(folder / "a.png", Image({{-3, 2.5, 255.4, 300, NAN}}, PixelType::f32));
  REQUIRE(notes.size() == 3);
  CHECK(notes[1].find("1 of 5 outputs is missing (20%), and stored as 0") != std::string::npos);
  CHECK(notes[2].find("2 values clipped") != std::string::npos);
  CHECK(values_of(read_image(folder / "a.png")) == Values{0, 2, 255, 255, 0});
  CHECK(write_image(folder / "a.png", Image({1, 1}, {PixelType::u8, 4})).size() == 1);
  CHECK(write_image(folder / "a.npy", Image({1, 1}, {PixelType::u8, 4, true})).size() == 1);
  CHECK_THROWS_WITH(write_image(folder / "a.png", Image({1, 1}, {PixelType::u8, 5})), Contains("write .npy"));
}

TEST_CASE("a failed write leaves the old file and no litter") {
  const ScratchFolder folder;
  put(folder / "a.npy", "precious");
  const Image large({64, 64}, {PixelType::f32});
  const auto write_limited = [&](const char* name) {
    const FileSizeLimit limit(1000);
    write_image(folder / name, large);
  };
  CHECK_THROWS_WITH_AS(write_limited("a.npy"), Contains("a.npy"), Error);
  CHECK_THROWS_AS(write_limited("new.npy"), Error);
  CHECK_THROWS_WITH(write_image(folder / "missing/a.npy", large), Contains("No such file"));
  CHECK_THROWS_WITH(write_image(folder.path(), large), Contains("directory"));
  CHECK(read_file(folder / "a.npy") == "precious");
  CHECK(files_in(folder) == 1);
}

TEST_CASE("writing goes through links and keeps permissions") {
  const ScratchFolder folder;
  fs::create_symlink("real.png", folder / "link.png");
  write_image(folder / "link.png", Image({{9}}, PixelType::u8));
  const auto permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(folder / "real.png", permissions);
  write_image(folder / "link.png", small());
  CHECK(fs::is_symlink(folder / "link.png"));
  CHECK(fs::status(folder / "real.png").permissions() == permissions);
  CHECK(values_of(read_image(folder / "real.png")) == Values{1, 2, 3});
  CHECK(files_in(folder) == 2);
}

TEST_CASE("pipes and open descriptors are written in place") {
  const ScratchFolder folder;
  REQUIRE(mkfifo((folder / "fifo").c_str(), 0600) == 0);
  const int reader = open((folder / "fifo").c_str(), O_RDONLY | O_NONBLOCK);
  write_image(folder / "fifo", small());
  std::string bytes(1000, '\0');
  bytes.resize(read(reader, bytes.data(), bytes.size()));
  close(reader);
  CHECK(fs::is_fifo(folder / "fifo"));
  CHECK(values_of(decoded(bytes)) == Values{1, 2, 3});

  put(folder / "log", "before");
  const int log = open((folder / "log").c_str(), O_WRONLY | O_APPEND);
  write_image("/dev/fd/" + std::to_string(log), small());
  close(log);
  CHECK(read_file(folder / "log") == "before" + bytes);
}

TEST_CASE("a kernel comes from a generator, a literal, text, an array or a grey image") {
  const ScratchFolder folder;
  const Kernel expected{{1, 2, 3}};
  CHECK(load_kernel("sobel") == kernels::sobel());
  CHECK(load_kernel("[1 2 3]") == expected);
  CHECK(load_kernel("1 2 3") == expected);
  put(folder / "k [1].csv", "1,2,3\r\n");
  write_image(folder / "k.npy", small());
  const std::uint8_t grey[] = {1, 1, 1, 255, 2, 2, 2, 255, 3, 3, 3, 255};
  write_image(folder / "k.png", {grey, {3, 1}, {PixelType::u8, 4, true}});
  for (const char* name : {"k [1].csv", "k.npy", "k.png"})
    CHECK(load_kernel((folder / name).string()) == expected);

  write_image(folder / "colour.png", noise_image({3, 3}, {PixelType::u8, 3}));
  write_image(folder / "nan.npy", Image({{NAN}}, PixelType::f32));
  put(folder / "ragged.txt", "1 2\n3\n");
  for (const char* name : {"colour.png", "nan.npy", "ragged.txt", "missing.txt"})
    CHECK(fails_as_file(folder / name));
  CHECK_THROWS_AS(load_kernel("gausian:sigma=1.5"), InvalidArgument);
  CHECK_THROWS_AS(load_kernel("[0.5 1; 2]"), InvalidArgument);
}

}  // namespace glconv::test
