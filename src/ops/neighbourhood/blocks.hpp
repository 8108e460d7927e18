#pragma once

#include "core/footprint.hpp"
#include "core/parallel.hpp"
#include "glconv/image.hpp"

// On the CPU the output is made in blocks, each from a copy of its source that has the border around it.
namespace glconv::neighbourhood {

/// The largest block whose source takes about `bytes`, unless its margins would then be most of the work.
Size block_within(double bytes, Size output, Size footprint, int pixel_bytes);

/// Cuts the output evenly into blocks of at most `most`, whose sides are multiples of `step`'s, and runs each
/// on one of `workers` threads.
void for_blocks(Size output, Size most, Size step, int workers,
                FunctionRef<void(Rect block, int worker)> task);

/// How many threads a job of so many seconds on one is worth.
int workers_for(double seconds);

/// Reads rows that may reach beyond the image.
class RowSource {
 public:
  /// Turns so many stored values into the `value_bytes` each that are wanted.
  using Convert = FunctionRef<void(const std::byte* from, std::byte* to, std::ptrdiff_t values)>;

  /// `outside` is one converted value, for the constant border.
  RowSource(ImageView image, BorderMode border, int value_bytes, const std::byte* outside, Convert convert)
      : image_(image), border_(border), value_bytes_(value_bytes), outside_(outside), convert_(convert) {}

  void read(glm::ivec3 first, int pixels, std::byte* to) const;

 private:
  void fill(std::byte* to, std::ptrdiff_t values) const;

  ImageView image_;
  BorderMode border_;
  int value_bytes_;
  const std::byte* outside_;
  Convert convert_;
};

}  // namespace glconv::neighbourhood
