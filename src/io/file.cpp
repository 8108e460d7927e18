#include "io/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>
#include <tuple>

#include "glconv/io.hpp"
#include "io/bytes.hpp"

namespace glconv::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = 1 << 16;

/// The names of the hidden files that are being written, where a signal's handler can read them.
std::array<std::atomic<const char*>, 64> unfinished;

void replace_unfinished(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : unfinished) {
    if (const char* expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
}

[[noreturn]] void fail_with(int code) { fail("{}", std::generic_category().message(code)); }

template <class Result>
Result checked(Result result) {
  if (result < 0) fail_with(errno);
  return result;
}

/// Repeats a call that a signal interrupted.
template <class Call>
std::size_t transferred(Call call) {
  for (;;) {
    const ssize_t count = call();
    if (count >= 0 || errno != EINTR) return checked(count);
  }
}

bool names_open_descriptor(const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = fs::canonical(path.parent_path(), ignored);
  return folder == "/dev/fd" || (folder.native().starts_with("/proc/") && folder.filename() == "fd");
}

/// Where a chain of links ends, whether or not a file is there yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int followed = 0; followed < most_links; ++followed) {
    std::error_code no_link;
    const fs::path target = fs::read_symlink(path, no_link);
    if (no_link || names_open_descriptor(path)) return path;
    path = path.parent_path() / target;
  }
  fail_with(ELOOP);
}

fs::path hidden_name_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".glconv-{}-{:08x}", getpid(), std::random_device()());
}

/// A file that vanishes however the process ends, unless it was linked. Negative where the system has none.
int open_nameless_beside([[maybe_unused]] const fs::path& path, [[maybe_unused]] mode_t mode) {
#ifdef O_TMPFILE
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (access("/proc/self/fd", X_OK) == 0) return open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
#endif
  return -1;
}

}  // namespace

bool replaces(const fs::path& output, const fs::path& input) {
  std::error_code missing;
  return !is_pipe(output) && fs::equivalent(is_pipe(input) ? "/dev/stdin" : input, output, missing);
}

Descriptor::Descriptor(int opened) : number_(checked(opened)) {}

Descriptor::~Descriptor() {
  if (is_open()) ::close(number_);
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(transferred([&] { return ::write(number_, bytes.data(), bytes.size()); }));
  }
}

void Descriptor::close() { checked(::close(std::exchange(number_, -1))); }

Input::Input(const fs::path& path)
    : path_(path), file_(is_pipe(path) ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  checked(fstat(file_.number(), &status));
  is_file_ = S_ISREG(status.st_mode) && status.st_size > 0 && lseek(file_.number(), 0, SEEK_CUR) == 0;
  if (is_file_) size_ = status.st_size;
}

Input Input::in_memory(std::string_view bytes) {
  Input input;
  input.buffer_ = bytes;
  input.size_ = bytes.size();
  return input;
}

void Input::fill_to(std::uint64_t end) {
  while (!is_file_ && file_.is_open() && size_ < end) {
    std::array<char, block_bytes> block;
    const std::size_t count = transferred([&] { return ::read(file_.number(), block.data(), block.size()); });
    buffer_.append(block.data(), count);
    size_ += count;
    if (count == 0) file_ = {};
  }
}

std::size_t Input::available(std::uint64_t offset, std::size_t count) {
  fill_to(offset + std::min<std::uint64_t>(count, UINT64_MAX - offset));
  return std::min<std::uint64_t>(count, size_ - std::min(size_, offset));
}

void Input::read(std::uint64_t offset, void* to, std::size_t count) {
  if (available(offset, count) < count) fail_truncated();
  auto* bytes = static_cast<char*>(to);
  for (std::size_t done = 0, more = 0; done < count; done += more) {
    more = is_file_
               ? transferred([&] { return pread(file_.number(), bytes + done, count - done, offset + done); })
               : buffer_.copy(bytes, count, buffer_.size() - (size_ - offset));
    if (more == 0) fail_truncated();
  }
}

std::string Input::read(std::uint64_t offset, std::size_t count) {
  if (available(offset, count) < count) fail_truncated();
  std::string bytes(count, '\0');
  read(offset, bytes.data(), count);
  return bytes;
}

std::string Input::read_up_to(std::uint64_t offset, std::size_t count) {
  return read(offset, available(offset, count));
}

std::uint64_t Input::size() {
  fill_to(UINT64_MAX);
  return size_;
}

std::string_view Input::all() {
  if (size() > buffer_.size()) buffer_ = read(0, size_);
  return buffer_;
}

bool Input::map_to(void* place) const {
  return mmap(place, size_, PROT_READ, MAP_PRIVATE | MAP_FIXED, file_.number(), 0) == place;
}

void Input::forget_before(std::uint64_t offset) {
  const std::uint64_t start = size_ - buffer_.size();
  if (offset > start) buffer_.erase(0, offset - start);
}

Output::Output(const fs::path& path, bool patchable) {
  if (is_pipe(path)) {
    open_in_place(dup(STDOUT_FILENO), patchable);
    return;
  }
  fs::path target = follow_links(path);
  struct stat old {};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (names_open_descriptor(target) || (exists && !S_ISREG(old.st_mode))) {
    open_in_place(open(target.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), patchable);
    return;
  }
  target_ = std::move(target);
  open_replacement(exists);
}

Output::~Output() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  set_temporary({});
}

void Output::set_temporary(const fs::path& name) {
  if (!temporary_.empty()) replace_unfinished(temporary_.c_str(), nullptr);
  temporary_ = name;
  if (!temporary_.empty()) replace_unfinished(nullptr, temporary_.c_str());
}

void Output::open_in_place(int opened, bool patchable) {
  file_ = Descriptor(opened);
  if (isatty(file_.number()) != 0) fail("it is a terminal; redirect it or name a file");
  if (!patchable) return;
  std::string name = fs::temp_directory_path() / "glconv-XXXXXX";
  waiting_pipe_ = std::exchange(file_, Descriptor(mkstemp(name.data())));
  unlink(name.c_str());
}

void Output::open_replacement(bool exists) {
  // Renaming would ignore that the file is write-protected.
  if (exists) checked(access(target_.c_str(), W_OK));
  const mode_t mode = exists ? 0600 : 0666;
  if (const int nameless = open_nameless_beside(target_, mode); nameless >= 0) {
    file_ = Descriptor(nameless);
    return;
  }
  const fs::path name = hidden_name_beside(target_);
  file_ = Descriptor(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  set_temporary(name);
}

void Output::write(std::string_view bytes) {
  size_ += bytes.size();
  // Whoever reads a pipe may be waiting for these very bytes.
  if (!target_.empty() && buffer_.size() + bytes.size() < block_bytes) {
    buffer_ += bytes;
    return;
  }
  flush();
  file_.write(bytes);
}

void Output::flush() {
  file_.write(buffer_);
  buffer_.clear();
}

void Output::skip(std::uint64_t count) {
  flush();
  size_ += count;
  checked(ftruncate(file_.number(), static_cast<off_t>(size_)));
  checked(lseek(file_.number(), 0, SEEK_END));
}

void Output::patch(std::uint64_t offset, std::string_view bytes) {
  flush();
  checked(lseek(file_.number(), static_cast<off_t>(offset), SEEK_SET));
  file_.write(bytes);
  checked(lseek(file_.number(), 0, SEEK_END));
}

void Output::commit() {
  flush();
  if (!target_.empty()) return replace_target();
  if (!waiting_pipe_.is_open()) return file_.close();
  checked(lseek(file_.number(), 0, SEEK_SET));
  std::array<char, block_bytes> block;
  while (const auto count = transferred([&] { return read(file_.number(), block.data(), block.size()); })) {
    waiting_pipe_.write({block.data(), count});
  }
  waiting_pipe_.close();
}

void Output::replace_target() {
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
    // Only root may keep another's ownership, and some file systems have no permissions to keep.
    if (fchown(file_.number(), old.st_uid, old.st_gid) != 0)
      std::ignore = fchown(file_.number(), -1, old.st_gid);
    fchmod(file_.number(), old.st_mode & 0777);
    checked(fsync(file_.number()));
  }
  if (temporary_.empty()) {
    const fs::path name = hidden_name_beside(target_);
    const std::string open_file = fmt::format("/proc/self/fd/{}", file_.number());
    checked(linkat(AT_FDCWD, open_file.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW));
    set_temporary(name);
  }
  file_.close();
  checked(rename(temporary_.c_str(), target_.c_str()));
  set_temporary({});
}

void write_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  Output output(path);
  for (const std::string_view part : parts) output.write(part);
  output.commit();
}

}  // namespace glconv::io

void glconv::remove_unfinished_files() noexcept {
  for (const std::atomic<const char*>& slot : io::unfinished) {
    if (const char* name = slot.load()) unlink(name);
  }
}
