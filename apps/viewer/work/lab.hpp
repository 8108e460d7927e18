#pragma once

#include <atomic>

#include "viewer/work/background.hpp"
#include "viewer/work/outcome.hpp"

namespace glconv::viewer {

/// One convolution of a design, on its image.
struct Specimen {
  std::shared_ptr<const Image> image;
  std::shared_ptr<const Convolution> convolution;
  /// Empty for the tuner's choice.
  std::string variant;

  bool operator==(const Specimen&) const = default;
};

struct Tuning {
  Specimen specimen;
  TuneReport report;
};

struct TuneProgress {
  std::string variant;
  int done = 0;
  int total = 1;
};

struct Listing {
  Specimen specimen;
  std::string variant;
  std::string text;
};

/// Tunes and writes out GLSL, on a thread and a device of its own.
class Lab {
 public:
  Lab(const Window& window, Background& background, std::string selector, PlanOptions plan);
  Lab(const Lab&) = delete;
  Lab& operator=(const Lab&) = delete;
  ~Lab() { stop(); }

  /// Does nothing while the lab is busy.
  void tune(Specimen specimen, bool exhaustive);
  /// Takes effect before the next variant.
  void stop() { stopping_ = true; }
  /// Does nothing while the lab is busy, or if the listing is already that specimen's.
  void list(const Specimen& specimen);

  bool is_tuning() const { return background_.is_busy(Topic::tune); }
  bool is_busy() const { return is_tuning() || background_.is_busy(Topic::glsl); }
  const TuneProgress& progress() const { return progress_; }
  const std::optional<Tuning>& tuning() const { return tuning_; }
  const Listing& listing() const { return listing_; }

 private:
  Device open_device() const;

  Background& background_;
  std::string selector_;
  PlanOptions plan_;
  TuneProgress progress_;
  std::optional<Tuning> tuning_;
  Listing listing_;
  std::atomic<bool> stopping_ = false;
  SideContext context_;
  Worker worker_;
};

}  // namespace glconv::viewer
