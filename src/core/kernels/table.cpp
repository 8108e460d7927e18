// The generators by name, and the parser of "name:parameter=value,...".
#include <cmath>
#include <map>

#include "core/fail.hpp"
#include "core/kernels/weights.hpp"
#include "core/text.hpp"
#include "glconv/kernels.hpp"

namespace glconv {
namespace kernels {
namespace {

using Kind = Parameter::Kind;

template <class Named>
std::string names_of(const Named& items) {
  std::string names;
  for (const auto& item : items) names += fmt::format("{}{}", names.empty() ? "" : ", ", item.name);
  return names;
}

/// The values given for a generator's parameters, over their defaults.
class Arguments {
 public:
  Arguments(const Generator& generator, std::string_view text) : generator_(generator) {
    for (const std::string_view assignment : split_words(text, ",")) {
      const auto sides = split_fields(assignment, "=");
      if (generator.parameters.empty()) fail<InvalidArgument>("it takes no parameters");
      if (sides.size() != 2) {
        fail<InvalidArgument>("'{}' is not NAME=VALUE; the names are {}, and decimals take a point",
                              assignment, names_of(generator.parameters));
      }
      if (!given_.emplace(parameter(sides[0]).name, sides[1]).second) {
        fail<InvalidArgument>("{} is given twice", sides[0]);
      }
    }
  }

  std::optional<double> optional(std::string_view name) const {
    const Parameter& wanted = parameter(name);
    if (!given_.contains(name)) return wanted.default_value;
    const std::string_view text = given_.at(name);
    const auto value = parse_weight(text);
    if (!value || !std::isfinite(*value)) fail<InvalidArgument>("{} must be a number, not '{}'", name, text);
    if (wanted.kind == Kind::integer && (*value < 0 || *value >= 0x1p53 || *value != std::floor(*value))) {
      fail<InvalidArgument>("{} must be a whole number from 0 to 2^53 - 1, not {}", name, text);
    }
    return value;
  }
  double operator[](std::string_view name) const { return optional(name).value(); }

  bool flag(std::string_view name) const {
    if ((*this)[name] > 1) fail<InvalidArgument>("{} must be 0 or 1", name);
    return (*this)[name] == 1;
  }

  std::optional<Size> size() const {
    if (given_.contains("size")) return parse_size(given_.at("size"));
    const auto side = optional("size");
    return side ? std::optional(Size{static_cast<int>(*side), static_cast<int>(*side)}) : std::nullopt;
  }

  /// In cycles per pixel.
  std::optional<double> frequency(std::string_view name) const {
    const double pixels_per_degree = (*this)["ppd"];
    if (pixels_per_degree <= 0) fail<InvalidArgument>("ppd must be above 0, not {}", pixels_per_degree);
    const auto value = optional(name);
    return value ? std::optional(*value / pixels_per_degree) : std::nullopt;
  }

 private:
  const Parameter& parameter(std::string_view name) const {
    const auto found = std::ranges::find(generator_.parameters, name, &Parameter::name);
    if (found == generator_.parameters.end()) {
      fail<InvalidArgument>("unknown parameter '{}'; use {}", name, names_of(generator_.parameters));
    }
    return *found;
  }

  const Generator& generator_;
  std::map<std::string_view, std::string_view> given_;
};

template <Kernel (*Make)()>
Kernel oriented(const Arguments& given) {
  return given.flag("transpose") ? transposed(Make()) : Make();
}

constexpr Parameter real(std::string_view name, std::string_view summary, std::optional<double> usual,
                         double low, double high) {
  return {name, summary, Kind::real, usual, low, high};
}

constexpr Parameter flag(std::string_view name, std::string_view summary) {
  return {name, summary, Kind::integer, 0, 0, 1};
}

constexpr Parameter sigma(double usual) {
  return real("sigma", "standard deviation in pixels", usual, 0.3, 20);
}
constexpr Parameter side(double usual) { return {"size", "N or WxH", Kind::size, usual, 1, 63}; }
constexpr Parameter fitted_size{"size", "N or WxH; by default 2*ceil(4*sigma)+1", Kind::size, {}, 1, 127};
constexpr Parameter alpha = real("alpha", "weight of the diagonals, 0 to 1", 0.2, 0, 1);
constexpr Parameter angle = real("angle", "degrees, counter-clockwise", 0, 0, 180);
constexpr Parameter transpose = flag("transpose", "1 for vertical edges");
constexpr Parameter transition =
    real("transition", "width of an edge; by default half the lowest cutoff", {}, 0.02, 0.05);
constexpr Parameter ppd = real("ppd", "pixels per degree, for frequencies in cycles per degree", 1, 1, 4);

struct Entry {
  Generator generator;
  Kernel (*make)(const Arguments&);
};

const std::vector<Entry>& entries() {
  using Given = const Arguments&;
  static const std::vector<Entry> table = {
      {{"gaussian", "Gaussian blur", {sigma(0.5), fitted_size}},
       [](Given a) { return gaussian(a["sigma"], a.size()); }},
      {{"elliptical-gaussian",
        "Gaussian blur that is longer one way",
        {real("sigma", "standard deviation along the angle", 4, 0.3, 20),
         real("across", "standard deviation across it", 2, 0.3, 20), angle, fitted_size}},
       [](Given a) { return elliptical_gaussian(a["sigma"], a["across"], a["angle"], a.size()); }},
      {{"box", "mean over a rectangle", {side(3)}}, [](Given a) { return box(*a.size()); }},
      {{"disk", "mean over a circle", {real("radius", "in pixels", 5, 0.5, 30)}},
       [](Given a) { return disk(a["radius"]); }},
      {{"motion", "blur along a line", {real("length", "in pixels", 9, 1, 60), angle}},
       [](Given a) { return motion(a["length"], a["angle"]); }},
      {{"unsharp", "3x3 sharpening", {alpha}}, [](Given a) { return unsharp(a["alpha"]); }},
      {{"unsharp-mask",
        "sharpening by a Gaussian",
        {sigma(1), real("amount", "of the detail added", 1, 0, 5)}},
       [](Given a) { return unsharp_mask(a["sigma"], a["amount"]); }},
      {{"laplacian", "3x3 second derivative", {alpha}}, [](Given a) { return laplacian(a["alpha"]); }},
      {{"log", "Laplacian of Gaussian", {sigma(0.5), fitted_size}},
       [](Given a) { return log(a["sigma"], a.size()); }},
      {{"dog",
        "difference of Gaussians",
        {sigma(1), real("ratio", "second sigma over first", 1.6, 1.1, 5), fitted_size}},
       [](Given a) { return dog(a["sigma"], a["ratio"], a.size()); }},
      {{"prewitt", "horizontal edges, smoothed by 1 1 1", {transpose}}, oriented<prewitt>},
      {{"sobel", "horizontal edges, smoothed by 1 2 1", {transpose}}, oriented<sobel>},
      {{"scharr", "horizontal edges, smoothed by 3 10 3", {transpose}}, oriented<scharr>},
      {{"gabor",
        "cosine wave under a Gaussian",
        {sigma(Gabor{}.sigma), real("wavelength", "in pixels", Gabor{}.wavelength, 2, 40), angle,
         real("phase", "in degrees", 0, -180, 180),
         real("aspect", "below 1 lengthens the stripes", 1, 0.25, 2), fitted_size,
         flag("zero_mean", "1 for no response to a flat field"),
         flag("unit_gain", "1 to keep the amplitude of its own wave"),
         flag("imaginary", "1 for the sine that pairs with the cosine")}},
       [](Given a) {
         const GaborPair pair = gabor_pair({a["sigma"], a["wavelength"], a["angle"], a["phase"], a["aspect"],
                                            a.flag("zero_mean"), a.flag("unit_gain")},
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

Kernel generate(std::string_view text) {
  const Generator* generator = find_generator(text);
  if (generator == nullptr) {
    fail<InvalidArgument>("unknown kernel '{}'; use a matrix such as \"[1 2 1]\" or one of {}", name_in(text),
                          names_of(generators()));
  }
  const std::size_t colon = text.find(':');
  try {
    const Arguments given(*generator, colon == std::string_view::npos ? "" : text.substr(colon + 1));
    return entries()[generator - generators().data()].make(given);
  } catch (const InvalidArgument& error) {
    fail<InvalidArgument>("{}: {}", generator->name, error.what());
  }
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

}  // namespace kernels

Kernel parse_kernel(std::string_view text) {
  if (kernels::find_generator(text) != nullptr || !kernels::is_literal(text)) return kernels::generate(text);
  try {
    return parse_kernel_text(text);
  } catch (const Error& error) {
    fail<InvalidArgument>("kernel literal: {}", error.what());
  }
}

}  // namespace glconv
