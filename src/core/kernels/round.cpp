// Discs and balls.
#include <algorithm>

#include "core/kernels/sampling.hpp"

namespace glconv::kernels {
namespace {

/// The signed area of the disk within the rectangle from its centre to (x, y).
double disk_area_to(double x, double y, double radius) {
  const auto height_at = [&](double t) { return std::sqrt((radius - t) * (radius + t)); };
  const auto integral = [&](double t) {
    return (t * height_at(t) + radius * radius * std::atan2(t, height_at(t))) / 2;
  };
  const double width = std::min(std::abs(x), radius);
  const double height = std::min(std::abs(y), radius);
  const double flat = std::min(width, height_at(height));
  return std::copysign(flat * height + integral(width) - integral(flat), x * y);
}

/// By an ellipse that reaches `radius` along x, and `stretch` times less far along y.
double coverage(double x, double y, double radius, double stretch) {
  x = std::abs(x);
  y = std::abs(y);
  // Folding onto one octant makes the weights exactly symmetric.
  if (stretch == 1 && x > y) std::swap(x, y);
  const double top = (y + 0.5) * stretch;
  const double bottom = (y - 0.5) * stretch;
  if (std::hypot(x + 0.5, top) <= radius) return 1;
  if (std::hypot(std::max(x - 0.5, 0.0), std::max(bottom, 0.0)) >= radius) return 0;
  const double area = disk_area_to(x + 0.5, top, radius) - disk_area_to(x - 0.5, top, radius) -
                      disk_area_to(x + 0.5, bottom, radius) + disk_area_to(x - 0.5, bottom, radius);
  return std::max(0.0, area / stretch);
}

Size covered_by(Widths radius) {
  return reaching(std::ceil(radius.x - 0.5), std::ceil(radius.y - 0.5),
                  std::max(0.0, std::ceil(radius.z - 0.5)));
}

}  // namespace

Kernel disk(Widths radius) {
  require_positive("radius", radius);
  if (radius.z != 0) fail<InvalidArgument>("a disk has one plane; a ball has several");
  const Size size = covered_by(radius);
  if (size.volume() == 1) return {{1}};
  return sampled(size, [&](double x, double y) { return coverage(x, y, radius.x, radius.x / radius.y); })
      .normalized();
}

Kernel ball(Widths radius) {
  if (radius.z == 0) radius.z = radius.x;
  require_positive("radius", radius);
  const Size size = covered_by(radius);
  if (size.volume() == 1) return {{1}};
  // Each plane is a stack of thin discs.
  const auto weight = [&](double x, double y, double z) {
    constexpr int slices = 64;
    const auto coverage_at = [&](double height) {
      const double share = height / radius.z;
      return coverage(x, y, radius.x * std::sqrt(std::max(0.0, 1 - share * share)), radius.x / radius.y);
    };
    const double near = std::max(std::abs(z) - 0.5, 0.0);
    const double far = std::min(std::abs(z) + 0.5, radius.z);
    const double thickness = (far - near) * (z == 0 ? 2 : 1);
    if (const double outer = coverage_at(far); outer == coverage_at(near)) return outer * thickness;
    double sum = 0;
    for (int i = 0; i < slices; ++i) sum += coverage_at(std::lerp(near, far, (i + 0.5) / slices));
    return sum / slices * thickness;
  };
  return sampled(size, weight).normalized();
}

Kernel pixels_within(Widths radius) {
  require_positive("radius", radius);
  const auto share = [](double offset, double of) { return offset == 0 ? 0 : offset * offset / (of * of); };
  return sampled(reaching(std::floor(radius.x), std::floor(radius.y), std::floor(radius.z)),
                 [&](double x, double y, double z) {
                   return share(x, radius.x) + share(y, radius.y) + share(z, radius.z) <= 1 + 1e-12 ? 1.0
                                                                                                    : 0.0;
                 });
}

}  // namespace glconv::kernels
