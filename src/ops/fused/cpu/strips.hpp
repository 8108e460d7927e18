#pragma once

#include "core/surface.hpp"
#include "cpu/buffer.hpp"
#include "cpu/convert.hpp"
#include "ops/conv/cpu/filter.hpp"
#include "ops/fused/cpu/stages.hpp"

namespace glconv::fused {

/// Takes strips of the output through all stages of a program, a few rows at a time, so that no image lies
/// between them.
template <class T>
class Strips {
 public:
  /// What a stage does in the present strip.
  struct Step {
    Batch<T> batch;
    /// Its ring, and the place in that of the batch that it makes now.
    T* const* ring = nullptr;
    int place = 0;
    /// The output's rows for which it runs.
    int first_top = 0;
    int end_top = 0;
    /// Stands for the ring while an input is read where it lies.
    std::array<T*, batch_rows> in_place = {};
  };
  struct alignas(128) Worker {
    std::vector<Step> steps;
    /// The stages' rings, a row of each filter's constant border, and one for channels that nothing reads.
    cpu::Buffer<T> rows;
    cpu::Buffer<T> interleaved;
    /// The rows of each ring twice over, at the strip's first column, so that any window of them is
    /// consecutive.
    std::vector<T*> rings;
    std::vector<T*> window;
    std::vector<conv::Lookahead> ahead;
    int width = 0;
  };

  explicit Strips(const program::Program& program);

  const Stages& stages() const { return stages_; }
  /// Starts a run. The operands have to outlive it.
  void open(std::span<const Surface> inputs, std::span<const Surface> outputs, const program::Place& place);
  /// For strips up to this wide.
  void equip(Worker& worker, int width) const;
  /// The strip starts at a multiple of conv::batch_pixels.
  void run(Worker& worker, Rect strip) const;

 private:
  struct Sum {
    std::vector<Tap<T>> taps;
    /// Takes over for longer kernels without zeros.
    std::optional<conv::Filter<T>> blocks;
    /// For Loops::sum_square, the column and the row.
    std::optional<std::array<std::array<T, 3>, 2>> factors;
  };
  /// Where a strip has got to.
  struct Cursor {
    Worker& worker;
    Rect strip;
    /// The first row of the batch of the output.
    int top;
    conv::Fetcher& fetcher;
  };

  void convert_table(std::size_t input);
  void compute_uniform(const Stage& stage, Loop<T> loop, const program::Place& place);
  Batch<T> batch_for(const Stage& stage) const;
  void start_strip(Worker& worker, Rect strip, int top) const;
  /// From a row that lies this far above the first of the stage's latest batch.
  T* const* rows_of(const Worker& worker, int stage, int above) const;
  /// Whether the loops, which go by whole runs and batches, stay inside the strip.
  static bool is_full(const Cursor& at);
  void load(const Cursor& at, int first_stage) const;
  void compute(const Cursor& at, int index) const;
  void filter(const Cursor& at, const Stage& stage, Batch<T>& batch) const;
  /// Whether the stage that makes the output can write this batch there itself.
  bool writes_directly(const Cursor& at, int output) const;
  void store(const Cursor& at, int output) const;
  void look_ahead(Worker& worker, Rect strip, int top) const;

  const program::Program& program_;
  Stages stages_{program_};
  Loops<T> loops_ = loops();
  /// For each stage.
  std::vector<Loop<T>> stage_loops_;
  std::vector<int> ring_starts_;
  /// The output that is nothing but this stage, and all that reads it; or -1.
  std::vector<int> sole_outputs_;
  /// The stages that run for each batch: of an input's channels, only the first.
  std::vector<int> running_;
  /// Those that keep more rows than a batch.
  std::vector<int> with_rings_;
  /// For each filter.
  std::vector<Sum> sums_;
  /// For each input, and then each output.
  std::vector<cpu::Converter<T>> converters_;
  /// How often the loops of one batch step the fetcher.
  int fetch_steps_ = 0;

  std::span<const Surface> inputs_;
  std::span<const Surface> outputs_;
  Size size_;
  glm::ivec2 origin_{};
  int plane_ = 0;
  /// Whether the outputs would only push the inputs out of the caches.
  bool streams_ = false;
  std::vector<std::vector<T>> tables_;
  cpu::Buffer<T> uniforms_;
  /// Each uniform row, as many times as a batch has rows.
  std::vector<std::array<const T*, batch_rows>> uniform_rows_;
};

}  // namespace glconv::fused
