#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "glconv/kernel.hpp"
#include "glconv/length.hpp"

/// Ready-made kernels. Those that MATLAB's fspecial has follow its definitions. Without a size, a Gaussian
/// and its relatives are 2 * ceil(4 * sigma) + 1 wide. Angles are in degrees, counter-clockwise from the x
/// axis as the image is displayed. Parameters out of range throw InvalidArgument.
namespace glconv::kernels {

/// A width along each axis, in pixels. One number is the same along x and y. With a z, a kernel has several
/// planes: gaussian({2, 2, 1}).
struct Widths {
  Widths(double round) : x(round), y(round) {}
  Widths(double along_x, double along_y, double along_z = 0) : x(along_x), y(along_y), z(along_z) {}

  double x = 0;
  double y = 0;
  double z = 0;
};

/// The full width at half maximum of a Gaussian whose sigma is 1, of airy(1), and of moffat(1, beta).
constexpr double gaussian_fwhm = 2.3548200450309493;
constexpr double airy_fwhm = 0.8436659602162362;
double moffat_fwhm(double beta);

/// Separable. A size without a depth leaves that to sigma.z.
Kernel gaussian(Widths sigma, std::optional<Size> size = {});
/// A Gaussian with `sigma` along the direction `angle`, and `across` at right angles to it. Sums to 1. Its
/// lengths are in pixel widths, and a pixel is `pixel_height` of those high.
Kernel elliptical_gaussian(double sigma, double across, double angle = 0, std::optional<Size> size = {},
                           double pixel_height = 1);
/// The mean over a rectangle, which is fspecial's "average", or over a cuboid.
Kernel box(Size size);
/// The mean over a circle, with each pixel weighted by the area that the circle covers.
Kernel disk(Widths radius);
/// The same in three dimensions. Without a z, it is as deep as it is wide.
Kernel ball(Widths radius);
/// 1 where a pixel's centre lies within a disc or, with a z, within a ball: a footprint.
Kernel pixels_within(Widths radius);
/// The blur of a camera that moves `length` pixels.
Kernel motion(double length, double angle = 0);

struct Spot {
  std::optional<Size> size = {};
  /// Whether a weight is the mean over its pixel, and not the value at its centre. By default it is where the
  /// full width at half maximum is below 2 pixels.
  std::optional<bool> integrate = {};
};
/// A star seen through the atmosphere: (1 + r^2 / gamma^2)^-beta, by default 4 FWHM wide. Sums to 1.
Kernel moffat(Widths gamma, double beta, const Spot& options = {});
/// A point seen through a round aperture, with its first dark ring at `radius`. By default it is 8 radii
/// wide. Sums to 1.
Kernel airy(Widths radius, const Spot& options = {});

/// A measured point-spread function on the image's pixels. It keeps its sum and its centre, gains no negative
/// values, and is odd along each axis that changes. `own` may be in the image's pixels: 0.5 with no unit is
/// twice oversampled.
Kernel resampled(const Kernel& psf, const PixelSize& own, const PixelSize& image = {});
/// A kernel's text that a pipeline resamples once it knows the image's pixel size.
std::string measured(const Kernel& psf, const PixelSize& own);

/// The Wiener filter that undoes this blur. With H the gain of the PSF over its sum, its own gain is
/// (1 + noise) conj(H) / (|H|^2 + noise), to within `tolerance` of the largest. Sums to 1. Without a
/// tolerance it is 0.001, or where that takes too large a kernel, the result is the best of a limited size.
Kernel wiener(const Kernel& psf, double noise = 0.01, std::optional<double> tolerance = {});

Kernel laplacian(double alpha = 0.2);
/// The identity minus laplacian(alpha).
Kernel unsharp(double alpha = 0.2);
/// image + amount * (image - its Gaussian blur), as one kernel of rank 2.
Kernel unsharp_mask(Widths sigma, double amount = 1);
/// Laplacian of Gaussian. Sums to 0. Its derivatives are per unit of `pixel`, which gives a pixel's sides.
Kernel log(Widths sigma, std::optional<Size> size = {}, Widths pixel = {1, 1, 1});
/// gaussian(sigma) minus gaussian(ratio * sigma). Sums to 0.
Kernel dog(Widths sigma, double ratio = 1.6, std::optional<Size> size = {});

/// These three respond to horizontal edges. Their transposes respond to vertical ones.
Kernel prewitt();
Kernel sobel();
Kernel scharr();
/// Swaps the rows and columns of each plane.
Kernel transposed(const Kernel& kernel);

struct Gabor {
  /// Of the envelope, along the wave's direction.
  double sigma = 4;
  /// In pixels.
  double wavelength = 8;
  /// The wave's direction: 0 gives vertical stripes.
  double angle = 0;
  double phase = 0;
  /// The envelope's sigma along the stripes is sigma / aspect.
  double aspect = 1;
  /// Subtracts the multiple of the envelope that makes the weights sum to 0, as in a Morlet wavelet.
  bool zero_mean = false;
  /// Scales the weights so that a grating of this wavelength and angle keeps its amplitude.
  bool unit_gain = false;
  /// In pixel widths, which the lengths above are in.
  double pixel_height = 1;
};
/// A cosine wave under a Gaussian envelope whose peak is 1.
Kernel gabor(const Gabor& wave, std::optional<Size> size = {});

/// The parts of a complex Gabor, scaled alike: gabor(), and the same with a sine for the cosine.
struct GaborPair {
  Kernel real;
  Kernel imaginary;
};
GaborPair gabor_pair(const Gabor& wave, std::optional<Size> size = {});

/// A round windowed sinc. Its gain is 1 at zero frequency and 1/2 at `cutoff`, and falls from 1 to 0 across
/// a band `transition` wide around it (by default, half the cutoff). Frequencies are in cycles per pixel.
Kernel lowpass(double cutoff, std::optional<double> transition = {});
/// lowpass(high) minus lowpass(low). Sums to 0.
Kernel bandpass(double low, double high, std::optional<double> transition = {});

/// How closely a kernel follows a gain. It has exactly that gain at all multiples of 1 / its size.
struct GainFit {
  /// The kernel grows until its gain is off by no more than this share of the largest, up to 1025x1025.
  double tolerance = 0.01;
  /// An even side is made one longer. With a size, the tolerance is not used.
  std::optional<Size> size = {};
};
struct GainSample {
  double frequency = 0;
  double gain = 0;
};
/// A kernel that shifts no phase, with this gain in every direction. Frequencies are in cycles per pixel, and
/// reach 0.71 on the diagonals.
Kernel from_gain(const std::function<double(double frequency)>& gain, const GainFit& fit = {});
/// The same for samples of rising frequency, joined by straight lines and level beyond the ends.
Kernel from_gain(const std::vector<GainSample>& samples, const GainFit& fit = {});
/// The same for a gain that depends on the direction, with y upwards. It is asked for x >= 0 only, since the
/// opposite frequency is the same grating.
Kernel from_gain(const std::function<double(double x, double y)>& gain, const GainFit& fit = {});
/// The contrast sensitivity function of Mannos and Sakrison (1974), which peaks at 8 cycles per degree.
Kernel contrast_sensitivity(double pixels_per_degree, const GainFit& fit = {});

/// Uniform weights that sum to 1. The same seed gives the same kernel everywhere.
Kernel random(Size size, std::uint64_t seed = 1);

struct Parameter {
  enum class Kind : std::uint8_t {
    real,
    integer,
    /// N, WxH or WxHxD.
    size,
  };

  std::string_view name;
  std::string_view summary = {};
  Kind kind = Kind::real;
  /// Empty where it follows from the other parameters, as the summary then says.
  std::optional<double> default_value = {};
  /// A useful range for a slider. It is no limit.
  double low = 0;
  double high = 0;
  /// Whether it may have a unit, as in 0.4um. So may the sides of a size.
  bool is_length = false;
  /// A form shows it only once it has a value, and a formula takes it by its name.
  bool is_extra = false;
  /// The parameter that it stands for, and cannot stand beside.
  std::string_view instead_of = {};
};

struct Generator {
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
};

/// Every generator that parse_kernel() knows.
std::span<const Generator> generators();

/// The generator that `text` names, as in "box" or "box:size=5", or null.
const Generator* find_generator(std::string_view text);

}  // namespace glconv::kernels

namespace glconv {

/// A generator, as in "gaussian:size=9,sigma=2", or a literal, as in "[1 2 1; 0 0 0; -1 -2 -1]". Lengths
/// may have units, and a literal may end in its own pixel size, as in ":pixel=0.1um". Throws InvalidArgument.
Kernel parse_kernel(std::string_view text);
Kernel parse_kernel(std::string_view text, const PixelSize& pixel_size);

/// Whether a generator or literal has lengths with units. Give a pipeline such a text as it is, as in
/// nodes::convolve(Node::input(), text), and Pipeline::pixel_size() makes it a kernel for each image.
bool needs_pixel_size(std::string_view text);

/// As in "0.4um", "1.5 arcsec", "2px" or "2". Throws InvalidArgument.
Length parse_length(std::string_view text);
std::string to_string(const Length& length);

/// The contents of a text file as MATLAB, Octave, NumPy or a spreadsheet saves it. Throws Error.
Kernel parse_kernel_text(std::string_view text);

/// One row a line, each ending in a newline, with the digits that read back to the same weights. Several
/// planes are in nested brackets, as NumPy prints them.
std::string format_kernel(const Kernel& kernel);

}  // namespace glconv
