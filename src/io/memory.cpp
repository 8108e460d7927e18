#include "io/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "platform/system.hpp"

namespace glconv::io {
namespace {

void* reserve(void* place, std::size_t bytes) {
  void* const memory = mmap(place, std::max<std::size_t>(bytes, 1), PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | (place != nullptr ? MAP_FIXED : 0), -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  return memory;
}

std::size_t page_start(std::size_t offset) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return offset / page * page;
}

}  // namespace

SparseMemory::SparseMemory(std::size_t bytes)
    : data_(static_cast<std::byte*>(reserve(nullptr, bytes))), size_(bytes) {
  prefer_huge_pages(data_, size_);
}

SparseMemory::~SparseMemory() { munmap(data_, std::max<std::size_t>(size_, 1)); }

void SparseMemory::use(std::size_t offset, std::size_t count) {
  const std::size_t first = page_start(offset);
  if (mprotect(data_ + first, offset + count - first, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
}

void SparseMemory::forget_before(std::size_t offset) {
  const std::size_t end = page_start(offset);
  if (end <= forgotten_) return;
  reserve(data_ + forgotten_, end - forgotten_);
  forgotten_ = end;
}

FileBytes::FileBytes(Input& input, std::size_t padded_size) : memory_(padded_size) {
  // A mapped file that another program cuts short would end this one, so only large ones take that risk.
  constexpr std::uint64_t largest_read = 64 << 20;
  const std::uint64_t size = input.size();
  if (size > largest_read && input.is_file()) {
    memory_.use(size, padded_size - size);
    is_mapped_ = input.map_to(data());
  }
  if (is_mapped_) return;
  memory_.use(0, padded_size);
  input.read(0, data(), size);
}

void FileBytes::release() {
  if (is_mapped_) madvise(data(), memory_.size(), MADV_DONTNEED);
}

}  // namespace glconv::io
