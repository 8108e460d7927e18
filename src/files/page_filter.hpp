#pragma once

#include <map>

#include "files/parts.hpp"

namespace glconv::files {

/// Runs a pipeline on the pictures of one file's pages.
class PageFilter {
 public:
  explicit PageFilter(Pipeline& pipeline) : pipeline_(pipeline) {}

  /// Filters the page, or a band of it. The result is of this type, unless it needs one that is more precise.
  Image operator()(const io::Page& page, ImageView pixels, PixelType type);
  /// How the first picture ran.
  const std::vector<StepReport>& steps() const { return steps_; }

 private:
  Pipeline& pipeline_for(const Part& part);
  void run(const io::Page& page, ImageView pixels, MutableView result);
  const Image* correction_for(const io::Page& plane);

  Pipeline& pipeline_;
  std::vector<std::pair<Lattice, Pipeline>> on_lattices_;
  /// By neutral value, which tells chroma from alpha, and by the number of fields.
  std::map<std::pair<int, int>, Image> corrections_;
  std::vector<StepReport> steps_;
};

}  // namespace glconv::files
