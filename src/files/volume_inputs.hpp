#pragma once

#include "files/inputs.hpp"
#include "io/axes.hpp"
#include "io/memory.hpp"

namespace glconv::files {

/// The inputs' pages as volumes. Each plane is read once, in the order of its file, and straight into its
/// place, where it stays until it is forgotten. So the volumes of interleaved channels fill side by side.
class VolumeInputs {
 public:
  /// Throws if a picture of the first input has no Z axis.
  VolumeInputs(Inputs& inputs, const std::filesystem::path& first);

  const std::vector<Plane>& planes() const { return planes_; }
  const std::vector<io::Volume>& volumes() const { return volumes_; }
  /// The volume of one of planes(), and its place there.
  std::pair<int, int> place_of(int plane) const { return places_[plane]; }

  /// Those of this plane, but with the depth of their volumes.
  Pages pages_at(int volume, int z);
  /// The pixels of each need. `owners` gets what they lie in.
  std::vector<ImageView> take(int volume, std::span<const Need> needs,
                              std::vector<std::shared_ptr<const void>>& owners);
  /// No plane before this one is in use, or will be taken.
  void forget_before(int volume, int input, int z);
  /// Nothing more of it will be asked for.
  void close(int volume);
  /// Throws if a further input has pictures left over.
  void finish();

 private:
  /// One input's share of a volume.
  struct Pile {
    std::shared_ptr<io::SparseMemory> memory;
    MutableView planes;
    /// In place of those, for an input with one picture.
    Rows single;
  };
  struct Open {
    std::vector<Pile> piles;
    /// Empty for the planes that have not come yet.
    std::vector<Pages> pages;
    bool is_closed = false;
  };

  void read_through(int plane);
  void start(Open& open, const Pages& pages, int depth);

  Inputs& inputs_;
  const std::vector<Plane>& planes_;
  std::vector<io::Volume> volumes_;
  std::vector<std::pair<int, int>> places_;
  std::vector<Open> open_;
  int planes_read_ = 0;
};

}  // namespace glconv::files
