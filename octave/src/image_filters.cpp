// imfilter, imgaussfilt and medfilt2, whose results have the image's class.
#include <algorithm>
#include <cmath>

#include "arrays/lines.hpp"
#include "functions.hpp"
#include "sums.hpp"

namespace glconv::octave {
namespace {

Value image_in(const Value& given) {
  const mxClassID id = given.numeric("the image").class_id();
  if (id == mxINT64_CLASS || id == mxUINT64_CLASS)
    fail<Unsupported>("sums of 64-bit integers would be rounded; convert the image to double");
  return given.readable();
}

Border border_in(const Value& given, std::string_view what) {
  if (!given.is_text()) return Border::constant(given.number(what));
  const std::string_view mode = given.choice(what, {"replicate", "symmetric", "circular"});
  return parse_border(mode == "circular" ? "wrap" : mode);
}

/// The image is padded in its own class.
Border border_for(const Value& image, Border border) {
  if (border.value != 0 && !image.is_float())
    border.value = number(border.value).as(image.class_name()).number("the padding");
  return border;
}

/// For classes that were widened to be read. A sum of truth values is true if it rounds to 1 or more.
Value in_class_of(const Value& image, const Value& result) { return result.as(image.class_name()); }

/// For the rows and for the columns.
template <class Number>
std::array<Number, 2> one_or_two(const std::vector<Number>& given, std::string_view what) {
  if (given.empty() || given.size() > 2) fail<InvalidArgument>("{} is one number or two", what);
  return {given.front(), given.back()};
}

template <class T>
void average(const std::byte* lower, std::byte* upper, std::size_t count) {
  const auto* others = reinterpret_cast<const T*>(lower);
  std::ranges::transform(std::span(reinterpret_cast<T*>(upper), count), std::span(others, count),
                         reinterpret_cast<T*>(upper), [](T a, T b) {
                           if constexpr (std::is_floating_point_v<T>) return a / 2 + b / 2;
                           const auto sum = static_cast<std::int64_t>(a) + static_cast<std::int64_t>(b);
                           const std::int64_t mean = sum / 2 + sum % 2;
                           return static_cast<T>(mean);
                         });
}

/// By PixelType. Each leaves the means in `upper`, with ties away from zero. The interpreter has no halves.
constexpr std::array<void (*)(const std::byte*, std::byte*, std::size_t), 7> averages = {
    average<std::uint8_t>, average<std::uint16_t>, average<std::int16_t>, average<std::int32_t>, nullptr,
    average<float>,        average<double>};

}  // namespace

Values imfilter(Arguments arguments) {
  const Value image = image_in(arguments[0]);
  const Value& kernel = arguments[1].numeric("the filter");
  Border border = Border::zero();
  Shape shape = Shape::same;
  bool convolves = false;
  for (const Value& option : arguments.subspan(2)) {
    const std::string_view word = option.is_text()
                                      ? option.choice("an option", {"same", "full", "corr", "conv",
                                                                    "replicate", "symmetric", "circular"})
                                      : "";
    if (word == "same" || word == "full") {
      shape = parse_shape(word);
    } else if (word == "corr" || word == "conv") {
      convolves = word == "conv";
    } else {
      border = border_in(option, "the padding");
    }
  }
  if (image.count() == 0 || kernel.count() == 0) {
    return {in_class_of(arguments[0],
                        new_array(result_lengths(image.lengths(), kernel.lengths(), shape), image.type()))};
  }
  if (kernel.is_complex() && !arguments[0].is_float())
    fail<Unsupported>("a complex filter needs an image that is single or double");
  const Weights weights(kernel, kernel.lengths(), convolves);
  if (!weights.are_usable())
    fail<Unsupported>(
        "the filter has to be finite, below 1e28, and longer than 1 in three dimensions at most");
  return {
      in_class_of(arguments[0], sums(image, weights, border_for(arguments[0], border), shape, image.type()))};
}

Values imgaussfilt(Arguments arguments) {
  const Value image = image_in(arguments[0]);
  const bool has_sigma = arguments.size() > 1 && !arguments[1].is_text();
  const std::array sigmas = one_or_two(has_sigma ? arguments[1].numbers("sigma") : std::vector{0.5}, "sigma");
  std::array<std::ptrdiff_t, 2> sizes{};
  for (int i = 0; i < 2; ++i) {
    if (!(sigmas[i] > 0 && sigmas[i] < 1e9)) fail<InvalidArgument>("sigma cannot be {}", sigmas[i]);
    sizes[i] = 2 * static_cast<std::ptrdiff_t>(std::ceil(2 * sigmas[i])) + 1;
  }
  Border border;
  for (const auto& [name, value] : pairs_in(arguments.subspan(has_sigma ? 2 : 1))) {
    const std::string_view option = name.choice("an option", {"FilterSize", "Padding", "FilterDomain"});
    if (option == "FilterSize") sizes = one_or_two(value.whole_numbers(option), option);
    if (option == "Padding") border = border_for(arguments[0], border_in(value, option));
    if (option == "FilterDomain") value.choice(option, {"auto", "spatial", "frequency"});
  }
  if (sizes[0] % 2 == 0 || sizes[1] % 2 == 0) fail<InvalidArgument>("FilterSize has to be odd");

  const Lengths lengths = image.lengths();
  const Value result = new_array(lengths, image.type(), image.is_complex());
  const auto blur = [&](const arrays::ArrayView& from, Border own, const arrays::ArrayView& to) {
    // No neighbour has any weight by then, and the square of a far smaller one is 0.
    constexpr double least_sigma = 0.01;
    std::vector<arrays::Line> lines;
    for (const int dimension : {1, 0}) {
      const double sigma = std::max(sigmas[dimension], least_sigma);
      lines.push_back(
          {arrays::gaussian_side(image.rank() - 1 - dimension, sigma, 0, sizes[dimension] / 2), own});
    }
    arrays::run_lines(array_filter(), from, std::move(lines), Missing::spread, to);
  };
  if (image.count() > 0) with_real_border(image, lengths, border, result.view(lengths), blur);
  return {in_class_of(arguments[0], result)};
}

Values medfilt2(Arguments arguments) {
  const Value image = image_in(arguments[0].real("the image"));
  if (image.rank() > 2) fail<InvalidArgument>("it takes a matrix; filter each channel by itself");
  std::array<std::ptrdiff_t, 2> sizes{3, 3};
  Border border = Border::zero();
  for (const Value& option : arguments.subspan(1)) {
    if (!option.is_text()) {
      const Lengths given = option.whole_numbers("the size");
      if (given.size() != 2) fail<InvalidArgument>("the size is [rows columns]");
      sizes = {given[0], given[1]};
      continue;
    }
    const std::string_view padding = option.choice("the padding", {"zeros", "symmetric", "indexed"});
    const bool counts_from_one = padding == "indexed" && arguments[0].class_id() == mxDOUBLE_CLASS;
    border =
        padding == "symmetric" ? Border{BorderMode::symmetric} : Border::constant(counts_from_one ? 1 : 0);
  }
  const std::ptrdiff_t count = sizes[0] * sizes[1];
  if (count > INT32_MAX) fail<Unsupported>("the neighbourhood is too large");

  const Lengths lengths = image.lengths();
  const Value result = new_array(lengths, image.type());
  const auto select = [&](std::ptrdiff_t rank, const arrays::ArrayView& to) {
    array_filter().run(image.view(lengths),
                       {.sides = {side_along(1, 2, sizes[1]), side_along(0, 2, sizes[0])},
                        .rank = static_cast<int>(rank),
                        .border = border},
                       to);
  };
  if (image.count() > 0) select(count / 2, result.view(lengths));
  if (image.count() > 0 && count % 2 == 0) {
    const arrays::Array lower(result.view(lengths), image.type());
    select(count / 2 - 1, lower.view());
    averages[static_cast<std::size_t>(image.type())](lower.view().data, result.view(lengths).data,
                                                     image.count());
  }
  return {in_class_of(arguments[0], result)};
}

}  // namespace glconv::octave
