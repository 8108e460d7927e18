#pragma once

#include <vector>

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

  /// For rows of `pixels` from the column `first` on. `outside` is one converted value, for the constant
  /// border.
  RowSource(ImageView image, int first, int pixels, BorderMode border, int value_bytes,
            const std::byte* outside, Convert convert);

  void read(int y, int z, std::byte* to) const;

 private:
  /// The place of a value in the row, and where it comes from.
  struct Copy {
    std::ptrdiff_t to;
    std::ptrdiff_t from;
  };

  template <std::size_t Bytes>
  void read_values(int y, int z, std::byte* to) const;

  ImageView image_;
  BorderMode border_;
  int value_bytes_;
  const std::byte* outside_;
  Convert convert_;
  /// The image's first column among those read.
  int left_;
  /// In values: where the part within the image begins and ends, and the whole row.
  std::ptrdiff_t begin_;
  std::ptrdiff_t end_;
  std::ptrdiff_t values_;
  /// The border's values that repeat one of that part, and its pixels that show another column of the image.
  std::vector<Copy> repeats_;
  std::vector<Copy> distant_;
};

}  // namespace glconv::neighbourhood
