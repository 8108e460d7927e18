#pragma once

#include <deque>
#include <map>

#include "gl/store.hpp"
#include "graph/job.hpp"

namespace glconv::graph {

/// The pixels that exist during a run, and the memory for them. Memory is used again once its value has been
/// read for the last time, and is kept for the next run.
class Workspace {
 public:
  /// `context` may be null if all storage is the host's.
  explicit Workspace(gl::Context* context = nullptr) : context_(context) {}

  /// Forgets the last run.
  void start(std::size_t values, std::span<const Patch> inputs);

  /// Memory for a window of a value, of which `wanted` will be right.
  Surface make(int value, const ops::Operand& operand, Rect wanted, Storage storage);
  /// The same in memory of the caller's.
  void adopt(int value, Rect rect, const Surface& pixels);
  /// A window of the value, where it is or else copied. Parts of it that do not exist are zero.
  Surface window(int value, const ops::Operand& operand, Storage storage, bool takes_regions, bool is_fixed);
  /// A part of the value that exists in one piece.
  Surface part(int value, Rect rect) const;
  /// Frees the value's memory. The windows that were gathered for a visit go with the value -1.
  void release(int value);

 private:
  struct Piece {
    /// What is right, and what the surface holds.
    Rect valid;
    Rect rect;
    Surface pixels;
    /// Its place in the pool, or -1.
    int store = -1;

    Surface part(Rect wanted) const;
  };
  /// A copy of an image that never changes.
  struct Kept {
    gl::Store store;
    const void* source = nullptr;
    Surface pixels = {};
  };

  Piece allocate(Rect rect, Format format, Storage storage);
  Surface kept_copy(int value, const Surface& source, Storage storage);
  Surface gathered(int value, const ops::Operand& operand, Storage storage);

  gl::Context* context_;
  /// By value, after those for -1.
  std::vector<std::vector<Piece>> pieces_;
  std::deque<gl::Store> pool_;
  std::vector<bool> is_taken_;
  std::map<std::pair<int, Storage>, Kept> kept_;
};

}  // namespace glconv::graph
