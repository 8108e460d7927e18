#pragma once

#include <set>
#include <vector>

#include "core/program.hpp"

namespace glconv::fused {

/// An image that a pass reads or writes.
struct PassImage {
  Format format;
  /// The instruction in each channel, unless it is an input.
  std::vector<int> channels = {};
  /// It is written after all images of lower levels. Inputs are at 0.
  int level = 0;
  /// Intermediates that are not in use at once share a slot.
  int slot = -1;
};

/// What computing some instructions takes.
struct Cone {
  /// In order. Those that are loaded are among them.
  std::vector<int> instructions;
  std::set<int> images;
  int filters = 0;
  /// The multiply-adds for one pixel: under the filters, and besides.
  double taps = 0;
  double arithmetic = 0;
  /// The highest among its images.
  int level = 0;
};

struct Pass {
  int level = 0;
  std::vector<int> targets;
};

/// Cuts a program into shaders. In each, arithmetic comes before and after at most one layer of filters,
/// which share their loads.
class Passes {
 public:
  /// A fragment shader has one target.
  Passes(const program::Program& program, bool for_compute);

  const program::Program& program() const { return program_; }
  /// The program's inputs, then its outputs, then the intermediates.
  const std::vector<PassImage>& images() const { return images_; }
  const std::vector<Pass>& list() const { return passes_; }
  int slots() const { return slots_; }

  struct Home {
    int image = -1;
    int channel = 0;
  };
  /// Where a pass of this level loads the instruction's value from. The image is -1 if it computes it.
  Home home_of(int instruction, int level) const;
  /// With `ends_at_filters`, the filters' sources are left out.
  Cone cone_of(std::vector<int> instructions, int level, bool ends_at_filters = false) const;
  std::vector<int> results_of(const Pass& pass) const;

 private:
  /// Stores some of these instructions until `roots` fit one pass.
  void make_fit(const std::vector<int>& roots, std::vector<int> candidates);
  void store(int instruction);
  void group(bool for_compute);
  void assign_slots();

  const program::Program& program_;
  std::vector<PassImage> images_;
  std::vector<Home> homes_;
  std::vector<Pass> passes_;
  int slots_ = 0;
};

}  // namespace glconv::fused
