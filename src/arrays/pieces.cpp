#include "arrays/pieces.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/numbers.hpp"

namespace glconv::arrays {
namespace {

/// Rows of fewer values waste most of each vector.
constexpr std::ptrdiff_t short_row = 24;
constexpr std::ptrdiff_t most_channels = 16;
constexpr std::ptrdiff_t longest_axis = 1 << 29;

}  // namespace

Pieces::Pieces(const ArrayView& input, const Window& window, const ArrayView& output)
    : input_(input), output_(output) {
  outer_.reserve(input.axes.size());
  for (int axis = 0; axis < std::ssize(input.axes); ++axis) {
    const auto side = std::ranges::find(window.sides, axis, &Side::axis);
    const bool is_filtered = side != window.sides.end();
    if (is_filtered && output.axes[axis].length > longest_axis)
      fail<Unsupported>("an axis that is filtered may be {} long", longest_axis);
    if (is_filtered || input.axes[axis].length > 1)
      outer_.push_back({input.axes[axis], output.axes[axis],
                        is_filtered ? static_cast<int>(side - window.sides.begin()) : -1});
  }
  std::ranges::sort(outer_, std::ranges::greater(), [](const Span& span) {
    return span.to.length > 1 ? std::abs(span.to.stride) : PTRDIFF_MAX;
  });
  for (std::ptrdiff_t i = std::ssize(outer_) - 1; i > 0; --i) {
    Span& before = outer_[i - 1];
    const Span next = outer_[i];
    const std::ptrdiff_t length = before.to.length * next.to.length;
    if (before.side >= 0 || next.side >= 0 || before.from.stride != next.from.stride * next.from.length ||
        before.to.stride != next.to.stride * next.to.length || length > longest_axis)
      continue;
    before = {{length, next.from.stride}, {length, next.to.stride}};
    outer_.erase(outer_.begin() + i);
  }
  assign_roles();
  count_ = parts_;
  for (const Span& span : outer_) count_ *= span.to.length;
}

Pieces::Span Pieces::take(std::vector<Span>::iterator span) {
  const Span taken = *span;
  outer_.erase(span);
  return taken;
}

void Pieces::cut(Span Pieces::*role, std::ptrdiff_t most) {
  const std::ptrdiff_t length = (this->*role).to.length;
  if (length <= most) return;
  parted_ = role;
  part_ = most;
  parts_ = ceil_div(length, most);
}

void Pieces::assign_roles() {
  if (outer_.empty()) return;
  const auto is_filtered = [](const Span& span) { return span.side >= 0; };
  const auto sides = std::ranges::count_if(outer_, is_filtered);
  const auto length = [](const Span& span) { return span.to.length; };
  const auto last = [&] { return outer_.end() - 1; };
  if (sides > 0 && !is_filtered(*last()) && (sides == most_sides || length(*last()) < short_row))
    channels_ = take(last());
  if (length(channels_) >= short_row) cut(&Pieces::channels_, most_channels);

  const auto fit = [&](const Span& span) {
    return is_filtered(span) || sides < most_sides ? length(span) : 0;
  };
  const auto longest = std::ranges::max_element(outer_, {}, fit);
  const bool turns = fit(*last()) == 0 ||
                     (fit(*last()) < short_row && fit(*longest) >= std::max(2 * fit(*last()), short_row));
  x_ = take(turns ? longest : last());

  for (Span* role : {&y_, &z_}) {
    const auto closest = std::find_if(outer_.rbegin(), outer_.rend(), is_filtered);
    if (closest != outer_.rend()) {
      *role = take(closest.base() - 1);
    } else if (role == &y_ && !outer_.empty()) {
      y_ = take(std::ranges::max_element(outer_, {}, length));
    }
  }
  // A part that is turned should stay in the cache until it is turned back.
  constexpr std::ptrdiff_t cached_values = 1 << 15;
  const std::ptrdiff_t across = length(y_) * length(z_) * length(channels_);
  if (parts_ > 1) return;
  if (!is_filtered(x_)) {
    cut(&Pieces::x_,
        turns ? round_up<std::ptrdiff_t>(cached_values / across + 1, 64) : longest_axis / most_channels);
  } else if (!is_filtered(y_) &&
             x_.from.stride != length(channels_) * static_cast<std::ptrdiff_t>(size_of(input_.type))) {
    cut(&Pieces::y_, round_up<std::ptrdiff_t>(cached_values / (length(x_) * length(channels_)) + 1, 32));
  }
}

std::pair<ImageView, MutableView> Pieces::at(std::ptrdiff_t index) const {
  const auto view = [&](const ArrayView& array, Axis Span::*own) {
    const Axis parted = this->*parted_.*own;
    const std::ptrdiff_t first = index % parts_ * part_;
    std::byte* data = array.data + first * parted.stride;
    for (std::ptrdiff_t rest = index / parts_, i = std::ssize(outer_) - 1; i >= 0;
         rest /= outer_[i--].to.length)
      data += rest % outer_[i].to.length * (outer_[i].*own).stride;
    const auto length = [&](Span Pieces::*role) {
      return static_cast<int>(role == parted_ ? std::min(part_, parted.length - first)
                                              : (this->*role.*own).length);
    };
    // Along an axis of one value any stride will do, and solvers want the packed one.
    const auto stride = [&](const Span& span, std::size_t packed) {
      return (span.*own).length > 1 ? (span.*own).stride : static_cast<std::ptrdiff_t>(packed);
    };
    const Format format{array.type, length(&Pieces::channels_)};
    const Size size{length(&Pieces::x_), length(&Pieces::y_), length(&Pieces::z_)};
    return MutableView(data, size, format,
                       {stride(y_, format.pixel_bytes() * size.width), stride(x_, format.pixel_bytes()),
                        stride(channels_, size_of(array.type)), (z_.*own).stride});
  };
  return {view(input_, &Span::from), view(output_, &Span::to)};
}

}  // namespace glconv::arrays
