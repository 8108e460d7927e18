#pragma once

#include <cstddef>

#include "io/file.hpp"

namespace glconv::io {

/// One run of addresses, of which only the parts in use take memory.
class SparseMemory {
 public:
  explicit SparseMemory(std::size_t bytes);
  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;
  ~SparseMemory();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  /// Before these bytes are touched. They start as zeros.
  void use(std::size_t offset, std::size_t count);
  /// Nothing before this offset will be touched again.
  void forget_before(std::size_t offset);

 private:
  std::byte* data_;
  std::size_t size_;
  std::size_t forgotten_ = 0;
};

/// All bytes of an input at once, and zeros after them. Those of a large file come in as they are touched.
class FileBytes {
 public:
  FileBytes(Input& input, std::size_t padded_size);

  /// They may only be read.
  std::byte* data() const { return memory_.data(); }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(data()), memory_.size()}; }
  /// Lets go of what has come in. It comes again if it is touched.
  void release();

 private:
  SparseMemory memory_;
  bool is_mapped_ = false;
};

}  // namespace glconv::io
