#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

// Bytes to and from the file system. Errors give the cause alone; the caller names the file.
namespace glconv::io {

inline bool is_pipe(const std::filesystem::path& path) { return path == "-"; }

/// Whether writing to `output` would replace this input, under any of its names.
bool replaces(const std::filesystem::path& output, const std::filesystem::path& input);

class Descriptor {
 public:
  Descriptor() = default;
  /// Throws errno's cause if `opened` is negative.
  explicit Descriptor(int opened);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }
  void write(std::string_view bytes) const;
  /// Some file systems report a full disk only here.
  void close();

 private:
  int number_ = -1;
};

/// Bytes at any offset. A pipe is read no further than needed, and is kept in memory until it is forgotten.
class Input {
 public:
  explicit Input(const std::filesystem::path& path);
  static Input in_memory(std::string_view bytes);

  /// Empty for bytes in memory.
  const std::filesystem::path& path() const { return path_; }

  /// How many of these bytes exist.
  std::size_t available(std::uint64_t offset, std::size_t count);
  /// Throws if the file is too short.
  void read(std::uint64_t offset, void* to, std::size_t count);
  std::string read(std::uint64_t offset, std::size_t count);
  std::string read_up_to(std::uint64_t offset, std::size_t count);
  std::uint64_t size();
  /// Lives as long as the input.
  std::string_view all();

  /// Lets a file's bytes appear at addresses that the caller has reserved. False if the system cannot.
  bool map_to(void* place) const;

  /// Whether size() is known without waiting.
  bool is_file() const { return is_file_; }
  /// Nothing before this offset will be read again.
  void forget_before(std::uint64_t offset);

 private:
  Input() = default;
  void fill_to(std::uint64_t end);

  std::filesystem::path path_;
  Descriptor file_;
  bool is_file_ = false;
  /// For a pipe, as far as it has been read.
  std::uint64_t size_ = 0;
  /// The last bytes before size_.
  std::string buffer_;
};

/// A regular file appears at commit(), whole, through any symbolic links, and keeps its permissions. Devices,
/// pipes and open descriptors such as /dev/stdout are written in place.
class Output {
 public:
  /// With `patchable`, what goes to a pipe waits in a temporary file until commit().
  explicit Output(const std::filesystem::path& path, bool patchable = false);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);
  /// Leaves room for patch() to fill.
  void skip(std::uint64_t count);
  /// Replaces bytes that were written.
  void patch(std::uint64_t offset, std::string_view bytes);
  std::uint64_t size() const { return size_; }
  /// Empty if it is written in place.
  const std::filesystem::path& path() const { return target_; }
  void commit();

 private:
  void open_in_place(int opened, bool patchable);
  void open_replacement(bool exists);
  void set_temporary(const std::filesystem::path& name);
  void flush();
  void replace_target();

  Descriptor file_;
  Descriptor waiting_pipe_;
  std::filesystem::path target_;
  /// Empty while the file has no name.
  std::filesystem::path temporary_;
  std::string buffer_;
  std::uint64_t size_ = 0;
};

void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

}  // namespace glconv::io
