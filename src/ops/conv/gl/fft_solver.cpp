#include "ops/conv/gl/fft_solver.hpp"

#include <deque>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "ops/conv/bank/groups.hpp"
#include "ops/conv/bank/solver.hpp"
#include "ops/conv/gl/fft_code.hpp"
#include "ops/conv/gl/fft_tables.hpp"
#include "ops/conv/gl/repair.hpp"
#include "ops/conv/gl/shifted_solver.hpp"
#include "tune/floor.hpp"

namespace glconv::conv {
namespace {

constexpr int planes_slot = -20;
constexpr int records_slot = -21;
/// And one lower for each further lane.
constexpr int shared_planes_slot = -22;

/// The values that one pair of tiles takes in each scratch buffer.
std::int64_t plane_values(FftShape shape) { return shape.in_one_workgroup() ? 0 : 2 * shape.area(); }
std::int64_t record_values(const Spec& spec, const FftLayout& layout, const FftTiling& tiling) {
  return layout.staged ? (std::int64_t{4} * layout.notes() + 2 * tiling.kept.area()) * spec.lanes() : 0;
}

std::int64_t pair_bytes(const Spec& spec, const FftLayout& layout, const FftTiling& tiling) {
  return layout.shape.value_bytes() *
         std::max(plane_values(layout.shape), record_values(spec, layout, tiling));
}

/// Less the padding.
std::int64_t room_in_buffer(const gl::Capabilities& caps) { return caps.info.limits.buffer_bytes - 128; }

/// From the input to the output. Of its method, only the storage counts.
Pass whole_pass(const Spec& spec) {
  return {.method = sliding_rows({4, 1}),
          .stencil = {&spec, spec.taps.size(), spec.origin, {}},
          .on_volumes = spec.taps.depth() > 1};
}

class FftSolver : public ShiftedSolver {
 public:
  FftSolver(gl::Context& context, SpecPtr spec, FftShape shape,
            std::initializer_list<FftPass> columns = {FftPass::columns})
      : context_(context), spec_(std::move(spec)), shape_(shape) {
    const auto add = [&](FftPass pass) {
      stages_[pass].source = fft_source(pass, layout_, load_store_, context.caps());
    };
    if (shape.in_one_workgroup()) {
      add(FftPass::tile);
    } else {
      for (const FftPass pass : {FftPass::rows_forward, FftPass::rows_back}) add(pass);
      for (const FftPass pass : columns) add(pass);
      if (layout_.proves) add(FftPass::verdict);
    }
    if (layout_.staged) add(FftPass::finish);
    if (layout_.proves) repair_passes_ = repair_.emplace(*spec_, context.caps()).passes();
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    context_.run([&] {
      prefetch();
      const Size output = outputs[0].size();
      const Operands operands{inputs[0], outputs[0], repair_ ? repair_->lower_flags(context_, output) : 0,
                              shift};
      for_each_batch(operands, [&](const Batch& batch) { run_batch(batch); });
      if (repair_) repair_->run(context_, operands);
    });
  }

  void prefetch() override {
    if (tables_ != 0) return;
    context_.run([&] {
      for (auto& [pass, stage] : stages_) stage.program = context_.programs().get(stage.source);
      for (BuiltPass& pass : repair_passes_) pass.prepare(context_);
      tables_ = uploaded(fft_tables(*spec_, shape_));
    });
  }

  std::string identity() const override {
    std::string digests = fmt::format("{} {} {} ", to_string(spec_->taps.size()), spec_->weights.whole,
                                      spec_->weights.non_negative);
    for (const auto& [pass, stage] : stages_) digests += digest(stage.source.text);
    for (const BuiltPass& pass : repair_passes_) digests += digest(pass.source().text);
    return digests;
  }

  std::string listing() const override {
    std::string text;
    for (const auto& [pass, stage] : stages_)
      text += stage.source.text + (stage.program ? stage.program->log() : "") + "\n";
    for (const BuiltPass& pass : repair_passes_) text += pass.source().text + pass.driver_log() + "\n";
    return text;
  }

 protected:
  struct Stage {
    shader::Source source;
    std::shared_ptr<gl::Program> program;
  };

  struct Batch {
    Operands operands;
    FftTiling tiling;
    GLuint tables = 0;
    GLuint planes = 0;
    GLuint records = 0;
    int first_pair = 0;
    int pairs = 0;
    /// The planes that a pass takes those pairs of.
    int depth = 1;
    /// See fft_planes.glsl.
    glm::ivec2 distinct_planes{};

    int all_pairs() const { return pairs * depth; }
  };

  GLuint uploaded(const Image& tables) {
    return stores_.emplace_back(gl::Store::for_solver(context_)).hold(tables);
  }

  void for_each_batch(const Operands& operands, FunctionRef<void(const Batch&)> visit) {
    Batch batch{operands, FftTiling(shape_, spec_->taps.size(), operands.output.size()), tables_};
    batch.depth = operands.output.size().depth;
    batch.distinct_planes = distinct_planes(batch);
    const int most = fft_batch(*spec_, layout_, batch.tiling, batch.depth, context_.caps());
    batch.planes = scratch(planes_slot, plane_values(shape_) * most * batch.depth);
    batch.records =
        scratch(records_slot, record_values(*spec_, layout_, batch.tiling) * most * source_depth(batch));
    for (; batch.first_pair < batch.tiling.pairs; batch.first_pair += most) {
      batch.pairs = std::min(most, batch.tiling.pairs - batch.first_pair);
      visit(batch);
    }
  }

  int source_depth(const Batch& batch) const { return batch.depth + spec_->taps.depth() - 1; }

  glm::ivec2 distinct_planes(const Batch& batch) const {
    const int last = source_depth(batch) - 1;
    const BorderMode border = spec_->border.mode;
    if (border != BorderMode::constant && border != BorderMode::replicate) return {0, last};
    const int front = -batch.operands.shift.z;
    return {std::clamp(front - 1, 0, last), std::clamp(front + batch.operands.input.size().depth, 0, last)};
  }

  GLuint scratch(int slot, std::int64_t values) {
    if (values == 0) return 0;
    return context_.scratch(slot, Storage::buffer, {static_cast<int>(values), 1}, {shape_.type})
        .buffer()
        .buffer;
  }

  gl::Launch launch(FftPass pass, const Batch& batch, int lane) {
    gl::Launch launch(context_, *stages_.at(pass).program);
    launch.storage_buffer(fft_tables_binding, batch.tables);
    launch.storage_buffer(fft_planes_binding, batch.planes);
    launch.set("kept", {batch.tiling.kept.width, batch.tiling.kept.height});
    launch.storage_buffer(fft_records_binding, batch.records);
    if (layout_.is_deep) {
      launch.set("batch_tiles", 2 * batch.pairs);
      launch.set("taps_deep", spec_->taps.depth());
      launch.set("distinct_planes", batch.distinct_planes);
    }
    if (!meets_images(pass)) return launch;
    load_store_.bind(context_, launch, batch.operands);
    launch.set("tiles_across", batch.tiling.across);
    launch.set("first_tile", 2 * batch.first_pair);
    launch.set("lane", lane);
    launch.set("taps", {spec_->taps.width(), spec_->taps.height()});
    return launch;
  }

  /// For one quad. It is that of a clean image, unless the worst case would keep the device busy for too
  /// long.
  double finishing_load(Size quads) {
    const double clean = 60.0 * spec_->lanes();
    const int listed = (spec_->taps.height() / shape_.lines() + 2) * layout_.list_length();
    const double worst =
        clean + (layout_.proves ? 40 * listed + 80 * fft_most_witnesses : 0) * spec_->lanes();
    return tuner::fits_one_dispatch(context_, worst * static_cast<double>(quads.area())) ? clean : worst;
  }

  /// In the unit of gl::watchdog_load, for one transform of a line.
  double line_load() const { return (shape_.type == PixelType::f64 ? 80.0 * 32 : 80.0) * shape_.side; }

  void transform(FftPass pass, const Batch& batch, int lane, int lines, int times) {
    launch(pass, batch, lane)
        .dispatch({ceil_div(lines, shape_.lines()), batch.all_pairs()}, {1, 1},
                  line_load() * times * shape_.lines());
  }

  virtual void run_batch(const Batch& batch) {
    for (int lane = 0; lane < spec_->lanes(); ++lane) {
      if (shape_.in_one_workgroup()) {
        transform(FftPass::tile, batch, lane, shape_.side, 3);
        continue;
      }
      transform(FftPass::rows_forward, batch, lane, shape_.side, 1);
      transform(FftPass::columns, batch, lane, shape_.side, 2);
      rows_back(batch, lane);
    }
    finish(batch);
  }

  void rows_back(const Batch& batch, int lane) {
    transform(FftPass::rows_back, batch, lane, layout_.proves ? shape_.side : batch.tiling.kept.height, 1);
    if (layout_.proves)
      launch(FftPass::verdict, batch, lane).dispatch({1, batch.all_pairs()}, {1, 1}, line_load());
  }

  void finish(const Batch& batch) {
    if (!layout_.staged) return;
    const Size kept = batch.tiling.kept;
    const Size quads{kept.width / 4 * kept.height, 2 * batch.all_pairs()};
    const double load = finishing_load(quads);
    launch(FftPass::finish, batch, 0).dispatch(quads, {fft_finish_invocations, 1}, load);
  }

  gl::Context& context_;
  SpecPtr spec_;
  FftShape shape_;
  FftLayout layout_{*spec_, shape_};
  /// The shaders flag cells themselves, and a sum that comes out non-finite is right as it is.
  LoadStore load_store_{whole_pass(*spec_),
                        layout_.proves ? LoadStore::Flags::obeys : LoadStore::Flags::none};
  std::optional<Repair> repair_;
  std::span<BuiltPass> repair_passes_;
  std::map<FftPass, Stage> stages_;
  std::deque<gl::Store> stores_;
  GLuint tables_ = 0;
};

/// Transforms each plane of the source, and sums across planes in the frequency domain. So an error stays
/// within the planes that the taps reach.
class FftVolumeSolver final : public FftSolver {
 public:
  FftVolumeSolver(gl::Context& context, SpecPtr spec, FftShape shape)
      : FftSolver(context, std::move(spec), shape, {FftPass::columns_forward, FftPass::pile}) {}

 private:
  void run_batch(const Batch& batch) override {
    Batch source = batch;
    source.depth = batch.distinct_planes.y - batch.distinct_planes.x + 1;
    source.planes = scratch(shared_planes_slot, plane_values(shape_) * source.all_pairs());
    for (int lane = 0; lane < spec_->lanes(); ++lane) {
      transform(FftPass::rows_forward, source, lane, shape_.side, 1);
      transform(FftPass::columns_forward, source, lane, shape_.side, 1);
      sum_across_planes(batch, source.planes);
      // With its parts swapped, this goes back.
      transform(FftPass::columns_forward, batch, lane, shape_.side, 1);
      rows_back(batch, lane);
    }
    finish(batch);
  }

  void sum_across_planes(Batch batch, GLuint transformed) {
    batch.records = transformed;
    gl::Launch pile = launch(FftPass::pile, batch, 0);
    pile.set("target_depth", batch.depth);
    const double depth = spec_->taps.depth();
    pile.dispatch({batch.depth, batch.pairs * static_cast<int>(shape_.area())}, fft_pile_tile,
                  gl::watchdog_load({.multiply_adds = 4.5 * depth, .loads = 1 + depth / 4}, shape_.type));
  }
};

/// A convolution in the frame that demands as much of the forward passes as any of the kernels does.
SpecPtr most_demanding(const Spec& frame, const std::vector<SpecPtr>& specs) {
  Spec lead = frame;
  lead.weights = {};
  std::vector<double> weights(frame.taps.size().area());
  for (const SpecPtr& spec : specs) {
    weights[0] = std::max(weights[0], spec->taps.abs_sum());
    lead.weights.whole |= spec->weights.whole;
  }
  lead.taps = {frame.taps.size(), std::move(weights)};
  return std::make_shared<const Spec>(std::move(lead));
}

/// Each batch goes forward once, and back once for each kernel. Both ways write their own parts of the
/// records.
class FftBankSolver final : public FftSolver {
 public:
  FftBankSolver(gl::Context& context, const Spec& frame, const std::vector<SpecPtr>& specs, FftShape shape)
      : FftSolver(context, most_demanding(frame, specs), shape,
                  {FftPass::columns_forward, FftPass::columns_back}),
        specs_(specs),
        members_(specs.size()) {}

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const std::vector<int> wanted = wanted_outputs(outputs);
    context_.run([&] {
      prefetch();
      prepare(wanted);
      for_each_batch({inputs[0], outputs[wanted[0]]}, [&](Batch batch) {
        const std::vector<GLuint> transformed = go_forward(batch);
        for (const int index : wanted) {
          batch.operands.output = outputs[index];
          come_back(batch, transformed, members_[index]);
        }
      });
    });
  }

  std::string identity() const override { return FftSolver::identity() + kernel_classes(specs_); }

 private:
  struct Member {
    Spec framed;
    GLuint tables = 0;
    std::optional<Repair> repair;
  };

  void prepare(std::vector<int> wanted) {
    std::erase_if(wanted, [&](int index) { return members_[index].tables != 0; });
    if (wanted.empty()) return;
    std::vector<Image> tables(wanted.size());
    parallel_for(static_cast<int>(wanted.size()), [&](int i) {
      members_[wanted[i]].framed = framed(*specs_[wanted[i]], *spec_);
      tables[i] = fft_tables(members_[wanted[i]].framed, shape_);
    });
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      Member& member = members_[wanted[i]];
      if (repair_) {
        for (BuiltPass& pass : member.repair.emplace(member.framed, context_.caps()).passes())
          pass.prepare(context_);
      }
      member.tables = uploaded(std::exchange(tables[i], {}));
    }
  }

  /// Returns the planes of each lane.
  std::vector<GLuint> go_forward(Batch batch) {
    const Size size = batch.operands.output.size();
    if (repair_) batch.operands.flags = repair_->lower_flags(context_, size);
    std::vector<GLuint> transformed;
    for (int lane = 0; lane < spec_->lanes(); ++lane) {
      batch.planes =
          transformed.emplace_back(scratch(shared_planes_slot - lane, plane_values(shape_) * batch.pairs));
      transform(FftPass::rows_forward, batch, lane, shape_.side, 1);
      transform(FftPass::columns_forward, batch, lane, shape_.side, 1);
    }
    if (repair_) Repair::save_flags(context_, size);
    return transformed;
  }

  void come_back(Batch batch, const std::vector<GLuint>& transformed, Member& member) {
    batch.tables = member.tables;
    if (member.repair) {
      batch.operands.flags = member.repair->lower_flags(context_, batch.operands.output.size());
      Repair::restore_flags(context_, batch.operands.output.size());
    }
    for (int lane = 0; lane < spec_->lanes(); ++lane) {
      Batch columns = batch;
      columns.records = transformed[lane];
      transform(FftPass::columns_back, columns, lane, shape_.side, 1);
      rows_back(batch, lane);
    }
    finish(batch);
    if (member.repair) member.repair->run(context_, batch.operands);
  }

  std::vector<SpecPtr> specs_;
  std::vector<Member> members_;
};

}  // namespace

int fft_batch(const Spec& spec, const FftLayout& layout, const FftTiling& tiling, int output_planes,
              const gl::Capabilities& caps) {
  const std::int64_t bytes = pair_bytes(spec, layout, tiling) * (output_planes + spec.taps.depth() - 1);
  const std::int64_t room = room_in_buffer(caps);
  if (std::max(bytes, fft_table_bytes(spec.taps.size(), layout.shape)) > room) {
    fail<Unsupported>("its tiles are beyond the device's buffers, which end at {} bytes",
                      caps.info.limits.buffer_bytes);
  }
  if (bytes == 0) return tiling.pairs;
  // Enough to fill a large GPU, or little enough to stay in a processor's cache.
  const std::int64_t wanted = std::min<std::int64_t>(caps.software() ? 4 << 20 : 65 << 20, room);
  const int most = static_cast<int>(std::max<std::int64_t>(wanted / bytes, 1));
  return ceil_div(tiling.pairs, ceil_div(tiling.pairs, most));
}

int fft_most_planes(const Spec& spec, FftShape shape, const gl::Capabilities& caps) {
  constexpr std::int64_t most_bytes = 512 << 20;
  const Size taps = spec.taps.size();
  if (!shape.holds(taps)) return 1;
  const FftTiling tiling(shape, taps, {shape.side, shape.side});
  const auto planes =
      static_cast<int>(std::min(room_in_buffer(caps), most_bytes) / pair_bytes(spec, {spec, shape}, tiling));
  return std::max(planes - taps.depth + 1, 1);
}

std::unique_ptr<tuner::Solver> make_fft_bank_solver(gl::Context& context, const Spec& frame,
                                                    const std::vector<SpecPtr>& specs, FftShape shape) {
  return std::make_unique<FftBankSolver>(context, frame, specs, shape);
}

std::unique_ptr<tuner::Solver> make_fft_shader_solver(gl::Context& context, SpecPtr spec, FftShape shape) {
  if (spec->taps.depth() > 1) return std::make_unique<FftVolumeSolver>(context, std::move(spec), shape);
  return std::make_unique<FftSolver>(context, std::move(spec), shape);
}

}  // namespace glconv::conv
