#pragma once

#include <atomic>
#include <list>

#include "core/random.hpp"
#include "gl/readback.hpp"
#include "ops/operation.hpp"
#include "tune/search.hpp"

namespace glconv::graph {

/// Compares a few pixels of a plan's real results with the reference, since a driver may treat a program
/// differently at another size, or once it has run for a while. It follows the first runs at each size, and
/// later ones as a small share of their time allows.
class SpotCheck : public std::enable_shared_from_this<SpotCheck> {
 public:
  SpotCheck(gl::Context& context, const tuner::Plan& plan);

  /// Call it after each run, inside Context::run(). It does not wait for the device.
  void follow(const ops::OperationPtr& operation, const ops::Call& call, Rect wanted,
              std::span<const Surface> inputs, std::span<const Surface> outputs);
  /// Waits for the checks under way, and throws WrongResult if any has failed.
  void conclude();
  /// Has the context do that at the user's next wait.
  void defer();

  bool is_under_way() const { return !under_way_.empty(); }
  /// These two may be asked from any thread.
  bool has_failed() const { return failed_; }
  bool was_reported() const { return reported_; }

 private:
  /// A pixel of an output, and the least call that gives it.
  struct Spot {
    glm::ivec3 pixel;
    int output;
    ops::Call call;
  };
  struct Run {
    const ops::OperationPtr& operation;
    const ops::Call& call;
    Rect wanted;
    std::span<const Surface> inputs;
    std::span<const Surface> outputs;
  };
  struct Check {
    explicit Check(gl::Context& context) : readback(context) {}

    gl::Readback readback;
    ops::OperationPtr operation;
    std::vector<Spot> spots;
  };

  /// Counts this run among the first at its size, if it is one.
  bool is_early_run(Size size);
  void start(const Run& run, int most_spots);
  glm::ivec3 next_pixel(Rect rect, int turn);
  void finish_oldest();

  gl::Context& context_;
  std::string variant_;
  std::string record_;
  double run_seconds_;

  /// The sizes met lately, newest first, and how often each was checked.
  std::list<std::pair<Size, int>> sizes_;
  /// Seconds that may yet go into checks, and what one spot has cost lately.
  double credit_ = 0;
  double spot_seconds_ = 0;
  int turn_ = 0;
  Random random_{1};

  std::list<Check> under_way_;
  std::list<Check> idle_;
  bool is_deferred_ = false;
  std::string fault_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> reported_ = false;
};

}  // namespace glconv::graph
