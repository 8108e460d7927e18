// The generators by name, and the parser of "name:parameter=value,...".
#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "core/kernels/measured.hpp"
#include "core/kernels/settings.hpp"
#include "core/kernels/weights.hpp"
#include "core/text.hpp"
#include "glconv/kernels.hpp"

namespace glconv {
namespace kernels {
namespace {

using Kind = Parameter::Kind;

template <Kernel (*Make)()>
Kernel oriented(const Settings& given) {
  return given.flag("transpose") ? transposed(Make()) : Make();
}

constexpr Parameter real(std::string_view name, std::string_view summary, std::optional<double> usual,
                         double low, double high) {
  return {name, summary, Kind::real, usual, low, high};
}

constexpr Parameter flag(std::string_view name, std::string_view summary) {
  return {name, summary, Kind::integer, 0, 0, 1};
}

constexpr Parameter length(std::string_view name, std::string_view summary, double usual, double low,
                           double high) {
  return {name, summary, Kind::real, usual, low, high, true};
}

constexpr Parameter extra_length(std::string_view name, std::string_view summary,
                                 std::string_view instead_of = {}) {
  return {name, summary, Kind::real, {}, 0.5, 20, true, true, instead_of};
}

constexpr Parameter fwhm(std::string_view instead_of) {
  return extra_length("fwhm", "full width at half maximum, as another way to give the width", instead_of);
}
constexpr Parameter fwhm_z(std::string_view instead_of) {
  return extra_length("fwhm_z", "the same across planes", instead_of);
}

constexpr Parameter sigma(double usual) {
  return length("sigma", "standard deviation in pixels", usual, 0.3, 20);
}
constexpr Parameter sigma_z = extra_length("sigma_z", "standard deviation across planes, for a 3-D kernel");
constexpr Parameter side(double usual) { return {"size", "N, WxH or WxHxD", Kind::size, usual, 1, 63}; }
constexpr Parameter fitted_size{"size", "N or WxH; by default 2*ceil(4*sigma)+1", Kind::size, {}, 1, 127};
constexpr Parameter integrate{"integrate",
                              "1 for the mean over each pixel; by default where fwhm is below 2",
                              Kind::integer,
                              {},
                              0,
                              1,
                              false,
                              true};
constexpr Parameter whole{
    "whole", "1 for equal weights on the pixels whose centres lie within", Kind::integer, {}, 0, 1, false,
    true};
constexpr Parameter alpha = real("alpha", "weight of the diagonals, 0 to 1", 0.2, 0, 1);
constexpr Parameter angle = real("angle", "degrees, counter-clockwise", 0, 0, 180);
constexpr Parameter transpose = flag("transpose", "1 for vertical edges");
constexpr Parameter transition =
    real("transition", "width of an edge; by default half the lowest cutoff", {}, 0.02, 0.05);
constexpr Parameter ppd = real("ppd", "pixels per degree, for frequencies in cycles per degree", 1, 1, 4);

Widths sigmas(const Settings& given) { return given.widths("sigma", gaussian_fwhm); }

Spot spot_options(const Settings& given) { return {given.size(), given.optional_flag("integrate")}; }

Kernel round_mean(const Settings& given, Widths radius) {
  if (given.optional_flag("whole").value_or(false)) return pixels_within(radius).normalized();
  return radius.z == 0 ? disk(radius) : ball(radius);
}

/// A radius with a unit is the same along every axis.
Kernel make_ball(const Settings& given) {
  Widths radius = given.widths("radius", 2);
  if (!given.length("radius_z")) radius.z = given.pixels("radius", Along::z, 2);
  return round_mean(given, radius);
}

Kernel make_motion(const Settings& given) {
  const double pixels = given.pixels("length", Along::x);
  const double height = given.pixel_side(Along::y, {"length"});
  if (height == 1) return motion(pixels, given["angle"]);
  constexpr double degree = std::numbers::pi / 180;
  const double x = std::cos(given["angle"] * degree);
  const double y = std::sin(given["angle"] * degree) / height;
  return motion(pixels * std::hypot(x, y), std::atan2(y, x) / degree);
}

/// With units, it is the Laplacian in space, and not over the pixels' numbers.
Kernel make_log(const Settings& given) {
  const Widths widths = sigmas(given);
  const double depth = given.has_unit("sigma") ? given.pixel_side(Along::z, {"sigma_z"}) : 1;
  return log(widths, given.size(), {1, given.pixel_side(Along::y, {"sigma"}), depth});
}

struct Entry {
  Generator generator;
  Kernel (*make)(const Settings&);
};

const std::vector<Entry>& entries() {
  using Given = const Settings&;
  static const std::vector<Entry> table = {
      {{"gaussian", "Gaussian blur", {sigma(0.5), fitted_size, fwhm("sigma"), sigma_z, fwhm_z("sigma_z")}},
       [](Given a) { return gaussian(sigmas(a), a.size()); }},
      {{"elliptical-gaussian",
        "Gaussian blur that is longer one way",
        {length("sigma", "standard deviation along the angle", 4, 0.3, 20),
         length("across", "standard deviation across it", 2, 0.3, 20), angle, fitted_size, fwhm("sigma"),
         extra_length("fwhm_across", "the same across the angle", "across")}},
       [](Given a) {
         return elliptical_gaussian(sigmas(a).x, a.pixels("across", Along::x, gaussian_fwhm), a["angle"],
                                    a.size(), a.pixel_side(Along::y, {"sigma", "across"}));
       }},
      {{"box", "mean over a rectangle or a cuboid", {side(3)}}, [](Given a) { return box(*a.size()); }},
      {{"disk", "mean over a circle", {length("radius", "in pixels", 5, 0.5, 30), fwhm("radius"), whole}},
       [](Given a) { return round_mean(a, a.widths("radius", 2)); }},
      {{"ball",
        "mean over a ball, in 3-D",
        {length("radius", "in pixels", 2, 0.5, 10), fwhm("radius"),
         extra_length("radius_z", "across planes; by default the radius"), fwhm_z("radius_z"), whole}},
       make_ball},
      {{"motion", "blur along a line", {length("length", "in pixels", 9, 1, 60), angle}}, make_motion},
      {{"moffat",
        "a star seen through the atmosphere",
        {length("gamma", "radius of the core in pixels", 3, 0.5, 15),
         real("beta", "the larger, the fainter its wings", 2.5, 1.5, 10),
         {"size", "N or WxH; by default 4*fwhm", Kind::size, {}, 1, 127},
         fwhm("gamma"),
         integrate}},
       [](Given a) { return moffat(a.widths("gamma", moffat_fwhm(a["beta"])), a["beta"], spot_options(a)); }},
      {{"airy",
        "a point seen through a round aperture",
        {length("radius", "of the first dark ring, in pixels", 3, 0.5, 15),
         {"size", "N or WxH; by default 8*radius", Kind::size, {}, 1, 127},
         fwhm("radius"),
         integrate}},
       [](Given a) { return airy(a.widths("radius", airy_fwhm), spot_options(a)); }},
      {{"unsharp", "3x3 sharpening", {alpha}}, [](Given a) { return unsharp(a["alpha"]); }},
      {{"unsharp-mask",
        "sharpening by a Gaussian",
        {sigma(1), real("amount", "of the detail added", 1, 0, 5), fwhm("sigma"), sigma_z,
         fwhm_z("sigma_z")}},
       [](Given a) { return unsharp_mask(sigmas(a), a["amount"]); }},
      {{"laplacian", "3x3 second derivative", {alpha}}, [](Given a) { return laplacian(a["alpha"]); }},
      {{"log", "Laplacian of Gaussian", {sigma(0.5), fitted_size, fwhm("sigma"), sigma_z, fwhm_z("sigma_z")}},
       make_log},
      {{"dog",
        "difference of Gaussians",
        {sigma(1), real("ratio", "second sigma over first", 1.6, 1.1, 5), fitted_size, fwhm("sigma"), sigma_z,
         fwhm_z("sigma_z")}},
       [](Given a) { return dog(sigmas(a), a["ratio"], a.size()); }},
      {{"prewitt", "horizontal edges, smoothed by 1 1 1", {transpose}}, oriented<prewitt>},
      {{"sobel", "horizontal edges, smoothed by 1 2 1", {transpose}}, oriented<sobel>},
      {{"scharr", "horizontal edges, smoothed by 3 10 3", {transpose}}, oriented<scharr>},
      {{"gabor",
        "cosine wave under a Gaussian",
        {sigma(Gabor{}.sigma), length("wavelength", "in pixels", Gabor{}.wavelength, 2, 40), angle,
         real("phase", "in degrees", 0, -180, 180),
         real("aspect", "below 1 lengthens the stripes", 1, 0.25, 2), fitted_size,
         flag("zero_mean", "1 for no response to a flat field"),
         flag("unit_gain", "1 to keep the amplitude of its own wave"),
         flag("imaginary", "1 for the sine that pairs with the cosine"), fwhm("sigma")}},
       [](Given a) {
         const GaborPair pair = gabor_pair(
             {sigmas(a).x, a.pixels("wavelength", Along::x), a["angle"], a["phase"], a["aspect"],
              a.flag("zero_mean"), a.flag("unit_gain"), a.pixel_side(Along::y, {"sigma", "wavelength"})},
             a.size());
         return a.flag("imaginary") ? pair.imaginary : pair.real;
       }},
      {{"lowpass",
        "keeps frequencies below a cutoff",
        {real("cutoff", "in cycles per pixel", 0.1, 0.05, 0.45), transition, ppd}},
       [](Given a) { return lowpass(*a.frequency("cutoff"), a.frequency("transition")); }},
      {{"bandpass",
        "keeps frequencies between two cutoffs",
        {real("low", "in cycles per pixel", 0.1, 0.05, 0.15),
         real("high", "in cycles per pixel", 0.2, 0.2, 0.45), transition, ppd}},
       [](Given a) {
         return bandpass(*a.frequency("low"), *a.frequency("high"), a.frequency("transition"));
       }},
      {{"csf",
        "the eye's contrast sensitivity",
        {real("ppd", "pixels per degree", 32, 8, 64),
         real("tolerance", "the gain's largest error", GainFit{}.tolerance, 0.01, 0.1),
         {"size", "N or WxH; by default what the tolerance needs", Kind::size, {}, 1, 127}}},
       [](Given a) {
         return contrast_sensitivity(a["ppd"], {a["tolerance"], a.size()});
       }},
      {{"random",
        "uniform weights that sum to 1",
        {side(3), {"seed", "picks the weights", Kind::integer, 1, 1, 100}}},
       [](Given a) { return random(*a.size(), static_cast<std::uint64_t>(a["seed"])); }},
  };
  return table;
}

std::string_view name_in(std::string_view text) { return trim(text.substr(0, text.find(':'))); }

std::string_view settings_in(std::string_view text) {
  const std::size_t colon = text.find(':');
  return colon == std::string_view::npos ? "" : text.substr(colon + 1);
}

Kernel generate(std::string_view text, const PixelSize* pixel_size) {
  const Generator* generator = find_generator(text);
  if (generator == nullptr) {
    fail<InvalidArgument>("unknown kernel '{}'; use a matrix such as \"[1 2 1]\" or one of {}", name_in(text),
                          names_of(generators()));
  }
  try {
    const Settings given(generator->parameters, settings_in(text), pixel_size);
    return entries()[generator - generators().data()].make(given);
  } catch (const InvalidArgument& error) {
    fail<InvalidArgument>("{}: {}", generator->name, error.what());
  }
}

Kernel read_literal(std::string_view text) {
  try {
    return parse_kernel_text(text);
  } catch (const Error& error) {
    fail<InvalidArgument>("kernel literal: {}", error.what());
  }
}

Kernel parse(std::string_view text, const PixelSize* pixel_size) {
  const auto [weights, settings] = split_measured(text);
  if (find_generator(text) != nullptr || !is_literal(weights)) return generate(text, pixel_size);
  return settings.empty() ? read_literal(text) : with_settings(read_literal(weights), settings, pixel_size);
}

}  // namespace

std::span<const Generator> generators() {
  static const std::vector<Generator> all = [] {
    std::vector<Generator> list;
    for (const Entry& entry : entries()) list.push_back(entry.generator);
    return list;
  }();
  return all;
}

const Generator* find_generator(std::string_view text) {
  const auto found = std::ranges::find(generators(), name_in(text), &Generator::name);
  return found == generators().end() ? nullptr : &*found;
}

Kernel stand_in_for(std::string_view text) { return parse(text, nullptr); }

}  // namespace kernels

Kernel parse_kernel(std::string_view text) { return parse_kernel(text, {}); }

Kernel parse_kernel(std::string_view text, const PixelSize& pixel_size) {
  return kernels::parse(text, &pixel_size);
}

bool needs_pixel_size(std::string_view text) {
  const bool is_generator = kernels::find_generator(text) != nullptr;
  return kernels::has_units(is_generator ? kernels::settings_in(text)
                                         : kernels::split_measured(text).settings);
}

}  // namespace glconv
